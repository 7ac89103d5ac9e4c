"""The packages and settings on an engine's page. Tests use them, so the page cannot drift."""

import os
import re
import shlex
import subprocess
import sys
import tempfile

from peers import install
from tests.support.cli import ROOT

WAREHOUSE = "/data/warehouse"
METASTORE = "thrift://metastore:9083"


def example(page, language, replacements):
    """The page's first code block in `language`, with each placeholder in it replaced."""
    text = (ROOT / f"docs/guides/engines/{page}.md").read_text()
    block = re.search(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)[1]
    for placeholder, value in replacements.items():
        assert placeholder in block, f"{page}.md no longer has {placeholder} in:\n{block}"
        block = block.replace(placeholder, str(value))
    return block


def pip_packages(text):
    """What the one `pip install` in `text` names."""
    [arguments] = re.findall(r"pip install ([^`\n]+)", text)
    return shlex.split(arguments)


class InstalledReader:
    """A Python that has what the page's `pip install` gives, and nothing else."""

    def __init__(self, page):
        packages = pip_packages(example(page, "sh", {}))

        def fill(folder):
            install.run(sys.executable, "-m", "venv", folder)
            install.run(folder / "bin/pip", "install", "--quiet", *packages)

        self._python = install.cached(page, [sys.base_prefix, *packages], fill) / "bin/python"
        self._home = tempfile.TemporaryDirectory(prefix="lakepact-")

    def run(self, code):
        """The bytes that `code` leaves in the file `out`."""
        env = {**os.environ, "HOME": self._home.name}
        command = [self._python, "-I", "-c", code]
        done = subprocess.run(
            command, cwd=self._home.name, env=env, capture_output=True, check=False
        )
        if done.returncode != 0:
            raise install.PeerError(done.stderr.decode())
        with open(f"{self._home.name}/out", "rb") as out:
            return out.read()

    def close(self):
        self._home.cleanup()
