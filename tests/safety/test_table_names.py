"""A drop, a rename or a copy dies before each change to a folder, or a writer is in its way.

Meanwhile a name gives all the rows or an error, and repeating the command finishes it.
"""

import json
import os
import signal
from collections import Counter

import pytest

from tests.safety.disk import read_image, write_image
from tests.safety.effort import FULL, seeded
from tests.safety.launcher import Fault
from tests.support.project import tree

SAMPLE = 5
CONTRACT = """
version: 1.0.0
dataset: t
primary_key: [id]
materialization: {strategy: merge}
model: {fields: [{name: id, type: long, required: true}, {name: day, type: long}]}
quality: {row_rules: [{name: small, sql: id < 90}]}
"""
DROP = ("table", "drop", "t", "--yes", "--if-exists")
RENAME = ("table", "rename", "t", "u")
COMMANDS = {
    "drop": (DROP, []),
    "rename": (RENAME, ["u"]),
    "copy": (("table", "copy", "t", "u"), ["t", "u"]),
    "rewrite": (("table", "copy", "t", "u", "--partition-by", "day"), ["t", "u"]),
}


def load(launcher, *ids, table="t"):
    name = f"{ids[0]}.csv"
    (launcher.folder / name).write_text("id,day\n" + "".join(f"{each},1\n" for each in ids))
    contract = ("--contract", "t.yaml", "--max-quarantined", "100%")
    return ("run", *contract, "--table", table, "--source", name, "--load-mode", "incremental")


def ids_in(launcher, table):
    """None if the table cannot be read."""
    sql = f"SELECT id::INT AS id FROM {table} ORDER BY id"
    result = launcher("query", sql, "--format", "jsonl", check=False)
    lines = result.stdout.splitlines()
    return None if result.returncode else [json.loads(line)["id"] for line in lines]


@pytest.fixture(autouse=True)
def loaded(launcher):
    (launcher.folder / "t.yaml").write_text(CONTRACT)
    launcher(*load(launcher, 1, 91))
    launcher(*load(launcher, 2))


def assert_only(launcher, names):
    warehouse = launcher.folder / "warehouse"
    tables = sorted(name + ending for name in names for ending in ("", "_quarantine"))
    assert (
        sorted({path.relative_to(warehouse).parts[1] for path in warehouse.glob("*.db/*")})
        == tables
    )
    assert {path.relative_to(warehouse).parts[2] for path in tree(warehouse / "iceberg")} == set(
        tables
    )
    for name in names:
        assert (ids_in(launcher, name), ids_in(launcher, f"{name}_quarantine")) == ([1, 2], [91])
    for table in tables:
        launcher("table", "verify", table, "--deep")


@pytest.mark.parametrize("effect", ["stop", "before", "after"])
@pytest.mark.parametrize("name", COMMANDS)
def test_a_repeat_finishes(launcher, name, effect):
    command, names = COMMANDS[name]
    start = read_image(launcher.folder)
    process = launcher.start(command, Fault())
    assert process.wait().returncode == 0
    counts = Counter((call.kind, os.path.dirname(call.path)) for call in process.calls)
    faults = [
        Fault(effect, kind, folder, count + 1)
        for (kind, folder), total in sorted(counts.items())
        for count in range(total)
        if kind in ("create", "rename", "remove")
    ]
    for fault in faults if FULL else seeded(name + effect).sample(faults, SAMPLE):
        write_image(launcher.folder, start)
        process = launcher.start(command, fault)
        if process.wait() is None:
            process.signal(signal.SIGKILL)
            process.wait()
        for table in "tu":
            assert ids_in(launcher, table) in (None, [1, 2]), fault
        try:
            launcher(*command)
            assert_only(launcher, names)
        except AssertionError as error:
            raise AssertionError(f"after {fault}: {error}") from error


@pytest.mark.parametrize("command", [DROP, RENAME], ids=["drop", "rename"])
@pytest.mark.parametrize("folder", ["bucket-0", "manifest", "snapshot"])
def test_a_writer_that_began_earlier_does_not_report_lost_rows_as_committed(
    launcher, command, folder
):
    fault = Fault("stop", "create", f"warehouse/default.db/t/{folder}", 1)
    writer = launcher.start(load(launcher, 3), fault)
    assert writer.wait() is None
    try:
        launcher(*command)
    finally:
        writer.signal(signal.SIGCONT)
        result = writer.wait()
    assert result.returncode == 2, result.stderr
    assert tree(launcher.folder / "warehouse/default.db/t") == {}
    if command == RENAME:
        launcher(*load(launcher, 3, table="u"))
        assert ids_in(launcher, "u") == [1, 2, 3]


def test_other_commands_name_the_unfinished_one(launcher):
    fault = Fault("before", "rename", "warehouse/default.db/u_quarantine/schema", 1)
    assert launcher.start(RENAME, fault).wait().returncode == 2
    for command in [
        load(launcher, 3, table="u"),
        ("query", "FROM u"),
        ("table", "tag", "u", "first"),
        ("table", "drop", "u", "--yes"),
        ("table", "copy", "u", "v"),
        ("table", "purge", "--all-tables", "--where", "id = 1"),
    ]:
        result = launcher(*command, check=False)
        assert result.returncode != 0, command
        assert "lakepact table rename default.t default.u" in result.stderr, command
    launcher(*RENAME)
    assert_only(launcher, ["u"])
