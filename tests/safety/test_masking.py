"""`table mask` dies before each change to a folder in turn, or a writer is in its way.

Repeating the command must leave every value masked exactly once, and none in clear.
"""

import hashlib
import json
import os
import signal
from collections import Counter

import pytest

from tests.safety.disk import read_image, write_image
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


def load(launcher, *numbers):
    name = f"{numbers[0]}.csv"
    rows = "".join(f"{number},zq{number}xw\n" for number in numbers)
    (launcher.folder / name).write_text("id,email\n" + rows)
    return ("run", "--contract", "t.yaml", "--table", "t", "--source", name)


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
        place = f"quarantine: {{target: {tmp_path}/warehouse/bad.csv, format: csv}}"
        (tmp_path / "t.yaml").write_text(CONTRACT + place)
        started(*load(started, 2, 92))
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
    counts = Counter((call.kind, os.path.dirname(call.path)) for call in process.calls)
    faults = [
        Fault("stop", kind, folder, count + 1)
        for (kind, folder), total in sorted(counts.items())
        for count in range(total)
        if kind in ("rename", "remove")
    ]
    # The last schema comes when all else is done, the quarantine's file included.
    last = [fault for fault in faults if fault.folder.endswith("/t/schema")][-1:]
    killed = 0
    for fault in faults if FULL else seeded("masking").sample(faults, SAMPLE) + last:
        write_image(launcher.folder, start)
        process = launcher.start(MASK, fault)
        if process.wait() is None:
            process.signal(signal.SIGKILL)
            process.wait()
            killed += 1
        assert emails(launcher, "t") in (["zq1xw", "zq2xw"], [hashed(1), hashed(2)]), fault
        launcher(*MASK)
        assert_masked_once(launcher)
    assert killed >= SAMPLE - 1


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
    # A run holds the lock on a quarantine of files, for which the masking would wait.
    (launcher.folder / "t.yaml").write_text(CONTRACT)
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
