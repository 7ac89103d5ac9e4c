# Where an append table's rows came from: the notes of its commits, and the record of expired ones.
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
    id,name
    1,a
  two.csv: |
    id,name
    9,x
    2,b
  three.csv: |
    id,name
    2,c
write: |
  run --source $HERE/one.csv --option commit.timeout=0ms
  run --contract $HERE/keyed.yaml --source $HERE/warehouse/default.db/t --load-mode incremental
  run --source $HERE/two.csv --source $HERE/three.csv --run-id two
  table compact t --full
  table purge t --where "id = 9"
holds:
  FROM {t}: |
    id,name
    1,a
    2,b
    2,c
  FROM {silver}: |
    id,name
    1,a
repeat: run --source $HERE/two.csv --source $HERE/three.csv --run-id two
then: |
  run --contract $HERE/keyed.yaml --source $HERE/warehouse/default.db/t --load-mode incremental
then_holds:
  FROM {silver}: |
    id,name
    1,a
    2,c
