"""Query engines, set up as docs/guides/engines says, follow tables from commit to commit.

The first three tests are the walkthroughs of Paimon's "Iceberg Compatibility" page, with its rows.
"""

from functools import cache

import pytest

from peers.install import PeerError
from tests.interop.columns import BY_NAME, EVERY_TYPE, ID, make_rows
from tests.interop.rows import assert_same_rows
from tests.interop.tables import Table
from tests.support.cli import ROOT, lakepact

EXAMPLES = ROOT / "examples/walkthroughs"


class Lake:
    """A warehouse, and one engine that stays attached to it."""

    def __init__(self, engine, folder):
        self.select = engine.select
        self._folder = folder
        self._warehouse = folder / "warehouse"
        (self._warehouse / "iceberg").mkdir(parents=True)
        self._options = engine.attach(self._warehouse)

    def load_example(self, name, step, table=None, options=None):
        pairs = (self._options | (options or {})).items()
        lakepact(
            *("run", "--contract", EXAMPLES / f"{name}.odcs.yaml"),
            *("--source", EXAMPLES / f"{name}-{step}.csv", "--warehouse", self._warehouse),
            *(("--table", f"default.{table}") if table else ()),
            *(part for pair in pairs for part in ("--option", "=".join(pair))),
        )

    def table(self, name, columns, partition_keys=()):
        return Table(self._folder, columns, list(partition_keys), self._options, "default", name)

    def expect(self, table, condition, columns, *rows):
        expected = [dict(zip(columns, row, strict=True)) for row in rows]
        assert_same_rows(self.select(table, condition), expected, f"in {table} where {condition}")


@pytest.fixture(scope="module")
def lake_of(tmp_path_factory):
    return cache(lambda engine: Lake(engine, tmp_path_factory.mktemp("lake")))


@pytest.fixture
def lake(engine, lake_of):
    return lake_of(engine)


def test_cities(lake):
    query = ("cities", "country = 'germany'", ["country", "name"])
    first = [("germany", "berlin"), ("germany", "hamburg")]
    lake.load_example("cities", 1)
    lake.expect(*query, *first)
    lake.load_example("cities", 2)
    lake.expect(*query, *first, ("germany", "munich"))


ORDER = ["order_id", "status", "payment"]


def test_orders(lake):
    query = ("orders", "status = 'COMPLETED'", ORDER)
    options = {"compaction.optimization-interval": "1ms"}
    lake.load_example("orders", 1, options=options)
    lake.expect(*query, (2, "COMPLETED", 200.0))
    lake.load_example("orders", 2, options=options)
    lake.expect(*query, (1, "COMPLETED", 100.0), (2, "COMPLETED", 200.0))


def test_animals(lake):
    query = ("animals", "kind = 'mammal'", ["kind", "name"])
    first = [("mammal", "cat"), ("mammal", "dog")]
    lake.load_example("animals", 1)
    lake.expect(*query, *first)
    lake.load_example("animals", 2)
    lake.expect(*query, *first, ("mammal", "whale"))


@pytest.mark.parametrize("version", ["2", "3"])
def test_an_upsert_shows_at_once_without_compaction(lake, version, known_limit):
    if version == "3":
        known_limit("reads no format version 3")
    name = f"upserts_v{version}"
    options = {"write-only": "true", "metadata.iceberg.format-version": version}
    query = (name, "order_id > 0", ORDER)
    untouched = [(2, "COMPLETED", 200.0), (3, "SUBMITTED", None)]
    lake.load_example("orders", 1, name, options)
    lake.expect(*query, (1, "SUBMITTED", None), *untouched)
    lake.load_example("orders", 2, name, options)
    lake.expect(*query, (1, "COMPLETED", 100.0), *untouched)
    lake.expect(name, "status = 'SUBMITTED'", ORDER, (3, "SUBMITTED", None))
    # The old row is still in its file, so the engine did apply a mask.
    view = lake.table(name, []).metadata()
    assert view["snapshots"][-1]["summary"]["total-position-deletes"] == "1"


def test_every_type(lake):
    rows = make_rows(EVERY_TYPE, range(24))
    lake.table("types", EVERY_TYPE).load(rows)
    assert_same_rows(lake.select("types"), rows)


def test_partitions_and_an_added_column(lake):
    columns = [ID, BY_NAME["i32"]]
    old = make_rows(columns, range(6))
    lake.table("growing", columns, ["i32"]).load(old)
    assert_same_rows(lake.select("growing"), old)

    columns.append(BY_NAME["decimal_9"])
    new = make_rows(columns, range(6, 12))
    lake.table("growing", columns, ["i32"]).load(new)
    rows = [{**row, "decimal_9": None} for row in old] + new
    assert_same_rows(lake.select("growing"), rows)
    assert_same_rows(lake.select("growing", "i32 = 100"), [rows[4], rows[10]])


def test_trino_is_kept_from_writing(trino, lake_of):
    lake = lake_of(trino)
    lake.load_example("animals", 1, "guarded")
    for statement in ("DELETE FROM", "DROP TABLE"):
        with pytest.raises(PeerError, match="Access Denied"):
            trino.sql(f"{statement} iceberg.default.guarded")
    assert len(lake.select("guarded")) == 4
