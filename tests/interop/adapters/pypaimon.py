import subprocess

import pyarrow as pa

from bench.harness import ROOT, python_with
from tests.interop.peer import Peer
from tests.interop.rows import from_arrow

# sqlite3 needs a newer libstdc++ than the one that PyArrow would load.
READ = """
import sqlite3, sys
import pyarrow, pypaimon
table = pypaimon.CatalogFactory.create({"warehouse": sys.argv[1]}).get_table(sys.argv[2])
builder = table.new_read_builder()
rows = builder.new_read().to_arrow(builder.new_scan().plan().splits())
with pyarrow.ipc.new_stream(sys.stdout.buffer, rows.schema) as out:
    out.write_table(rows)
"""


class PyPaimon:
    def __init__(self):
        self._python = python_with(ROOT / "bench/pypaimon-requirements.txt")

    def read(self, table):
        command = [self._python, "-I", "-c", READ, table.warehouse, table.identifier]
        done = subprocess.run(command, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr.decode()
        return from_arrow(pa.ipc.open_stream(done.stdout).read_all())

    def close(self):
        """Each read has a process of its own."""


PEERS = [Peer("pypaimon", {"python_paimon"}, PyPaimon)]
