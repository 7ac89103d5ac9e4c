"""The newest change wins in files and under soft deletes, as it does in a plain key table."""

import itertools

import pytest

from tests.support.project import accepted
from tests.support.targets import file_rows, native

HEADER = "op,id,name,note,at"
FILES = ["parquet", "csv"]


def changes(project, target, order="long", name="string", **blocks):
    source = {"load_mode": "cdc", "cdc_op_field": "op"}
    return native(
        project,
        {"id": "long", "name": name, "note": "string", "at": order or "long"},
        primary_key=["id"],
        source=source | ({"cdc_timestamp_field": "at"} if order else {}),
        materialization={"strategy": "merge", "format": target},
        **blocks,
    )


def soft(project, target, **options):
    return changes(project, target, soft_deletes={"enabled": True, "flag_field": "gone"}, **options)


def rows(report, columns):
    if "files" in report:
        return file_rows(report, ", ".join(f'"{name}"' for name in columns.split()))
    return [tuple(row[name] for name in columns.split()) for row in accepted(report)]


def load_in_every_order(project, *steps):
    """Each key gets the `(operation, values)` of `steps` in another order, one to a run."""
    orders = list(itertools.permutations(steps))
    for run in zip(*orders, strict=True):
        lines = (f"{op},{key},{values}" for key, (op, values) in enumerate(run))
        report = project.csv(HEADER, *lines).run().report
    return report, len(orders)


@pytest.mark.parametrize("target", FILES)
@pytest.mark.parametrize("order", ["long", "string"])
def test_files_keep_the_newest_change_and_remember_deletes(project, target, order):
    changes(project, target, order).csv(HEADER, "I,-1,old,,9", "I,-2,new,,10").run()
    project.csv(HEADER, "U,-1,new,,10", "U,-2,old,,9").run()
    report, _ = load_in_every_order(project, ("I", "a,,8"), ("U", "b,,9"), ("D", ",,10"))
    assert rows(report, "id name") == [(-2, "new"), (-1, "new")]
    assert (0, "back") in rows(project.csv(HEADER, "I,0,back,,11").run().report, "id name")


@pytest.mark.parametrize("target", ["paimon", "parquet"])
@pytest.mark.parametrize("name", ["string", {"type": "string", "required": True}])
@pytest.mark.parametrize("order", ["long", "string"])
def test_a_soft_delete_may_come_before_its_row(project, target, name, order):
    soft(project, target, name=name, order=order)
    report, keys = load_in_every_order(project, ("I", "a,x,9"), ("D", ",,10"), ("D", ",,8"))
    assert rows(report, "name note gone") == [("a", "x", True)] * keys


@pytest.mark.parametrize("define", [changes, soft])
def test_text_orders_as_the_instant_that_it_spells(project, define):
    define(project, "parquet", order="string")
    project.csv(HEADER, "I,1,new,,2024-01-01T09:00:00Z").run()
    report = project.csv(HEADER, "U,1,old,,2024-01-01T10:00:00+02:00").run().report
    assert rows(report, "name") == [("new",)]
    assert "change-order" in project.csv(HEADER, "U,1,odd,,5").run(check=False).stderr
    assert rows(report, "name") == [("new",)]


@pytest.mark.parametrize(
    ("define", "target"), [(changes, "parquet"), (changes, "csv"), (soft, "paimon"), (soft, "csv")]
)
@pytest.mark.parametrize("order", ["long", None])
def test_a_column_that_the_input_lacks_keeps_its_values(project, define, target, order):
    define(project, target, order=order).csv(HEADER, "I,1,a,x,1", "I,2,a,x,1").run()
    project.csv("op,id,name,at", "U,1,b,2", "I,3,b,2").run()
    report = project.jsonl(
        {"op": "U", "id": 2, "name": "c", "note": None, "at": 3},
        {"op": "U", "id": 1, "name": "c", "at": 3},
    ).run()
    assert rows(report.report, "id name note") == [(1, "c", "x"), (2, "c", None), (3, "b", None)]


@pytest.mark.parametrize(("define", "target"), [(changes, "parquet"), (soft, "paimon")])
def test_an_input_without_the_ordering_column_is_refused(project, define, target):
    report = define(project, target).csv(HEADER, "I,1,a,x,1").run().report
    result = project.csv("op,id,name", "U,1,b").run(check=False)
    assert result.returncode != 0
    assert '"at"' in result.stderr
    assert rows(report, "name") == [("a",)]


def test_deleting_the_files_forgets_their_deletes(project):
    report = changes(project, "csv").csv(HEADER, "D,1,,,9", "I,2,a,,1").run().report
    (project.folder / report["files"][0]).unlink()
    (project.folder / report["files"][0]).parent.rmdir()
    assert rows(project.csv(HEADER, "I,1,a,,1").run().report, "id") == [(1,)]


def test_a_replay_does_not_undo_a_soft_delete(project):
    soft(project, "paimon", order=None, name={"type": "string", "accepted_values": ["a"]})
    project.csv(HEADER, "I,1,a,,", "I,2,a,,").run()
    project.file("2.csv", f"{HEADER}\nU,1,b,,\nU,2,b,,\nU,3,a,,\n").run()
    project.file("3.csv", f"{HEADER}\nD,1,,,\n").run()
    project.source = project.folder / "2.csv"
    report = soft(project, "paimon", order=None).run("--replay").report
    assert rows(report, "name gone") == [("a", True), ("b", False), ("a", False)]
    assert report["rows_superseded"] == 1
