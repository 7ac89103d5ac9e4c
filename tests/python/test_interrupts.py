"""The work here has no end, so a call that fails to stop runs into the timeout."""

import pytest

from tests.python.scripts import python
from tests.support.project import column, tree

ENDLESS = f"SELECT sum(hash(range)) FROM range({10**15})"

# The other thread can send the signal only if the call has released the GIL.
INTERRUPT = """
import os, signal, sys, threading, time
import lakepact

def interrupt_when_busy(number):
    start = time.process_time()
    while time.process_time() < start + 0.3:
        time.sleep(0.01)
    os.kill(os.getpid(), number)

def interrupted(call, number=signal.SIGINT):
    threading.Thread(target=interrupt_when_busy, args=[number]).start()
    try:
        try:
            call()
        finally:
            time.sleep(0)
    except BaseException as error:
        print(type(error).__name__)
"""


def test_queries_stop(tmp_path):
    script = f"""
import pyarrow as pa
rows = lakepact.query({ENDLESS!r})
signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
interrupted(rows.to_arrow)
interrupted(lambda: pa.table(rows))
interrupted(lambda: pa.table(rows), signal.SIGTERM)
print(lakepact.query("SELECT 1 AS n").to_arrow().to_pydict())
"""
    assert python(INTERRUPT + script, tmp_path).splitlines() == [
        "KeyboardInterrupt",
        "KeyboardInterrupt",
        "SystemExit",
        "{'n': [1]}",
    ]


# A billion rows that share the memory of one batch.
MANY = "pa.Table.from_batches([pa.record_batch({'id': range(100_000)})] * 10_000)"
FROM_GENERATOR = "pa.RecordBatchReader.from_batches(one.schema, batches())"


@pytest.mark.parametrize("source", [MANY, FROM_GENERATOR], ids=["pass", "generator"])
def test_a_run_stops_with_nothing_written(project, source):
    project.define(column("id", "integer", options={"minimum": 1})).csv("id", "1").run()
    before = tree(project.warehouse)
    script = f"""
import pyarrow as pa
one = pa.record_batch({{"id": [1]}})
def batches():
    yield one
    while True:
        pass
source = {source}
interrupted(lambda: lakepact.run({str(project.contract)!r}, source))
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
"""
    assert python(INTERRUPT + script, project.folder) == "KeyboardInterrupt\n"
    assert tree(project.warehouse) == before


@pytest.mark.parametrize("call", ["init(source)", "write_table('t', source)"])
def test_init_and_a_write_stop_with_nothing_written(project, call):
    script = f"""
import pyarrow as pa
source = pa.Table.from_batches([pa.record_batch({{"id": ["a"] * 100_000}})] * 10_000)
interrupted(lambda: lakepact.{call})
"""
    assert python(INTERRUPT + script, project.folder) == "KeyboardInterrupt\n"
    assert tree(project.warehouse) == {}


def test_a_deletion_stops_between_files(project):
    script = """
import pyarrow as pa
lakepact.write_table("t", pa.table({"id": range(60), "n": range(60)}), partition_by=["id"])
table = lakepact.Table("t")
# The condition takes a while for each file.
interrupted(lambda: table.delete("length(sha256(repeat('x', 30000000 + n))) > 0"))
print(len(table.history()), table.verify().ok)
"""
    assert python(INTERRUPT + script, project.folder) == "KeyboardInterrupt\n1 True\n"


def test_the_interpreter_exits_while_work_goes_on(tmp_path):
    script = f"""
        import threading, time, lakepact, pyarrow as pa
        def work(rows):
            try:
                rows.to_arrow()
            except lakepact.Error:
                pass
        threading.Thread(target=work, args=[lakepact.query({ENDLESS!r})], daemon=True).start()
        reader = pa.RecordBatchReader.from_stream(lakepact.query("FROM range({10**15})"))
        print(reader.read_next_batch()["range"][1])
        time.sleep(0.2)
    """
    assert python(script, tmp_path) == "1\n"


def test_forked_workers_run(tmp_path):
    script = """
        import multiprocessing, lakepact
        def load(name):
            return lakepact.run(CONTRACT, ORDERS, table=name).rows_accepted
        load("parent")
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(load, ["a", "b"]))
    """
    assert python(script, tmp_path) == "[16, 16]\n"
