"""Public files that Excel and Java programs wrote load to what another library reads from them."""

from datetime import datetime, time, timedelta

import fastavro
import openpyxl
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from tests.support.cli import ROOT, lakepact
from tests.support.project import accepted, column

CORPUS = ROOT.parent / "shared/more-corpus"
ENCRYPTED = CORPUS / "orc/orc__encrypted.orc"

pytestmark = pytest.mark.skipif(not ENCRYPTED.exists(), reason="the corpus is absent")


def each_file(kind):
    paths = sorted(set(CORPUS.glob(f"{kind}/*.{kind}")) - {ENCRYPTED})
    return [pytest.param(path, id=path.name) for path in paths]


def stored_rows(project):
    (path,) = project.warehouse.glob("default.db/t/bucket-*/*.parquet")
    return pq.read_table(path).to_pylist(maps_as_pydicts="strict")


def write(project, path, **options):
    place = ["--source", path, "--warehouse", project.warehouse]
    return lakepact("table", "write", "t", *place, **options)


@pytest.mark.parametrize("path", each_file("orc"))
def test_orc(project, path):
    write(project, path)
    assert stored_rows(project) == orc.read_table(path).to_pylist(maps_as_pydicts="strict")


@pytest.mark.parametrize("path", each_file("avro"))
def test_avro(project, path):
    write(project, path)
    with path.open("rb") as file:
        assert stored_rows(project) == list(fastavro.reader(file))


def test_an_encrypted_orc_column_is_not_read_as_its_mask(project):
    assert 'the column "ssn" is encrypted' in write(project, ENCRYPTED, check=2).stderr
    project.define(column("name")).source = ENCRYPTED
    assert accepted(project.run().report) == orc.read_table(ENCRYPTED, ["name"]).to_pylist()


def means(text, cell):
    """Whether a string field's `text` spells the value that openpyxl gives for the cell."""
    value = cell.value
    if value in (None, "") or cell.data_type == "e":
        return text is None
    if isinstance(value, bool):
        return text == str(value).lower()
    if isinstance(value, int | float):
        return float(text) == pytest.approx(value, rel=1e-14)
    if isinstance(value, datetime | time):
        return type(value).fromisoformat(text) == value
    if isinstance(value, timedelta):
        hours, minutes, seconds = map(float, text.split(":"))
        return timedelta(hours=hours, minutes=minutes, seconds=seconds) == value
    return text == value


@pytest.mark.filterwarnings("ignore::UserWarning:openpyxl")
@pytest.mark.parametrize("path", each_file("xlsx"))
def test_excel(project, path):
    sheet = openpyxl.load_workbook(path, data_only=True).worksheets[0]
    rows = [
        row for row in sheet.rows if any(str(c.value).strip() for c in row if c.value is not None)
    ]
    errors = {cell.value for row in rows for cell in row if cell.data_type == "e"}
    settings = {"dialect": {"header": False, "commentRows": [], "sheetName": sheet.title}}
    project.define(
        *(column(f"c{number}") for number in range(sheet.max_column)),
        customProperties=[{"property": "lakepact", "value": settings}],
    ).source = path
    project.run(*(f"--null-value={error}" for error in errors))
    pairs = [
        pair
        for ours, theirs in zip(stored_rows(project), rows, strict=True)
        for pair in zip(ours.values(), theirs, strict=True)
    ]
    assert pairs
    assert [(text, cell.value) for text, cell in pairs if not means(text, cell)] == []
