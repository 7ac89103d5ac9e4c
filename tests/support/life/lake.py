"""The commands of one life, and what readers find in its warehouse."""

import json
import shlex
import subprocess
import time
from collections import Counter
from datetime import date

import pyarrow.parquet as pq
import yaml

from tests.support.cli import PROGRAM, lakepact
from tests.support.project import iceberg_rows

OPTIONS = [
    "commit.timeout=1 ms",
    "lakepact.upkeep.grace-period=0 s",
    "lakepact.upkeep.max-snapshots=2",
    "lakepact.upkeep.leftover-age=2 s",
]


def canonical(rows):
    """Rows as a multiset. A null is the same as a column that the table has yet to gain."""
    return Counter(
        tuple(
            (name, str(value) if isinstance(value, date) else value)
            for name, value in sorted(row.items())
            if value is not None
        )
        for row in rows
    )


class Lake:
    def __init__(self, folder):
        self.folder = folder
        self.warehouse = folder / "warehouse"
        self.diary = []
        # The metadata file of each table's Iceberg view.
        self.views = {}
        self.seconds_of_last_command = 0

    def define(self, name, contract):
        (self.folder / f"{name}.odcs.yaml").write_text(yaml.safe_dump(contract, sort_keys=False))

    def arguments(self, command):
        return [*map(str, command), "--warehouse", str(self.warehouse), "--format", "json"]

    def spare_no_writer(self, name):
        """A quarantine has the default time for a commit, in which a killed run's files stay."""
        quarantine = f"{name}_quarantine"
        if any((self.warehouse / "default.db" / quarantine).glob("schema/schema-*")):
            lakepact(
                *self.arguments(["table", "alter", quarantine, "--set", "commit.timeout=1 ms"])
            )

    def do(self, name, command):
        if "purge" in command:
            self.spare_no_writer(name)
        self.diary.append(shlex.join(["lakepact", *self.arguments(command)]))
        start = time.monotonic()
        report = lakepact(*self.arguments(command)).report
        self.seconds_of_last_command = time.monotonic() - start
        if "maintain" in command:
            report = report["tables"][0]
        self.views[name] = report.get("iceberg_metadata") or self.views.get(name)

    def kill(self, command, share):
        """Starts a command, and kills it after this share of the time that the last one took."""
        arguments = [str(PROGRAM), *self.arguments(command)]
        self.diary.append(f"{shlex.join(arguments)}  # killed")
        quiet = subprocess.DEVNULL
        with subprocess.Popen(arguments, stdout=quiet, stderr=quiet) as process:
            time.sleep(self.seconds_of_last_command * share)
            process.kill()

    def run(self, name, *flags):
        """With no time for a commit, expiry and purges need not wait for other writers.

        Each commit then expires all but the last two snapshots, and soon removes leftovers.
        """
        contract = self.folder / f"{name}.odcs.yaml"
        options = [word for option in OPTIONS for word in ("--option", option)]
        return ["run", "--contract", contract, *options, *flags]

    def oldest_snapshot(self, name):
        files = (self.warehouse / "default.db" / name).glob("snapshot/snapshot-*")
        return min((int(file.name.removeprefix("snapshot-")) for file in files), default=1)

    def read(self, names):
        """The rows of these tables, from one query."""
        rows = {name: [] for name in names}
        sql = " UNION ALL ".join(
            f"SELECT '{n}' AS name, to_json(t) AS row FROM {n} t" for n in names
        )
        found = lakepact("query", sql, "--warehouse", self.warehouse, "--format", "jsonl")
        for line in map(json.loads, found.stdout.splitlines()):
            rows[line["name"]].append(json.loads(line["row"]))
        return {name: canonical(each) for name, each in rows.items()}

    def read_view(self, name):
        return canonical(iceberg_rows(self.views[name]))

    def files_holding(self, name, column, value):
        """The data files of a table and of its quarantine, live or not, that have the value."""
        return [
            path
            for table in (name, f"{name}_quarantine")
            for path in (self.warehouse / "default.db" / table).glob("**/bucket-*/*.parquet")
            if str(value) in map(str, pq.ParquetFile(path).read([column])[column].to_pylist())
        ]
