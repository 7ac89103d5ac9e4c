"""A table `bronze`, and a table `silver` that loads from it."""

import json
import shutil

import yaml

from tests.support.cli import lakepact
from tests.support.tables import NO_DEADLINE

INCREMENTAL = ("--load-mode", "incremental")
FIELDS = [
    {"name": "id", "type": "long", "required": True},
    {"name": "v", "type": "long"},
    {"name": "day", "type": "long"},
]


class Medallion:
    """Rows are `(id, v)` or `(id, v, day)`."""

    def __init__(self, folder):
        self.folder = folder
        self.warehouse = folder / "warehouse"
        self.source = "table:bronze"
        self.files = 0
        self.define("bronze", "append").define("silver", "merge")

    def define(self, name, strategy, *, fields=FIELDS, key=("id",), most=None, how=None, **more):
        """Writes a LakeLogic contract. `most` bounds `v`, and `how` adds to its materialization."""
        contract = {
            "version": "1.0.0",
            "dataset": name,
            "model": {"fields": fields},
            "materialization": {"strategy": strategy, **(how or {})},
            **more,
        }
        if strategy != "append":
            contract["primary_key"] = list(key)
        if strategy == "scd2":
            contract["materialization"]["scd2"] = {"track_columns": ["v"]}
            contract["materialization"]["unknown_member"] = {"enabled": False}
        if most is not None:
            contract["quality"] = {"row_rules": [{"name": "small", "sql": f"v <= {most}"}]}
        (self.folder / f"{name}.yaml").write_text(yaml.safe_dump(contract))
        return self

    def call(self, *words, **options):
        return lakepact(*words, "--warehouse", self.warehouse, **options)

    def run(self, name, *flags, **options):
        contract = ["--contract", self.folder / f"{name}.yaml", "--table", name]
        return self.call("run", *contract, "--format", "json", *flags, **options)

    def file(self, rows, header="id,v,day"):
        self.files += 1
        path = self.folder / f"{self.files:03}.csv"
        lines = [",".join(map(str, row if len(row) > 2 else (*row, 1))) for row in rows]
        path.write_text("\n".join([header, *lines, ""]))
        return path

    def deliver(self, *files, flags=(), header="id,v,day"):
        """Loads bronze from these lists of rows, in one run."""
        sources = [word for rows in files for word in ("--source", self.file(rows, header))]
        is_new = not (self.warehouse / "default.db/bronze").exists()
        options = ["--option", NO_DEADLINE] if is_new else []
        return self.run("bronze", *sources, *options, *flags).report

    def promote(self, *flags, **options):
        return self.run("silver", "--source", self.source, *INCREMENTAL, *flags, **options)

    def replay(self, **options):
        return self.run("silver", "--replay", **options)

    def bronze(self, command, *flags):
        return self.call("table", command, "bronze", *flags)

    def upkeep(self, steps):
        """Takes words such as `compact expire`. A purge is of the key 99, a release of silver."""
        flags = {"compact": ["--full"], "expire": ["--keep", "1"], "purge": ["--where", "id = 99"]}
        for step in steps.split():
            if step == "release":
                shutil.rmtree(self.warehouse / "default.db/bronze/lakepact/readers")
            else:
                self.bronze(step, *flags[step])

    def rows(self, columns="id, v", table="silver"):
        query = f"SELECT {columns} FROM {table} ORDER BY ALL"
        lines = self.call("query", query, "--format", "jsonl").stdout.splitlines()
        return [tuple(json.loads(line).values()) for line in lines]
