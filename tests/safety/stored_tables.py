"""The tables in stored/, which an earlier lakepact wrote. Run this module to store a new one.

Each `NAME.tar.xz` is what the recipe `NAME.yaml` left, and is never written again:

    files       the contract and the inputs
    write       the steps that made the archive
    holds       queries with their CSV, where `{t}` is a table and `{t@name}` its tag
    repeat      a run that has been committed
    then        steps that go on writing
    then_holds  as `holds`, after them

A step that starts with `run` or `table` is lakepact's, and any other the shell's.
"""

import shlex
import subprocess
import tarfile
import tempfile
from pathlib import Path

import yaml

from tests.safety.disk import read_image
from tests.safety.launcher import Launcher

FOLDER = Path(__file__).with_name("stored")
NAMES = sorted(recipe.stem for recipe in FOLDER.glob("*.yaml"))
# Views and run records hold absolute paths. This one is the same wherever a table is unpacked.
HERE = "/proc/self/cwd"
SECRETS = {
    "LAKEPACT_PII_KEY": "the public key of the stored test tables",
    "LAKEPACT_PII_SALT": "public salt",
}


class Stored:
    def __init__(self, name, launcher):
        self.archive = FOLDER / f"{name}.tar.xz"
        self.recipe = yaml.safe_load((FOLDER / f"{name}.yaml").read_text())
        self.launcher = launcher
        self.warehouse = f"{HERE}/warehouse"
        for path, text in self.recipe["files"].items():
            (launcher.folder / path).write_text(text)

    def step(self, line):
        line = line.replace("$HERE", HERE)
        words = shlex.split(line)
        if words[0] not in ("run", "status", "table"):
            return subprocess.run(line, shell=True, cwd=self.launcher.folder, check=True)
        if words[0] == "run" and "--contract" not in words:
            words += ["--contract", f"{HERE}/contract.yaml"]
        return self.launcher(*words, "--warehouse", self.warehouse, "--format", "json").report

    def steps(self, key):
        for line in self.recipe[key].splitlines():
            self.step(line)

    def unpack(self):
        with tarfile.open(self.archive) as archive:
            archive.extractall(self.launcher.folder, filter="data")
        return self

    def pack(self):
        def anonymous(member):
            return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

        folder = self.launcher.folder
        for path, content in read_image(folder).items():
            assert bytes(folder) not in (content or b""), f"{path} names the folder: use $HERE"
        with tarfile.open(self.archive, "x:xz") as archive:
            for path in sorted(folder.iterdir()):
                if path.name not in self.recipe["files"]:
                    archive.add(path, path.name, filter=anonymous)


def main():
    for name in NAMES:
        with (
            tempfile.TemporaryDirectory() as folder,
            Launcher(Path(folder), **SECRETS) as launcher,
        ):
            stored = Stored(name, launcher)
            if not stored.archive.exists():
                stored.steps("write")
                stored.pack()
                print(stored.archive)


if __name__ == "__main__":
    main()
