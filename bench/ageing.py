"""A scheduled pipeline after 2,000 small runs, against the same pipeline when it was new."""

import json
import os
import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from bench import duck
from bench.harness import Command, Measurement, Options, Usage, execute, lakepact, scratch_folder
from bench.report import Result, Target

RUNS = 2000
ROWS = 20
UPDATES = 4
RUNS_A_DAY = 100
# A new partition is a new file whatever upkeep does, so the days come round again.
DAYS = 7
MOST_CPU = 1.25
MOST_MEGABYTES = 80
# Runs 5 to 36, of two new pipelines, are set against the last 64. Whatever is done once in so many
# commits thus falls into the old pipeline's window.
YOUNG_RUNS = range(5, 37)
WINDOW = 2 * len(YOUNG_RUNS)
SHORT_RETENTION = ("snapshot.time-retained=1s", "lakepact.upkeep.grace-period=1s")
LEVEL_WINDOW = 128
# How many commits fall within a second varies with the machine's speed.
MOST_FILES = 1.2
# The rows themselves stay, and so does the memory of their files.
MOST_BYTES_A_RUN = 2000


@dataclass(frozen=True)
class Shape:
    keyed: bool = False
    partitioned: bool = False

    def contract(self) -> str:
        key = {"primaryKey": True, "required": True} if self.keyed else {}
        partition = {"partitioned": True, **key} if self.partitioned else {}
        properties = [
            {"name": "id", "logicalType": "integer", "physicalType": "bigint", **key},
            {"name": "day", "logicalType": "date", **partition},
            {"name": "customer", "logicalType": "string"},
            {"name": "cents", "logicalType": "integer", "logicalTypeOptions": {"minimum": 0}},
        ]
        head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": "orders", "version": "1.0.0"}
        schema = [{"name": "orders", "properties": properties}]
        return json.dumps({**head, "status": "active", "schema": schema})


SHAPES = {
    "ageing": Shape(),
    "ageing-partitions": Shape(partitioned=True),
    "ageing-keys": Shape(keyed=True),
    "ageing-keys-partitions": Shape(keyed=True, partitioned=True),
}


@dataclass(frozen=True)
class Stored:
    files: float
    size: float


class Pipeline:
    """Each run finds one more file in a landing folder, from which nothing is ever removed. One of
    its rows is bad, and in a key table some others update the rows of the last ten files."""

    def __init__(self, shape: Shape, folder: Path, options: Sequence[str] = ()) -> None:
        (folder / "landing").mkdir(parents=True)
        (folder / "orders.odcs.yaml").write_text(shape.contract())
        self.shape, self.folder, self.runs = shape, folder, 0
        self.random = random.Random(1)
        self.cents: dict[int, int] = {}
        self.output = ""
        argv: list[str | Path] = [lakepact(), "run", "--contract", "orders.odcs.yaml"]
        argv += ["--source", "landing", "--load-mode", "incremental", "--warehouse", "warehouse"]
        argv += ["--strategy", "merge" if shape.keyed else "append", "--format", "json"]
        self.command = Command("lakepact run", [*argv, *(f"--option={each}" for each in options)])

    def line(self, key: int, cents: int) -> str:
        day = date(2026, 1, 1) + timedelta(days=key // ROWS // RUNS_A_DAY % DAYS)
        return f"{key},{day},customer-{self.random.randrange(1000)},{cents}\n"

    def deliver(self) -> None:
        first = self.runs * ROWS
        keys = list(range(first, first + ROWS - 1))
        if self.shape.keyed and self.runs > 0:
            keys[:UPDATES] = self.random.sample(range(max(0, first - 10 * ROWS), first), UPDATES)
        good = {key: self.random.randrange(100_000) for key in keys}
        self.cents |= good
        lines = [self.line(*row) for row in [*good.items(), (first + ROWS - 1, -1)]]
        path = self.folder / f"landing/{self.runs:05}.csv"
        path.write_text("".join(["id,day,customer,cents\n", *lines]))

    def run(self) -> Usage:
        self.deliver()
        self.runs += 1
        usage, self.output = execute(self.command, self.folder)
        return usage

    def run_until(self, runs: int) -> None:
        while self.runs < runs:
            self.run()

    def stored(self) -> Stored:
        sizes = [
            os.stat(os.path.join(folder, name)).st_size
            for folder, _, names in os.walk(self.folder / "warehouse")
            for name in names
        ]
        return Stored(len(sizes), sum(sizes))

    def mean_stored(self, until: int, window: int) -> Stored:
        """Upkeep comes in batches, so one moment says little."""
        self.run_until(until - window)
        seen = []
        for _ in range(window):
            self.run()
            seen.append(self.stored())
        return Stored(
            statistics.mean(each.files for each in seen),
            statistics.mean(each.size for each in seen),
        )

    def right_rows(self, name: str) -> Target:
        report = json.loads(self.output)
        table, quarantine = (
            f"iceberg_scan({duck.literal(report[key].removeprefix('file://'))})"
            for key in ("iceberg_metadata", "quarantine_iceberg_metadata")
        )
        sql = f"SELECT count(*), sum(id * cents), (SELECT count(*) FROM {quarantine}) FROM {table}"
        (found,) = duck.query(duck.load_iceberg() + sql, self.folder)
        digest = sum(key * cents for key, cents in self.cents.items())
        is_right = found == [len(self.cents), digest, self.runs]
        return Target(f"{name}: the right rows", f"{found[0]:,} and {found[2]:,} bad", is_right)


def cpu_targets(young: Measurement, old: Measurement) -> list[Target]:
    targets = []
    for name, average in {"median": statistics.median, "mean": statistics.mean}.items():
        before, after = (average([u.cpu_seconds for u in each.rounds]) for each in (young, old))
        wanted = f"{old.name}: at most {MOST_CPU} times the {name} CPU"
        targets.append(Target(wanted, f"{after / before:.2f}", after <= MOST_CPU * before))
    return targets


def under_defaults(
    shape: Shape, runs: int, scratch: Path
) -> tuple[list[Measurement], list[Target]]:
    """The windows take turns, so that a drift in the machine's speed hits both."""
    aged = Pipeline(shape, scratch / "aged")
    aged.run_until(runs - WINDOW)
    early, late = [], []
    for name in ("first", "second"):
        new = Pipeline(shape, scratch / name)
        new.run_until(YOUNG_RUNS.start - 1)
        for _ in YOUNG_RUNS:
            early.append(new.run())
            late.append(aged.run())
    young = Measurement(f"runs {YOUNG_RUNS[0]} to {YOUNG_RUNS[-1]}", early, new.folder, new.output)
    old = Measurement(f"runs {aged.runs - WINDOW + 1:,} to {aged.runs:,}", late, aged.folder, "")
    stored = aged.stored()
    size = Target(
        f"a warehouse of at most {MOST_MEGABYTES} MB",
        f"{stored.size / 1e6:.1f} MB in {stored.files:,} files",
        stored.size <= MOST_MEGABYTES * 1e6,
    )
    return [young, old], [*cpu_targets(young, old), size, aged.right_rows("under defaults")]


def under_short_retention(shape: Shape, runs: int, scratch: Path) -> list[Target]:
    pipeline = Pipeline(shape, scratch / "short", SHORT_RETENTION)
    window = min(LEVEL_WINDOW, runs // 4)
    half, end = pipeline.mean_stored(runs // 2, window), pipeline.mean_stored(runs, window)
    growth = (end.size - half.size) / (runs - runs // 2)
    name = f"retention of a second, from run {runs // 2:,} on"
    return [
        Target(
            f"{name}: at most {MOST_FILES} times the files",
            f"{half.files:.0f}, then {end.files:.0f}",
            end.files <= MOST_FILES * half.files,
        ),
        Target(
            f"{name}: at most {MOST_BYTES_A_RUN:,} more bytes a run",
            f"{half.size / 1e6:.2f} MB, then {end.size / 1e6:.2f} MB",
            growth <= MOST_BYTES_A_RUN,
        ),
        pipeline.right_rows("retention of a second"),
    ]


def compare(shape: Shape, options: Options) -> Result:
    """`--rows` gives the number of runs."""
    runs = max(options.rows or RUNS, WINDOW)
    with scratch_folder() as scratch:
        measurements, targets = under_defaults(shape, runs, scratch)
        targets += under_short_retention(shape, runs, scratch)
    return Result(f"{runs:,} runs of {ROWS} rows", measurements, measurements[0], targets)
