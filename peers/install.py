"""Installs things once under LAKEPACT_HOME, which checkouts and concurrent runs share."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path


class PeerError(Exception):
    """A peer could not be installed or started, or it refused a request."""


def home() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("LAKEPACT_HOME") or cache / "lakepact") / "peers"


def run(*command: str | Path, env: Mapping[str, str] | None = None) -> None:
    """Runs an installer quietly. A failure carries its output."""
    done = subprocess.run(
        command,
        env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise PeerError(f"{command[0]} exited with {done.returncode}:\n{done.stdout}")


def cached(name: str, inputs: Iterable[str | Path], fill: Callable[[Path], None]) -> Path:
    """The folder that `fill` makes, afresh whenever an input (a text or a file) changes."""
    digest = hashlib.sha256()
    for item in inputs:
        digest.update(item.read_bytes() if isinstance(item, Path) else item.encode())
    folder = home() / f"{name}-{digest.hexdigest()[:12]}"
    home().mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            print(f"Installing {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            fill(folder)
            (folder / ".complete").touch()
    return folder


def conda_environment_at(prefix: Path, file: Path) -> None:
    """Installs the packages of an environment file into a new prefix."""
    flags: list[str | Path] = ["--yes", "--quiet", "--prefix", prefix, "--file", file]
    if shutil.which("micromamba"):
        run("micromamba", "create", *flags)
    elif installer := shutil.which("mamba") or shutil.which("conda"):
        run(installer, "env", "create", *flags)
    else:
        raise PeerError(f"installing {file} needs micromamba, mamba or conda on PATH")


def conda_environment(name: str, file: Path) -> Path:
    """The prefix that holds the packages of an environment file."""
    return cached(name, [file], lambda prefix: conda_environment_at(prefix, file))


def python_environment(requirements: Path) -> str:
    """An interpreter that has the requirements, and can load the built `lakepact` package."""
    root = Path(__file__).resolve().parent.parent
    command = [root / "scripts/python-env", requirements, root / "python/lakepact-runtime.pth"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise PeerError(f"installing {requirements.name} failed:\n{done.stderr}")
    return done.stdout.strip()
