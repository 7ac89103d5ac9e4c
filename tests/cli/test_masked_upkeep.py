"""Deletes, new masks and new keys on tables whose values are masked, or came so."""

import json
import re
import shlex
import shutil

import pytest

from tests.cli.test_table_mask import EMAIL, KEY, NEW_KEY, SALT, People, address, hashed
from tests.support.medallion import FIELDS, INCREMENTAL

COLUMNS = [*FIELDS[:2], EMAIL]


@pytest.fixture
def lake(tmp_path, monkeypatch):
    monkeypatch.setenv("LAKEPACT_PII_SALT", SALT)
    monkeypatch.setenv("LAKEPACT_PII_KEY", KEY)
    monkeypatch.delenv("LAKELOGIC_PII_SALT")
    return People(tmp_path).contract()


def said(result):
    return result.stdout + result.stderr


def forget_notes(lake, table):
    """Leaves the table as a release that noted no copied masks stored it."""
    for path in (lake.warehouse / f"default.db/{table}/schema").glob("schema-*"):
        schema = json.loads(path.read_text())
        options = schema["options"]
        schema["options"] = {key: options[key] for key in options if not key.endswith(".holds")}
        assert schema["options"] != options
        path.write_text(json.dumps(schema))


@pytest.mark.parametrize(
    ("mask", "where", "left"),
    [
        ("hash", f"email = '{address(1)}'", [2]),
        ("hash", f"email <> '{address(1)}'", [1]),
        ("hash", f"email = '{hashed(address(1))}'", [2]),
        ("encrypt", f"email = '{address(1)}'", [2]),
        ("encrypt", "email LIKE 'zq2%'", [1]),
    ],
)
def test_a_delete_takes_real_values(lake, mask, where, left):
    lake.contract(masking=mask).add((1, 1), (2, 2))
    lake.bronze("delete", "--where", where)
    assert lake.emails(column="id") == left


@pytest.mark.parametrize(
    ("mask", "where"),
    [
        ("hash", f"email = '{hashed(address(1))}'"),
        ("hash", f"email LIKE '{hashed(address(1))[:20]}%'"),
        ("hash", "length(email) <> 64 OR id = 1"),
        ("encrypt", "email IS NULL OR id = 1"),
        ("encrypt", "email LIKE 'enc:%' AND id = 1"),
        ("redact", "email = '***REDACTED***' AND id = 1"),
        ("partial", "email LIKE '%@example.com' AND id = 1"),
        ("partial", "email = 'z***@example.com' AND id = 1"),
    ],
)
def test_a_delete_takes_stored_values_without_a_secret(lake, monkeypatch, mask, where):
    lake.contract(masking=mask).add((1, 1), (2, 2))
    monkeypatch.delenv("LAKEPACT_PII_SALT")
    monkeypatch.delenv("LAKEPACT_PII_KEY")
    lake.bronze("delete", "--where", where)
    assert lake.emails(column="id") == [2]


@pytest.mark.parametrize(
    ("mask", "where"),
    [
        ("hash", "email NOT LIKE '%@example.com'"),
        ("redact", f"email <> '{address(1)}'"),
        ("partial", f"lower(email) = '{address(1)}'"),
    ],
)
def test_a_delete_stops_where_the_real_values_are_gone(lake, mask, where):
    lake.contract(masking=mask).add((1, 1), (2, 2))
    result = lake.call("table", "delete", "bronze", "--where", where, check=2)
    assert "condition-not-applied" in said(result)
    assert lake.emails(column="id") == [1, 2]


def test_tables_that_share_a_source_and_a_quarantine_keep_their_own_rows(lake):
    source = lake.file([(1, 10), (2, 50), (3, 99)])
    for name, most in (("bronze", 20), ("silver", 60)):
        lake.define(name, "append", most=most, quarantine={"table": "rejects"})
        lake.run(name, "--source", source, *INCREMENTAL)
    lake.define("gold", "append", quarantine={"table": "rejects"})
    lake.run("gold", "--source", source, *INCREMENTAL)
    assert lake.rows("id", "rejects") == [("2",), ("3",), ("3",)]
    lake.define("silver", "append", quarantine={"table": "rejects"}).replay()
    assert lake.rows("id") == [(1,), (2,), (3,)]


def test_copied_tokens_move_to_a_new_key_and_are_not_mixed(lake, monkeypatch):
    lake.contract(masking="encrypt").define("silver", "merge", fields=COLUMNS).add((1, 1))
    lake.promote()
    monkeypatch.setenv("LAKEPACT_PII_OLD_KEY", KEY)
    monkeypatch.setenv("LAKEPACT_PII_KEY", NEW_KEY)
    lake.mask()
    lake.add((2, 2))
    assert "mask-key" in said(lake.promote(check=2))
    lake.call("table", "mask", "silver")
    lake.promote()
    assert lake.emails(column="decrypt(email)", table="silver") == [address(1), address(2)]


@pytest.mark.parametrize("name", ["email", "contact"])
@pytest.mark.parametrize("mask", ["hash", "encrypt"])
def test_values_that_were_copied_without_a_note_are_not_masked_twice(lake, mask, name):
    lake.contract(masking=mask).define("silver", "merge", fields=COLUMNS).add((1, 1))
    lake.promote()
    forget_notes(lake, "silver")
    if name != "email":
        lake.call("table", "alter", "silver", "--rename-column", f"email={name}")
    refused = lake.call("table", "mask", "silver", "--mask", f"{name}=partial", check=2)
    assert f"--mask {name}={mask}" in said(refused)
    lake.call("table", "mask", "silver", "--mask", f"{name}={mask}")
    assert lake.emails(column=name, table="silver") == lake.emails()


def test_a_renamed_nested_field_is_masked_in_the_quarantine(lake):
    who = {"name": "who", "type": "struct<email:string,city:string>"}
    lake.define("bronze", "append", fields=[*FIELDS[:2], who], most=90)
    source = lake.folder / "1.jsonl"
    rows = [{"id": v, "v": v, "who": {"email": address(v), "city": "Oslo"}} for v in (1, 99)]
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))
    lake.run("bronze", "--source", source)
    lake.bronze("alter", "--rename-column", "who.email=em")
    lake.bronze("alter", "--rename-column", "who.city=town")
    lake.mask("who.em=hash")
    (text,) = lake.emails(column="who", table="bronze_quarantine")
    assert json.loads(text) == {"em": hashed(address(99)), "town": "Oslo"}


@pytest.mark.parametrize(
    ("strategy", "layout"),
    [("append", {"how": {"partition_by": ["email"]}}), ("merge", {"key": ["email"]})],
    ids=["partition", "key"],
)
def test_the_hinted_commands_mask_a_fixed_column_and_keep_purges(lake, strategy, layout):
    lake.define("bronze", strategy, fields=COLUMNS, **layout)
    source = lake.file([(v, v, address(v)) for v in (1, 2, 3)], "id,v,email")
    lake.run("bronze", "--source", source, *INCREMENTAL)
    lake.bronze("purge", "--where", f"email = '{address(3)}'")
    hint = said(lake.call("table", "mask", "bronze", "--mask", "email=hash", check=2))
    for command in re.findall("`lakepact (.*?)`", hint):
        lake.call(*shlex.split(command.replace("COPY", "copy").replace("NEW", "fresh")))
    for table in ("bronze", "copy"):
        lake.call("table", "drop", table, "--yes")
    lake.call("table", "rename", "fresh", "bronze")

    lake.define("bronze", strategy, fields=[*FIELDS[:2], EMAIL | {"masking": "hash"}], **layout)
    if strategy == "merge":
        source.write_text(source.read_text().replace("1,1,", "1,7,"))
    lake.run("bronze", "--source", source, *INCREMENTAL)
    assert lake.emails() == [hashed(address(1)), hashed(address(2))]
    lake.assert_clean(1, 2, 3)


def test_a_run_with_nothing_to_load_fails_on_a_new_mask(lake):
    source = lake.file([(1, 1, address(1))], "id,v,email")
    lake.run("bronze", "--source", source, *INCREMENTAL)
    result = lake.contract(masking="hash").run("bronze", "--source", source, *INCREMENTAL, check=1)
    assert "schema-mismatch" in said(result)


def test_files_under_another_key_are_to_be_overwritten(lake, monkeypatch):
    how = {"format": "csv", "target_path": str(lake.folder / "out.csv")}
    lake.define("out", "append", fields=[*FIELDS[:2], EMAIL | {"masking": "encrypt"}], how=how)
    source = lake.file([(1, 1, address(1))], "id,v,email")
    run = ("run", "--contract", lake.folder / "out.yaml", "--source", source)
    lake.call(*run)
    monkeypatch.setenv("LAKEPACT_PII_KEY", NEW_KEY)
    hint = said(lake.call(*run, "--run-id", "again", check=2))
    assert "--strategy overwrite" in hint
    assert "table mask" not in hint
    lake.call(*run, "--strategy", "overwrite")


def test_a_half_done_run_whose_id_is_of_the_files_alone_is_finished(lake):
    flags = ("--source", lake.file([(1, 10), (2, 99)]), *INCREMENTAL)
    run_id = lake.define("bronze", "append").run("bronze", *flags).report["run_id"]
    lake.define("silver", "append", most=60, quarantine={"table": "rejects"})
    lake.run("silver", *flags, "--run-id", run_id)
    for folder in ("default.db/silver", "iceberg/default/silver"):
        shutil.rmtree(lake.warehouse / folder)
    assert lake.run("silver", *flags).report["run_id"] == run_id
    assert lake.rows("id") == [(1,)]
    assert lake.rows("id", "rejects") == [("2",)]
