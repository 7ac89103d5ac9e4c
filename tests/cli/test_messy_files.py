"""Files as people and spreadsheets write them."""

import csv
import io
import json
import random
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
import yaml

from tests.support.cli import ROOT
from tests.support.project import accepted, column, errors_by_row, quarantined

CLEAN = "item_no,name,price\n007,Zoë,1.5\n008,Köln – Süd,20\n"
ROWS = [
    {"item_no": "007", "name": "Zoë", "price": 1.5},
    {"item_no": "008", "name": "Köln – Süd", "price": 20},
]


def items(project, **settings):
    custom = [{"property": "lakepact", "value": settings}] if settings else []
    fields = column("item_no"), column("name"), column("price", "number")
    return project.define(*fields, customProperties=custom)


def test_untidy_layouts_give_the_clean_rows(project):
    spaced = CLEAN.replace(",", ", ")
    files = [
        CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-32"),
        CLEAN.replace("\n", "\r"),
        "sep=:\n" + CLEAN.replace(",", ":"),
        CLEAN.replace("\n", "\n   \n,\n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("item_no,name", "Item No, NAME "),
        spaced.replace("Zoë", '"Zoë"'),
    ]
    for i, content in enumerate(files):
        items(project).file(f"in/{i}.csv", content)
    project.source = project.folder / "in"
    result = project.run()
    assert accepted(result.report) == [ROWS[0]] * len(files) + [ROWS[1]] * len(files)
    assert (result.stderr, result.report["rows_quarantined"]) == ("", 0)


@pytest.mark.parametrize(
    ("content", "warning", "settings"),
    [
        ('"Stock" list; May\n,,\n' + CLEAN, "header on line 3", {"dialect": {"headerRows": [3]}}),
        ("# By: x, y\n" + CLEAN, "header on line 2", {"dialect": {"commentChar": "#"}}),
        (CLEAN + "Total,,21.5\n", "looks like a total", {"dialect": {"commentChar": "Total"}}),
    ],
)
def test_a_choice_is_told_and_a_setting_settles_it(project, content, warning, settings):
    result = items(project).file("data.csv", content).run()
    assert accepted(result.report) == ROWS
    assert warning in result.stderr
    result = items(project, **settings).check()
    assert (result.stderr, result.report["rows_read"]) == ("", 2)


def test_a_writer_that_quotes_everything_can_still_write_null(project):
    items(project).csv('"item_no","name","price"', '"007","","1.5"')
    assert accepted(project.run().report) == [ROWS[0] | {"name": None}]


def test_json_lines_may_end_in_carriage_returns(project):
    items(project).file("data.jsonl", "".join(json.dumps(row) + "\r" for row in ROWS))
    assert accepted(project.run().report) == ROWS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("data.jsonl", '{"id": 1, "v": ["a,]", "b" , ],}\n{"id": 2, "v": []},\n'),
        ("data.json", '[{"id": 1, "v": ["a,]", "b",],\n},\n{"id": 2, "v": []},\n]'),
    ],
)
def test_json_may_have_trailing_commas(project, name, content):
    project.define(column("id", "integer"), column("v", "array", items={"logicalType": "string"}))
    result = project.file(name, content).run()
    assert accepted(result.report) == [{"id": 1, "v": ["a,]", "b"]}, {"id": 2, "v": []}]
    assert result.stderr == ""


def test_a_comma_that_follows_no_value_is_still_an_error(project):
    lines = ["{,}", '{"id": 1,,}', '{"id": 1,', '{"id": 1, "v": [,]}', '{"id": 2}']
    project.define(column("id", "integer")).file("data.jsonl", "\n".join(lines))
    assert project.check(check=1).report["rows_quarantined"] == 4


@pytest.mark.parametrize(
    "lines",
    ['1\t2\t"a\nxyz\tsecret"\n', '1\t2\t"a\n\tsecret"\n', '1\t"a\nb\tc"\t3\n'],
)
def test_a_short_line_of_tsv_is_never_joined_to_a_row_unasked(project, lines):
    project.define(column("id"), column("n"), column("note")).file(
        "data.tsv", "id\tn\tnote\n" + lines
    )
    assert "--quote none" in project.check(check=2).stderr
    assert project.check("--quote", '"').report["rows_read"] == 1


def test_a_short_line_of_tsv_with_a_stray_quote_takes_no_row_with_it(project):
    project.define(column("id"), column("n"), column("note"))
    report = project.file("data.tsv", 'id\tn\tnote\n1\t"a\n2"\tb\tc\n').run().report
    assert accepted(report) == [{"id": '2"', "n": "b", "note": "c"}]
    assert errors_by_row(report) == {1: ["t.wellFormed"]}


def test_a_last_row_named_total_can_be_data(project):
    items(project, dialect={"commentRows": []}).file("data.csv", CLEAN + "Total,,3\n")
    assert project.check().report["rows_accepted"] == 3


def test_rows_above_the_header_are_never_taken_for_a_title(project):
    header, first, second = CLEAN.splitlines()
    for above in (first, "009,,", "009,x,n/a", ",,NA"):
        result = items(project).csv(above, header, second).run(check=2)
        assert "header on line 2, and line 1 may be a row of data" in result.stderr
        assert "--header-row 2" in result.stderr
    assert accepted(project.run("--header-row", "2").report) == ROWS[1:]


@pytest.mark.parametrize("title", ["Stock,,\n,,\n", ",,Values\n", "Stock\n", "# a,b,c\n"])
def test_a_title_that_cannot_be_data_is_skipped(project, title):
    assert accepted(items(project).file("data.csv", title + CLEAN).run().report) == ROWS


@pytest.mark.parametrize(
    "again",
    ["item_no,name,price\n", '\ufeff"item_no","name","price"\r\n', "Item No, NAME, price\n"],
    ids=["same", "excel", "loose"],
)
def test_the_headers_of_joined_files_are_skipped_and_keep_their_numbers(project, again):
    header, first, second = CLEAN.splitlines(keepends=True)
    items(project).file("data.csv", header + first + again + second + again + "009,x,y\n" + again)
    report = project.run().report
    assert accepted(report) == ROWS
    assert (report["rows_read"], errors_by_row(report)) == (3, {5: ["price.type"]})


def test_a_header_in_another_order_is_refused(project):
    items(project).file("data.csv", CLEAN + "name,item_no,price\nUlm,009,1\n")
    assert "line 4: the line repeats the header with its columns" in project.run(check=2).stderr


def test_a_last_field_whose_lines_look_like_rows_needs_a_flag(project):
    project.define(column("id", "integer"), column("text"))
    project.file("data.tsv", 'id\ttext\n1\t"Boom\n\tat Foo"\n2\tok\n')
    assert "line 2: a quote opens" in project.run(check=2).stderr
    rows = accepted(project.run("--quote", '"').report)
    assert [row["text"] for row in rows] == ["Boom\n\tat Foo", "ok"]
    project.file("data.tsv", 'id\ttext\n1\t"Night ferry\n2\tExtended 12"\n')
    assert project.check().report["rows_accepted"] == 2


def test_a_lone_columns_name_is_quarantined_unless_it_is_declared_to_be_data(project):
    report = project.define(column("code")).csv("code", "a", "code", "b").run().report
    assert (accepted(report), list(errors_by_row(report))) == ([{"code": "a"}, {"code": "b"}], [2])
    custom = [{"property": "lakepact", "value": {"dialect": {"commentRows": []}}}]
    assert project.define(column("code"), customProperties=custom).check().report["rows_read"] == 3


def test_stray_quotes_in_tsv_swallow_no_row_wherever_a_block_ends(project):
    chance = random.Random(1)
    titles = ['"Night ferry', 'Extended 12"', '"Hello" she said', "x" * 400, "Harbour"]
    names = chance.choices(titles, k=60_000)
    lines = [f"{i:05}\t{name}\t{i}\n" for i, name in enumerate(names)]
    report = items(project).file("data.tsv", "item_no\tname\tprice\n" + "".join(lines)).run().report
    assert [(row["name"], row["price"]) for row in accepted(report)] == [
        (name, i) for i, name in enumerate(names)
    ]


def test_tsv_that_is_quoted_keeps_its_line_ends_and_tabs(project):
    names = ["two\nlines", 'a "b"', "a\tb", '"a"\n\nb\tc']
    text = io.StringIO()
    rows = [(f"{i}", 1, name) for i, name in enumerate(names)]
    csv.writer(text, delimiter="\t").writerows([("item_no", "price", "name"), *rows])
    report = items(project).file("data.tsv", text.getvalue()).run().report
    assert [row["name"] for row in accepted(report)] == names


@pytest.mark.parametrize(
    ("flag", "names"), [('"', ["a\t1\n2\tb", "c"]), ("none", ['"a', 'b"', '"c"'])]
)
def test_a_flag_says_whether_tsv_is_quoted(project, flag, names):
    items(project).file("data.tsv", 'item_no\tname\tprice\n1\t"a\t1\n2\tb"\t2\n3\t"c"\t3\n')
    assert [row["name"] for row in accepted(project.run("--quote", flag).report)] == names


def test_a_json_key_in_another_case_is_stored_without_a_warning(project):
    project.define(column("n", "integer"), column("userId", required=True))
    result = project.jsonl({"n": 1, "userID": "a"}, {"n": 2, "USERID": "b"}).run()
    assert ([row["userId"] for row in accepted(result.report)], result.stderr) == (["a", "b"], "")
    both = project.jsonl({"n": 1, "userID": "a", "userId": "b"}).check()
    assert '"userID" of' in both.stderr


def test_a_nested_key_that_matches_exactly_comes_first(project):
    bar = column("bar", "object", properties=[column("ts", "integer")])
    bars = [{"ts": 1, "TS": 9}, {"TS": 9, "Ts": 9, "ts": 2}, {"TS": 3}, {"TS": 9, "Ts": 9}]
    project.define(column("id", "integer"), bar)
    result = project.jsonl(*({"id": i, "bar": each} for i, each in enumerate(bars))).run()
    assert [row["bar"]["ts"] for row in accepted(result.report)] == [1, 2, 3]
    assert errors_by_row(result.report) == {4: ["bar.type"]}
    assert "does not declare" in result.stderr


def test_a_ragged_line_is_named_by_its_line(project):
    filler = [f'1,"two\nlines{"x" * 1000}",2'] * 5000
    result = items(project).csv("sep=,", "item_no,name,price", *filler, "", "3,x", "4,y,1").run()
    assert "line 10004 (row 5001): the line has 2 fields but the header has 3" in result.stderr
    assert [(row["_row"], row["item_no"]) for row in quarantined(result.report)] == [(5001, "3,x")]


@pytest.mark.parametrize(
    ("python", "dialect"),
    [
        ({"escapechar": "\\", "quoting": csv.QUOTE_NONE}, {"escapeChar": "\\"}),
        ({"escapechar": "\\", "doublequote": False}, {"escapeChar": "\\", "doubleQuote": False}),
        ({"quotechar": "'"}, {"quoteChar": "'", "commentChar": "#"}),
    ],
)
def test_what_pythons_writer_escapes_is_read_back(project, python, dialect):
    chance = random.Random(1)
    names = ["x" + "".join(chance.choices("a ,\"'\\\n\r#é", k=i % 9)) for i in range(2000)]
    text = io.StringIO()
    rows = [(f"{i:04}", name, 1) for i, name in enumerate(names)]
    csv.writer(text, **python).writerows([("item_no", "name", "price"), *rows])
    report = items(project, dialect=dialect).file("data.csv", text.getvalue()).run().report
    assert [row["name"] for row in accepted(report)] == names


def values(project, field, good, bad):
    project.define(column("id", "integer"), field)
    result = project.csv("id\tv", *(f"{i}\t{v}" for i, v in enumerate([*good, *bad]))).run()
    assert [row["v"] for row in accepted(result.report)] == list(good.values())
    assert [row["v"] for row in quarantined(result.report)] == bad
    return result.stderr


def test_numbers_are_read_unless_ambiguous(project):
    good = {"12,5": "12.5", "0,125": "0.125", "1.234,5": "1234.5", "1,234.5": "1234.5"}
    good |= {
        "1,234,567": "1234567",
        "−1\u00a0234,5": "-1234.5",
        "2.5": "2.5",
        "１２": "12",
        "1,5E2": "150",
    }
    bad = ["1,234", "1,2345", "12,34.5", "1,2,3", "(5)", "$5", "n/a"]
    field = column("v", "number", physicalType="DECIMAL(12, 3)")
    told = values(project, field, {text: Decimal(v) for text, v in good.items()}, bad)
    assert '"v" in row 10 of' in told
    for word in ("ambiguous number", "decimalChar", "brackets", "bareNumber", "missingValues"):
        assert word in told


def test_day_and_month_are_never_guessed(project):
    spellings = ["2024/1/31", "20240131", "31.01.2024", "1/31/2024", "31-Jan-2024", "Jan 31, 2024"]
    good = dict.fromkeys(spellings, date(2024, 1, 31)) | {"5/5/2024": date(2024, 5, 5)}
    bad = ["01/02/2024", "01.02.2024", "31/01/24", "30/02/2024", "45322", "31/01/2024 10:00"]
    told = values(project, column("v", "date"), good, bad)
    for word in ("order of day and month", "logicalTypeOptions.format", "serial number"):
        assert word in told


def test_a_time_may_follow_any_date(project):
    good = {
        "1/31/2024 12:05 AM": datetime(2024, 1, 31, 0, 5, tzinfo=UTC),
        "31 Oct 2024, 2:05:09 pm +01:00": datetime(2024, 10, 31, 13, 5, 9, tzinfo=UTC),
    }
    values(project, column("v", "timestamp"), good, ["1/31/2024 13:05 PM"])


def test_a_stated_format_is_the_only_one(project):
    field = column("v", "date", options={"format": "dd/MM/yyyy"})
    told = values(project, field, {"01/02/2024": date(2024, 2, 1)}, ["01/31/2024"])
    assert "not in the field's format" in told


def lakelogic(project, **options):
    fields = [{"name": "n", "type": "double"}, {"name": "d", "type": "date"}]
    source = {"type": "landing", "path": "data.csv", "options": options}
    contract = {"version": "1.0", "dataset": "t", "source": source, "model": {"fields": fields}}
    project.contract.write_text(yaml.safe_dump(contract))
    return project


def test_lakelogics_reader_options_are_honoured(project):
    layout = {"sep": "::", "header": "false", "skip_rows": 1, "encoding": "latin-1"}
    spelling = {"decimal": ",", "thousands": ".", "dateFormat": "dd/MM/yyyy", "nullValue": "néant"}
    lakelogic(project, **layout, **spelling)
    project.file("data.csv", "title\n1.234::01/02/2024\n2000,5::néant\n".encode("latin-1"))
    assert accepted(project.run().report) == [
        {"n": 1234, "d": date(2024, 2, 1)},
        {"n": 2000.5, "d": None},
    ]


def test_an_unknown_reader_option_is_refused(project):
    result = lakelogic(project, mode="DROPMALFORMED").csv("n,d").check(check=1)
    assert "source.options.mode is not supported" in result.stderr


@pytest.mark.parametrize("as_array", [False, True])
def test_the_json_lines_example(project, as_array):
    project.contract = ROOT / "examples/shipments/shipments.odcs.yaml"
    text = project.contract.with_name("shipments.jsonl").read_text()
    project.file("data.jsonl", f"[{',\n'.join(text.splitlines())}]" if as_array else text)
    report = project.run().report
    assert accepted(report)[0]["destination"]["postcode"] == "01067"
    assert errors_by_row(report) == {5: ["weight_kg.exclusiveMinimum"]}
