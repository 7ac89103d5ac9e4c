"""A small scd2 contract, and its versions as other programs read them."""

from datetime import date, timedelta

from tests.support.project import iceberg_rows
from tests.support.targets import file_rows, native

FIELDS = {"id": "long", "tier": "string", "note": "string", "at": "date"}
HEADER = "id,tier,note,at"
FIRST, LAST = date(1900, 1, 1), date(9999, 12, 31)


def dimension(project, fields=FIELDS, settings=None, **scd2):
    scd2 = {"timestamp_field": "at", "track_columns": ["tier"]} | scd2
    materialization = {"strategy": "scd2", "scd2": scd2} | (settings or {})
    return native(project, fields, primary_key=["id"], materialization=materialization)


def versions(report, columns="id tier effective_from effective_to is_current _version"):
    order = ["id", "effective_from"]
    if "files" in report:
        return file_rows(
            report, ", ".join(f'"{name}"' for name in columns.split()), ",".join(order)
        )
    rows = iceberg_rows(report["iceberg_metadata"], [(name, "ascending") for name in order])
    return [tuple(row[name] for name in columns.split()) for row in rows]


def day(number):
    return date(2024, 1, 1) + timedelta(number - 1)
