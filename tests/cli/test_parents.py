"""Which rows count as the parents of a foreign key, and `check` of every asset."""

import json
import os

import pytest

from tests.cli.test_relationships import asset, by_asset, call, write
from tests.support.cli import lakepact
from tests.support.project import column, errors_by_row

SALT = os.environ | {"LAKEPACT_PII_SALT": "a-salt-for-tests-0123456789-abcdefgh"}
HASH = {"customProperties": [{"property": "lakepact.masking", "value": "hash"}]}


def to(target):
    return {"relationships": [{"to": target}]}


def test_an_orphan_is_no_parent(project):
    write(
        project.contract,
        asset("lines", column("order", "integer", **to("orders.no"))),
        asset("orders", column("no", "integer"), column("who", **to("customers.id"))),
        asset("customers", column("id"), column("age", "integer")),
    )
    project.file("customers.csv", "id,age\nann,30\nbo,old\n")
    project.file("orders.csv", "no,who\n1,ann\n2,bo\n3,cy\n")
    project.csv("order", "1", "2", "3")
    flags = ["--asset", "lines", "--source", "{model}.csv"]
    assert sorted(errors_by_row(project.run(*flags, cwd=project.folder).report)) == [2, 3]


def test_assets_that_refer_to_each_other(project):
    write(
        project.contract,
        asset("a", column("id", "integer"), column("b", "integer", **to("b.id"))),
        asset("b", column("id", "integer"), column("a", "integer", **to("a.id"))),
    )
    project.file("a.csv", "id,b\n1,1\n2,2\n").file("b.csv", "id,a\n1,1\n2,9\n")
    reports = by_asset(call(project, "check", "--all-assets", "--source", "{model}.csv", check=1))
    assert [reports[name]["rows_quarantined"] for name in "ab"] == [1, 1]


def test_a_rejected_row_is_no_parent_in_its_own_asset(project):
    project.define(column("id"), column("boss", **to("t.id")), column("age", "integer"))
    project.csv("id,boss,age", "a,,old", "b,a,1", "c,b,1", "d,,1", "e,d,1")
    assert sorted(errors_by_row(project.run().report)) == [1, 2, 3]


def test_parents_in_the_partitions_that_an_overwrite_leaves(project):
    project.define(column("id"), column("boss", **to("t.id")), column("day", partitioned=True))
    project.csv("id,boss,day", "a,,1", "b,,2").run()
    project.csv("id,boss,day", "c,a,2", "d,b,2")
    report = project.run("--strategy", "overwrite", "--max-quarantined", "50").report
    assert list(errors_by_row(report)) == [2]


def test_parents_in_a_target_of_files(project):
    project.define(column("id"), column("boss", **to("t.id")))
    project.csv("id,boss", "a,").run("--target-format", "parquet")
    report = project.csv("id,boss", "b,a", "c,x").run("--target-format", "parquet").report
    assert (report["rows_accepted"], report["rows_quarantined"]) == (1, 1)


def test_hashes_are_compared(project):
    orders = asset("orders", column("who", **to("customers.id"), **HASH))
    write(project.contract, orders, asset("customers", column("id", **HASH)))
    project.csv("id", "ann").run("--asset", "customers", env=SALT)
    report = project.csv("who", "nobody", "ann").run("--asset", "orders", env=SALT).report
    assert errors_by_row(report) == {1: ["relationship:customers.id"]}


def test_hashes_are_compared_within_one_table(project):
    project.define(column("id", **HASH), column("boss", **to("t.id"), **HASH))
    project.csv("id,boss", "ann,").run(env=SALT)
    report = project.csv("id,boss", "bo,ann", "cy,bo", "di,nobody").run(env=SALT).report
    assert sorted(errors_by_row(report)) == [3]


@pytest.fixture
def package(project):
    schema = {"fields": [{"name": "id", "type": "integer"}]}
    resources = [
        {"name": name, "path": f"{name}.csv", "schema": schema} for name in ("good", "broken")
    ]
    project.contract.write_text(json.dumps({"name": "shop", "resources": resources}))
    return project.file("good.csv", "id\n1\n").file("broken.csv", "id\nx\n")


def test_check_takes_every_asset_with_data(package):
    reports = by_asset(call(package, "check", check=1))
    assert {name: each["passed"] for name, each in reports.items()} == {
        "good": True,
        "broken": False,
    }
    assert call(package, "check", "--asset", "good").report["asset"] == "good"


@pytest.mark.parametrize("form", ["text", "junit", "html"])
def test_each_form_of_report_has_every_asset(package, form):
    output = lakepact("check", "--contract", package.contract, "--format", form, check=1).stdout
    assert "good" in output
    assert "broken" in output


def test_a_skipped_rule_need_be_in_one_asset_only(project):
    write(project.contract, asset("a", column("x", unique=True)), asset("b", column("y")))
    project.file("a.csv", "x\n1\n1\n").file("b.csv", "y\n1\n")
    flags = ["--all-assets", "--source", "{model}.csv", "--skip-rule"]
    assert "x.unique" in call(project, "run", *flags, "x.uniqe", check=2).stderr
    assert not project.warehouse.exists()
    call(project, "run", *flags, "x.unique")
