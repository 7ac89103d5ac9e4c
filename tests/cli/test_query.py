"""`lakepact query`: its SQL, its output and its errors."""

import csv
import io
import json
import os
import pty
import signal
import subprocess
import time

import pyarrow as pa
import pytest

from tests.support.cli import PROGRAM, lakepact
from tests.support.project import Project, column
from tests.support.queries import query, rows

LONG = "FROM range(1000000000000)"


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    """`t` has two snapshots, the first tagged, and `Sales.Orders` has one."""
    project = Project(tmp_path_factory.mktemp("lake"))
    project.define(column("id", "integer"), column("name"))
    project.parquet(id=[1, 2], name=["a", None]).run()
    time.sleep(0.01)
    project.parquet(id=[3], name=["日本"]).run()
    project.parquet(id=[2, 3], name=["x", "y"]).run("--table", "Sales.Orders")
    table = project.warehouse / "default.db/t"
    (table / "tag").mkdir()
    (table / "tag/tag-first").write_bytes((table / "snapshot/snapshot-1").read_bytes())
    return project.warehouse


def ids(lake, sql, *flags):
    return sorted(row["id"] for row in rows(lake, sql, *flags))


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("FROM t", [1, 2, 3]),
        ("SELECT /* é */ t.id FROM default.t JOIN DEFAULT.T u USING (id);", [1, 2, 3]),
        ('SELECT default.t.id FROM "default".t', [1, 2, 3]),
        ("SELECT sales.orders.id FROM sales.orders", [2, 3]),
        ("SELECT x AS id FROM t AS u(x, y) WHERE y IS NULL", [2]),
        ("FROM t WHERE id IN (SELECT id FROM sales.orders)", [2, 3]),
        ("WITH t AS (SELECT id + 10 AS id FROM t) FROM t", [11, 12, 13]),
        ("WITH t AS MATERIALIZED (FROM t WHERE id > 2), u AS (FROM t) FROM u", [3]),
        ("FROM (WITH t AS (SELECT 7 AS id) FROM t) UNION ALL SELECT id FROM t", [1, 2, 3, 7]),
        (
            "WITH RECURSIVE t AS (SELECT max(id) AS id FROM t "
            "UNION ALL SELECT id + 1 FROM t WHERE id < 5) FROM t",
            [3, 4, 5],
        ),
        ("SELECT count(*) AS id FROM t, range(4)", [12]),
        ("SELECT a AS id FROM t PIVOT (sum(id) FOR name IN ('a'))", [1]),
        ("SELECT count(*) AS id FROM (SUMMARIZE t)", [2]),
    ],
)
def test_tables_are_found_wherever_sql_names_them(lake, sql, expected):
    assert ids(lake, sql) == expected


def test_the_warehouse_is_in_the_working_directory_by_default(lake):
    assert lakepact("query", "FROM t", cwd=lake.parent).stdout == (
        "id  name\n--  ----\n 1  a\n 2  NULL\n 3  日本\n(3 rows)\n"
    )


def test_time_travel(lake):
    first = json.loads((lake / "default.db/t/snapshot/snapshot-1").read_text())["timeMillis"]
    view = lake / "iceberg/default/t"
    for flags in (["--snapshot", 1], ["--tag", "first"], ["--as-of", first + 5]):
        assert ids(lake, "FROM t", *flags) == [1, 2]
    for source in (
        "t AT (VERSION => 1)",
        "t AT (VERSION => 'first')",
        f"t AT (TIMESTAMP => epoch_ms({first}))",
        f"iceberg('{view}', snapshot => 1)",
        f"iceberg('{view}', as_of => epoch_ms({first}))",
    ):
        assert ids(lake, f"FROM t EXCEPT FROM {source}") == [3]
    assert ids(lake, f"FROM iceberg('{view}')", "--snapshot", 1) == [1, 2]
    assert ids(lake, "FROM t AT (VERSION => 2) EXCEPT FROM t", "--snapshot", 1) == [3]
    failure = query(lake, "FROM t", "--as-of", first - 1, check=2)
    assert "the snapshots 1 to 2" in failure.stderr


VALUES = r"""
SELECT 'a,"b"' || chr(10) AS text, '' AS empty, NULL AS nothing, 1e3 / 3 AS float, 1.50 AS exact,
  'nan'::DOUBLE AS nan, '\x00a\x5C\xFF'::BLOB AS bytes, DATE '2024-02-29' AS day,
  TIMESTAMPTZ '2024-01-01 01:00:00.5+01' AS instant, INTERVAL 2 DAY AS span,
  [{'k': MAP {1: '\xFF'::BLOB}}, NULL] AS nested, 'b'::ENUM('a', 'b') AS choice, typeof(1e3) AS kind
"""
SPELLED = {
    "text": 'a,"b"\n',
    "empty": "",
    "nothing": None,
    "float": 1000 / 3,
    "exact": 1.5,
    "nan": "nan",
    "bytes": r"\x00a\x5C\xFF",
    "day": "2024-02-29",
    "instant": "2024-01-01T00:00:00.500000Z",
    "span": "2 days",
    "nested": [{"k": {"1": r"\xFF"}}, None],
    "choice": "b",
    "kind": "DOUBLE",
}


def test_json_lines_keep_types_and_repeated_names(lake):
    assert rows(lake, VALUES) == [SPELLED]
    assert rows(lake, "SELECT 1 AS a, 2 AS a, 3 AS a_1") == [{"a": 1, "a_2": 2, "a_1": 3}]


def test_csv_tells_null_from_empty_text(lake):
    text = query(lake, VALUES, "--format", "csv").stdout
    [row] = csv.DictReader(io.StringIO(text))
    assert (row["text"], row["exact"]) == (SPELLED["text"], "1.50")
    assert json.loads(row["nested"]) == SPELLED["nested"]
    assert '\n","",,333.3' in text


def test_an_empty_result_keeps_its_header(lake):
    printed = {
        form: query(lake, "FROM t LIMIT 0", "--format", form).stdout
        for form in ("table", "csv", "jsonl")
    }
    assert printed == {"table": "id  name\n--  ----\n(0 rows)\n", "csv": "id,name\n", "jsonl": ""}


def test_a_long_result_keeps_its_order(project):
    count = 150_000
    texts = [None if n % 7 == 0 else f"a text of more than twelve bytes, {n}" for n in range(count)]
    kinds = [None if n % 5 == 0 else f"one of three long kinds: {n % 3}" for n in range(count)]
    project.define(column("id", "integer"), column("text"), column("kind"))
    project.parquet(id=pa.array(range(count)), text=texts, kind=kinds).run()
    expected = [{"id": n, "text": texts[n], "kind": kinds[n]} for n in reversed(range(count))]
    assert rows(project.warehouse, "FROM t ORDER BY id DESC") == expected
    sparse = rows(project.warehouse, "FROM t WHERE id % 5003 = 1")
    assert sorted(sparse, key=lambda row: -row["id"]) == [
        r for r in expected if r["id"] % 5003 == 1
    ]
    lines = query(project.warehouse, "SELECT id FROM t ORDER BY id").stdout.splitlines()
    assert [int(line) for line in lines[2:-1]] == list(range(count))


@pytest.mark.parametrize("form", ["table", "csv", "jsonl"])
def test_text_cannot_drive_a_terminal(form):
    reader, terminal = pty.openpty()
    sql = "SELECT chr(27) || '[2J' || chr(155) || 'end' AS \"\x1b]0;\""
    subprocess.run([PROGRAM, "query", sql, "--format", form], stdout=terminal, check=True)
    shown = os.read(reader, 4096).decode()
    os.close(reader)
    os.close(terminal)
    assert "end" in shown
    assert not set(shown) & {"\x1b", "\x9b"}


def test_a_closed_pipe_ends_an_endless_query_quietly():
    command = [PROGRAM, "query", LONG, "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_a_file_appears_whole_or_not_at_all(lake, tmp_path):
    out = tmp_path / "out.csv"
    late_failure = "SELECT IF(range < 3000000, '1', 'one')::INT FROM range(4000000)"
    assert "'one'" in query(lake, late_failure, "-o", out, check=2).stderr
    assert list(tmp_path.iterdir()) == []
    assert query(lake, "SELECT id FROM t ORDER BY id", "-o", out).stdout == ""
    assert "already exists" in query(lake, "SELECT 1", "-o", out, check=2).stderr
    assert "no folder" in query(lake, "SELECT 1", "-o", tmp_path / "a/b.csv", check=2).stderr
    assert {path: path.read_text() for path in tmp_path.iterdir()} == {out: "id\n1\n2\n3\n"}


@pytest.mark.parametrize("sums", [1, 3000], ids=["while it runs", "while it is planned"])
def test_an_interrupt_leaves_no_file(tmp_path, sums):
    columns = ", ".join(f"sum(range + {n})" for n in range(sums))
    command = [PROGRAM, "query", f"SELECT {columns} {LONG}", "-o", tmp_path / "out.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while not any(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["FROM tt"], 'did you mean "default.t"?'),
        (["FROM Orders"], 'did you mean "Sales.Orders"?'),
        (['FROM "../default.db/t"'], "cannot be the name"),
        (["FROM a.b.c"], "too many parts"),
        (["SELECT nme FROM t"], 'did you mean "name"?'),
        (["SELEC 1"], "the SQL breaks at"),
        ([";"], "the SQL is empty"),
        (["SELECT $1"], "has a parameter"),
        (["SELECT 1e999"], "too large"),
        (["DELETE FROM t"], "one SELECT"),
        (["SELECT 1; SELECT 2"], "one SELECT"),
        (["COPY t TO 'out.csv'"], "one SELECT"),
        (["FROM read_csv('data.csv')"], "cannot call read_csv()"),
        (["SHOW TABLES"], "table list"),
        (["SELECT name::INT FROM t"], "use TRY_CAST"),
        (["FROM t AT (VERSION => 9)"], "no snapshot 9"),
        (["FROM t AT (TIMESTAMP => 'soon')"], "bad value for a time"),
        (["FROM t", "--tag", "frist"], '"first"'),
        (["FROM t", "--tag", "first", "--snapshot", "1"], "more than one way"),
        (["FROM iceberg('nowhere')"], "nowhere"),
        (["FROM iceberg('x', version => 1)"], "does not take these arguments"),
    ],
)
def test_errors_name_their_cause(lake, arguments, message):
    result = query(lake, *arguments, check=2)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("option", "value", "feature"),
    [("bucket", "-2", "postponed buckets"), ("data-evolution.enabled", "true", "data evolution")],
)
def test_a_missing_feature_is_refused_by_name(project, option, value, feature):
    project.define(column("id", "integer")).csv("id", "1").run()
    path = project.warehouse / "default.db/t/schema/schema-0"
    schema = json.loads(path.read_text())
    schema["options"][option] = value
    path.write_text(json.dumps(schema))
    assert f"{feature} ({option}={value})" in query(project.warehouse, "FROM t", check=2).stderr


def test_a_damaged_file_is_named(project):
    project.define(column("id", "integer")).csv("id", "1").run()
    [file] = project.warehouse.glob("default.db/t/bucket-0/*")
    file.write_bytes(file.read_bytes()[:-9])
    assert file.name in query(project.warehouse, "FROM t", check=2).stderr
