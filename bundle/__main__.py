"""Packs a build with its libraries into dist/. Run it through `make wheel` or `make archive`."""

import argparse
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path

from bundle.conda import BundleError, Environment
from bundle.runtime import GLIBC, Runtime
from peers.install import PeerError, conda_environment, run

ROOT = Path(__file__).resolve().parent.parent
PYPI_LIMIT = 100_000_000
COMPLETIONS = {
    "bash": "bash-completion/completions/lakepact",
    "fish": "fish/vendor_completions.d/lakepact.fish",
    "zsh": "zsh/site-functions/_lakepact",
}
# Each wheel's tag, where the build has its module, and the module's name in the wheel.
MODULES = [
    ("cp311-cp311", "bundle/_native.cpython-311-*.so", "_native.cpython-311-x86_64-linux-gnu.so"),
    ("cp312-abi3", "python/lakepact/_native.*.so", "_native.abi3.so"),
]


def tools() -> Path:
    return conda_environment("bundling", ROOT / "bundle/tools.yml")


def copy_sources(folder: Path, copy: Path) -> None:
    shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("__pycache__"))


class Packer:
    def __init__(self, build: Path, output: Path) -> None:
        self._build = build
        self._output = output
        self._environment = Environment(Path(os.environ["LAKEPACT_ENV"]))
        self._runtime = Runtime(build, self._environment, tools() / "bin/patchelf")
        self._name = f"lakepact-{self._lakepact('--version').split()[1]}"
        output.mkdir(exist_ok=True)

    def archive(self, stage: Path) -> None:
        self._runtime.write(stage)
        self._write_shared_files(stage / "share")
        self._environment.write_notices(self._runtime.packages(), stage / "share/licenses")

        def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
            mode = 0o755 if entry.mode & 0o100 else 0o644
            return entry.replace(uid=0, gid=0, uname="", gname="", mode=mode, deep=False)

        file = self._output / f"{self._name}-linux-x86_64.tar.gz"
        with tarfile.open(file, "w:gz", compresslevel=6) as archive:
            archive.add(stage, self._name, filter=anonymous)
        print(file)

    def wheels(self, stage: Path) -> None:
        package, data = stage / "lakepact", stage / f"{self._name}.data"
        info = stage / f"{self._name}.dist-info"
        libraries = package / "_runtime/lib"
        copy_sources(ROOT / "python/lakepact", package)
        self._runtime.write(libraries.parent)
        launcher = self._build / "bundle/lakepact-launcher"
        self._runtime.adopt(launcher, data / "scripts/lakepact", libraries)
        self._write_shared_files(data / "data/share")
        self._environment.write_notices(self._runtime.packages(), info / "licenses")
        (info / "METADATA").write_text(self._metadata(info / "licenses"))
        for python, built, name in MODULES:
            [module] = self._build.glob(built)
            self._runtime.adopt(module, package / name, libraries)
            self._pack(stage, info, f"{python}-manylinux_{GLIBC[0]}_{GLIBC[1]}_x86_64")
            (package / name).unlink()

    def _lakepact(self, *arguments: str) -> str:
        return subprocess.check_output([self._build / "bin/lakepact", *arguments], text=True)

    def _write_shared_files(self, share: Path) -> None:
        copy_sources(ROOT / "examples", share / "lakepact/examples")
        for shell, name in COMPLETIONS.items():
            (share / name).parent.mkdir(parents=True)
            (share / name).write_text(self._lakepact("completion", shell))

    def _metadata(self, licences: Path) -> str:
        project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
        notices = sorted(f.relative_to(licences) for f in licences.rglob("*") if f.is_file())
        lines = [
            "Metadata-Version: 2.4",
            "Name: lakepact",
            f"Version: {self._name.partition('-')[2]}",
            f"Summary: {project['description']}",
            "Requires-Python: >=3.11",
            *(f"License-File: {notice}" for notice in notices),
            "Description-Content-Type: text/markdown",
        ]
        return "\n".join([*lines, "", (ROOT / project["readme"]).read_text()])

    def _pack(self, stage: Path, info: Path, tag: str) -> None:
        (info / "WHEEL").write_text(
            f"Wheel-Version: 1.0\nGenerator: lakepact\nRoot-Is-Purelib: false\nTag: {tag}\n"
        )
        run(tools() / "bin/python", "-m", "wheel", "pack", stage, "--dest-dir", self._output)
        file = self._output / f"{self._name}-{tag}.whl"
        if (size := file.stat().st_size) > PYPI_LIMIT:
            file.unlink()
            raise BundleError(f"{file.name} would have {size:,} bytes, more than PyPI takes")
        print(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["wheel", "archive", "python311-headers"])
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    arguments = parser.parse_args()
    if arguments.action == "python311-headers":
        print(tools() / "include/python3.11")
        return
    packer = Packer(arguments.build, arguments.output)
    with tempfile.TemporaryDirectory(dir=arguments.build) as stage:
        (packer.wheels if arguments.action == "wheel" else packer.archive)(Path(stage))


if __name__ == "__main__":
    try:
        main()
    except (BundleError, PeerError) as error:
        sys.exit(str(error))
