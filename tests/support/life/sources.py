"""Where a sink's rows come from.

A source has `location`, for `--source`, and `log`: every row that it has offered, in order, with
None in the place of one that has been erased. An append table is a source too (see sinks.py).
"""

import os
import time

MINUTE = 60


class Landing:
    """A folder of CSV files, whose names have numbers without padding."""

    def __init__(self, folder):
        self.location = folder
        self.log = []
        self.files = []
        self.clock = time.time() - 100_000 * MINUTE
        folder.mkdir()

    def deliver(self, delivery):
        lines = [delivery.columns, *(row.values() for row in delivery.rows)]
        text = "".join(
            ",".join("" if value is None else str(value) for value in line) + "\n" for line in lines
        )
        self.log += delivery.rows
        path = self.location / f"changes-{len(self.files) + 1}.csv"
        self.files.append((path, len(self.log)))
        self.write(path, text)

    def deliver_again(self, index, rows_taken):
        """Only a file that every sink has taken: its new time would contradict its name."""
        path, end = self.files[index]
        if end <= rows_taken:
            self.write(path, path.read_text())

    def write(self, path, text):
        self.clock += MINUTE
        path.write_text(text)
        os.utime(path, (self.clock, self.clock))
