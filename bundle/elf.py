"""Reads what a program or a shared library asks of the loader."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Symbol:
    name: str
    version: str
    is_defined: bool


def _readelf(file: Path, flag: str) -> str:
    return subprocess.check_output(["readelf", "--wide", flag, file], text=True)


def needed(file: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.+)\]", _readelf(file, "--dynamic"))


def symbols(file: Path) -> list[Symbol]:
    """The dynamic symbols, without those that only name a version."""
    row = r"^ *\d+: \w+ +\w+ \w+ +(?:GLOBAL|WEAK|UNIQUE) +\w+ +(UND|\d+) ([^@\s]+)@*(\S*)"
    return [
        Symbol(name, version, section != "UND")
        for section, name, version in re.findall(row, _readelf(file, "--dyn-syms"), re.MULTILINE)
    ]


def needed_glibc(file: Path) -> tuple[int, ...]:
    """The oldest release of glibc that can load the file."""
    names = re.findall(r"Name: GLIBC_([\d.]+)", _readelf(file, "--version-info"))
    return max((tuple(map(int, name.split("."))) for name in names), default=(2,))
