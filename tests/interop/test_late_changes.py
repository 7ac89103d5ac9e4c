"""A late change finds what it needs, although Java Paimon has compacted the table."""

import pytest

from tests.interop.tables import Table
from tests.support.cli import lakepact
from tests.support.dimensions import HEADER, dimension, versions
from tests.support.project import Project, accepted, column

ORDERS = [{"property": "ordersChanges", "value": True}]


@pytest.fixture
def table(tmp_path):
    return Table(tmp_path, [], database="default", name="t")


def command(table, name, *flags):
    lakepact("table", name, "t", "--warehouse", table.warehouse, *flags)


@pytest.mark.parametrize("expires", [False, True])
def test_scd2_still_remembers_the_rows_that_changed_nothing(paimon_writer, table, expires):
    project = dimension(Project(table.folder))
    project.csv(HEADER, "1,basic,a,2024-01-01").run()
    project.csv(HEADER, "1,basic,c,2024-03-01").run()
    paimon_writer.compact(table)
    if expires:
        assert paimon_writer.expire(table, keep=1) > 0
    report = project.csv(HEADER, "1,gold,b,2024-02-01").run().report
    assert versions(report, "id effective_from note")[-1][2] == "c"
    assert sorted(row["note"] for row in paimon_writer.read(table)) == ["a", "b", "c"]
    command(table, "verify", "--deep")


def deleted(table, at="integer"):
    key, order = column("id", "integer", primaryKey=True), column("at", at, customProperties=ORDERS)
    project = Project(table.folder).define(key, order)
    change(project, "I,1,1", "I,2,1", "I,3,1")
    change(project, "D,1,9", "D,2,9")
    return project


def change(project, *lines):
    report = project.csv("op,id,at", *lines).run("--op-column", "op").report
    return {row["id"]: int(row["at"]) for row in accepted(report)}


@pytest.mark.parametrize("between", ["", "publish", "compact --full", "expire --keep 1"])
def test_a_deleted_row_stays_deleted(paimon_writer, table, between):
    project = deleted(table)
    paimon_writer.compact(table)
    if between:
        command(table, *between.split())
        command(table, "verify", "--deep")
        paimon_writer.compact(table)
    assert change(project, "U,1,5", "U,2,10") == {2: 10, 3: 1}
    assert sorted(row["id"] for row in paimon_writer.read(table)) == [2, 3]
    command(table, "verify", "--deep")


def test_a_key_that_java_has_written_since_stays(paimon_writer, table):
    project = deleted(table, at="string")
    paimon_writer.compact(table)
    paimon_writer.merge(table, [{"id": 1, "at": "2"}])
    assert change(project, "U,2,5") == {1: 2, 3: 1}


def test_an_overwrite_by_java_forgets_the_deletes(paimon_writer, table):
    project = deleted(table)
    paimon_writer.merge(table, [{"id": 4, "at": 1}], overwrite=True)
    assert change(project, "U,1,5") == {1: 5, 4: 1}
