"""A table's folder is read as a table, or refused by name, but never read as loose files."""

import shutil

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.medallion import Medallion


@pytest.fixture
def lake(tmp_path):
    lake = Medallion(tmp_path).define("bronze", "merge")
    lake.deliver([(1, 1), (2, 1)])
    lake.metadata = lake.deliver([(2, 2), (3, 2)])["iceberg_metadata"]
    lake.root = lake.warehouse / "default.db/bronze"
    return lake


def commands(lake, source):
    place = ["--warehouse", lake.warehouse]
    contract = ["--contract", lake.folder / "silver.yaml", "--source", source]
    return [
        ["init", "--from", source],
        ["table", "write", "copy", "--source", source, *place],
        ["table", "create", "copy", "--from", source, *place],
        ["check", *contract],
        ["run", *contract, *place],
        ["run", *contract, *place, "--load-mode", "incremental"],
    ]


@pytest.mark.parametrize("spelling", ["name", "folder", "metadata"])
def test_table_write_copies_the_live_rows(lake, spelling):
    source = {"name": "table:bronze", "folder": lake.root, "metadata": lake.metadata}[spelling]
    lake.call("table", "write", "copy", "--source", source)
    assert lake.rows("*", "copy") == [(1, 1, 1), (2, 2, 1), (3, 2, 1)]


def test_init_and_create_see_the_tables_columns(lake):
    (asset,) = yaml.safe_load(lakepact("init", "--from", lake.metadata).stdout)["schema"]
    assert asset["name"] == "bronze"
    assert [each["name"] for each in asset["properties"]] == ["id", "v", "day"]
    lake.call("table", "create", "empty", "--from", lake.root)
    described = lake.call("query", "FROM empty", "--format", "csv").stdout
    assert described.split() == ["id,v,day"]


@pytest.mark.parametrize("source", ["default.db", "*/*", "**/*.parquet", "*/bronze/bucket-0"])
def test_a_table_inside_a_folder_or_glob_is_refused(lake, source):
    for words in commands(lake, lake.warehouse / source):
        assert "bronze, which is a Paimon table" in lakepact(*words, check=2).stderr


def test_a_folder_inside_a_table_is_refused(lake):
    assert "a Paimon table" in lakepact("init", "--from", lake.root / "bucket-0", check=2).stderr


@pytest.mark.parametrize(("marker", "name"), [("_delta_log", "Delta"), (".hoodie", "Hudi")])
@pytest.mark.parametrize("source", ["in/t", "in", "in/t/day=1"])
def test_other_formats_are_refused_by_name(lake, marker, name, source):
    for folder in (marker, "day=1"):
        (lake.folder / "in/t" / folder).mkdir(parents=True)
    shutil.copy(lake.file([(1, 1)]), lake.folder / "in/t/day=1")
    for words in commands(lake, lake.folder / source):
        assert f"is a {name} table" in lakepact(*words, check=2).stderr


def test_a_link_reads_a_table_and_refuses_a_folder_of_them(lake):
    def run(path, **options):
        lookup = {"field": "v", "reference": "r", "on": "id", "key": "id", "value": "v"}
        links = [{"name": "r", "path": str(path)}]
        lake.define("silver", "append", links=links, transformations=[{"lookup": lookup}])
        return lake.run("silver", "--source", lake.file([(2, 0)]), **options)

    run(lake.root)
    assert lake.rows() == [(2, 2)]
    assert "a Paimon table" in run(lake.root.parent, check=2).stderr
