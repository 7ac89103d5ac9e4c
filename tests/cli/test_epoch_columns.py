"""Without a contract, an epoch format makes a column a time only where that is beyond doubt."""

import pytest

from tests.support.cli import lakepact
from tests.support.project import iceberg_rows

NOW = "1700000000000"


def table(project, command, *flags, **options):
    place = ("--warehouse", project.warehouse, "--format", "json")
    return lakepact("table", command, "db.t", *flags, *place, **options)


def write(project, cells, **options):
    project.csv(",".join(cells), ",".join(cells.values()))
    flags = ("--source", project.source, "--date-format", "epoch_millis")
    return table(project, "write", *flags, **options)


def times(result):
    rows = iceberg_rows(result.report["iceberg_metadata"])
    return {name for row in rows for name, value in row.items() if hasattr(value, "year")}


@pytest.mark.parametrize(
    ("cells", "right"),
    [
        ({"order_id": NOW, "created_at": NOW, "ts_ms": NOW}, {"created_at", "ts_ms"}),
        ({"n": "1", "seen": NOW, "response_time": "50"}, {"seen"}),
        ({"order_day": NOW, "paid_at": NOW}, {"order_day", "paid_at"}),
        ({"n": "1", "order_id": NOW}, set()),
    ],
)
def test_the_columns_that_become_times_are_named(project, cells, right):
    result = write(project, cells)
    assert times(result) == right
    assert {name for name in cells if f'"{name}" is taken for a time' in result.stderr} == right


@pytest.mark.parametrize(
    ("cells", "doubted"),
    [
        ({"created_at": NOW, "shipped": NOW}, "shipped"),
        ({"created_at": NOW, "end_balance": NOW}, "end_balance"),
        ({"created_at": "0", "serial": NOW}, "created_at"),
    ],
)
def test_a_doubtful_column_stops_the_write_until_it_has_a_type(project, cells, doubted):
    told = write(project, cells, check=2).stderr
    assert f'error[ambiguous-times]: "{doubted}"' in told
    table(project, "create", "--columns", ", ".join(f"{name} TIMESTAMP" for name in cells))
    assert times(write(project, cells)) == set(cells)


def test_only_new_columns_are_judged(project):
    table(project, "create", "--columns", "serial BIGINT")
    assert times(write(project, {"serial": NOW, "paid_at": NOW})) == {"paid_at"}
    assert "--add-column" in write(project, {"serial": NOW, "total": NOW}, check=2).stderr
