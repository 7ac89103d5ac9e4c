"""No masked column's real value is in any file that a run writes, or in anything that it prints."""

import csv
import io
import json
import os
import struct

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.decoding import contents
from tests.support.project import column

# Every real text holds this where `partial` hides it, and within the 16 characters of a statistic.
WORD = "qzxw"
SALARY = 918273645
NEEDLES = [WORD.encode(), WORD.encode().hex().encode(), str(SALARY).encode()]
NEEDLES += [struct.pack("<q", SALARY), struct.pack(">q", SALARY)]
MASKS = ["redact", "nullify", "hash", "partial", "encrypt"]
ENV = os.environ | {
    "LAKEPACT_PII_SALT": f"salt-{WORD}",
    "LAKEPACT_PII_KEY": f"hT4qvXr0cLm8+Zy2{WORD}eWk7uNb5/sJd9gPa",
}


def define(project, mask):
    def warn(**keys):
        return {"mustBe": 0, "severity": "warning", **keys}

    hidden = "none" if mask == "none" else "hash"
    queries = [
        "SELECT MAX(email) FROM t",
        "SELECT MAX(salary) FROM t",
        "SELECT MAX(card.number) FROM t",
        "SELECT MAX(x)::VARCHAR FROM t x",
        "SELECT SUM(CAST(email AS INTEGER)) FROM t",
        "SELECT error(MAX(email)) FROM t",
    ]
    project.define(
        column("user", primaryKey=True, masking=hidden),
        column("region", primaryKey=True, partitioned=True, masking=hidden),
        column("n", "integer", options={"minimum": 0}),
        column("email", options={"pattern": "@"}, masking=mask),
        column("salary", "integer", masking="none" if mask == "none" else "redact"),
        column("card", "object", properties=[column("number", masking=mask), column("brand")]),
        column("aliases", "array", items={"logicalType": "string", "masking": mask}),
        quality=[
            *(warn(type="sql", query=text) for text in queries),
            warn(metric="duplicateValues", arguments={"properties": ["email", "salary"]}),
        ],
    )


def person(user, **changes):
    return {
        "user": f"u{WORD}{user}",
        "region": f"r{WORD}r",
        "n": user,
        "email": f"e{WORD}e@example.com",
        "salary": SALARY,
        "card": {"number": f"c{WORD}c", "brand": "V"},
        "aliases": [f"a{WORD}a"],
    } | changes


def people(*good):
    return [
        *map(person, good),
        person(11, n=-1),
        person(12, email=f"e{WORD}e"),
        person(13, salary=f"{SALARY}{WORD}"),
        person(14, card=f"c{WORD}c", aliases={f"a{WORD}a": 1}),
        person(15, n="x", card={"number": f"c{WORD}c", "brand": "V", "pin": WORD}),
    ]


def as_csv(project, records):
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(records[0])
    for record in records:
        writer.writerow(json.dumps(v) if isinstance(v, dict | list) else v for v in record.values())
    project.file(
        "data.csv", f"{text.getvalue()}u{WORD}u,ragged\r\n{WORD},,,,,,,{WORD},{SALARY}\r\n"
    )


def as_jsonl(project, records):
    lines = [*map(json.dumps, records), f'{{"email": "e{WORD}e', f'["{WORD}", {SALARY}]']
    project.file("data.jsonl", "\n".join(lines) + "\n")


def leaks(folder, results):
    """The kinds of output that hold a real value, and all the kinds that there are."""
    outputs = [(kind, text) for _, kind, text in contents(folder)]
    outputs += [("message", (result.stdout + result.stderr).encode()) for result in results]
    found = {kind for kind, text in outputs if any(needle in text for needle in NEEDLES)}
    return found, {kind for kind, _ in outputs}


def reports(project, name):
    project.warehouse.mkdir(exist_ok=True)
    endings = ["html", "xml", "json"]
    return [part for end in endings for part in ["--report", project.warehouse / f"{name}.{end}"]]


def load_twice(project, mask, strategy):
    define(project, mask)
    flags = ["--strategy", strategy, "--option", "metadata.iceberg.format-version=3"]
    results = []
    for write, good in [(as_csv, range(1, 9)), (as_jsonl, [2 if strategy == "merge" else 10, 9])]:
        write(project, people(*good))
        command = [*project.arguments("run"), *flags, *reports(project, write.__name__)]
        results.append(lakepact(*command, env=ENV))
        assert f"{len(good)} accepted, 7 quarantined" in results[-1].stdout
    results.append(project.check(*reports(project, "check"), check=1))
    return leaks(project.warehouse, results)


@pytest.mark.parametrize("strategy", ["append", "merge"])
@pytest.mark.parametrize("mask", MASKS)
def test_tables_reports_and_messages(project, mask, strategy):
    found, kinds = load_twice(project, mask, strategy)
    assert not found
    assert kinds >= {"parquet", "avro", "json", "text"}
    assert ("puffin" in kinds) == (strategy == "merge")


def test_without_masks_the_search_finds_the_values(project):
    found, _ = load_twice(project, "none", "merge")
    assert found >= {"parquet", "avro", "json", "text", "puffin", "message"}


@pytest.mark.parametrize("strategy", ["append", "merge"])
def test_a_run_that_a_repeated_key_blocks(project, strategy):
    define(project, "redact")
    as_csv(project, people(1, 1))
    result = project.run("--strategy", strategy, *reports(project, "run"), check=1, env=ENV)
    assert "repeated_keys" in result.stdout
    assert not leaks(project.warehouse, [result])[0]


def test_a_row_outside_the_named_partition(project):
    define(project, "redact")
    as_csv(project, people(1))
    result = project.run("--strategy", "overwrite", "--partition", "region=x", check=False, env=ENV)
    assert result.returncode != 0
    assert not leaks(project.warehouse, [result])[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("no_header.csv", f"u{WORD}1,r{WORD}r,1,e{WORD}e@example.com,{SALARY},,\n" * 3),
        ("open_quote.csv", f'user,region,email\na,b,"e{WORD}e\nc,d,e{WORD}e\n'),
        ("bad_bytes.csv", f"user,region,email\na,b,e{WORD}".encode() + b"\xff\x81\n"),
        ("cut_off.json", f'[{{"user": "u{WORD}1", "region": "r{WORD}'),
        ("bare_word.json", f'[{{"user": u{WORD}1}}]'),
        ("not.parquet", f"user,region\nu{WORD}1,r{WORD}r\n"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_broken_file(project, name, content):
    define(project, "redact")
    result = project.file(name, content).run(*reports(project, "run"), check=False, env=ENV)
    assert result.returncode in (0, 1, 2)
    assert not leaks(project.warehouse, [result])[0]


def define_native(project, mask, **blocks):
    fields = [{"name": "n", "type": "long", "min": 0}]
    fields += [{"name": name, "type": "string", "masking": mask} for name in ["email", "alias"]]
    document = {"version": "1.0.0", "info": {"table_name": "t"}, "model": {"fields": fields}}
    project.contract.write_text(yaml.safe_dump(document | blocks))


@pytest.mark.parametrize("mask", [*MASKS, "none"])
def test_transformed_rows(project, mask):
    steps = [
        {"rename": {"from": "mail", "to": "email"}},
        {"trim": {"fields": ["email"]}},
        {"derive": {"field": "alias", "sql": "email || '2'"}},
        {"deduplicate": {"on": ["n"], "sort_by": ["n"]}},
    ]
    late = {"name": "late", "sql": "n < 5", "phase": "post"}
    define_native(project, mask, transformations=steps, quality={"row_rules": [late]})
    project.csv("n,mail", *(f"{n}, e{WORD}e " for n in [1, 1, -1, 7, "x"]), f"2,{WORD},ragged")
    result = project.run(*reports(project, "run"), env=ENV)
    assert (result.report["rows_accepted"], result.report["rows_quarantined"]) == (1, 4)
    assert bool(leaks(project.warehouse, [result])[0]) == (mask == "none")


@pytest.mark.parametrize("form", ["parquet", "csv"])
@pytest.mark.parametrize("mask", [*MASKS, "none"])
def test_file_targets(project, mask, form):
    define_native(project, mask)
    project.csv("n,email,alias", *(f"{n},e{WORD}e," for n in [1, -1]), f"{WORD},ragged")
    result = project.run("--target-format", form, *reports(project, "run"), env=ENV)
    assert (result.report["rows_accepted"], result.report["rows_quarantined"]) == (1, 2)
    assert bool(leaks(project.warehouse, [result])[0]) == (mask == "none")
