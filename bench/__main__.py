"""Runs the named benchmarks. Exit 0: every target met. 1: one missed. 2: could not run."""

import argparse
import sys
from collections.abc import Callable
from functools import partial

from bench import (
    ageing,
    codec,
    export,
    follow,
    growth,
    lint,
    lsp,
    merge,
    plan,
    purge,
    report,
    run,
    scan,
    spark,
    validators,
    write,
)
from bench.harness import BenchError, Options
from bench.report import Result
from bench.workload import Maker, lineitem, orders_csv, orders_parquet
from peers.install import PeerError

TABLES: dict[str, Maker] = {"": orders_parquet, "-lineitem": lineitem}
SOURCES: dict[str, Maker] = {"": orders_parquet, "-csv": orders_csv, "-lineitem": lineitem}


def on_each(
    makers: dict[str, Maker], name: str, benchmark: Callable[[Maker, Options], Result]
) -> dict[str, Callable[[Options], Result]]:
    return {name + suffix: partial(benchmark, make) for suffix, make in makers.items()}


BENCHMARKS: dict[str, Callable[[Options], Result]] = {
    **on_each(SOURCES, "run", run.compare),
    **on_each(SOURCES, "lakelogic", validators.against_lakelogic),
    **on_each(SOURCES, "check", validators.against_datacontract),
    **on_each(TABLES, "write", write.append),
    **on_each(TABLES, "write-keys", write.keyed),
    **on_each(TABLES, "scan", scan.compare),
    "snapshots": growth.snapshots,
    **{name: partial(ageing.compare, shape) for name, shape in ageing.SHAPES.items()},
    "rows": growth.rows,
    "partitions": growth.partitions,
    "follow": follow.through_kills,
    "plan": plan.compare,
    "merge": merge.one_set,
    "merge-100": merge.every_set,
    "purge": purge.appended,
    "purge-keys": purge.merged,
    "spark": spark.compare,
    "export": export.compare,
    "codec": codec.compare,
    "lint": lint.wide_contract,
    "lsp": lsp.edit_to_diagnostics,
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--rows", type=positive, help="instead of the benchmark's own size")
    parser.add_argument("--rounds", type=positive, default=5, help="default: %(default)s")
    args = parser.parse_args()
    if unknown := [name for name in args.names if name not in BENCHMARKS]:
        parser.error(f"no benchmark is named {unknown[0]}; choose from {', '.join(BENCHMARKS)}")

    print(report.hardware(), flush=True)
    all_met = True
    for name in args.names or BENCHMARKS:
        try:
            result = BENCHMARKS[name](Options(rows=args.rows, rounds=args.rounds))
        except (BenchError, PeerError) as error:
            print(f"{name}: {error}", file=sys.stderr)
            return 2
        print(f"\n{report.render(name, result)}", flush=True)
        all_met &= all(target.met for target in result.targets)
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
