"""A table whose run records, commit log and checkpoint are packed behaves as a young one does."""

import gzip
import json
import shutil
import signal
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from tests.safety.launcher import Fault, Launcher
from tests.support.cli import lakepact
from tests.support.decoding import traces
from tests.support.landing import INCREMENTAL, OVERWRITE, Shop
from tests.support.tables import NO_DEADLINE

RUNS = 84
ALL = list(range(1, RUNS + 1))
MEMORY = "warehouse/default.db/t/lakepact"
EXPIRE = ("table", "expire", "t", "--keep", "1")
PERSON = "ann@example.com"


def command(shop, *flags):
    return (*shop.arguments("run"), *INCREMENTAL, "--format", "json", *flags)


def grow(launcher, shop, numbers, *flags, after=None):
    for number in numbers:
        shop.drop(f"{number}.csv", f"{number},a,1")
        launcher(*command(shop, "--option", NO_DEADLINE, *flags))
        if after:
            launcher(*after)


@pytest.fixture(scope="module")
def aged(tmp_path_factory):
    """Run `n` has loaded the id `n`. `silver` has read only the first five."""
    folder = tmp_path_factory.mktemp("aged") / "shop"
    folder.mkdir()
    shop = Shop(folder).allow(9)
    with Launcher(folder) as launcher:
        shop.drop("1.csv", "1,a,1", "500,a,10").load("--run-id", "first", "--option", NO_DEADLINE)
        shop.drop(f"{PERSON}.csv", f"2,{PERSON},1").load()
        with zipfile.ZipFile(shop.source / "3.zip", "w") as archive:
            archive.writestr("member.csv", "id,day,amount\n3,a,1\n")
        shop.load()
        (shop.source / "3.zip").rename(folder / "3.zip")
        grow(launcher, shop, [4, 5])
        load_silver(shop)
        grow(launcher, shop, range(6, 50))
        grow(launcher, shop, range(50, RUNS + 1), after=EXPIRE)
    for name in ("packed-runs", "packed-commits", "checkpoints"):
        assert list((folder / MEMORY / name).glob("*.pack")), name
    shutil.copytree(folder, folder.with_name("kept"))
    return folder


@pytest.fixture
def shop(aged):
    """Records hold absolute paths, so each test gets the same folder afresh."""
    shutil.rmtree(aged)
    shutil.copytree(aged.with_name("kept"), aged)
    shop = Shop(aged)
    shop.source = aged / "in"
    return shop


def load_silver(shop):
    place = ("--contract", shop.contract, "--warehouse", shop.warehouse)
    lakepact("run", *place, "--source", "table:default.t", "--table", "silver", *INCREMENTAL)


def assert_idle(shop, ids=ALL, *flags, name="t"):
    assert not shop.load("--table", name, *flags).report["committed"]
    assert shop.ids(name) == ids


def packs(shop, folder):
    return list((shop.folder / MEMORY / folder).glob("*.pack"))


def flip(path, offset):
    content = bytearray(path.read_bytes())
    content[offset] ^= 1
    path.write_bytes(content)


def test_few_files_hold_every_run(shop):
    files = Counter(path.parent.name for path in (shop.folder / MEMORY).glob("*/*"))
    assert files["runs"] < 32
    assert files["commits"] < 32
    assert files["packed-runs"] == files["packed-commits"] == 2
    sql = "SELECT count(DISTINCT run_id) AS ids, sum(rows_read)::INT AS read FROM t$runs"
    result = lakepact("query", sql, "--warehouse", shop.warehouse, "--format", "jsonl")
    assert json.loads(result.stdout) == {"ids": RUNS, "read": RUNS + 1}
    shop.table("verify", "--deep")


def test_a_new_file_needs_no_old_run(shop):
    shutil.rmtree(shop.source)
    (pack,) = packs(shop, "checkpoints")
    with Launcher(shop.folder) as launcher:
        process = launcher.start(command(shop.drop("new.csv", "900,a,1")), Fault())
        assert process.wait().report["committed"]
    calls = Counter((each.kind, Path(each.path).name) for each in process.calls)
    assert calls["list", "runs"] == 0
    assert calls["open", pack.name] == 1
    assert pack.with_name("taken-3.checkpoint").stat().st_size < pack.stat().st_size * 3


def test_no_file_is_loaded_again_under_any_name(shop):
    (shop.source / "moved").mkdir()
    (shop.source / "4.csv").rename(shop.source / "moved/4.csv")
    shop.put("5.csv.gz", gzip.compress((shop.source / "5.csv").read_bytes()))
    (shop.source / "5.csv").unlink()
    assert_idle(shop)
    # Each of these is alone in the folder, so no other name leads to its run.
    content = (shop.source / "6.csv").read_bytes()
    shutil.rmtree(shop.source)
    assert_idle(shop.put("member.csv", "id,day,amount\n3,a,1\n"))
    (shop.source / "member.csv").unlink()
    with zipfile.ZipFile(shop.source / "bundle.zip", "w") as archive:
        archive.writestr("6.csv", content)
    assert_idle(shop)


def test_an_old_file_that_grows_gives_its_new_rows(shop):
    assert shop.extend("4.csv", "900,a,1\n").load().report["rows_read"] == 1
    assert shop.run().report["already_committed"]


def test_an_old_run_id_stays_taken(shop):
    report = shop.load("--run-id", "first").report
    assert (report["already_committed"], report["rows_quarantined"]) == (True, 1)
    assert "run-id-reused" in shop.give("900,a,1").run("--run-id", "first", check=2).stderr


def test_a_replay_finds_the_first_run(shop):
    shop.allow(10).replay()
    assert_idle(shop, [*ALL, 500])


def test_a_table_that_is_far_behind_catches_up(shop):
    load_silver(shop)
    assert shop.ids("silver") == ALL


def test_a_rollback_makes_only_its_files_due(shop):
    snapshot = shop.drop("900.csv", "900,a,1").load().report["snapshot_id"]
    shop.table("rollback", "--snapshot", snapshot - 1)
    assert shop.load().report["rows_read"] == 1
    assert_idle(shop, [*ALL, 900])


def test_a_copy_remembers_as_much(shop):
    shop.table("copy", "u")
    assert_idle(shop, name="u")
    assert len(list(shop.warehouse.glob("default.db/u/lakepact/runs/*"))) == 1


def test_a_trend_reaches_into_the_packs(shop):
    shop.drop("900.csv", "900,a,1").load("--report", shop.folder / "report.html")
    sql = "SELECT run_id FROM t$runs ORDER BY snapshot_id DESC LIMIT 31"
    result = lakepact("query", sql, "--warehouse", shop.warehouse, "--format", "csv")
    page = (shop.folder / "report.html").read_text()
    assert [each in page for each in result.stdout.split()[1:]] == [True] * 30 + [False]


def test_a_purge_scrubs_the_packs_and_its_file_stays_loaded(shop):
    table = shop.warehouse / "default.db/t"
    holders = {place.parent.name for _, place, _ in traces(table, PERSON)}
    assert {"packed-runs", "checkpoints"} <= holders
    shop.table("purge", "--where", f"day = '{PERSON}'")
    others = [each for each in ALL if each != 2]
    assert_idle(shop, others)
    for path in shop.source.glob("[0-9]*"):
        path.unlink()
    assert_idle(shop, others)
    assert traces(table, PERSON) == []


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: flip(path, 60)], ids=["gone", "flip"])
def test_a_lost_pack_of_the_checkpoint_is_made_again(shop, harm):
    harm(*packs(shop, "checkpoints"))
    assert_idle(shop)
    for path in (shop.folder / MEMORY).glob("*runs/*"):
        path.write_text("")
    assert_idle(shop)


def test_damaged_records_stop_a_run_until_they_are_given_up(shop):
    flip(*packs(shop, "packed-runs"), 60)
    assert "table repair" in shop.load("--run-id", "first", check=2).stderr
    assert "packed-runs" in shop.table("verify", "--deep", check=1).stderr
    assert "--forget-inputs" in shop.table("repair", check=1).stderr
    shop.table("repair", "--forget-inputs")
    shop.table("verify", "--deep")


def test_a_damaged_index_is_mended_without_loss(shop):
    flip(*packs(shop, "packed-runs"), -1)
    shop.table("repair")
    assert shop.load("--run-id", "first").report["already_committed"]
    assert_idle(shop)


def backlog(launcher, shop, *flags):
    """One run of many files, and enough after it for the checkpoint to pack that one."""
    for number in range(1000, 2024):
        shop.drop(f"c-{number}.csv", f"{number},a,1").age(f"c-{number}.csv")
    launcher(*command(shop, *flags))
    shutil.rmtree(shop.source)
    grow(launcher, shop, range(1, 18), *flags)
    assert packs(shop, "checkpoints")


def test_a_merge_notices_a_file_that_sorts_before_a_packed_one(launcher):
    shop = Shop(launcher.folder).allow(9, keyed=True)
    backlog(launcher, shop, "--strategy", "merge")
    shop.drop("c-0999.csv", "1500,late,1")
    assert "c-1500.csv" in shop.load("--strategy", "merge", check=1).stderr


def test_an_append_forgets_the_packed_runs_before_an_overwrite(launcher):
    shop = Shop(launcher.folder).allow(9)
    shop.drop("old.csv", "0,a,1").run()
    (shop.source / "old.csv").unlink()
    shop.give("500,a,1").run(*OVERWRITE)
    backlog(launcher, shop)
    assert shop.drop("old.csv", "0,a,1").run().report["rows_read"] == 1


def test_a_load_from_a_table_opens_its_packs_only_for_a_gap_in_the_history(launcher):
    shop = Shop(launcher.folder).allow(9, partitioned=True)
    # One load of a file for each of 1,024 partitions fills a block of the checkpoint.
    shop.drop("wide.csv", *(f"{-each},{each},1" for each in range(1024)))
    launcher(*command(shop, "--option", NO_DEADLINE, "--option", "write-only=true"))
    shop.allow(9)
    load = ("run", "--contract", shop.contract, "--source", "table:default.t", "--table", "u")
    load += (*INCREMENTAL, "--format", "json")

    def step(number):
        launcher("table", "write", "t", "--source", shop.give(f"{number},a,1").source)
        process = launcher.start(load, Fault())
        assert process.wait().returncode == 0
        return [each for each in process.calls if each.kind == "open" and ".pack" in each.path]

    for number in range(1, 18):
        step(number)
    assert list(shop.warehouse.glob("default.db/u/lakepact/checkpoints/*.pack"))
    assert step(18) == []
    launcher("table", "write", "t", "--source", shop.give("19,a,1").source)
    launcher("table", "write", "t", "--source", shop.give("20,a,1").source)
    shutil.rmtree(shop.warehouse / "default.db/t/consumer", ignore_errors=True)
    launcher(*EXPIRE)
    shutil.rmtree(shop.folder / MEMORY / "commits")
    assert step(21) != []
    assert shop.ids("u") == list(range(-1023, 22))


def due_for_packing(launcher):
    shop = Shop(launcher.folder).allow(9)
    shop.drop(f"{PERSON}.csv", f"0,{PERSON},1").load("--run-id", "first", "--option", NO_DEADLINE)
    grow(launcher, shop, range(1, 34))
    return shop


def test_packing_that_is_killed_at_any_step_loses_no_record(launcher):
    shop = due_for_packing(launcher)
    kept = shutil.copytree(shop.warehouse, launcher.folder / "kept")
    steps = [("create", "packed-runs", count) for count in (1, 2, 3)]
    steps += [("remove", "packed-runs", 2), ("remove", "runs", 1), ("remove", "runs", 9)]
    for kind, folder, count in steps:
        shutil.rmtree(shop.warehouse)
        shutil.copytree(kept, shop.warehouse)
        process = launcher.start(EXPIRE, Fault("stop", kind, f"{MEMORY}/{folder}", count))
        assert process.wait() is None, (kind, folder, count)
        process.signal(signal.SIGKILL)
        process.wait()
        shutil.rmtree(shop.folder / MEMORY / "checkpoints")
        assert not launcher(*command(shop)).report["committed"]
        counted = launcher("query", "SELECT count(*) FROM t$runs", "--format", "csv")
        assert counted.stdout.split()[1] == "34"


def test_packing_that_races_a_purge_brings_back_no_purged_name(launcher):
    shop = due_for_packing(launcher)
    # It has read the records, and is about to write their pack.
    slow = launcher.start(EXPIRE, Fault("stop", "create", f"{MEMORY}/packed-runs", 2))
    assert slow.wait() is None
    shop.table("purge", "--where", f"day = '{PERSON}'")
    slow.signal(signal.SIGCONT)
    assert slow.wait().returncode == 0
    assert traces(shop.warehouse, PERSON) == []
    assert_idle(shop, list(range(1, 34)))
