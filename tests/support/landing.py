"""A project whose source is a folder in which files arrive."""

import json
import os
import time

from tests.support.cli import lakepact
from tests.support.project import Project, column

INCREMENTAL = ("--load-mode", "incremental")
OVERWRITE = ("--strategy", "overwrite")


def rows(day, ids, amount=1):
    """Lines for `Shop.drop`."""
    return [f"{each},{day},{amount}" for each in ids]


class Shop(Project):
    """Its contract has the columns id, day and amount."""

    def allow(self, maximum, partitioned=False, keyed=False):
        day = {"partitioned": True, "partitionKeyPosition": 1} if partitioned else {}
        return self.define(
            column("id", "integer", **({"primaryKey": True} if keyed else {})),
            column("day", **day),
            column("amount", "integer", options={"maximum": maximum}),
        )

    def drop(self, name, *lines):
        return self.put(name, "".join(f"{line}\n" for line in ["id,day,amount", *lines]))

    def put(self, name, content):
        self.file(f"in/{name}", content)
        self.source = self.folder / "in"
        return self

    def extend(self, name, content):
        with (self.folder / "in" / name).open("ab") as file:
            file.write(content if isinstance(content, bytes) else content.encode())
        return self

    def age(self, name, seconds=120):
        then = time.time() - seconds
        os.utime(self.folder / "in" / name, (then, then))
        return self

    def give(self, *lines):
        """Makes one file outside the folder the source."""
        return self.csv("id,day,amount", *lines)

    def load(self, *flags, **options):
        return self.run(*INCREMENTAL, *flags, **options)

    def replay(self, *flags, **options):
        place = ["--contract", self.contract, "--warehouse", self.warehouse]
        return lakepact("run", *place, "--replay", "--format", "json", *flags, **options)

    def table(self, command, *flags, name="t", **options):
        place = ["--warehouse", self.warehouse, "--format", "json"]
        return lakepact("table", command, name, *flags, *place, **options)

    def write(self, *flags, **options):
        return self.table("write", "--source", self.source, *flags, **options)

    def values(self, name, table="t"):
        """One column, in the order of the ids."""
        query = f"SELECT {name} FROM {table} ORDER BY id, 1"
        result = lakepact("query", query, "--warehouse", self.warehouse, "--format", "jsonl")
        return [json.loads(line)[name] for line in result.stdout.splitlines()]

    def ids(self, table="t"):
        return self.values("id", table)
