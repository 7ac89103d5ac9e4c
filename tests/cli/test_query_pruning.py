"""A query's filters skip files, and never change its result. DuckDB is the oracle."""

import random
import shutil
from datetime import UTC, date, datetime
from decimal import Decimal
from math import nan

import duckdb
import pyarrow as pa
import pytest

from tests.support.project import Project, column
from tests.support.queries import query, rows

# Each row has a partition, and so a file, of its own.
DATA = pa.table(
    {
        "id": [1, 2, 3, 4],
        "n": [1, 2, 2**53 + 1, None],
        "x": [0.1, -0.0, nan, None],
        "price": pa.array([*map(Decimal, ["1.50", "2.00", "15.00"]), None], pa.decimal128(9, 2)),
        "name": ["01", "apple", "Banana", None],
        "day": [date(2024, 1, 1), date(2024, 1, 2), date(2024, 2, 1), None],
        "seen": [*(datetime(2024, 1, day, 12, tzinfo=UTC) for day in (1, 2, 3)), None],
        "flag": [True, False, False, None],
    }
)
SOURCES = pytest.mark.parametrize("source", ["t", "iceberg('{}/iceberg/default/t')"])


def load(folder):
    project = Project(folder).define(
        column("id", "integer", partitioned=True, partitionKeyPosition=1),
        column("n", "integer"),
        column("x", "number", options={"format": "f64"}),
        column("price", "number", physicalType="DECIMAL(9,2)"),
        column("name"),
        column("day", "date"),
        column("seen", "timestamp", options={"timezone": True}),
        column("flag", "boolean"),
    )
    project.parquet(**dict(zip(DATA.column_names, DATA.columns, strict=True))).run()
    return project.warehouse


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return load(tmp_path_factory.mktemp("lake"))


def together(queries):
    """One query, which says for each of `queries` what its column `id` holds."""
    parts = (f"SELECT {n} AS query, id FROM ({each})" for n, each in enumerate(queries))
    return " UNION ALL ".join(parts) + " ORDER BY ALL"


def assert_like_duckdb(lake, queries):
    oracle = duckdb.connect(config={"autoinstall_known_extensions": False})
    oracle.execute("SET TimeZone = 'UTC'; CREATE TABLE t AS FROM DATA")
    ours = [query.replace("{t}", source) for query, source in queries]
    theirs = [query.replace("{t}", "t") for query, _ in queries]
    found = [(theirs[row["query"]], row["id"]) for row in rows(lake, together(ours))]
    assert found == [(theirs[n], id) for n, id in oracle.execute(together(theirs)).fetchall()]


ONLY_FIRST = [
    "id = 1",
    "2 > ID",
    "u.n <= 1",
    "n = '1'",
    "n IN (1, 7)",
    "id NOT IN (2, 3, 4)",
    "NOT (n > 1 OR n < 0)",
    "x = 1e-1",
    "price = 1.5",
    "price < 2 AND length(name) > 0",
    "name LIKE '0_'",
    "starts_with(name, '0') OR id = -1",
    "day < '2024-01-02'",
    "seen < DATE '2024-01-01' + INTERVAL 1 DAY + INTERVAL 1 HOUR AND id = 1",
    "seen <= '2024-01-01 13:00:00+01'",
    "seen::DATE = '2024-01-01'",
    "CAST(seen AS DATE) <= DATE '2024-01-01'",
    "seen::DATE IN ('2024-01-01', '1969-12-31')",
    "NOT seen::DATE > '2024-01-01'",
    "seen::DATE BETWEEN '2023-12-01' AND '2024-01-01'",
    "flag",
    "name IS NOT NULL AND id NOT BETWEEN 2 AND 3",
]


@SOURCES
def test_filters_skip_files(tmp_path, source):
    lake = load(tmp_path)
    source = source.format(lake)
    # The view has no value counts, which Iceberg needs to rule out the file of nulls.
    for partition in (2, 3, 4) if source == "t" else (2, 3):
        shutil.rmtree(lake / f"default.db/t/id={partition}")
    assert "id=" in query(lake, f"FROM {source}", check=2).stderr
    # A file of NaN has no bounds.
    conditions = [each + " AND id <> 3" * each.startswith("x") for each in ONLY_FIRST]
    queries = [f"FROM {source} u WHERE {each}" for each in conditions]
    queries += [
        f"SELECT a.id FROM {source} a, {source} b WHERE a.id = 1 AND b.n = 1",
        f"SELECT a.id FROM {source} a LEFT JOIN range(2) ON range = id WHERE n = 1",
        f"SELECT (SELECT max(id) FROM {source} WHERE n = 1) AS id",
    ]
    assert rows(lake, together(queries)) == [{"query": n, "id": 1} for n in range(len(queries))]


def test_only_the_wanted_columns_are_read(tmp_path):
    # Checksums cover blocks of a file, so the damage lies far from the other column.
    project = Project(tmp_path).define(column("price", "integer"), column("name"))
    names = [random.Random(i).randbytes(20_000).hex() for i in range(16)]
    project.parquet(price=range(16), name=names).run()
    lake = project.warehouse
    [file] = lake.glob("default.db/t/bucket-0/*")
    with file.open("r+b") as data:
        data.seek(file.stat().st_size // 2)
        data.write(b"\xff" * 100)
    assert rows(lake, "SELECT max(price) AS top FROM t") == [{"top": 15}]
    assert file.name in query(lake, "SELECT max(name) FROM t", check=2).stderr


TRICKY = [
    "n = 9007199254740992e0",
    "n < 1.5",
    "n NOT IN (1, NULL) OR id = 4",
    "n IN (2.5, 2)",
    "n BETWEEN 0.5 AND 2",
    "n IS DISTINCT FROM 1",
    "(n = 1) IS NOT TRUE",
    "NOT (n = 1 AND length(name) = 9)",
    "NOT n IS NULL",
    "n IS NULL OR n <> 2",
    "x > 5",
    "x BETWEEN 0.05 AND 1e-1",
    "NOT x <= 5",
    "x = 'nan'",
    "x = 0",
    "x < 'nan'",
    "x::FLOAT = 0.1::FLOAT",
    "price > 1.499",
    "price = 15",
    "price::INT = 2",
    "name = 'banana' COLLATE NOCASE",
    "name ILIKE 'b%'",
    "name LIKE '%ple'",
    "name NOT LIKE 'a_'",
    "name >= 'a'",
    "day < TIMESTAMP '2024-01-01 12:00:00'",
    "day > DATE '2024-01-01' + 1",
    "seen > DATE '2024-01-02'",
    "seen::DATE >= '2024-01-02'",
    "seen::DATE <> '2024-01-02'",
    "seen::DATE NOT IN ('2024-01-02')",
    "seen::DATE NOT BETWEEN '2024-01-02' AND '2024-01-02'",
    "seen::DATE < 'infinity'",
    "seen::DATE < TIMESTAMP '2024-01-02 06:00:00'",
    "seen::DATE IS NULL",
    "day::DATE = '2024-01-02'",
    "NOT flag",
    "n",
    "n = id",
]


@SOURCES
def test_filters_keep_every_row_that_matches(lake, source):
    conditions = ONLY_FIRST + TRICKY
    queries = [(f"FROM {{t}} u WHERE {each}", source.format(lake)) for each in conditions]
    assert_like_duckdb(lake, queries)


def test_a_filter_reaches_only_the_table_that_it_is_about(lake):
    queries = [
        "SELECT a.id FROM t a LEFT JOIN t b ON a.id = b.id WHERE b.n IS NULL",
        "SELECT b.id FROM t a RIGHT JOIN t b ON a.id = b.id WHERE a.n IS NULL",
        "SELECT id FROM t a FULL JOIN t b USING (id) WHERE a.n IS NULL OR id = 1",
        "SELECT a.id FROM t a JOIN t b ON a.id = b.id + 1 WHERE b.n = 1",
        "SELECT a.id FROM t a ANTI JOIN t b ON a.id = b.id + 1 WHERE n = 2",
        "SELECT a.id FROM t a SEMI JOIN t b ON a.id = b.id + 1 WHERE n = 2",
        "SELECT a.id FROM t a ASOF JOIN t b ON a.id >= b.id WHERE b.id = 1",
        "SELECT count(*) AS id FROM range(4) POSITIONAL JOIN t b WHERE b.id IS NULL",
        "SELECT n AS id FROM t a(n, id) WHERE id = 9007199254740993",
        "SELECT id, id + 1 AS n FROM t WHERE n = 2",
        "SELECT id, id + 1 AS later FROM t WHERE later = 2",
        "FROM (SELECT id + 1 AS id FROM t) WHERE id = 2",
        "FROM (FROM t ORDER BY id LIMIT 1) WHERE id = 2",
        "FROM (SELECT id, row_number() OVER (ORDER BY id) AS r FROM t) WHERE id = 3 AND r = 3",
        "SELECT id FROM t, (SELECT {'n': 5} AS s) WHERE s.n = 5",
        "SELECT id FROM t o WHERE EXISTS (FROM t WHERE o.n = 1 AND id = 2)",
        "SELECT id FROM t WHERE id = 1 UNION ALL SELECT id FROM t",
    ]
    assert_like_duckdb(lake, [(each, "t") for each in queries])
