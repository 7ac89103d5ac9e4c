"""Tables expire their own history after commits, and `table maintain` does all that is due."""

import json
import os
import shutil
import time

import pyarrow.parquet as pq
import pytest

from tests.support.cli import lakepact
from tests.support.medallion import INCREMENTAL, Medallion
from tests.support.project import column, tree
from tests.support.tables import NO_DEADLINE, Table, diagnostic_codes

DAY = 86_400
NO_GRACE = (NO_DEADLINE, "lakepact.upkeep.grace-period=0 s")
ONLY_NEWEST = (*NO_GRACE, "lakepact.upkeep.max-snapshots=1")
OVERWRITE = ("--strategy", "overwrite")


def flags(options, flag="--option"):
    return [word for option in options for word in (flag, option)]


def overwritten(project, count, *options):
    """A table whose snapshot i has the one row (i,), in a file of its own."""
    table = Table(project).create("id BIGINT", *flags(options))
    for i in range(1, count + 1):
        table.write({"id": i}, flags=OVERWRITE)
    return table


def backdate(table, seconds_by_snapshot):
    for snapshot, seconds in seconds_by_snapshot.items():
        path = table.root / f"snapshot/snapshot-{snapshot}"
        content = json.loads(path.read_text())
        path.write_text(json.dumps(content | {"timeMillis": int((time.time() - seconds) * 1000)}))


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)
    return path


def as_of_an_earlier_release(root):
    for path in root.glob("schema/schema-*"):
        schema = json.loads(path.read_text())
        schema["options"] = {
            key: value
            for key, value in schema["options"].items()
            if not key.startswith(("lakepact.upkeep.", "snapshot."))
        }
        path.write_text(json.dumps(schema))
    shutil.rmtree(root / "lakepact/readers", ignore_errors=True)


def maintained(table, *words, **options):
    return table("maintain", *words, **options).report["tables"][0]


def test_a_new_table_its_quarantine_and_a_copy_store_the_rule(project):
    project.define(column("id", "integer")).csv("id", "1", "x").run()
    table = Table(project)
    as_of_an_earlier_release(table.root)
    table("copy", "u")
    rule = {
        "lakepact.upkeep.enabled": "true",
        "snapshot.time-retained": "7 d",
        "lakepact.upkeep.max-snapshots": "1000",
        "lakepact.upkeep.grace-period": "1 h",
    }
    for name in ("t_quarantine", "u", "u_quarantine"):
        options = Table(project, name)("describe").report["options"]
        assert rule.items() <= options.items()
        assert "snapshot.num-retained.max" not in options
    text = lakepact("table", "describe", "u", "--warehouse", project.warehouse).stdout
    assert "expires after 7 days or beyond 1,000 snapshots, but never within 1 hour" in text


def test_age_counts_from_when_a_snapshot_ceased_to_be_the_newest(project):
    table = overwritten(project, 3)
    backdate(table, {1: 30 * DAY, 2: 8 * DAY, 3: 6 * DAY})
    report = table.write({"id": 4}, flags=OVERWRITE)
    assert (table.snapshots(), len(table.data_files())) == ([2, 3, 4], 3)
    assert os.path.exists(report["iceberg_metadata"])
    assert table.pairs() == [(4,)]
    table("verify")


def test_the_grace_period_overrules_the_count(project):
    table = overwritten(project, 4, "lakepact.upkeep.max-snapshots=2")
    assert table.snapshots() == [1, 2, 3, 4]
    backdate(table, {1: 7200, 2: 3700, 3: 1800})
    table.write({"id": 5}, flags=OVERWRITE)
    assert table.snapshots() == [2, 3, 4, 5]


def test_a_long_history_is_cut_by_a_batch(project):
    table = overwritten(project, 21, *NO_GRACE, "lakepact.upkeep.max-snapshots=20")
    assert table.snapshots() == list(range(4, 22))
    table.write({"id": 0}, flags=OVERWRITE)
    assert (table.snapshots()[0], len(table.data_files())) == (4, 19)


def test_runs_expire_the_table_and_its_quarantine_but_a_dry_run_does_not(project):
    project.define(column("id", "integer"))
    for i in range(3):
        project.csv("id", f"{i}", f"x{i}").run(*flags(ONLY_NEWEST))
    table, quarantine = Table(project), Table(project, "t_quarantine")
    assert len(table.snapshots()) == len(quarantine.snapshots()) == 1
    assert (table.pairs(), len(quarantine.rows())) == ([(0,), (1,), (2,)], 3)
    before = tree(project.warehouse)
    project.csv("id", "9").run("--dry-run")
    assert tree(project.warehouse) == before
    table("alter", "--set", "lakepact.upkeep.max-snapshots=5")
    assert quarantine("describe").report["upkeep"]["max_snapshots"] == 5


def test_a_tag_keeps_its_files_until_it_is_deleted(project):
    table = overwritten(project, 1, *ONLY_NEWEST)
    table("tag", "first")
    table.write({"id": 2}, flags=OVERWRITE)
    assert (table.snapshots(), table.pairs("first")) == ([2], [(1,)])
    table("tag", "first", "--delete")
    table.write({"id": 3}, flags=OVERWRITE)
    assert len(table.data_files()) == 1


def test_a_deleted_tag_frees_no_file_of_a_snapshot_that_stays(project):
    table = overwritten(project, 4, *NO_GRACE, "lakepact.upkeep.max-snapshots=4")
    table("tag", "third", "--snapshot", 3)
    table("tag", "third", "--delete")
    table.write({"id": 5}, flags=OVERWRITE)
    assert (table.snapshots(), len(table.data_files())) == ([2, 3, 4, 5], 4)


def test_an_existing_table_is_told_once_and_expires_nothing_until_it_is_switched_on(project):
    project.define(column("id", "integer")).csv("id", "1", "x").run()
    table, quarantine = Table(project), Table(project, "t_quarantine")
    project.csv("id", "2", "y").run()
    for each in (table, quarantine):
        as_of_an_earlier_release(each.root)
        backdate(each, {1: 30 * DAY, 2: 20 * DAY})
    told = project.csv("id", "3").run()
    assert diagnostic_codes(told) == ["upkeep-off"]
    assert "table maintain default.t --automatic on" in told.report["diagnostics"][0]["hint"]
    assert diagnostic_codes(project.csv("id", "4").run()) == []
    assert not maintained(table)["automatic"]
    assert table.snapshots()[0] == 1

    before = tree(project.warehouse)
    foreseen = table("maintain", "--automatic", "on", "--dry-run").report["tables"]
    assert tree(project.warehouse) == before
    done = table("maintain", "--automatic", "on").report["tables"]
    for tables in (foreseen, done):
        assert [(each["automatic"], each["snapshots_expired"]) for each in tables] == [
            (True, [1])
        ] * 2
    assert table.snapshots()[0] == quarantine.snapshots()[0] == 2
    assert not maintained(table, "--automatic", "off")["automatic"]


def test_leftovers_go_once_they_are_old_and_are_sought_once_a_day(project):
    table = overwritten(project, 1)

    def leave(name, seconds):
        (table.root / name).parent.mkdir(exist_ok=True, parents=True)
        (table.root / name).write_text("half a file")
        return age(table.root / name, seconds)

    names = ("bucket-0/data-old.parquet", "manifest/manifest-old", "lakepact/claims/.old.tmp")
    old = [leave(name, 2 * DAY) for name in names]
    young = leave("bucket-0/data-young.parquet", DAY / 2)
    table.write({"id": 2})
    assert all(path.exists() for path in old)
    age(table.root / "schema/schema-0", 2 * DAY)
    table.write({"id": 3})
    assert [path for path in (*old, young) if path.exists()] == [young]
    age(young, 2 * DAY)
    table.write({"id": 4})
    assert young.exists()
    assert maintained(table)["leftovers_deleted"] == 1
    assert table.pairs() == [(1,), (2,), (3,), (4,)]


def test_upkeep_that_fails_is_a_warning_and_stops_no_other_table(project):
    table = overwritten(project, 1, *ONLY_NEWEST)
    (table.root / "consumer").mkdir()
    (table.root / "consumer/consumer-flink").write_text("not JSON")
    result = table("write", "--source", project.jsonl({"id": 2}).source)
    assert [(each["code"], each["severity"]) for each in result.report["diagnostics"]] == [
        ("upkeep-failed", "warning")
    ]
    assert table.pairs() == [(1,), (2,)]
    Table(project, "u").create("id BIGINT")
    every = ("table", "maintain", "--all-tables", "--warehouse", project.warehouse)
    tables = lakepact(*every, "--format", "json", check=2).report["tables"]
    assert [(each["table"], each["ok"]) for each in tables] == [
        ("default.t", False),
        ("default.u", True),
    ]

    (table.root / "consumer/consumer-flink").write_text('{"nextSnapshot": 1}')
    assert 'the consumer "flink"' in lakepact(*every).stderr
    assert [hold["kind"] for hold in table("describe").report["holds"]] == ["consumer"]
    said = lakepact(*every, "--release", "flink").stdout
    assert "default.t: released the holds of flink, expired 1 snapshot" in said


def test_maintain_compacts_and_catches_the_view_up(project):
    table = Table(project).create("id BIGINT", "--primary-key", "id", "--option", "write-only=true")
    for i in range(6):
        table.write({"id": i})
    shutil.rmtree(project.warehouse / "iceberg")
    report = maintained(table)
    assert (report["files_compacted"], report["view_was_behind"]) == (6, True)
    assert len(table.rows()) == 6
    assert not maintained(table)["committed"]


@pytest.mark.parametrize(
    "option", ["max-snapshots=0", "grace-period=soon", "grace-period=30", "grace_period=1s"]
)
def test_a_bad_option_is_refused(project, option):
    given = f"lakepact.upkeep.{option}"
    table = Table(project)
    assert (
        "lakepact.upkeep."
        in table("create", "--columns", "id INT", "--option", given, check=2).stderr
    )
    table.create("id INT")("alter", "--set", given, check=2)


@pytest.fixture
def lake(tmp_path):
    """Bronze has a key, and keeps only its newest snapshot."""
    lake = Medallion(tmp_path).define("bronze", "merge")
    lake.deliver([(1, 1), (2, 2), (3, 30)], flags=flags(ONLY_NEWEST[1:]))
    return lake


def holds(lake):
    described = lake.bronze("describe", "--format", "json").report
    return [(hold["reader"], hold["kind"]) for hold in described["holds"]]


def bronze_files(lake):
    return list(lake.warehouse.glob("default.db/bronze/bucket-*/*.parquet"))


@pytest.mark.parametrize("is_adopted", [False, True])
def test_a_load_holds_the_snapshot_that_it_compares_with(lake, is_adopted):
    lake.promote()
    # With rows from elsewhere, silver's own keys cannot tell what bronze has deleted.
    lake.run("silver", "--source", lake.file([(50, 5)]))
    if is_adopted:
        as_of_an_earlier_release(lake.warehouse / "default.db/bronze")
        lake.bronze("maintain", "--automatic", "on")
        lake.bronze("alter", *flags(ONLY_NEWEST, "--set"))
    lake.deliver([(1, 1), (2, 9)], flags=OVERWRITE)
    lake.deliver([(4, 4)])
    assert holds(lake) == [("default.silver", "load")]
    assert not (lake.warehouse / "default.db/bronze/snapshot/snapshot-1").exists()
    lake.promote()
    assert lake.rows() == [(1, 1), (2, 9), (4, 4), (50, 5)]
    lake.deliver([(5, 5)], flags=OVERWRITE)
    assert not (lake.warehouse / "default.db/bronze/tag/tag-lakepact-snapshot-1").exists()


def test_a_load_that_finds_nothing_renews_its_hold(lake):
    lake.promote()
    (path,) = (lake.warehouse / "default.db/bronze/lakepact/readers").glob("load-*")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"timeMillis": 0}))
    lake.promote()
    assert json.loads(path.read_text())["timeMillis"] > (time.time() - DAY) * 1000


def test_a_target_elsewhere_holds_and_its_hold_can_be_released(lake, tmp_path):
    bronze = lake.warehouse / "default.db/bronze"
    where = ("--warehouse", tmp_path / "other", "--source", bronze, *INCREMENTAL)
    lakepact("run", "--contract", tmp_path / "silver.yaml", *where)
    lake.deliver([(7, 7)], flags=OVERWRITE)
    reader = str(tmp_path / "other/default.db/silver")
    assert (holds(lake), len(bronze_files(lake))) == ([(reader, "load")], 2)

    (hold,) = bronze.glob("lakepact/readers/*")
    hold.write_text(json.dumps(json.loads(hold.read_text()) | {"timeMillis": 0}))
    assert f"stay for {reader}" in lake.bronze("maintain").stderr
    assert (
        "has no hold" in lake.call("table", "maintain", "bronze", "--release", "x", check=2).stderr
    )
    lake.bronze("maintain", "--release", reader)
    assert (holds(lake), len(bronze_files(lake))) == ([], 1)


@pytest.mark.parametrize("strategy", ["append", "merge"])
def test_a_pending_replay_holds_the_file_that_numbers_its_rows(lake, strategy):
    lake.define("silver", strategy, most=10).promote()
    for i in (4, 5):
        lake.deliver([(i, i)])
        lake.bronze("compact", "--full")
        lake.promote()
    lake.bronze("expire", "--keep", "1", "--orphans", "--older-than", "0s")
    assert ("default.silver", "replay") in holds(lake)
    report = lake.define("silver", strategy).replay().report
    assert report["rows_read"] == 1
    assert lake.rows() == [(1, 1), (2, 2), (3, 30), (4, 4), (5, 5)]
    lake.bronze("maintain")
    assert (holds(lake), len(bronze_files(lake))) == ([("default.silver", "load")], 1)


def test_a_purge_overrules_the_holds(lake):
    lake.define("silver", "merge", most=10).promote()
    lake.deliver([(4, 4)])
    lake.bronze("compact", "--full")
    lake.bronze("purge", "--where", "id = 3")
    assert all(3 not in pq.read_table(path)["id"].to_pylist() for path in bronze_files(lake))
    lake.define("silver", "merge").promote()
    lake.replay()
    assert lake.rows() == [(1, 1), (2, 2), (4, 4)]


def test_holds_follow_a_renamed_reader_and_leave_with_a_dropped_one(lake):
    lake.promote()
    lake.call("table", "rename", "silver", "gold")
    assert holds(lake) == [("default.gold", "load")]
    lake.call("table", "drop", "gold", "--yes")
    assert holds(lake) == []


def test_a_source_that_cannot_be_told_is_a_warning(lake):
    (lake.warehouse / "default.db/bronze/lakepact/readers").write_text("in the way")
    assert "source-not-held" in diagnostic_codes(lake.promote())
    assert len(lake.rows()) == 3


def test_an_expired_delete_still_stops_only_the_rebuild_of_its_own_partition(project):
    project.define(column("id", "integer"), column("day", partitioned=True))

    def load(name, row, **options):
        project.file(f"landing/{name}.csv", f"id,day\n{row}\n").source = project.folder / "landing"
        return project.run(*INCREMENTAL, *OVERWRITE, *flags(ONLY_NEWEST), **options)

    load("1", "1,a")
    load("2", "2,b")
    table = Table(project)
    table("delete", "--where", "id = 2")
    load("3", "3,c")
    assert table.snapshots() == [4]
    load("4", "4,a")
    assert table.pairs() == [(1, "a"), (3, "c"), (4, "a")]
    assert "snapshot 3 deleted rows" in load("5", "5,b", check=1).stdout
