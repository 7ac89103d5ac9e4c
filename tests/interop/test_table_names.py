"""Other engines read a table that was renamed or copied, and catalogs follow it."""

from dataclasses import replace

import pytest
from pyiceberg.catalog.rest import RestCatalog

from tests.interop.registered_table import RegisteredTable, pairs
from tests.interop.rows import assert_same_rows
from tests.support.commands import OUR_READERS, CommandTable
from tests.support.project import iceberg_rows

COLUMNS = {"id": "BIGINT NOT NULL", "day": "INT", "name": "STRING"}
# The original's key, the command's flags, and the result's key and partitions.
CHANGES = {
    "rename": (["id"], [], ["id"], []),
    "copy": (["id"], [], ["id"], []),
    "copy by day": ([], ["--partition-by", "day"], [], ["day"]),
    "copy with moving keys": (["id"], ["--partition-by", "day"], ["id"], ["day"]),
    "copy with a key": ([], ["--primary-key", "id"], ["id"], []),
    "copy without a key": (["id"], ["--no-primary-key"], [], []),
}


def rows(*ids):
    return [{"id": each, "day": each % 2, "name": f"n{each}"} for each in ids]


def changed(folder, change):
    key, flags, new_key, partitions = CHANGES[change]
    table = CommandTable(folder, COLUMNS, [], {}, primary_keys=key)
    table.create()
    for batch in (rows(1, 2), rows(3, 4)):
        table.write("merge" if key else "append", batch)
    table.command("delete", "--where", "id = 2")
    table.command(change.split()[0], "other.things", *flags)
    return replace(
        table, database="other", name="things", primary_keys=new_key, partition_keys=partitions
    )


@pytest.mark.parametrize("change", CHANGES)
def test_every_reader_finds_the_rows(reader, tmp_path, change):
    assert_same_rows(reader.read(changed(tmp_path, change)), rows(1, 3, 4), change)


@pytest.mark.parametrize("change", CHANGES)
def test_java_goes_on_writing(paimon_writer, tmp_path, change):
    table = changed(tmp_path, change)
    (paimon_writer.merge if table.primary_keys else paimon_writer.write)(table, rows(5))
    if table.primary_keys:
        paimon_writer.compact(table, full=True)
    table.command("publish")
    paimon_writer.expire(table, 1)
    for name, reader in {"Java": paimon_writer, **OUR_READERS}.items():
        assert_same_rows(reader.read(table), rows(1, 3, 4, 5), f"in {name}")


def follow(folder, options, names, read, env=None):
    """`names` lists a database's entries, and `read` gives the pairs of one."""
    options = {f"metadata.iceberg.{key}": value for key, value in options.items()}
    table = RegisteredTable(folder, options=options, primary_keys=["id"], env=env or {})
    table.create()
    table.put((1, "a"))
    renamed = replace(table, name="renamed")
    table.command("rename", renamed.identifier)
    renamed.command("copy", f"{table.database}.copied", "--partition-by", "name")
    assert sorted(names(table.database)) == ["copied", "renamed"]
    assert read(table.database, "renamed") == [(1, "a")]
    [removed] = renamed.command("drop", "--yes").report["removed"]
    assert removed["catalog_entries"] == [f"{renamed.identifier} ({options[next(iter(options))]})"]
    assert names(table.database) == ["copied"]
    assert read(table.database, "copied") == [(1, "a")]


def pairs_at(location):
    return [(row["id"], row["name"]) for row in iceberg_rows(location)]


def test_a_rest_catalog_follows(rest_catalog, tmp_path):
    client = RestCatalog("test", uri=rest_catalog.uri)
    follow(
        tmp_path,
        {"storage": "rest-catalog", "rest.uri": rest_catalog.uri},
        lambda database: [name for _, name in client.list_tables(database)],
        lambda *name: pairs(client.load_table(name).scan()),
    )


def test_glue_follows(glue, tmp_path):
    def entries(database):
        tables = glue.call("GetTables", DatabaseName=database)["TableList"]
        return {each["Name"]: each["Parameters"]["metadata_location"] for each in tables}

    follow(
        tmp_path,
        {"storage": "glue-catalog"},
        lambda database: list(entries(database)),
        lambda database, name: pairs_at(entries(database)[name]),
        glue.environment(glue.port),
    )


def test_a_hive_metastore_follows(metastore, tmp_path):
    follow(
        tmp_path,
        {"storage": "hive-catalog", "uri": metastore.uri, "timeout": "2min"},
        lambda database: [
            name for name in ("items", "renamed", "copied") if metastore.get(database, name)
        ],
        lambda *name: pairs_at(metastore.get(*name)["parameters"]["metadata_location"]),
    )
