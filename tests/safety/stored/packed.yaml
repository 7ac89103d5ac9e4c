# Packs of run records, of the commit log, of a checkpoint's older runs, and of blocked runs.
files:
  contract.yaml: |
    version: 1.0.0
    info: {table_name: t}
    model:
      fields:
        - {name: id, type: long, required: true}
        - {name: name, type: string}
  age.sh: |
    set -e
    here=/proc/self/cwd
    lakepact() { "$LAKEPACT_BIN" "$@" --warehouse $here/warehouse > /dev/null; }
    load() { lakepact run --contract $here/contract.yaml --source $here/landing --load-mode incremental "$@"; }
    printf 'id,name\n,x\n' > landing/bad.csv
    for n in $(seq 17); do load --max-quarantined 0 || test $? = 1; done
    rm landing/bad.csv
    for n in $(seq 2 74); do
      printf 'id,name\n%s,x\n' $n > landing/$n.csv
      load
      if [ $n -gt 40 ]; then lakepact table expire t --keep 1; fi
    done
    load
write: |
  mkdir landing
  printf 'id,name\n1,x\n' > landing/1.csv
  run --source $HERE/landing --load-mode incremental --run-id r1 --option commit.timeout=0ms --option write-only=true
  sh age.sh
  ls warehouse/default.db/t/lakepact/packed-runs/*.pack warehouse/default.db/t/lakepact/packed-commits/*.pack
  ls warehouse/default.db/t/lakepact/checkpoints/*.pack warehouse/default.db/t/lakepact/attempts/*.pack
holds:
  SELECT count(*) AS n, sum(id) AS total FROM {t}: |
    n,total
    74,2775
  SELECT state, count(*) AS n FROM t$runs GROUP BY ALL: |
    state,n
    blocked,17
    committed,74
    idle,1
repeat: run --source $HERE/landing --load-mode incremental --run-id r1
then: |
  printf 'id,name\n75,x\n' > landing/75.csv
  run --source $HERE/landing --load-mode incremental
then_holds:
  SELECT count(*) AS n, sum(id) AS total FROM {t}: |
    n,total
    75,2850
