# Run records that say what a compressed file and an archive unpacked to.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
  one.csv: |
    id
    1
  longer.csv: |
    id
    1
    3
  two.csv: |
    id
    2
write: |
  mkdir in
  gzip -n < one.csv > in/one.csv.gz
  tar cf in/all.tar --owner=0 --group=0 --numeric-owner two.csv
  run --source $HERE/in/one.csv.gz --run-id one
  run --source $HERE/in/all.tar --run-id two
holds:
  FROM {t}: |
    id
    1
    2
repeat: run --source $HERE/in/all.tar --run-id two
then: |
  gzip -n < longer.csv > in/one.csv.gz
  cp two.csv in
  run --source $HERE/in --load-mode incremental
then_holds:
  FROM {t}: |
    id
    1
    2
    3
