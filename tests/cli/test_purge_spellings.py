"""A purge reads a quarantine's text as the run did that left it there."""

import json

import pytest

from tests.support.cli import lakepact
from tests.support.project import column

ID = column("id", "integer")
QTY = column("qty", "integer")


def own(**settings):
    return {"customProperties": [{"property": "lakepact", "value": settings}]}


def purge(project, where, **options):
    target = ("--warehouse", project.warehouse, "--format", "json")
    return lakepact("table", "purge", "t", "--where", where, *target, **options).report


def left(project):
    query = "SELECT id FROM t_quarantine ORDER BY id"
    lines = lakepact("query", query, "--warehouse", project.warehouse, "--format", "csv").stdout
    return [int(line) for line in lines.split()[1:]]


def load(project, name, rows, *flags):
    """Rows with these ids and values, which all fail on `qty`."""
    lines = "".join(f"{number};{text};x\n" for number, text in rows.items())
    project.file(name, f"id;v;qty\n0;;1\n{lines}").run(*flags, "--max-quarantined", "100")


def forget_spellings(project):
    forgotten = 0
    for path in project.warehouse.glob("*/*/lakepact/runs/*"):
        record = json.loads(path.read_text())
        record.pop("checksum", None)
        forgotten += record["properties"].pop("lakepact.spellings", None) is not None
        path.write_text(json.dumps(record))
    assert forgotten


BY_FLAG = [
    (column("v", "integer"), ["--null-value", "NA"], "7", "NA", "7"),
    (column("v", "integer"), ["--decimal", ","], "1.000", "1", "1000"),
    (
        column("v", "date"),
        ["--date-format", "d/M/yyyy"],
        "01/02/2024",
        "02/01/2024",
        "'2024-02-01'",
    ),
    (column("v", "date"), ["--date-format", "epoch_days"], "1", "2", "'1970-01-02'"),
    (column("v", "integer"), ["--number-unit", "$", "--ledger-signs"], "($5)", "$5", "-5"),
]
ROUNDED = {"customProperties": [{"property": "lakepact.rounding", "value": "half-up"}]}
BY_CONTRACT = [
    (column("v", "integer"), [], "1.000", "1000", "1"),
    (column("v", "number", **own(decimalChar=",", groupChar=".")), [], "1.000", "1", "1000"),
    (column("v", "integer", **own(missingValues=["", "-"])), [], "7", "-", "7"),
    (
        column("v", "date", options={"format": "MM/dd/yyyy"}),
        [],
        "01/02/2024",
        "02/01/2024",
        "'2024-01-02'",
    ),
    (column("v", "number", physicalType="DECIMAL(5, 1)", **ROUNDED), [], "1.25", "1.24", "1.3"),
]


@pytest.mark.parametrize(("field", "flags", "theirs", "other", "value"), BY_FLAG + BY_CONTRACT)
def test_only_the_persons_row_goes(project, field, flags, theirs, other, value):
    load(project.define(ID, field, QTY), "a.csv", {1: theirs, 2: other}, *flags)
    assert purge(project, f"v = {value}")["complete"]
    assert left(project) == [2]


@pytest.mark.parametrize(("field", "flags", "theirs", "other", "value"), BY_FLAG)
def test_the_flags_serve_for_a_run_that_recorded_no_more(
    project, field, flags, theirs, other, value
):
    load(project.define(ID, field, QTY), "a.csv", {1: theirs, 2: other}, *flags)
    forget_spellings(project)
    assert purge(project, f"v = {value}")["complete"]
    assert left(project) == [2]


def test_each_row_is_read_as_its_own_run_read_it(project):
    project.define(ID, column("v", "integer"), QTY)
    load(project, "a.csv", {1: "1.000"}, "--decimal", ".")
    load(project, "b.csv", {2: "1.000"}, "--decimal", ",")
    assert purge(project, "v = 1000")["complete"]
    assert left(project) == [1]


@pytest.mark.parametrize("where", ["v = 1", "v = 1000"])
def test_a_point_is_untested_if_its_run_recorded_no_mark(project, where):
    load(project.define(ID, column("v", "integer"), QTY), "a.csv", {1: "1.000", 2: "7"})
    forget_spellings(project)
    assert purge(project, where, check=1)["quarantine"]["rows_unchecked"] == 1
    assert left(project) == [1, 2]
