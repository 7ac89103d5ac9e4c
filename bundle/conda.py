"""The packages of the conda environment, and their licence notices."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

INSTALLED_NOTICE = re.compile(r"share/licenses/|share/doc/.*/(LICEN[CS]E|NOTICE)")
NOTICE = """\
lakepact comes with the packages below, as conda-forge built them. Each folder here holds one
package's licence. The conda package of that name, version and build holds its recipe, which names
its source and its patches.

Their files were stripped, they and their symbols were renamed, and the path of the build's
environment was blanked. The libraries under the LGPL are shared and keep the names of their
symbols, so you can replace them.

"""


class BundleError(Exception):
    """The build cannot be made to stand alone."""


@dataclass(frozen=True, order=True)
class Package:
    name: str
    version: str
    build: str
    licence: str
    unpacked: Path  # In the installer's cache. Only there does every package have its licence.
    files: frozenset[str]


class Environment:
    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix
        self.packages: dict[str, Package] = {}
        for file in prefix.glob("conda-meta/*.json"):
            record = json.loads(file.read_text())
            self.packages[record["name"]] = Package(
                record["name"],
                record["version"],
                record["build"],
                record.get("license", ""),
                Path(record["extracted_package_dir"]),
                frozenset(record["files"]),
            )

    def owner(self, library: str) -> Package:
        for package in self.packages.values():
            if f"lib/{library}" in package.files:
                return package
        raise BundleError(f"no package in {self.prefix} has {library}")

    def write_notices(self, packages: Iterable[Package], folder: Path) -> None:
        lines = []
        for package in sorted(set(packages)):
            (folder / package.name).mkdir(parents=True)
            for file in self._licence_files(package):
                copy = folder / package.name / file.name
                with copy.open("ab") as text:  # Some packages have two of one name.
                    text.write(file.read_bytes())
            about = json.loads((package.unpacked / "info/about.json").read_text())
            release = f"{package.name} {package.version} {package.build}"
            lines.append(f"{release}: {package.licence}\n  {about['home']}\n")
        (folder / "NOTICE.txt").write_text(NOTICE + "".join(lines))

    def _licence_files(self, package: Package) -> list[Path]:
        if not (package.unpacked / "info").is_dir():
            raise BundleError(
                f"the licence of {package.name} has gone from the installer's cache."
                f" Remove {self.prefix}, and make will install both again."
            )
        files = [file for file in package.unpacked.glob("info/licenses/**/*") if file.is_file()]
        files += [self.prefix / name for name in package.files if INSTALLED_NOTICE.match(name)]
        if package.name == "libstdcxx":  # It has only its exception to the GPL.
            files.append(self.packages["binutils"].unpacked / "info/licenses/COPYING3")
        if package.name == "pugixml":  # Only its header has the licence's text.
            files.append(self.prefix / "include/pugixml.hpp")
        if not files:
            raise BundleError(f"{package.name} has no licence notice")
        return sorted({file.read_bytes(): file for file in sorted(files)}.values())
