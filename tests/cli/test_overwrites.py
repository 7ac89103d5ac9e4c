"""What an overwrite reports, when it stops, and what it means for later loads and replays."""

import json

import pytest

from tests.support.cli import lakepact
from tests.support.landing import OVERWRITE, Shop, rows
from tests.support.project import column, tree

TARGETS = ["paimon", "parquet", "csv"]


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path).allow(9, partitioned=True)


def changes(result):
    return {
        each["partition"]: (each["rows_before"], each["rows_after"])
        for each in result.report["partitions"]
    }


def test_it_reports_each_partition_and_records_no_value(shop):
    shop.give(*rows("mon", [1, 2]), *rows("tue", [3])).run()
    shop.give(*rows("tue", [4, 5]), *rows("wed", [6]))
    assert changes(shop.run(*OVERWRITE)) == {"day=tue": (1, 2), "day=wed": (0, 1)}
    text = lakepact(*shop.arguments("run"), *OVERWRITE).stdout
    assert "day=tue: 2 rows before, 2 after" in text
    assert "day=wed" in lakepact(*shop.arguments("run"), *OVERWRITE, "--format", "html").stdout
    for folder in ("lakepact", "snapshot"):
        for content in tree(shop.warehouse / "default.db/t" / folder).values():
            assert b"tue" not in content


def test_partitions_are_named_in_their_own_types(shop):
    def by(position):
        return {"partitioned": True, "partitionKeyPosition": position}

    shop.define(column("id"), column("day", "date", **by(1)), column("amount", "integer", **by(2)))
    shop.give("1,2026-03-02,7", "2,,7").run()
    assert changes(shop.run(*OVERWRITE)) == {
        "day=2026-03-02/amount=7": (1, 1),
        "day=null/amount=7": (1, 1),
    }


@pytest.mark.parametrize("form", TARGETS)
@pytest.mark.parametrize("bad", [9, 10])
def test_the_limit_on_bad_rows_holds_for_each_partition(shop, form, bad):
    target = ("--target-format", form)
    shop.give(*rows("big", range(100)), *rows("small", range(10))).run(*target)
    before = tree(shop.warehouse)
    shop.give(
        *rows("big", range(100)), *rows("small", range(bad), 99), *rows("small", range(bad, 10))
    )
    assert f"{bad * 10}% of the rows for day=small" in shop.run(*OVERWRITE, *target, check=1).stderr
    assert tree(shop.warehouse) == before
    shop.run(*OVERWRITE, *target, "--max-quarantined", "100")


def test_a_bad_row_outside_every_partition_counts_only_in_the_whole(shop):
    shop.give(*rows("a", range(20))).run()
    assert changes(shop.give(*rows("a", range(20)), "20,typo,99", "ragged").run(*OVERWRITE)) == {
        "day=a": (20, 20)
    }


@pytest.mark.parametrize("form", TARGETS)
def test_late_rows_do_not_replace_the_day_before(shop, form):
    target = ("--target-format", form)
    shop.give(*rows("mon", range(280))).run(*target)
    before = tree(shop.warehouse)
    shop.give(*rows("mon", range(80)), *rows("tue", range(300)))
    blocked = shop.run(*OVERWRITE, *target, check=1)
    assert "day=mon from 280 rows to 80" in blocked.stderr
    assert changes(blocked) == {"day=mon": (280, 80), "day=tue": (0, 300)}
    assert tree(shop.warehouse) == before
    assert shop.run(*OVERWRITE, *target, "--allow-shrink").report["committed"]


@pytest.mark.parametrize(("before", "after", "code"), [(100, 50, 1), (100, 51, 0), (99, 1, 0)])
def test_it_stops_at_half_of_a_hundred_rows(shop, before, after, code):
    shop.allow(9).give(*rows("a", range(before))).run()
    result = shop.give(*rows("a", range(after))).run(*OVERWRITE, check=code)
    assert changes(result) == {None: (before, after)}
    assert len(shop.ids()) == (before if code else after)


def test_small_partitions_cannot_halve_the_table_between_them(shop):
    shop.give(*(line for day in "abc" for line in rows(day, range(40)))).run()
    shop.give("1,a,1", "1,b,1")
    assert "the table from 120 rows to 42" in shop.run(*OVERWRITE, check=1).stderr
    shop.give(*rows("d", range(99))).run()
    shop.give("1,a,1", "1,b,1").run(*OVERWRITE)


def test_a_named_partition_or_an_allowed_empty_input_may_shrink(shop):
    shop.give(*rows("a", range(100))).run()
    assert changes(shop.give("1,a,1").run(*OVERWRITE, "--partition", "day=a")) == {
        "day=a": (100, 1)
    }
    shop.allow(9).give(*rows("a", range(100))).run("--table", "whole")
    emptied = shop.give().run(*OVERWRITE, "--table", "whole", "--allow-empty")
    assert changes(emptied) == {None: (100, 0)}


def test_a_key_table_counts_live_rows_before_and_after(shop):
    shop.give(*rows("a", range(120))).write("--primary-key", "id")
    shop.give(*rows("a", range(120), 2)).write()
    shop.table("delete", "--where", "id >= 110")
    repeated = shop.give(*rows("a", range(50)), *rows("a", range(50)))
    assert "the table from 110 rows to 50" in repeated.write(*OVERWRITE, check=1).stderr
    assert changes(shop.write(*OVERWRITE, "--allow-shrink")) == {None: (110, 50)}
    assert len(shop.ids()) == 50


def test_table_write_guards_partitions_too(shop):
    shop.give(*rows("a", range(100))).write("--partition-by", "day")
    assert "day=a from 100 rows to 1" in shop.give("1,a,1").write(*OVERWRITE, check=1).stderr
    flags = ["--source", shop.source, "--warehouse", shop.warehouse, "--partition", "day=a"]
    assert (
        "day=a: 100 rows before, 1 after"
        in lakepact("table", "write", "t", *OVERWRITE, *flags).stdout
    )


@pytest.mark.parametrize("partitioned", [False, True])
def test_an_incremental_overwrite_keeps_earlier_files_while_they_are_there(shop, partitioned):
    shop.allow(9, partitioned).drop("1.csv", "1,a,1").load(*OVERWRITE)
    shop.drop("2.csv", "2,a,1").load(*OVERWRITE)
    assert not shop.load(*OVERWRITE).report["committed"]
    assert shop.ids() == [1, 2]
    (shop.source / "1.csv").unlink()
    shop.drop("3.csv", "3,a,1").load(*OVERWRITE)
    shop.drop("2.csv", "22,a,1").load(*OVERWRITE)
    assert shop.ids() == [3, 22]


def test_it_reads_only_the_files_and_replaces_only_the_partitions_that_it_must(shop):
    shop.drop("0.csv", "1,a,1").drop("1.csv", "2,a,1", "3,b,1").drop("2.csv", "4,c,1").load(
        *OVERWRITE
    )
    (shop.source / "0.csv").unlink()
    result = shop.drop("3.csv", "5,b,1").load(*OVERWRITE)
    assert changes(result) == {"day=b": (1, 2)}
    assert (result.report["rows_read"], result.report["rows_accepted"]) == (2, 2)
    assert shop.ids() == [1, 2, 3, 4, 5]
    records = tree(shop.warehouse / "default.db/t/lakepact/runs").values()
    (last,) = (json.loads(each) for each in records if result.report["run_id"].encode() in each)
    assert list(json.loads(last["properties"]["lakepact.intake"])["reread"]) == [
        str(shop.source / "1.csv")
    ]


def test_it_keeps_files_that_an_append_took_or_that_have_moved(shop):
    shop.drop("1.csv", "1,a,1").drop("2.csv", "2,b,1").load()
    shop.drop("3.csv", "3,a,1").load(*OVERWRITE)
    shop.source = shop.source.rename(shop.folder / "moved")
    (shop.source / "4.csv").write_text("id,day,amount\n4,b,1\n")
    shop.load(*OVERWRITE, "--run-id", "r")
    assert shop.load(*OVERWRITE, "--run-id", "r").report["already_committed"]
    assert shop.ids() == [1, 2, 3, 4]


@pytest.mark.parametrize("keyed", [False, True])
def test_a_changed_file_leaves_the_partitions_that_it_had(shop, keyed):
    if keyed:
        columns = ("--columns", "id BIGINT, day STRING, amount BIGINT", "--partition-by", "day")
        shop.allow(9, partitioned=True, keyed=True).table("create", *columns, "--primary-key", "id")
    shop.drop("1.csv", "1,a,1", "2,b,1", "3,c,1").drop("2.csv", "4,b,1").load(*OVERWRITE)
    result = shop.drop("1.csv", "1,a,2").load(*OVERWRITE)
    assert changes(result) == {"day=a": (1, 1), "day=b": (2, 1), "day=c": (1, 0)}
    assert shop.ids() == [1, 4]


@pytest.mark.parametrize("fixed_before", [False, True])
@pytest.mark.parametrize("partitioned", [False, True])
def test_a_replay_after_a_rebuild_loads_each_row_once(shop, partitioned, fixed_before):
    lenient = (*OVERWRITE, "--max-quarantined", "90")
    shop.allow(9, partitioned).drop("1.csv", "1,a,1", "2,a,50", "3,b,1", "4,b,50").load(*lenient)
    shop.allow(99 if fixed_before else 9, partitioned).drop("2.csv", "5,a,1").load(*lenient)
    shop.allow(99, partitioned).replay()
    assert shop.ids() == [1, 2, 3, 4, 5]
    assert not shop.replay().report["committed"]
    shop.drop("3.csv", "6,b,1").load(*OVERWRITE)
    assert shop.ids() == [1, 2, 3, 4, 5, 6]


def quarantine_two_days(shop):
    shop.drop("1.csv", "1,a,1", "2,a,50", "3,b,1", "4,b,50").run()
    return shop.allow(99, partitioned=True)


@pytest.mark.parametrize("writer", [Shop.run, Shop.write])
def test_a_replay_leaves_out_a_partition_that_was_replaced(shop, writer):
    writer(quarantine_two_days(shop).give("9,a,1"), *OVERWRITE)
    report = shop.replay().report
    assert (report["rows_accepted"], report["rows_superseded"]) == (2, 1)
    assert shop.ids() == [3, 4, 9]
    assert not shop.replay().report["committed"]


def test_a_row_stays_superseded_through_a_replay_that_it_fails(shop):
    shop.drop("1.csv", "1,a,1", "2,a,50", "3,b,20").run()
    shop.give("9,a,1").run(*OVERWRITE)
    shop.allow(20, partitioned=True).replay()
    shop.source = shop.folder / "in"
    text = lakepact(*shop.allow(99, partitioned=True).arguments("run"), "--replay").stdout
    assert "Superseded  1 of the accepted rows" in text
    assert shop.ids() == [3, 9]


def test_a_named_partition_supersedes_rows_even_if_it_held_none(shop):
    shop.drop("1.csv", "1,a,1", "2,b,50").run()
    shop.give().run(*OVERWRITE, "--partition", "day=b", "--allow-empty")
    assert shop.allow(99, partitioned=True).replay().report["rows_superseded"] == 1
    assert shop.ids() == [1]


def test_an_undone_or_earlier_overwrite_supersedes_nothing(shop):
    shop.give("8,b,1").run(*OVERWRITE)
    quarantine_two_days(shop).give("9,a,1").run(*OVERWRITE)
    shop.table("rollback", "--snapshot", "2")
    assert shop.replay().report["rows_superseded"] == 0
    assert shop.ids() == [1, 2, 3, 4, 8]


def test_an_overwrite_of_the_whole_table_supersedes_rows_whose_file_is_gone(shop):
    shop.allow(9).drop("1.csv", "1,a,1", "2,a,50").run()
    (shop.source / "1.csv").unlink()
    shop.give("9,a,1").write(*OVERWRITE)
    assert shop.allow(99).replay().report["rows_superseded"] == 1
    assert shop.ids() == [9]
