"""`check --failed-rows` writes what a run would quarantine."""

import csv
import os
import resource

import pyarrow.parquet as pq
import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import column, quarantined, tree
from tests.support.targets import native


@pytest.fixture
def people(project):
    email = column("email", masking="hash", options={"format": "email"})
    project.define(column("age", "integer", options={"minimum": 0}), email, column("note"))
    lines = ["1,a@example.com,ok", "-1,b@example.com,=1+1", "x,nobody,", "2,,c@example.com,41"]
    return project.csv("age,email,note", *lines)


def refusal(project, path, *flags, **options):
    before = tree(project.folder)
    error = project.check("--failed-rows", path, *flags, check=2, **options).report["error"]
    assert tree(project.folder) == before
    return error


def test_the_rows_are_those_of_the_quarantine(people):
    out = people.folder / "failed.parquet"
    people.check("--failed-rows", out, check=1)
    expected = quarantined(people.run().report)
    for row in expected:
        del row["_run_id"]
    assert pq.read_table(out).to_pylist() == expected
    assert [row["_row"] for row in expected] == [2, 3, 4]


def test_a_spreadsheet_runs_no_formula(people):
    out = people.folder / "failed.CSV"
    people.check("--failed-rows", out, check=1)
    first = next(csv.DictReader(out.read_text().splitlines()))
    assert (first["age"], first["note"], first["_errors"]) == ("-1", "'=1+1", '["age.minimum"]')


def test_the_masks_that_the_table_remembers_apply(people):
    people.run("--mask", "note=redact")
    out = people.folder / "failed.csv"
    people.check("--failed-rows", out, "--warehouse", people.warehouse, check=1)
    assert "1+1" not in out.read_text()


def test_so_do_those_of_the_contracts_table_under_another_name(people):
    people.run("--mask", "note=redact", "--table", "sales.c")
    out = people.folder / "failed.csv"
    people.check("--failed-rows", out, "--warehouse", people.warehouse, check=1)
    assert "1+1" not in out.read_text()
    lakepact(
        "table",
        "alter",
        "sales.c",
        "--set",
        "lakepact.contract=other",
        "--warehouse",
        people.warehouse,
    )
    people.check("--failed-rows", out, "--warehouse", people.warehouse, check=1)
    assert "1+1" in out.read_text()


def test_so_do_those_of_a_table_in_place_of_another_format(project):
    native(project, {"n": "long", "name": "string"}, materialization={"format": "delta"})
    project.csv("n,name", "1,Ann", "x,Bob").run("--target-format=paimon", "--mask", "name=redact")
    out = project.folder / "failed.csv"
    project.check("--failed-rows", out, "--warehouse", project.warehouse, check=1)
    assert "x,***REDACTED***" in out.read_text()


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_good_day_replaces_the_rows_of_a_bad_one(people, ending):
    out = people.folder / f"failed.{ending}"
    people.check("--failed-rows", out, check=1)
    people.csv("age,email,note", "1,a@example.com,ok").check("--failed-rows", out)
    if ending == "csv":
        assert out.read_text() == "age,email,note,_errors,_source,_row\n"
    else:
        assert pq.read_table(out).shape == (0, 6)


def test_many_rows_keep_their_order(project):
    count = 400_000
    project.define(column("n", "integer")).csv("n", *(f"bad number {n}" for n in range(count)))
    out = project.folder / "failed.parquet"
    project.check("--failed-rows", out, "--memory-limit", "64MiB", check=1)
    assert pq.read_table(out)["_row"].to_pylist() == list(range(1, count + 1))


def test_a_failed_write_leaves_the_earlier_file(project):
    out = project.folder / "failed.csv"
    project.define(column("n", "integer")).csv("n", "x").check("--failed-rows", out, check=1)
    # CSV doubles each quote, so the file passes the limit and the spilled rows do not.
    project.csv("n", '"' + '""' * 100_000 + '"')

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    assert "cannot write" in refusal(project, out, preexec_fn=limit)["message"]


def test_no_other_file_is_replaced(people):
    other = people.folder / "other.csv"
    other.write_text("a,b\n1,2\n")
    fake = people.folder / "other.parquet"
    fake.write_text("not Parquet")
    assert refusal(people, other)["code"] == refusal(people, fake)["code"] == "already-exists"
    assert "--failed-rows" in refusal(people, people.source)["message"]
    assert refusal(people, people.folder / "absent/failed.csv")["code"] == "not-found"
    assert ".csv or .parquet" in refusal(people, people.folder / "failed.txt")["hint"]


def test_an_input_is_not_replaced_under_another_name(people):
    out = people.folder / "failed.csv"
    people.check("--failed-rows", out, check=1)
    people.source = people.folder / "link.csv"
    people.source.symlink_to(out)
    assert "which the check reads" in refusal(people, out)["message"]


@pytest.mark.parametrize("source", ["landing", "landing/*.csv"])
def test_the_file_cannot_become_a_source(people, source):
    people.file("landing/a.csv", people.source.read_text())
    people.source = people.folder / source
    assert "into the source" in refusal(people, people.folder / "landing/failed.csv")["message"]


def test_nor_can_it_become_one_that_the_contract_names(project):
    native(project, {"n": "long"}, source={"type": "landing", "path": "landing"})
    project.file("landing/a.csv", "n\nx\n")
    assert "into the source" in refusal(project, project.folder / "landing/failed.csv")["message"]


def test_a_mask_needs_its_secret_even_on_a_good_day(people):
    people.csv("age,email,note", "1,a@example.com,ok")
    env = {name: value for name, value in os.environ.items() if "_PII_" not in name}
    assert refusal(people, people.folder / "failed.csv", env=env)["code"] == "mask-key"


def test_an_unknown_label_gives_no_rows(project):
    project.define(column("n", "integer", classification="tier-7")).csv("n", "x")
    out = project.folder / "failed.csv"
    assert not project.check("--failed-rows", out, check=1).report["rules"]
    assert not out.exists()


def test_each_asset_has_a_file(project):
    contract = yaml.safe_load(project.define(column("n", "integer")).contract.read_text())
    contract["schema"].append({"name": "u", "properties": [column("m", "integer")]})
    project.contract.write_text(yaml.safe_dump(contract))
    project.file("in/t.csv", "n\nx\n").file("in/u.csv", "m\ny\nz\n").source = project.folder / "in"
    assert "{model}" in refusal(project, project.folder / "failed.csv", "--all-assets")["hint"]
    project.check("--all-assets", "--failed-rows", project.folder / "{model}.parquet", check=1)
    assert [len(pq.read_table(project.folder / f"{name}.parquet")) for name in "tu"] == [1, 2]


def errors_of(project, code=1):
    out = project.folder / "failed.parquet"
    report = project.check("--failed-rows", out, check=code).report
    assert report["rules"] == project.check(check=code).report["rules"]
    return [(row["_row"], row["_errors"]) for row in pq.read_table(out).to_pylist()]


def test_every_row_of_a_repeated_key_is_there(project):
    project.define(
        column("id", "integer", primaryKey=True),
        column("email", masking="hash", unique=True),
        column("age", "integer", options={"minimum": 0}),
    )
    project.csv("id,email,age", "1,a@x.org,1", "2,b@x.org,1", "1,,-1", "4,,1", "5,a@x.org,1")
    assert errors_of(project) == [
        (1, ["email.unique", "t.primaryKey"]),
        (3, ["age.minimum", "t.primaryKey"]),
        (5, ["email.unique"]),
    ]
    assert "a@x.org" not in str(pq.read_table(project.folder / "failed.parquet").to_pylist())


@pytest.mark.parametrize("keys", [{"mustBeLessThan": 5}, {"mustBe": 0, "severity": "warning"}])
def test_repeats_that_fail_no_rule_are_not_there(project, keys):
    project.define(column("id", quality=[{"metric": "duplicateValues", **keys}]))
    assert errors_of(project.csv("id", "a", "a"), code=0) == []


def test_keys_repeat_as_the_transformations_leave_them(project):
    steps = [{"lower": {"fields": ["id"]}, "phase": "post"}]
    native(project, {"id": "string"}, primary_key=["id"], transformations=steps)
    assert errors_of(project.csv("id", "a", "b", "A")) == [
        (1, ["t.primaryKey"]),
        (3, ["t.primaryKey"]),
    ]
