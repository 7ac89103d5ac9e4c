# A checkpoint that an expiry has carried past its snapshot, and runs that recorded how their files
# were numbered.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: name, type: string}
write: |
  mkdir landing
  printf 'id,name\n1,x\n' > landing/1.csv
  run --source $HERE/landing --load-mode incremental --run-id r1
  printf 'id,name\n2,x\n' > landing/2.csv
  run --source $HERE/landing --load-mode incremental --run-id r2
  printf 'id,name\n3,x\n' > landing/3.csv
  run --source $HERE/landing --load-mode incremental --run-id r3
  printf 'id,name\n4,x\n' > landing/4.csv
  run --source $HERE/landing --load-mode incremental --run-id r4
  printf 'id,name\n5,x\n' > landing/5.csv
  run --source $HERE/landing --load-mode incremental --run-id r5
  printf 'id,name\n6,x\n' > landing/6.csv
  run --source $HERE/landing --load-mode incremental --run-id r6
  printf 'id,name\n7,x\n' > landing/7.csv
  run --source $HERE/landing --load-mode incremental --run-id r7
  printf 'id,name\n8,x\n' > landing/8.csv
  run --source $HERE/landing --load-mode incremental --run-id r8
  printf 'id,name\n9,x\n' > landing/9.csv
  run --source $HERE/landing --load-mode incremental --run-id r9
  printf 'id,name\n10,x\n' > landing/10.csv
  run --source $HERE/landing --load-mode incremental --run-id r10
  table alter t --set commit.timeout=0ms
  table expire t --keep 1
holds:
  SELECT count(*) AS n, sum(id) AS total FROM {t}: |
    n,total
    10,55
repeat: run --source $HERE/landing --load-mode incremental --run-id r1
then: |
  printf 'id,name\n11,x\n' > landing/11.csv
  run --source $HERE/landing --load-mode incremental
then_holds:
  SELECT count(*) AS n, sum(id) AS total FROM {t}: |
    n,total
    11,66
