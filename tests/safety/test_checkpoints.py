"""What a run reads of its target's past, counted by the files that it opens."""

import signal
from collections import Counter
from pathlib import Path

import pytest

from tests.safety.launcher import Fault, Launcher
from tests.safety.stored_tables import SECRETS, Stored
from tests.support.landing import INCREMENTAL, Shop
from tests.support.project import column, tree
from tests.support.tables import NO_DEADLINE

# A table's checkpoint is stored again after this many commits.
LAG = 8
# Without compactions, each run is one commit.
WRITE_ONLY = ("--option", "write-only=true")
CHECKPOINTS = "warehouse/default.db/t/lakepact/checkpoints"


class Pipeline:
    """Delivers one file with one row at a time. Each is removed before the next comes."""

    def __init__(self, launcher, *flags):
        self.launcher = launcher
        self.shop = Shop(launcher.folder).allow(9)
        self.flags = flags
        self.count = 0

    def command(self):
        return (*self.shop.arguments("run"), *self.flags, "--format", "json")

    def deliver(self):
        for path in self.shop.folder.glob("in/*"):
            path.unlink()
        self.count += 1
        self.shop.drop(f"{self.count}.csv", f"{self.count},a,1")

    def load(self):
        """Returns the calls of the run."""
        self.deliver()
        return succeed(self.launcher, self.command())

    def expire(self):
        self.launcher("table", "expire", "t", "--keep", "1")

    def assert_whole(self):
        assert self.shop.ids() == list(range(1, self.count + 1))


def succeed(launcher, command):
    process = launcher.start(command, Fault())
    result = process.wait()
    assert result.returncode == 0, result.stderr
    return process.calls


def reads_of_the_past(calls):
    """How many records, checkpoints and snapshots were opened. No call may list the records."""
    assert [each for each in calls if each.kind == "list" and each.path.endswith("/runs")] == []
    opened = Counter(Path(each.path).parent.name for each in calls if each.kind == "open")
    return opened["runs"] + opened["checkpoints"] + opened["snapshot"]


def assert_age_costs_nothing(step):
    """The dearest step between two checkpoints reads as much after 48 steps as after 16."""

    def dearest_after(steps):
        for _ in range(steps):
            step()
        return max(reads_of_the_past(step()) for _ in range(LAG))

    early = dearest_after(2 * LAG)
    assert 0 < dearest_after(3 * LAG) <= early


@pytest.mark.parametrize(
    "flags",
    [INCREMENTAL, (), ("--target-format", "parquet")],
    ids=["incremental", "append", "append to files"],
)
def test_a_run_reads_no_more_after_many_runs_than_after_few(launcher, flags):
    options = () if "parquet" in flags else WRITE_ONLY
    assert_age_costs_nothing(Pipeline(launcher, *flags, *options).load)


def test_expiry_after_every_run_does_not_change_that(launcher):
    pipeline = Pipeline(launcher, *INCREMENTAL, "--option", NO_DEADLINE)

    def step():
        calls = pipeline.load()
        pipeline.expire()
        return calls

    assert_age_costs_nothing(step)
    pipeline.assert_whole()


def test_a_load_from_a_table_reads_the_past_of_neither(launcher):
    pipeline = Pipeline(launcher, *INCREMENTAL, *WRITE_ONLY)
    silver = Shop(launcher.folder)
    silver.contract = launcher.folder / "silver.odcs.yaml"
    silver.source = "table:default.t"
    silver.allow(9, keyed=True)

    def step():
        pipeline.load()
        flags = ("--table", "silver", *WRITE_ONLY, *INCREMENTAL)
        return succeed(launcher, (*silver.arguments("run"), *flags))

    assert_age_costs_nothing(step)
    assert silver.ids("silver") == list(range(1, pipeline.count + 1))


def test_the_records_of_an_earlier_version_are_read_once(tmp_path):
    with Launcher(tmp_path, **SECRETS) as launcher:
        stored = Stored("incremental", launcher).unpack()
        earlier = list(tmp_path.glob("warehouse/default.db/t/lakepact/runs/*"))
        load = "run --source $HERE/landing --load-mode incremental"
        for number in range(10, 10 + LAG):
            (tmp_path / f"landing/{number}.csv").write_text(f"id,name\n{number},x\n")
            assert stored.step(load)["rows_read"] == 1
        for path in earlier:
            path.write_text("")
        assert not stored.step(load)["committed"]


def aged(launcher):
    """Its next run stores a checkpoint."""
    pipeline = Pipeline(launcher, *INCREMENTAL, *WRITE_ONLY)
    while pipeline.count < LAG:
        pipeline.load()
    assert not (launcher.folder / CHECKPOINTS).exists()
    pipeline.deliver()
    return pipeline


@pytest.mark.parametrize("kind", ["create", "write", "rename"])
@pytest.mark.parametrize("effect", ["before", "after", "stop"])
def test_a_fault_in_storing_a_checkpoint_loses_nothing(launcher, effect, kind):
    pipeline = aged(launcher)
    process = launcher.start(pipeline.command(), Fault(effect, kind, CHECKPOINTS, 1))
    if effect == "stop":
        assert process.wait() is None
        process.signal(signal.SIGKILL)
        process.wait()
        launcher(*pipeline.command())
    else:
        assert process.wait().report["committed"]
    assert "fault" in [each.kind for each in process.calls]
    pipeline.load()
    pipeline.shop.drop("2.csv", "2,a,1")
    assert not launcher(*pipeline.command()).report["committed"]
    pipeline.assert_whole()


def test_a_slow_run_may_store_an_older_checkpoint_over_a_newer_one(launcher):
    pipeline = aged(launcher)
    slow = launcher.start(pipeline.command(), Fault("stop", "create", CHECKPOINTS, 1))
    assert slow.wait() is None
    launcher(*pipeline.command())
    for _ in range(LAG):
        pipeline.load()
    slow.signal(signal.SIGCONT)
    assert "has just loaded some of the same input" in slow.wait().stderr
    assert not launcher(*pipeline.command()).report["committed"]
    pipeline.assert_whole()


def test_a_run_that_races_a_purge_leaves_no_checkpoint_with_a_purged_name(launcher):
    shop = Shop(launcher.folder).define(column("id", "integer"), column("email"))
    shop.put("ann@example.com.csv", "id,email\n0,ann@example.com\n")
    shop.load("--option", NO_DEADLINE, *WRITE_ONLY)
    (shop.source / "ann@example.com.csv").unlink()
    for number in range(1, LAG):
        shop.put(f"{number}.csv", f"id,email\n{number},x\n").load()
    command = (*shop.arguments("run"), *INCREMENTAL)
    slow = launcher.start(command, Fault("stop", "create", CHECKPOINTS, 1))
    assert slow.wait() is None
    shop.table("purge", "--where", "email = 'ann@example.com'")
    slow.signal(signal.SIGCONT)
    assert slow.wait().returncode == 0
    assert [path for path, text in tree(shop.warehouse).items() if b"ann@" in text] == []


def test_a_replay_reads_its_file_no_more_often_than_a_load_does(launcher):
    def opens(calls):
        return sum(each.kind == "open" and each.path.endswith("1.csv") for each in calls)

    shop = Shop(launcher.folder).allow(9).drop("1.csv", "1,a,1", "2,a,10").age("1.csv")
    loading = opens(succeed(launcher, (*shop.arguments("run"), *INCREMENTAL)))
    replay = ("run", "--contract", shop.allow(10).contract, "--replay")
    assert 0 < opens(succeed(launcher, replay)) <= loading
    assert shop.ids() == [1, 2]
