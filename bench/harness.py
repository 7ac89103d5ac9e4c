"""Finds what a benchmark needs, and times commands in turn.

A child's peak memory starts from its parent's, so this process must stay small: anything that
touches rows, such as making data or checking a result, runs in a child too.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


class BenchError(Exception):
    """The benchmark cannot run."""


@dataclass(frozen=True)
class Options:
    rows: int | None
    rounds: int


@dataclass(frozen=True)
class Command:
    """Runs in a folder of its own, which is emptied before each round."""

    name: str
    argv: Sequence[str | Path]
    exit_code: int = 0
    # Gives each round a new --run-id, since a table otherwise takes a file only once.
    appends_again: bool = False


@dataclass(frozen=True)
class Usage:
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: float


@dataclass(frozen=True)
class Measurement:
    name: str
    rounds: Sequence[Usage]
    folder: Path
    """Holds what the last round wrote."""
    output: str
    """The last round's standard output."""

    @property
    def median(self) -> Usage:
        return Usage(
            statistics.median(usage.wall_seconds for usage in self.rounds),
            statistics.median(usage.cpu_seconds for usage in self.rounds),
            statistics.median(usage.peak_bytes for usage in self.rounds),
        )


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _path_from_make(variable: str) -> Path:
    if not os.environ.get(variable):
        raise BenchError(f"{variable} is not set; run the benchmarks with `make bench`")
    return Path(os.environ[variable]).resolve()


def lakepact() -> Path:
    program = _path_from_make("LAKEPACT_BIN")
    if not program.is_file():
        raise BenchError(f"{program} does not exist; run `make build`")
    return program


def cache_folder() -> Path:
    """Keeps generated data between runs."""
    folder = _path_from_make("LAKEPACT_HOME") / "bench"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def shared_file(name: str) -> Path:
    path = ROOT.parent / "shared" / "bench" / name
    if not path.is_file():
        raise BenchError(f"{path} is missing; the benchmark's inputs belong beside the checkout")
    return path


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder on the cache's disk, since the system's may be in memory."""
    with tempfile.TemporaryDirectory(dir=cache_folder(), prefix="scratch-") as folder:
        yield Path(folder)


def execute(command: Command, folder: Path) -> tuple[Usage, str]:
    """Runs the command once. Returns what it used and its standard output."""
    argv = [*command.argv, *(["--run-id", str(uuid.uuid4())] if command.appends_again else [])]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        with subprocess.Popen(
            argv, cwd=folder, stdin=subprocess.DEVNULL, stdout=out, stderr=err
        ) as child:
            _, status, used = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if child.returncode != command.exit_code:
            said = (err.read() or out.read()).decode(errors="replace").strip()
            raise BenchError(f"{command.name} exited with {child.returncode}:\n{said}")
        peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Usage(wall, used.ru_utime + used.ru_stime, peak), out.read().decode()


def used_by(pid: int, reply: dict[str, Any]) -> Usage:
    """What a running server used for a request that it timed itself."""
    status = Path(f"/proc/{pid}/status")
    found = re.search(r"VmHWM:\s*(\d+)", status.read_text() if status.exists() else "")
    peak = int(found[1]) * 1024 if found else 0
    return Usage(reply["wall_ns"] / 1e9, reply["cpu_ns"] / 1e9, peak)


def python_with(requirements: Path) -> Path:
    """The interpreter of an environment with these packages, which is installed on first use."""
    argv = [ROOT / "scripts/python-env", requirements]
    return Path(execute(Command(f"installing {requirements.name}", argv), ROOT)[1].strip())


def pinned_version(requirements: Path) -> str:
    """The first line of a peer's requirements pins the peer itself."""
    return requirements.read_text().splitlines()[0].partition("==")[2]


def measure(commands: Sequence[Command], rounds: int, scratch: Path) -> list[Measurement]:
    """Runs every command once a round, so that a drift in the machine's speed hits them all."""
    folders = [scratch / str(index) for index in range(len(commands))]
    usages: list[list[Usage]] = [[] for _ in commands]
    outputs = [""] * len(commands)
    for number in range(rounds):
        for turn in range(len(commands)):
            index = (number + turn) % len(commands)
            shutil.rmtree(folders[index], ignore_errors=True)
            folders[index].mkdir()
            os.sync()  # No command pays for the writes of the one before.
            usage, outputs[index] = execute(commands[index], folders[index])
            usages[index].append(usage)
    return [
        Measurement(command.name, used, folder, output)
        for command, used, folder, output in zip(commands, usages, folders, outputs, strict=True)
    ]
