"""The decimal mark is one decision for the whole input."""

import json
from decimal import Decimal

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import accepted, column, errors_by_row, quarantined

HEADER = "id;count;amount"
INCREMENTAL = ("--load-mode", "incremental")


@pytest.fixture
def orders(project):
    amount = column("amount", "number", physicalType="DECIMAL(12, 3)")
    return project.define(column("id", "integer"), column("count", "integer"), amount)


def numbers(result):
    return [(row["count"], row["amount"]) for row in accepted(result.report)]


def refused(project, *flags):
    result = project.run(*flags, check=1)
    assert "error[ambiguous-numbers]" in result.stderr
    assert "--decimal ," in result.stderr
    assert not result.report["committed"]
    return result.stderr


@pytest.mark.parametrize(
    ("lines", "right"),
    [
        (["1;2.000;12,5"], [(2000, 12.5)]),
        (["1;1;1.250", "2;1;12,5"], [(1, 1250), (1, 12.5)]),
        (["1;1.250;3", "2;2.000;3"], [(1250, 3), (2000, 3)]),
        (["1;1.234.567; -1.250 "], [(1234567, -1250)]),
    ],
)
def test_a_point_among_decimal_commas_is_refused_until_the_mark_is_named(orders, lines, right):
    refused(orders.csv(HEADER, *lines))
    orders.check(check=1)
    assert numbers(orders.run("--decimal", ",")) == right


def test_the_end_of_a_block_or_a_file_changes_nothing(orders):
    told = refused(orders.csv(HEADER, "1;1;12,5", *["2;1;100"] * 700_000, "3;1;1.250"))
    assert '"amount" in row 700002' in told
    orders.file("in/a.csv", f"{HEADER}\n1;1;1.250\n").file("in/b.csv", f"{HEADER}\n2;1;12,5\n")
    orders.source = orders.folder / "in"
    refused(orders)


@pytest.mark.parametrize(
    ("lines", "right"),
    [
        (["1;2.000;1.250", "2;1;1,234.5"], [(2, 1.25), (1, 1234.5)]),
        (["1;1;12,5", "2;1;1.234,5", "3;1;0.125"], [(1, 12.5), (1, 1234.5), (1, 0.125)]),
    ],
)
def test_an_input_with_one_reading_needs_no_flag(orders, lines, right):
    assert numbers(orders.csv(HEADER, *lines).run()) == right


@pytest.mark.parametrize(
    ("mark", "right", "bad"),
    [(",", [1250, 1.25, 12.5], ["2.5"]), (".", [1.25, 1250, 2.5], ["12,5"])],
)
def test_a_named_mark_holds_for_every_number(orders, mark, right, bad):
    result = orders.csv(HEADER, "1;1;1.250", "2;1;1,250", "3;1;12,5", "4;1;2.5").run(
        "--decimal", mark
    )
    assert [amount for _, amount in numbers(result)] == right
    assert [row["amount"] for row in quarantined(result.report)] == bad


def test_one_fields_own_comma_puts_the_others_in_doubt(project):
    custom = [{"property": "lakepact", "value": {"decimalChar": ","}}]
    project.define(column("budget", "number"), column("rate", "number", customProperties=custom))
    refused(project.csv("budget;rate", "1.250;12,5"))


@pytest.mark.parametrize("first", [(), ("--decimal", ",")], ids=["found", "declared"])
def test_an_incremental_load_remembers_decimal_commas(orders, first):
    landing = orders.folder / "in"
    orders.file("in/a.csv", f"{HEADER}\n1;1;12,5\n").source = landing
    orders.run(*INCREMENTAL, *first)
    orders.file("in/b.csv", f"{HEADER}\n2;1;1.250\n").source = landing
    assert "an earlier run" in refused(orders, *INCREMENTAL)
    assert numbers(orders.run(*INCREMENTAL, "--decimal", ",")) == [(1, 12.5), (1, 1250)]


@pytest.mark.parametrize("flags", [(), ("--run-id", "second")])
@pytest.mark.parametrize(("first", "second"), [("12,5", "1.250"), ("1.250", "12,5")])
def test_two_runs_stop_where_one_would(orders, first, second, flags):
    orders.file("a.csv", f"{HEADER}\n1;1;{first}\n").run()
    orders.file("b.csv", f"{HEADER}\n2;1;7\n").run()
    orders.file("c.csv", f"{HEADER}\n3;1;{second}\n")
    assert "an earlier run" in refused(orders, *flags)
    assert orders.run("--decimal", ",", *flags).report["rows_accepted"] == 1


def test_a_decimal_of_whole_numbers_counts_as_an_integer(project):
    project.define(column("n", "number", physicalType="NUMBER(38,0)"))
    refused(project.csv("n", "1.250", "2.000"))


def test_jsons_own_numbers_keep_their_point_at_any_depth(project):
    inner = column("inner", "object", properties=[column("v", "number"), column("text")])
    items = column("items", "array", items={"logicalType": "number"})
    project.define(column("id", "integer"), column("v", "number"), inner, items).file(
        "data.jsonl",
        '{"id": 1, "v": 1.250, "inner": {"v": 1.250, "text": 1.5}, "items": [1.250, "1.250"]}\n'
        '{"id": 2, "v": "1.250", "inner": {"v": "12,5"}}\n',
    )
    refused(project)
    assert accepted(project.run("--decimal", ",").report) == [
        {"id": 1, "v": 1.25, "inner": {"v": 1.25, "text": "1.5"}, "items": [1.25, 1250]},
        {"id": 2, "v": 1250, "inner": {"v": 12.5, "text": None}, "items": None},
    ]


def test_transformations_see_the_same_numbers(project):
    fields = [{"name": name, "type": "double"} for name in ("rate", "total")]
    steps = [{"derive": {"field": "total", "sql": "budget * rate"}, "phase": "pre"}]
    contract = {"version": "1.0", "dataset": "t", "model": {"fields": fields}}
    project.contract.write_text(yaml.safe_dump(contract | {"transformations": steps}))
    refused(project.csv("budget;rate", "1.250;2,5"))
    assert accepted(project.run("--decimal", ",").report) == [{"rate": 2.5, "total": 3125}]


def transformed(project, fields, *steps):
    fields = [{"name": name, "type": kind} for name, kind in fields.items()]
    contract = {"version": "1.0", "dataset": "t", "model": {"fields": fields}}
    steps = [step | {"phase": "pre"} for step in steps]
    project.contract.write_text(yaml.safe_dump(contract | {"transformations": steps}))
    return project


@pytest.mark.parametrize(
    "step",
    [
        {"derive": {"field": "v", "sql": "budget * 1"}},
        {"rename": {"from": "budget", "to": "v"}},
        {"json_extract": {"field": "v", "source": "doc", "path": "$.n"}},
        {"json_extract": {"field": "v", "source": "doc", "path": "$.n", "cast": "double"}},
    ],
    ids=["derive", "rename", "extract", "extract-typed"],
)
def test_transformations_tell_jsons_own_numbers_from_strings(project, step):
    transformed(project, {"v": "double", "version": "string"}, step)
    given = [1.255, 2.5, "3,5", "1.255"]
    project.jsonl(*({"budget": v, "doc": {"n": v}, "version": 1.5} for v in given))
    rows = accepted(project.run("--decimal", ",").report)
    assert rows == [{"v": v, "version": "1.5"} for v in (1.255, 2.5, 3.5, 1255)]


def derive(field, sql):
    return {"derive": {"field": field, "sql": sql}}


def loaded(project, name="w"):
    """Under a decimal comma, the column of each row by its id, or the rule that the row failed."""
    report = project.run("--decimal", ",").report
    rows = {int(row["id"]): row["_errors"][0] for row in quarantined(report)}
    rows |= {row["id"]: row[name] for row in accepted(report)}
    return [rows[number] for number in sorted(rows)]


RIGHT = [1.255, 1255, 2.5]
DOUBTED = ["w.decimalMark", "w.decimalMark", 2.5]
PRINT = derive("t", "CAST(v AS VARCHAR)")
RENAME = {"rename": {"from": "t", "to": "w"}}


def select(items, rest=""):
    return {"sql": f"SELECT id, v, raw, {items} FROM source {rest}"}


@pytest.mark.parametrize(
    ("steps", "right"),
    [
        ([derive("w", "CAST(v AS VARCHAR)")], RIGHT),
        ([derive("w", "format('{:,.3f}', v)")], RIGHT),
        ([derive("w", "replace(CAST(v AS VARCHAR), '.', ',')")], RIGHT),
        ([derive("w", "replace(replace(raw, '.', ''), ',', '.')")], RIGHT),
        ([derive("w", "regexp_extract(raw, '[0-9.,]+')")], RIGHT),
        ([derive("w", "CASE WHEN v > 0.5 THEN raw END")], RIGHT),
        ([PRINT, RENAME], RIGHT),
        ([PRINT, RENAME, derive("w2", "w + 1")], RIGHT),
        ([PRINT, {"cast": {"columns": {"t": "double"}}}, RENAME], RIGHT),
        ([PRINT, {"sql": "SELECT *, upper(t) AS w FROM source"}], RIGHT),
        ([PRINT, {"coalesce": {"field": "t", "sources": ["raw"], "output": "w"}}], RIGHT),
        ([select("trim(raw) AS w")], RIGHT),
        ([select("v || '' AS w")], RIGHT),
        ([{"sql": "SELECT id, v, raw, x AS w FROM (SELECT *, trim(raw) x FROM source)"}], RIGHT),
        ([derive("w", "replace(raw, ',', '.')")], DOUBTED),
        ([derive("t", "replace(raw, ',', '.')"), RENAME], DOUBTED),
        ([select("replace(raw, ',', '.') AS w")], DOUBTED),
        ([derive("w", "coalesce(nullif(raw, '1.255'), v::VARCHAR)")], RIGHT),
        ([derive("w", "coalesce(nullif(raw, '1,255'), v::VARCHAR)")], DOUBTED),
    ],
)
def test_a_column_remembers_who_wrote_its_points(project, steps, right):
    transformed(project, {"id": "long", "v": "double", "raw": "string", "w": "double"}, *steps)
    project.csv("id;v;raw", "1;1,255;1,255", "2;1.255;1.255", "3;2,5;2,5")
    assert loaded(project) == right


def test_a_default_that_is_a_number_keeps_its_point(project):
    step = {"coalesce": {"field": "w", "sources": ["raw"], "default": 1.255}}
    transformed(project, {"id": "long", "raw": "string", "w": "double"}, step)
    assert loaded(project.csv("id;raw", "1;", "2;1.255", "3;2,5")) == RIGHT


EXTRACT = {"field": "w", "source": "doc", "path": "$.n"}


@pytest.mark.parametrize("in_csv", [True, False], ids=["cell", "record"])
@pytest.mark.parametrize(
    ("steps", "right"),
    [
        ([derive("w", "doc ->> 'n'")], RIGHT),
        ([{"json_extract": EXTRACT}], RIGHT),
        ([derive("t", "doc -> 'all'"), {"explode": {"field": "t", "output": "w"}}], RIGHT),
        ([{"json_extract": EXTRACT | {"field": "t"}}, RENAME], DOUBTED),
        ([{"sql": "SELECT id, doc ->> 'n' AS w FROM source"}], DOUBTED),
    ],
)
def test_jsons_own_numbers_inside_a_document(project, steps, right, in_csv):
    transformed(project, {"id": "long", "w": "double"}, *steps)
    docs = list(enumerate(({"n": n, "all": [n]} for n in (1.255, "1.255", 2.5)), 1))
    if in_csv:
        cells = ((number, json.dumps(doc).replace('"', '""')) for number, doc in docs)
        project.csv("id;doc", *(f'{number};"{cell}"' for number, cell in cells))
    else:
        project.jsonl(*({"id": number, "doc": doc} for number, doc in docs))
    assert loaded(project) == right


def test_a_column_of_json_is_both_copied_as_text_and_read_as_a_number(project):
    copy = {"coalesce": {"field": "text", "sources": ["t"]}}
    transformed(project, {"text": "string", "w": "double"}, copy, RENAME)
    report = project.jsonl({"t": 1.255}, {"t": 7}).run("--decimal", ",").report
    assert accepted(report) == [{"text": "1.255", "w": 1.255}, {"text": "7", "w": 7}]
    told = project.jsonl({"t": 1.255}, {"t": "3,5"}).check("--decimal", ",", check=2).stderr
    assert "JSON's own numbers" in told


def test_printed_text_inside_a_list_is_not_read_as_thousands(project):
    step = derive("w", "[CAST(v AS VARCHAR)]")
    transformed(project, {"id": "long", "v": "decimal(9,3)", "w": "array<double>"}, step)
    assert loaded(project.csv("id;v", "1;1,255", "2;")) == ["w.decimalMark", [None]]


@pytest.mark.parametrize("others", [[], [column("rate")]], ids=["undeclared", "string"])
@pytest.mark.parametrize("lines", [("7;12,5", "1.250;"), ("1.250;", "7;12,5")])
def test_decimal_commas_in_any_column_count_across_runs(project, others, lines):
    project.define(column("budget", "number"), *others)
    project.file("a.csv", f"budget;rate\n{lines[0]}\n").run()
    assert "an earlier run" in refused(project.file("b.csv", f"budget;rate\n{lines[1]}\n"))


def test_a_step_may_clean_text_that_has_a_thousands_mark(project):
    step = {"derive": {"field": "w", "sql": "replace(raw, ' pcs', '')"}}
    transformed(project, {"raw": "string", "w": "double"}, step)
    report = project.csv("raw;n", "1.255 pcs;1").run("--decimal", ",").report
    assert [row["w"] for row in accepted(report)] == [1255]


def test_jsons_own_numbers_are_in_no_doubt_beside_decimal_commas(project):
    inner = column("inner", "object", properties=[column("v", "number")])
    project.define(column("v", "number"), column("rate", "number"), inner, column("at"))
    record = {"v": 1.255, "rate": "12,5", "inner": {"v": 2.125}, "at": "10:00:15.125"}
    assert accepted(project.jsonl(record).run().report) == [record | {"rate": 12.5}]


@pytest.mark.parametrize("others", [[], [column("rate")]], ids=["undeclared", "string"])
def test_decimal_commas_count_in_any_column(project, others):
    project.define(column("budget", "number"), *others)
    project.csv("budget;rate", "1.250;12,5", "2.5;1,5").check()
    project.csv("budget;rate", "1.250;1,2", "7;see above", "8;192.168.100.200").check()
    refused(project.csv("budget;rate", "1.250;12,5"))
    assert accepted(project.run("--decimal", ",").report)[0]["budget"] == 1250


def test_addresses_are_no_numbers_with_their_thousands_grouped(project):
    project.csv("host;n", "192.168.100.200;1.100.100.100", "172.116.100.201;2.500.000.000")
    lakepact("init", "--from", project.source, "--decimal", ",", "-o", project.contract)
    assert accepted(project.run().report) == [
        {"host": "172.116.100.201", "n": 2_500_000_000},
        {"host": "192.168.100.200", "n": 1_100_100_100},
    ]
    transformed(project, {"v": "string"}, {"derive": {"field": "v", "sql": "coalesce(host)"}})
    rows = accepted(project.run("--decimal", ",", "--table", "other").report)
    assert rows[0] == {"v": "172.116.100.201"}


def test_init_does_not_take_thousands_for_decimals(project):
    project.csv("budget;rate", "1.250;12,5", "48.300;1,25", "990;7,5")
    assert "--decimal ," in lakepact("init", "--from", project.source, check=2).stderr
    lakepact("init", "--from", project.source, "--decimal", ",", "-o", project.contract)
    assert accepted(project.run().report) == [
        {"budget": 990, "rate": Decimal("7.5")},
        {"budget": 1250, "rate": Decimal("12.5")},
        {"budget": 48300, "rate": Decimal("1.25")},
    ]


def test_a_lone_fraction_in_an_integer_field_is_only_quarantined(orders):
    report = orders.csv(HEADER, "1;1.250;3.5", "2;7;52.125").run().report
    assert errors_by_row(report) == {1: ["count.type"]}
