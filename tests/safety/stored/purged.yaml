# What a purge leaves: a snapshot that it kept as a tag, and the fingerprints of its rows.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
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
write: |
  run --source $HERE/one.csv --run-id one
  run --source $HERE/two.csv --load-mode incremental
  table purge t --where "name = 'x'"
holds:
  FROM {t}: |
    id,name
    1,a
    2,b
repeat: run --source $HERE/one.csv --run-id one
then: |
  table rollback t --snapshot 1
  run --source $HERE/two.csv --load-mode incremental
then_holds:
  FROM {t}: |
    id,name
    1,a
    2,b
