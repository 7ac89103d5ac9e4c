"""A folder with a contract, data and a warehouse, for tests of the command line."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import yaml
from pyiceberg.table import StaticTable

from tests.support.cli import ROOT, lakepact

CASES = ROOT / "tests/cases"
ATTEMPTS = "lakepact/attempts"


def column(name, logical_type="string", **keys):
    """One ODCS property. `options` stands for logicalTypeOptions."""
    if "options" in keys:
        keys["logicalTypeOptions"] = keys.pop("options")
    return {"name": name, "logicalType": logical_type, **keys}


def iceberg_rows(metadata, order_by=None):
    """The rows of a view as PyIceberg reads them, by the first column unless told otherwise."""
    table = StaticTable.from_metadata(metadata).scan().to_arrow()
    return table.sort_by(order_by or table.column_names[0]).to_pylist()


def accepted(report):
    return iceberg_rows(report["iceberg_metadata"])


def quarantined(report):
    metadata = report["quarantine_iceberg_metadata"]
    return iceberg_rows(metadata, "_row") if metadata else []


def errors_by_row(report):
    return {row["_row"]: row["_errors"] for row in quarantined(report)}


def rule(report, name):
    (found,) = (each for each in report["rules"] if each["name"] == name)
    return found


def tree(folder):
    """Every file under a folder, with its bytes, but for the notes of blocked and failed runs."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if not path.match(f"{ATTEMPTS}/*")}


def has_only_attempts(warehouse):
    """Whether runs have left nothing in a warehouse but their notes, not even an empty folder."""
    notes = list(warehouse.glob(f"*/*/{ATTEMPTS}/*"))
    return set(warehouse.rglob("*")) <= {each for note in notes for each in (note, *note.parents)}


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.warehouse = folder / "warehouse"
        self.contract = folder / "contract.odcs.yaml"
        self.source = None

    def define(self, *properties, **asset):
        document = {
            "apiVersion": "v3.2.0",
            "kind": "DataContract",
            "id": "test",
            "version": "1.0.0",
            "status": "active",
            "schema": [{"name": "t", "properties": list(properties), **asset}],
        }
        self.contract.write_text(yaml.safe_dump(document, sort_keys=False, allow_unicode=True))
        return self

    def file(self, name, content):
        self.source = self.folder / name
        self.source.parent.mkdir(parents=True, exist_ok=True)
        self.source.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def csv(self, *lines):
        return self.file("data.csv", "".join(line + "\n" for line in lines))

    def jsonl(self, *records):
        return self.file("data.jsonl", "".join(json.dumps(each) + "\n" for each in records))

    def parquet(self, **columns):
        self.source = self.folder / "data.parquet"
        pq.write_table(pa.table(columns), self.source)
        return self

    def arguments(self, command):
        target = ["--warehouse", self.warehouse] if command == "run" else []
        return [command, "--contract", self.contract, "--source", self.source, *target]

    def check(self, *flags, **options):
        return lakepact(*self.arguments("check"), "--format", "json", *flags, **options)

    def run(self, *flags, **options):
        return lakepact(*self.arguments("run"), "--format", "json", *flags, **options)
