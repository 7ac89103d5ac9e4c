"""Runs a page of the manual against the build. scripts/run_page.py describes the blocks."""

import os

import tests.support.package  # noqa: F401
from scripts.run_page import run_page
from tests.support.cli import PROGRAM, ROOT


def reader_env(*tools, **variables):
    """The environment of someone who has lakepact and the folders `tools` on PATH, and no salt."""
    env = {name: value for name, value in os.environ.items() if "_PII_" not in name}
    path = os.pathsep.join(map(str, [*tools, PROGRAM.parent, env["PATH"]]))
    return {**env, "PATH": path, **variables}


def check_page(page, folder, env=None, **options):
    """With LAKEPACT_WRITE_PAGES=1, the real output replaces the page's."""
    if "examples/" in (ROOT / page).read_text():
        (folder / "examples").symlink_to(ROOT / "examples")
    write = os.environ.get("LAKEPACT_WRITE_PAGES") == "1"
    run_page(ROOT / page, folder, env=env or reader_env(), write=write, **options)
