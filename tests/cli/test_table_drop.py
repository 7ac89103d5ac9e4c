"""`table drop` removes all that is the table's, nothing that is another's, and names the rest."""

import json

import pytest

from tests.support.decoding import traces
from tests.support.medallion import INCREMENTAL, Medallion
from tests.support.project import tree

SECRET = 987654321


@pytest.fixture
def lake(tmp_path):
    lake = Medallion(tmp_path).define("bronze", "append", most=9)
    lake.deliver([(1, 1), (2, SECRET)], flags=("--max-quarantined", "100%"))
    return lake


def drop(lake, name, *flags, **options):
    return lake.call("table", "drop", name, *flags, "--format", "json", **options).report


def tables(lake):
    listed = lake.call("table", "list", "--format", "json").report["tables"]
    return [each["table"].removeprefix("default.") for each in listed]


def load(lake, name, *rows):
    return lake.run(name, "--source", lake.file(rows), "--max-quarantined", "100%", *INCREMENTAL)


def test_without_yes_it_only_says_what_would_go(lake):
    lake.bronze("tag", "first")
    before = tree(lake.warehouse)
    report = drop(lake, "bronze", check=2)
    assert "--yes" in report["error"]["hint"]
    assert not report["dropped"]
    assert [(each["table"], each["rows"], each["tags"]) for each in report["removed"]] == [
        ("default.bronze", 1, 1),
        ("default.bronze_quarantine", 1, 0),
    ]
    assert sum(each["files"] for each in report["removed"]) == len(before)
    assert sum(each["bytes"] for each in report["removed"]) == sum(map(len, before.values()))
    text = lake.call("table", "drop", "bronze", check=2).stdout
    assert "default.bronze: 1 row, 1 snapshot, 1 tag" in text
    assert tree(lake.warehouse) == before


def test_nothing_is_left_and_the_name_starts_afresh(lake):
    assert drop(lake, "bronze", "--yes")["dropped"]
    assert tree(lake.warehouse) == {}
    assert list(lake.warehouse.glob("*.db/*")) == list(lake.warehouse.glob("iceberg/*/*")) == []
    assert drop(lake, "bronze", "--yes", check=2)["error"]["code"] == "not-found"
    assert drop(lake, "bronze", "--yes", "--if-exists")["removed"] == []

    lake.run(
        "bronze", "--source", lake.folder / "001.csv", "--max-quarantined", "100%", *INCREMENTAL
    )
    assert lake.rows(table="bronze") == [(1, 1)]
    assert lake.rows("id", "bronze_quarantine") == [("2",)]


@pytest.mark.parametrize("shared", ["bad", "a_quarantine"])
def test_a_shared_quarantine_loses_only_this_tables_rows(tmp_path, shared):
    lake = Medallion(tmp_path)
    for name in "ab":
        lake.define(name, "append", most=9, quarantine={"table": shared})
    load(lake, "a", (1, 1), (2, SECRET))
    load(lake, "b", (3, 1), (4, 44))
    report = drop(lake, "a", "--yes")
    assert report["shared_quarantines"] == [{"table": f"default.{shared}", "rows": 1}]
    assert lake.rows("id", shared) == [("4",)]
    assert traces(lake.warehouse, str(SECRET)) == []
    lake.call("table", "verify", shared, "--deep")

    # The same input gives the same run id again.
    lake.run("a", "--source", tmp_path / "001.csv", "--max-quarantined", "100%", *INCREMENTAL)
    assert lake.rows("id", shared) == [("2",), ("4",)]
    lake.define("b", "append", quarantine={"table": shared}).run("b", "--replay")
    assert lake.rows(table="b") == [(3, 1), (4, 44)]
    drop(lake, "b", "--yes")
    assert lake.rows("id", shared) == [("2",)]
    drop(lake, "a", "--yes")
    assert tables(lake) == []


def test_a_copy_keeps_the_quarantine_that_the_contract_names(tmp_path):
    lake = Medallion(tmp_path).define("a", "append", most=9, quarantine={"table": "bad"})
    load(lake, "a", (1, 1), (2, 22))
    lake.call("table", "copy", "a", "b")
    drop(lake, "a", "--yes")
    lake.call("table", "rename", "b", "a")
    lake.define("a", "append", quarantine={"table": "bad"}).run("a", "--replay")
    assert lake.rows(table="a") == [(1, 1), (2, 22)]


def test_what_stays_is_named(lake):
    lake.define("bronze", "append", most=9, quarantine={"target": "bad.csv", "format": "csv"})
    load(lake, "bronze", (3, 1), (4, 44))
    lake.promote()
    outside = lake.folder / "outside"
    outside.mkdir()
    (outside / "file").write_text("mine")
    (lake.warehouse / "default.db/bronze/link").symlink_to(outside)
    kept = {each["name"] for each in drop(lake, "bronze", "--yes")["kept"]}
    assert kept == {str(outside), str(lake.folder / "bad.csv"), "default.silver"}
    assert (outside / "file").read_text() == "mine"
    assert not (lake.warehouse / "default.db/bronze").exists()


def test_data_folders_outside_the_table_are_named(lake):
    path = lake.warehouse / "default.db/bronze/schema/schema-0"
    schema = json.loads(path.read_text())
    schema["options"]["data-file.external-paths"] = f"file://{lake.folder}/cold"
    path.write_text(json.dumps(schema))
    [kept] = drop(lake, "bronze", "--yes")["kept"]
    assert kept["name"] == f"file://{lake.folder}/cold"


@pytest.mark.parametrize("name", ["default...", "default..", "default.a/..", "default.", "plain"])
def test_only_a_table_is_dropped(lake, name):
    (lake.warehouse / "default.db/plain").mkdir()
    (lake.warehouse / "default.db/plain/file").write_text("mine")
    before = tree(lake.folder)
    assert drop(lake, name, "--yes", check=2)["error"]["code"] in {"invalid-argument", "not-found"}
    assert tree(lake.folder) == before


@pytest.mark.parametrize("command", [("drop", "link", "--yes"), ("rename", "link", "other")])
def test_a_link_to_a_table_is_refused(lake, command):
    (lake.warehouse / "default.db/link").symlink_to("bronze")
    before = tree(lake.folder)
    assert "is a link" in lake.call("table", *command, check=2).stderr
    assert tree(lake.folder) == before


@pytest.mark.parametrize("pattern", ["schema/*", "snapshot/snap*", "manifest/*", "lakepact/runs/*"])
def test_a_damaged_table_can_be_dropped(lake, pattern):
    for path in (lake.warehouse / "default.db/bronze").glob(pattern):
        path.write_text("damaged")
    drop(lake, "bronze", "--yes")
    assert tree(lake.warehouse) == {}


def test_another_iceberg_table_in_the_views_place_stays(tmp_path):
    lake = Medallion(tmp_path)
    lake.deliver([(1, 1)], flags=("--option", "metadata.iceberg.storage=table-location"))
    foreign = lake.warehouse / "iceberg/default/bronze/metadata/00001-abc.metadata.json"
    foreign.parent.mkdir(parents=True)
    foreign.write_text("{}")
    drop(lake, "bronze", "--yes")
    assert list(tree(lake.warehouse)) == [foreign]


@pytest.mark.parametrize("loads", [1, 2, 3])
def test_a_reader_does_not_take_a_new_table_for_the_dropped_one(tmp_path, loads):
    lake = Medallion(tmp_path).define("silver", "append")
    lake.deliver([(1, 1)])
    lake.deliver([(2, 1)])
    lake.promote()
    drop(lake, "bronze", "--yes")
    for key in range(loads):
        lake.deliver([(10 + key, 1)])
    assert "source-changed" in lake.promote(check=1).stdout
    lake.promote("--strategy", "overwrite")
    assert lake.rows() == [(10 + key, 1) for key in range(loads)]


def test_a_quarantine_without_its_table_is_named(lake):
    lake.call("table", "copy", "bronze_quarantine", "gone_quarantine")
    assert "drop default.gone_quarantine" in drop(lake, "gone", "--yes", check=2)["error"]["hint"]
    [kept] = drop(lake, "gone", "--yes", "--if-exists")["kept"]
    assert kept["name"] == "default.gone_quarantine"
