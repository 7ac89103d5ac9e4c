"""`lakepact init`. Every inferred contract must also lint clean and accept all of its data."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pytest
import yaml
from pyiceberg.table import StaticTable

from tests.support.cli import lakepact
from tests.support.project import accepted


def init(project):
    lakepact("init", "--from", project.source, "-o", project.contract)
    assert " 0 errors, 0 warnings" in lakepact("lint", project.contract).stderr
    assert project.check().report["rows_quarantined"] == 0
    (asset,) = yaml.safe_load(project.contract.read_text())["schema"]
    return {each["name"]: each for each in asset["properties"]}


def stored_types(project):
    """The inferred types, as the table of a run has them."""
    table = StaticTable.from_metadata(project.run().report["iceberg_metadata"])
    return {field.name: str(field.field_type) for field in table.schema().fields}


def test_types_of_text(project):
    cases = {
        "flag": ("true", "FALSE", "boolean"),
        "bit": ("0", "1", "long"),
        "country": ("NO", "NO", "string"),
        "name": ("Nan", "Inf", "string"),
        "zip": ("12345", "01234", "string"),
        "dialled": ("+4930123", "+4940123", "string"),
        "big": ("1", "9223372036854775808", "decimal(38, 0)"),
        "huge": ("1", "9" * 39, "string"),
        "price": ("12.5", "-3.99", "decimal(18, 2)"),
        "exact": ("0.5", "12345678901234567890.123", "decimal(38, 3)"),
        "ratio": ("0.1", "0.30000000000000004", "double"),
        "tiny": ("1e-9", "NaN", "double"),
        "overflow": ("1", "1e999", "string"),
        "day": ("2024-02-29", "2024-03-01", "date"),
        "no_day": ("2024-02-29", "2023-02-29", "string"),
        "slashes": ("01/02/2024", "13/02/2024", "string"),
        "local": ("2024-01-01", "2024-01-01 08:00:00", "timestamp"),
        "zoned": ("2024-01-01T08:00:00Z", "2024-01-01T08:00:00+02:00", "timestamptz"),
        "both": ("2024-01-01T08:00:00Z", "2024-01-01T08:00:00", "string"),
        "empty": ("", "", "string"),
    }
    rows = [",".join(case[i] for case in cases.values()) for i in (0, 1)]
    init(project.csv(",".join(cases), *rows))
    assert "customProperties" not in project.contract.read_text()
    assert stored_types(project) == {name: case[2] for name, case in cases.items()}


def test_the_last_row_counts(project):
    fields = init(project.csv("a,b,c", *["1,2,3"] * 400_000, "x,,3"))
    assert [each["logicalType"] for each in fields.values()] == ["string", "integer", "integer"]
    assert [each.get("required", False) for each in fields.values()] == [True, False, True]


def test_json_keeps_its_nesting_and_its_strings(project):
    first = {"id": "1", "at": "2024-01-01", "ship": {"kg": 1, "to": "x"}, "legs": [{"n": 1}]}
    second = {"id": "2", "ship": {"kg": 2}, "legs": [], "late": True}
    fields = init(project.jsonl({**first, "odd": [1]}, {**second, "odd": {"a": 1}}))
    assert [name for name in fields if fields[name].get("required")] == [
        "id",
        "ship",
        "legs",
        "odd",
    ]
    assert [each.get("required", False) for each in fields["ship"]["properties"]] == [True, False]
    assert accepted(project.run().report)[0] == {
        **first,
        "at": date(2024, 1, 1),
        "odd": "[1]",
        "late": None,
    }


def test_parquet_keeps_its_own_types(project):
    columns = {
        "digits": (pa.array(["1"]).dictionary_encode(), "string"),
        "small": (pa.array([1], pa.int16()), "int"),
        "unsigned": (pa.array([2**64 - 1], pa.uint64()), "decimal(20, 0)"),
        "single": (pa.array([0.5], pa.float32()), "float"),
        "money": (pa.array([Decimal("1.250")], pa.decimal128(9, 3)), "decimal(9, 3)"),
        "raw": (pa.array([b"\xff"]), "binary"),
        "nothing": (pa.array([None], pa.date32()), "date"),
        "clock": (pa.array([time(8)]), "string"),
        "zoned": (pa.array([datetime(2024, 1, 1, tzinfo=UTC)]), "timestamptz"),
        "nanos": (pa.array([1], pa.timestamp("ns")), "string"),
        "list": (pa.array([[1.5, None]]), "list<double>"),
        "map": (pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int64())), "map<string, long>"),
    }
    init(project.parquet(**{name: array for name, (array, _) in columns.items()}))
    assert stored_types(project) == {name: stored for name, (_, stored) in columns.items()}


def test_files_of_a_folder_widen_each_other(project):
    project.parquet(n=pa.array([1], pa.int8()), only=[1])
    (project.folder / "orders").mkdir()
    project.source.rename(project.folder / "orders/a.parquet")
    project.file("orders/b.csv", "N\n1000\n").file("orders/c.jsonl", '{"n": 0.25}\n')
    project.source = project.folder / "orders"
    assert "required" not in init(project)["only"]
    assert stored_types(project) == {"n": "decimal(38, 2)", "only": "long"}


def test_personal_data_is_classified_and_no_value_is_copied(project):
    record = {
        "contact": "ada@example.org",
        "lastName": "Lovelace",
        "microphone": "SM58",
        "has_email": "sometimes",
        "date_of_birth": "1815-12-10",
        "scores": {"bob@example.org": 1},
    }
    fields = init(project.jsonl(record))
    classified = [name for name in fields if "classification" in fields[name]]
    assert classified == ["contact", "lastName", "date_of_birth", "scores"]
    assert "customProperties" not in project.contract.read_text()
    assert "example.org" not in project.contract.read_text()
    assert accepted(project.run().report)[0]["contact"] == "***REDACTED***"
    assert '"date_of_birth" is classified' in lakepact("init", "--from", project.source).stderr


def test_personal_columns_are_text_whatever_their_values_look_like(project):
    personal = {
        "date_of_birth": ("1980-04-12", "1975-11-30", "1990-01-01"),
        "phone_2": ("5550100147", "5550100182", "5550100199"),
        "paid_with": ("4111111111111111", "4242424242424242", "378282246310005"),
        "reach": ("ann@example.com", "unknown", "bob@example.com"),
        "call": ("+44 20 7946 0958", "(555) 010-0147", "555-010-0182"),
        "account": ("GB82 WEST 1234 5698 7654 32", "DE89370400440532013000", ""),
    }
    plain = {"order": ("4111111111111112", "4111111111111113", "4111111111111111")}
    columns = personal | plain
    project.csv(",".join(columns), *map(",".join, zip(*columns.values(), strict=True)))
    fields = init(project)
    assert {fields[name]["logicalType"] for name in personal} == {"string"}
    rows = accepted(project.run().report)
    assert {row[name] for row in rows for name in personal} <= {"***REDACTED***", None, ""}
    assert sorted(str(row["order"]) for row in rows) == sorted(plain["order"])


def test_typed_and_nested_personal_columns_give_a_draft_that_runs(project):
    project.parquet(
        id=[1],
        dob=[date(1980, 4, 12)],
        phone=[5550100147.0],
        ssn=[Decimal("123456789")],
        passport=[b"\xff\x00"],
        home_address=[{"street": "1 Quay", "floor": 2}],
        owner=[{"card_number": 4111111111111111, "floor": 2}],
        seen=pa.array([[("ann@example.com", 1)]], pa.map_(pa.string(), pa.int64())),
    )
    init(project)
    hidden = "***REDACTED***"
    assert accepted(project.run().report) == [
        {"id": 1, "dob": hidden, "phone": hidden, "ssn": hidden, "passport": None}
        | {"home_address": None, "owner": {"card_number": hidden, "floor": 2}, "seen": None}
    ]


def test_what_is_left_out_is_said(project):
    result = lakepact("init", "--from", project.csv(",a", "0,1", "1").source)
    assert "malformed records are left out: 1" in result.stderr
    assert "name is empty" in result.stderr
    assert yaml.safe_load(result.stdout)["schema"][0]["properties"][0]["required"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no named columns"), ("a,A\n", "only in case"), ("ada@example.org,1\n", "email address")],
)
def test_data_that_no_contract_fits_is_refused(project, text, cause):
    project.file("data.csv", text)
    assert (
        cause in lakepact("init", "--from", project.source, "-o", project.contract, check=2).stderr
    )
    assert not project.contract.exists()


def test_an_existing_file_is_kept(project):
    project.contract.write_text("mine")
    lakepact("init", "--from", project.csv("a", "1").source, "-o", project.contract, check=2)
    assert project.contract.read_text() == "mine"
