# A copy's origin and its record of the rows that another table has quarantined, and a table's note
# of a quarantine that its contract names.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: name, type: string}
  strict.yaml: |
    version: 1.0.0
    info: {table_name: silver}
    quarantine: {target: "table:bad"}
    model:
      fields:
        - {name: id, type: long, required: true, max: 2}
        - {name: name, type: string}
  lenient.yaml: |
    version: 1.0.0
    info: {table_name: silver}
    quarantine: {target: "table:bad"}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: name, type: string}
  one.csv: |
    id,name
    1,a
  two.csv: |
    id,name
    3,c
    2,b
write: |
  run --source $HERE/one.csv
  run --contract $HERE/strict.yaml --source table:t --load-mode incremental
  run --source $HERE/two.csv --run-id two
  run --contract $HERE/strict.yaml --source table:t --load-mode incremental
  table copy t new --partition-by name
  table drop t --yes
  table rename new t
holds:
  FROM {silver}: |
    id,name
    1,a
    2,b
repeat: run --source $HERE/two.csv --run-id two
then: |
  run --contract $HERE/lenient.yaml --replay
then_holds:
  FROM {silver}: |
    id,name
    1,a
    2,b
    3,c
