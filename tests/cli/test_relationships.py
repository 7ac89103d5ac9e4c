"""Foreign keys between assets, and `--all-assets`."""

import json

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import accepted, column, errors_by_row, has_only_attempts, rule

KEY = "relationship:customers.id"


def asset(name, *properties, **keys):
    return {"name": name, "properties": list(properties), **keys}


CUSTOMERS = asset(
    "customers", column("id", "integer", primaryKey=True), column("name", required=True)
)
ORDERS = asset(
    "orders",
    column("no", "integer"),
    column("customer", "integer", relationships=[{"to": "customers.id"}]),
)


def write(path, *assets, **root):
    header = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": "shop", "version": "1"}
    path.write_text(yaml.safe_dump(header | {"status": "active", "schema": list(assets)} | root))


def call(project, command, *flags, check=True):
    target = ["--warehouse", project.warehouse] if command == "run" else []
    arguments = [command, "--contract", project.contract, "--format", "json", *target, *flags]
    return lakepact(*arguments, check=check, cwd=project.folder)


def by_asset(result):
    return {report["asset"]: report for report in result.report["assets"]}


@pytest.fixture
def shop(project):
    write(project.contract, ORDERS, CUSTOMERS)
    project.file("in/customers.csv", "id,name\n1,Ada\n02,Bo\n3,\n")
    return project.file("in/orders.csv", "no,customer\n1,1\n2,2\n3,\n4,9\n5,3\n")


def test_typed_keys_are_looked_up_in_a_named_source(shop):
    report = shop.run("--source", f"customers={shop.folder}/in/customers.csv").report
    assert errors_by_row(report) == {4: [KEY], 5: [KEY]}
    assert [row["no"] for row in accepted(report)] == [1, 2, 3]


def test_without_data_the_rule_says_how_to_supply_it(shop):
    assert "--source customers=PATH" in shop.run(check=1).stderr
    assert has_only_attempts(shop.warehouse)


def test_the_wrong_file_is_an_error(shop):
    result = shop.run("--source", f"customers={shop.source}", check=2)
    assert 'no column "id"' in result.stderr
    assert has_only_attempts(shop.warehouse)


def test_keys_are_looked_up_in_the_warehouse(shop):
    call(shop, "run", "--asset", "customers", "--source", "in/customers.csv")
    assert errors_by_row(shop.run().report) == {4: [KEY], 5: [KEY]}


def test_a_masked_table_does_not_stand_in_for_its_source(project):
    orders = asset("orders", column("who", relationships=[{"to": "customers.name"}]))
    write(project.contract, orders, CUSTOMERS)
    project.file("customers.csv", "id,name\n1,Ada\n").file("orders.csv", "who\nAda\nBo\n")
    reports = by_asset(call(project, "run", "--all-assets", "--source", ".", "--mask", "name=hash"))
    assert list(errors_by_row(reports["orders"])) == [2]
    assert "masks" in project.run("--run-id", "again", check=1).stderr


def test_a_composite_key_matches_as_a_tuple(project):
    key = {"id": "fk", "from": ["t.a", "t.b"], "to": ["u.x", "u.y"]}
    own = asset("t", column("a", "integer"), column("b"), relationships=[key])
    write(project.contract, own, asset("u", column("x"), column("y")))
    project.file("u.csv", "x,y\n1,p\n2,q\nzz,q\n").csv("a,b", "1,p", "1,q", "7,", "2,q")
    report = project.run("--source", f"u={project.folder}/u.csv").report
    assert errors_by_row(report) == {2: ["fk"]}


def test_a_key_inside_an_array_is_checked_for_each_element(project):
    buyer = column("buyer", "integer", relationships=[{"to": "customers.id"}])
    lines = column("lines", "array", items={"logicalType": "object", "properties": [buyer]})
    write(project.contract, asset("t", lines), CUSTOMERS)
    project.file("c.csv", "id,name\n1,Ada\n")
    buyers = [[1, 1], [1, 2, 3], [], [None]]
    project.jsonl(*({"lines": [{"buyer": each} for each in row]} for row in buyers), {})
    report = project.run("--source", f"customers={project.folder}/c.csv").report
    assert (errors_by_row(report), rule(report, KEY)["value"]) == ({2: [KEY]}, 1)


def test_a_self_reference_sees_the_input_and_the_rows_that_stay(project):
    project.define(column("id", "integer"), column("boss", "integer", relationships=[{"to": "id"}]))
    assert list(errors_by_row(project.csv("id,boss", "1,2", "2,", "3,8").run().report)) == [3]
    project.csv("id,boss", "4,1", "5,")
    assert project.run().report["rows_quarantined"] == 0
    flags = ["--strategy", "overwrite", "--max-quarantined", "100"]
    assert project.run(*flags).report["rows_quarantined"] == 1


def test_a_reference_into_another_file(shop):
    customer = column("customer", "integer", relationships=[{"to": "crm.yaml#customers.id"}])
    write(shop.contract, asset("orders", column("no"), customer))
    name = "relationship:crm.yaml#customers.id"
    assert "crm.yaml cannot be used" in shop.check(check=1).stderr
    write(shop.folder / "crm.yaml", CUSTOMERS)
    result = shop.check("--source", f"customers={shop.folder}/in/customers.csv", check=1)
    assert rule(result.report, name)["value"] == 2


def test_a_dangling_reference_points_into_the_contract(project):
    project.define(column("a", relationships=[{"to": "t.nope"}])).csv("a", "1")
    assert "error[dangling-reference]" in project.check(check=1).stderr


def test_sql_reads_another_asset_and_withholds_its_masked_values(shop):
    queries = {
        "joined": "SELECT count(*) FROM orders JOIN customers ON customer = id",
        "last": "SELECT max(name) FROM customers",
    }
    quality = [{"id": id, "type": "sql", "query": q, "mustNotBe": 0} for id, q in queries.items()]
    write(shop.contract, ORDERS | {"quality": quality}, CUSTOMERS)
    result = call(shop, "check", "--all-assets", "--source", "in", "--mask", "name=redact", check=1)
    assert rule(by_asset(result)["orders"], "joined")["value"] == 3
    assert rule(by_asset(result)["orders"], "last")["status"] == "passed"
    assert "Bo" not in result.stdout


def test_a_data_package_finds_its_own_files(shop):
    def resource(name, *fields, **schema):
        fields = [
            {"name": each, "type": "string" if each == "name" else "integer"} for each in fields
        ]
        return {"name": name, "path": f"in/{name}.csv", "schema": {"fields": fields, **schema}}

    keys = [
        {"fields": "customer", "reference": {"resource": "customers", "fields": "id"}},
        {"fields": ["no"], "reference": {"resource": "", "fields": ["customer"]}},
    ]
    resources = [resource("orders", "no", "customer", foreignKeys=keys)]
    resources.append(resource("customers", "id", "name"))
    shop.contract = shop.folder / "datapackage.json"
    shop.contract.write_text(json.dumps({"name": "shop", "resources": resources}))
    own = "relationship:orders.customer"
    assert errors_by_row(call(shop, "run").report) == {3: [own], 4: [KEY, own], 5: [own]}
    assert list(by_asset(call(shop, "check", "--all-assets", check=1))) == ["customers", "orders"]


@pytest.mark.parametrize(
    "sources",
    [
        ["in"],
        ["in/{model}.csv"],
        ["in/orders.csv", "in/customers.csv"],
        ["orders=in/o*.csv", "customers=in/c*.csv"],
    ],
)
def test_all_assets_loads_the_referenced_ones_first(shop, sources):
    flags = [f"--source={each}" for each in sources]
    reports = by_asset(call(shop, "run", "--all-assets", "--table", "shop.{model}", *flags))
    assert [report["table"] for report in reports.values()] == ["shop.customers", "shop.orders"]
    # Customer 3 was quarantined, so the table has no row for order 5 to point at.
    assert errors_by_row(reports["orders"]) == {4: [KEY], 5: [KEY]}


def test_a_failed_asset_stops_only_those_that_refer_to_it(shop):
    write(shop.contract, ORDERS, CUSTOMERS, asset("notes", column("text")))
    shop.file("in/notes.csv", "text\nhi\n").file("in/customers.csv", "id,name\n1,Ada\n1,Bo\n")
    result = call(shop, "run", "--all-assets", "--source", "in", check=1)
    committed = {name: report["committed"] for name, report in by_asset(result).items()}
    assert committed == {"customers": False, "orders": False, "notes": True}
    assert 'orders: not run, since it refers to "customers"' in result.stderr
    result = call(shop, "run", "--all-assets", "--source=in", "--source=customers=no.csv", check=2)
    assert by_asset(result)["notes"]["passed"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--source", "in/orders.csv"], 'no data for the asset "customers"'),
        (["--source", "in/*.csv"], "nothing says which asset"),
        (["--source", "in", "--table", "a.b"], "one table for several assets"),
        (["--source", "in", "--asset", "orders"], "exclude each other"),
        (["--source", "in", "--mask", "nam=hash"], "a column of no asset"),
    ],
)
def test_all_assets_refuses_before_it_writes(shop, flags, words):
    assert words in call(shop, "run", "--all-assets", *flags, check=2).stderr
    assert not shop.warehouse.exists()
