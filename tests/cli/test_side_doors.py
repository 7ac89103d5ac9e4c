"""Which values are withheld and which are shown. test_leaks.py searches for those that escape."""

import csv
import json

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.decoding import traces
from tests.support.leaks.contracts import native
from tests.support.project import accepted, column, errors_by_row, quarantined, rule

HIDDEN = "***REDACTED***"
ADDRESS = "ann@example.com"


def people(project, **email):
    return project.define(
        column("id", "integer"),
        column("email", **({"classification": "PII"} | email)),
        column("age", "integer", options={"minimum": 0}),
        column("note"),
    )


@pytest.mark.parametrize(
    ("email", "row", "age", "note"),
    [
        ({}, f",{ADDRESS},41", HIDDEN, "41"),
        ({}, "a,4111 1111 1111 1111,ok", HIDDEN, "ok"),
        ({}, f"a,-1,write to {ADDRESS}.", "-1", HIDDEN),
        ({}, ",Ann Smith,41", HIDDEN, "41"),
        ({"options": {"pattern": "^P[0-9]+$"}}, "P1,P2,ok", HIDDEN, "ok"),
        ({"options": {"pattern": "^P[0-9]+$"}}, ",-1,P2", "-1", HIDDEN),
        ({"options": {"format": "ipv4"}}, "10.0.0.1,10.0.0.2,ok", HIDDEN, "ok"),
        ({"options": {"format": "email"}}, "41,Ann Smith,ok", HIDDEN, "ok"),
        ({"logicalType": "date"}, ",1980-02-03,ok", HIDDEN, "ok"),
        ({}, "a,many,ok", "many", "ok"),
        ({}, ",many,ok", "many", "ok"),
        ({"options": {"format": "email"}}, "a,30,ok", "30", "ok"),
        ({"options": {"pattern": "^[a-z]+$"}}, "a,-1,ok", "-1", "ok"),
        ({"masking": "none"}, f",{ADDRESS},41", ADDRESS, "41"),
    ],
)
def test_a_shifted_value(project, email, row, age, note):
    page = project.folder / "report.html"
    people(project, **email).csv("id,email,age,note", "1,,30,ok", f"2,{row}")
    (stored,) = quarantined(project.run("--report", page).report)
    assert (stored["id"], stored["age"], stored["note"]) == ("2", age, note)
    for given, shown in zip(row.split(",")[1:], [age, note], strict=True):
        assert (f">{given}</td>" in page.read_text()) == (shown != HIDDEN)


def test_a_column_that_is_meant_to_hold_addresses_keeps_them(project):
    project.define(
        column("name", classification="PII"),
        column("age", "integer"),
        column("shop_email"),
        column("contact", options={"format": "email"}),
        column("other", masking="none"),
    ).csv("name,age,shop_email,contact,other", "a,1,,,", f"b,x,{ADDRESS},{ADDRESS},{ADDRESS}")
    (stored,) = quarantined(project.run().report)
    assert {stored[name] for name in ["shop_email", "contact", "other"]} == {ADDRESS}


def with_steps(project, *steps, **more):
    fields = [{"name": "n", "type": "long"}, {"name": "email", "type": "string", "pii": True}]
    fields += [{"name": name, "type": "string", **keys} for name, keys in more.items()]
    native(project, fields, transformations=list(steps))
    return project


@pytest.mark.parametrize(("email", "shown"), [("a@b.org", "many"), ("41", HIDDEN)])
def test_a_row_that_a_step_rejects_is_tested_for_its_masked_format(project, email, shown):
    steps = {"transformations": [{"cast": {"columns": {"age": "long"}}}]}
    people(project, options={"format": "email"})
    document = yaml.safe_load(project.contract.read_text())
    document["customProperties"] = [{"property": "lakelogic", "value": steps}]
    project.contract.write_text(yaml.safe_dump(document))
    (row,) = quarantined(project.csv("id,email,age,note", "1,,3,", f"2,{email},many,").run().report)
    assert (row["_errors"], row["age"]) == (["age.cast"], shown)


def derive(field, sql):
    return {"derive": {"field": field, "sql": sql}}


def extract(field, path):
    return {"json_extract": {"field": field, "source": "payload", "path": path}}


PAYLOAD = json.dumps({"user": {"email": ADDRESS}, "kind": "sale"})
EXTRACT = extract("email", "$.user.email")
FIND = derive("email", "regexp_extract(note, '[^ ]+@[^ ]+')")


@pytest.mark.parametrize(
    ("steps", "stored"),
    [
        ([], "payload"),
        ([{"upper": {"fields": ["payload"]}}], "payload"),
        ([derive("payload", "reverse(payload)")], "payload"),
        ([derive("copy", "payload")], "copy"),
        ([extract("copy", "/user")], "copy"),
        ([extract("copy", "$.*")], "copy"),
    ],
)
def test_a_column_that_feeds_a_masked_one_is_not_stored_by_default(project, steps, stored):
    with_steps(project, EXTRACT, *steps, **{stored: {}}).jsonl({"n": 1, "payload": PAYLOAD})
    (error,) = project.run(check=1).report["diagnostics"]
    assert error["code"] == "mask-conflict"
    assert f"--mask {stored}=none" in error["hint"]
    assert project.run("--mask", f"{stored}=none").report["rows_accepted"] == 1


@pytest.mark.parametrize("masking", ["none", "redact"])
def test_the_contract_can_settle_it(project, masking):
    with_steps(project, EXTRACT, payload={"masking": masking}).jsonl({"n": 1, "payload": PAYLOAD})
    (row,) = accepted(project.run().report)
    assert row["payload"] == (PAYLOAD if masking == "none" else HIDDEN)


def test_another_part_of_the_document_is_no_secret(project):
    steps = [EXTRACT, extract("kind", "$.kind"), {"drop": {"columns": ["payload"]}}]
    with_steps(project, *steps, payload={}, kind={}).jsonl({"n": 1, "payload": PAYLOAD})
    assert accepted(project.run().report) == [
        {"n": 1, "email": HIDDEN, "payload": None, "kind": "sale"}
    ]


@pytest.mark.parametrize(
    "steps",
    [
        [FIND, derive("note", "regexp_replace(note, '[^ ]+@[^ ]+', '')")],
        [FIND, derive("note", "replace(note, email, '')")],
        [FIND, {"sql": "SELECT n, email, regexp_replace(note, 'a\\S+', '') AS note FROM source"}],
    ],
)
def test_a_step_may_take_the_value_out(project, steps):
    with_steps(project, *steps, note={}).csv("n,note", f"1,to {ADDRESS}", "x,to ann@home")
    result = project.run("--report", project.folder / "report.html")
    assert [row["note"] for row in accepted(result.report)] == ["to "]
    assert [(row["n"], row["note"]) for row in quarantined(result.report)] == [("x", HIDDEN)]
    assert "ann@" not in (project.folder / "report.html").read_text()


def test_a_row_that_keeps_the_value_is_quarantined(project):
    with_steps(project, FIND, derive("note", "regexp_replace(note, '[^ ]+@[^ ]+', '')"), note={})
    report = project.csv("n,note", "1,a@b", "2,a@b or A@B").run().report
    assert errors_by_row(report) == {2: ["note.scrubbed"]}
    assert quarantined(report)[0]["note"] == HIDDEN


@pytest.mark.parametrize("step", [derive("email", "payload.mail"), extract("email", "$.mail")])
def test_a_mask_on_another_member_does_not_cover_the_one_that_feeds(project, step):
    with_steps(project, step, payload={"type": "struct<mail:string,pin:string,town:string>"})
    project.jsonl({"n": 1, "payload": {"mail": ADDRESS, "pin": "1", "town": "Leeds"}})
    (error,) = project.run("--mask", "payload.pin=redact", check=1).report["diagnostics"]
    assert "--mask payload.mail=none" in error["hint"]
    (row,) = accepted(project.run("--mask", "payload.mail=redact").report)
    assert row["payload"] == {"mail": HIDDEN, "pin": "1", "town": "Leeds"}


def test_two_lookups_of_one_value_need_two_masks(project):
    (project.folder / "known.csv").write_text(f"n,address\n1,{ADDRESS}\n")
    link = {"reference": "known", "on": "n", "key": "n", "value": "address"}
    native(
        project,
        [{"name": "email", "type": "string", "pii": True}, {"name": "copy", "type": "string"}],
        links=[{"name": "known", "path": "known.csv"}],
        transformations=[{"lookup": {"field": name, **link}} for name in ["email", "copy"]],
    )
    assert "--mask copy=none" in project.csv("n", "1").run(check=1).stdout


def test_a_first_row_with_personal_data_stops_the_run(project):
    result = people(project).csv(f"7,{ADDRESS},41,note", "8,b,42,ok").run(check=1)
    assert "holds personal data in place of column names" in result.stdout
    assert ADDRESS not in result.stdout + result.stderr


def test_the_unknown_columns_of_a_real_header_are_named(project):
    assert '\\"2024\\"' in people(project).csv("id,email,age,2024", "1,a,2,3").run().stdout


@pytest.mark.parametrize(
    ("lines", "is_header"),
    [
        (["1,Ann Smith,1980-02-03", "2,Bob Jones,1975-06-07"], False),
        (["Ann Smith,1980", "Bob Jones,1975"], False),
        (["Ann Smith,true", "Bob Jones,false"], False),
        (["1,Ann Smith,NA", "2,Bob Jones,4"], False),
        (["1,Ann Smith,ann smith", "2,Bob Jones,bob"], False),
        (["Ann Smith,Leeds", "Bob Jones,Leeds", "Cy Young,Leeds"], False),
        (["name,town", "a,b", "name,town", "c,d", "name,town"], True),
        (["country,2023,2024", "Peru,1,2"], True),
        (["id,7", "1,2"], True),
        (["a,b", "c,d"], True),
    ],
)
def test_init_tells_a_first_row_from_a_header(project, lines, is_header):
    result = lakepact("init", "--from", project.csv(*lines).source, check=0 if is_header else 2)
    assert ("holds values like those below it" in result.stderr) != is_header
    assert "Ann" not in result.stdout + result.stderr


def test_a_run_record_keeps_counts_and_no_values(project):
    warn = {"mustBe": 0, "severity": "warning"}
    project.define(
        column("nick", quality=[{"metric": "duplicateValues", **warn}]),
        column("pay", "integer"),
        quality=[{"name": "top", "type": "sql", "query": "SELECT max(pay) FROM t", **warn}],
    ).csv("nick,pay", "annsnick,918273645", "annsnick,1")
    first, again = (project.run("--run-id", "one").report for _ in range(2))
    assert rule(first, "nick.duplicateValues")["repeated_keys"] == [["annsnick"]]
    assert rule(first, "top")["value"] == 918273645
    assert rule(again, "nick.duplicateValues")["value"] == 1
    assert (rule(again, "top")["status"], rule(again, "top")["value"]) == ("warned", None)
    for folder in ["lakepact", "snapshot"]:
        assert not traces(project.warehouse / "default.db/t" / folder, "annsnick", 918273645)


FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", " =1", "'=1", "\uff1d1"]
PLAIN = ["-5", "+1.5e3", "a=b", "'quoted"]


@pytest.mark.parametrize("ending", ["", ".csv"])
def test_formulas_stay_text_in_a_csv_quarantine_only(project, ending):
    native(
        project,
        [{"name": "n", "type": "long", "min": 0}, {"name": "text", "type": "string"}],
        materialization={"format": "csv", "target_path": f"out/t{ending}"},
    )
    for day in [1, 2]:
        project.jsonl(*({"n": n, "text": text} for n in [day, -1] for text in FORMULAS + PLAIN))
        project.run("--max-quarantined", "100")

    def cells(name):
        place = project.folder / f"out/{name}{ending}"
        files = [place] if ending else sorted(place.glob("*.csv"))
        return [row["text"] for f in files for row in csv.DictReader(f.read_text().split("\n"))]

    assert cells("t") == (FORMULAS + PLAIN) * 2
    assert cells("t_quarantine") == (["'" + text for text in FORMULAS] + PLAIN) * 2
