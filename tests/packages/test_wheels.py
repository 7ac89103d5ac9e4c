"""What the wheels and the archive hold, and the ways to install a wheel."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import time
import zipfile
from pathlib import Path

import pytest

from bundle import elf
from peers.install import run
from tests.packages.dist import ARCHIVE, NAME, WHEEL_311, WHEEL_ABI3
from tests.support.cli import ROOT

ENVIRONMENT = Path(os.environ["LAKEPACT_ENV"])
ORDERS = ROOT / "examples/orders"
DEMO = ["run", "--contract", ORDERS / "orders.odcs.yaml", "--source", ORDERS / "orders.csv"]
each_wheel = pytest.mark.parametrize("wheel", [WHEEL_311, WHEEL_ABI3], ids=["cp311", "abi3"])


def output(*command, cwd=None, **env):
    return subprocess.check_output(command, cwd=cwd, env=env, text=True)


def accepted(command, folder, **env):
    report = output(*command, *DEMO, "--format", "json", cwd=folder, **env)
    return json.loads(report)["rows_accepted"]


def pip_install(*flags):
    run(sys.executable, "-m", "pip", "install", "--no-index", "--no-compile", *flags, WHEEL_ABI3)


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    """A folder that `pip install --target` has filled, moved to a name that reads as a pattern."""
    folder = tmp_path_factory.mktemp("target")
    pip_install("--target", folder / "first")
    yield (folder / "first").rename(folder / "moved [a] {b,c} *")
    shutil.rmtree(folder)


@each_wheel
def test_auditwheel_agrees_with_the_tag(wheel):
    files = ["tests/packages/auditwheel.txt"]
    python = subprocess.check_output(["scripts/python-env", *files], cwd=ROOT, text=True).strip()
    verdict = " ".join(output(python, "-m", "auditwheel", "show", wheel).split())
    tag = re.search(r'consistent with the following platform tag: "manylinux_2_(\d+)_', verdict)
    assert tag, verdict
    assert int(tag[1]) <= 28


@each_wheel
def test_a_wheel_fits_pypi_and_has_no_pth_file(wheel):
    assert wheel.stat().st_size <= 100_000_000
    with zipfile.ZipFile(wheel) as files:
        assert "lakepact/py.typed" in files.namelist()
        assert not [name for name in files.namelist() if name.endswith(".pth")]


def test_each_library_has_its_licence(target):
    owners = {
        Path(name).name: record["name"]
        for file in ENVIRONMENT.glob("conda-meta/*.json")
        for record in [json.loads(file.read_text())]
        for name in record["files"]
    }
    libraries = [file.name for file in target.glob("lakepact/_runtime/lib/*-lakepact.so*")]
    packages = {owners[name.replace("-lakepact", "")] for name in libraries}
    assert {"libarrow", "libduckdb", "libiconv", "libstdcxx", "openssl"} <= packages
    notices = target / f"{NAME}.dist-info/licenses"
    with tarfile.open(ARCHIVE) as archive:
        archived = set(archive.getnames())
    for package in packages | {"cli11", "nanobind", "nlohmann_json"}:
        assert f"\n{package} " in (notices / "NOTICE.txt").read_text()
        files = list((notices / package).iterdir())
        assert sum(file.stat().st_size for file in files) > 200
        assert {f"{NAME}/share/licenses/{package}/{file.name}" for file in files} <= archived


def test_no_file_names_the_builds_environment(target):
    for file in target.rglob("*"):
        assert file.is_dir() or bytes(ENVIRONMENT) not in file.read_bytes(), file


def test_only_the_lgpl_libraries_export_names_that_others_may_use(target):
    exporting = {
        file.name.partition("-")[0]
        for file in target.glob("lakepact/**/*.so*")
        for symbol in elf.symbols(file)
        if symbol.is_defined and not re.search(r"\.lakepact$|^Lakepact|^PyInit_", symbol.name)
    }
    assert exporting == {"libiconv", "libkeyutils"}


def test_an_lgpl_library_can_be_replaced(target, tmp_path):
    shutil.copytree(target / "lakepact/_runtime", tmp_path / "runtime", copy_function=os.link)
    library = tmp_path / "runtime/lib/libiconv-lakepact.so.2"
    library.unlink()
    shutil.copy(ENVIRONMENT / "lib/libiconv.so.2", library)
    assert accepted([tmp_path / "runtime/bin/lakepact"], tmp_path) == 16


def test_the_engine_runs_on_the_oldest_glibc(target, tmp_path):
    glibc = ENVIRONMENT / "x86_64-conda-linux-gnu/sysroot/lib64"
    loader = [glibc / "ld-2.28.so", "--inhibit-cache", "--library-path", f"{glibc}:{tmp_path}"]
    shutil.copy(ENVIRONMENT / "lib/libgcc_s.so.1", tmp_path)
    assert accepted([*loader, target / "lakepact/_runtime/bin/lakepact-engine"], tmp_path) == 16


def test_a_target_folder_can_be_moved(target, tmp_path):
    assert accepted([target / "bin/lakepact"], tmp_path) == 16
    script = "import lakepact; print(lakepact.__file__, lakepact.Table('default.orders').name)"
    words = output(sys.executable, "-S", "-c", script, cwd=tmp_path, PYTHONPATH=target)
    assert words == f"{target}/lakepact/__init__.py default.orders\n"


def test_the_command_takes_the_last_installation_of_a_shared_prefix(tmp_path):
    for other in ("python3.11", "python3.99"):
        stale = tmp_path / f"lib/{other}/site-packages/lakepact/_runtime/bin"
        stale.mkdir(parents=True)
        shutil.copy(shutil.which("false"), stale / "lakepact")
    pip_install("--prefix", tmp_path)
    (tmp_path / "link").symlink_to("bin/lakepact")
    assert accepted([tmp_path / "link"], tmp_path) == 16

    shutil.rmtree(tmp_path / "lib")
    done = subprocess.run([tmp_path / "link"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "install the wheel again" in done.stderr


def test_the_command_starts_sooner_than_python_does(target):
    def quickest(*command):
        times = []
        for _ in range(20):
            start = time.perf_counter()
            output(*command)
            times.append(time.perf_counter() - start)
        return min(times)

    assert quickest(target / "bin/lakepact", "--version") < quickest(sys.executable, "-Sc", "")
