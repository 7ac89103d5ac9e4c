"""PyPI's wheels bring their own Arrow and DuckDB into the process."""

import os
import site
import subprocess
import sys

import pytest

from tests.python.scripts import HEAD, python
from tests.support.cli import PROGRAM, ROOT
from tests.support.package import FOLDER

WORK = """
import pyarrow.csv, pyarrow.compute, pyarrow.dataset, pyarrow.parquet
report = lakepact.run(CONTRACT, pyarrow.csv.read_csv(ORDERS))
lakepact.run(CONTRACT, duckdb.read_csv(ORDERS, all_varchar=True))
rows = lakepact.query("FROM orders")
table = pyarrow.table(rows)
pyarrow.parquet.write_table(table, "copy.parquet")
tasks = lakepact.iceberg.Table("default.orders").scan().plan()
files = [task.file.file_path.removeprefix("file:") for task in tasks]
print(
    report.rows_accepted,
    duckdb.sql("SELECT count(*) FROM rows WHERE country = 'DE'").fetchone()[0],
    pyarrow.compute.count_distinct(pyarrow.parquet.read_table("copy.parquet")["order_id"]),
    pyarrow.dataset.dataset(files).count_rows(),
)
"""
# The second run repeats the keys of the first, so its rows are quarantined.
DONE = "16 5 16 16\n"


@pytest.mark.parametrize(
    "order",
    [
        "lakepact, pyarrow, duckdb",
        "pyarrow, duckdb, lakepact",
        "duckdb, lakepact, pyarrow",
    ],
)
def test_any_order_works(tmp_path, order):
    assert python(f"import {order}{WORK}", tmp_path) == DONE


@pytest.fixture(scope="module")
def same_arrow():
    """An interpreter whose PyArrow has libraries named like ours, so the first one loaded wins."""
    files = ["tests/python/same-arrow.txt", "python/lakepact-runtime.pth"]
    return subprocess.check_output(["scripts/python-env", *files], cwd=ROOT, text=True).strip()


def test_wheels_of_our_own_versions_work(tmp_path_factory, same_arrow):
    for order in ("lakepact, pyarrow, duckdb", "pyarrow, duckdb, lakepact"):
        folder = tmp_path_factory.mktemp("order")
        assert python(f"import {order}{WORK}", folder, interpreter=same_arrow) == DONE


def test_without_the_pth_file_an_old_runtime_is_explained(tmp_path):
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([FOLDER, *site.getsitepackages()])}
    command = [sys.executable, "-S", "-c", f"{HEAD}import pyarrow, duckdb, lakepact{WORK}"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    if done.returncode == 0:  # The system's runtime is new enough.
        assert done.stdout == DONE
    else:
        assert done.returncode == 1
        assert "ImportError: lakepact needs a newer C++ runtime" in done.stderr


def test_the_builds_interpreter_needs_no_activation_and_no_other_package(tmp_path):
    script = """
        import sys, lakepact
        print(lakepact.run(CONTRACT, ORDERS).rows_accepted, "pyarrow" in sys.modules)
    """
    interpreter = PROGRAM.with_name("python")
    assert python(script, tmp_path, interpreter=interpreter, env={}) == "16 False\n"
