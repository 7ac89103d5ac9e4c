"""`run --dry-run` writes nothing, and says what the run after it does."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.medallion import INCREMENTAL, Medallion
from tests.support.project import accepted, column, quarantined
from tests.support.rest_catalog import Catalog
from tests.support.stores import S3, serving
from tests.support.targets import file_rows, native

FIELDS = {"id": "long", "day": "string", "n": {"type": "long", "min": 0}}
HEADER = "id,day,n"
# What says that a commit exists, when it was made, and the notices of what it has changed.
OF_A_COMMIT = {
    *("dry_run", "forecast", "committed", "published", "snapshot_id", "run_id", "files"),
    *("iceberg_metadata", "quarantine_iceberg_metadata", "diagnostics", "assets"),
    *("started_at", "duration_ms", "bytes_written"),
}


def fingerprint(folder):
    """A folder's time changes even if an entry comes and goes, as a lock does."""
    digest = hashlib.sha256()
    for path in [folder, *sorted(folder.rglob("*"))]:
        digest.update(f"{path} {path.stat().st_mtime_ns}".encode())
        digest.update(path.read_bytes() if path.is_file() else b"")
    return digest.hexdigest()


def common(report):
    return {key: value for key, value in report.items() if key not in OF_A_COMMIT}


def problems(report):
    return [each for each in report.get("diagnostics", []) if each["severity"] != "info"]


def foresee(folder, run, *flags, **options):
    """Runs dry and then for real, and gives the forecast and the real report."""
    before = fingerprint(folder)
    dry = run(*flags, "--dry-run", **options).report
    assert fingerprint(folder) == before
    real = run(*flags, **options).report
    assert common(dry) == common(real)
    assert problems(dry) == problems(real)
    for said, done in zip(dry.get("assets", [dry]), real.get("assets", [real]), strict=True):
        assert common(said) == common(done)
        if "asset" not in said:
            continue
        assert said["dry_run"]
        assert not said["committed"]
        assert said["iceberg_metadata"] is None
        assert said["run_id"] in (None, done["run_id"])
        target = said["forecast"]["target"]
        assert (target is not None) == done["committed"]
        assert (target or said)["snapshot_id"] == done["snapshot_id"]
    return dry.get("forecast"), real


def rows_in(report):
    return len(file_rows(report) if "files" in report else accepted(report))


@pytest.mark.parametrize("target", ["paimon", "parquet", "csv"])
@pytest.mark.parametrize("strategy", ["append", "overwrite", "merge", "scd2"])
def test_each_sink_and_strategy(project, strategy, target):
    settings = {"strategy": strategy, "format": target, "partition_by": ["day"]}
    key = {"primary_key": ["id"]} if strategy in ("merge", "scd2") else {}
    native(project, FIELDS, materialization=settings, **key)
    project.csv(HEADER, "1,a,1", "2,b,2", "3,b,-1")
    flags = ["--max-quarantined", "100"]
    forecast, first = foresee(project.folder, project.run, *flags)
    assert forecast["strategy"] == strategy
    size = project.source.stat().st_size
    assert forecast["inputs"] == [{"source": str(project.source), "bytes": size, "rows_skipped": 0}]
    for write, rows in [(forecast["target"], 2), (forecast["quarantine"], 1)]:
        assert write["creates"]
        assert (write["rows_before"], write["rows_after"]) == (0, rows)
    assert "n BIGINT" in forecast["target"]["columns"]
    assert forecast["target"]["files_written"] == first.get("files", [])

    old = {name: Path(name).stat().st_ino for name in first.get("files", [])}
    native(project, FIELDS | {"note": "string"}, materialization=settings, **key)
    project.file("later.csv", f"{HEADER},note\n2,b,5,x\n4,b,6,y\n5,c,7,z\n")
    forecast, second = foresee(project.folder, project.run, *flags)
    write = forecast["target"]
    assert not write["creates"]
    assert forecast["quarantine"] is None
    (change,) = write["schema_changes"]
    assert "note" in change
    assert (write["rows_before"], write["rows_after"]) == (2, rows_in(second))
    new = {name: Path(name).stat().st_ino for name in second.get("files", [])}
    assert write["files_replaced"] == [name for name in old if new.get(name) != old[name]]
    assert write["files_written"] == [name for name in new if old.get(name) != new[name]]


def test_an_overwrite_of_files_keeps_the_other_partitions(project):
    settings = {
        "strategy": "overwrite",
        "format": "parquet",
        "target_path": "out",
        "partition_by": ["day"],
    }
    native(project, FIELDS, materialization=settings).csv(HEADER, "1,a,1", "2,b,2", "3,b,3").run()
    forecast, real = foresee(project.folder, project.csv(HEADER, "4,b,4").run)
    replaced = [str(project.folder / "out/day=b/data.parquet")]
    assert forecast["target"]["files_replaced"] == replaced
    assert forecast["target"]["files_written"] == replaced
    assert [(each["rows_before"], each["rows_after"]) for each in real["partitions"]] == [(2, 1)]


@pytest.mark.parametrize("target", ["paimon", "csv"])
def test_no_checkpoint_is_stored(project, target):
    native(project, FIELDS, materialization={"target_path": "t.csv"})
    flags = ["--target-format", target]
    for number in range(9):
        project.file(f"{number}.csv", f"{HEADER}\n{number},a,1\n").run(*flags)
    for folder in list(project.folder.rglob("checkpoints")):
        shutil.rmtree(folder)
    forecast, real = foresee(project.folder, project.run, *flags)
    assert real["already_committed"]
    assert forecast["target"] is None
    assert list(project.folder.rglob("checkpoints"))


def test_an_incremental_load_and_a_replay(project):
    native(project, FIELDS)
    for name in "ab":
        project.file(f"landing/{name}.csv", f"{HEADER}\n1,{name},1\n2,{name},-1\n")
    landing = project.source = project.folder / "landing"
    project.run(*INCREMENTAL)
    assert foresee(project.folder, project.run, *INCREMENTAL)[0]["inputs"] == []

    with (landing / "b.csv").open("a") as file:
        file.write("3,b,3\n")
    (landing / "c.csv").write_text(f"{HEADER}\n4,c,4\n")
    forecast, _ = foresee(project.folder, project.run, *INCREMENTAL)
    assert {Path(each["source"]).name: each["rows_skipped"] for each in forecast["inputs"]} == {
        "b.csv": 2,
        "c.csv": 0,
    }

    native(project, FIELDS | {"n": "long"})
    forecast, real = foresee(project.folder, project.run, "--replay")
    assert forecast["load_mode"] == "replay"
    assert [Path(each["source"]).name for each in forecast["inputs"]] == ["a.csv", "b.csv"]
    assert forecast["target"]["rows_after"] == rows_in(real) == 6


def test_a_table_is_read_between_two_snapshots(tmp_path):
    lake = Medallion(tmp_path)
    lake.deliver([(1, 1), (2, 2)])
    forecast, _ = foresee(tmp_path, lake.promote)
    assert (forecast["since_snapshot_id"], forecast["source_snapshot_id"]) == (None, 1)
    lake.deliver([(2, 5), (3, 3)])
    forecast, _ = foresee(tmp_path, lake.promote)
    assert (forecast["since_snapshot_id"], forecast["source_snapshot_id"]) == (1, 2)
    assert forecast["source_table"].endswith("default.db/bronze")
    assert (forecast["target"]["rows_before"], forecast["target"]["rows_after"]) == (2, 3)


def test_it_refuses_what_the_run_refuses(project):
    native(project, FIELDS).csv(HEADER, *(f"{key},a,1" for key in range(100))).run("--run-id", "a")
    project.csv(HEADER, "1,a,1")
    _, real = foresee(project.folder, project.run, "--strategy", "overwrite", check=1)
    assert real["partitions"][0]["rows_before"] == 100
    _, real = foresee(project.folder, project.run, "--run-id", "a", check=2)
    assert real["error"]["code"] == "run-id-reused"
    native(project, FIELDS | {"n": "date"})
    _, real = foresee(project.folder, project.run, check=1)
    assert [each["code"] for each in problems(real)] == ["schema-mismatch"]


def test_each_asset_sees_the_tables_of_those_before_it(project):
    customers = {"name": "customers", "properties": [column("id", "integer", primaryKey=True)]}
    key = column("customer", "integer", relationships=[{"to": "customers.id"}])
    project.define(key, name="orders")
    contract = yaml.safe_load(project.contract.read_text())
    contract["schema"].append(customers)
    project.contract.write_text(yaml.safe_dump(contract))
    # The second day's orders refer to a stored customer, to a new one, and to none.
    for known, ordered, orphans in [("1", "1", 0), ("2", "1\n2\n3", 1)]:
        project.file("landing/customers.csv", f"id\n{known}\n")
        project.file("landing/orders.csv", f"customer\n{ordered}\n")
        project.source = project.folder / "landing"
        _, real = foresee(project.folder, project.run, "--all-assets")
        assert len(quarantined(real["assets"][1])) == orphans


def test_no_catalog_hears_of_it(project):
    native(project, FIELDS).csv(HEADER, "1,a,1")
    with Catalog().serving() as catalog:
        options = ["storage=rest-catalog", f"rest.uri={catalog.uri}"]
        flags = [f"--option=metadata.iceberg.{option}" for option in options]
        project.run(*flags, "--dry-run")
        assert not catalog.requests
        project.run(*flags)
        assert catalog.requests
        catalog.requests.clear()
        project.run("--dry-run")
        project.csv(HEADER, "2,a,1").run("--dry-run")
        assert not catalog.requests


def test_an_object_store_is_only_read(project):
    store, methods = S3(), set()
    native(project, FIELDS, primary_key=["id"], materialization={"strategy": "merge"})
    project.warehouse = "s3://bucket/lake"

    def answer(request):
        methods.add(request.method)
        return store(request)

    with serving(answer) as env:
        project.csv(HEADER, "1,a,1").run(env=env)
        methods.clear()
        report = project.csv(HEADER, "1,a,2", "2,a,2", "3,a,-1").run("--dry-run", env=env).report
    assert report["forecast"]["target"]["rows_after"] == 2
    assert methods <= {"GET", "HEAD"}


def test_it_leaves_nothing_in_the_temporary_folder(project):
    scratch = project.folder / "scratch"
    scratch.mkdir()
    native(project, FIELDS).csv(HEADER, *(f"{key},{key * 7919},1" for key in range(200_000)))
    report = project.run("--dry-run", env=os.environ | {"TMPDIR": str(scratch)}).report
    assert report["forecast"]["target"]["rows_after"] == 200_000
    assert not list(scratch.iterdir())


def test_the_report_in_words(project):
    native(project, FIELDS).csv(HEADER, "1,a,1", "2,a,-1")
    page, document = project.folder / "report.html", project.folder / "report.json"
    arguments = [*project.arguments("run"), "--dry-run"]
    lines = lakepact(*arguments, "--report", page, "--report", document).stdout.splitlines()
    assert f"Reads       {project.source}" in lines
    assert "Creates     default.t (id BIGINT, day STRING, n BIGINT)" in lines
    assert "Changes     default.t: 0 rows before, 1 after" in lines
    assert lines[-1] == "Result      would commit to default.t as snapshot 1 (dry run)"
    assert "Would be loaded" in page.read_text()
    assert json.loads(document.read_text())["dry_run"]
    project.run()
    lines = lakepact(*arguments, *INCREMENTAL).stdout.splitlines()
    assert [lines[-3], lines[-1]] == [
        "Reads       nothing",
        "Result      would commit nothing to default.t (dry run)",
    ]
