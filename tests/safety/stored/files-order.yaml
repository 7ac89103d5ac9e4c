# Parquet files that remember what orders their changes, copied into a table to be read.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: seq, type: long}
  files.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: seq, type: long}
    primary_key: [id]
    materialization: {strategy: merge, format: parquet, target_path: out/t}
  one.csv: |
    id,seq
    1,5
  late.csv: |
    id,seq
    1,2
    3,4
write: |
  run --source $HERE/one.csv --order-by seq --run-id one --contract $HERE/files.yaml
  run --source $HERE/out/t --strategy overwrite
holds:
  FROM {t}: |
    id,seq
    1,5
repeat: run --source $HERE/one.csv --run-id one --contract $HERE/files.yaml
then: |
  run --source $HERE/late.csv --run-id late --contract $HERE/files.yaml
  run --source $HERE/out/t --strategy overwrite
then_holds:
  FROM {t}: |
    id,seq
    1,5
    3,4
