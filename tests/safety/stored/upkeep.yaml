# A key table that expires itself, with the holds of a load and of a replay: a snapshot that is kept
# as a tag, and a data file that no manifest names.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    primary_key: [id]
    materialization: {strategy: merge}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: amount, type: long}
  strict.yaml: |
    version: 1.0.0
    info: {table_name: silver}
    materialization: {strategy: append}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: amount, type: long, min: 0}
  looser.yaml: |
    version: 1.0.0
    info: {table_name: silver}
    materialization: {strategy: append}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: amount, type: long}
  one.csv: |
    id,amount
    1,1
    2,-2
  two.csv: |
    id,amount
    3,3
  three.csv: |
    id,amount
    4,4
write: |
  run --source $HERE/one.csv --run-id one --option commit.timeout=0ms --option lakepact.upkeep.grace-period=0s --option lakepact.upkeep.max-snapshots=1
  run --contract $HERE/strict.yaml --source $HERE/warehouse/default.db/t --load-mode incremental
  run --source $HERE/two.csv --run-id two
  table compact t --full
  run --contract $HERE/strict.yaml --source $HERE/warehouse/default.db/t --load-mode incremental
  run --source $HERE/three.csv --run-id three
holds:
  FROM {t}: |
    id,amount
    1,1
    2,-2
    3,3
    4,4
  FROM {silver}: |
    id,amount
    1,1
    3,3
repeat: run --source $HERE/one.csv --run-id one
then: |
  table maintain t
  run --contract $HERE/looser.yaml --replay
  run --contract $HERE/looser.yaml --source $HERE/warehouse/default.db/t --load-mode incremental
then_holds:
  FROM {silver}: |
    id,amount
    1,1
    2,-2
    3,3
    4,4
