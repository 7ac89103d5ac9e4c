"""What a command keeps in TMPDIR while it runs is private and encrypted."""

import contextlib
import gzip
import os
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.cli import PROGRAM
from tests.support.leaks.contracts import native
from tests.support.project import column

MARK = "qzxwvkjh"
DISTINCT = "SELECT count(*) FROM (SELECT DISTINCT email FROM t ORDER BY 1)"


def people(count):
    return "id,email\n" + "".join(f"{n},{MARK}{n}@example.com\n" for n in range(count))


class Watched:
    """A running command, and the files that it has had open in its TMPDIR."""

    def __init__(self, project, command, *flags):
        self.folder = project.folder / "temporary"
        self.folder.mkdir()
        self.process = subprocess.Popen(
            [PROGRAM, *map(str, project.arguments(command)), *flags],
            env=os.environ | {"TMPDIR": str(self.folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            umask=0,
        )
        self.kinds = set()

    def look(self):
        # A descriptor may be closed, or used for something else, while we look at it.
        changed = (FileNotFoundError, IsADirectoryError, ProcessLookupError, PermissionError)
        with contextlib.suppress(*changed):
            for descriptor in Path(f"/proc/{self.process.pid}/fd").iterdir():
                path = descriptor.readlink()
                if path.is_relative_to(self.folder):
                    self.inspect(descriptor, path)

    def inspect(self, descriptor, path):
        is_ours = path.parent == self.folder
        with descriptor.open("rb") as file:
            mode = os.fstat(file.fileno()).st_mode if is_ours else path.parent.stat().st_mode
            if descriptor.readlink() != path:
                return
            start = file.read(1 << 20)
        assert mode & 0o077 == 0
        assert MARK.encode() not in start
        if is_ours and len(start) > 1 << 12:
            assert len(gzip.compress(start[:4096].rstrip(b"\0"))) > len(start[:4096].rstrip(b"\0"))
        if start:
            self.kinds.add("nameless" if is_ours else "sql")

    def finish(self):
        self.process.stdin.close()
        try:
            while self.process.poll() is None:
                self.look()
                time.sleep(0.01)
        finally:
            self.process.kill()
        assert self.process.returncode == 0
        assert not list(self.folder.iterdir())
        return self.kinds


def define(project, has_key=False, **asset):
    fields = [column("id", "integer", primaryKey=has_key), column("email", classification="PII")]
    return project.define(*fields, **asset)


def test_standard_input(project):
    define(project).source = "-"
    running = Watched(project, "check")
    # That is more than a pipe holds, so most of it has been copied on return.
    running.process.stdin.write(people(50_000).encode())
    running.look()
    assert running.kinds == {"nameless"}
    running.finish()


def test_a_compressed_parquet_file(project):
    count = 400_000
    define(project).parquet(id=range(count), email=[f"{MARK}{n}" for n in range(count)])
    project.file("data.parquet.gz", gzip.compress(project.source.read_bytes(), 1))
    assert Watched(project, "check").finish() == {"nameless"}


def test_the_rows_of_a_merge(project):
    define(project, has_key=True).file("data.csv", people(1_500_000))
    flags = ["--strategy", "merge", "--mask", "email=none", "--memory-limit", "64MiB"]
    assert "nameless" in Watched(project, "run", *flags).finish()


@pytest.mark.parametrize("kind", ["rule", "step"])
def test_sql(project, kind):
    if kind == "rule":
        define(project, quality=[{"type": "sql", "query": DISTINCT, "mustBeGreaterThan": 0}])
    else:
        fields = [{"name": "id", "type": "long"}, {"name": "email", "type": "string", "pii": True}]
        native(project, fields, transformations=[{"lower": {"fields": ["email"]}}])
    project.file("data.csv", people(1_500_000))
    assert "sql" in Watched(project, "check", "--memory-limit", "128MiB").finish()


def test_sql_that_does_not_spill_needs_no_temporary_folder(project):
    define(project, quality=[{"type": "sql", "query": DISTINCT, "mustBe": 3}])
    project.file("data.csv", people(3)).check(env=os.environ | {"TMPDIR": "/no/such/folder"})
