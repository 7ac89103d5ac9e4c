"""Failed rows, dry runs, checks of stored tables, and how all of it looks in a notebook."""

import pickle
from xml.etree import ElementTree

import lakepact
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.project import column, tree

SECRET = "ada@x.org"
MARKUP = '<img src=x onerror="alert(1)">&'


@pytest.fixture
def people(project):
    email = column("email", options={"maxLength": 3})
    project.define(column("id", "integer", options={"minimum": 1}), email, column(MARKUP))
    rows = {"id": [1, 0, 3], "email": ["a", SECRET, SECRET], MARKUP: [MARKUP] * 3}
    return project.contract, pa.table(rows)


def text_of(shown):
    """What a reader sees. It fails if a user's text has become markup."""
    page = ElementTree.fromstring(shown._repr_html_().replace("<br>", "<br/>"))
    tags = {element.tag for element in page.iter()}
    assert tags <= {"div", "span", "br", "table", "thead", "tbody", "tr", "th", "td"}
    return " ".join(part.strip() for part in page.itertext() if part.strip())


def test_failed_rows_are_masked_and_can_be_read_again(people):
    report = lakepact.check(*people, masks={"email": "redact"}, failed_rows="bad.parquet")
    rows = report.failed_rows.to_arrow()
    assert rows["_row"].to_pylist() == [2, 3]
    assert "id.minimum" in rows["_errors"][0].as_py()
    assert SECRET not in str(rows.to_pylist())
    assert report.failed_rows.to_polars().to_dicts() == rows.to_pylist()
    assert pq.read_table("bad.parquet").to_pylist() == rows.to_pylist()
    for without in (pickle.loads(pickle.dumps(report)), lakepact.check(*people)):
        with pytest.raises(lakepact.Error, match="failed_rows=True"):
            _ = without.failed_rows


def test_no_failed_rows_still_have_columns(people):
    contract, rows = people
    failed = lakepact.check(contract, rows.slice(0, 1), failed_rows=True).failed_rows.to_arrow()
    assert (failed.num_rows, failed.column_names[0]) == (0, "id")


def test_a_dry_run_foresees_the_run(project, people):
    report = lakepact.run(*people, dry_run=True)
    assert (report.passed, report.dry_run, report.committed) == (True, True, False)
    assert tree(project.warehouse) == {}
    target, quarantine = report.forecast.target, report.forecast.quarantine
    assert (target.creates, target.rows_after, quarantine.rows_after) == (True, 1, 2)
    assert "default.t 0 1 new" in text_of(report)
    assert lakepact.run(*people).forecast is None


def test_a_stored_table_is_checked(project):
    lakepact.write_table("raw.t", pa.table({"id": [1, 0]}))
    project.define(column("id", "integer", options={"minimum": 1}))
    report = lakepact.check(project.contract, table="raw.t", failed_rows=True)
    assert (report.passed, report.checked_table) == (False, "raw.t")
    assert report.failed_rows.to_arrow()["id"].to_pylist() == ["0"]


def test_a_notebook_shows_text_as_text_and_no_masked_value(people):
    masks = {"email": "redact"}
    checked = lakepact.check(*people, masks=masks, failed_rows=True)
    loaded = lakepact.run(*people, masks=masks)
    table = lakepact.Table("t")
    assert text_of(checked).startswith("failed t 1.0.0 3 rows read · 1 accepted")
    assert "committed to default.t" in text_of(loaded)
    assert "masked email (redact)" in text_of(table)
    assert text_of(table).count(MARKUP) == 2
    assert MARKUP in text_of(checked.failed_rows)
    assert MARKUP in text_of(table.mask({MARKUP: "nullify"}, dry_run=True))
    for shown in (checked, loaded, table, checked.failed_rows, lakepact.Table("t_quarantine")):
        assert SECRET not in text_of(shown)


def test_a_preview_of_endless_rows_ends():
    rows = lakepact.query(f"SELECT range AS n, repeat('x', 999) AS x FROM range({10**15})")
    assert text_of(rows).endswith("the first 10 rows")
    assert len(text_of(rows)) < 1000


def test_rows_print_as_a_table():
    rows = lakepact.query("FROM (VALUES (1, E'a\\nb', [1]), (20, NULL, [])) t(n, text, list)")
    assert str(rows).splitlines() == [
        "n   text  list",
        "--  ----  ----",
        "1   a\\nb  [1]",
        "20  NULL  []",
        "(2 rows)",
    ]


def test_a_repeated_key_that_is_masked_is_not_shown(project):
    project.define(column("email", unique=True))
    rows = pa.table({"email": [SECRET, SECRET]})
    assert "email.unique" in text_of(lakepact.check(project.contract, rows))
    assert SECRET not in text_of(lakepact.check(project.contract, rows, masks={"email": "redact"}))
