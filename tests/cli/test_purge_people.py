"""`table purge` by real values: through masks, in every quarantine and in run records."""

import json
import os
import shutil

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.decoding import traces
from tests.support.project import column, tree
from tests.support.tables import Table, diagnostic_codes

ANN = "ann@example.com"
WHERE = ["--where", f"email = '{ANN}'"]
KEY = {"LAKEPACT_PII_KEY": "k7Qp2Lm9Xz4Vb8Nc3Rt6Yw1Hs5Jd0Fg7Aa"}
OTHER = "w3Er7Ty1Ui5Op9As2Df6Gh0Jk4Lz8Xc3Vb"


def env(**secrets):
    return {"env": os.environ | KEY | secrets}


def masked(project, mask):
    """Ann has an accepted row and a quarantined one."""
    project.define(
        column("id", "integer"),
        column("email"),
        column("note"),
        column("age", "integer", options={"maximum": 150}),
    )
    rows = [f"1,{ANN},zz-diagnosis,30", "2,bob@example.com,b,40", f"3,{ANN},zz-diagnosis,999"]
    project.csv("id,email,note,age", *rows, "4,,d,50", "5,eve@example.com,e,999")
    project.run("--mask", f"email={mask}", "--max-quarantined", "50%", **env())
    return Table(project)


def ids(project, name="t"):
    return [int(row["id"]) for row in Table(project, name).rows()]


def forget_check_values(table):
    """As lakepact stored a table before it knew of them."""
    for path in table.root.glob("schema/schema-*"):
        schema = json.loads(path.read_text())
        schema["options"] = {k: v for k, v in schema["options"].items() if "check" not in k}
        path.write_text(json.dumps(schema))


@pytest.mark.parametrize(
    ("mask", "condition"),
    [
        ("hash", f"email = '{ANN}'"),
        ("hash", f"'{ANN}' = EMAIL AND id > 0"),
        ("hash", f"email IN ('o''neil', '{ANN}') -- asked by mail"),
        ("hash", "email NOT IN ('bob@example.com', 'eve@example.com')"),
        ("encrypt", f"email = '{ANN}'"),
        ("encrypt", "upper(email) LIKE 'ANN@%'"),
    ],
)
def test_a_real_value_selects_its_masked_rows(project, mask, condition):
    table = masked(project, mask)
    stored = table.rows()[0]["email"]
    report = table("purge", "--where", condition, **env()).report
    assert (report["complete"], report["rows_purged"]) == (True, 1)
    assert (ids(project), ids(project, "t_quarantine")) == ([2, 4], [5])
    assert traces(project.warehouse, "zz-diagnosis", stored, ANN) == []


@pytest.mark.parametrize("mask", ["hash", "encrypt"])
def test_a_stored_value_selects_them_too(project, mask):
    table = masked(project, mask)
    table("purge", "--where", f"email = '{table.rows()[0]['email']}'", **env())
    assert (ids(project), ids(project, "t_quarantine")) == ([2, 4], [5])


@pytest.mark.parametrize(
    ("mask", "condition", "secrets", "code"),
    [
        ("redact", WHERE[1], {}, "condition-not-applied"),
        ("nullify", "email IS NULL", {}, "condition-not-applied"),
        ("partial", WHERE[1], {}, "condition-not-applied"),
        ("hash", "email LIKE 'ann%'", {}, "condition-not-applied"),
        ("hash", f"lower(email) = '{ANN}'", {}, "condition-not-applied"),
        ("hash", "email = note", {}, "condition-not-applied"),
        ("hash", f"COLUMNS('mail') = '{ANN}'", {}, "condition-not-applied"),
        ("hash", WHERE[1], {"LAKEPACT_PII_SALT": OTHER}, "mask-key"),
        ("hash", WHERE[1], {"LAKELOGIC_PII_SALT": ""}, "mask-key"),
        ("encrypt", WHERE[1], {"LAKEPACT_PII_KEY": OTHER}, "mask-key"),
        ("encrypt", WHERE[1], {"LAKEPACT_PII_KEY": ""}, "mask-key"),
    ],
)
def test_a_condition_that_cannot_be_applied_erases_nothing(project, mask, condition, secrets, code):
    table = masked(project, mask)
    before = tree(project.warehouse)
    result = table("purge", "--where", condition, check=1, **env(**secrets))
    assert (diagnostic_codes(result), result.report["complete"]) == ([code], False)
    assert tree(project.warehouse) == before
    assert table("purge", "--where", "note = 'zz-diagnosis'").report["complete"]


@pytest.mark.parametrize("mask", ["hash", "encrypt"])
def test_masks_inside_objects_and_lists(project, mask):
    card = column("card", "object", properties=[column("number"), column("kind")])
    project.define(column("id", "integer"), card, column("mails", "array", items=column("item")))
    rows = [{"id": n, "card": {"number": f"n{n}"}, "mails": ["x", f"m{n}"]} for n in (1, 2, 3)]
    project.jsonl(*rows).run(f"--mask=card.number={mask}", f"--mask=mails[]={mask}", **env())
    Table(project)("purge", "--where", "card.number = 'n1' OR list_contains(mails, 'm3')", **env())
    assert ids(project) == [2]


def test_without_a_check_value_only_a_found_hash_proves_the_salt(project):
    table = masked(project, "hash")
    forget_check_values(table)
    for condition in [WHERE[1], f"email <> '{ANN}'"]:
        result = table("purge", "--where", condition, check=1, **env(LAKEPACT_PII_SALT=OTHER))
        assert diagnostic_codes(result) == ["condition-not-applied"]
    assert table("purge", *WHERE).report["rows_purged"] == 1
    assert table("purge", *WHERE).report["complete"]
    assert ids(project) == [2, 4]


def test_rows_under_another_key_are_untested_and_never_erased(project):
    table = masked(project, "encrypt")
    forget_check_values(table)
    result = table("purge", *WHERE, "--erase-untested", check=1, **env(LAKEPACT_PII_KEY=OTHER))
    assert (result.report["rows_unchecked"], ids(project)) == (2, [1, 2, 4])


def test_the_quarantine_is_compared_by_type_and_what_is_untested_is_not_complete(project):
    box = column("box", "object", properties=[column("w", "integer")])
    project.define(column("id", "integer"), box, column("name", required=True))
    bad = [{"id": "007"}, {"id": 8, "box": {"w": 5}}, {"id": "seven"}, {"id": 10}]
    project.jsonl({"id": 1, "name": "a"}, *bad).run()
    table, where = Table(project), ["--where", "id = 7 OR box.w > 4"]
    assert table("purge", "--where", "id = 7 AND box.w = 1 AND false").report["complete"]
    for flags in (["--dry-run"], []):
        result = table("purge", *where, *flags, check=1)
        counts = result.report["quarantine"]
        assert (counts["rows_purged"], counts["rows_unchecked"]) == (2, 1)
        assert not result.report["complete"]
        assert "--erase-untested" in result.stderr
    assert table("purge", *where, "--erase-untested").report["complete"]
    assert ids(project, "t_quarantine") == [10]


def test_a_value_that_was_rejected_for_its_spelling_is_untested(project):
    project.define(column("id", "integer"), column("email", options={"pattern": "^[a-z@.]+$"}))
    project.csv("id,email", f"1,{ANN}", "2,Ann@Example.com", "3,B").run("--max-quarantined=90%")
    assert Table(project)("purge", *WHERE, check=1).report["quarantine"]["rows_unchecked"] == 1
    Table(project)("purge", *WHERE, "--erase-untested")
    assert ids(project, "t_quarantine") == [3]


def load(project, quarantine, *lines, name="t", key="id"):
    fields = [{"name": key, "type": "long"}, {"name": "name", "type": "string"}]
    contract = {
        "version": "1.0.0",
        "info": {"title": name, "table_name": name},
        "model": {"fields": [*fields, {"name": "visits", "type": "long"}]},
        "quarantine": quarantine,
    }
    project.contract.write_text(yaml.safe_dump(contract))
    project.csv(f"{key},name,visits", "1,other,1", *lines).run("--max-quarantined=90%")
    project.source.unlink()


def test_every_quarantine_that_the_table_has_used_is_purged(project):
    places = [
        {},
        {"table": "default.rejects"},
        {"table": "audit.rejects"},
        {"target": "bad.csv"},
        {"target": "bad.parquet"},
        {"target": "bad", "format": "csv"},
        {"target": "bad", "format": "csv"},
        {"target": "worse", "format": "parquet"},
    ]
    for n, place in enumerate(places):
        load(project, place, f"42,=zz-ann,x{n}", f"42,zz-ann,{n},extra", f'7,"=1+1,\n",x{n}')
    table = Table(project)
    table("alter", "--set", "commit.timeout=0 ms")
    table("expire", "--keep", 1)
    before = tree(project.folder)
    table("purge", "--where", "id = 42", "--dry-run", "--erase-untested")
    assert tree(project.folder) == before

    report = table("purge", "--where", "id = 42", check=1).report
    for count in ["rows_purged", "rows_unchecked"]:
        assert sorted(each[count] for each in report["quarantines"]) == [1] * 6 + [2]
    assert table("purge", "--where", "id = 42", "--erase-untested").report["complete"]
    assert traces(project.folder, "zz-ann") == []
    assert '7,"\'=1+1,\n",x3' in (project.folder / "bad.csv").read_text()
    for place in places[3:]:
        load(project, place, "8,again,x")
    assert table("purge", "--where", "id = 7").report["complete"]


def test_a_malformed_record_is_known_without_its_failed_rule(project):
    load(project, {"include_error_reason": False}, "42,zz-ann,1,extra", "7,bob,x", "eight,,")
    result = Table(project)("purge", "--where", "name = 'zz-ann'", check=1)
    assert result.report["quarantine"]["rows_unchecked"] == 1


def test_a_shared_quarantine_keeps_the_rows_of_another_contract(project):
    shared = {"table": "default.rejects"}
    load(project, shared, "42,zz-ann,x")
    load(project, shared, "42,a product,x", "broken", name="products")
    assert Table(project)("purge", "--where", "id = 42").report["complete"]
    assert [row["name"] for row in Table(project, "rejects").rows()] == ["a product", None]


def test_a_quarantine_that_missed_a_rename_is_read_by_the_old_name(project):
    load(project, {"target": "bad.csv"}, "42,zz-ann,x", "7,bob,x")
    Table(project)("alter", "--rename-column", "id=person")
    assert Table(project)("purge", "--where", "person = 42").report["complete"]
    assert traces(project.folder, "zz-ann") == []


def test_all_tables_takes_the_quarantine_of_a_dropped_table(project):
    load(project, {}, "42,zz-ann,x", "42,zz-ann,1,extra")
    shutil.rmtree(Table(project).root)
    purge = ["table", "purge", "--all-tables", "--warehouse", project.warehouse]
    lakepact(*purge, "--where", "id = '42'", check=1)
    lakepact(*purge, "--where", "id = '42'", "--erase-untested")
    assert traces(project.warehouse / "default.db", "zz-ann") == []


def test_older_run_records_lose_their_keys_and_query_values(project):
    project.define(column("id", "integer"), column("email")).csv("id,email", f"1,{ANN}")
    project.run("--run-id", "first")
    (path,) = Table(project).root.glob("lakepact/runs/*.json")
    record = json.loads(path.read_text())
    note = json.loads(record["note"])
    repeats = {"reason": f"repeated: ({ANN})", "repeated_keys": [[ANN]], "unit": "rows"}
    note["rules"] = [
        {"name": "unique", "status": "warned", "value": 1, **repeats},
        {"name": "greatest", "status": "passed", "value": ANN},
    ]
    del record["checksum"]
    path.write_text(json.dumps(record | {"note": json.dumps(note)}))
    assert Table(project)("purge", *WHERE).report["run_records_cleaned"] == 1
    assert traces(project.warehouse, ANN) == []
    again = project.run("--run-id", "first").report
    assert [(each["name"], each["value"]) for each in again["rules"]] == [
        ("unique", 1),
        ("greatest", None),
    ]


@pytest.mark.parametrize("strategy", ["append", "overwrite"])
def test_a_value_in_the_path_of_a_source_leaves_the_records(project, strategy):
    project.define(column("id", "integer"), column("email", partitioned=True))
    flags = ["--load-mode", "incremental", "--strategy", strategy]

    def deliver(key, email):
        project.file(f"in/email={email}/part.csv", f"id\n{key}\n").source = project.folder / "in"
        project.run(*flags)

    deliver(1, ANN)
    deliver(2, "bob@example.com")
    Table(project)("purge", *WHERE)
    assert traces(project.warehouse, ANN) == []
    deliver(3, "eve@example.com")
    assert ids(project) == [2, 3]
    assert traces(project.warehouse, ANN) == []


def test_a_quarantine_of_files_keeps_no_trace_and_its_records_name_no_file(project):
    contract = {
        "version": "1.0.0",
        "info": {"table_name": "t"},
        "model": {"fields": [{"name": "id", "type": "long"}, {"name": "email", "type": "string"}]},
        "quarantine": {"target": "out/bad.csv"},
    }
    project.contract.write_text(yaml.safe_dump(contract))
    project.file(f"in/{ANN}.csv", f"id,email\n1,{ANN}\nx,{ANN}\n").run()
    assert traces(project.folder / "out", ANN)
    assert traces(project.folder / "out/.bad.csv.lakepact", ANN) == []
    assert Table(project)("purge", *WHERE).report["complete"]
    assert traces(project.folder / "out", ANN) == []
