"""A table under test: where its files lie, and how `lakepact run` loads it."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tests.interop.columns import Column
from tests.support.cli import lakepact

STORAGE = "metadata.iceberg.storage"


@dataclass
class Table:
    folder: Path
    columns: list[Column]
    partition_keys: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)
    database: str = "shop"
    name: str = "items"
    periods: dict[str, str] = field(default_factory=dict)

    @property
    def identifier(self):
        return f"{self.database}.{self.name}"

    @property
    def warehouse(self):
        return self.folder / "warehouse"

    @property
    def root(self):
        return self.warehouse / f"{self.database}.db" / self.name

    @property
    def storage(self):
        return self.options.get(STORAGE, "hadoop-catalog")

    @property
    def view(self):
        """The folder that holds the Iceberg `metadata` folder."""
        if self.storage == "table-location":
            return self.root
        return self.warehouse / "iceberg" / self.database / self.name

    @property
    def quarantine(self):
        return replace(self, name=f"{self.name}_quarantine", columns=[], partition_keys=[])

    def load(self, rows, *flags):
        """Runs the contract on `rows`, which are given as readers should find them."""
        source = self.folder / "source.parquet"
        arrays = {
            column.name: pa.array(
                [column.to_source(row[column.name]) for row in rows], column.arrow
            )
            for column in self.columns
        }
        pq.write_table(pa.table(arrays), source)
        return self.run(source, *flags)

    def run(self, source, *flags):
        contract = self.folder / "items.odcs.yaml"
        contract.write_text(json.dumps(self._contract(), indent=1))
        options = [part for item in self.options.items() for part in ("--option", "=".join(item))]
        return lakepact(
            *("run", "--contract", contract, "--source", source, "--format", "json"),
            *("--warehouse", self.warehouse, "--table", self.identifier, *options, *flags),
        ).report

    def metadata_file(self):
        version = (self.view / "metadata/version-hint.text").read_text()
        return self.view / f"metadata/v{version}.metadata.json"

    def metadata(self):
        return json.loads(self.metadata_file().read_text())

    def manifest_list(self):
        """The current Iceberg snapshot's manifest list."""
        metadata = self.metadata()
        snapshots = {snapshot["snapshot-id"]: snapshot for snapshot in metadata["snapshots"]}
        location = snapshots[metadata["current-snapshot-id"]]["manifest-list"]
        return Path(location.removeprefix("file://"))

    def _contract(self):
        properties = [{"name": column.name, **column.odcs} for column in self.columns]
        for entry in properties:
            if entry["name"] in self.partition_keys:
                position = self.partition_keys.index(entry["name"]) + 1
                entry.update(partitioned=True, partitionKeyPosition=position)
            if period := self.periods.get(entry["name"]):
                entry["customProperties"] = [
                    {"property": "lakepact.partitionPeriod", "value": period}
                ]
        return {
            "apiVersion": "v3.2.0",
            "kind": "DataContract",
            "id": "interop",
            "version": "1.0.0",
            "status": "active",
            "schema": [{"name": self.name, "properties": properties}],
        }
