"""Tables that are partitioned by a period of a timestamp, or whose folders are named as dates."""

from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from tests.interop.columns import BY_NAME, ID, make_rows
from tests.interop.rows import Where, assert_reads, assert_same_rows, filters_on
from tests.interop.tables import Table
from tests.support.queries import rows as query_rows

LENGTHS = {"hour": 13, "day": 10, "month": 7, "year": 4}
DATE_FOLDERS = {"partition.legacy-name": "false"}


def period_of(time, period):
    return time and time.isoformat("-")[: LENGTHS[period]]


@pytest.fixture(
    scope="module",
    params=[("moment", "day"), ("instant", "hour"), ("instant", "month"), ("moment", "year")],
    ids="-".join,
)
def by_period(request, tmp_path_factory):
    name, period = request.param
    columns = [ID, BY_NAME[name]]
    table = Table(tmp_path_factory.mktemp("periods"), columns, [name], periods={name: period})
    rows = make_rows(columns, range(24))
    table.load(rows[:20])
    table.load(rows[20:])
    return table, [row | {f"{name}_{period}": period_of(row[name], period)} for row in rows]


def test_readers_find_the_rows_and_their_periods(reader, by_period):
    table, rows = by_period
    _, time, period = rows[0]
    assert_reads(reader, table, rows, filters_on(time, rows) + filters_on(period, rows))


def test_a_filter_on_the_timestamp_skips_other_periods(planner, by_period):
    table, rows = by_period
    _, time, period = rows[0]
    row = next(row for row in rows if row[time])
    in_period = planner.plan(table, Where(period, "=", row[period]))
    nulls = planner.plan(table, Where(period, "is null"))
    assert 0 < planner.plan(table, Where(time, "=", row[time])) <= in_period + nulls
    assert in_period + nulls < planner.plan(table)


def test_pypaimon_reads_periods(python_paimon, by_period):
    table, rows = by_period
    assert_same_rows(python_paimon.read(table), rows)


def test_pypaimon_reads_date_folders(python_paimon, tmp_path):
    columns = [ID, BY_NAME["day"]]
    table = Table(tmp_path, columns, ["day"], options=DATE_FOLDERS)
    rows = make_rows(columns, range(8))
    table.load(rows)
    assert_same_rows(python_paimon.read(table), rows)


def test_java_writes_to_the_same_date_folders(paimon_writer, tmp_path):
    table = Table(tmp_path, [ID, BY_NAME["day"]], ["day"], options=DATE_FOLDERS)
    table.load([{"id": 1, "day": date(1969, 12, 31)}])
    paimon_writer.write(table, [{"id": 2, "day": date(1969, 12, 31)}])
    assert [folder.name for folder in table.root.glob("day=*")] == ["day=1969-12-31"]
    assert query_rows(table.warehouse, f"SELECT id FROM {table.identifier} ORDER BY id") == [
        {"id": 1},
        {"id": 2},
    ]


def test_filters_find_rows_that_java_puts_in_another_day(paimon_writer, every_reader, tmp_path):
    table = Table(tmp_path, [ID, BY_NAME["instant"]], ["instant"])
    noon = datetime(2024, 1, 31, 12, tzinfo=UTC)
    days = ["2024-01-31", "2024-01-31", "1999-01-01", None, "2024-01-31"]
    rows = [{"id": i, "instant": noon, "instant_day": day} for i, day in enumerate(days)]
    table.load(rows[:1])
    paimon_writer.write(table, rows[1:4])
    table.load(rows[4:])
    for reader in every_reader.values():
        assert_reads(reader, table, rows, [Where("instant", "=", noon)])
    count = f"SELECT count(*) AS n FROM {table.identifier} WHERE instant::DATE = '2024-01-31'"
    assert query_rows(table.warehouse, count) == [{"n": len(rows)}]


def test_the_day_follows_a_timestamp_that_java_renames(paimon_writer, tmp_path):
    moment = BY_NAME["moment"]
    table = Table(tmp_path, [ID, moment], ["moment"])
    table.load([{"id": 1, "moment": datetime(2024, 1, 31, 12)}])
    paimon_writer.alter(table, ["rename", "moment", "seen"])
    table = Table(tmp_path, [ID, replace(moment, name="seen")], ["seen"])
    table.load([{"id": 2, "seen": datetime(2024, 2, 1, 12)}])
    days = {row["id"]: row["moment_day"] for row in paimon_writer.read(table)}
    assert days == {1: "2024-01-31", 2: "2024-02-01"}
