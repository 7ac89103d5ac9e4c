"""This version reads the tables that earlier ones stored, and goes on writing them."""

import json
import re
from pathlib import Path

import pyarrow as pa
import pytest
from pyiceberg.table import StaticTable

from tests.safety.disk import read_image
from tests.safety.launcher import Launcher
from tests.safety.stored_tables import HERE, NAMES, SECRETS, Stored

PLAIN = (pa.types.is_integer, pa.types.is_boolean, pa.types.is_string, pa.types.is_large_string)


@pytest.fixture
def stored(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Launcher(tmp_path, **SECRETS) as launcher:
        yield Stored(request.param, launcher).unpack()


def tables(stored):
    return sorted(path.name for path in Path(stored.warehouse).glob("default.db/*"))


def view(stored, name):
    inside = Path(stored.warehouse, "default.db", name, "metadata").exists()
    return f"{stored.warehouse}/{'default.db' if inside else 'iceberg/default'}/{name}"


def query(stored, sql, form):
    return stored.launcher("query", sql, "--warehouse", stored.warehouse, "--format", form).stdout


def assert_rows(stored, key, view_options=""):
    def in_paimon(table):
        return table[1] + (f" AT (VERSION => '{table[2]}')" if table[2] else "")

    def in_iceberg(table):
        tag = f", tag => '{table[2]}'" if table[2] else ""
        return f"iceberg('{view(stored, table[1])}'{tag}{view_options})"

    for sql, expected in stored.recipe[key].items():
        for source in (in_paimon, in_iceberg):
            spelled = re.sub(r"\{(\w+)(?:@(\w+))?\}", source, sql) + " ORDER BY ALL"
            assert query(stored, spelled, "csv") == expected, spelled


def assert_whole(stored, key):
    assert_rows(stored, key)
    for name in tables(stored):
        assert stored.step(f"table verify {name}")["ok"]
        theirs = StaticTable.from_metadata(view(stored, name)).scan().to_arrow()
        plain = [each.name for each in theirs.schema if any(test(each.type) for test in PLAIN)]
        ours = map(json.loads, query(stored, f"FROM {name}", "jsonl").splitlines())
        assert sorted(([row[column] for column in plain] for row in ours), key=repr) == sorted(
            (list(row.values()) for row in theirs.select(plain).to_pylist()), key=repr
        )


@pytest.mark.parametrize("stored", NAMES, indirect=True)
def test_it_opens_whole_and_takes_more_writes(stored):
    files = read_image(stored.launcher.folder)
    assert_whole(stored, "holds")
    assert read_image(stored.launcher.folder) == files

    # An earlier view gains what it lacks, such as `gc.enabled`.
    for name in tables(stored):
        stored.step(f"table publish {name}")
        assert stored.step(f"table verify {name}")["diagnostics"] == []
    files = read_image(stored.launcher.folder)
    assert stored.step(stored.recipe["repeat"])["already_committed"]
    now = read_image(stored.launcher.folder)
    changed = {path for path, _ in now.items() ^ files.items()}
    assert all(re.search("/lakepact/(checkpoints|claims|runs)", path) for path in changed)

    stored.steps("then")
    assert_rows(stored, "then_holds")
    for name in tables(stored):
        stored.step(f"table compact {name} --full")
        stored.step(f"table alter {name} --set commit.timeout=0ms")
        stored.step(f"table expire {name} --keep 1 --orphans --older-than 0s")
    assert stored.step(stored.recipe["repeat"])["already_committed"]
    assert_whole(stored, "then_holds")


@pytest.mark.parametrize("stored", ["partitioned", "tags", "version-3"], indirect=True)
def test_it_opens_after_a_move_and_publishes_its_view_there(stored):
    stored.step("mv warehouse moved")
    stored.warehouse = stored.launcher.folder / "moved"

    assert_rows(stored, "holds", ", relocate => true")
    stored.step("table publish t")
    assert HERE not in StaticTable.from_metadata(view(stored, "t")).location()
    assert_whole(stored, "holds")
