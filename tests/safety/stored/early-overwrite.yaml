# Run records that do not list the partitions that an overwrite replaced.
files:
  contract.yaml: |
    version: 1.0.0
    info: {title: shop, table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: day, type: string}
        - {name: amount, type: long}
    materialization: {partition_by: [day]}
    quality: {row_rules: [{name: small, sql: amount < 10}]}
  loose.yaml: |
    version: 2.0.0
    info: {title: shop, table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: day, type: string}
        - {name: amount, type: long}
    materialization: {partition_by: [day]}
  one.csv: |
    id,day,amount
    1,a,1
    2,a,50
    3,b,1
    4,b,50
  fix.csv: |
    id,day,amount
    5,b,1
  two.csv: |
    id,day,amount
    6,a,1
write: |
  mkdir landing && cp one.csv landing
  run --source $HERE/landing
  run --source $HERE/fix.csv --strategy overwrite --run-id fix
holds:
  SELECT id FROM {t}: |
    id
    1
    5
repeat: run --source $HERE/fix.csv --strategy overwrite --run-id fix
then: |
  run --replay --contract $HERE/loose.yaml
  run --source $HERE/landing --contract $HERE/loose.yaml
  cp two.csv landing
  run --source $HERE/landing --load-mode incremental --strategy overwrite --contract $HERE/loose.yaml
then_holds:
  SELECT id FROM {t}: |
    id
    1
    2
    5
    6
