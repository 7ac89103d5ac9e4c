"""Gives the same runs to Spark and to the command line, each with a warehouse, and compares."""

import json
import re
import time
from decimal import Decimal
from difflib import unified_diff
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from pyiceberg.table import StaticTable

from tests.interop.rows import assert_same_rows, from_arrow
from tests.support import queries
from tests.support.cli import lakepact
from tests.support.project import Project, column

SPLIT_SIZE = 24 << 10
ALL_ROWS = "SELECT * FROM input"
# The end of the name of a file that stands in for a DataFrame.
WHOLE = "-frame.parquet"
KEY = {"primaryKey": True, "required": True}
HASH = {"property": "lakepact.masking", "value": "hash"}
REGION = column("region", partitioned=True, **KEY)
COLUMNS = [
    column("id", "integer", **KEY),
    column("email", options={"format": "email"}, classification="PII", customProperties=[HASH]),
    column("phone", classification="PII"),
    column("amount", "number", physicalType="DECIMAL(10, 2)", options={"minimum": 0}),
    column("day", "date"),
    column("note", quality=[{"metric": "nullValues", "unit": "percent", "mustBeLessThan": 50}]),
]
QUERY = {"id": "total", "type": "sql", "query": "SELECT sum(amount) FROM t", "mustBeGreaterThan": 0}


def orders(ids, version=1, regions=("north", "south", "west")):
    """About 3% of them break a rule or a cast, in other rows for each version."""
    ids = list(ids)
    return pa.table(
        {
            "id": ids,
            "region": [regions[i % len(regions)] for i in ids],
            "email": ["nobody" if i % 97 == version else f"user{i}@example.com" for i in ids],
            "phone": [f"555-{i:07}" for i in ids],
            "amount": pa.array(
                [Decimal(-1 if i % 89 == version else i * version) / 4 for i in ids],
                pa.decimal128(10, 2),
            ),
            "day": ["never" if i % 101 == version else f"2026-03-{1 + i % 28:02}" for i in ids],
            "note": [None if i % 4 == 0 else f'version {version},\n"{i}"' for i in ids],
        }
    )


def view_rows(metadata):
    return from_arrow(StaticTable.from_metadata(metadata).scan().to_arrow()) if metadata else []


def stray_files(root, metadata):
    """The data files in a table's folder that no snapshot has, and what is left of its ledgers."""
    view = StaticTable.from_metadata(metadata)
    known = {
        Path(task.file.file_path).name
        for snapshot in view.snapshots()
        for task in view.scan(snapshot_id=snapshot.snapshot_id).plan_files()
    }
    stored = [*root.glob("**/bucket-*/*"), *root.glob("lakepact/pending/*")]
    return [path for path in stored if path.name not in known]


class Twins(Project):
    def __init__(self, folder, spark):
        super().__init__(folder)
        self._spark = spark
        self._count = 0
        self.define(REGION, *COLUMNS, quality=[QUERY])

    def give(self, kind, rows):
        """Makes the rows the next run's source: `parquet`, `files` of two formats, a `frame`, or a
        `paimon` or `iceberg` table."""
        self._count += 1
        self._sql = None
        name, half = f"input-{self._count}", len(rows) // 2
        self._paths = self._local_paths = [f"{name}-a.parquet", f"{name}-b.parquet"]
        pq.write_table(rows[:half], self.folder / self._paths[0], row_group_size=500)
        pq.write_table(rows[half:], self.folder / self._paths[1])
        if kind == "files":
            self._paths[1] = f"{name}-b.csv"
            pyarrow.csv.write_csv(rows[half:], self.folder / self._paths[1])
        elif kind == "frame":
            self._sql, self._local_paths = ALL_ROWS, [name + WHOLE]
            pq.write_table(rows, self.folder / self._local_paths[0])
        elif kind != "parquet":
            self._load_bronze(f"input{self._count}", view=kind == "iceberg")
        return self

    def give_path(self, path):
        self._sql, self._paths, self._local_paths = None, [path.name], [path.name]
        return self

    def _load_bronze(self, name, view):
        """A key table in which a later commit has superseded some rows."""
        for path in (*self._paths, self._paths[0]):
            lakepact(
                *("table", "write", name, "--warehouse", "bronze", "--source", path),
                *("--primary-key", "id", "--option", "write-only=true"),
                cwd=self.folder,
            )
        folder = "iceberg/default" if view else "default.db"
        self._paths = self._local_paths = [f"bronze/{folder}/{name}"]

    def through(self, sql):
        """Spark's DataFrame becomes this query of the view `input`."""
        self._sql = sql
        return self

    def on_spark(self, function="run", fault=None, environment=None, rival=None, **options):
        """`fault` is a kind and a step, as in spark_faults.py. `environment` is the driver's."""
        if fault:
            marks = self.folder / f"marks-{self._count}"
            marks.mkdir()
            fault = {"kind": fault[0], "step": fault[1], "marks": str(marks)}
        answer = self._spark.call(
            "execute",
            function=function,
            folder=str(self.folder),
            contract=self.contract.name,
            source=self._paths,
            options={"warehouse": "spark", "split_size": SPLIT_SIZE, **options},
            sql=self._sql,
            fault=fault,
            rival=rival,
            environment=environment or {},
        )
        assert not fault or (marks / "repeated").exists(), f"no task was repeated: {answer}"
        return answer

    def locally(self, function, options):
        flags = [part for path in self._local_paths for part in ("--source", path)]
        for name, value in options.items():
            flag = "--" + name.replace("_", "-")
            if name == "options":
                flags += [part for item in value.items() for part in ("--option", "=".join(item))]
            else:
                flags += [flag, value]
        command = [function, "--contract", self.contract.name, "--warehouse", "local", *flags]
        done = lakepact(*command, "--format", "json", cwd=self.folder, check=False)
        assert done.returncode in (0, 1), done.stderr
        return done.report

    def compare(self, function="run", fault=None, **options):
        """Runs both, and gives Spark's answer."""
        if function == "run":
            options.setdefault("run_id", f"run-{self._count}")
        answer = self.on_spark(function, fault, **options)
        assert "error" not in answer, answer["error"]
        found, expected = answer["report"], self.locally(function, options)
        differences = "\n".join(unified_diff(*map(self._comparable, (expected, found)), n=8))
        assert not differences, differences
        if found["committed"]:
            self._compare_table("t", "iceberg_metadata", found, expected)
            self._compare_table("t_quarantine", "quarantine_iceberg_metadata", found, expected)
        return answer

    def _comparable(self, report):
        # Spark reads other files or none, and writes more.
        report = report | dict.fromkeys(
            ("started_at", "duration_ms", "bytes_read", "bytes_written")
        )
        text = json.dumps(report, indent=1).replace("the DataFrame", self._local_paths[0])
        # More tasks make more files, which may bring a compaction and so another version.
        text = re.sub(r"v\d+\.metadata\.json", "", text)
        return text.replace(f"{self.folder}/spark/", f"{self.folder}/local/").splitlines()

    def _compare_table(self, name, key, found, expected):
        rows, wanted = view_rows(found[key]), view_rows(expected[key])
        for row in wanted:
            if row.get("_source", "").endswith(WHOLE):
                row["_source"] = "spark:dataframe"
        assert_same_rows(rows, wanted, f"in the view of {name}")
        if not found[key]:
            return
        digest = f"SELECT count(*), sum(hash(COLUMNS(c -> c != '_source')))::TEXT FROM {name}"
        ours, theirs = (queries.rows(self.folder / side, digest) for side in ("spark", "local"))
        assert ours == theirs, f"the Paimon table {name} differs"
        # A speculative attempt may still be removing its own.
        deadline = time.monotonic() + 30
        while stray := stray_files(self.folder / "spark/default.db" / name, found[key]):
            assert time.monotonic() < deadline, f"left behind: {stray}"
            time.sleep(0.2)
