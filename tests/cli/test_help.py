"""--version, and the example in each command's help, which is run as it stands."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support.cli import PROGRAM, ROOT, lakepact
from tests.support.command_tree import all_commands, help_of

COMMANDS = list(all_commands())


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A folder with the files that the examples name."""
    folder = tmp_path_factory.mktemp("shop")
    for place in ("", "contracts", "released"):
        (folder / place).mkdir(exist_ok=True)
        shutil.copy(ROOT / "examples/orders/orders.odcs.yaml", folder / place)
    for place in ("", "landing"):
        (folder / place).mkdir(exist_ok=True)
        shutil.copy(ROOT / "examples/orders/orders.csv", folder / place)
    resource = {"name": "orders", "path": "orders.csv", "schema": {"fields": [{"name": "email"}]}}
    (folder / "datapackage.json").write_text(json.dumps({"name": "shop", "resources": [resource]}))
    (folder / "pii.key").write_text("a key for the example\n")
    (folder / "values.txt").touch()
    (folder / "lake").mkdir()
    return folder


def test_version_is_the_projects():
    version = re.search(r"project\(lakepact VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert lakepact("--version").stdout == f"lakepact {version[1]}\n"


def test_the_walk_reaches_both_programs_subcommands():
    assert {("lint",), ("schema", "export"), ("run",), ("table", "plan")} <= set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda words: " ".join(words) or "lakepact")
def test_each_command_has_an_example_that_runs(command, shop, tmp_path):
    example = re.search(r"^Example:\n  (.+)$", help_of(command), re.MULTILINE)[1]
    assert " ".join(("lakepact", *command)) in example

    shutil.copytree(shop, tmp_path, dirs_exist_ok=True)
    if "sales.orders" in example:
        flags = ["--contract", "orders.odcs.yaml", "--source", "orders.csv"]
        flags += ["--strategy", "overwrite", "--max-quarantined", "50"]
        for _ in range(2):
            lakepact("run", *flags, "--table", "sales.orders", cwd=tmp_path)
    done = subprocess.run(
        ["bash", "-c", example],
        cwd=tmp_path,
        env={**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"},
        input="",
        capture_output=True,
        text=True,
        timeout=120,
    )
    # The orders have bad rows, and a language server's input should not just end.
    allowed = {("check",): [1], ("lsp",): [0, 1]}.get(command, [0])
    assert done.returncode in allowed, done.stderr
