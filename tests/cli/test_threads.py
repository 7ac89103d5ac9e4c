"""Inputs of many batches, so that every threaded step has work for several threads.

`make tsan` runs these under ThreadSanitizer.
"""

import json

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import accepted, column

FILES = 3
ROWS = 60_000
# The notes in Parquet files make the rows spill under this limit.
SMALL_MEMORY = ("--memory-limit", "64MiB")


def write_jsonl(rows, path):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows.to_pylist()))


WRITERS = {
    # Each row group fills a chunk of the sorter, so that threads sort at the same time.
    "parquet": lambda rows, path: pq.write_table(rows, path, row_group_size=7000),
    "csv": pyarrow.csv.write_csv,
    "jsonl": write_jsonl,
}


def orders(project, ids, kind="parquet", shift=0):
    """Every hundredth order has a negative amount. `shift` changes the days and the amounts."""
    project.source = project.folder / f"{kind}-{shift}"
    project.source.mkdir()
    for part in range(FILES):
        own = ids[part::FILES]
        rows = {
            "id": own,
            "day": [f"d{(n + shift) % 7}" for n in own],
            "email": [f"user{n}@example.com" for n in own],
            "note": [f"{n}." * (60 if kind == "parquet" else 1) for n in own],
            "amount": [-1 if n % 100 == 0 else n + shift for n in own],
        }
        WRITERS[kind](pa.table(rows), project.source / f"{part}.{kind}")
    return project


def define(project, partitioned, **asset):
    return project.define(
        column("id", "integer", primaryKey=True),
        column("day", partitioned=partitioned, required=True),
        column("email", classification="PII", logicalTypeOptions={"pattern": "^user[0-9]+@"}),
        column("note"),
        column("amount", "integer", logicalTypeOptions={"minimum": 0}),
        **asset,
    )


def table(project, command, *flags):
    where = ["--warehouse", project.warehouse, "--format", "json"]
    return lakepact("table", command, "t", *where, *flags).report


def totals(project, relation="t"):
    sql = f"SELECT count(*) AS n, sum(amount)::BIGINT AS total FROM {relation}"
    result = lakepact("query", sql, "--warehouse", project.warehouse, "--format", "jsonl")
    return tuple(result.report.values())


def good(ids):
    return [n for n in ids if n % 100 != 0]


@pytest.mark.parametrize("kind", WRITERS)
def test_an_append_table(project, kind):
    ids = good(range(ROWS))
    define(orders(project, range(ROWS), kind), partitioned=True)
    flags = ("--strategy", "append", *SMALL_MEMORY)
    assert project.run(*flags, "--run-id", "first").report["rows_quarantined"] == ROWS // 100
    assert project.run(*flags, "--run-id", "repeats").report["rows_accepted"] == 0
    flags += ("--skip-rule", "t.primaryKey.stored")
    view = project.run(*flags, "--run-id", "second").report["iceberg_metadata"]
    assert totals(project) == totals(project, f"iceberg('{view}')") == (2 * len(ids), 2 * sum(ids))
    assert table(project, "plan", "--filter", "day = 'd1'")["tasks"]
    assert table(project, "compact", "--full")["committed"]
    table(project, "delete", "--where", "id % 2 = 1")
    table(project, "expire", "--keep", "1", "--older-than", "0s")
    even = [n for n in ids if n % 2 == 0]
    assert totals(project) == (2 * len(even), 2 * sum(even))
    assert table(project, "verify")["ok"]


@pytest.mark.parametrize("partitioned", [False, True], ids=["in-place", "moving"])
def test_a_key_table(project, partitioned):
    define(project, partitioned)
    amounts = {}
    for shift, ids in enumerate([range(ROWS), range(0, 2 * ROWS, 4)]):
        flags = ("--option", "dynamic-bucket.target-row-num=10000", *SMALL_MEMORY)
        report = orders(project, ids, shift=shift).run(*flags).report
        amounts |= {n: n + shift for n in good(ids)}
    view = f"iceberg('{report['iceberg_metadata']}')"
    assert totals(project) == totals(project, view) == (len(amounts), sum(amounts.values()))
    table(project, "purge", "--where", "id < 50")
    table(project, "compact", "--full")
    kept = [amount for n, amount in amounts.items() if n >= 50]
    assert totals(project) == (len(kept), sum(kept))
    assert table(project, "verify")["ok"]


@pytest.mark.parametrize("kind", WRITERS)
def test_a_write_without_a_contract(project, kind):
    orders(project, range(ROWS), kind)
    table(project, "write", "--source", project.source, "--primary-key", "id", *SMALL_MEMORY)
    assert totals(project) == (ROWS, sum(good(range(ROWS))) - ROWS // 100)


def test_chunks_that_share_a_pass_over_a_large_hash_index(project):
    stored, changed = range(300_000), range(0, 400_000, 80)
    layout = ("--primary-key", "id", "--option", "dynamic-bucket.target-row-num=50000")
    project.parquet(id=stored, amount=[0] * len(stored), note=[""] * len(stored))
    table(project, "write", "--source", project.source, *layout)
    rows = {"id": changed, "amount": changed, "note": [f"{n:04000}" for n in changed]}
    pq.write_table(pa.table(rows), project.source, row_group_size=600)
    table(project, "write", "--source", project.source, *SMALL_MEMORY)
    assert totals(project) == (len({*stored, *changed}), sum(changed))


def test_a_sql_rule(project):
    query = "SELECT count(DISTINCT day) FROM {object}"
    define(project, partitioned=False, quality=[{"type": "sql", "query": query, "mustBe": 7}])
    assert orders(project, range(ROWS)).run().report["rows_accepted"] == len(good(range(ROWS)))


def test_transformations(project):
    fields = [{"name": name, "type": "long"} for name in ("id", "amount", "twice")]
    steps = [{"derive": {"field": "twice", "sql": "2 * amount"}}, {"filter": "amount >= 0"}]
    contract = {"version": "1.0.0", "info": {"table_name": "t"}, "model": {"fields": fields}}
    project.contract.write_text(yaml.safe_dump(contract | {"transformations": steps}))
    rows = accepted(orders(project, range(ROWS)).run().report)
    assert sum(row["twice"] for row in rows) == 2 * sum(good(range(ROWS)))
