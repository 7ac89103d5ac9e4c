"""Dates and times that Spark or Hive counted by the Julian calendar."""

from datetime import UTC, date, datetime

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.project import accepted, column

SPARK = "org.apache.spark."
DAY = 86_400_000_000
# The days since 1970 of the Julian 0001-01-01, 1000-02-29 and 1582-10-04, and of two later days.
DAYS = [-719_164, -354_221, -141_428, -141_427, 0]
SHOWN = [date(1, 1, 1), date(1000, 3, 1), date(1582, 10, 4), date(1582, 10, 15), date(1970, 1, 1)]
# The same numbers in our calendar, whose first has no year.
PLAIN = [None, date(1000, 3, 6), date(1582, 10, 14), *SHOWN[3:]]


def notes(version, *flags, zone=None):
    keys = {"version": version} | dict.fromkeys(flags, "") | ({"timeZone": zone} if zone else {})
    return {SPARK + key: value for key, value in keys.items()}


def write(project, metadata, values, **options):
    table = pa.table({"n": range(len(values)), "v": values})
    project.source = project.folder / "data.parquet"
    with pq.ParquetWriter(project.source, table.schema, store_schema=False, **options) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(metadata)
    return project


def define(project, kind, **keys):
    return project.define(column("n", "integer"), column("v", kind, **keys))


def values(project):
    return [row["v"] for row in accepted(project.run().report)]


def days_of(instants):
    assert all(each.time().isoformat() == "00:00:00" for each in instants)
    return [each.date() for each in instants]


@pytest.mark.parametrize(
    ("metadata", "legacy"),
    [
        (notes("2.4.8"), True),
        (notes("3.5.1", "legacyDateTime"), True),
        ({SPARK + "sql.parquet.row.metadata": "{}"}, True),
        ({"writer.date.proleptic": "false"}, True),
        (notes("3.0.0"), False),
        (notes("10.0.0", "legacyINT96"), False),
        ({"writer.date.proleptic": "true"}, False),
    ],
)
def test_dates(project, metadata, legacy):
    first = 0 if legacy else 1
    write(define(project, "date"), metadata, pa.array([*DAYS[first:], None], pa.date32()))
    assert values(project) == [*(SHOWN if legacy else PLAIN)[first:], None]


@pytest.mark.parametrize(
    ("metadata", "kind", "int96", "legacy"),
    [
        (notes("2.4.8"), pa.timestamp("us", "UTC"), False, True),
        (notes("3.5.1", "legacyDateTime"), pa.timestamp("ms", "UTC"), False, True),
        (notes("3.5.1", "legacyDateTime"), pa.timestamp("us"), False, False),
        (notes("3.5.1", "legacyDateTime"), pa.timestamp("us"), True, False),
        (notes("3.5.1", "legacyINT96"), pa.timestamp("us"), True, True),
        (notes("3.0.3"), pa.timestamp("us"), True, True),
        (notes("3.0.3"), pa.timestamp("us", "UTC"), False, False),
    ],
)
def test_each_kind_of_timestamp_has_its_own_key(project, metadata, kind, int96, legacy):
    stored = pa.array([day * DAY for day in DAYS[1:]], pa.timestamp("us")).cast(kind)
    write(define(project, "timestamp"), metadata, stored, use_deprecated_int96_timestamps=int96)
    assert days_of(values(project)) == (SHOWN if legacy else PLAIN)[1:]


def test_the_writers_zone_had_no_local_mean_time(project):
    midnight_in_pst = pa.array([DAYS[0] * DAY + DAY // 3], pa.timestamp("us", "UTC"))
    metadata = notes("3.5.1", "legacyDateTime", zone="America/Los_Angeles")
    write(define(project, "timestamp"), metadata, midnight_in_pst)
    assert values(project)[0].replace(tzinfo=UTC) == datetime(1, 1, 1, 7, 52, 58, tzinfo=UTC)


def test_an_unknown_zone_matters_only_before_1900(project):
    metadata = notes("3.5.1", "legacyDateTime", zone="Mars/Olympus")
    define(project, "timestamp")
    write(project, metadata, pa.array([0], pa.timestamp("us", "UTC"))).check()
    write(project, metadata, pa.array([DAYS[1] * DAY], pa.timestamp("us", "UTC")))
    assert "Mars/Olympus" in project.check(check=2).report["error"]["message"]


def test_nested_dates(project):
    define(project, "array", items={"logicalType": "date"})
    write(project, notes("2.4.8"), pa.array([DAYS[:2], None, DAYS[2:]], pa.list_(pa.date32())))
    assert values(project) == [SHOWN[:2], None, SHOWN[2:]]


@pytest.mark.parametrize("kind", ["date", "timestamp"])
def test_avro(project, kind):
    stored, unit = {"type": "int", "logicalType": "date"}, 1
    if kind == "timestamp":
        stored, unit = {"type": "long", "logicalType": "timestamp-micros"}, DAY
    fields = [{"name": "n", "type": "int"}, {"name": "v", "type": stored}]
    records = [{"n": n, "v": day * unit} for n, day in enumerate(DAYS)]
    project.source = project.folder / "data.avro"
    with project.source.open("wb") as file:
        schema = {"type": "record", "name": "r", "fields": fields}
        fastavro.writer(file, schema, records, metadata=notes("3.5.1", "legacyDateTime"))
    found = values(define(project, kind))
    assert (found if kind == "date" else days_of(found)) == SHOWN
