"""A file in Spark's legacy calendar gives the values that it gives in the corrected one."""

import pytest

from tests.support.project import Project, column
from tests.support.queries import rows

MOMENTS = [
    "0001-01-02 00:00:00",
    "0100-02-28 23:59:59.999",
    "1000-03-01 00:30:00",
    "1582-10-04 12:00:00",
    "1582-10-15 00:00:00",
    "1800-06-01 12:00:00.5",
    "1899-12-30 12:00:00",
    "1900-01-02 00:00:00",
    "2024-07-01 12:00:00",
]
VALUES = ", ".join(f"('{moment}')" for moment in MOMENTS)
SELECT = (
    "SELECT s, date(s) AS d, timestamp(s) AS t, array(timestamp(s)) AS ts, "
    f"to_timestamp_ntz(s) AS ntz FROM VALUES {VALUES} AS given(s)"
)


def load(spark, folder, mode, zone, kind):
    settings = {
        "session.timeZone": zone,
        "parquet.outputTimestampType": kind,
        "parquet.datetimeRebaseModeInWrite": mode,
        "parquet.int96RebaseModeInWrite": mode,
    }
    project = Project(folder / mode)
    project.source = project.folder / "data"
    try:
        for key, value in settings.items():
            spark.sql(f"SET spark.sql.{key}={value}")
        spark.sql(f"INSERT OVERWRITE DIRECTORY '{project.source}' USING parquet {SELECT}")
    finally:
        for key in settings:
            spark.sql(f"RESET spark.sql.{key}")
    project.define(
        column("s"),
        column("d", "date"),
        column("t", "timestamp"),
        column("ts", "array", items={"logicalType": "timestamp"}),
        column("ntz", "timestamp"),
    )
    assert project.run().report["rows_accepted"] == len(MOMENTS)
    return rows(project.warehouse, "FROM t ORDER BY s")


@pytest.mark.parametrize(
    ("zone", "kind"),
    [
        ("UTC", "INT96"),
        ("America/Los_Angeles", "INT96"),
        ("Europe/Paris", "TIMESTAMP_MICROS"),
        ("Asia/Kolkata", "TIMESTAMP_MILLIS"),
        ("Australia/Sydney", "TIMESTAMP_MICROS"),
        ("GMT+08:00", "INT96"),
        ("-03:00", "INT96"),
    ],
)
def test_both_calendars_give_the_same_values(spark_iceberg, tmp_path, zone, kind):
    legacy = load(spark_iceberg, tmp_path, "LEGACY", zone, kind)
    assert legacy == load(spark_iceberg, tmp_path, "CORRECTED", zone, kind)
