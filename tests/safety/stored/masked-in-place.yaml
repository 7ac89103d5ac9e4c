# What `table mask` leaves: copies of data files under longer names, and the schemas of its job.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: name, type: string}
  silver.yaml: |
    version: 1.0.0
    info: {table_name: silver}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: name, type: string}
  one.csv: |
    id,name
    1,ann@example.com
  two.csv: |
    id,name
    2,bob@example.com
  three.csv: |
    id,name
    3,cal@example.com
write: |
  run --source $HERE/one.csv
  table tag t first
  run --contract $HERE/silver.yaml --source table:t --load-mode incremental
  run --source $HERE/two.csv --run-id two
  table mask t --mask name=partial
holds:
  FROM {t}: |
    id,name
    1,a***@example.com
    2,b***@example.com
  FROM {t@first}: |
    id,name
    1,a***@example.com
repeat: run --source $HERE/two.csv --run-id two
then: |
  run --source $HERE/three.csv
  table mask t --mask name=partial
  run --contract $HERE/silver.yaml --source table:t --load-mode incremental
then_holds:
  FROM {silver}: |
    id,name
    1,ann@example.com
    2,b***@example.com
    3,c***@example.com
