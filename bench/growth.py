"""`lakepact run` against itself, with more snapshots, rows or partitions."""

import json
from dataclasses import replace

from bench import orders
from bench.harness import BenchError, Measurement, Options, execute, measure, scratch_folder
from bench.report import Result, Target, at_most, under_memory
from bench.run import row_targets, view_of
from bench.workload import orders_of, orders_parquet

MEMORY_GIB = 1.25
COMMIT_ROWS = 1000
SNAPSHOTS = 1000
SCALE = 10
MOST_PER_ROW = 1.3
DATE_COLUMN = "{name: order_date, logicalType: date"


def snapshots(options: Options) -> Result:
    work, count = orders_of(COMMIT_ROWS), options.rows or SNAPSHOTS
    with scratch_folder() as scratch:
        again = work.run(f"after {count:,} snapshots", "--warehouse", scratch / "warehouse")
        again = replace(again, appends_again=True)
        for _ in range(count):
            execute(again, scratch)
        first, late = measure([work.run("the first commit"), again], options.rounds, scratch)
        found = work.digest(view_of(late)).rows
        kept = len(list(scratch.glob("warehouse/default.db/orders/snapshot/snapshot-*")))
    commits = count + options.rounds
    targets = [
        Target(f"at least {commits:,} snapshots retained", f"{kept:,}", kept >= commits),
        Target("the rows of every commit", f"{found:,}", found == commits * work.accepted.rows),
        at_most(2, late, first),
    ]
    return Result(f"appending {COMMIT_ROWS:,} orders", [first, late], first, targets)


def rows(options: Options) -> Result:
    count = options.rows or orders.DEFAULT_ROWS
    small, large = orders_of(count), orders_of(count * SCALE)
    measurements: list[Measurement] = []
    targets = []
    for strategy in ("append", "merge"):
        commands = [
            small.run(f"{strategy}, {count:,} rows", strategy=strategy),
            large.run(f"{strategy}, {count * SCALE:,} rows", strategy=strategy),
        ]
        with scratch_folder() as scratch:
            few, many = measure(commands, options.rounds, scratch)
            targets += row_targets(large, many)
        ratio = many.median.wall_seconds / few.median.wall_seconds / SCALE
        wanted = f"{many.name}: at most {MOST_PER_ROW} times as long for each row"
        targets += [Target(wanted, f"{ratio:.2f}", ratio <= MOST_PER_ROW)]
        targets += [under_memory(MEMORY_GIB, many)]
        measurements += [few, many]
    return Result("orders into a new table", measurements, measurements[0], targets)


def partitions(options: Options) -> Result:
    work = orders_parquet(options)
    text = work.contract.read_text()
    if DATE_COLUMN not in text:
        raise BenchError(f"{work.contract} has no {DATE_COLUMN}}}")
    with scratch_folder() as scratch:
        by_day = replace(work, contract=scratch / work.contract.name)
        by_day.contract.write_text(text.replace(DATE_COLUMN, f"{DATE_COLUMN}, partitioned: true"))
        commands = [work.run("unpartitioned"), by_day.run("partitioned")]
        whole, split = measure(commands, options.rounds, scratch)
        targets = row_targets(work, split)
        table = json.loads(split.output)["table"].replace(".", ".db/")
        days = len(list(split.folder.glob(f"warehouse/{table}/order_date=*")))
    targets += [at_most(2, split, whole), under_memory(MEMORY_GIB, split)]
    return Result(f"{work.title} into {days} partitions", [whole, split], whole, targets)
