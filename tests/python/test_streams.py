"""Streams that are larger than the memory limit."""

import json
import os

import lakepact
import pyarrow as pa
import pytest

from tests.python.scripts import python
from tests.support.project import accepted, column

MIB = 1 << 20
LIMIT = 256 * MIB
BATCHES, BATCH_ROWS = 256, 2048

# Each batch has 2 MiB of its own, so the stream has twice the limit. Its last id is -1.
LOAD = f"""
import json, re
import lakepact, pyarrow as pa

def memory(name):
    return int(re.search(name + r":\\s+(\\d+)", open("/proc/self/status").read())[1]) << 10

def batch(number):
    ids = list(range(number * {BATCH_ROWS}, (number + 1) * {BATCH_ROWS}))
    if number == {BATCHES} - 1:
        ids[-1] = -1
    return pa.record_batch({{"id": ids, "text": pa.repeat(f"{{number:01024}}", {BATCH_ROWS})}})

def load(call, **options):
    rows = pa.RecordBatchReader.from_batches(batch(0).schema, map(batch, range({BATCHES})))
    before = memory("RssAnon")
    report = call("contract.yaml", rows, memory_limit={LIMIT}, **options)
    peak = memory("VmHWM") - memory("RssFile")  # The libraries' code does not count.
    print(json.dumps({{**report.to_dict(), "growth": peak - before}}))
"""


def define(project, **id_keys):
    return project.define(
        column("id", "integer", options={"minimum": 0}, **id_keys), column("text")
    )


def load(project, call, temporary):
    script = LOAD.replace("contract.yaml", str(project.contract)) + call
    report = json.loads(python(script, project.folder, env={**os.environ, "TMPDIR": temporary}))
    assert (report["rows_read"], report["rows_quarantined"]) == (BATCHES * BATCH_ROWS, 1)
    assert report["growth"] < LIMIT
    return report


def assert_stored(project, report):
    sql = "SELECT count(DISTINCT id) AS ids, count_if(text::INT <> id // 2048)::INT AS wrong FROM "
    found = lakepact.query(sql + report["table"], warehouse=project.warehouse).to_arrow()
    assert found.to_pylist() == [{"ids": BATCHES * BATCH_ROWS - 1, "wrong": 0}]


@pytest.mark.parametrize("call", ["check", "run"])
def test_rules_on_single_rows_need_no_temporary_file(project, call):
    report = load(define(project), f"load(lakepact.{call})", temporary="/nonexistent")
    if call == "run":
        assert_stored(project, report)


def test_a_second_look_reads_a_temporary_file(project, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("temporary")
    define(project, primaryKey=True)
    assert_stored(project, load(project, "load(lakepact.run, run_id='a')", str(temporary)))
    assert list(temporary.iterdir()) == []


def padded(ids):
    """A stream that is too large for the share that it has of the least memory limit."""
    table = pa.table({"id": ids, "text": [str(each) * (3 * MIB) for each in ids]})
    return table.combine_chunks().to_reader(max_chunksize=1)


def test_repeated_keys_are_found_in_spooled_rows(project):
    define(project, unique=True)
    report = lakepact.check(project.contract, padded([1, 2, 3, 4, 5, 4]), memory_limit="64MiB")
    whole = lakepact.check(project.contract, padded([1, 2, 3, 4, 5, 4]).read_all())
    assert not report.passed
    assert report.to_dict()["rules"] == whole.to_dict()["rules"]


def test_the_id_of_a_run_that_kept_no_copy_recognises_its_rows(project):
    define(project)
    first = lakepact.run(project.contract, padded([1, 2, 3, 4]), memory_limit="64MiB")
    again = {"run_id": first.run_id, "memory_limit": "64MiB"}
    assert lakepact.run(project.contract, padded([1, 2, 3, 4]), **again).already_committed
    with pytest.raises(lakepact.Error, match="other input"):
        lakepact.run(project.contract, padded([1, 2, 3, 5]), **again)
    assert [row["id"] for row in accepted(first.to_dict())] == [1, 2, 3, 4]


def test_the_interpreter_exits_while_a_generator_waits(project):
    script = f"""
        import threading, lakepact, pyarrow as pa
        one, waiting = pa.record_batch({{"id": [1], "text": ["a"]}}), threading.Event()
        def batches():
            yield one
            waiting.set()
            threading.Event().wait()
        rows = pa.RecordBatchReader.from_batches(one.schema, batches())
        arguments = [{str(define(project).contract)!r}, rows]
        threading.Thread(target=lakepact.check, args=arguments, daemon=True).start()
        waiting.wait()
    """
    python(script, project.folder)
