"""`check --table` passes what runs have stored, and fails what breaks the contract."""

import os

import pytest
import yaml

from tests.support.cli import ROOT, lakepact
from tests.support.dimensions import FIELDS, HEADER, dimension
from tests.support.project import CASES, column, rule, tree
from tests.support.targets import native

WITH_KEY = os.environ | {"LAKEPACT_PII_KEY": "0Zq8Lw3Xe6Rc1Tv9Yb4Un7Im2Ko5Pa8S"}
WITHOUT_SECRETS = {name: value for name, value in os.environ.items() if "_PII_" not in name}


def check(project, *flags, table="t", **options):
    arguments = ["--contract", project.contract, "--warehouse", project.warehouse]
    return lakepact("check", *arguments, "--table", table, "--format", "json", *flags, **options)


def failed(report):
    return {each["name"]: each["value"] for each in report["rules"] if each["status"] == "failed"}


def codes(report):
    return [each["code"] for each in report["diagnostics"]]


@pytest.mark.parametrize(
    ("contract", "data"),
    [
        (ROOT / "examples/orders/orders.odcs.yaml", "orders.csv"),
        (ROOT / "examples/shipments/shipments.odcs.yaml", "shipments.jsonl"),
        (CASES / "signed-formatted-number/datapackage.json", "data.csv"),
        (CASES / "physical-name/contract.odcs.yaml", "data.csv"),
    ],
)
def test_what_a_run_has_stored_passes(project, contract, data):
    project.contract, project.source = contract, contract.parent / data
    stored = project.run("--table", "t").report["rows_accepted"]
    before = tree(project.warehouse)
    report = check(project).report
    assert (report["checked_table"], report["rows_accepted"]) == ("default.t", stored)
    assert tree(project.warehouse) == before


def test_a_stricter_contract_fails_the_live_rows(project):
    key = column("id", "integer", primaryKey=True)
    project.define(key, column("n", "integer")).csv("id,n", "1,-1", "2,-2", "3,3").run()
    project.csv("id,n", "1,3").run()
    project.define(key, column("n", "integer", unique=True, options={"minimum": 0}))
    assert failed(check(project, check=1).report) == {"n.minimum": 1, "n.unique": 1}


def test_a_key_must_be_unique_even_if_changes_may_repeat_it(project):
    project.define(column("id", "integer"), column("at", "integer")).csv(
        "id,at", "1,1", "1,2"
    ).run()
    ordered = [{"property": "ordersChanges", "value": True}]
    project.define(
        column("id", "integer", primaryKey=True), column("at", "integer", customProperties=ordered)
    )
    project.check()
    assert failed(check(project, check=1).report) == {"t.primaryKey": 1}


@pytest.mark.parametrize("mask", ["redact", "partial", "hash", "encrypt"])
def test_a_masked_value_need_not_have_its_format(project, mask):
    email = column("email", required=True, unique=True, masking=mask, options={"format": "email"})
    project.define(email, column("salary", "integer", masking="nullify", options={"minimum": 1}))
    project.csv("email,salary", "ann@example.com,5", "amy@example.com,6").run(env=WITH_KEY)
    report = check(project, env=WITHOUT_SECRETS).report
    assert "masked by " + mask in rule(report, "email.format")["reason"]
    assert rule(report, "email.required")["status"] == "passed"
    assert rule(report, "email.unique")["status"] == ("passed" if mask == "hash" else "skipped")


def test_the_table_may_have_more_masks_than_the_contract_but_not_fewer(project):
    project.define(column("email", options={"format": "email"}), column("name"))
    project.csv("email,name", "ann@example.com,Ann").run("--mask", "email=hash")
    check(project)
    project.define(column("email", classification="PII"), column("name", classification="PII"))
    result = check(project, check=1)
    (finding,) = result.report["diagnostics"]
    assert '"name"' in finding["message"]
    assert "table mask" in finding["hint"]
    assert "Ann" not in result.stdout


def test_a_table_may_be_partitioned_by_a_hash(project):
    user = column("user", masking="hash", partitioned=True, partitionKeyPosition=1)
    project.define(user, column("n", "integer")).csv("user,n", "ann,1").run()
    assert check(project).report["rows_accepted"] == 1


def test_text_in_place_of_numbers_fails(project):
    project.define(column("n"), column("m", "integer")).csv("n,m", "1,1").run()
    project.define(column("n", "integer"), column("m", "integer", options={"format": "i32"}))
    (finding,) = check(project, check=1).report["diagnostics"]
    assert finding["message"] == 'the table holds "n" as STRING, and the contract says BIGINT'


@pytest.mark.parametrize("off", [{}, {"current_flag_field": ""}])
def test_history_counts_for_row_rules_alone(project, off):
    def define(tier, **blocks):
        fields = FIELDS | {"id": {"type": "long", "min": 1}, "tier": {"type": "string", **tier}}
        dimension(project, fields, {"unknown_member": {"enabled": True}}, **off)
        project.contract.write_text(project.contract.read_text() + yaml.safe_dump(blocks))

    one_each = {"name": "two", "sql": "SELECT COUNT(*) FROM source", "must_be_less_than": 3}
    define({}, quality={"dataset_rules": [one_each]})
    project.csv(HEADER, "1,free,,2024-01-01", "2,free,,2024-01-01").run()
    project.csv(HEADER, "1,pro,,2024-01-05").run()
    report = check(project).report
    assert report["rows_read"] == 3
    assert rule(report, "two")["value"] == 2
    assert {each["status"] for each in report["rules"]} == {"passed"}
    assert not report["diagnostics"]

    define({"accepted_values": ["pro"]}, lineage={"enabled": False})
    out = project.folder / "failed.csv"
    report = check(project, "--failed-rows", out, check=1).report
    assert list(failed(report).values()) == [2]
    assert out.read_text().count(",free,") == report["rows_quarantined"] == 2


def test_deleted_rows_and_lineage_are_not_judged(project):
    native(
        project,
        {"id": "long", "n": {"type": "long", "min": 0}},
        primary_key=["id"],
        source={"load_mode": "cdc", "cdc_op_field": "op"},
        materialization={"strategy": "merge"},
        soft_deletes={"enabled": True},
        lineage={"enabled": True},
        schema_policy={"unknown_fields": "quarantine"},
    )
    project.csv("op,id,n", "I,1,1", "I,2,2").run()
    project.csv("op,id,n", "D,2,-5").run()
    report = check(project).report
    assert (report["rows_read"], report["diagnostics"]) == (1, [])


def test_transformations_do_not_run_again(project):
    rules = {"small": "price < 10", "known": "flag = 'y'", "positive": "id > 0"}
    native(
        project,
        {"id": "long", "price": "long", "name": {"type": "string", "required": True}},
        links=[{"name": "names", "path": "names.csv"}],
        transformations=[
            {"rename": {"from": "key", "to": "id"}, "phase": "pre"},
            {"derive": {"field": "price", "sql": "price * 100"}, "phase": "post"},
            {
                "lookup": {
                    "field": "name",
                    "reference": "names",
                    "on": "id",
                    "key": "id",
                    "value": "name",
                }
            },
        ],
        quality={"row_rules": [{"name": name, "sql": sql} for name, sql in rules.items()]},
    )
    names = project.file("names.csv", "id,name\n1,a\n").source
    project.csv("key,price,flag", "1,5,y").run()
    names.unlink()
    report = check(project).report
    assert [rule(report, name)["status"] for name in rules] == ["skipped", "skipped", "passed"]


def test_a_stored_text_is_no_spelling_of_null(project):
    project.define(column("country", required=True)).csv("country", "NA").run()
    spelling = [{"property": "lakepact", "value": {"missingValues": ["NA"]}}]
    project.define(column("country", required=True), customProperties=spelling)
    project.check(check=1)
    check(project)


def test_a_relationship_leads_to_the_stored_parents(project):
    project.define(column("customer", "integer", relationships=[{"to": "customers.id"}]))
    contract = yaml.safe_load(project.contract.read_text())
    contract["schema"].append({"name": "customers", "properties": [column("id", "integer")]})
    project.contract.write_text(yaml.safe_dump(contract))
    project.file("in/customers.csv", "id\n1\n2\n").file("in/t.csv", "customer\n1\n2\n")
    project.source = project.folder / "in"
    project.run("--all-assets", "--table", "shop.{model}")
    assert check(project, table="shop.customers").report["asset"] == "customers"
    check(project, table="shop.t")
    delete = ["table", "delete", "shop.customers", "--where", "id = 2"]
    lakepact(*delete, "--warehouse", project.warehouse)
    report = check(project, "--all-assets", table="shop.{model}", check=1).report
    assert [each["rows_quarantined"] for each in report["assets"]] == [0, 1]


def test_another_contract_is_warned_of(project):
    project.define(column("id")).csv("id", "1").run()
    project.contract.write_text(project.contract.read_text().replace("id: test", "id: other"))
    assert codes(check(project).report) == ["other-contract"]


def test_the_table_must_exist_and_be_the_only_source(project):
    project.define(column("id")).csv("id", "1").run()
    assert check(project, table="u", check=2).report["error"]["code"] == "not-found"
    error = check(project, "--source", project.source, check=2).report["error"]
    assert error["code"] == "invalid-argument"


def transformed(project, sql):
    steps = [{"derive": {"field": "price", "sql": "prices * 2"}, "phase": "pre"}]
    rules = {"row_rules": [{"name": "r", "sql": sql}]}
    return native(project, {"price": "long"}, transformations=steps, quality=rules)


@pytest.mark.parametrize("sql", ["pirce < 10", "t.pirce < 10", "asb(price) < 10", "price <"])
def test_a_mistake_in_a_rule_stops_the_check_of_a_transformed_table(project, sql):
    transformed(project, "true").csv("prices", "50").run()
    report = check(transformed(project, sql), check=1).report
    assert codes(report) == ["invalid-sql"]


@pytest.mark.parametrize("sql", ["prices IS NOT NULL", "t.flag = 'y'"])
def test_a_rule_on_a_column_that_is_not_stored_is_no_mistake(project, sql):
    transformed(project, sql).csv("prices,flag", "50,y").run()
    assert rule(check(project).report, "r")["status"] == "skipped"
