"""What an ageing table keeps of its view and of its hash index, and who can still read it."""

import json
import os
import shutil
import time

import pytest
from pyiceberg.table import StaticTable

from tests.support.commands import OUR_READERS, CommandTable
from tests.support.decoding import traces

COLUMNS = {"id": "INT NOT NULL", "n": "INT"}
SHORT = {"snapshot.num-retained.max": "2", "snapshot.num-retained.min": "1"}


def make(folder, options):
    table = CommandTable(folder, COLUMNS, [], options, primary_keys=["id"])
    table.create()
    return table


def rows(ids, n):
    return [{"id": each, "n": n} for each in ids]


def as_map(found):
    assert len({row["id"] for row in found}) == len(found)
    return {row["id"]: row["n"] for row in found}


def load(table):
    return StaticTable.from_metadata(str(table.metadata_file()))


def names(table, pattern):
    return {path.name for path in table.view.glob(f"metadata/{pattern}")}


def let_hours_pass(table):
    then = time.time() - 7200
    for path in table.view.glob("metadata/*"):
        os.utime(path, (then, then))


def test_readers_outlast_the_history_that_the_view_lists(tmp_path):
    table = make(tmp_path, SHORT | {"write-only": "true"})
    table.merge(rows(range(20), 0))
    table.merge(rows([0], 1))
    table.command("tag", "kept")
    table.merge(rows([1], 1))
    reader = load(table)
    (needed,) = {
        os.path.basename(file.file_path)
        for task in reader.scan().plan_files()
        for file in task.delete_files
    }
    for key in range(2, 14):
        table.merge(rows([key], 1))
    assert [each.snapshot_id for each in load(table).snapshots()] == [2, 14, 15]
    assert table.snapshot_ids() == list(range(1, 16))
    assert len(names(table, "*.json")) == 16
    assert as_map(reader.scan().to_arrow().to_pylist()) == {i: int(i < 2) for i in range(20)}

    # Its manifests go with its version, but a query that has been planned reads on.
    let_hours_pass(table)
    table.merge(rows([14], 1))
    table.merge(rows([15], 1))
    assert len(names(table, "*.json")) == 11
    assert len(names(table, "snap-*")) == 12
    assert needed in names(table, "*-deletes.parquet")

    let_hours_pass(table)
    table.merge(rows([16], 1))
    assert needed not in names(table, "*-deletes.parquet")
    tagged = load(table).scan(snapshot_id=2).to_arrow().to_pylist()
    assert as_map(tagged) == {i: int(i < 1) for i in range(20)}
    table.command("verify")

    table.command("expire", "--keep", "100")
    assert len(names(table, "*-deletes.parquet")) == 3


@pytest.fixture(scope="module", name="aged")
def aged_table(tmp_path_factory):
    """32 snapshots, each with a new key in an index that is large enough to be shared."""
    table = make(tmp_path_factory.mktemp("aged"), {"write-only": "true"})
    table.merge(rows(range(3000), 0))
    for key in range(3001, 3032):
        table.merge(rows([key], 0))
    return table


@pytest.fixture(name="table")
def copy_of_aged(aged, tmp_path):
    shutil.copytree(aged.folder, tmp_path, dirs_exist_ok=True)
    table = CommandTable(tmp_path, COLUMNS, [], {}, primary_keys=["id"])
    table.command("publish")
    return table


def test_earlier_snapshots_share_an_index(aged):
    # Those of the first snapshot, of the 24th, and of the eight after it.
    sizes = sorted(path.stat().st_size // 4 for path in aged.root.glob("index/*"))
    assert sizes == [3000, *range(3023, 3032)]
    aged.command("verify", "--deep")


def test_a_rollback_to_a_shared_index_merges_rightly(table):
    table.command("rollback", "--snapshot", "3")
    table.merge(rows([5, 3001, 3010, 3030], 1))
    expected = dict.fromkeys([*range(3000), 3002], 0) | dict.fromkeys([5, 3001, 3010, 3030], 1)
    for reader in OUR_READERS.values():
        assert as_map(reader.read(table)) == expected
    table.command("verify", "--deep")


def test_a_purge_finds_a_key_in_the_index_of_snapshots_from_before_it_came(table):
    def hashes(size):
        (path,) = (p for p in table.root.glob("index/*") if p.stat().st_size == 4 * size)
        return path.read_bytes()

    # Hashes are stored in their order of arrival.
    erased = hashes(3023)[4 * 3009 :][:4]
    table.command("purge", "--where", "id = 3010")
    for path in table.root.glob("index/*"):
        stored = path.read_bytes()
        assert erased not in {stored[at : at + 4] for at in range(0, len(stored), 4)}
    assert 3010 not in as_map(OUR_READERS["query"].read(table))
    table.command("verify", "--deep")


def test_switching_upkeep_on_shortens_the_view(tmp_path):
    table = make(tmp_path, {"lakepact.upkeep.enabled": "false", "write-only": "true"})
    for key in range(13):
        table.merge(rows([key], 0))
    let_hours_pass(table)
    table.merge(rows([0], 1))
    assert len(names(table, "*.json")) == 14
    table.command("alter", "--set", "lakepact.upkeep.enabled=true")
    assert len(names(table, "*.json")) == 11
    assert len(json.loads(table.metadata_file().read_text())["snapshots"]) == 14


def test_a_view_of_many_versions_stays_bounded_and_is_purged(tmp_path):
    table = CommandTable(tmp_path, COLUMNS | {"name": "STRING"}, [], {}, primary_keys=["id"])
    table.create()
    table.merge([{"id": 9, "n": 0, "name": "Forgotten"}])
    for n in range(140):
        table.merge([{"id": n % 3, "n": n, "name": "kept"}])
    assert "v140.metadata.json" in names(table, "*.json")
    assert len(names(table, "*.json")) <= 1 + 64 + 8
    assert as_map(load(table).scan().to_arrow().to_pylist()) == {0: 138, 1: 139, 2: 137, 9: 0}
    assert traces(table.view, "Forgotten")
    table.command("purge", "--where", "id = 9")
    assert not traces(table.view, "Forgotten")
    assert not traces(table.root, "Forgotten")
    table.command("verify", "--deep")
