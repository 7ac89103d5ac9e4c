"""Parquet and CSV targets, the quarantine's settings, and lineage."""

import csv
import json
import shutil
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest

from tests.support.cli import lakepact
from tests.support.project import accepted, column, quarantined, tree
from tests.support.targets import file_rows, native, race

FIELDS = {"id": "long", "kind": "string"}
FORMATS = pytest.mark.parametrize("extension", ["parquet", "csv"])


def files(project, path, fields=FIELDS, blocks=None, **settings):
    return native(
        project, fields, materialization={"target_path": path, **settings}, **(blocks or {})
    )


def visible(folder):
    names = (path.relative_to(folder) for path in tree(folder))
    return sorted(str(name) for name in names if ".lakepact" not in str(name))


@FORMATS
@pytest.mark.parametrize("path", ["out/t", "out/t.{}"])
@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("append", [(1, "a"), (2, "a"), (3, "b")]),
        ("overwrite", [(2, "b"), (3, "b")]),
        ("merge", [(1, "a"), (2, "b"), (3, "b")]),
    ],
)
def test_strategies(project, extension, path, strategy, expected):
    path = path.format(extension)
    files(project, path, strategy=strategy, format=extension, primary_key=["id"])
    project.csv("id,kind", "1,a", "2,a").run()
    report = project.csv("id,kind", "2,b", "3,b").run().report
    assert file_rows(report) == expected
    assert report["committed"]
    assert all(name.startswith(str(project.folder / path)) for name in report["files"])
    assert not project.warehouse.exists()


@FORMATS
def test_values_survive_being_read_back(project, extension):
    fields = {
        "id": "long",
        "text": "string",
        "price": "decimal(12,3)",
        "ratio": "double",
        "at": "timestamp",
        "ok": "boolean",
        "tags": "array<string>",
        "spot": "struct<x:int,y:string>",
    }
    files(project, f"t.{extension}", fields)
    odd = ["", " a ", 'q"u,o\r\nte', "NULL", "007", None, "é;\t"]
    full = {"price": "1.250", "ratio": 0.1, "at": "2024-01-01T10:00:00.000001+02:00", "ok": True}
    nested = {"tags": ["", None, "x"], "spot": {"x": 1, "y": None}}
    records = [
        {"id": 9 - i, "text": text} | (full | nested if i % 2 else {}) for i, text in enumerate(odd)
    ]
    project.jsonl(*records).run()
    project.run("--run-id", "again")
    path = project.folder / f"t.{extension}"
    if extension == "csv":
        with path.open(newline="") as lines:
            rows = list(csv.DictReader(lines))
        assert [row["text"] for row in rows] == [text or "" for text in odd] * 2
        assert path.read_text().count('9,"",') == 2
    else:
        rows = pq.read_table(path).to_pylist()
        assert [row["text"] for row in rows] == odd * 2
        assert rows[1]["tags"] == nested["tags"]
    assert rows[: len(odd)] == rows[len(odd) :]


@FORMATS
def test_partition_folders(project, extension):
    files(project, "out/t", format=extension, partition_by=["kind"], primary_key=["id"])
    project.csv("id,kind", "1,a", "2,../b", "3,").run()
    assert visible(project.folder / "out") == [
        f"t/kind={name}/data.{extension}" for name in ("..%2Fb", "__HIVE_DEFAULT_PARTITION__", "a")
    ]
    report = project.csv("id,kind", "4,a").run("--strategy", "overwrite").report
    assert file_rows(report) == [(2, "../b"), (3, None), (4, "a")]
    report = project.csv("id,kind", "4,c").run("--strategy", "merge").report
    assert file_rows(report) == [(2, "../b"), (3, None), (4, "c")]
    assert not (project.folder / "out/t/kind=a").exists()
    flags = ("--strategy", "overwrite", "--partition", "kind=c", "--allow-empty")
    assert "outside the partition" in project.csv("id,kind", "5,d").run(*flags, check=2).stderr
    assert file_rows(project.csv("id,kind").run(*flags).report, "id") == [(2,), (3,)]


def test_the_flag_writes_files_into_the_warehouse(project):
    project.define(column("id", "integer", primaryKey=True), column("kind"))
    project.csv("id,kind", "1,a", "2,a", "x,a").run("--target-format", "parquet")
    project.csv("op,id,kind", "D,1,", "U,2,b").run("--target-format=parquet", "--op-column=op")
    assert pq.read_table(project.warehouse / "default/t").to_pylist() == [{"id": 2, "kind": "b"}]
    (bad,) = pq.read_table(project.warehouse / "default/t_quarantine").to_pylist()
    assert (bad["id"], bad["_errors"], bad["_row"]) == ("x", ["id.type"], 3)


def test_a_path_alone_means_parquet_and_an_empty_input_gives_its_columns(project):
    files(project, "out/t").csv("id,kind")
    lakepact("run", "--contract", project.contract, "--source", project.source)
    assert pq.read_table(project.folder / "out/t/data.parquet").column_names == list(FIELDS)


@FORMATS
def test_a_new_column_reaches_old_files_and_a_dropped_one_is_refused(project, extension):
    files(project, "out/t", format=extension).csv("id,kind", "1,a").run()
    files(project, "out/t", FIELDS | {"n": "int"}, format=extension)
    assert file_rows(project.csv("id,kind,n", "2,b,5").run().report) == [
        (1, "a", None),
        (2, "b", 5),
    ]
    before = tree(project.folder / "out")
    files(project, "out/t", format=extension).csv("id,kind", "3,c")
    assert 'has the column "n"' in project.run(check=1).stderr
    assert tree(project.folder / "out") == before


def test_a_blocked_run_leaves_nothing(project):
    files(project, "out/deep/t.csv").csv("id,kind", "x,a").run(check=1)
    assert not (project.folder / "out").exists()


def test_a_run_id_commits_once_even_if_its_record_was_not_finished(project):
    files(project, "t.csv").csv("id,kind", "1,a").run("--run-id", "one")
    home = project.folder / ".t.csv.lakepact"
    shutil.rmtree(home / "runs")
    (home / "last").rename(home / "pending")
    report = project.run("--run-id", "one").report
    assert report["already_committed"]
    assert file_rows(report) == [(1, "a")]
    assert "other input" in project.csv("id,kind", "2,a").run("--run-id", "one", check=2).stderr

    # The same record, from a run that died before its file was in place.
    (home / "staged").write_text("id,kind\n2,a\n")
    record = json.loads((home / "last").read_text())
    record |= {"id": "two", "inode": (home / "staged").stat().st_ino}
    (home / "pending").write_text(json.dumps(record))
    assert file_rows(project.run("--run-id", "two").report) == [(1, "a"), (2, "a")]


def test_racing_appends_lose_no_row(project):
    race(files(project, "out/t.csv"), [f"id,kind\n{number},a\n" for number in range(4)])
    lines = (project.folder / "out/t.csv").read_text().splitlines()
    assert sorted(lines[1:]) == [f"{number},a" for number in range(4)]


@pytest.mark.parametrize(
    ("path", "settings", "message"),
    [
        ("data.csv", {}, "would change the source"),
        ("mine", {"format": "csv", "strategy": "overwrite"}, "holds notes.csv"),
        ("t.csv", {"partition_by": ["kind"]}, "name a folder"),
        ("t.json", {}, 'target format "json"'),
        ("t", {"format": "delta"}, "--target-format paimon"),
        ("t", {"format": "csv", "blocks": {"quarantine": {"target": "t/bad"}}}, "overlap"),
    ],
)
def test_what_would_do_harm_is_refused(project, path, settings, message):
    files(project.file("mine/notes.csv", "a\n"), path, **settings).csv("id,kind", "1,a")
    before = tree(project.folder)
    result = project.run(check=False)
    assert result.returncode != 0
    assert message in result.stderr
    assert tree(project.folder) == before


def test_the_quarantine_can_be_a_file_that_each_run_replaces(project):
    fields = FIELDS | {"kind": {"type": "string", "masking": "redact"}}
    native(project, fields, quarantine={"target": "bad.csv", "write_mode": "overwrite"})
    path = project.folder / "bad.csv"
    for bad in ("x", "y"):
        report = project.csv("id,kind", "1,secret", f"{bad},secret").run().report
    assert report["quarantine"] == str(path)
    (row,) = csv.DictReader(path.read_text().splitlines())
    assert (row["id"], row["kind"], row["_errors"]) == ("y", "***REDACTED***", '["id.type"]')
    project.csv("id,kind", "1,a").run()
    assert len(path.read_text().splitlines()) == 1


def test_a_quarantine_folder_gets_a_folder_for_each_asset(project):
    native(project, FIELDS, quarantine={"target": "bad/"}).csv("id,kind", "1,a", "x,a").run()
    assert visible(project.folder / "bad") == ["t/data.parquet"]


def test_the_quarantine_can_be_a_named_table_without_reasons(project):
    settings = {"table": "audit.rejects", "include_error_reason": False, "write_mode": "overwrite"}
    native(project, FIELDS, quarantine=settings).csv("id,kind", "1,a", "x,a").run()
    report = project.csv("id,kind", "1,a", "y,a").run().report
    assert "audit.db/rejects" in report["quarantine_iceberg_metadata"].replace(
        "audit/", "audit.db/"
    )
    assert [(row["id"], row["_errors"]) for row in quarantined(report)] == [("y", None)]
    purge = ("table", "purge", "default.t", "--warehouse", project.warehouse, "--where", "id = 1")
    assert "audit.rejects" in lakepact(*purge, check=1).stderr


def test_lineage_columns(project):
    lineage = {
        "enabled": True,
        "run_id_column_name": "run",
        "capture_created_at": False,
        "created_by_override": "etl",
    }
    native(project, FIELDS | {"run": "string"}, lineage=lineage, metadata={"domain": "sales"})
    before = datetime.now(UTC)
    result = project.csv("id,kind", "1,a").run("--run-id", "r1")
    (row,) = accepted(result.report)
    assert result.stderr == ""
    assert before < row.pop("_lakelogic_processed_at") < datetime.now(UTC)
    assert row == {
        "id": 1,
        "kind": "a",
        "run": "r1",
        "_lakelogic_source": str(project.source),
        "_lakelogic_contract_name": project.contract.name,
        "_lakelogic_domain": "sales",
        "_lakelogic_created_by": "etl",
    }


@FORMATS
def test_files_remember_what_orders_their_changes(project, extension):
    def merge(*flags, **options):
        return project.run("--target-format", extension, *flags, **options)

    fields = {"id": "long", "v": "long", "w": "long"}
    native(project, fields, primary_key=["id"], materialization={"strategy": "merge"})
    project.csv("id,v,w", "1,5,1")
    merge("--order-by", "v")
    project.csv("id,v,w", "2,1,1")
    merge("--strategy", "append")
    project.csv("id,v,w", "1,2,2", "2,2,2")
    assert file_rows(merge().report) == [(1, 5, 1), (2, 2, 2)]
    assert "orders its changes by v, not by w" in merge("--order-by", "w", check=1).stderr
    merge("--strategy", "overwrite", "--order-by", "w")
    project.csv("id,v,w", "1,9,1", "2,1,3")
    assert file_rows(merge().report) == [(1, 2, 2), (2, 1, 3)]


def test_files_remember_their_operation_column(project):
    native(project, FIELDS, primary_key=["id"], materialization={"strategy": "merge"})
    project.csv("op,id,kind", "I,1,a").run("--target-format", "csv", "--op-column", "op")
    refused = project.csv("op,id,kind", "D,1,").run("--target-format", "csv", check=1)
    assert "pass --op-column op" in refused.stderr
