# Sealed data and delete files, a hash index with its checksum in its name, and run records that
# have a checksum and that their snapshots repeat.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    primary_key: [id]
    materialization: {strategy: merge}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: name, type: string}
  one.csv: |
    id,name
    1,a
    2,b
  two.csv: |
    id,name
    2,c
  three.csv: |
    id,name
    1,d
    3,e
write: |
  run --source $HERE/one.csv --run-id one
  run --source $HERE/two.csv --run-id two
holds:
  FROM {t}: |
    id,name
    1,a
    2,c
repeat: run --source $HERE/one.csv --run-id one
then: |
  table verify t --deep
  rm warehouse/default.db/t/lakepact/runs/*
  table repair t
  run --source $HERE/three.csv
then_holds:
  FROM {t}: |
    id,name
    1,d
    2,c
    3,e
