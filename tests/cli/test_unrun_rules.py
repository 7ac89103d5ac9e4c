"""What would leave rows unchecked is an error, and `--skip-rule` is the way past a rule."""

import json

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import column, has_only_attempts, rule
from tests.support.targets import native


def errors(result):
    return [each for each in result.report["diagnostics"] if each["severity"] == "error"]


def package(project, field=(), schema=(), resource=()):
    fields = [{"name": "v", "type": "integer", **dict(field)}]
    document = {"name": "t", "schema": {"fields": fields, **dict(schema)}, **dict(resource)}
    project.contract.write_text(json.dumps({"name": "p", "resources": [document]}))
    return project.csv("v", "1", "1")


CANNOT_RUN = [
    {"metric": "nullValue", "mustBe": 0},
    {"metric": "entropy", "mustBe": 0},
    {"type": "sql", "query": "SELECT count(*) FROM t"},
    {"metric": "rowCount"},
    {"metric": "invalidValues"},
    {"mustBe": 0},
]


@pytest.mark.parametrize("entry", CANNOT_RUN)
def test_a_rule_that_cannot_run_stops_the_run(project, entry):
    project.define(column("v", quality=[entry | {"id": "mine"}])).csv("v", "a")
    (error,) = errors(project.run(check=1))
    assert error["code"] == "rule-cannot-run"
    assert "--skip-rule mine" in error["hint"]
    assert has_only_attempts(project.warehouse)
    assert rule(project.run("--skip-rule", "mine").report, "mine")["status"] == "skipped"


@pytest.mark.parametrize(
    "entry",
    [
        {"type": "text", "description": "Looks right."},
        {"description": "Looks right."},
        {"type": "custom", "engine": "soda", "implementation": "x", "min": 1},
        {"engine": "dq", "rule": "itsOwn"},
        {"metric": "nullValue", "mustBe": 0, "severity": "warning"},
    ],
)
def test_prose_other_engines_and_warnings_stay_skipped(project, entry):
    project.define(column("v", quality=[entry | {"id": "mine"}])).csv("v", "a")
    assert rule(project.check().report, "mine")["status"] == "skipped"


def test_an_export_keeps_a_rule_from_passing(project):
    package(project, field={"constraints": {"pattern": "a"}})
    exported = lakepact("export-odcs", "--contract", project.contract).stdout
    project.contract.write_text(exported)
    assert errors(project.check(check=1))[0]["code"] == "rule-cannot-run"
    project.check("--skip-rule", "v.pattern")


def test_an_aggregate_without_an_operator_fails(project):
    quality = [{"id": "mine", "type": "sql", "query": "count(*)"}]
    report = project.define(column("v"), quality=quality).csv("v", "a").check(check=1).report
    assert "--skip-rule mine" in rule(report, "mine")["reason"]


def test_a_misspelt_format(project):
    project.define(column("v", options={"format": "emial"})).csv("v", "a")
    assert 'did you mean "email"?' in errors(project.check(check=1))[0]["message"]


@pytest.mark.parametrize(
    "level",
    [
        {"value": 1, "unit": "d", "element": "t.craeted"},
        {"value": 1, "unit": "dyas", "element": "t.created"},
        {"value": 1, "unit": "d", "elemnt": "t.created"},
        {"property": "latancy", "value": 1, "unit": "d", "element": "t.created"},
    ],
)
def test_a_service_level_that_cannot_be_measured(project, level):
    project.define(column("created", "date")).csv("created", "2020-01-01")
    levels = {"slaProperties": [{"property": "latency", **level}]}
    project.contract.write_text(project.contract.read_text() + yaml.safe_dump(levels))
    assert errors(project.check(check=1))[0]["code"] == "rule-cannot-run"


def test_a_service_level_on_a_whole_table_is_prose(project):
    project.define(column("v")).csv("v", "a")
    levels = {"slaProperties": [{"property": "latency", "value": 1, "unit": "d", "element": "t"}]}
    project.contract.write_text(project.contract.read_text() + yaml.safe_dump(levels))
    assert rule(project.check().report, "sla:latency")["status"] == "skipped"


def test_skipping_gets_past_sql_that_does_not_bind(project):
    quality = [{"id": "mine", "type": "sql", "query": "SELECT TOP 1 v FROM t", "mustBe": 1}]
    project.define(column("v"), quality=quality).csv("v", "b")
    assert len(errors(project.check(check=1))) == 1
    project.check("--skip-rule", "mine")


def test_a_name_that_matches_no_rule(project):
    project.define(column("v", unique=True)).csv("v", "a")
    assert 'did you mean "v.unique"?' in project.run("--skip-rule", "v.uniqe", check=2).stderr
    assert has_only_attempts(project.warehouse)


@pytest.mark.parametrize("name", ["v.type", "v.required", "t.wellFormed"])
def test_what_the_table_needs_cannot_be_skipped(project, name):
    project.define(column("v", "integer", required=True)).csv("v", "1")
    assert "cannot be skipped" in project.run("--skip-rule", name, check=1).stderr


@pytest.mark.parametrize(
    "keys",
    [
        {"minimum": 0},
        {"minimun": 0},
        {"min": 0},
        {"not_null": True},
        {"options": {"enum": [1]}},
        {"quality": [{"metric": "nullValues", "mustBeLessThan": 5, "unit": "pct"}]},
        {"quality": [{"metric": "invalidValues", "pattern": "1"}]},
        {"quality": [{"metric": "nullValues", "arguments": {"validValues": [1]}}]},
    ],
)
def test_a_misplaced_odcs_constraint(project, keys):
    project.define(column("v", "integer", **keys)).csv("v", "1")
    assert errors(project.check(check=1))[0]["hint"]


def test_a_constraint_on_the_asset_or_the_contract(project):
    project.define(column("v"), primaryKey=["v"]).csv("v", "a").check(check=1)
    rules = yaml.safe_dump({"quality": [{"metric": "rowCount", "mustBe": 5}]})
    project.contract.write_text(project.define(column("v")).contract.read_text() + rules)
    assert errors(project.check(check=1))[0]["code"] == "rule-cannot-run"


@pytest.mark.parametrize(
    ("keys", "blocks"),
    [
        ({"minimum": 0}, {}),
        ({"unique": True}, {}),
        ({"primary_key": True}, {}),
        ({"enum": [1]}, {}),
        ({}, {"row_rules": [{"not_null": "v"}]}),
        ({}, {"quality": {"rules": [{"not_null": "v"}]}}),
        ({"foreign_key": {"contract": "c", "column": "id", "severity": "error"}}, {}),
    ],
)
def test_a_misplaced_lakelogic_constraint(project, keys, blocks):
    native(project, {"v": {"type": "long", **keys}}, **blocks).csv("v", "1")
    assert errors(project.check(check=1))[0]["hint"]


def test_a_key_that_asks_for_nothing_is_only_a_warning(project):
    native(project, {"v": {"type": "long", "unique": False, "owner": "me"}}).csv("v", "1").check()


@pytest.mark.parametrize(
    "place",
    [
        {"field": {"minimum": 5}},
        {"field": {"requird": True}},
        {"field": {"constraint": {"minimum": 5}}},
        {"field": {"constraints": {"min": 5}}},
        {"field": {"primaryKey": True}},
        {"schema": {"primarykey": "v"}},
        {"resource": {"primaryKey": "v"}},
    ],
)
def test_a_misplaced_data_package_constraint(project, place):
    assert errors(package(project, **place).check(check=1))[0]["code"] == "unknown-key"


@pytest.mark.parametrize("place", ["schema", "resource"])
def test_the_keys_of_older_example_packages_are_checked(project, place):
    result = package(project, **{place: {"primaryKeys": ["V"]}}).check(check=1)
    assert rule(result.report, "v.unique")["status"] == "failed"
    project.csv("v", "1", "2").check()


def test_an_unused_variable(project):
    project.define(column("v", "integer", options={"maximum": "${LIMIT:-5}"})).csv("v", "1")
    (error,) = errors(project.run("--var", "LIMTI=0", check=1))
    assert error["hint"] == 'did you mean "LIMIT"?'
    assert not project.warehouse.exists()


def test_a_variable_of_a_referenced_contract_is_used(project):
    project.define(column("id", "integer", options={"maximum": "${LIMIT}"}))
    project.contract.rename(project.folder / "crm.yaml")
    project.define(column("v", "integer", relationships=[{"to": "crm.yaml#t.id"}]))
    project.csv("v", "1").check("--var", "LIMIT=3", "--skip-rule", "relationship:crm.yaml#t.id")
