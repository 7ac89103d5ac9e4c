"""Peers read a view whose history is bounded, and Java writes on an index that snapshots share."""

import shutil
from dataclasses import replace

import pytest

from tests.interop.rows import assert_same_rows
from tests.support.commands import OUR_READERS, CommandTable

LAST_KEY = 3030


def rows(ids, n):
    return [{"id": each, "n": n} for each in ids]


@pytest.fixture(scope="module", name="aged")
def aged_table(tmp_path_factory):
    """Each commit brings a key, and updates another."""
    options = {"metadata.iceberg.snapshots-max": "10"}
    columns = {"id": "INT NOT NULL", "n": "INT"}
    table = CommandTable(tmp_path_factory.mktemp("aged"), columns, [], options, primary_keys=["id"])
    table.create()
    table.merge(rows(range(3000), 0))
    for key in range(3000, LAST_KEY):
        table.merge(rows([key - 3000, key], 1))
    return table


def test_a_bounded_view_has_every_row(iceberg_reader, aged):
    assert len(aged.metadata()["snapshots"]) == 10 < len(aged.snapshot_ids())
    assert len(list(aged.view.glob("metadata/v*.json"))) == 11
    expected = rows(range(30, 3000), 0) + rows([*range(30), *range(3000, LAST_KEY)], 1)
    assert_same_rows(iceberg_reader.read(aged), expected, "in the view")


def test_java_rolls_back_to_a_shared_index_and_writes_on(paimon_writer, aged, tmp_path):
    shutil.copytree(aged.folder, tmp_path, dirs_exist_ok=True)
    table = replace(aged, folder=tmp_path)
    assert 4 * 3001 not in {path.stat().st_size for path in table.root.glob("index/*")}
    paimon_writer.rollback(table, 2)
    paimon_writer.merge(table, rows([1, 3000, 3005], 2))
    table.merge(rows([3005, 3006], 3))
    expected = rows(range(2, 3000), 0) + rows([0], 1) + rows([1, 3000], 2) + rows([3005, 3006], 3)
    for name, reader in {"Java": paimon_writer, **OUR_READERS}.items():
        assert_same_rows(reader.read(table), expected, name)
