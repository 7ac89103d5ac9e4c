"""Java Iceberg finds a view's `main` branch, and keeps its maintenance off the table."""

import pytest

from peers.install import PeerError
from tests.interop.rows import assert_same_rows
from tests.support.commands import CommandTable
from tests.support.project import tree


def loaded_twice(folder, keys=()):
    table = CommandTable(folder, {"id": "INT NOT NULL"}, primary_keys=list(keys))
    table.create()
    for n in (1, 2):
        table.write("merge" if keys else "append", [{"id": n}])
    return table


@pytest.mark.parametrize("keys", [[], ["id"]], ids=["append", "key"])
def test_main_exists_and_expiry_is_refused(java_iceberg, tmp_path, keys):
    table = loaded_twice(tmp_path, keys)
    assert java_iceberg.refs(table) == ["main"]
    table.command("tag", "first", "--snapshot", "1")
    assert java_iceberg.refs(table) == ["first", "main"]
    before = tree(table.warehouse)
    with pytest.raises(PeerError, match="GC is disabled"):
        java_iceberg.expire(table)
    assert tree(table.warehouse) == before


def test_main_never_lags_in_a_view_that_java_paimon_publishes(
    paimon_writer, java_iceberg, tmp_path
):
    table = loaded_twice(tmp_path)
    paimon_writer.write(table, [{"id": 3}])
    assert_same_rows(java_iceberg.read(table), [{"id": n} for n in (1, 2, 3)])
    [fault] = table.command("verify", check=1).report["diagnostics"]
    assert fault["code"] == "unguarded-view"

    table.command("tag", "third")
    with pytest.raises(PeerError, match="GC is disabled"):
        java_iceberg.expire(table)
    paimon_writer.write(table, [{"id": 4}])
    assert_same_rows(java_iceberg.read(table), [{"id": n} for n in (1, 2, 3, 4)])
