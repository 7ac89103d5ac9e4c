"""Digits are dropped and numbers are read as times only where a field says so."""

import decimal
import json
import random
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import accepted, column, quarantined

ID = column("id", "integer")
MOMENT = datetime(2024, 6, 11, 8, 15, 2, 447000, tzinfo=UTC)
MILLIS = 1718093702447
MODES = {
    "half-up": decimal.ROUND_HALF_UP,
    "half-even": decimal.ROUND_HALF_EVEN,
    "down": decimal.ROUND_DOWN,
}


def rounded(mode, logical_type, **keys):
    properties = [{"property": "lakepact.rounding", "value": mode}]
    return column("v", logical_type, customProperties=properties, **keys)


def load(project, *texts):
    return project.csv("id,v", *(f"{i},{text}" for i, text in enumerate(texts))).run()


def values(rows):
    return [row["v"] for row in rows]


def assert_exports(project):
    assert "export-differs" not in lakepact("export-odcs", "--contract", project.contract).stderr


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("physical", "step"), [("DECIMAL(9,2)", "0.01"), ("int", "1")])
def test_numbers_are_rounded_as_python_rounds_them(project, mode, physical, step):
    seeded = random.Random(1)
    numbers = [
        Decimal(seeded.choice([seeded.randint(-9999, 9999), 5 * seeded.randint(-99, 99)])).scaleb(
            -seeded.choice([1, 2, 4, 5, 9])
        )
        for _ in range(400)
    ] + [Decimal(text) for text in ("0.0050", "-0.0050", "0.0150", "-0.0250")]
    project.define(ID, rounded(mode, None, physicalType=physical))
    assert values(accepted(load(project, *numbers).report)) == [
        number.quantize(Decimal(step), MODES[mode]) for number in numbers
    ]
    assert_exports(project)


def test_rounding_never_makes_room_for_whole_digits(project):
    project.define(ID, rounded("half-up", "number", physicalType="DECIMAL(4,2)"))
    result = load(project, "99.9949", "99.9950", "100", "-1e40")
    assert values(accepted(result.report)) == [Decimal("99.99")]
    assert "more digits before the point" in result.stderr


@pytest.mark.parametrize(
    ("mode", "physical", "text", "stored"),
    [
        ("down", "datetime2(7)", "2024-06-11 08:15:02.4471939", "2024-06-11T08:15:02.447193"),
        ("half-up", "datetime2(7)", "2024-06-11 08:15:02.4471925", "2024-06-11T08:15:02.447193"),
        ("half-even", "datetime2", "2024-06-11 08:15:02.4471925", "2024-06-11T08:15:02.447192"),
        ("half-even", "datetime2", "2024-06-11 08:15:02.44719251", "2024-06-11T08:15:02.447193"),
        ("half-up", "datetime2", "2024-06-11 08:15:02.447192099", "2024-06-11T08:15:02.447192"),
        ("half-up", "datetime2", "2023-12-31 23:59:59.9999999", "2024-01-01T00:00:00"),
        ("half-up", "datetime2", "9999-12-31 23:59:59.9999999", "9999-12-31T23:59:59.999999"),
        ("down", "datetime2", "1969-12-31 23:59:59.9999999", "1969-12-31T23:59:59.999999"),
        ("down", "datetime2", "6/30/2024 8:15:02.4471935 PM", "2024-06-30T20:15:02.447193"),
        ("half-up", "datetime2(3)", "2024-06-11 08:15:02.4475", "2024-06-11T08:15:02.448000"),
        ("half-even", "datetime2(0)", "2024-06-11 08:15:02.5", "2024-06-11T08:15:02"),
        (
            "down",
            "datetimeoffset",
            "2024-06-11 10:15:02.4471935 +02:00",
            "2024-06-11T08:15:02.447193+00:00",
        ),
        ("down", "timestamp-nanos", "1718093702447193999", "2024-06-11T08:15:02.447193+00:00"),
        ("half-up", "time(7)", "08:15:02.4471935", "08:15:02.447194"),
        ("half-up", "time(7)", "23:59:59.9999999", "23:59:59.999999"),
    ],
)
def test_times_are_rounded_to_their_digits(project, mode, physical, text, stored):
    project.define(ID, rounded(mode, None, physicalType=physical))
    (value,) = values(accepted(load(project, text).report))
    assert (value if isinstance(value, str) else value.isoformat()) == stored
    assert_exports(project)


@pytest.mark.parametrize(
    ("array", "physical", "stored"),
    [
        (pa.array([1500], pa.timestamp("ns")), "datetime", datetime(1970, 1, 1, microsecond=2)),
        (pa.array([1500], pa.timestamp("ms")), "datetime(0)", datetime(1970, 1, 1, second=2)),
        (pa.array([Decimal("1.005")]), "decimal(5,2)", Decimal("1.01")),
        (pa.array([1.005], pa.float32()), "decimal(5,2)", Decimal("1.01")),
        (pa.array([[1.005]]), "array<decimal(5,2)>", [Decimal("1.01")]),
    ],
)
def test_typed_values_are_rounded_alike(project, array, physical, stored):
    project.define(ID, rounded("half-up", None, physicalType=physical))
    assert values(accepted(project.parquet(id=[1], v=array).run().report)) == [stored]


@pytest.mark.parametrize(
    ("physical", "array", "cause"),
    [
        ("datetime2(7)", pa.array(["2024-06-11 08:15:02.4471935"]), "six fractional digits"),
        ("time", pa.array(["08:15:02.4471935"]), "six fractional digits"),
        ("timestamp", pa.array([1001], pa.timestamp("ns")), "six fractional digits"),
        ("decimal(5,2)", pa.array(["1.234"]), "digits after the point"),
        ("decimal(5,2)", pa.array([0.1 + 0.2]), "digits after the point"),
        ("decimal(5,2)", pa.array([1000]), "digits before the point"),
        ("timestamp", pa.array([MILLIS // 1000]), "format to epoch_seconds"),
        ("timestamp", pa.array([str(MILLIS)]), "format to epoch_millis"),
        ("timestamp", pa.array([MILLIS * 1000]), "format to epoch_micros"),
        ("timestamp", pa.array([MILLIS * 10**6]), "format to epoch_nanos"),
        ("date", pa.array(["45454"]), "serial number"),
        ("timestamp-millis", pa.array([MILLIS * 1000]), "check the unit"),
    ],
)
def test_the_cause_is_named(project, physical, array, cause):
    project.define(column("v", None, physicalType=physical)).parquet(v=array)
    assert cause in project.check(check=1).stderr


def test_lint_and_the_export_know_of_the_seventh_digit(project):
    export = ["schema", "export", project.contract, "--output-format", "iceberg-json"]
    project.define(column("v", "timestamp", physicalType="datetime2(7)"))
    linted = lakepact("lint", project.contract)
    assert "7 fractional digits" in linted.stdout + linted.stderr
    assert "rounding" in lakepact(*export, check=1).stderr

    project.define(rounded("down", "timestamp", physicalType="datetime2(7)"))
    linted = lakepact("lint", project.contract)
    assert "fractional" not in linted.stdout + linted.stderr
    assert json.loads(lakepact(*export).stdout)["fields"][0]["type"] == "timestamp"


@pytest.mark.parametrize(
    ("field", "message"),
    [(rounded("up", "number"), "half-even"), (rounded("down", "string"), "are rounded")],
)
def test_a_rounding_that_cannot_apply_is_refused(project, field, message):
    assert message in project.define(field).csv("v", "1").check(check=1).stderr


def test_diff_calls_a_lost_rounding_breaking(project):
    plain = project.folder / "plain.yaml"
    plain.write_text(project.define(column("v", "timestamp")).contract.read_text())
    project.define(rounded("down", "timestamp"))
    assert "rounding added" in lakepact("diff", plain, project.contract).stdout
    assert "rounding removed" in lakepact("diff", project.contract, plain, check=1).stdout


@pytest.mark.parametrize(
    ("logical", "keys", "count", "value"),
    [
        ("timestamp", {"options": {"format": "epoch_seconds"}}, 1718093702.447, MOMENT),
        ("timestamp", {"options": {"format": "epoch_millis"}}, MILLIS, MOMENT),
        ("timestamp", {"options": {"format": "epoch_micros"}}, MILLIS * 1000, MOMENT),
        ("timestamp", {"options": {"format": "epoch_nanos"}}, MILLIS * 10**6, MOMENT),
        ("timestamp", {"options": {"format": "unix"}}, -86400, datetime(1969, 12, 31, tzinfo=UTC)),
        ("timestamp", {"physicalType": "timestamp-millis"}, MILLIS, MOMENT),
        (
            "timestamp",
            {"physicalType": "local-timestamp-millis", "options": {"defaultTimezone": "+02:00"}},
            MILLIS,
            MOMENT.replace(tzinfo=None),
        ),
        (
            "timestamp",
            {"options": {"format": "epoch_millis", "timezone": False, "defaultTimezone": "+02:00"}},
            MILLIS,
            MOMENT.replace(hour=10, tzinfo=None),
        ),
        ("date", {"options": {"format": "epoch_days"}}, 19885, date(2024, 6, 11)),
        ("date", {"options": {"format": "epoch_seconds"}}, 19885 * 86400, date(2024, 6, 11)),
        ("time", {"physicalType": "time-millis"}, 3_600_250, "01:00:00.250000"),
    ],
)
def test_a_declared_count_is_read_from_every_format(project, logical, keys, count, value):
    project.define(column("v", logical, **keys))
    project.csv("v", str(count)).run()
    project.jsonl({"v": count}).run()
    assert values(accepted(project.parquet(v=[count]).run().report)) == [value] * 3
    assert_exports(project)


def test_a_count_takes_iso_text_and_bounds_but_no_other_unit(project):
    options = {"format": "epoch_seconds", "minimum": "2020-01-01", "maximum": 1800000000}
    project.define(ID, column("v", "timestamp", options=options))
    bad = [str(MILLIS), "1", "1800000001", "1718093702.0000001"]
    report = load(project, MOMENT.isoformat(), *bad).report
    assert (values(accepted(report)), values(quarantined(report))) == ([MOMENT], bad)


def lakelogic(*fields, **root):
    return {"version": "1", "info": {"table_name": "t"}, "model": {"fields": fields}, **root}


def package(*fields):
    return {"name": "p", "resources": [{"name": "t", "path": "x", "schema": {"fields": fields}}]}


@pytest.mark.parametrize(
    "contract",
    [
        lakelogic({"name": "v", "type": "timestamp", "format": "epoch_second", "rounding": "down"}),
        lakelogic(
            {"name": "v", "type": "timestamp", "rounding": "down"},
            source={"type": "landing", "options": {"timestampFormat": "epoch_seconds"}},
        ),
        package({"name": "v", "type": "datetime", "format": "epoch_seconds", "rounding": "down"}),
        package({"name": "v", "type": "datetime", "format": "%s", "lakepact.rounding": "down"}),
    ],
)
def test_every_standard_declares_both(project, contract):
    project.contract.write_text(yaml.safe_dump(contract))
    report = project.csv("v", "1718093702.4470009").run().report
    assert values(accepted(report)) == [MOMENT]
    assert_exports(project)


def test_the_flag_that_the_hint_names_reads_the_rows(project):
    project.define(column("v", "timestamp")).jsonl({"v": MILLIS})
    assert "--date-format epoch_millis" in project.check(check=1).stderr
    assert values(accepted(project.run("--date-format", "epoch_millis").report)) == [MOMENT]


@pytest.mark.parametrize("unit", ["epoch_seconds", "%s"])
def test_a_step_sees_the_declared_time(project, unit):
    fields = [{"name": "v", "type": "timestamp", "format": unit}, {"name": "y", "type": "int"}]
    step = {"derive": {"field": "y", "sql": "year(v)"}, "phase": "pre"}
    project.contract.write_text(yaml.safe_dump(lakelogic(*fields, transformations=[step])))
    report = project.parquet(v=[MILLIS // 1000]).run().report
    assert accepted(report) == [{"v": MOMENT.replace(microsecond=0), "y": 2024}]


def test_the_cause_is_named_for_a_value_that_a_step_reads(project):
    fields = [{"name": "v", "type": "timestamp"}, {"name": "y", "type": "int"}]
    step = {"derive": {"field": "y", "sql": "year(v)"}, "phase": "pre"}
    project.contract.write_text(yaml.safe_dump(lakelogic(*fields, transformations=[step])))
    said = project.csv("v", "2024-06-11", "2024-06-11 08:15:02.4471935").check(check=1).stderr
    assert "in row 2 of" in said
    assert "six fractional digits" in said


def test_table_write_rounds_when_a_flag_says_how(project):
    where = ["--warehouse", project.warehouse]
    lakepact("table", "create", "t", "--columns", "price DECIMAL(6, 2), seen TIMESTAMP(6)", *where)
    project.csv("price,seen", "1.2350,2024-01-31 10:00:00.1234565")
    write = ["table", "write", "--source", project.source, *where]
    assert "--rounding" in lakepact(*write, "t", check=1).stderr
    for table, price in (("t", "1.24"), ("new", "1.2350")):
        lakepact(*write, table, "--rounding", "half-up")
        query = f'SELECT price, microsecond(seen) FROM "{table}"'
        assert lakepact("query", query, "--format", "csv", *where).stdout.endswith(
            f"{price},123457\n"
        )


def test_a_rounding_for_the_whole_input_leaves_integers_alone(project):
    custom = [{"property": "lakepact", "value": {"rounding": "down"}}]
    price = column("price", "number", physicalType="DECIMAL(6, 1)")
    project.define(column("n", "integer"), price, customProperties=custom)
    report = project.csv("n,price", "1,1.29", "2.5,1").run().report
    assert [(row["n"], str(row["price"])) for row in accepted(report)] == [(1, "1.2")]


def test_init_finds_the_columns_that_an_epoch_format_is_for(project):
    def init(unit):
        project.contract.unlink(missing_ok=True)
        flags = ["--date-format", unit, "-o", project.contract]
        return lakepact("init", "--from", project.source, *flags).stderr

    moment = datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC)
    count = 1_700_000_000_000
    project.jsonl({"n": 7, "ean": count, "log": {"createdAt": count}})
    assert "no column has only numbers that are recent times in epoch_seconds" in init("%s")
    assert '"ean" is left as a number' in init("epoch_millis")
    assert accepted(project.run().report) == [{"n": 7, "ean": count, "log": {"createdAt": moment}}]
    project.csv("n,v", f"7,{count}")
    assert '"v" is taken for a time' in init("epoch_millis")
    assert accepted(project.run("--table", "other").report) == [{"n": 7, "v": moment}]
