import datetime
import json
import os
import pickle
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import duckdb
import lakepact
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tests.python.scripts import CONTRACT, ORDERS
from tests.support.cli import lakepact as cli
from tests.support.project import accepted, column, errors_by_row, has_only_attempts, tree
from tests.support.workbooks import by_openpyxl

FORMS = {
    "table": lambda table: table,
    "batch": lambda table: table.to_batches()[0],
    "reader": lambda table: table.to_reader(max_chunksize=1),
    "slice": lambda table: pa.concat_tables([table, table]).combine_chunks().slice(len(table)),
    "polars": pl.from_arrow,
    "pandas": lambda table: table.to_pandas(),
    "duckdb": lambda table: duckdb.connect().from_arrow(table),
}


def numbers(*values):
    return pa.table({"id": pa.array(values, pa.int64())})


def timeless(report):
    times = r'"started_at": .*|"duration_ms": .*|timestamp=".*?" time=".*?"|\S+ s from .* UTC'
    return re.sub(times, "", report).strip()


@pytest.fixture
def contract(project):
    return project.define(column("id", "integer", required=True, options={"minimum": 0})).contract


def test_a_report_is_the_commands():
    report = pickle.loads(pickle.dumps(lakepact.check(CONTRACT, ORDERS)))
    command = ["check", "--contract", CONTRACT, "--source", ORDERS, "--format"]
    forms = {
        "json": json.dumps(report.to_dict(), indent=2),
        "text": report,
        "junit": report.to_junit(),
    }
    for form, ours in forms.items():
        assert timeless(str(ours)) == timeless(cli(*command, form, check=1).stdout)
    assert "known_status" in report.to_html()
    assert (report.passed, report.rows_read, report.rows_quarantined) == (False, 20, 4)
    with pytest.raises(lakepact.Error, match="known_status") as raised:
        report.raise_on_failure()
    assert raised.value.code == "not-passed"


@pytest.mark.parametrize("form", FORMS)
def test_each_library_is_a_source(project, form):
    project.define(
        column("id", "integer", required=True, unique=True, options={"minimum": 0}),
        column("name", options={"pattern": "^[a-z ]+$"}),
        column("secret", classification="PII"),
        column("kind", options={"maxLength": 3}),
        column("price", "number", physicalType="DECIMAL(9, 2)"),
        column("day", "date"),
        column("at", "timestamp"),
        column("ok", "boolean"),
        column("tags", "array", items={"logicalType": "string"}),
        column("place", "object", properties=[column("city")]),
        quality=[{"type": "sql", "query": "SELECT count(name) FROM {object}", "mustBe": 3}],
    )
    row = {
        "id": 1,
        "name": "longer than a view holds inline",
        "secret": "hidden",
        "kind": "abc",
        "price": Decimal("1.50"),
        "day": datetime.date(2024, 2, 29),
        "at": datetime.datetime(2024, 2, 29, 12, tzinfo=datetime.UTC),
        "ok": True,
        "tags": ["longer than a view holds inline", None],
        "place": {"city": "Tromsø, far in the north"},
    }
    empty = dict.fromkeys(row) | {"id": 2}
    table = pa.Table.from_pylist([row, empty, row | {"id": -3}, row | {"id": 4, "name": "X"}])
    table = table.set_column(3, "kind", table["kind"].dictionary_encode())

    report = lakepact.run(project.contract, FORMS[form](table), masks={"secret": "nullify"})

    report.raise_on_failure()
    assert accepted(report.to_dict()) == [row | {"secret": None}, empty]
    assert errors_by_row(report.to_dict()) == {3: ["id.minimum"], 4: ["name.pattern"]}


LONG = "longer than a view holds inline"
TEXTS = {"logicalType": "string"}


@pytest.mark.parametrize(
    ("kind", "keys", "values", "stored"),
    [
        ("string", {}, pl.Series([LONG] * 2, dtype=pl.Categorical).to_frame("v"), LONG),
        ("array", {"items": TEXTS}, pa.list_(pa.string_view(), 1), [LONG]),
        (
            "map",
            {"map": {"key": TEXTS, "value": TEXTS}},
            pa.map_(pa.string_view(), pa.string_view()),
            [(LONG, LONG)],
        ),
        ("object", {}, pa.json_(pa.string_view()), '{"a":1}'),
    ],
)
def test_views_at_any_depth(project, kind, keys, values, stored):
    project.define(column("id", "integer", options={"minimum": 1}), column("v", kind, **keys))
    if isinstance(values, pl.DataFrame):
        rows = values.with_row_index("id")
    else:
        rows = pa.table({"id": [0, 1], "v": pa.array([stored] * 2, values)})
    assert accepted(lakepact.run(project.contract, rows).to_dict()) == [{"id": 1, "v": stored}]


def test_a_stream_is_neither_copied_nor_kept(contract):
    before = pa.total_allocated_bytes()

    def batches(table):
        yield from table.to_batches()
        # Seen only if the batch above is still this memory.
        memoryview(table["id"].chunk(0).buffers()[1]).cast("q")[1] = -1

    def sees_the_change():
        table = numbers(5, 5)
        reader = pa.RecordBatchReader.from_batches(table.schema, batches(table))
        return lakepact.check(contract, reader).rows_quarantined == 1

    # A worker may check the batch before it is changed, but a copy would never show the change.
    assert any(sees_the_change() for _ in range(500))
    assert pa.total_allocated_bytes() == before


def test_a_generator_runs_on_the_callers_thread(contract):
    cursor = sqlite3.connect(":memory:").execute("VALUES (1), (2), (3)")
    batches = (numbers(*row).to_batches()[0] for row in cursor)
    reader = pa.RecordBatchReader.from_batches(numbers().schema, batches)
    assert lakepact.check(contract, reader).rows_accepted == 3


def test_a_stream_that_fails_commits_nothing(project, contract):
    def batches():
        yield from numbers(1).to_batches()
        raise ValueError("the feed is down")

    with pytest.raises(lakepact.Error, match="the feed is down"):
        lakepact.run(contract, pa.RecordBatchReader.from_batches(numbers().schema, batches()))
    assert has_only_attempts(project.warehouse)


def test_a_run_id_commits_once(project, contract):
    assert lakepact.run(contract, numbers(1, -2), run_id="monday").committed
    before = tree(project.warehouse)
    again = lakepact.run(contract, numbers(1, -2), run_id="monday")
    assert (again.committed, again.already_committed, again.rows_quarantined) == (False, True, 1)
    with pytest.raises(lakepact.Error, match="monday"):
        lakepact.run(contract, numbers(1, -3), run_id="monday")
    assert tree(project.warehouse) == before


def test_merge_and_overwrite(project):
    project.define(column("id", "integer", primaryKey=True), column("v"))
    lakepact.run(project.contract, pd.DataFrame({"id": [1, 2], "v": ["a", "b"]}))
    changes = pl.DataFrame({"id": [1, 2, 3], "v": ["a", "B", "c"], "op": ["D", "U", "I"]})
    merged = lakepact.run(project.contract, changes, op_column="op")
    assert accepted(merged.to_dict()) == [{"id": 2, "v": "B"}, {"id": 3, "v": "c"}]

    refused = lakepact.run(project.contract, changes.clear().drop("op"), strategy="overwrite")
    assert not refused.committed
    emptied = lakepact.run(
        project.contract, changes.clear().drop("op"), strategy="overwrite", allow_empty=True
    )
    assert accepted(emptied.to_dict()) == []


def test_options_reach_the_run(project):
    project.define(column("id", "integer", options={"minimum": "${LOW}"}))
    sources = [project.file(name, "id\n1\n7\n").source for name in ("a", os.fsdecode(b"\xff"))]
    options = {
        "variables": {"LOW": "5"},
        "source_format": "csv",
        "warehouse": project.folder / "lake",
        "table": "db.low",
        "options": {"file.compression": "snappy"},
        "memory_limit": "64MiB",
        "asset": None,
    }
    assert not lakepact.run(project.contract, sources, max_quarantined=49, **options).passed
    report = lakepact.run(project.contract, sources, max_quarantined=50, **options)
    assert (report.table, report.rows_accepted, report.published) == ("db.low", 2, True)
    described = lakepact.Table("db.low", warehouse="lake").describe()
    assert described["options"]["file.compression"] == "snappy"


def test_a_contracts_paths_stay_beside_it(project, monkeypatch):
    project.file("in/rows.csv", "id\n1\n")
    text = "version: 1.0.0\nmodel: {fields: [{name: id, type: int}]}\n"
    project.file("in/c.yaml", text + "source: {type: landing, path: rows.csv}\n")
    contract = lakepact.DataContract.from_yaml("in/c.yaml")
    monkeypatch.chdir("/")
    assert lakepact.check(contract).rows_accepted == 1


def test_an_input_that_does_not_fit_raises(contract):
    with pytest.raises(lakepact.ContractError, match='"id"'):
        lakepact.run(contract, pa.table({"other": [1]}))


def test_a_failure_carries_earlier_findings(project):
    project.define(column("id", "integer"), colour="red")
    with pytest.raises(lakepact.Error) as raised:
        lakepact.check(project.contract, "none.csv")
    assert raised.value.code == "not-found"
    assert [found.severity for found in raised.value.diagnostics] == ["warning", "error"]


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ({"source": []}, lakepact.Error, "empty list"),
        ({"source": {"id": [1]}}, TypeError, "__arrow_c_stream__"),
        ({"source": pl.LazyFrame({"id": [1]})}, TypeError, "LazyFrame"),
        ({"source": pa.chunked_array([[1]])}, lakepact.Error, "Arrow stream"),
        ({"source": "a\0b"}, lakepact.Error, "NUL"),
        ({"run_id": ""}, lakepact.Error, "run_id is empty"),
        ({"runid": "a"}, TypeError, "runid"),
        ({"strategy": "upsert"}, lakepact.Error, "upsert"),
        ({"memory_limit": 1024}, lakepact.Error, "memory_limit"),
        ({"max_quarantined": float("nan")}, lakepact.Error, "max_quarantined"),
        ({"allow_empty": "no"}, TypeError, "allow_empty"),
        ({"options": {"bucket": 4}}, TypeError, "bucket"),
    ],
)
def test_bad_arguments(project, contract, arguments, kind, words):
    with pytest.raises(kind, match=words):
        lakepact.run(contract, **{"source": numbers(1)} | arguments)
    assert has_only_attempts(project.warehouse)


def test_check_takes_no_option_of_run(contract):
    with pytest.raises(TypeError, match="run_id"):
        lakepact.check(contract, numbers(1), run_id="a")


def test_threads_write_one_table(contract):
    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(lambda n: lakepact.run(contract, numbers(n)), range(8)))
    assert len({report.snapshot_id for report in reports}) == 8
    assert sorted(pa.table(lakepact.Table("t"))["id"].to_pylist()) == list(range(8))


def test_keywords_say_how_a_text_file_is_written(project):
    project.define(column("city"), column("n", "number"), column("on", "date"))
    project.file("a.csv", "city!n!on\n!€!\nKöln!(1.250 €)!1.2.2024\nUlm!NA!NA\n".encode("cp1252"))
    report = lakepact.run(
        project.contract,
        project.source,
        encoding="cp1252",
        delimiter="!",
        header_row=1,
        skip_rows=[2],
        decimal=",",
        date_format="d.M.yyyy",
        null_values=["NA"],
        number_units=["€"],
        ledger_signs=True,
    )
    assert accepted(report.to_dict()) == [
        {"city": "Köln", "n": -1250, "on": datetime.date(2024, 2, 1)},
        {"city": "Ulm", "n": None, "on": None},
    ]
    with pytest.raises(TypeError, match="skip_rows takes a list"):
        lakepact.check(project.contract, project.source, skip_rows=2)


def test_a_keyword_chooses_the_sheet(project):
    sheets = {"Jan": [["id"], [1]], "Feb": [["id"], [2]]}
    project.define(column("id", "integer")).file("a.xlsx", by_openpyxl(sheets))
    report = lakepact.run(project.contract, project.source, sheet="Feb")
    assert accepted(report.to_dict()) == [{"id": 2}]
