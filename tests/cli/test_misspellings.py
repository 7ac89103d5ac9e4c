"""A column or a table option whose name is nearly right."""

import pyarrow as pa
import pytest

from tests.support.cli import lakepact
from tests.support.project import accepted, column, has_only_attempts, rule
from tests.support.targets import native

ID = column("id", "integer")


@pytest.mark.parametrize(
    ("declared", "given"),
    [
        ("discount", "discuont"),
        ("discount", "discounts"),
        ("discount", "iscount"),
        ("order_no", "orderNo"),
        ("order_no", "order-no"),
        ("qty", "qyt"),
        ("name", "nme"),
        ("cafe", "café"),
        ("shipping_address1", "shiping_adress1"),
    ],
)
def test_a_misspelt_header_stops_the_run(project, declared, given):
    project.define(ID, column(declared)).csv(f"id,{given}", "1,a")
    (error,) = project.run(check=1).report["diagnostics"]
    assert error["code"] == "misspelt-column"
    assert has_only_attempts(project.warehouse)
    report = project.run("--skip-rule", f"{declared}.spelling").report
    assert accepted(report) == [{"id": 1, declared: None}]


@pytest.mark.parametrize(
    ("declared", "given"),
    [
        ("address1", "address2"),
        ("address", "address2"),
        ("pos_x", "pos_y"),
        ("created_at", "created_by"),
        ("min_price", "max_price"),
        ("date", "rate"),
        ("price", "price_b"),
        ("start_lat", "start_lon"),
    ],
)
def test_different_names_only_warn(project, declared, given):
    assert project.define(ID, column(declared)).csv(f"id,{given}", "1,a").check().report["passed"]


def test_both_names_may_stand_together(project):
    project.define(ID, column("discount"))
    project.csv("id,discount,discounts", "1,a,b").check()
    project.jsonl({"id": 1, "discount": "a", "discounts": "b"}, {"id": 2, "discounts": "b"}).check()


def test_a_renamed_column_is_not_misspelt(project):
    steps = [{"rename": {"from": "discuont", "to": "discount"}}]
    native(project, {"id": "long", "discount": "string"}, transformations=steps)
    assert accepted(project.csv("id,discuont", "1,a").run().report)[0]["discount"] == "a"


def test_a_step_that_makes_a_misspelt_column(project):
    steps = [{"derive": {"field": "totl", "sql": "id * 2"}}]
    native(project, {"id": "long", "total": "long"}, transformations=steps).csv("id", "1")
    assert "misspelt-column" in project.run(check=1).stderr


@pytest.mark.parametrize("records", [[], [{"id": 1, "discount": "a"}]])
def test_a_misspelt_json_key(project, records):
    project.define(ID, column("discount")).jsonl(*records, {"id": 2, "discuont": "b"})
    result = project.run(check=1)
    assert "misspelt-column" in result.stderr
    assert not result.report["committed"]


@pytest.mark.parametrize("form", ["jsonl", "parquet"])
def test_a_misspelt_nested_property(project, form):
    address = column("address", "object", properties=[column("city"), column("street")])
    project.define(address)
    values = [None, {"city": "Oslo", "stret": "Storgata"}]
    if form == "jsonl":
        project.jsonl(*({"address": each} for each in values))
    else:
        project.parquet(address=pa.array(values))
    report = project.run(check=1).report
    assert [each["row"] for each in rule(report, "address.street.spelling")["examples"]] == [2]
    assert not report["committed"]
    project.run("--skip-rule", "address.street.spelling")


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("sequence.feild", "sequence.field"),
        ("sequence_field", "sequence.field"),
        ("Bucket", "bucket"),
        ("write-bufer-size", "write-buffer-size"),
        ("metadata.iceberg.storge", "metadata.iceberg.storage"),
        ("iceberg.storage", "metadata.iceberg.storage"),
        ("lakepact.iceberg.freshnes", "lakepact.iceberg.freshness"),
        ("fields.id.stats-mod", "stats-mode"),
    ],
)
def test_a_misspelt_option(project, given, meant):
    result = project.define(ID).csv("id", "1").run("--option", f"{given}=1", check=2)
    assert f'did you mean "{meant}"?' in result.stderr
    assert not project.warehouse.exists()


@pytest.mark.parametrize(
    "option", ["snapshot.expire.execution-mode=async", "sink.parallelism=2", "team=data"]
)
def test_options_for_other_engines_are_stored(project, option):
    assert "unused-option" in project.define(ID).csv("id", "1").run("--option", option).stderr


@pytest.mark.parametrize(
    "words",
    [
        ["alter", "t", "--set", "target-file-sise=1mb"],
        ["alter", "t", "--unset", "target-file-sise"],
        ["publish", "t", "--option", "metadata.iceberg.format-verison=3"],
        ["write", "t", "--source", "data.csv", "--option", "target-file-sise=1mb"],
        ["write", "new", "--source", "data.csv", "--option", "target-file-sise=1mb"],
    ],
)
def test_every_command_refuses_a_misspelt_option(project, words):
    project.define(ID).csv("id", "1").run()
    assert "did you mean" in lakepact("table", *words, cwd=project.folder, check=2).stderr
