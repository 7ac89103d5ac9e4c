# A copy with a new key that took its original's name: schemas of two layouts, and earlier runs.
files:
  one.csv: |
    id,name
    1,a
    2,b
  two.csv: |
    id,name
    2,c
write: |
  table write t --source $HERE/one.csv --run-id one
  table copy t new --primary-key id
  table drop t --yes
  table rename new t
holds:
  FROM {t}: |
    id,name
    1,a
    2,b
repeat: table write t --source $HERE/one.csv --run-id one
then: |
  table write t --source $HERE/two.csv
then_holds:
  FROM {t}: |
    id,name
    1,a
    2,c
