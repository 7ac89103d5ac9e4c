"""A renamed table goes on as it was, and so do the tables that load from it."""

import pytest

from tests.support.cli import lakepact
from tests.support.decoding import traces
from tests.support.entries import view_options
from tests.support.medallion import INCREMENTAL, Medallion
from tests.support.project import iceberg_rows, tree
from tests.support.rest_catalog import Catalog
from tests.support.stores import S3, select, serving

LENIENT = ("--max-quarantined", "100%")


@pytest.fixture
def lake(tmp_path):
    return Medallion(tmp_path)


def rename(lake, old, new, **options):
    return lake.call("table", "rename", old, new, "--format", "json", **options).report


def run_as(lake, table, *flags):
    contract = ("--contract", lake.folder / "bronze.yaml")
    return lake.call(
        "run", *contract, "--table", table, *LENIENT, "--format", "json", *flags
    ).report


@pytest.mark.parametrize("storage", ["hadoop-catalog", "table-location"])
@pytest.mark.parametrize("strategy", ["append", "merge"])
def test_history_views_and_runs_move_along(lake, strategy, storage):
    lake.define("bronze", strategy, most=9)
    files = ("--source", lake.folder / "*.csv")
    lake.file([(1, 1), (2, 22)])
    run_as(lake, "bronze", *files, *INCREMENTAL, *view_options(storage=storage))
    lake.bronze("tag", "first")
    lake.file([(3, 3)])
    run_as(lake, "bronze", *files, *INCREMENTAL)
    history = lake.bronze("history", "--format", "json").report["snapshots"]

    report = rename(lake, "bronze", "shop.orders")
    assert (report["from"], report["quarantine"]) == ("default.bronze", "shop.orders_quarantine")
    assert [row["id"] for row in iceberg_rows(report["iceberg_metadata"])] == [1, 3]
    assert not [path for path in lake.warehouse.rglob("*") if "bronze" in path.name]
    moved = lake.call("table", "history", "shop.orders", "--format", "json").report["snapshots"]
    assert moved == history
    assert not rename(lake, "bronze", "shop.orders")["committed"]

    lake.file([(4, 4)])
    assert run_as(lake, "shop.orders", *files, *INCREMENTAL)["rows_read"] == 1
    lake.define("bronze", strategy)
    run_as(lake, "shop.orders", "--replay")
    assert lake.rows(table="shop.orders") == [(1, 1), (2, 22), (3, 3), (4, 4)]
    for table in ("shop.orders", "shop.orders_quarantine"):
        lake.call("table", "verify", table, "--deep")


@pytest.mark.parametrize("strategy", ["append", "merge"])
def test_a_reader_follows_with_its_loads_and_replays(lake, strategy):
    lake.define("bronze", strategy).define("silver", strategy, most=9)
    lake.deliver([(1, 1), (2, 22), (3, 333)])
    lake.promote(*LENIENT)
    lake.deliver([(4, 4)])
    rename(lake, "bronze", "raw")
    lake.source = "table:raw"
    lake.define("silver", strategy, most=99).replay()
    assert lake.promote().report["rows_read"] == 1
    assert lake.rows() == [(1, 1), (2, 22), (4, 4)]
    rename(lake, "raw", "older.raw")
    lake.define("silver", strategy).replay()
    lake.replay()
    assert lake.rows() == [(1, 1), (2, 22), (3, 333), (4, 4)]


def test_a_purge_follows_keys_into_a_renamed_source(lake):
    lake.deliver([(1, 987654321), (2, 2)])
    lake.deliver([(1, 5)])
    lake.promote()
    rename(lake, "bronze", "raw")
    lake.call("table", "purge", "--all-tables", "--where", "v = 5")
    assert lake.rows(table="raw") == [(2, 2)]
    assert traces(lake.warehouse, "987654321") == []


@pytest.mark.parametrize("command", ["rename", "copy"])
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("bronze", "default.bronze", "own name"),
        ("bronze", "silver", "exists already"),
        ("bronze", "plain", "is no table"),
        ("bronze", "default...", "cannot be the name"),
        ("bronze", "x" * 245, "cannot be the name"),
        ("silver", "stale", "bad rows of another table"),
        ("absent", "other", "there is no table"),
    ],
)
def test_refusals_change_nothing(lake, command, old, new, said):
    lake.define("bronze", "append", most=9).deliver([(1, 1), (2, 22)], flags=LENIENT)
    lake.call("table", "create", "silver", "--columns", "id INT")
    lake.call("table", "copy", "bronze_quarantine", "stale_quarantine")
    (lake.warehouse / "default.db/plain").mkdir()
    (lake.warehouse / "default.db/plain/file").write_text("mine")
    before = tree(lake.folder)
    assert said in lake.call("table", command, old, new, check=2).stderr
    assert tree(lake.folder) == before


def test_a_quarantine_keeps_the_name_that_others_know_it_by(lake):
    lake.define("bronze", "append", most=9).deliver([(1, 1), (2, 22)], flags=LENIENT)
    error = rename(lake, "bronze_quarantine", "bad", check=2)["error"]
    assert "quarantine of default.bronze" in error["message"]
    lake.define("guest", "append", most=9, quarantine={"table": "bronze_quarantine"})
    lake.run("guest", "--source", lake.file([(3, 33)]), *LENIENT)
    assert "table copy" in rename(lake, "bronze", "raw", check=2)["error"]["hint"]


def test_a_table_without_rows_stays_without_a_snapshot(lake):
    lake.call("table", "create", "a", "--columns", "id INT")
    assert rename(lake, "a", "b")["snapshot_id"] is None
    assert lake.call("table", "copy", "b", "c", "--format", "json").report["snapshot_id"] is None
    assert lake.rows("id", "b") == lake.rows("id", "c") == []


def test_catalog_entries_follow_and_those_of_others_stay(lake):
    with Catalog().serving() as catalog:
        options = view_options(storage="rest-catalog", **{"rest.uri": catalog.uri})
        lake.define("bronze", "append", most=9)
        lake.deliver([(1, 1), (2, 22)], flags=(*LENIENT, *options))
        rename(lake, "bronze", "raw")
        lake.call("table", "copy", "raw", "keyed", "--primary-key", "id")
        assert set(catalog.tables) == {"raw", "raw_quarantine", "keyed", "keyed_quarantine"}
        for name in ("raw", "keyed"):
            assert catalog.load(name).scan().to_arrow()["id"].to_pylist() == [1]
        catalog.tables["raw"] = catalog.tables["keyed"]
        lake.call("table", "drop", "raw", "--yes")
        assert set(catalog.tables) == {"raw", "keyed", "keyed_quarantine"}
    before = tree(lake.warehouse)
    assert "gone for good" in lake.call("table", "drop", "keyed", "--yes", check=2).stderr
    assert tree(lake.warehouse) == before


def test_in_an_object_store(lake):
    store = S3()
    lake.warehouse = "s3://bucket/w"
    lake.define("bronze", "merge", most=9)
    with serving(store) as env:
        lake.run("bronze", "--source", lake.file([(1, 1), (2, 22), (3, 3)]), *LENIENT, env=env)
        lake.call("table", "rename", "bronze", "raw", env=env)
        assert not [key for key in store.objects if "bronze" in key]
        lake.call("table", "copy", "raw", "same", env=env)
        lake.call("table", "copy", "raw", "by_v", "--partition-by", "v", env=env)
        for name in ("raw", "same", "by_v"):
            assert select(lake.warehouse, f"SELECT id FROM {name} ORDER BY id", env) == [1, 3]
            lake.call("table", "verify", name, "--deep", env=env)
            lakepact("table", "drop", name, "--yes", "--warehouse", lake.warehouse, env=env)
    assert store.objects == {}
