"""Silver ends as one load of all of bronze would leave it, or the run stops."""

import pytest

from tests.support.medallion import Medallion

BY_DAY = {"partition_by": ["day"]}
SMALL = [{"filter": {"sql": "v < 10"}}]
CHANGES = {"header": "id,v,day,op"}
OPERATIONS = ("--op-column", "op")


@pytest.fixture
def lake(tmp_path):
    return Medallion(tmp_path)


def delete(lake, where):
    lake.bronze("delete", "--where", where)


def expire_silver(lake):
    lake.call("table", "alter", "silver", "--set", "commit.timeout=1ms")
    lake.call("table", "compact", "silver", "--full")
    lake.call("table", "expire", "silver", "--keep", "1")


def stop(lake, *flags):
    result = lake.promote(*flags, check=False)
    assert result.returncode != 0
    return result.stdout + result.stderr


def test_an_overwrite_empties_the_partitions_that_its_source_has_left(lake):
    lake.define("bronze", "merge").define("silver", "overwrite", how=BY_DAY)
    lake.deliver([(1, 1, 1), (2, 1, 2)])
    lake.promote()
    lake.run("silver", "--source", lake.file([(7, 7, 7)]))
    lake.deliver([(1, 2, 2)])
    lake.promote()
    assert lake.rows("*") == [(1, 2, 2), (2, 1, 2), (7, 7, 7)]
    delete(lake, "id > 0")
    assert "--allow-empty" in stop(lake)
    lake.promote("--allow-empty")
    assert lake.rows("*") == [(7, 7, 7)]


@pytest.mark.parametrize("expired", [False, True])
def test_an_overwrite_after_merges_removes_deleted_keys(lake, expired):
    lake.define("bronze", "merge").define("silver", "merge", how=BY_DAY)
    for row in [(1, 1, 1), (2, 1, 2), (3, 1, 2)]:
        lake.deliver([row])
        lake.promote()
    if expired:
        expire_silver(lake)
    delete(lake, "id = 1")
    lake.promote("--strategy", "overwrite")
    assert lake.rows() == [(2, 1), (3, 1)]


def test_emptying_a_partition_is_under_the_shrink_guard(lake):
    lake.define("bronze", "merge").define("silver", "overwrite", how=BY_DAY)
    lake.deliver([(key, 1, 1 + (key == 0)) for key in range(150)])
    lake.promote()
    delete(lake, "day = 1")
    assert "--allow-shrink" in stop(lake)
    lake.promote("--allow-shrink")
    assert lake.rows() == [(0, 1)]


def current(lake, strategy):
    rows = lake.rows("id, v, is_current" if strategy == "scd2" else "id, v, true")
    return [(key, v) for key, v, is_current in rows if is_current]


@pytest.mark.parametrize("strategy", ["merge", "scd2"])
@pytest.mark.parametrize("read", [0, 1, 2])
def test_a_row_that_bronze_replays_keeps_its_place(lake, strategy, read):
    lake.define("bronze", "append", most=10).define("silver", strategy)
    lake.deliver([(1, 99), (2, 1), (3, 1), (4, 1)], [(1, 2), (5, 1)])
    if read > 0:
        lake.promote()
    lake.deliver([(2, 50), (3, 50), (4, 70), (6, 1)], [(2, 3), (4, 50), (7, 1)])
    if read > 1:
        lake.promote()
    for most in (60, 80):
        lake.define("bronze", "append", most=most).run("bronze", "--replay")
        lake.upkeep("compact expire")
        if read > 0:
            lake.promote()
    lake.define("bronze", "append").run("bronze", "--replay")
    lake.promote()
    assert current(lake, strategy)[:4] == [(1, 2), (2, 3), (3, 50), (4, 50)]


def test_a_replay_of_one_later_file_is_not_taken_for_the_first(lake):
    lake.define("bronze", "append", most=10)
    lake.deliver([(1, 99), (2, 1)], [(3, 1)], [(3, 50), (4, 1)])
    lake.promote()
    lake.define("bronze", "append", most=60).run("bronze", "--replay")
    lake.promote()
    assert (3, 50) in lake.rows()


@pytest.mark.parametrize("strategy", ["merge", "scd2"])
def test_replays_of_both_tables_keep_the_order(lake, strategy):
    lake.define("bronze", "append", most=60).define("silver", strategy, most=40)
    lake.deliver([(1, 70), (2, 90), (3, 1), (4, 1)], [(1, 50), (2, 2), (5, 1)])
    lake.promote()
    lake.define("bronze", "append").run("bronze", "--replay")
    lake.define("silver", strategy, most=80).promote()
    lake.define("silver", strategy).replay()
    assert current(lake, strategy)[:2] == [(1, 50), (2, 2)]


@pytest.mark.parametrize("strategy", ["merge", "scd2"])
def test_a_key_in_two_partitions_of_one_delivery_stops(lake, strategy):
    lake.define("bronze", "append", how=BY_DAY).define("silver", strategy)
    lake.deliver([(1, 1, 2), (1, 2, 1)])
    assert "--order-by" in stop(lake)
    if strategy == "merge":
        lake.promote("--order-by", "v")
    else:
        delete(lake, "v = 1")
        lake.promote()
    assert current(lake, strategy) == [(1, 2)]


def test_a_replayed_row_whose_delivery_had_its_key_again_stops(lake):
    lake.define("bronze", "append", most=10).deliver([(1, 50), (1, 2)])
    lake.promote()
    lake.define("bronze", "append").run("bronze", "--replay")
    assert "--order-by" in stop(lake)
    assert lake.rows() == [(1, 2)]


def test_a_row_that_the_filter_removes_deletes_its_key(lake):
    lake.define("bronze", "merge").define("silver", "merge", transformations=SMALL)
    lake.deliver([(1, 1), (2, 1), (3, 1), (4, 50)])
    lake.promote()
    lake.deliver([(1, 50), (2, ""), (4, 2), (5, 50)])
    lake.promote()
    assert lake.rows() == [(3, 1), (4, 2)]


def test_a_filter_that_cannot_delete_stops_at_an_update(lake):
    lake.define("bronze", "merge").define("silver", "merge", key=["v"], transformations=SMALL)
    for row in [(1, 1), (2, 2)]:
        lake.deliver([row])
        lake.promote()
    lake.deliver([(1, 50)])
    assert "the filter removes" in stop(lake)
    lake.promote("--strategy", "overwrite")
    assert lake.rows() == [(2, 2)]


@pytest.mark.parametrize(
    ("step", "keys"),
    [
        (SMALL[0], [2]),
        ({"filter": {"sql": "op <> 'D'"}}, [1, 2]),
        ({"deduplicate": {"on": ["id"], "sort_by": ["v", "day"]}}, [2]),
    ],
)
def test_a_delete_without_values_passes_the_steps(lake, step, keys):
    lake.define("silver", "merge", transformations=[step])
    files = [lake.file([(1, 1, 1, "I"), (2, 1, 1, "I")], **CHANGES)]
    files.append(lake.file([(1, "", "", "D")], **CHANGES))
    lake.run("silver", "--source", files[0], "--source", files[1], *OPERATIONS)
    assert [key for (key,) in lake.rows("id")] == keys


def test_a_full_merge_leaves_its_deletes_to_the_next_increment(lake):
    lake.define("bronze", "merge").deliver([(1, 1), (2, 1)])
    lake.promote()
    delete(lake, "id = 1")
    lake.run("silver", "--source", lake.source)
    lake.promote()
    assert lake.rows() == [(2, 1)]
    assert not lake.promote().report["committed"]


@pytest.mark.parametrize("how", ["moved", "linked"])
@pytest.mark.parametrize("strategy", ["append", "merge"])
def test_a_table_is_known_under_another_path(lake, strategy, how):
    lake.define("bronze", strategy).define("silver", strategy).deliver([(1, 1), (2, 1)])
    lake.promote()
    other = lake.folder / "other"
    if how == "moved":
        lake.warehouse.rename(other)
    else:
        other.symlink_to(lake.warehouse)
    lake.warehouse = other
    assert not lake.promote().report["committed"]
    lake.deliver([(3, 1)])
    delete(lake, "id = 1")
    lake.promote()
    assert lake.rows() == [(1, 1), (2, 1), (3, 1)][strategy == "merge" :]


def test_a_plain_append_knows_a_moved_table_too(lake):
    lake.define("bronze", "append").define("silver", "append").deliver([(1, 1), (2, 1)])
    lake.run("silver", "--source", lake.source)
    lake.warehouse = lake.warehouse.rename(lake.folder / "other")
    assert lake.run("silver", "--source", lake.source).report["already_committed"]
    assert lake.rows() == [(1, 1), (2, 1)]


def test_a_replay_after_a_move_needs_the_old_path(lake):
    lake.define("silver", "merge", most=10).deliver([(1, 50), (2, 1)])
    lake.promote()
    old = lake.warehouse
    lake.warehouse = old.rename(lake.folder / "other")
    lake.define("silver", "merge")
    refused = lake.run("silver", "--replay", "--source", lake.source, check=1)
    assert "its other path" in refused.stderr
    old.symlink_to(lake.warehouse)
    lake.replay()
    assert lake.rows() == [(1, 50), (2, 1)]
