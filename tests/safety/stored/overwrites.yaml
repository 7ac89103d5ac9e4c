# The partitions that overwrites replaced, a file that one read again, a file that has grown, and a
# write by a contract that does not own the table.
files:
  contract.yaml: |
    version: 1.0.0
    info: {title: shop, table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: day, type: string}
        - {name: amount, type: long}
    materialization: {partition_by: [day]}
    quality: {row_rules: [{name: small, sql: amount < 10}]}
  loose.yaml: |
    version: 2.0.0
    info: {title: shop, table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: day, type: string}
        - {name: amount, type: long}
    materialization: {partition_by: [day]}
  one.csv: |
    id,day,amount
    1,a,1
    2,a,50
    3,b,1
    4,b,50
  two.csv: |
    id,day,amount
    5,a,1
  fix.csv: |
    id,day,amount
    6,b,1
  log.csv: |
    id,day,amount
    7,c,1
    8,c,50
  guest.csv: |
    id,day,amount
    10,d,1
  three.csv: |
    id,day,amount
    11,a,1
write: |
  mkdir landing logs && cp one.csv landing && cp log.csv logs
  run --source $HERE/landing --load-mode incremental --strategy overwrite --max-quarantined 50
  cp two.csv landing
  run --source $HERE/landing --load-mode incremental --strategy overwrite --max-quarantined 50
  run --source $HERE/fix.csv --strategy overwrite --run-id fix
  run --source $HERE/logs --load-mode incremental
  echo 9,c,1 >> logs/log.csv
  run --source $HERE/logs --load-mode incremental
  sed s/shop/guest/ contract.yaml > guest.yaml
  run --source $HERE/guest.csv --contract $HERE/guest.yaml --table t
holds:
  SELECT id FROM {t}: |
    id
    1
    5
    6
    7
    9
    10
repeat: run --source $HERE/fix.csv --strategy overwrite --run-id fix
then: |
  run --replay --contract $HERE/loose.yaml
  run --source $HERE/guest.csv --contract $HERE/loose.yaml
  cp three.csv landing
  run --source $HERE/landing --load-mode incremental --strategy overwrite --contract $HERE/loose.yaml
then_holds:
  SELECT id FROM {t}: |
    id
    1
    2
    5
    6
    7
    8
    9
    10
    11
