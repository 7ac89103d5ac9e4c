"""`table mask` dies after each of its file calls in turn, or a writer is in its way.

Repeating the command must leave every value masked exactly once, and none in clear.
"""

import hashlib
import json
import signal

import pytest

from tests.safety.disk import Disk, read_image, write_image
from tests.safety.effort import FULL, seeded
from tests.safety.launcher import Fault, Launcher
from tests.support.decoding import traces

SALT = "qX7v1Lm9Tz4Rb8Kd2Wn6Yc3Hf5Js0Pga"
SAMPLE = 6
CONTRACT = """
version: 1.0.0
dataset: t
primary_key: [id]
materialization: {strategy: merge}
model: {fields: [{name: id, type: long, required: true}, {name: email, type: string}]}
quality: {row_rules: [{name: small, sql: id < 90}]}
"""
MASK = ("table", "mask", "t", "--mask", "email=hash")


def hashed(number):
    return hashlib.sha256(f"{SALT}zq{number}xw".encode()).hexdigest()


def load(launcher, *numbers, flags=()):
    name = f"{numbers[0]}.csv"
    rows = "".join(f"{number},zq{number}xw\n" for number in numbers)
    (launcher.folder / name).write_text("id,email\n" + rows)
    return ("run", "--contract", "t.yaml", "--table", "t", "--source", name, *flags)


def emails(launcher, table, *flags):
    result = launcher(
        "query", f"SELECT email FROM {table} ORDER BY id", "--format", "jsonl", *flags
    )
    return [json.loads(line)["email"] for line in result.stdout.splitlines()]


@pytest.fixture
def launcher(tmp_path):
    with Launcher(tmp_path, LAKEPACT_PII_SALT=SALT) as started:
        (tmp_path / "t.yaml").write_text(CONTRACT)
        started(*load(started, 1, 91))
        started("table", "tag", "t", "first")
        started(*load(started, 2, 92, flags=("--quarantine", "warehouse/bad.csv")))
        yield started


def assert_masked_once(launcher):
    assert emails(launcher, "t") == [hashed(1), hashed(2)]
    assert emails(launcher, "t", "--tag", "first") == [hashed(1)]
    assert emails(launcher, "t_quarantine") == [hashed(91)]
    assert hashed(92) in (launcher.folder / "warehouse/bad.csv").read_text()
    assert (
        traces(launcher.folder / "warehouse", "zq1xw", "zq2xw", "zq3xw", "zq91xw", "zq92xw") == []
    )
    for table in ("t", "t_quarantine"):
        launcher("table", "verify", table, "--deep")


def test_the_process_dies(launcher):
    start = read_image(launcher.folder)
    process = launcher.start(MASK, Fault())
    assert process.wait().returncode == 0
    calls = process.calls
    moments = [
        count
        for count, call in enumerate(calls, 1)
        if call.kind in {"rename", "remove", "create"} and call.outcome == "done"
    ]
    for count in moments if FULL else seeded("masking").sample(moments, SAMPLE):
        write_image(launcher.folder, Disk(start).apply(calls[:count]).image())
        assert emails(launcher, "t") in (["zq1xw", "zq2xw"], [hashed(1), hashed(2)]), count
        launcher(*MASK)
        assert_masked_once(launcher)


def test_writers_and_followers_wait_for_an_unfinished_masking(launcher):
    fault = Fault("before", "rename", "warehouse/default.db/t/tag", 1)
    assert launcher.start(MASK, fault).wait().returncode == 2
    for command in [
        load(launcher, 3),
        ("table", "compact", "t"),
        ("table", "expire", "t"),
        ("table", "rollback", "t", "--tag", "first"),
        ("table", "write", "copy", "--source", "table:t"),
    ]:
        result = launcher(*command, check=False)
        assert "finish it with: lakepact table mask default.t" in result.stderr, command
    assert launcher("table", "mask", "t", "--format", "json").report["resumed"]
    assert_masked_once(launcher)


def test_a_writer_that_began_earlier_commits_nothing(launcher):
    fault = Fault("stop", "create", "warehouse/default.db/t/manifest", 1)
    writer = launcher.start(load(launcher, 3), fault)
    assert writer.wait() is None
    try:
        launcher(*MASK)
    finally:
        writer.signal(signal.SIGCONT)
        result = writer.wait()
    assert result.returncode == 2, result.stderr
    assert_masked_once(launcher)
