# The columns that an append table's deliveries lacked, and a key table's operation column.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: name, type: string}
  keyed.yaml: |
    version: 1.0.0
    info: {table_name: silver}
    primary_key: [id]
    materialization: {strategy: merge}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: name, type: string}
  one.csv: |
    op,id,name
    I,1,a
    I,2,b
  two.jsonl: |
    {"id": 1}
    {"id": 2, "name": null}
write: |
  run --contract $HERE/keyed.yaml --source $HERE/one.csv --op-column op
  run --source $HERE/two.jsonl --run-id two
holds:
  FROM {t}: |
    id,name
    1,
    2,
  FROM {silver}: |
    id,name
    1,a
    2,b
repeat: run --source $HERE/two.jsonl --run-id two
then: |
  run --contract $HERE/keyed.yaml --source $HERE/warehouse/default.db/t --load-mode incremental
then_holds:
  FROM {silver}: |
    id,name
    1,a
    2,
