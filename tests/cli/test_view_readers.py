"""What the Iceberg view does for readers as they are installed, and against their maintenance."""

import json
import os
import re
import zlib
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from pyiceberg.table import StaticTable

from tests.interop import manual
from tests.interop.registered_table import RegisteredTable, pairs
from tests.support.landing import Shop
from tests.support.project import Project, column, tree
from tests.support.tables import diagnostic_codes

CODEC = "metadata.iceberg.manifest-compression"
VERSION = "metadata.iceberg.format-version"
BOTH_KINDS = pytest.mark.parametrize("keys", [[], ["id"]], ids=["append", "key"])


def new_table(folder, keys=(), options=None, **more):
    table = RegisteredTable(folder, options=options or {}, primary_keys=list(keys), **more)
    table.create()
    return table


def view(table):
    return StaticTable.from_metadata(str(table.view))


def codec_of(file):
    with open(file, "rb") as stream:
        return re.search(rb"avro\.codec.(snappy|deflate|null|zstandard)", stream.read())[1].decode()


def codecs_in_use(table):
    opened = view(table)
    files = [each.manifest_list for each in opened.snapshots()]
    files += [it.manifest_path for each in opened.snapshots() for it in each.manifests(opened.io)]
    return {codec_of(file.removeprefix("file://")) for file in files}


def edit(file, change):
    content = json.loads(file.read_text())
    change(content)
    file.write_text(json.dumps(content))


def test_a_table_and_its_quarantine_need_no_snappy(tmp_path):
    project = Project(tmp_path).define(column("id", "integer"))
    project.csv("id", "1", "x").run()
    assert {codec_of(file) for file in project.warehouse.glob("iceberg/**/*.avro")} == {"deflate"}
    for name in ("t", "t_quarantine"):
        schema = json.loads((project.warehouse / f"default.db/{name}/schema/schema-0").read_text())
        assert schema["options"][CODEC] == "deflate"


@pytest.mark.parametrize("key", [CODEC, "lakepact.iceberg.manifest-compression"])
def test_a_given_codec_is_kept(tmp_path, key):
    table = new_table(tmp_path, ["id"], {key: "snappy"})
    table.put((1, "a"))
    assert codecs_in_use(table) == {"snappy"}


@BOTH_KINDS
@pytest.mark.parametrize("command", [("publish", "--option"), ("alter", "--set")])
def test_a_change_of_codec_rewrites_every_manifest_in_use(tmp_path, keys, command):
    table = new_table(tmp_path, keys)
    table.command("alter", "--unset", CODEC)
    table.put((1, "a"))
    table.command("tag", "first")
    table.put((2, "b"))
    assert codecs_in_use(table) == {"snappy"}
    before = table.metadata()["table-uuid"]
    table.command(*command, f"{CODEC}=deflate")
    assert codecs_in_use(table) == {"deflate"}
    assert table.metadata()["table-uuid"] == before
    assert pairs(view(table).scan()) == [(1, "a"), (2, "b")]
    assert view(table).refs()["first"].snapshot_id == 1
    table.command("verify")


def test_damage_to_a_deflated_manifest_is_noticed(tmp_path):
    """Some flipped bits leave a valid deflate stream of other bytes."""
    table = new_table(tmp_path)
    table.put((1, "a"))
    file = table.manifest_list()
    sound = file.read_bytes()
    start = sound.index(sound[-16:]) + 16 + 1
    while sound[start] & 0x80:
        start += 1
    start += 1
    content = zlib.decompress(sound[start:-16], -15)
    for at in reversed(range(start, len(sound) - 20)):
        damaged = sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :]
        stream = zlib.decompressobj(-15)
        try:
            found = stream.decompress(damaged[start:-16])
        except zlib.error:
            continue
        if len(stream.unused_data) == 3 and len(found) == len(content) and found != content:
            break
    else:
        pytest.fail("no flipped bit left a valid stream")
    file.write_bytes(damaged)
    assert "a compressed block is damaged" in table.command("verify", check=1).stdout


@BOTH_KINDS
@pytest.mark.parametrize("storage", ["hadoop-catalog", "table-location"])
def test_every_version_turns_icebergs_garbage_collection_off(tmp_path, keys, storage):
    table = new_table(tmp_path, keys, {"metadata.iceberg.storage": storage})
    table.put((1, "a"))
    table.command("tag", "first")
    table.put((2, "b"))
    table.command("publish", "--option", f"{VERSION}=3")
    versions = list(table.view.glob("metadata/*.metadata.json"))
    assert len(versions) > 1
    for file in versions:
        assert json.loads(file.read_text())["properties"]["gc.enabled"] == "false"


@BOTH_KINDS
def test_pyiceberg_cannot_write_to_the_view(tmp_path, keys):
    table = new_table(tmp_path, keys)
    table.put((1, "a"))
    view = StaticTable.from_metadata(str(table.metadata_file()))
    before = tree(table.warehouse)
    for change in (lambda: view.append(view.scan().to_arrow()), view.delete):
        with pytest.raises(ValueError, match="read-only"):
            change()
    assert tree(table.warehouse) == before


@BOTH_KINDS
@pytest.mark.parametrize("remedy", ["publish", "repair"])
def test_a_view_without_the_guard_is_noticed_and_mended(tmp_path, keys, remedy):
    table = new_table(tmp_path, keys)
    table.put((1, "a"))
    edit(table.metadata_file(), lambda it: it.update(properties={}, refs={}))
    assert diagnostic_codes(table.command("verify")) == ["unguarded-view"]
    table.command(remedy)
    assert table.metadata()["properties"]["gc.enabled"] == "false"
    assert main_in_java(table) == 1
    assert diagnostic_codes(table.command("verify")) == []


@pytest.mark.parametrize(
    "command",
    [
        "run",
        "idle",
        "compact",
        "expire --keep 5",
        "tag one",
        "alter --set a=b",
        "delete --where id=9",
    ],
)
def test_any_command_that_writes_the_table_adds_the_guard(tmp_path, command):
    shop = Shop(tmp_path).allow(9).drop("a.csv", "1,a,1")
    edit(Path(shop.load().report["iceberg_metadata"]), lambda it: it.update(properties={}))
    assert diagnostic_codes(shop.table("verify")) == ["unguarded-view"]
    if command in ("run", "idle"):
        (shop.drop("b.csv", "2,a,1") if command == "run" else shop).load()
    else:
        shop.table(*command.split())
    assert diagnostic_codes(shop.table("verify")) == []


def main_in_java(table):
    """The rule of Java Iceberg's `TableMetadataParser`."""
    metadata = table.metadata()
    if "refs" not in metadata:
        return metadata["current-snapshot-id"]
    main = metadata["refs"].get("main")
    assert main is None or main["type"] == "branch"
    return main and main["snapshot-id"]


@BOTH_KINDS
def test_java_iceberg_finds_main(tmp_path, keys):
    table = new_table(tmp_path, keys, {"commit.timeout": "0 ms"})
    table.put((1, "a"))
    assert main_in_java(table) == 1
    table.command("tag", "first")
    assert main_in_java(table) == 1
    table.put((2, "b"))
    assert main_in_java(table) == 2
    table.command("tag", "first", "--delete")
    table.command("expire", "--keep", "1")
    assert main_in_java(table) == 2
    assert len(table.metadata()["snapshots"]) == 1


def rows_as_databricks_reads(table):
    """It applies deletion vectors, and no position deletes."""
    rows = []
    for task in view(table).scan().plan_files():
        if any(each.file_format.name == "PUFFIN" for each in task.delete_files):
            return pairs(view(table).scan())
        found = pq.read_table(task.file.file_path.removeprefix("file:"), columns=["id", "name"])
        rows += [tuple(row.values()) for row in found.to_pylist()]
    return sorted(rows)


def test_the_setting_on_the_databricks_page_hides_superseded_rows(tmp_path):
    table = new_table(tmp_path, ["id"])
    table.put((1, "old"), (2, "b"))
    table.put((1, "new"))
    assert (1, "old") in rows_as_databricks_reads(table)
    page = manual.example("databricks", "sh", {})
    [option] = re.findall(r"table publish .*--option (\S+)", page)
    table.command("publish", "--option", option)
    formats = {
        it.file_format.name for task in view(table).scan().plan_files() for it in task.delete_files
    }
    assert formats == {"PUFFIN"}
    assert rows_as_databricks_reads(table) == [(1, "new"), (2, "b")]


@pytest.mark.parametrize(
    ("keys", "options", "refused"),
    [
        (["id"], {}, True),
        ([], {}, False),
        (["id"], {VERSION: "3"}, False),
        (["id"], {"lakepact.iceberg.freshness": "compaction"}, False),
        (["id"], {"metadata.iceberg.storage": "disabled"}, False),
    ],
)
def test_position_deletes_are_refused_on_databricks(tmp_path, keys, options, refused):
    assert "DATABRICKS_RUNTIME_VERSION" not in os.environ
    table = new_table(tmp_path, keys, options)
    assert diagnostic_codes(table.put((1, "a"))) == []
    table.env = {"DATABRICKS_RUNTIME_VERSION": "17.3"}
    if refused:
        assert f"{VERSION}=3" in table.put((2, "b"), check=2).stderr
        table.command("publish", "--option", f"{VERSION}=3")
    assert diagnostic_codes(table.put((2, "b"))) == []


def test_position_deletes_are_kept_out_of_unity_catalog(tmp_path):
    options = {
        "metadata.iceberg.storage": "rest-catalog",
        "metadata.iceberg.rest.uri": "http://127.0.0.1:1/api/2.1/unity-catalog/iceberg-rest",
    }
    table = RegisteredTable(tmp_path, options=options, primary_keys=["id"])
    assert f"{VERSION}=3" in table.create(check=2).stderr
    assert not table.root.exists()
    options[VERSION] = "3"
    table.create()
