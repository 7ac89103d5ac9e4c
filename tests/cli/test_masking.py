"""What each mask gives, and what it needs. test_leaks.py looks for the real values."""

import hashlib
import json
import os

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import accepted, column, has_only_attempts, quarantined, rule

ID = column("id", "integer", options={"minimum": 0})
PII = {"classification": "PII"}
KEY = "hT4qvXr0cLm8+Zy2eWk7uNb5/sJd9gPa"


def with_key(key=KEY):
    return os.environ | {"LAKEPACT_PII_KEY": key, "LAKELOGIC_PII_KEY": ""}


def test_rules_see_real_values_and_both_tables_get_masked_ones(project):
    def query(text):
        return {"type": "sql", "query": text, "mustBe": 0, "severity": "warning"}

    project.define(
        ID,
        column("email", options={"pattern": "@"}, **PII),
        column("salary", "integer", **PII),
        column("card", "object", properties=[column("number", **PII), column("brand")]),
        quality=[
            {**query("SELECT MAX(b) FROM t x(a, b)"), "id": "withheld"},
            {**query("SELECT COUNT(*) FROM t WHERE email LIKE 'secret%'"), "id": "counted"},
            {"metric": "duplicateValues", "arguments": {"properties": ["email"]}, "mustBe": 0}
            | {"severity": "warning"},
        ],
    )
    card = '"{""number"": ""secret-card"", ""brand"": ""V""}"'
    project.csv(
        "id,email,salary,card",
        f"1,secret@example.com,987654,{card}",
        f"-2,secret@example.com,987654,{card}",
        "3,secret-no-at,secret-salary,secret-broken-json",
        "secret@example.com,ragged",
        "5,,,",
    )
    result = project.run()
    redacted_card = {"number": "***REDACTED***", "brand": "V"}
    assert accepted(result.report) == [
        {"id": 1, "email": "***REDACTED***", "salary": None, "card": redacted_card},
        {"id": 5, "email": None, "salary": None, "card": None},
    ]
    assert [row["_errors"] for row in quarantined(result.report)] == [
        ["id.minimum"],
        ["email.pattern", "salary.type", "card.type"],
        ["t.wellFormed"],
    ]
    assert rule(result.report, "counted")["value"] == 3
    assert rule(result.report, "withheld")["value"] is None
    assert [mask["column"] for mask in result.report["masks"]] == ["email", "salary", "card.number"]


@pytest.mark.parametrize(
    ("strategy", "value", "stored"),
    [
        ("none", "a@example.com", "a@example.com"),
        ("nullify", "a@example.com", None),
        ("hash", "abc", hashlib.sha256(b"saltabc").hexdigest()),
        ("partial", "élan@example.com", "é***@example.com"),
        ("partial", "+1 (202) 555-0147", "***-***-0147"),
        ("partial", "Köln", "K**n"),
        ("hash", "ab" * 32, hashlib.sha256(b"salt" + b"ab" * 32).hexdigest()),
        ("partial", "j@example.com", "***@example.com"),
        ("partial", "@ann_example", "@**********e"),
        ("partial", "ann@example.com, 1 High St", "a************************t"),
        ("partial", "ann@example.com;bob@example.com", "a*****************************m"),
        ("partial", "555-0147", "***-***-*147"),
        ("partial", "Ann", "***"),
        ("partial", "A. B", "****"),
        ("partial", "", ""),
    ],
)
def test_a_flag_overrides_the_mask(project, strategy, value, stored):
    project.define(ID, column("v", **PII)).jsonl({"id": 1, "v": value}, {"id": -1, "v": value})
    env = os.environ | {"LAKEPACT_PII_SALT": "salt"}
    report = project.run("--mask", f"v={strategy}", env=env).report
    assert accepted(report)[0]["v"] == quarantined(report)[0]["v"] == stored


@pytest.mark.parametrize(
    ("logical_type", "keys", "broken"),
    [
        ("string", {"primaryKey": True}, "the primary key"),
        ("string", {"partitioned": True}, "the partitions"),
        ("integer", {"required": True}, "a required column"),
    ],
)
def test_run_refuses_a_mask_that_breaks_the_table(project, logical_type, keys, broken):
    project.define(ID, column("v", logical_type, **keys, **PII)).csv("id,v", "1,2")
    project.check()
    result = project.run("--strategy", "append", check=1)
    assert f"would break {broken}" in result.stderr
    assert "--mask v=none" in result.stderr
    assert has_only_attempts(project.warehouse)
    assert project.run("--strategy", "append", "--mask", "v=none").report["committed"]


def test_a_misspelt_override_is_refused(project):
    project.define(column("email")).csv("email", "a")
    assert 'did you mean "email"' in project.run("--mask", "emial=hash", check=2).stderr
    assert 'did you mean "hash"' in project.run("--mask", "email=hsah", check=2).stderr


@pytest.mark.parametrize(
    ("template", "value", "stored"),
    [
        ("{first1}***@{domain}", "élan@example.com", "é***@example.com"),
        ("{first2}-{domain}", "Köln", "Kö-***"),
        ("*{last4}", "+44 7700 900123 (home)", "*0123"),
        ("*{last3}", "SW1A 2AA", "*2AA"),
        ("{domain}", "a@{first9}", "***"),
        ("****{last4}", "00112233", "****2233"),
        ("****{last4}", "4821", "********"),
        ("*{last4}", "the PIN is 4821", "*****"),
        ("{first3}-{last3}", "abcdefgh", "***-***"),
        ("{first3}@{domain}", "ann@example.com", "***@example.com"),
    ],
)
def test_a_masking_format(project, template, value, stored):
    field = {"name": "v", "type": "string", "masking": "partial", "masking_format": template}
    document = {"version": "1.0.0", "info": {"table_name": "t"}, "model": {"fields": [field]}}
    project.contract.write_text(yaml.safe_dump(document))
    assert accepted(project.jsonl({"v": value}).run().report) == [{"v": stored}]


@pytest.mark.parametrize("unset", [{}, {"LAKEPACT_PII_SALT": ""}])
def test_run_needs_a_salt_and_check_none(project, unset):
    env = {name: value for name, value in os.environ.items() if "_PII_" not in name} | unset
    project.define(ID, column("v", masking="hash", unique=True)).csv("id,v", "1,a")
    project.check(env=env)
    assert "openssl rand" in project.run(env=env, check=2).stderr
    assert has_only_attempts(project.warehouse)
    report = project.run(env=env | {"LAKEPACT_PII_UNSALTED": "true"}).report
    assert accepted(report)[0]["v"] == hashlib.sha256(b"a").hexdigest()


def test_encrypted_values_come_back_with_the_key_alone(project):
    values = ["élan@example.com", "élan@example.com", "", "x" * 16, None]
    project.define(ID, column("v", masking="encrypt"))
    project.jsonl(*({"id": i, "v": v} for i, v in enumerate(values)), {"id": -1, "v": "bad"})
    tokens = [row["v"] for row in accepted(project.run(env=with_key()).report)]
    assert len(set(tokens)) == len(values)

    def query(sql, key=KEY, **options):
        flags = ["--warehouse", project.warehouse, "--format", "jsonl"]
        return lakepact("query", *flags, sql, env=with_key(key), **options)

    lines = query("SELECT decrypt(v) AS v FROM t ORDER BY id").stdout.splitlines()
    assert [json.loads(line)["v"] for line in lines] == values
    assert json.loads(query("SELECT decrypt(v) AS v FROM t_quarantine").stdout) == {"v": "bad"}
    assert "is not the one" in query("SELECT decrypt(v) FROM t", KEY[::-1], check=2).stderr
    assert "PII_KEY is not set" in query("SELECT decrypt(v) FROM t", "", check=2).stderr

    token = tokens[0]
    assert lakepact("decrypt", input=f"{token}\r\n\n", env=with_key()).stdout == values[0] + "\n\n"
    altered = token[:50] + ("A" if token[50] != "A" else "B") + token[51:]
    for bad in [altered, token[:-4], token[4:], token + "x", "enc:", "enc:====", "plain"]:
        result = lakepact("decrypt", input=f"\n{bad}\n", env=with_key(), check=2)
        assert "error[cannot-decrypt]: line 2" in result.stderr


@pytest.mark.parametrize("key", ["", "hunter2", "ab" * 20, "default-lakelogic-encryption-key"])
def test_run_needs_a_strong_key_and_check_none(project, key):
    card = column("card", "object", properties=[column("number")])
    project.define(ID, card).jsonl({"id": 1, "card": None})
    flags = ["--mask", "card.number=encrypt"]
    project.check(*flags, env=with_key(key))
    message = project.run(*flags, env=with_key(key), check=2).stderr
    assert ("is too weak" if key else "LAKEPACT_PII_KEY is not set") in message
    assert not key or key not in message
    assert has_only_attempts(project.warehouse)


@pytest.mark.parametrize(
    ("field", "broken"),
    [(column("v", primaryKey=True), "the primary key"), (column("v", "integer"), "its type")],
)
def test_encrypt_is_for_text_that_identifies_nothing(project, field, broken):
    result = project.define(field).csv("v", "1").run("--mask", "v=encrypt", env=with_key(), check=1)
    assert f"would break {broken}" in result.stderr
