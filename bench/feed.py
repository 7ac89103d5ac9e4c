"""Delivers a file every 200 ms to a follower that is killed now and then, and reads its table.

The benchmark `follow` and tests/safety/test_follow.py share it. The kills all come in the first
half, so that the last process lives long enough to show a leak. As a program it prints JSON.
"""

import json
import os
import random
import re
import signal
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event
from typing import Any

from pyiceberg.table import StaticTable

FILE_SECONDS = 0.2
# The last row of each file is bad.
ROWS = 20
PATIENCE_SECONDS = 300
CONTRACT = """
apiVersion: v3.1.0
kind: DataContract
id: feed
version: 1.0.0
status: active
schema:
  - name: feed
    properties:
      - {name: id, logicalType: integer, required: true}
      - {name: amount, logicalType: integer, logicalTypeOptions: {minimum: 0}}
"""


@dataclass(frozen=True)
class Figures:
    kills: int
    # Both count the table and its quarantine.
    rows_lost: int
    rows_doubled: int
    # From a file's delivery until PyIceberg has read its rows.
    median_seconds: float
    p95_seconds: float
    # The last process's resident memory, in the second and in the last fifth of its life.
    early_bytes: float
    late_bytes: float
    cpu_seconds: float


def wait_for(condition: Callable[[], object], pause: float = 0.02) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the follower is stuck")
        time.sleep(pause)


class Feed:
    def __init__(self, program: Path, folder: Path, seed: str) -> None:
        self.program = program
        self.folder = folder
        self.random = random.Random(seed)
        self.delivered: list[float] = []
        self.read: dict[int, float] = {}
        self.memory: list[int] = []
        self.over = Event()
        (folder / "in").mkdir()
        (folder / "feed.odcs.yaml").write_text(CONTRACT)
        self.follower = self.start()

    def start(self) -> subprocess.Popen[bytes]:
        flags = ["--contract", "feed.odcs.yaml", "--source", "in", "--follow", "--interval", "1s"]
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(
                [self.program, "run", *flags], cwd=self.folder, stdout=log, stderr=log
            )

    def require_alive(self) -> None:
        if self.follower.poll() is not None:
            log = (self.folder / "log").read_text()[-2000:]
            raise RuntimeError(f"the follower exited with {self.follower.returncode}:\n{log}")

    def deliver(self, number: int) -> None:
        """Every fifth file is written in place, with a pause inside a record."""
        first = number * ROWS
        lines = [f"{first + row},{-1 if row == ROWS - 1 else 1000}\n" for row in range(ROWS)]
        text = "id,amount\n" + "".join(lines)
        path = self.folder / "in" / f"{number:07}.csv"
        if number % 5 == 4:
            cut = text.index(",1000") + 3
            with path.open("w") as file:
                file.write(text[:cut])
                file.flush()
                time.sleep(FILE_SECONDS / 10)
                file.write(text[cut:])
        else:
            (self.folder / "upload").write_text(text)
            (self.folder / "upload").rename(path)
        self.delivered.append(time.monotonic())

    def feed(self, files: int, goes_on: Callable[[], bool]) -> None:
        start = time.monotonic()
        while (len(self.delivered) < files or goes_on()) and not self.over.is_set():
            self.deliver(len(self.delivered))
            time.sleep(max(start + len(self.delivered) * FILE_SECONDS - time.monotonic(), 0))

    def table(self, name: str) -> Path:
        return self.folder / "warehouse" / "default.db" / name

    def await_commit(self, name: str) -> None:
        snapshots = self.table(name) / "snapshot"

        def names() -> set[str]:
            return {path.name for path in snapshots.glob("snapshot-*")}

        def has_committed() -> bool:
            self.require_alive()
            return bool(names() - before)

        before = names()
        wait_for(has_committed, pause=0.001)

    def kill(self, kills: int, seconds: float) -> None:
        """A follower mostly sleeps, so two kills in three wait for one of its two commits."""
        start = time.monotonic()
        for number in range(kills):
            due = start + (number + self.random.random()) * seconds / kills
            time.sleep(max(due - time.monotonic(), 0))
            if name := ("feed_quarantine", "feed", None)[number % 3]:
                self.await_commit(name)
            self.require_alive()
            self.follower.kill()
            self.follower.wait()
            self.follower = self.start()

    def view(self, name: str) -> Path | None:
        """The newest metadata file of the table's Iceberg view."""
        hint = self.folder / "warehouse/iceberg/default" / name / "metadata/version-hint.text"
        return (
            hint.with_name(f"v{hint.read_text().strip()}.metadata.json") if hint.exists() else None
        )

    def ids(self, view: Path | None, row_filter: str = "true") -> list[int]:
        scan = StaticTable.from_metadata(str(view)).scan(row_filter, selected_fields=("id",))
        return [int(each) for each in scan.to_arrow()["id"].to_pylist()]

    def watch(self) -> None:
        seen = None
        while not self.over.wait(0.05):
            if (view := self.view("feed")) == seen:
                continue
            seen = view
            files = {each // ROWS for each in self.ids(view, f"id >= {len(self.read) * ROWS}")}
            self.read |= dict.fromkeys(files - self.read.keys(), time.monotonic())

    def note_memory(self) -> None:
        self.require_alive()
        status = Path(f"/proc/{self.follower.pid}/status").read_text()
        self.memory += [int(found) * 1024 for found in re.findall(r"VmRSS:\s*(\d+)", status)]

    def run(self, files: int, kills: int) -> Figures:
        killed = Event()
        with ThreadPoolExecutor() as pool:
            try:
                feeding = pool.submit(self.feed, files, lambda: not killed.is_set())
                watching = pool.submit(self.watch)
                self.kill(kills, files * FILE_SECONDS / 2)
                killed.set()
                while not feeding.done():
                    self.note_memory()
                    time.sleep(FILE_SECONDS)
                feeding.result()
                # Once it has loaded this one, the last follower is surely ready for a signal.
                self.deliver(len(self.delivered))

                def has_caught_up() -> bool:
                    self.note_memory()
                    return watching.done() or len(self.delivered) - 1 in self.read

                wait_for(has_caught_up, pause=FILE_SECONDS)
                self.follower.send_signal(signal.SIGTERM)
                _, status, usage = os.wait4(self.follower.pid, 0)
                self.follower.returncode = os.waitstatus_to_exitcode(status)
            finally:
                self.over.set()
                self.follower.kill()
                self.follower.wait()
        watching.result()
        if self.follower.returncode != 0:
            self.require_alive()
        return self.figures(kills, usage.ru_utime + usage.ru_stime)

    def figures(self, kills: int, cpu_seconds: float) -> Figures:
        every = range(len(self.delivered) * ROWS)
        wanted = Counter((each, each % ROWS == ROWS - 1) for each in every)
        found = Counter((each, False) for each in self.ids(self.view("feed")))
        found.update((each, True) for each in self.ids(self.view("feed_quarantine")))
        waits = sorted(at - self.delivered[number] for number, at in self.read.items())
        fifth = max(len(self.memory) // 5, 1)
        return Figures(
            kills=kills,
            rows_lost=(wanted - found).total(),
            rows_doubled=(found - wanted).total(),
            median_seconds=statistics.median(waits),
            p95_seconds=waits[len(waits) * 95 // 100],
            early_bytes=statistics.median(self.memory[: 2 * fifth][-fifth:]),
            late_bytes=statistics.median(self.memory[-fifth:]),
            cpu_seconds=cpu_seconds,
        )


def main(program: str, files: str, kills: str) -> dict[str, Any]:
    return asdict(Feed(Path(program), Path.cwd(), seed="1").run(int(files), int(kills)))


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
