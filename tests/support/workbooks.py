"""Excel workbooks, as two libraries write them. A sheet is a list of rows."""

import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

FORMATS = {
    date: "d-mmm-yy",
    datetime: "yyyy-mm-dd hh:mm:ss.000",
    time: "h:mm AM/PM",
    timedelta: "[h]:mm",
}


def by_openpyxl(sheets, from_1904=False, iso_dates=False):
    book = openpyxl.Workbook(iso_dates=iso_dates)
    book.remove(book.active)
    if from_1904:
        book.epoch = CALENDAR_MAC_1904
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def by_xlsxwriter(sheets, from_1904=False, inline=False, finish=lambda book: None):
    """`finish` may add to the open workbook."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"date_1904": from_1904, "constant_memory": inline}) as book:
        formats = {kind: book.add_format({"num_format": code}) for kind, code in FORMATS.items()}
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                for place, value in enumerate(row):
                    sheet.write(number, place, value, formats.get(type(value)))
        finish(book)
    return file.getvalue()


def parts_of(workbook):
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def edited(workbook, old, new, part="xl/worksheets/sheet1.xml"):
    parts = parts_of(workbook)
    assert old in parts[part], parts[part]
    return zipped(parts | {part: parts[part].replace(old, new)})
