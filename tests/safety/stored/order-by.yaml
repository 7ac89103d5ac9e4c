# A table whose keys move between partitions, ordered by text, with deletes that compaction kept.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: day, type: string}
        - {name: amount, type: long}
        - {name: at, type: string}
    primary_key: [id]
    materialization: {strategy: merge, partition_by: [day]}
  one.csv: |
    op,id,day,amount,at
    I,1,a,1,9
    I,2,a,2,9
    I,3,a,3,9
  two.csv: |
    op,id,day,amount,at
    U,1,b,10,10
    D,2,,,10
    D,4,,,10
  three.csv: |
    id,day,amount,at
    1,a,0,9
    2,a,0,9
    3,c,30,10
    4,a,0,9
write: |
  run --source $HERE/one.csv --run-id one --op-column op --order-by at
  run --source $HERE/two.csv --run-id two --op-column op
  table compact t --full
holds:
  FROM {t}: |
    id,day,amount,at
    1,b,10,10
    3,a,3,9
repeat: run --source $HERE/one.csv --run-id one --op-column op
then: |
  run --source $HERE/three.csv --run-id three
then_holds:
  FROM {t}: |
    id,day,amount,at
    1,b,10,10
    3,c,30,10
