# A key table that is partitioned by a date and by the month of a timestamp. The contract of the
# later runs names no period.
files:
  monthly.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: loaded, type: date}
        - {name: seen, type: timestamp}
    primary_key: [id]
    materialization: {strategy: merge, partition_by: [loaded, month(seen)]}
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: loaded, type: date}
        - {name: seen, type: timestamp}
    primary_key: [id]
    materialization: {strategy: merge, partition_by: [loaded, seen]}
  one.csv: |
    id,loaded,seen
    1,2024-03-01,2024-01-31T23:59:59
    2,2024-03-01,1969-12-31T23:59:59
    3,2024-03-01,
  two.csv: |
    id,loaded,seen
    1,2024-03-01,2024-02-01T00:00:00
  three.csv: |
    id,loaded,seen
    2,2024-03-02,2024-01-15T12:00:00
    3,2024-03-01,2024-02-29T12:00:00
write: |
  run --source $HERE/one.csv --run-id one --contract $HERE/monthly.yaml --option partition.legacy-name=false
  run --source $HERE/two.csv --run-id two
holds:
  SELECT id, loaded, seen_month FROM {t}: |
    id,loaded,seen_month
    1,2024-03-01,2024-02
    2,2024-03-01,1969-12
    3,2024-03-01,
repeat: run --source $HERE/two.csv --run-id two
then: |
  run --source $HERE/three.csv --run-id three
then_holds:
  SELECT id, loaded, seen_month FROM {t}: |
    id,loaded,seen_month
    1,2024-03-01,2024-02
    2,2024-03-02,2024-01
    3,2024-03-01,2024-02
