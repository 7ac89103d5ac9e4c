"""A replay fails a rule on the whole input only if the whole would fail it too."""

import pytest

from tests.support.project import accepted, column, rule

PERCENT = {"metric": "nullValues", "unit": "percent"}


def query(sql, **keys):
    return {"type": "sql", "query": f"SELECT {sql} FROM t", **keys}


def replay(project, on_table=(), on_note=(), **options):
    """Of 20 rows the last two are quarantined, and only they lack a note."""

    def define(maximum, on_table=(), on_note=()):
        project.define(
            column("n", "integer", options={"maximum": maximum}),
            column("note", quality=[{"id": "r", **each} for each in on_note]),
            quality=[{"id": "r", **each} for each in on_table],
        )

    define(18)
    project.csv("n,note", *(f"{n},{'x' * (n < 19)}" for n in range(1, 21))).run()
    define(20, on_table, on_note)
    return project.run("--replay", **options).report


@pytest.mark.parametrize(
    "quality",
    [
        {"metric": "rowCount", "mustBeGreaterThan": 10},
        {"metric": "rowCount", "mustBeBetween": [15, 25]},
        query("count(*)", mustBe=20),
        {"type": "sql", "query": "count(*) >= 20"},
        query("avg(n)", mustBeLessThan=11),
        query("min(n)", mustBe=1),
        query("round(100 * count(note) / count(*))", mustBeGreaterThan=80),
        query("1 - count(note) / nullif(count(*), 0)", mustBeLessThan=0.2),
        query("max(length(note))", mustBe=1),
    ],
    ids=lambda quality: quality.get("query", "rowCount"),
)
def test_a_rule_that_the_whole_input_meets_does_not_block(project, quality):
    report = replay(project, [quality])
    assert project.check().report["passed"]
    assert rule(report, "r")["status"] == "skipped"
    assert len(accepted(report)) == 20


@pytest.mark.parametrize(
    "quality",
    [
        query("count(*) FILTER (note IS NULL)", mustBe=0),
        query("max(n)", mustBeLessThan=20),
        {"type": "sql", "query": "max(n) < 20"},
        query("avg((note IS NULL)::INT)", mustBe=0),
        {"type": "sql", "query": "bool_and(n < 20)"},
    ],
    ids=lambda quality: quality["query"],
)
def test_a_rule_that_the_replayed_rows_break_blocks(project, quality):
    report = replay(project, [quality], check=1)
    assert (rule(report, "r")["status"], report["committed"]) == ("failed", False)


@pytest.mark.parametrize(("limit", "code"), [(11, 0), (10, 1)])
def test_a_percentage_is_one_of_the_rows_of_the_first_run(project, limit, code):
    report = replay(project, on_note=[PERCENT | {"mustBeLessThan": limit}], check=code)
    assert float(rule(report, "r")["value"]) == 10
    assert report["committed"] == (code == 0)
