"""scd2 gives one history for any order of arrival and any batching."""

import hashlib
import itertools
import os
import random
from datetime import date

import pyarrow.parquet as pq
import pytest

from tests.support.cli import lakepact
from tests.support.dimensions import FIELDS, FIRST, HEADER, LAST, day, dimension, versions
from tests.support.project import accepted, column
from tests.support.targets import native

ALL = "id tier note effective_from effective_to is_current _version _change_reason _sk"
JANUARY, FEBRUARY, MARCH = "1,basic,a,2024-01-01", "1,gold,b,2024-02-01", "1,basic,c,2024-03-01"


def table(project, command, *flags):
    flags = (*flags, "--warehouse", project.warehouse, "--format", "json")
    return lakepact("table", command, "t", *flags).report


def history(sightings, tracked=("tier", "note")):
    """The versions of rows that are dicts, and lack the columns that their inputs lack."""
    result = []
    for key, rows in itertools.groupby(sorted(sightings, key=by_key_and_date), lambda r: r["id"]):
        kept = []
        for given in rows:
            row = (kept[-1] if kept else {"tier": None, "note": None}) | given
            changed = ",".join(name for name in tracked if kept and row[name] != kept[-1][name])
            if changed or not kept:
                kept.append(row | {"reason": changed or "initial_load"})
        starts = [FIRST, *(row["at"] for row in kept[1:]), LAST]
        for n, row in enumerate(kept, 1):
            digest = hashlib.sha256(f"{key}|{starts[n - 1]}".encode()).hexdigest()[:16]
            span = (starts[n - 1], starts[n], n == len(kept), n)
            result.append((key, row["tier"], row["note"], *span, row["reason"], digest))
    return result


def by_key_and_date(row):
    return row["id"], row["at"]


def land(project, number, *lines):
    project.file(f"landing/{number}.csv", "".join(line + "\n" for line in lines))
    os.utime(project.source, (1e9 + 60 * number,) * 2)
    project.source = project.source.parent
    return project


@pytest.mark.parametrize(
    ("target", "partition_by", "date_column", "tracked"),
    [
        ("paimon", [], "at", ["tier"]),
        ("paimon", ["tier"], "at", ["tier", "note"]),
        ("paimon", [], "effective_from", ["tier"]),
        ("parquet", ["tier"], "at", ["tier"]),
        ("csv", [], "effective_from", ["tier", "note"]),
    ],
)
def test_any_order_gives_one_history(project, target, partition_by, date_column, tracked):
    fields = {"id": "long", "tier": "string", "note": "string", date_column: "date"}
    settings = {"partition_by": partition_by, "format": target}
    dimension(project, fields, settings, timestamp_field=date_column, track_columns=tracked)
    chance = random.Random(1)
    files = [[] for _ in range(7)]
    for key, number in itertools.product(range(300), range(1, 9)):
        row = {"id": key, "tier": chance.choice("ab"), "note": chance.choice(["x", "x", "y", None])}
        chance.choice(files).append(row | {"at": day(number)})
    seen = []
    for rows, lacks in zip(files, ["", "note", "", "tier", "note", "", ""], strict=True):
        names = [name for name in ("id", "tier", "note", "at") if name != lacks]
        seen += [{name: row[name] for name in names} for row in rows]
        lines = (",".join("" if r[name] is None else str(r[name]) for name in names) for r in rows)
        report = project.csv(",".join([*names[:-1], date_column]), *lines).run().report
        assert versions(report, ALL) == history(seen, tracked)


@pytest.mark.parametrize("partition_by", [[], ["tier"]])
def test_what_changed_nothing_outlives_upkeep(project, partition_by):
    dimension(project, settings={"partition_by": partition_by})
    options = ("--option", "commit.timeout=1ms", "--option", "lakepact.deletes.time-retained=1ms")
    project.csv(HEADER, JANUARY, "2,basic,a,2024-01-01").run(*options)
    assert versions(project.csv(HEADER, MARCH).run().report, "note") == [("a",), ("a",)]
    project.csv(HEADER, "1,gold,undone,2024-02-15").run()
    table(project, "rollback", "--snapshot", "2")
    table(project, "compact", "--full")
    table(project, "purge", "--where", "id = 2")
    table(project, "expire", "--keep", "1", "--older-than", "0s")
    assert table(project, "describe")["rows"] == 1
    report = project.csv(HEADER, FEBRUARY).run().report
    assert versions(report, "note is_current") == [("a", False), ("b", False), ("c", True)]


def test_a_purge_erases_what_is_remembered(project):
    dimension(project).csv(HEADER, JANUARY, MARCH).run("--option", "commit.timeout=1ms")
    project.csv("id,tier,at", "1,gold,2024-04-01", "2,gold,2024-04-01").run()
    assert table(project, "purge", "--where", "id = 1")["rows_purged"] == 2
    for path in project.warehouse.glob("**/bucket-*/*.parquet"):
        assert 1 not in pq.ParquetFile(path).read()["id"].to_pylist()


def test_a_deleted_member_does_not_return_from_what_is_remembered(project):
    dimension(project).csv(HEADER, JANUARY, MARCH).run()
    table(project, "delete", "--where", "id = 1")
    for _ in range(2):
        assert versions(project.csv(HEADER, FEBRUARY).run().report, "note") == [("b",)]


def test_a_row_before_the_first_start_takes_its_place(project):
    dimension(project).csv(HEADER, FEBRUARY).run()
    report = project.csv(HEADER, "1,old,,1850-01-01").run().report
    assert versions(report, "tier effective_from") == [
        ("old", date(1850, 1, 1)),
        ("gold", date(2024, 2, 1)),
    ]


def test_a_correction_can_remove_a_version(project):
    dimension(project).csv(HEADER, JANUARY, FEBRUARY, MARCH).run()
    report = project.csv(HEADER, "1,basic,d,2024-02-01").run().report
    assert versions(report) == [(1, "basic", FIRST, LAST, True, 1)]


def test_a_random_surrogate_key_stays_with_its_version(project):
    dimension(project, surrogate_key_strategy="uuid")
    (before,) = versions(project.csv(HEADER, FEBRUARY).run().report, "tier _sk")
    early, after = versions(project.csv(HEADER, JANUARY).run().report, "tier _sk")
    assert after == before
    assert early[1] != before[1]


def test_tracking_other_columns_leaves_the_past_alone(project):
    dimension(project).csv(HEADER, JANUARY, FEBRUARY, MARCH).run()
    dimension(project, track_columns=["id"])
    report = project.csv(HEADER, "1,pro,d,2024-04-01").run().report
    assert versions(report, "note") == [("a",), ("b",), ("c",)]


def test_the_dedup_guard_works_on_each_file(project):
    dimension(project, merge_dedup_guard=True)
    land(project, 1, HEADER, JANUARY, FEBRUARY)
    report = land(project, 2, HEADER, MARCH).run().report
    assert versions(report, "note") == [("b",), ("c",)]


def test_a_lacking_column_needs_a_text_column_to_be_noted_in(project):
    dimension(project, surrogate_key="", change_reason_column="")
    result = project.csv("id,tier,at", "1,a,2024-01-01").run(check=2)
    assert "scd2.change_reason_column" in result.stderr


def test_the_column_that_orders_changes_dates_them(project):
    native(project, FIELDS, primary_key=["id"], materialization={"strategy": "scd2"})
    project.csv(HEADER, FEBRUARY).run("--order-by", "at")
    report = project.csv(HEADER, JANUARY).run("--order-by", "at").report
    assert versions(report, "tier is_current") == [("basic", False), ("gold", True)]


def undated(project, tiers="."):
    tier = column("tier", options={"pattern": tiers})
    return project.define(column("id", "integer", primaryKey=True), tier, column("note"))


INCREMENTAL = ("--strategy", "scd2", "--load-mode", "incremental")


def test_undated_files_count_one_by_one(project):
    land(undated(project), 9, "id,tier,note", "1,a,x")
    land(project, 10, "id,tier", "1,b")
    land(project, 11, "id,tier", "1,b")
    report = land(project, 12, "id,tier,note", "1,a,x").run(*INCREMENTAL).report
    assert versions(report, "tier note _version is_current") == [
        ("a", "x", 1, False),
        ("b", "x", 2, False),
        ("a", "x", 3, True),
    ]


def test_undated_files_whose_names_and_times_disagree_are_refused(project):
    land(undated(project), 1, "id,tier,note", "1,a,")
    land(project, 2, "id,tier,note", "1,b,")
    os.utime(project.source / "2.csv", (1e8, 1e8))
    assert "change-order" in project.run(*INCREMENTAL, check=False).stderr
    report = project.run(*INCREMENTAL, "--file-order", "times").report
    assert versions(report, "tier") == [("b",), ("a",)]


def test_a_replay_makes_no_older_row_current(project):
    undated(project, "a")
    files = [["1,a,", "2,a,"], ["1,b,", "2,b,", "3,a,"], ["1,a,", "2,c,"]]
    for number, rows in enumerate(files):
        land(project, number, "id,tier,note", *rows).run(*INCREMENTAL)
    for tiers, left_out in (("a|b", 1), ("a|b|c", 0)):
        report = undated(project, tiers).run("--strategy", "scd2", "--replay").report
        assert report["rows_superseded"] == left_out
    assert versions(report, "id tier") == [(1, "a"), (2, "a"), (2, "b"), (2, "c"), (3, "a")]


def test_what_is_remembered_does_not_reach_a_table_that_loads_from_the_dimension(project):
    def load_copy():
        project.define(column("_sk", primaryKey=True), column("note"))
        project.source = "table:default.t"
        return project.run("--table", "default.copy", "--load-mode", "incremental").report

    for row in (JANUARY, MARCH, FEBRUARY):
        dimension(project).csv(HEADER, row).run()
        report = load_copy()
    assert sorted(row["note"] for row in accepted(report)) == ["a", "b", "c"]
