"""Sources besides plain files: standard input, partition folders, tables and servers."""

import gzip
import io
import json
import os
import subprocess
import sys
from datetime import date

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
import yaml
import zstandard

from tests.support.cli import PROGRAM, ROOT, lakepact
from tests.support.project import accepted, column, quarantined, rule

ID = column("id", "integer", required=True)
ROWS = [{"id": 1, "name": "a"}, {"id": 2, "name": "b"}]
CSV = b"id,name\n1,a\n2,b\n"


def parquet_bytes():
    sink = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(ROWS), sink)
    return sink.getvalue()


def piped(project, content, *flags, **options):
    reader, writer = os.pipe()
    os.write(writer, content)
    os.close(writer)
    project.source = "-"
    with os.fdopen(reader) as stdin:
        return project.run(*flags, stdin=stdin, **options)


def amend(project, **keys):
    document = yaml.safe_load(project.contract.read_text())
    project.contract.write_text(yaml.safe_dump(document | keys))


def sourceless(project, command, *flags, **options):
    place = ["--contract", project.contract, "--warehouse", project.warehouse]
    return lakepact(command, *place, "--format", "json", *flags, **options)


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "id\tname\n1\ta\n2\tb\n".encode("utf-16"),
        gzip.compress(b'{"id": 1, "name": "a"}\n{"id": 2, "name": "b"}\n'),
        b'\xef\xbb\xbf[\n {"id": 1, "name": "a"},\n {"id": 2, "name": "b"}\n]',
        b'{\n "id": 1,\n "name": "a"\n}\n{\n "id": 2,\n "name": "b"\n}',
        zstandard.compress(parquet_bytes()),
    ],
    ids=["csv", "tsv", "jsonl.gz", "json", "objects", "parquet.zst"],
)
def test_standard_input_is_told_by_its_content_and_leaves_nothing(project, content):
    second_pass = {"type": "sql", "query": "SELECT sum(id) FROM t", "mustBe": 3}
    project.define(ID, column("name"), quality=[second_pass])
    scratch = project.folder / "scratch"
    scratch.mkdir()
    assert accepted(piped(project, content, env=os.environ | {"TMPDIR": scratch}).report) == ROWS
    assert list(scratch.iterdir()) == []


def test_a_flag_settles_the_format(project):
    project.define(column("{a}"))
    assert accepted(piped(project, b"{a}\nx\n", "--source-format", "csv").report) == [{"{a}": "x"}]


def test_standard_input_is_replayed_only_from_the_same_bytes(project):
    project.define(ID, column("name", options={"pattern": "^a$"}))
    (row,) = quarantined(piped(project, CSV).report)
    assert row["_source"].startswith("stdin:")
    project.define(ID, column("name"))
    assert "came from a stream" in sourceless(project, "run", "--replay", check=1).stderr
    assert "source-changed" in piped(project, CSV + b"3,c\n", "--replay", check=1).stderr
    assert accepted(piped(project, CSV, "--replay").report) == ROWS


@pytest.mark.parametrize("file_format", ["parquet", "csv"])
def test_partition_folders_that_arrow_wrote_become_columns(project, file_format):
    rows = [
        {"id": 1, "day": date(2026, 1, 2), "place": "a/b=c é%"},
        {"id": 2, "day": date(2026, 1, 3), "place": None},
        {"id": 3, "day": date(2026, 1, 3), "place": "007"},
    ]
    project.define(ID, column("day", "date", required=True), column("place"))
    project.source = project.folder / "in"
    ds.write_dataset(
        pa.Table.from_pylist(rows),
        project.source,
        format=file_format,
        partitioning=["day", "place"],
        partitioning_flavor="hive",
    )
    result = project.run()
    assert (accepted(result.report), result.stderr) == (rows, "")


def test_a_files_own_value_goes_before_its_folders(project):
    project.define(ID, column("name", required=True))
    project.file("in/name=x/a.csv", "id,name\n1,a\n")
    project.file("in/name=b/b.jsonl", '{"id": 2}\n{"id": 3, "name": "c"}\n')
    project.source = project.folder / "in"
    assert accepted(project.run().report) == [*ROWS, {"id": 3, "name": "c"}]
    project.source /= "name=d"
    assert project.file("in/name=d/d.jsonl", '{"id": 4}\n').check().stderr == ""


def test_a_run_id_knows_its_partition(project):
    project.define(ID, column("name"))
    project.file("name=a/x.csv", "id\n1\n").run("--run-id", "r")
    result = project.file("name=b/x.csv", "id\n1\n").run("--run-id", "r", check=2)
    assert "other input" in result.stderr


def test_a_folder_may_not_spell_a_masked_value(project):
    project.define(ID, column("email", classification="PII"))
    result = project.file("email=kim@example.com/a.csv", "id\nx\n").check(check=1)
    assert "--mask email=none" in result.stderr
    assert "kim@" not in result.stdout + result.stderr


@pytest.mark.parametrize("spelling", ["name", "folder", "metadata", "contract"])
def test_a_key_table_feeds_another_with_its_live_rows_at_their_places(project, spelling):
    project.define(column("id", "integer", primaryKey=True), column("n"))
    project.csv("id,n", *(f"{i},{'bad' if i == 7 else i}" for i in range(1, 21)))
    project.run("--table", "bronze.t")
    bronze = project.csv("id,n", "2,22", "3,33").run("--table", "bronze.t").report

    project.define(ID, column("n", "integer"))
    flags = {
        "name": ["--source", "table:bronze.t"],
        "folder": ["--source", project.warehouse / "bronze.db/t"],
        "metadata": ["--source", bronze["iceberg_metadata"]],
        "contract": [],
    }[spelling]
    if not flags:
        source = {"source": {"type": "table", "path": "bronze.t"}}
        amend(project, customProperties=[{"property": "lakelogic", "value": source}])
    assert sourceless(project, "check", *flags, check=1).report["rows_read"] == 20
    report = sourceless(project, "run", *flags).report
    wanted = {i: i for i in range(1, 21) if i != 7} | {2: 22, 3: 33}
    assert {row["id"]: row["n"] for row in accepted(report)} == wanted
    (bad,) = quarantined(report)
    assert pq.ParquetFile(bad["_source"]).read()["n"][bad["_row"] - 1].as_py() == "bad"


def test_an_empty_table_has_columns_and_no_rows(project):
    lakepact("table", "create", "e", "--columns", "id INT", "--warehouse", project.warehouse)
    project.define(ID, quality=[{"name": "some", "metric": "rowCount", "mustBeGreaterThan": 0}])
    report = sourceless(project, "check", "--source", "table:e", check=1).report
    assert rule(report, "some")["status"] == "failed"
    project.csv("id", "1")
    flags = ["--source", "table:e", "--warehouse", project.warehouse]
    assert "the only source" in project.check(*flags, check=2).stderr


def test_a_delta_folder_is_not_read_as_files(project):
    project.define(ID).file("d/_delta_log/0.json", "{}").file("d/a.csv", "id\n1\n")
    project.source = project.folder / "d"
    assert "Delta table" in project.check(check=2).stderr


@pytest.fixture
def served(project):
    project.define(ID, column("name")).file("dev/t.csv", "id\n9\n").file("live/t", CSV)
    database = {"host": "localhost", "port": 5432, "database": "shop", "schema": "public"}
    servers = [
        {"server": "dev", "type": "local", "path": "dev/{model}*.csv", "format": "csv"},
        {"server": "prod", "type": "local", "path": "live/t", "format": "csv"},
        {"server": "db", "type": "postgres", **database},
    ]
    amend(project, servers=servers)
    return project


def test_the_production_server_is_the_source_unless_another_is_named(served):
    assert accepted(sourceless(served, "run").report) == ROWS
    assert sourceless(served, "check", "--server", "dev").report["rows_read"] == 1
    assert '"dev"' in sourceless(served, "check", "--server", "dew", check=2).stderr


def test_a_database_is_refused_and_the_documented_recipe_reads_it(served):
    message = sourceless(served, "check", "--server", "db", check=1).stderr
    assert 'postgres server "db"' in message
    assert '"Databases" in docs/reference/sources.md' in message

    with duckdb.connect(served.folder / "shop.duckdb") as database:
        database.sql("CREATE TABLE orders AS FROM (VALUES (1, ''), (2, NULL)) v(id, name)")
    served.contract.rename(served.folder / "orders.odcs.yaml")
    recipes = (ROOT / "docs/guides/databases.md").read_text().split("```sh\n")[1].split("```")[0]
    recipe = recipes[recipes.index("duckdb ") :]
    # Stands in for the shell of DuckDB, which its Python package lacks.
    shell = "import duckdb, sys; duckdb.connect(sys.argv[1]).sql(sys.argv[2])"
    script = f'duckdb() {{ "$PYTHON" -c "{shell}" "$@"; }}\n{recipe}'
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    environment = os.environ | {"PYTHON": sys.executable, "PATH": path}
    subprocess.run(["bash", "-ec", script], cwd=served.folder, env=environment, check=True)
    rows = lakepact("query", "FROM t ORDER BY id", "--format", "jsonl", cwd=served.folder).stdout
    assert list(map(json.loads, rows.splitlines())) == [
        {"id": 1, "name": ""},
        {"id": 2, "name": None},
    ]
