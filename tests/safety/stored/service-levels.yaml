# A table that remembers its contract's freshness, which `status` judges without the contract.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: due, type: date}
    service_levels:
      freshness: {field: due, threshold: 1d}
  one.csv: |
    id,due
    1,2999-01-01
  two.csv: |
    id,due
    2,2999-01-02
write: |
  run --source $HERE/one.csv --run-id one
holds:
  SELECT id FROM {t}: |
    id
    1
repeat: run --source $HERE/one.csv --run-id one
then: |
  status
  run --source $HERE/two.csv --run-id two
then_holds:
  SELECT id FROM {t}: |
    id
    1
    2
