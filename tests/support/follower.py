"""A `run --follow` in the background. Tests wait for what it does, and never for a time."""

import json
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.support.cli import PROGRAM


def samples(text):
    """`{(name, rule or result): value}` of metrics that are all of one table."""
    return {
        (each.name.removeprefix("lakepact_"), each.labels.get("rule", each.labels.get("result"))): (
            each.value
        )
        for family in text_string_to_metric_families(text)
        for each in family.samples
    }


class Follower:
    def __init__(self, arguments, interval="20ms", form="json", **options):
        self._files = tempfile.TemporaryDirectory()
        self._out, self._err = (Path(self._files.name, each) for each in "12")
        flags = ["--follow", "--interval", interval, "--format", form]
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                [PROGRAM, *map(str, arguments), *flags], stdout=out, stderr=err, **options
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._files.cleanup()

    @property
    def stdout(self):
        return self._out.read_text()

    @property
    def stderr(self):
        return self._err.read_text()

    @property
    def lines(self):
        return [json.loads(line) for line in self.stdout.split("\n")[:-1]]

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not (found := condition()):
            assert self.process.poll() is None or condition(), f"it ended\n{self.stderr}"
            assert time.monotonic() < deadline, f"it is stuck\n{self.stdout}{self.stderr}"
            time.sleep(0.01)
        return found

    def has_read(self, rows):
        self.until(lambda: sum(line["rows_read"] for line in self.lines) >= rows)

    def says(self, pattern):
        return self.until(lambda: re.search(pattern, self.stderr))

    def ends(self, code):
        assert self.process.wait(120) == code, self.stdout + self.stderr

    def stop(self, code=0, number=signal.SIGTERM):
        self.process.send_signal(number)
        self.ends(code)
