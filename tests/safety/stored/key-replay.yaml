# Quarantined rows of a key table whose sequence numbers count from 0. Later runs have changed
# some of their keys.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: day, type: string}
        - {name: amount, type: long, min: 0}
    primary_key: [id]
    materialization: {strategy: merge}
  looser.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: day, type: string}
        - {name: amount, type: long}
    primary_key: [id]
    materialization: {strategy: merge}
  one.csv: |
    op,id,day,amount
    I,1,a,-1
    I,2,a,-2
    I,3,a,-3
    I,4,a,4
  two.csv: |
    op,id,day,amount
    U,1,b,10
    D,2,,
    U,4,b,-4
write: |
  run --source $HERE/one.csv --run-id one --op-column op
  run --source $HERE/two.csv --run-id two --op-column op
holds:
  FROM {t}: |
    id,day,amount
    1,b,10
    4,a,4
repeat: run --source $HERE/one.csv --run-id one --op-column op
then: |
  run --contract $HERE/looser.yaml --replay --run-id replay --op-column op
then_holds:
  FROM {t}: |
    id,day,amount
    1,b,10
    3,a,-3
    4,b,-4
