"""`lakepact table purge` of one customer from the orders table, against a bare copy."""

import json
import math
import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bench import changes, duck, duckdbs
from bench.changes import made_once
from bench.harness import (
    Command,
    Measurement,
    Options,
    Usage,
    execute,
    lakepact,
    measure,
    scratch_folder,
)
from bench.report import Result, Target, at_most
from bench.run import baseline, view_of
from bench.workload import Workload, orders_parquet, right_rows

COMMITS = 20


def appended(options: Options) -> Result:
    """The orders arrive in equal parts."""
    work = orders_parquet(options)
    size = math.ceil(work.whole.rows / COMMITS)

    def fill(folder: Path) -> None:
        for n in range(COMMITS):
            part = f"FROM {work.relation} LIMIT {size} OFFSET {n * size}"
            duck.query(f"COPY ({part}) TO '{n:02}.parquet'", folder)

    parts = made_once(work.source.with_name(f"commits-{COMMITS}"), fill)
    return _compare(work, sorted(parts.iterdir()), "append", options.rounds)


def merged(options: Options) -> Result:
    """The orders arrive at once, and change sets follow."""
    work = orders_parquet(options)
    sets = changes.generate(work.whole.rows)
    sources = [work.source, *(sets.change_set(n) for n in range(COMMITS - 1))]
    return _compare(work, sources, "merge", options.rounds)


def _compare(work: Workload, sources: list[Path], strategy: str, rounds: int) -> Result:
    customer = _typical_customer(work)
    copies = duckdbs.on_each_release("bare-copy.sql", baseline("bare-copy.sql", work.relation))
    argv: list[str | Path] = [lakepact(), "table", "purge", work.name, "--format", "json"]
    purge = Command("lakepact", [*argv, "--where", f"customer_id = {customer}"])
    with scratch_folder() as scratch:
        loaded, restore = _load(work, sources, strategy, scratch)
        expected = work.digest(f"(FROM {view_of(loaded)} WHERE customer_id <> {customer})")
        own: list[Usage] = []
        theirs: list[list[Measurement]] = []
        for _ in range(rounds):
            theirs.append(measure(copies, 1, scratch))
            restore()
            usage, output = execute(purge, loaded.folder)
            own.append(usage)
        ours = replace(loaded, rounds=own, output=output)
        left = _stored_rows_of(customer, loaded.folder)
        targets = [
            right_rows(ours.name, work.digest(view_of(ours)), expected),
            Target("no data file has the customer", f"{left} rows", left == 0),
        ]
    floors = [
        replace(each[0], rounds=[usage for one in each for usage in one.rounds])
        for each in zip(*theirs, strict=True)
    ]
    copy = duckdbs.fastest(floors)
    title = f"{json.loads(output)['rows_purged']} of {work.title}, after {COMMITS} {strategy}s"
    return Result(title, [ours, *floors], copy, [*targets, at_most(1, ours, copy)])


def _typical_customer(work: Workload) -> int:
    """The first with the median number of orders."""
    sql = f"""WITH counts AS (SELECT customer_id, count(*) AS n FROM {work.relation} GROUP BY 1)
        SELECT min(customer_id) FROM counts WHERE n = (SELECT quantile_disc(n, 0.5) FROM counts)"""
    return int(duck.query(sql, work.source.parent)[0][0])


def _load(
    work: Workload, sources: list[Path], strategy: str, scratch: Path
) -> tuple[Measurement, Callable[[], None]]:
    """The last run, and what puts its warehouse back. A view names its files by their paths."""
    live, saved = scratch / "live", scratch / "saved"
    live.mkdir()
    for source in sources:
        run = replace(work, source=source).run("lakepact", strategy=strategy)
        output = execute(run, live)[1]
    shutil.copytree(live, saved)

    def restore() -> None:
        shutil.rmtree(live)
        shutil.copytree(saved, live)
        os.sync()

    return Measurement("lakepact", [], live, output), restore


def _stored_rows_of(customer: int, folder: Path) -> int:
    """In the table, its quarantine and their history."""
    files = "read_parquet('warehouse/**/bucket-*/*.parquet', union_by_name = true)"
    sql = f"SELECT count(*) FROM {files} WHERE customer_id::VARCHAR = '{customer}'"
    return int(duck.query(sql, folder)[0][0])
