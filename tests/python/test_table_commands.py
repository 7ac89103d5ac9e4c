"""The `table` commands, `init` and `decrypt` as functions."""

import dataclasses
import datetime
import json
import pickle
import secrets
import shutil
from decimal import Decimal

import lakepact
import polars as pl
import pyarrow as pa
import pytest

from tests.support.cli import lakepact as cli
from tests.support.project import column, tree

PEOPLE = {"id": [1, 2, 3], "email": ["a@x.org", "b@x.org", "c@x.org"], "city": ["A", "B", "A"]}


def rows_of(name):
    return sorted(tuple(row.values()) for row in pa.table(lakepact.Table(name)).to_pylist())


def ids_of(name):
    return [row[0] for row in rows_of(name)]


@pytest.fixture
def people(project):
    # Expiry spares what a commit that began within this time may build on.
    options = {"commit.timeout": "0ms"}
    lakepact.write_table("crm.people", pa.table(PEOPLE), primary_key=["id"], options=options)
    return lakepact.Table("crm.people")


def test_a_frame_keeps_its_types_and_adds_its_columns(project):
    frame = pl.DataFrame({"id": [1], "zip": ["007"], "price": [Decimal("1.50")]})
    first = lakepact.write_table("t", frame)
    assert (first.table, first.committed, first.rows_read) == ("default.t", True, 1)
    wider = pa.record_batch({"id": [2], "zip": ["010"], "note": ["new"]})
    # A reader can be read only once, though a new column takes the write a second attempt.
    lakepact.Table("t").write(pa.RecordBatchReader.from_batches(wider.schema, iter([wider])))
    assert rows_of("t") == [(1, "007", Decimal("1.50"), None), (2, "010", None, "new")]


def test_a_stream_is_appended_again_unless_it_has_a_run_id(project):
    rows = pa.table({"id": [1]})
    results = [lakepact.write_table("t", rows, run_id=name) for name in (None, None, "a", "a")]
    assert [result.already_committed for result in results] == [False, False, False, True]
    assert ids_of("t") == [1, 1, 1]


def test_a_write_reads_files_and_reports_an_overwrite(project):
    project.csv("id;day", "1;x", "2;y")
    lakepact.write_table("t", project.source, delimiter=";", partition_by=["day"])
    result = lakepact.Table("t").write(pa.table({"id": [3], "day": ["x"]}), strategy="overwrite")
    assert [(each.partition, each.rows_after) for each in result.partitions] == [("day=x", 1)]
    assert rows_of("t") == [(2, "y"), (3, "x")]


def test_a_refused_write_raises_with_its_result(people):
    with pytest.raises(lakepact.TableError) as raised:
        people.write(pa.table({"id": ["x"]}))
    assert raised.value.exit_code == 1
    assert pickle.loads(pickle.dumps(raised.value)).result.committed is False
    assert ids_of(people.name) == [1, 2, 3]


def test_tables_are_created_in_three_ways_and_listed(project):
    project.define(column("id", "integer", primaryKey=True))
    lakepact.create_table("a", columns="id BIGINT, day DATE", partition_by=["day"])
    lakepact.create_table("b", source=pa.table({"id": [1]}))
    assert lakepact.create_table("c", contract=project.contract).describe()["rows"] == 0
    assert [(t.table, t.primary_key, t.partition_by) for t in lakepact.list_tables()] == [
        ("default.a", (), ("day",)),
        ("default.b", (), ()),
        ("default.c", ("id",), ()),
    ]
    project.define(column("id", "intger"))
    with pytest.raises(lakepact.ContractError) as raised:
        lakepact.create_table("d", contract=project.contract)
    assert raised.value.diagnostic.line > 1


def test_delete_tag_rollback_compact_and_expire(people):
    assert people.tag("start").snapshot_id == 1
    assert people.delete("city = 'A'").rows_deleted == 2
    assert people.rollback(tag="start").restored_snapshot_id == 1
    (tag,) = people.tags()
    assert (tag.name, tag.time.utcoffset()) == ("start", datetime.timedelta())
    assert people.untag("start").committed
    people.write(pa.table({"id": [3], "email": ["d@x.org"], "city": ["C"]}))
    assert people.compact(full=True).rows_dropped == 1
    assert people.expire(keep=1, older_than=datetime.timedelta(days=1)).snapshots_expired == ()
    assert people.expire(keep=1).snapshots_expired[0] == 1
    assert ids_of(people.name) == [1, 2, 3]
    assert people.plan(filter="id > 9").data.files_kept == 0
    assert people.plan().tasks[0].file_records == 3


def test_alter_and_publish(people):
    people.alter(add_columns=["age INT"], rename_columns={"city": "town"}, drop_columns=["email"])
    people.alter(widen_columns={"age": "BIGINT"}, set={"snapshot.num-retained.min": "3"})
    assert people.publish(options={"metadata.iceberg.format-version": "3"}).published
    described = people.describe()
    assert [(each["name"], each["type"]) for each in described["columns"]][1:] == [
        ("town", "STRING"),
        ("age", "BIGINT"),
    ]
    assert described["options"]["snapshot.num-retained.min"] == "3"
    people.alter(unset=["snapshot.num-retained.min"])
    assert "snapshot.num-retained.min" not in people.describe()["options"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda table: table.alter(), "no change"),
        (lambda table: table.rollback(), "snapshot"),
        (lambda table: table.expire(keep=0), "keep"),
        (lambda table: table.expire(older_than=datetime.timedelta(days=-1)), "older-than"),
        (lambda table: table.delete(""), "empty"),
        (lambda table: table.purge(""), "empty"),
        (lambda table: table.purge("id = 1", dry_run=None), "bool"),
        (lambda table: table.drop(), "(?s)crm.people.*yes=True"),
        (lambda table: table.drop(yes="no"), "bool"),
        (lambda table: table.write(pa.table(PEOPLE), stratgy="merge"), "stratgy"),
    ],
)
def test_a_doubtful_call_changes_nothing(project, people, call, words):
    before = tree(project.warehouse)
    with pytest.raises((lakepact.Error, TypeError), match=words):
        call(people)
    assert tree(project.warehouse) == before


@pytest.mark.parametrize(
    ("call", "command"),
    [
        (lambda t: t.expire(keep=1, dry_run=True), ["expire", "--keep", "1", "--dry-run"]),
        (lambda t: t.purge("id = 2", dry_run=True), ["purge", "--where", "id = 2", "--dry-run"]),
        (lambda t: t.verify(deep=True), ["verify", "--deep"]),
        (lambda t: t.plan(), ["plan"]),
        (lambda t: t.publish(), ["publish"]),
        (lambda t: t.repair(), ["repair"]),
        (lambda t: t.compact(), ["compact"]),
        (lambda t: t.delete("id = 9"), ["delete", "--where", "id = 9"]),
    ],
)
def test_a_result_has_the_keys_of_the_commands_report(project, people, call, command):
    people.delete("id = 1")
    result = json.loads(json.dumps(dataclasses.asdict(call(people))))
    flags = [*command[1:], "--warehouse", project.warehouse, "--format", "json"]
    report = cli("table", command[0], people.name, *flags).report
    # A purge repeats one of its `quarantines` under this key.
    report.pop("quarantine", None)
    assert {key: result[key] for key in report} == report


def test_dry_runs_change_nothing(project, people):
    before = tree(project.warehouse)
    assert people.purge("id = 2", dry_run=True).rows_purged == 1
    assert lakepact.purge_tables("id = 2", dry_run=True).rows_purged == 1
    assert people.mask({"email": "redact"}, dry_run=True).columns[0].after == "redact"
    assert people.drop(yes=True, dry_run=True).removed[0].rows == 3
    assert tree(project.warehouse) == before


def test_purges(people):
    lakepact.write_table("crm.other", pa.table({"n": [1]}))
    assert people.purge("email = 'a@x.org'").complete
    result = lakepact.purge_tables("email = 'b@x.org'")
    assert [(each.table, each.rows_purged) for each in result.tables] == [("crm.people", 1)]
    assert (result.complete, result.tables_skipped) == (True, ("crm.other",))
    assert ids_of(people.name) == [3]
    with pytest.raises(lakepact.TableError) as raised:
        lakepact.purge_tables("emial = 'c@x.org'")
    assert (raised.value.code, raised.value.result.complete) == ("condition-not-applied", False)


def test_a_mask_binds_later_writes_and_decrypts(people, monkeypatch):
    monkeypatch.setenv("LAKEPACT_PII_KEY", secrets.token_urlsafe(32))
    assert people.mask({"email": "encrypt"}).rows_rewritten == 3
    people.write(pa.table({"id": [4], "email": ["d@x.org"]}))
    stored = [row[1] for row in rows_of(people.name)]
    assert not any("@" in value for value in stored)
    assert lakepact.decrypt([*stored, None]) == [*PEOPLE["email"], "d@x.org", None]
    assert lakepact.decrypt(stored[0]) == "a@x.org"
    with pytest.raises(lakepact.Error) as raised:
        lakepact.decrypt("plain")
    assert raised.value.code == "cannot-decrypt"


def test_verify_tells_of_damage_and_repair_raises(project, people):
    assert people.verify()
    next(project.warehouse.glob("crm.db/people/bucket-*/*.parquet")).unlink()
    result = people.verify()
    assert (bool(result), result.diagnostics[0].code) == (False, "missing-file")
    with pytest.raises(lakepact.Error):
        people.repair()


def test_copy_rename_and_drop(people):
    with pytest.raises(lakepact.TableError):
        people.copy("crm.cities", primary_key=["city"])
    result = people.copy("crm.cities", primary_key=["city"], order_by="id", deduplicate=True)
    assert (result.original, result.rows_copied, result.rows_dropped) == ("crm.people", 2, 1)
    people.copy("crm.log", primary_key=[], partition_by=["city"])
    assert people.rename("crm.persons").table == "crm.persons"
    assert ids_of("crm.persons") == [1, 2, 3]
    assert lakepact.Table("crm.cities").drop(yes=True).dropped
    assert not lakepact.drop_table("crm.cities", yes=True, if_exists=True).dropped
    assert [(t.table, t.primary_key, t.partition_by) for t in lakepact.list_tables()] == [
        ("crm.log", (), ("city",)),
        ("crm.persons", ("id",), ()),
    ]


def test_init_drafts_what_the_command_drafts(project):
    project.csv("id;email", "1;a@x.org")
    contract = lakepact.init(project.source, name="people", delimiter=";", output="python.yaml")
    cli("init", "--from", project.source, "--name", "people", "--delimiter", ";", "-o", "cli.yaml")
    assert (project.folder / "python.yaml").read_text() == (project.folder / "cli.yaml").read_text()
    assert "inferred" in [found.code for found in contract.diagnostics]
    assert lakepact.run(contract, project.source).table == "default.people"
    with pytest.raises(lakepact.Error, match="already exists"):
        lakepact.init(project.source, delimiter=";", output="cli.yaml")


def test_init_takes_a_frame(project):
    frame = pl.DataFrame({"id": [1, 2], "zip": ["007", None]})
    contract = lakepact.init(frame)
    fields = [(field.name, field.type, field.required) for field in contract.model.fields]
    assert fields == [("id", "integer", True), ("zip", "string", False)]
    project.contract.write_text(contract.to_yaml())
    assert lakepact.check(project.contract, frame).passed


def test_a_view_that_is_behind_raises_after_the_commit(project, people):
    view = project.warehouse / "iceberg"
    shutil.rmtree(view)
    view.write_text("in the way")
    with pytest.raises(lakepact.TableError) as raised:
        people.delete("id = 1")
    error = raised.value
    assert (error.code, error.exit_code, error.result.rows_deleted) == ("view-behind", 3, 1)
    view.unlink()
    assert people.publish().published


def test_maintain_switches_upkeep_and_does_what_is_due(tmp_path):
    warehouse = tmp_path / "kept"
    options = {
        "commit.timeout": "0 ms",
        "lakepact.upkeep.enabled": "false",
        "lakepact.upkeep.grace-period": "0 s",
        "lakepact.upkeep.max-snapshots": "1",
    }
    for i in (1, 2):
        lakepact.write_table("t", pa.table({"id": [i]}), warehouse=warehouse, options=options)
    table = lakepact.Table("t", warehouse=warehouse)
    assert table.maintain().tables[0].snapshots_expired == ()
    (foreseen,) = lakepact.maintain_tables(warehouse=warehouse, automatic=True, dry_run=True).tables
    assert (foreseen.snapshots_expired, len(table.history())) == ((1,), 2)
    assert table.maintain(automatic=True).tables[0].snapshots_expired == (1,)
    table.write(pa.table({"id": [3]}))
    assert len(table.history()) == 1
    with pytest.raises(lakepact.Error, match="no hold"):
        table.maintain(release=["default.nobody"])
