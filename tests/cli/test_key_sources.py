"""Incremental loads and replays from a key table, whose deletes are carried over."""

import json

import pyarrow as pa
import pytest
from pyiceberg.schema import Schema
from pyiceberg.types import LongType, NestedField

from tests.support.medallion import FIELDS, Medallion
from tests.support.native_iceberg import create_table

UPKEEP = ["", "compact", "compact expire", "purge compact expire"]
RENAMED = [{"name": "k", "type": "long", "required": True}, *FIELDS[1:]]


@pytest.fixture
def lake(tmp_path):
    return Medallion(tmp_path).define("bronze", "merge")


def start(lake):
    lake.deliver([(1, 1), (2, 1), (3, 1), (99, 1)])
    lake.promote()


def delete(lake, key):
    lake.bronze("delete", "--where", f"id = {key}")


@pytest.mark.parametrize("upkeep", UPKEEP)
def test_only_the_changes_are_taken_after_any_upkeep(lake, upkeep):
    start(lake)
    lake.call("table", "write", "silver", "--source", lake.file([(3, 7)]))
    lake.deliver([(2, 2), (4, 2)])
    delete(lake, 1)
    lake.upkeep(upkeep)
    assert lake.promote().report["rows_read"] == 3
    assert lake.rows() == [(2, 2), (3, 7), (4, 2), (99, 1)]
    lake.upkeep(upkeep)
    assert not lake.promote().report["committed"]


@pytest.mark.parametrize("upkeep", ["", "compact expire"])
def test_a_key_that_moves_or_comes_back_is_not_deleted(lake, upkeep):
    lake.define("bronze", "merge", how={"partition_by": ["day"]})
    start(lake)
    lake.deliver([(1, 2, 2), (2, 2, 2)])
    delete(lake, 2)
    delete(lake, 3)
    lake.deliver([(3, 3, 3)])
    lake.upkeep(upkeep)
    lake.promote()
    assert lake.rows("*") == lake.rows("*", "bronze") == [(1, 2, 2), (3, 3, 3), (99, 1, 1)]


def test_a_delete_that_lost_to_a_newer_row_is_not_carried(lake):
    lake.deliver([(1, 1, 5), (2, 1, 5)], flags=["--order-by", "day"])
    lake.promote()
    changes = [(1, 0, 4, "D"), (2, 0, 6, "D")]
    lake.deliver(changes, header="id,v,day,op", flags=["--op-column", "op"])
    lake.promote()
    assert lake.rows() == [(1, 1)]


@pytest.mark.parametrize("upkeep", ["", "expire", "release expire"])
@pytest.mark.parametrize("change", ["overwrite", "rollback"])
def test_an_overwrite_or_rollback_is_followed(lake, change, upkeep):
    lake.deliver([(1, 1), (2, 1)])
    lake.deliver([(2, 2), (3, 2)])
    lake.promote()
    if change == "overwrite":
        lake.deliver([(1, 1), (2, 1)], flags=["--strategy", "overwrite"])
    else:
        lake.bronze("rollback", "--snapshot", "1")
    lake.upkeep(upkeep)
    lake.promote()
    assert lake.rows() == [(1, 1), (2, 1)]


def test_rows_from_elsewhere_are_never_taken_for_deleted(lake):
    start(lake)
    lake.call("table", "write", "silver", "--source", lake.file([(7, 7)]))
    lake.deliver([(1, 1)], flags=["--strategy", "overwrite"])
    lake.upkeep("release expire")
    assert "cannot be worked out" in lake.promote(check=1).stderr


def test_a_delete_that_was_purged_still_arrives(lake):
    start(lake)
    delete(lake, 99)
    lake.upkeep("purge")
    lake.promote()
    assert lake.rows() == [(1, 1), (2, 1), (3, 1)]


@pytest.mark.parametrize("upkeep", ["", "release compact expire"])
def test_a_delete_gets_the_value_that_orders_the_target(lake, upkeep):
    lake.deliver([(1, 1, 5), (2, 1, 5)])
    lake.promote("--order-by", "day")
    delete(lake, 1)
    lake.upkeep(upkeep)
    assert lake.promote().report["rows_quarantined"] == 0
    assert lake.rows() == [(2, 1)]


@pytest.mark.parametrize("how", ["deleted", "shared", "overwritten", "ordered later"])
def test_a_delete_without_an_order_of_its_own_reaches_an_ordered_target(lake, how):
    fields = [*FIELDS[:2], FIELDS[2] | {"required": True}]
    lake.define("bronze", "merge", fields=fields).define("silver", "merge", fields=fields)
    lake.deliver([(1, 1, 5), (2, 1, 5)])
    lake.promote("--order-by", "day")
    if how == "shared":
        lake.run("silver", "--source", lake.file([(7, 1, 1)]))
    else:
        # Silver keeps its newer row.
        lake.deliver([(1, 2, 3)])
        lake.promote()
    if how == "overwritten":
        lake.deliver([(2, 1, 5)], flags=["--strategy", "overwrite"])
    else:
        delete(lake, 1)
    if how == "ordered later":
        lake.bronze("alter", "--set", "lakepact.order-by=day")
    lake.promote()
    assert lake.rows() == [(2, 1), (7, 1)][: 1 + (how == "shared")]


def test_a_delete_arrives_after_a_compaction_that_kept_no_tombstone(lake):
    start(lake)
    delete(lake, 1)
    # The table ends as one of stored format 1 does: no tombstone, and no option that says why.
    lake.bronze("alter", "--set", "lakepact.deletes.time-retained=0 s")
    lake.upkeep("compact")
    for path in lake.warehouse.glob("default.db/bronze/schema/schema-*"):
        schema = json.loads(path.read_text())
        schema["options"].pop("lakepact.deletes.time-retained", None)
        path.write_text(json.dumps(schema))
    lake.promote()
    assert lake.rows() == [(2, 1), (3, 1), (99, 1)]


def test_the_tag_that_a_load_holds_cannot_be_deleted(lake):
    start(lake)
    lake.deliver([(4, 1)])
    lake.promote()
    lake.upkeep("compact expire")
    refused = lake.call("table", "tag", "bronze", "lakepact-snapshot-2", "--delete", check=2)
    assert "default.silver needs the tag" in refused.stderr


def test_an_ordered_target_cannot_follow_a_rollback(lake):
    lake.deliver([(1, 1, 1)])
    lake.deliver([(1, 2, 2)])
    lake.promote("--order-by", "day")
    lake.bronze("rollback", "--snapshot", "1")
    assert "rolled back" in lake.promote(check=1).stderr


@pytest.mark.parametrize("overwritten", [False, True])
def test_deletes_pass_through_renames_filters_and_selections(lake, overwritten):
    steps = [
        {"rename": {"mappings": {"id": "k"}}},
        {"filter": {"sql": "v > 0"}},
        {"select": {"columns": ["k", "v", "day"]}},
    ]
    start(lake.define("silver", "merge", fields=RENAMED, key=["k"], transformations=steps))
    if overwritten:
        lake.deliver([(2, 1), (3, 1), (99, 1)], flags=["--strategy", "overwrite"])
    else:
        delete(lake, 1)
    lake.upkeep("release compact expire")
    lake.promote()
    assert lake.rows("k") == [(2,), (3,), (99,)]


def test_soft_deletes_mark_a_key_until_it_comes_back(lake):
    start(lake.define("silver", "merge", how={"soft_delete_column": "gone"}))
    delete(lake, 1)
    delete(lake, 2)
    lake.promote()
    lake.deliver([(2, 2)])
    lake.promote()
    assert lake.rows("id, v, gone")[:3] == [(1, 1, True), (2, 2, False), (3, 1, False)]
    lake.deliver([(2, 2), (99, 1)], flags=["--strategy", "overwrite"])
    lake.upkeep("release expire")
    assert lake.promote().report["rows_read"] == 3
    assert lake.rows("id, v, gone")[:3] == [(1, 1, True), (2, 2, False), (3, 1, True)]


@pytest.mark.parametrize(
    ("strategy", "settings", "reason"),
    [
        ("merge", {"key": ["id", "day"]}, "primary key is not"),
        ("merge", {"transformations": [{"sql": "SELECT * FROM source"}]}, "the step sql"),
        ("scd2", {}, "only a merge"),
        ("append", {}, "only a merge"),
    ],
)
def test_a_delete_that_cannot_be_carried_stops_the_run(lake, strategy, settings, reason):
    start(lake.define("silver", strategy, **settings))
    lake.deliver([(4, 1)])
    assert lake.promote().report["rows_read"] == 1
    delete(lake, 1)
    assert reason in lake.promote(check=1).stderr


def test_an_append_cannot_follow_an_update(lake):
    start(lake.define("silver", "append"))
    lake.deliver([(1, 2)])
    assert "replaced rows" in lake.promote(check=1).stderr


@pytest.mark.parametrize("upkeep", ["", "compact expire"])
def test_the_iceberg_view_carries_deletes_too(lake, upkeep):
    lake.source = lake.deliver([(1, 1), (2, 1), (3, 1)])["iceberg_metadata"]
    lake.promote()
    delete(lake, 1)
    lake.upkeep(upkeep)
    lake.source = lake.deliver([(2, 2)])["iceberg_metadata"]
    lake.promote()
    assert lake.rows() == [(2, 2), (3, 1)]


@pytest.mark.parametrize("upkeep", [*UPKEEP[1:], "release compact expire"])
def test_a_replay_finds_the_rows_that_are_still_current(lake, upkeep):
    lake.define("silver", "merge", most=9)
    lake.deliver([(1, 10), (2, 10), (3, 10), (4, 1), (5, 1), (6, 1), (99, 1)])
    lake.promote()
    lake.deliver([(2, 2)])
    delete(lake, 3)
    lake.promote()
    lake.upkeep(upkeep)
    lake.define("silver", "merge").replay()
    assert lake.rows() == [(1, 10), (2, 2), (4, 1), (5, 1), (6, 1), (99, 1)]
    assert not lake.replay().report["committed"]


def test_a_key_that_came_and_went_unread_stops_nothing(lake):
    start(lake.define("silver", "scd2"))
    lake.deliver([(4, 1), (5, 1)])
    delete(lake, 4)
    assert lake.promote().report["rows_read"] == 1


def test_a_native_iceberg_table_is_followed_by_its_identifier_fields(lake):
    fields = [NestedField(i, each["name"], LongType(), i == 1) for i, each in enumerate(FIELDS, 1)]
    table = create_table(lake.folder / "iceberg", Schema(*fields, identifier_field_ids=[1]))

    def rows(ids, v):
        columns = {"id": ids, "v": [v] * len(ids), "day": [1] * len(ids)}
        return pa.table(columns, table.schema().as_arrow())

    table.append(rows([1, 2, 3], 1))
    lake.source = table.metadata_location
    lake.promote()
    table.delete("id <= 2")
    table.append(rows([2, 4], 2))
    lake.source = table.metadata_location
    assert lake.promote().report["rows_read"] == 3
    assert lake.rows() == [(2, 2), (3, 1), (4, 2)]
