"""A physicalType means what it means on the contract's server, and an exact one stays exact."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from pyiceberg.table import StaticTable

from tests.support.cli import lakepact
from tests.support.project import accepted, column, errors_by_row, quarantined, rule

ID = column("id", "integer")
LONG = "9007199254740993"
NINES = "9" * 38
NOON = "2024-06-11 12:00:00"


def on_server(project, server):
    document = yaml.safe_load(project.contract.read_text())
    document["servers"] = [{"server": "prod", "type": server}] if server else []
    project.contract.write_text(yaml.safe_dump(document))
    return project


def stored_type(report, name="v"):
    return str(StaticTable.from_metadata(report["iceberg_metadata"]).schema().find_type(name))


def values(rows):
    return [row["v"] for row in rows]


def load(project, *texts):
    return project.csv("id,v", *(f"{i},{text}" for i, text in enumerate(texts))).run()


# The server, the logical and physical type, the stored type, what it holds, and what it does not.
NUMBERS = [
    (None, "number", "NUMBER", "decimal(38, 9)", [LONG, "0.123456789"], ["0.1234567891"]),
    (None, "number", "numeric", "decimal(38, 9)", ["12345678901234567.89"], ["1e29", "NaN"]),
    (None, None, "DECIMAL", "decimal(38, 9)", [LONG + ".5"], []),
    (None, "number", "money", "decimal(21, 4)", ["92233720368547758.07", "0.0001"], ["0.00001"]),
    (None, "number", "bigint", "decimal(38, 0)", [LONG], ["1.5"]),
    (None, "number", "long", "decimal(38, 0)", [LONG], []),
    (None, "number", "LongType()", "decimal(38, 0)", [LONG], []),
    (None, "number", "Decimal64(2)", "decimal(18, 2)", [LONG + ".01"], ["0.001"]),
    (None, "number", "Decimal128(2)", "decimal(38, 2)", [LONG + ".01"], []),
    (None, "number", "decimal128(20, 3)", "decimal(20, 3)", [LONG + ".001"], []),
    (None, "number", "DecimalType(18,2)", "decimal(18, 2)", [LONG + ".01"], []),
    (None, "number", "BIGNUMERIC(76, 38)", "decimal(38, 9)", [LONG + ".01"], [NINES]),
    (None, "integer", "NUMBER(38,0)", "decimal(38, 0)", [NINES], ["1.5", NINES + "9"]),
    (None, "integer", "NUMERIC(20)", "decimal(20, 0)", [str(2**64)], ["1" + "0" * 20]),
    (None, "integer", "NUMBER(9)", "long", ["999999999"], ["1.5"]),
    (None, "integer", "NUMBER", "decimal(38, 0)", [NINES], ["1.5"]),
    (None, "integer", "tinyint", "int", ["-128"], ["128"]),
    ("bigquery", "integer", "INTEGER", "long", [str(2**63 - 1)], [str(2**63)]),
    ("bigquery", "integer", "TINYINT", "long", ["8400000000"], []),
    ("bigquery", "number", "NUMERIC", "decimal(38, 9)", ["9" * 29 + ".999999999"], []),
    ("snowflake", "integer", "INT", "decimal(38, 0)", [NINES], ["1.5"]),
    ("snowflake", "number", "NUMBER(38,0)", "decimal(38, 0)", [NINES], ["1.5"]),
    ("snowflake", "number", "NUMBER", "decimal(38, 9)", ["19.99"], []),
    ("snowflake", "number", "REAL", "double", ["16777217"], []),
    ("sqlserver", "integer", "tinyint", "int", ["0", "255"], ["-1", "256"]),
    ("sqlserver", "number", "money", "decimal(19, 4)", ["922337203685477.5807"], []),
    ("sqlserver", "number", "smallmoney", "decimal(10, 4)", ["-214748.3648"], []),
    ("oracle", "integer", "INTEGER", "decimal(38, 0)", [NINES], []),
    ("oracle", "number", "NUMBER(5,-2)", "decimal(7, 0)", ["9999900"], ["10000000"]),
    ("oracle", "number", "NUMBER(2,5)", "decimal(5, 5)", ["0.00012"], []),
    ("mysql", "integer", "serial", "decimal(20, 0)", [str(2**64 - 1)], ["-1"]),
    ("mysql", "number", "DECIMAL(65,30)", "decimal(38, 9)", ["1.5" + "0" * 29], []),
    ("postgres", "integer", "integer", "int", [str(2**31 - 1)], [str(2**31)]),
    ("postgres", "integer", "oid", "long", [str(2**32 - 1)], ["-1"]),
]


@pytest.mark.parametrize(("server", "logical", "physical", "stored", "good", "bad"), NUMBERS)
def test_a_number_has_the_range_of_its_system(
    project, server, logical, physical, stored, good, bad
):
    on_server(project.define(ID, column("v", logical, physicalType=physical)), server)
    report = load(project, *good, *bad).report
    assert stored_type(report) == stored
    assert values(accepted(report)) == [Decimal(text) for text in good]
    assert values(quarantined(report)) == bad
    assert "export-differs" not in lakepact("export-odcs", "--contract", project.contract).stderr


@pytest.mark.parametrize(
    ("server", "physical", "stored"),
    [
        (None, "timestamp", "timestamptz"),
        ("bigquery", "TIMESTAMP", "timestamptz"),
        ("databricks", "TIMESTAMP", "timestamptz"),
        ("postgres", "timestamp", "timestamp"),
        ("postgres", "timestamp(3) with time zone", "timestamptz"),
        ("snowflake", "TIMESTAMP", "timestamp"),
        ("oracle", "DATE", "timestamp"),
    ],
)
def test_a_timestamp_has_a_zone_if_its_system_gives_it_one(project, server, physical, stored):
    on_server(project.define(ID, column("v", "timestamp", physicalType=physical)), server)
    assert stored_type(load(project, NOON).report) == stored
    assert "export-differs" not in lakepact("export-odcs", "--contract", project.contract).stderr


@pytest.mark.parametrize(
    "keys",
    [
        {"physicalType": "numeric[]"},
        {"physicalType": "ARRAY<NUMERIC>", "items": {"logicalType": "number"}},
        {"physicalType": "array<decimal(20,2)>", "items": {"logicalType": "number"}},
        {"items": {"logicalType": "number", "physicalType": "money"}},
    ],
)
def test_an_exact_type_is_exact_at_any_depth(project, keys):
    project.define(ID, column("v", "array", **keys))
    assert values(accepted(load(project, f"[{LONG}.5]").report)) == [[Decimal(LONG + ".5")]]
    assert "export-differs" not in lakepact("export-odcs", "--contract", project.contract).stderr


@pytest.mark.parametrize("name", ["NUMBER", "decimal", "money"])
def test_lakelogic_types_are_exact_too(project, name):
    fields = [{"name": "id", "type": "long"}, {"name": "v", "type": name}]
    contract = {"version": "1", "info": {"table_name": "t"}, "model": {"fields": fields}}
    project.contract.write_text(yaml.safe_dump(contract | {"primary_key": ["v"]}))
    assert values(accepted(load(project, LONG).report)) == [int(LONG)]
    assert "export-differs" not in lakepact("export-odcs", "--contract", project.contract).stderr


def merge(project, *rows):
    return project.csv("v,payee", *rows).run("--strategy", "merge")


def test_long_keys_stay_apart(project):
    project.define(column("v", "number", physicalType="NUMBER", primaryKey=True), column("payee"))
    merge(project, "202405010000000001,bakery")
    report = merge(project, "202405010000000002,garage").report
    assert stored_type(report) == "decimal(38, 0)"
    assert values(accepted(report)) == [202405010000000001, 202405010000000002]


def test_a_key_that_is_a_double_takes_only_what_it_holds(project):
    project.define(column("v", "number", primaryKey=True), column("payee"))
    result = merge(project, "0.1,a", "202405010000000001,bakery", "202405010000000002,garage")
    assert values(accepted(result.report)) == [0.1]
    assert "more digits than its floating-point column" in result.stderr


def test_a_stored_double_keeps_its_column_and_takes_what_it_holds(project):
    load(project.define(ID, column("v", "number")), "0.5")
    project.define(ID, column("v", "number", physicalType="NUMERIC"))
    held = ["0.1", "0.30000000000000004", "1e300", str(2**53), "1.50000000000000000000"]
    lost = [LONG, "12345678901234567.89", str(2**60)]
    result = load(project, *held, *lost)
    assert stored_type(result.report) == "double"
    assert sorted(values(accepted(result.report))) == sorted(map(float, ["0.5", *held]))
    assert values(quarantined(result.report)) == lost
    assert '"v" stays DOUBLE' in result.stderr

    typed = project.parquet(id=[8, 9], v=[Decimal("2.25"), Decimal(LONG)]).run().report
    assert typed["rows_quarantined"] == 1
    assert 2.25 in values(accepted(typed))


def test_a_stored_double_takes_the_nearest_value_on_request(project):
    load(project.define(ID, column("v", "number")), "0.5")
    rounding = {"lakepact.rounding": "half-even"}
    project.define(ID, column("v", "number", physicalType="NUMERIC", customProperties=rounding))
    assert sorted(values(accepted(load(project, LONG).report))) == [0.5, float(LONG)]


def test_a_stored_double_is_kept_inside_a_renamed_object(project):
    project.define(ID, column("o", "object", id="o", properties=[column("n", "number")]))
    project.jsonl({"id": 1, "o": {"n": 0.5}}).run()
    exact = column("n", "number", physicalType="money")
    project.define(ID, column("v", "object", id="o", properties=[exact]))
    report = project.jsonl({"id": 2, "v": {"n": 0.25}}, {"id": 3, "v": {"n": LONG}}).run().report
    assert values(accepted(report)) == [{"n": 0.5}, {"n": 0.25}]
    assert list(errors_by_row(report).values()) == [["v.n.type"]]


def test_files_keep_their_double_too(project):
    def write(*texts):
        project.csv("id,v", *(f"1,{text}" for text in texts))
        return project.run("--target-format", "parquet").report

    project.define(ID, column("v", "number"))
    write("0.30000000000000004")
    project.define(ID, column("v", "number", physicalType="NUMERIC"))
    assert write("0.5", LONG)["rows_quarantined"] == 1
    files = [path for path in project.folder.rglob("*.parquet") if "quarantine" not in str(path)]
    stored = [value for path in files for value in pq.read_table(path)["v"].to_pylist()]
    assert sorted(stored) == [0.30000000000000004, 0.5]


@pytest.mark.parametrize(
    ("server", "is_key", "stored", "rows"),
    [("bigquery", False, "long", 3), ("bigquery", True, "int", 2), ("snowflake", False, "int", 2)],
)
def test_a_narrower_integer_is_widened_if_it_can_be_and_else_kept(
    project, server, is_key, stored, rows
):
    project.define(column("v", "integer", physicalType="INTEGER", primaryKey=is_key), ID)
    load(project, "1")
    report = load(on_server(project, server), "2", "8400000000").report
    assert (stored_type(report), len(accepted(report))) == (stored, rows)


def test_a_kept_column_can_be_widened_and_its_rows_replayed(project):
    load(project.define(ID, column("v", "integer", physicalType="INTEGER")), "1")
    load(on_server(project, "snowflake"), "8400000000", "2")
    where = ["--warehouse", project.warehouse]
    lakepact("table", "alter", "t", "--widen-column", "v=BIGINT", *where)
    done = lakepact("run", "--contract", project.contract, "--replay", "--format", "json", *where)
    assert sorted(values(accepted(done.report))) == [1, 2, 8400000000]


@pytest.mark.parametrize(
    ("before", "after", "server", "text", "value"),
    [
        ("timestamp", "timestamp", "postgres", NOON, datetime(2024, 6, 11, 12, tzinfo=UTC)),
        ("DATE", "DATE", "oracle", "2024-06-11", date(2024, 6, 11)),
        ("REAL", "REAL", "snowflake", "0.1", pa.scalar(0.1, pa.float32()).as_py()),
        ("text", "money", None, "1.5", "1.5"),
        ("decimal(2,0)", "Decimal128(2)", None, "12", 12),
    ],
)
def test_other_stored_types_go_on_loading(project, before, after, server, text, value):
    load(project.define(ID, column("v", None, physicalType=before)), text)
    on_server(project.define(ID, column("v", None, physicalType=after)), server)
    assert values(accepted(project.csv("id,v", f"1,{text}").run().report)) == [value] * 2


def test_digits_that_the_contract_states_are_never_given_up(project):
    load(project.define(ID, column("v", "number")), "0.5")
    project.define(ID, column("v", "number", physicalType="DECIMAL(38, 9)"))
    assert "schema-mismatch" in project.csv("id,v", "2,1.5").run(check=1).stderr


def test_diff_and_the_exports_see_the_same_types(project):
    old = project.folder / "old.yaml"
    old.write_text(project.define(column("v", "number")).contract.read_text())
    project.define(column("v", "number", physicalType="NUMERIC"))
    report = lakepact("diff", old, project.contract, "--format", "json", check=1).report
    assert [(c["kind"], c["table"]) for c in report["changes"]] == [("type-changed", "unaffected")]

    on_server(project.define(column("v", "integer", physicalType="INT")), "snowflake")
    schema = lakepact("schema", "export", project.contract, "--output-format", "iceberg-json")
    assert json.loads(schema.stdout)["fields"][0]["type"] == "decimal(38, 0)"
    exported = yaml.safe_load(lakepact("export-odcs", "--contract", project.contract).stdout)
    assert exported["schema"][0]["properties"] == [column("v", "integer", physicalType="INT")]


@pytest.mark.parametrize("width", ["f32", "f64"])
def test_a_32_bit_float_is_judged_by_its_shortest_spelling(project, width):
    options = {"format": width, "maximum": 0.1, "multipleOf": 0.1}
    checks = [{"name": f, "metric": f, "mustBe": 0.1} for f in ("max", "avg")]
    project.define(column("v", "number", options=options, enum=[0.1], quality=checks))
    report = project.parquet(v=pa.array([0.1, None], pa.float32())).run().report
    assert report["rows_quarantined"] == 0
    assert [rule(report, name)["status"] for name in ("max", "avg")] == ["passed"] * 2
    assert width == "f32" or values(accepted(report)) == [0.1, None]


def test_a_bound_is_not_rounded_to_a_32_bit_float(project):
    options = {"format": "f32", "minimum": 0.100000001, "exclusiveMaximum": 0.500000001}
    report = load(project.define(ID, column("v", "number", options=options)), "0.1", "0.5").report
    assert values(accepted(report)) == [0.5]


@pytest.mark.parametrize("physical", ["timestamp", "timestamp(3)"])
@pytest.mark.parametrize("server", [None, "bigquery"])
def test_a_local_timestamp_stays_one_when_the_server_changes(project, physical, server):
    project.define(ID, column("v", "timestamp", physicalType=physical))
    load(on_server(project, "postgres"), NOON)
    result = load(on_server(project, server), "2024-06-12 12:00:00")
    assert (stored_type(result.report), len(accepted(result.report))) == ("timestamp", 2)
    project.define(ID, column("v", "timestamp", physicalType=physical, options={"timezone": True}))
    assert "schema-mismatch" in project.csv("id,v", f"3,{NOON}").run(check=1).stderr
