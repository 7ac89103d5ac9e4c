"""Incremental loads and replays from an append table, whatever upkeep it has had."""

import json
import shutil

import pyarrow as pa
import pytest
from pyiceberg.schema import Schema
from pyiceberg.types import LongType, NestedField

from tests.support.medallion import Medallion
from tests.support.native_iceberg import create_table

UPKEEP = ["compact", "compact expire", "purge", "compact purge compact expire"]


@pytest.fixture
def lake(tmp_path):
    return Medallion(tmp_path)


@pytest.mark.parametrize("upkeep", UPKEEP)
def test_upkeep_neither_changes_nor_blocks_a_merge(lake, upkeep):
    lake.deliver([(99, 0), (1, 1), (2, 1)])
    lake.promote()
    lake.deliver([(1, 2)])
    lake.promote()
    lake.upkeep(upkeep)
    assert not lake.promote().report["committed"]

    lake.deliver([(2, 3), (99, 3), (3, 3)])
    lake.deliver([(3, 4)])
    lake.upkeep(upkeep)
    purged = "purge" in upkeep
    assert lake.promote().report["rows_read"] == (3 if purged else 4)
    assert lake.rows() == [(1, 2), (2, 3), (3, 4), (99, 0 if purged else 3)]


@pytest.mark.parametrize("strategy", ["append", "scd2"])
def test_other_strategies_take_each_row_once(lake, strategy):
    lake.define("silver", strategy)
    for v in (1, 2, 3):
        lake.deliver([(99, 0), (1, v)])
        lake.upkeep("compact purge expire")
        assert lake.promote().report["rows_read"] == 1
    assert lake.rows() == [(1, 1), (1, 2), (1, 3)]


@pytest.mark.parametrize("mode", ["incremental", "full"])
def test_a_first_load_takes_the_oldest_rows_first(lake, mode):
    lake.deliver([(1, 1), (99, 1), (2, 1)])
    lake.deliver([(1, 2)])
    lake.upkeep("purge compact expire")
    lake.run("silver", "--source", lake.source, "--load-mode", mode)
    assert lake.rows() == [(1, 2), (2, 1)]


@pytest.mark.parametrize("partition_by", [[], ["day"]])
@pytest.mark.parametrize("upkeep", ["", "compact purge expire"])
def test_the_files_of_one_run_stay_in_their_order(lake, partition_by, upkeep):
    lake.define("bronze", "append", how={"partition_by": partition_by})
    lake.deliver([(3, 0, 1)])
    lake.promote()
    lake.deliver([(1, 1, 2), (99, 1, 1), (2, 1, 1)], [(1, 2, 1), (2, 2, 1)], [(2, 3, 2), (3, 3, 1)])
    lake.upkeep(upkeep)
    lake.promote()
    assert lake.rows()[:3] == [(1, 2), (2, 3), (3, 3)]


def test_large_files_of_one_run_stay_apart(lake):
    count = 150_000
    lake.deliver(*([(key, v) for key in range(100, count)] for v in (1, 2, 3)))
    lake.bronze("delete", "--where", "id % 3 = 0 AND v = 3")
    lake.upkeep("compact expire")
    lake.promote()
    assert lake.rows("DISTINCT id % 3, v") == [(0, 2), (1, 3), (2, 3)]


@pytest.mark.parametrize("strategy", ["append", "merge"])
def test_a_replay_finds_its_rows_after_any_upkeep(lake, strategy):
    lake.define("silver", strategy, most=9)
    for day in range(1, 8):
        lake.deliver([(99, 10 if day == 1 else 0), (day, 1)], [(10 + day, 10 + day)])
        lake.promote()
    lake.upkeep("expire purge compact expire")
    assert lake.define("silver", strategy, most=14).replay().report["rows_read"] == 7
    lake.deliver([(99, 0)])
    lake.upkeep("compact purge")
    assert lake.define("silver", strategy).replay().report["rows_read"] == 3
    assert lake.rows()[7:14] == [(key, key) for key in range(11, 18)]
    assert not lake.replay().report["committed"]


def test_a_quarantined_row_is_named_by_where_it_arrived(lake):
    lake.deliver([(1, 1)])
    before = set(lake.warehouse.rglob("*.parquet"))
    lake.deliver([(99, 1), (2, 1), (3, 10)])
    (arrived,) = set(lake.warehouse.rglob("*.parquet")) - before
    lake.upkeep("compact purge")
    lake.define("silver", "merge", most=9).promote()
    assert lake.rows("_source, _row", "silver_quarantine") == [(str(arrived), 3)]


def test_a_rollback_of_unread_rows_is_followed(lake):
    lake.define("silver", "append").deliver([(1, 1)])
    lake.promote()
    good = lake.deliver([(2, 2)])["snapshot_id"]
    lake.deliver([(3, 3)])
    lake.upkeep("compact")
    lake.bronze("rollback", "--snapshot", good)
    lake.deliver([(4, 4)])
    lake.upkeep("expire")
    lake.promote()
    assert lake.rows() == [(1, 1), (2, 2), (4, 4)]


def test_a_rollback_of_loaded_rows_stops_until_it_is_repeated(lake):
    for rows in ([(1, 1)], [(1, 2), (2, 2)]):
        lake.deliver(rows)
        lake.promote()
    lake.bronze("rollback", "--snapshot", "1")
    lake.deliver([(3, 3)])
    lake.upkeep("compact expire")
    assert "table rollback default.silver --snapshot 1" in lake.promote(check=1).stderr
    lake.call("table", "rollback", "silver", "--snapshot", "1")
    lake.promote()
    assert lake.rows() == [(1, 1), (3, 3)]


def test_an_overwrite_brings_new_rows_to_a_merge_and_stops_an_append(lake):
    lake.deliver([(1, 1), (2, 1)])
    lake.promote()
    lake.define("copy", "append").run("copy", "--source", lake.source)
    lake.deliver([(1, 2)], flags=["--strategy", "overwrite"])
    lake.upkeep("expire")
    assert "no key is deleted" in lake.promote().stderr
    assert lake.rows() == [(1, 2), (2, 1)]
    again = ["--source", lake.source, "--load-mode", "incremental"]
    assert "overwritten" in lake.run("copy", *again, check=1).stderr


def test_an_overwritten_partition_does_not_go_over_newer_rows(lake):
    lake.define("bronze", "append", how={"partition_by": ["day"]})
    lake.deliver([(1, 1, 1)], [(1, 2, 2)])
    lake.promote()
    lake.deliver([(2, 3, 3)], flags=["--strategy", "overwrite"])
    lake.promote()
    lake.deliver([(1, 1, 1)], flags=["--strategy", "overwrite"])
    assert "no column says" in lake.promote(check=1).stderr
    lake.promote("--order-by", "day")
    assert lake.rows() == [(1, 2), (2, 3)]


def forget_history(lake):
    """As after an expiry by another engine."""
    lake.upkeep("expire")
    shutil.rmtree(lake.warehouse / "default.db/bronze/lakepact/commits")


def test_without_history_a_load_goes_on_while_its_files_are_there(lake):
    lake.define("silver", "append").deliver([(1, 1)])
    lake.promote()
    lake.deliver([(2, 2)])
    lake.deliver([(3, 3)])
    forget_history(lake)
    lake.promote()
    assert lake.rows() == [(1, 1), (2, 2), (3, 3)]


def test_rows_that_cannot_be_told_apart_are_not_merged_again(lake):
    lake.deliver([(1, 1)])
    lake.promote()
    lake.deliver([(2, 2)])
    lake.upkeep("compact")
    lake.deliver([(1, 3)])
    forget_history(lake)
    assert "--load-mode full" in lake.promote(check=1).stderr
    lake.run("silver", "--source", lake.source, "--load-mode", "full")
    lake.deliver([(3, 3)])
    assert lake.promote().report["rows_read"] == 1


@pytest.mark.parametrize("expired", [False, True])
def test_another_engines_compaction_is_followed_while_its_inputs_last(lake, expired):
    lake.deliver([(1, 1)])
    lake.promote()
    lake.deliver([(2, 2)])
    lake.upkeep("compact")
    snapshot = lake.warehouse / "default.db/bronze/snapshot/snapshot-3"
    snapshot.write_text(json.dumps(json.loads(snapshot.read_text()) | {"commitUser": "flink"}))
    assert "a load of default.silver needs" in lake.bronze("expire", "--keep", "1").stderr
    if expired:
        lake.upkeep("release expire")
        assert "cannot be told apart" in lake.promote(check=1).stderr
    else:
        assert lake.promote().report["rows_read"] == 1


def test_the_history_holds_no_partition_value(lake):
    lake.define("bronze", "append", how={"partition_by": ["day"]})
    lake.deliver([(99, 1, 7654321987)], [(1, 1, 1)])
    lake.upkeep("purge")
    (archive,) = (lake.warehouse / "default.db/bronze/lakepact/commits").iterdir()
    assert "7654321987" not in archive.read_text()


def test_a_native_iceberg_table_is_read_oldest_first_and_its_deletes_stop(lake):
    fields = [NestedField(i, name, LongType()) for i, name in enumerate(["id", "v", "day"], 1)]
    days = [pa.table({"id": [1, 1 + v], "v": [v, v], "day": [v, v]}) for v in (1, 2, 3)]
    table = create_table(lake.folder / "iceberg", Schema(*fields))
    for rows in days:
        table.append(rows)
    lake.source = table.metadata_location
    lake.promote()
    assert lake.rows() == [(1, 3), (2, 1), (3, 2), (4, 3)]
    table.delete("id = 2")
    lake.source = table.metadata_location
    assert "cannot be told apart" in lake.promote(check=1).stderr
    table.overwrite(days[0])
    lake.source = table.metadata_location
    assert lake.promote().report["rows_read"] == 2


def test_a_replayed_row_keeps_its_place_among_the_files_of_one_run(lake):
    lake.deliver([(1, 1), (2, 10), (3, 1)], [(1, 2), (2, 2)], [(1, 30), (3, 3)])
    lake.define("silver", "merge", most=9).promote()
    lake.upkeep("expire")
    lake.define("silver", "merge").replay()
    assert lake.rows() == [(1, 30), (2, 2), (3, 3)]


def test_a_load_through_the_iceberg_view_survives_upkeep(lake):
    lake.source = lake.deliver([(1, 1), (99, 1)])["iceberg_metadata"]
    lake.run("silver", "--source", lake.source)
    lake.deliver([(1, 2)])
    lake.upkeep("purge compact expire")
    lake.source = lake.deliver([(2, 3)])["iceberg_metadata"]
    assert lake.promote().report["rows_read"] == 2
    assert lake.rows() == [(1, 2), (2, 3), (99, 1)]


@pytest.mark.parametrize("partition_by", [[], ["day"]])
@pytest.mark.parametrize("upkeep", ["", "compact purge expire"])
def test_a_column_that_a_delivery_lacked_erases_nothing(lake, partition_by, upkeep):
    lake.define("bronze", "append", how={"partition_by": partition_by})
    lake.deliver([(99, 0), *((key, 7) for key in range(1, 6))])
    lake.promote()
    (lake.folder / "a.csv").write_text("id,day\n1,2\n")
    (lake.folder / "b.jsonl").write_text(
        '{"id": 99}\n{"id": 2, "day": 3}\n{"id": 3, "v": null, "day": 2}\n{"id": 4, "v": 8}\n'
    )
    lake.run("bronze", "--source", lake.folder / "a.csv", "--source", lake.folder / "b.jsonl")
    (lake.folder / "c.csv").write_text("id,day\n5,4\n")
    lake.bronze("write", "--source", lake.folder / "c.csv")
    lake.upkeep(upkeep)
    lake.promote()
    assert lake.rows("id, v, day")[:5] == [(1, 7, 2), (2, 7, 3), (3, None, 2), (4, 8, 1), (5, 7, 4)]
