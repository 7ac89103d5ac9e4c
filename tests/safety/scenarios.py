"""The commands that are disturbed, each on a table that has been prepared for it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tests.safety.lake import COMPACT, EXPIRE, QUARANTINE, TABLE, Lake, after
from tests.safety.launcher import Fault
from tests.support.project import column

FIRST = [(1, 10), (2, 20), (3, 30), (4, -40)]
SECOND = [(2, 21), (5, 51), (6, -61)]
MAINTAIN = ("table", "maintain", TABLE, "--format", "json")


@dataclass
class Scenario:
    lake: Lake
    command: tuple
    # The rows that the command loads.
    batch: list = field(default_factory=list)
    # Asserts what else holds once the command has succeeded.
    assert_done: Callable = lambda: None

    def __post_init__(self):
        self.old = self.lake.rows
        self.new = after(self.old, self.batch, self.lake.keyed)


def run(lake, batch):
    def assert_done():
        ids = [each.get("properties", {}).get("lakepact.run-id") for each in lake.snapshots()]
        assert ids.count("disturbed") <= 1

    return Scenario(lake, lake.run_command("disturbed", batch), batch, assert_done)


def first_run(launcher):
    """Creates the warehouse, the table, its quarantine and their views."""
    return run(Lake(launcher, False), FIRST)


def append(launcher):
    """Also adds a column to both tables."""
    lake = Lake(launcher, False)
    lake.load("first", FIRST)
    lake.set_deadline("0 ms")
    lake.define(column("note"))
    return run(lake, SECOND)


def merge(launcher):
    lake = Lake(launcher, True)
    lake.load("first", FIRST)
    lake.set_deadline("0 ms")
    return run(lake, SECOND)


def compaction(launcher):
    lake = Lake(launcher, True, "metadata.iceberg.format-version=3")
    lake.load("first", FIRST[:-1])
    lake.load("second", SECOND[:-1])
    lake.set_deadline("0 ms")

    def assert_done():
        assert lake.snapshots()[-1]["totalRecordCount"] == len(lake.read()[TABLE].table)

    return Scenario(lake, COMPACT, assert_done=assert_done)


def expiry(launcher):
    """The only proof of the second run is a snapshot that expires: it could not be recorded."""
    lake = Lake(launcher, True)
    lake.load("first", FIRST[:-1])
    lake.set_deadline("0 ms")
    second = lake.run_command("second", SECOND[:-1])
    unrecorded = Fault("before", "create", "warehouse/default.db/t/lakepact/runs", 1)
    assert launcher.start(second, unrecorded).wait().report["committed"]
    assert any(lake.root().glob("lakepact/claims/*.json"))
    lake.rows = after(lake.rows, SECOND[:-1], lake.keyed)
    launcher(*COMPACT)

    def assert_done():
        assert len(lake.snapshots()) == 1
        assert launcher(*second).report["already_committed"]

    return Scenario(lake, EXPIRE, assert_done=assert_done)


def keeping_one_snapshot(launcher):
    """Both tables have a snapshot that the next commit expires, and files that only it needs."""
    lake = Lake(launcher, True)
    lake.load("first", FIRST)
    lake.load("second", [(1, 11)])
    launcher(*COMPACT)
    lake.set_deadline("0 ms")
    launcher("table", "alter", QUARANTINE, "--set", "commit.timeout=0 ms")
    for option in ("grace-period=0 s", "max-snapshots=1"):
        launcher("table", "alter", TABLE, "--set", f"lakepact.upkeep.{option}")
    return lake


def upkeep(launcher):
    """A run whose commits expire both tables. What that leaves undone, `maintain` finishes."""
    lake = keeping_one_snapshot(launcher)

    def assert_done():
        assert launcher(*MAINTAIN).report["diagnostics"] == []
        assert len(lake.snapshots()) == 1
        assert not any(lake.root().glob("lakepact/released/*.json"))
        lake.verify()

    return Scenario(lake, lake.run_command("disturbed", SECOND), SECOND, assert_done)


def maintenance(launcher):
    lake = keeping_one_snapshot(launcher)
    launcher("table", "alter", TABLE, "--set", "lakepact.upkeep.leftover-age=0 s")
    leftover = lake.root() / "bucket-0/data-leftover.parquet"
    leftover.write_text("half a file")

    def assert_done():
        assert len(lake.snapshots()) == 1
        assert not leftover.exists()

    return Scenario(lake, MAINTAIN, assert_done=assert_done)


SCENARIOS = {
    each.__name__: each
    for each in (first_run, append, merge, compaction, expiry, upkeep, maintenance)
}
