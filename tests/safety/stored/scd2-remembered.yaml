# A row that changed nothing, and a version whose input lacked a column.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: tier, type: string}
        - {name: note, type: string}
        - {name: at, type: date}
    primary_key: [id]
    materialization: {strategy: scd2, scd2: {timestamp_field: at, track_columns: [tier]}}
  one.csv: |
    id,tier,note,at
    1,free,a,2024-01-01
    1,free,c,2024-03-01
  two.csv: |
    id,tier,at
    1,team,2024-04-01
  late.csv: |
    id,tier,note,at
    1,pro,b,2024-02-01
write: |
  run --source $HERE/one.csv --run-id one
  run --source $HERE/two.csv --run-id two
holds:
  SELECT _version, tier, note, effective_from FROM {t}: |
    _version,tier,note,effective_from
    1,free,a,1900-01-01
    2,team,a,2024-04-01
repeat: run --source $HERE/two.csv --run-id two
then: |
  run --source $HERE/late.csv --run-id late
then_holds:
  SELECT _version, tier, note, effective_from FROM {t}: |
    _version,tier,note,effective_from
    1,free,a,1900-01-01
    2,pro,b,2024-02-01
    3,free,c,2024-03-01
    4,team,c,2024-04-01
