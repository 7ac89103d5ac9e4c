"""Excel workbooks as sources."""

import gzip
import re
import zipfile
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import accepted, column, errors_by_row, quarantined
from tests.support.workbooks import by_openpyxl, by_xlsxwriter, edited, parts_of, zipped

HEADER = ["id", "name", "price"]
ITEMS = [HEADER, [1, "Zoë", 1.5], [2, "Köln", 20]]
ROWS = [{"id": 1, "name": "Zoë", "price": 1.5}, {"id": 2, "name": "Köln", "price": 20}]
OTHERS = [HEADER, [9, "Ada", 3]]
NOTES = [["Read me"], ["Prices are in euros"]]
SHEET = "xl/worksheets/sheet1.xml"
STRINGS = "xl/sharedStrings.xml"

WRITERS = {
    "openpyxl": by_openpyxl,
    "openpyxl-1904": partial(by_openpyxl, from_1904=True),
    "openpyxl-iso": partial(by_openpyxl, iso_dates=True),
    "xlsxwriter": by_xlsxwriter,
    "xlsxwriter-1904": partial(by_xlsxwriter, from_1904=True),
    "xlsxwriter-inline": partial(by_xlsxwriter, inline=True),
}


def define(project, *fields, **settings):
    custom = [{"property": "lakepact", "value": settings}] if settings else []
    return project.define(*fields, customProperties=custom)


def items(project, content, **settings):
    fields = column("id", "integer"), column("name"), column("price", "number")
    content = by_xlsxwriter(content) if isinstance(content, dict) else content
    return define(project, *fields, **settings).file("data.xlsx", content)


def values(project, content, field, *flags):
    """Those of the column `v`, in a sheet whose first column numbers the rows."""
    report = define(project, column("id", "integer"), field).file("a.xlsx", content).run(*flags)
    found = {row["id"]: row["v"] for row in accepted(report.report)}
    return [found.get(n, "quarantined") for n in range(report.report["rows_read"])]


def numbered(cells):
    return {"s": [["id", "v"], *([n, cell] for n, cell in enumerate(cells))]}


def formatted(cells):
    """Each cell is a number and its format."""

    def finish(book):
        for n, (value, code) in enumerate(cells):
            book.worksheets()[0].write(n + 1, 1, value, book.add_format({"num_format": code}))

    return by_xlsxwriter(numbered([None] * len(cells)), finish=finish)


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_every_type(project, write):
    first = {
        "id": 1,
        "text": " Zoë & <b>\n😀 ",
        "amount": Decimal("1234.56"),
        "ratio": 1e-7,
        "paid": True,
        "day": date(2024, 2, 29),
        "at": datetime(2024, 12, 31, 23, 59, 59, 123000),
        "clock": time(8, 30),
    }
    second = dict.fromkeys(first) | {"id": 2, "paid": False, "day": date(1904, 1, 2)}
    define(
        project,
        column("id", "integer"),
        column("text"),
        column("amount", "number", physicalType="decimal(10,2)"),
        column("ratio", "number"),
        column("paid", "boolean"),
        column("day", "date"),
        column("at", "timestamp", options={"timezone": False}),
        column("clock", "time"),
    )
    content = write({"s": [list(first), list(first.values()), list(second.values())]})
    done = project.file("data.xlsx", content).run()
    assert accepted(done.report) == [first | {"clock": "08:30:00"}, second]
    assert done.stderr == ""


def test_numbers_have_the_digits_that_excel_shows(project):
    cases = {
        "0.30000000000000004": "0.3",
        "1.1000000000000001": "1.1",
        "4.0999999999999996": "4.1",
        "0.33333333333333331": "0.333333333333333",
        "7.0000000000000007E-2": "0.07",
        "-1.5E-7": "-0.00000015",
        "1.2345678901234568E+17": "123456789012346000",
        "1234567890123456": "1234567890123456",
        "12.0": "12",
        "-0": "0",
        "1E+300": "1e+300",
        "NaN": "quarantined",
    }
    content = by_xlsxwriter(numbered(range(100, 100 + len(cases))))
    for n, stored in enumerate(cases, start=100):
        content = edited(content, b"<v>%d</v>" % n, b"<v>%s</v>" % stored.encode())
    assert values(project, content, column("v")) == list(cases.values())


def test_the_format_tells_what_a_number_is(project):
    cases = [
        (45000, 14, "2023-03-15"),
        (45000, 31, "2023-03-15"),
        (45000, 22, "2023-03-15T00:00:00"),
        (45000.5, "mmm yyyy", "2023-03-15T12:00:00"),
        (45000, "mmmm", "2023-03-15"),
        (45000, '[$-407]dddd", den "d. mmmm;@', "2023-03-15"),
        (45000.999999999, "dd.mm.yyyy hh:mm", "2023-03-16T00:00:00"),
        (0.75, "mm:ss.0", "18:00:00"),
        (1.5, "[h]:mm", "36:00:00"),
        (1, 14, "1900-01-01"),
        (59, 14, "1900-02-28"),
        (61, 14, "1900-03-01"),
        (2958465, 14, "9999-12-31"),
        (45000, '0 "days"', "45000"),
        (45000, "#,##0.00_);[Red](#,##0.00)", "45000"),
        (45000, "[$USD] #,##0", "45000"),
        (45000, r"General\h", "45000"),
        (45000, "0.00E+00", "45000"),
        (0.255, "0%", "0.255"),
        (501, "00000", "00501"),
    ]
    content = formatted([case[:2] for case in cases])
    assert values(project, content, column("v")) == [case[2] for case in cases]


def test_days_that_never_were_are_quarantined(project):
    content = formatted([(0, 14), (60, 14), (-1, 14), (2958466, 14), (45000.5, 14), (61, 14)])
    assert values(project, content, column("v", "date")) == [*["quarantined"] * 5, date(1900, 3, 1)]


@pytest.mark.parametrize(
    ("options", "flags", "text"),
    [
        ({"format": "dd/MM/yyyy"}, [], "03/02/2024"),
        ({"format": "yyyy-dd-MM"}, [], "2024-03-02"),
        ({}, ["--date-format", "d/M/yyyy"], "3/2/2024"),
        ({}, ["--date-format", "yyyy-dd-MM"], "2024-03-02"),
    ],
)
def test_a_date_format_applies_only_to_text(project, options, flags, text):
    content = by_openpyxl(numbered([date(2024, 2, 3), text]))
    field = column("v", "date", options=options)
    assert values(project, content, field, *flags) == [date(2024, 2, 3)] * 2


def test_a_decimal_comma_applies_only_to_text(project):
    content = by_openpyxl(numbered([1.234, "1.234", "12,5"]))
    assert values(project, content, column("v", "number"), "--decimal", ",") == [1.234, 1234, 12.5]


def test_a_number_is_not_in_doubt_beside_decimal_commas(project):
    field = column("v", "number", physicalType="decimal(10,3)")
    content = by_openpyxl(numbered([1.234, "12,5"]))
    assert values(project, content, field) == [Decimal("1.234"), Decimal("12.5")]


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_transformation_does_not_take_a_point_for_thousands(project, is_stored):
    fields = [{"name": "price", "type": "double"}, {"name": "raw", "type": "string"}]
    contract = {
        "version": "1.0.0",
        "dataset": "t",
        "model": {"fields": fields if is_stored else fields[:1]},
        "transformations": [{"phase": "pre", "coalesce": {"field": "price", "sources": ["raw"]}}],
    }
    project.contract.write_text(yaml.safe_dump(contract))
    project.file("a.xlsx", by_openpyxl({"s": [["raw"], [1.234], ["2,5"]]}))
    done = project.run("--decimal", ",", check=False)
    if is_stored:
        assert "ambiguous-numbers" in done.stderr
    else:
        assert [row["price"] for row in accepted(done.report)] == [1.234, 2.5]


def test_rich_text_escapes_and_readings(project):
    def finish(book):
        book.worksheets()[0].write_rich_string(1, 1, "a ", book.add_format({"bold": True}), "b")

    content = by_xlsxwriter(numbered([None, "x\r\ny\x01", "_x0041_", "東京"]), finish=finish)
    reading = '東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh>'
    content = edited(content, "東京</t>".encode(), reading.encode(), STRINGS)
    assert values(project, content, column("v")) == ["a b", "x\r\ny\x01", "_x0041_", "東京"]


def test_prefixes_and_cells_without_names(project):
    """As the Open XML SDK writes them."""
    parts = parts_of(by_xlsxwriter({"s": ITEMS}))
    sheet = re.sub(rb' r="\w+"', b"", parts[SHEET]).replace(b"xmlns=", b"xmlns:x=")
    parts[SHEET] = re.sub(rb"<(/?)(?=\w)", rb"<\1x:", sheet)
    assert accepted(items(project, zipped(parts)).run().report) == ROWS


def test_a_formula_gives_its_stored_value_and_an_error_quarantines_its_row(project):
    def finish(book):
        results = [42, "text", True, "#DIV/0!", "#N/A"]
        for n, result in enumerate(results, start=1):
            book.worksheets()[0].write_formula(n, 1, "=A1", None, result)

    content = by_xlsxwriter(numbered([None] * 5), finish=finish)
    expected = ["42", "text", "true", "quarantined"]
    assert values(project, content, column("v"), "--null-value", "#N/A") == [*expected, None]
    done = project.run("--table", "other")
    assert list(errors_by_row(done.report)) == [4, 5]
    assert "cell B5 holds the error #DIV/0!" in done.stderr


@pytest.mark.parametrize("write", [by_openpyxl, by_xlsxwriter])
def test_a_formula_that_was_never_calculated_is_neither_null_nor_zero(project, write):
    done = items(project, write({"s": [*ITEMS, [3, "Ada", "=C2*2"]]})).run()
    assert accepted(done.report) == ROWS
    assert "cell C4 has a formula that was never calculated" in done.stderr


def test_a_zero_that_excel_calculated_is_kept(project):
    content = by_xlsxwriter(numbered(["=1-1"]))
    content = edited(content, b' fullCalcOnLoad="1"', b"", "xl/workbook.xml")
    assert values(project, content, column("v", "integer")) == [0]


def test_the_only_sheet_with_the_columns_is_read(project):
    def add_chart(book):
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Items!$C$2:$C$3"})
        book.add_chartsheet().set_chart(chart)

    sheets = {"Notes": NOTES, "Empty": [], "Ids": [["id"], [7]], "Items": ITEMS}
    done = items(project, by_xlsxwriter(sheets, finish=add_chart)).run()
    assert (accepted(done.report), done.stderr) == (ROWS, "")


@pytest.mark.parametrize(
    ("flags", "dialect"),
    [
        (["--sheet", "feb"], {}),
        ([], {"sheetName": "Feb"}),
        ([], {"sheetNumber": 2}),
        (["--sheet", "Feb"], {"sheetNumber": 1}),
    ],
)
def test_several_sheets_need_a_choice(project, flags, dialect):
    sheets = {"Jan": OTHERS, "Feb": ITEMS, "Notes": NOTES}
    refusal = items(project, sheets).run(check=2).stderr
    assert "--sheet" in refusal
    assert '"Jan", "Feb"\n' in refusal
    assert '"Jan", "Feb", "Notes"' in project.run("--sheet", "Mar", check=2).stderr
    assert accepted(items(project, sheets, dialect=dialect).run(*flags).report) == ROWS


@pytest.mark.parametrize("by_flag", [True, False])
def test_a_second_sheet_of_a_file_is_no_repeat(project, by_flag):
    def load(sheet):
        items(project, content, **({} if by_flag else {"dialect": {"sheetName": sheet}}))
        return project.run(*(["--sheet", sheet] if by_flag else [])).report

    content = by_xlsxwriter({"Jan": ITEMS, "Feb": OTHERS})
    assert [load(sheet)["committed"] for sheet in ("Jan", "Feb", "Jan")] == [True, True, False]
    assert [row["id"] for row in accepted(load("Feb"))] == [1, 2, 9]


def test_titles_margins_and_empty_rows(project):
    rows = [["Stock list"], [date(2024, 5, 1)], [], HEADER, ITEMS[1], [], HEADER, ITEMS[2]]
    rows = [[None, *row] for row in rows] + [[None] * 5 + ["a note"]]
    done = items(project, {"s": rows}).run()
    assert accepted(done.report) == ROWS
    assert "header in row 4" in done.stderr
    assert "unknown-column" in done.stderr
    kept = project.check("--header-row", "4", "--keep-empty-rows")
    assert kept.report["rows_read"] == 3
    assert "header in row" not in kept.stderr


UNHEADED = [[None, *HEADER], [None, *ITEMS[1]], ["left", *ITEMS[2]], [None, 3, "Ada", 4, "", "x"]]
UNHEADED_FILES = {
    "a.csv": ",id,name,price,,\n,1,Zoë,1.5,,\nleft,2,Köln,20,,\n,3,Ada,4,,x\n",
    "a.xlsx": by_xlsxwriter({"s": UNHEADED}),
    "streamed.xlsx": edited(by_xlsxwriter({"s": UNHEADED}), b'ref="A1:F4"', b'ref="A1"'),
}


@pytest.mark.parametrize("name", UNHEADED_FILES)
@pytest.mark.parametrize(
    ("policy", "ids", "warns"),
    [("allow", [1, 2, 3], True), ("drop", [1, 2, 3], False), ("quarantine", [1], True)],
)
def test_a_column_without_a_heading_is_undeclared_as_in_csv(project, name, policy, ids, warns):
    types = {"id": "long", "name": "string", "price": "double"}
    fields = [{"name": field, "type": kind} for field, kind in types.items()]
    contract = {"version": "1.0", "dataset": "t", "model": {"fields": fields}}
    contract["schema_policy"] = {"unknown_fields": policy}
    project.contract.write_text(yaml.safe_dump(contract))
    done = project.file(name, UNHEADED_FILES[name]).run()
    assert [row["id"] for row in accepted(done.report)] == ids
    assert done.report["rows_quarantined"] == 3 - len(ids)
    assert ("unknown-column" in done.stderr) == warns


@pytest.mark.parametrize("name", UNHEADED_FILES)
def test_table_write_refuses_a_column_without_a_heading(project, name):
    project.file(name, UNHEADED_FILES[name])
    place = ["--source", project.source, "--warehouse", project.warehouse]
    assert "unknown-column" in lakepact("table", "write", "t", *place, check=1).stderr


def test_a_late_value_under_the_trailing_separator_of_a_csv_is_noticed(project):
    items(project, b"").csv("id,name,price,", "1,Zoë,1.5,", "2,Köln,20,late")
    done = project.run()
    assert accepted(done.report) == ROWS
    assert "values after its last named column" in done.stderr
    place = ["--source", project.source, "--warehouse", project.warehouse]
    assert "first row 2" in lakepact("table", "write", "u", *place, check=1).stderr


def test_the_size_that_a_sheet_states_neither_adds_a_column_nor_hides_a_cell(project):
    wider = edited(by_xlsxwriter({"s": ITEMS}), b'ref="A1:C3"', b'ref="A1:H3"')
    assert "unknown-column" not in items(project, wider).check().stderr
    narrower = edited(by_xlsxwriter({"s": UNHEADED}), b'ref="A1:F4"', b'ref="B1:D4"')
    assert items(project, narrower).run().report["rows_quarantined"] == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([ITEMS[1], HEADER, ITEMS[2]], "row 1 may be a row of data"),
        ([*ITEMS, ["name", "id", "price"]], "in another order"),
        ([[*HEADER, "name"], ITEMS[1]], "cells B1 and D1"),
    ],
)
def test_a_layout_in_doubt_is_refused(project, rows, message):
    assert message in items(project, {"s": rows}).run(check=2).stderr


def test_a_header_of_two_rows_and_none(project):
    rows = [[None, "unit"], ["id", "name", "price"], [1, "kg", 2]]
    fields = column("id", "integer"), column("unit_name"), column("unit_price", "integer")
    define(project, *fields, dialect={"headerRows": [1, 2], "headerJoin": "_"})
    report = project.file("a.xlsx", by_openpyxl({"s": rows})).run().report
    assert accepted(report) == [{"id": 1, "unit_name": "kg", "unit_price": 2}]
    items(project, {"s": [*ITEMS[1:], [None, 3, "Ada", 4]]}, dialect={"header": False})
    report = project.run("--table", "other").report
    assert (accepted(report), report["rows_quarantined"]) == (ROWS, 1)


@pytest.mark.parametrize("formula", [None, "=SUM(C2:C3)", "=SUBTOTAL(109,T[price])"])
def test_a_total_is_no_row(project, formula):
    def finish(book):
        if formula:
            book.worksheets()[0].write_formula(3, 2, formula, None, 21.5)

    last = [] if formula else [None, "Total", 21.5]
    report = items(project, by_xlsxwriter({"s": [*ITEMS, last]}, finish=finish)).run().report
    assert (accepted(report), report["rows_quarantined"]) == (ROWS, 1)
    assert project.check("--skip-row", "4").report["rows_read"] == 2


def test_init_and_table_write(project):
    rows = [["Stock list"], [*HEADER, "day", "zip"], [1, "Zoë", 1.234, date(2024, 5, 1), "007"]]
    project.file("stock.xlsx", by_openpyxl({"Notes": NOTES, "Items": rows}))
    init = ["init", "--from", project.source]
    assert "--sheet" in lakepact(*init, check=2).stderr
    project.contract.write_text(lakepact(*init, "--sheet", "Items", "--decimal", ",").stdout)
    [asset] = yaml.safe_load(project.contract.read_text())["schema"]
    types = [each["logicalType"] for each in asset["properties"]]
    assert types == ["integer", "string", "number", "date", "string"]
    [row] = accepted(project.run().report)
    assert (float(row["price"]), row["day"], row["zip"]) == (1.234, date(2024, 5, 1), "007")
    write = ["table", "write", "plain", "--warehouse", project.warehouse, "--format", "json"]
    done = lakepact(*write, "--source", project.source, "--sheet", "Items")
    assert accepted(done.report)[0]["day"] == date(2024, 5, 1)


def test_a_folder_with_a_lock_file_and_other_wrappings(project):
    content = by_xlsxwriter({"s": ITEMS})
    items(project, content)
    project.file("in/a.XLSX", content).file("in/~$a.xlsx", b"\x03Ada" + b" " * 161)
    project.file("in/b.xlsx.gz", gzip.compress(content)).file("in/download", content)
    project.file("in/c.zip", zipped({"c.xlsx": content}))
    project.source = project.folder / "in"
    assert accepted(project.run().report) == [ROWS[0]] * 4 + [ROWS[1]] * 4


def test_rows_keep_their_numbers_across_batches_and_in_a_replay(project):
    rows = [HEADER, [], *([n, f"{n:0>100}", n] for n in range(45_000))]
    content = by_xlsxwriter({"Jan": OTHERS, "Feb": rows})
    project.file("in/data.xlsx", content).source = project.folder / "in"

    def limit_price(most):
        price = column("price", "integer", options={"maximum": most})
        return define(project, column("id", "integer"), column("name"), price)

    report = limit_price(44_998).run("--sheet", "Feb", "--load-mode", "incremental").report
    assert [row["_row"] for row in quarantined(report)] == [45_001]
    limit_price(50_000)
    place = ["--contract", project.contract, "--warehouse", project.warehouse]
    replay = partial(lakepact, "run", *place, "--replay", "--format", "json")
    assert not replay("--sheet", "Jan").report["committed"]
    rows = accepted(replay().report)
    assert [row["id"] for row in rows] == list(range(45_000))


def test_a_masked_value_beside_an_error_is_not_stored(project):
    content = by_openpyxl({"s": [HEADER, [1, "Zebedee", "#REF!"], ITEMS[2]]})
    done = items(project, content).run("--mask", "name=redact")
    assert done.report["rows_quarantined"] == 1
    assert "Zebedee" not in repr(quarantined(done.report)) + done.stdout + done.stderr


def flip_a_digit(content):
    return zipped(parts_of(content), zipfile.ZIP_STORED).replace(b"<v>1.5</v>", b"<v>1.6</v>")


def without(part):
    return lambda content: zipped({k: v for k, v in parts_of(content).items() if k != part})


def edit(old, new, part=SHEET):
    return partial(edited, old=old, new=new, part=part)


DAMAGE = {
    "cut off": (lambda content: content[:-200], "data.xlsx"),
    "checksum": (flip_a_digit, "data.xlsx"),
    "csv": (lambda content: b"id,name\n1,a\n", "no Excel workbook"),
    "xls": (lambda content: b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    "no sheet": (without(SHEET), "lacks the part"),
    "no strings": (without(STRINGS), "lacks the part"),
    "xml": (edit(b"</sheetData>", b""), "XML is broken"),
    "entities": (edit(b"<worksheet", b'<!DOCTYPE a [<!ENTITY b "c">]><worksheet'), "document type"),
    "string": (edit(b"<v>4</v>", b"<v>99</v>"), "cell B3 refers to a shared string"),
    "style": (edit(b'<c r="C2"', b'<c r="C2" s="99"'), "cell C2 refers to a style"),
    "rows": (edit(b'<row r="3"', b'<row r="2"'), "out of order"),
    "cells": (edit(b'<c r="C2"', b'<c r="A2"'), "out of order"),
    "depth": (edit(b"<sheetData>", b"<a>" * 1000), "nested too deeply"),
    "long text": (edit(b"<v>1.5", b"<v>" + b"1" * (17 << 20)), "16 MiB"),
    "bomb": (
        lambda content: edited(content, b"<sheetData>", b"<a/>" * (65 << 20) + b"<sheetData>"),
        "expand",
    ),
}


@pytest.mark.parametrize(("damage", "message"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_workbook_is_refused(project, damage, message):
    done = items(project, damage(by_xlsxwriter({"s": ITEMS}))).run(check=2)
    assert message in done.stderr
    assert not list(project.warehouse.glob("*/t/snapshot/snapshot-*"))
