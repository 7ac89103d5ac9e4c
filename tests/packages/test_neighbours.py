"""The wheels beside those of PyArrow, DuckDB, Polars and pandas, in one process."""

import itertools
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from peers.install import conda_environment, run
from tests.packages.debian import pypi_wheels
from tests.packages.dist import WHEEL_311, WHEEL_ABI3
from tests.support.cli import ROOT
from tests.support.stores import S3, serving

SCRIPT = Path(__file__).with_name("neighbours.py")
OTHERS = ["pyarrow", "duckdb", "polars", "pandas"]
DONE = "16 16 16 16 16\n5 5 5\ncaught\ncaught\n20\n"


def orders():
    """Each choice of the modules that come before lakepact. LAKEPACT_ORDERS=all has all 120."""
    if os.environ.get("LAKEPACT_ORDERS") == "all":
        yield from itertools.permutations(["lakepact", *OTHERS])
    else:
        for count in range(len(OTHERS) + 1):
            for before in itertools.combinations(OTHERS, count):
                yield [*before, "lakepact", *(name for name in OTHERS if name not in before)]
    yield ["global", *OTHERS, "lakepact"]
    yield ["global", "lakepact", *OTHERS]


def oldest(request):
    """Debian's Python 3.11, with the same releases of Arrow and DuckDB as ours."""
    debian = request.getfixturevalue("debian")
    same = (ROOT / "tests/python/same-arrow.txt").read_text().splitlines()[1:]
    debian.copy(SCRIPT, WHEEL_311, *pypi_wheels(*same, "pandas==3.1.2", "polars==2.2.0"))
    debian.sh("python3 -m venv venv; pip install --no-index --no-compile *.whl")
    return lambda order, env: debian.sh(f"python {SCRIPT.name} {order}", env=env)


def newest(request):
    prefix = conda_environment("python", SCRIPT.with_name("newest-python.yml"))
    venv = request.getfixturevalue("tmp_path_factory").mktemp("newest")
    request.addfinalizer(lambda: shutil.rmtree(venv))
    run(prefix / "bin/python", "-m", "venv", venv)
    others = ["duckdb==2.0.1", "pandas==3.1.2", "polars==2.2.0", "pyarrow==26.0.1"]
    run(venv / "bin/pip", "install", "--no-compile", "--only-binary=:all:", WHEEL_ABI3, *others)

    def python(order, env):
        command = [venv / "bin/python", "-P", SCRIPT, *order.split()]
        return subprocess.check_output(command, env=env, text=True)

    return python


@pytest.fixture(scope="module", params=[oldest, newest])
def python(request):
    return request.param(request)


@pytest.fixture(scope="module")
def store():
    with serving(S3({"orders.csv": (ROOT / "examples/orders/orders.csv").read_bytes()})) as env:
        yield {name: value for name, value in env.items() if name.startswith("AWS_")}


@pytest.mark.parametrize("order", [" ".join(order) for order in orders()])
def test_any_order_of_import_works(python, store, order):
    assert python(order, store) == DONE
