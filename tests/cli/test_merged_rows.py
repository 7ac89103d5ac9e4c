"""Steps and rules meet changes that lack some of their row's columns."""

import pytest
import yaml

from tests.support.project import accepted, column, errors_by_row, has_only_attempts

ID = column("id", "integer", primaryKey=True)
INCREMENTAL = ("--load-mode", "incremental")
PRICE = column("p", "integer")
DISCOUNT = column("d", "integer", quality=[{"type": "sql", "query": "d <= p"}])


def values(result):
    return [tuple(row.values()) for row in accepted(result.report)]


def with_steps(project, *steps):
    document = yaml.safe_load(project.contract.read_text())
    value = {"transformations": list(steps)}
    document["customProperties"] = [{"property": "lakelogic", "value": value}]
    project.contract.write_text(yaml.safe_dump(document))
    return project


def test_a_record_keeps_what_it_lacks_through_a_step(project):
    with_steps(project.define(ID, column("a"), column("b")), {"trim": {"fields": ["a"]}})
    project.csv("id,a,b", "1,a,Oslo", "2,a,Rome", "3,a,Bari").run()
    project.jsonl({"id": 1, "a": " b"}, {"id": 2, "b": "Bonn"}, {"id": 3, "b": None})
    assert values(project.run()) == [(1, "b", "Oslo"), (2, "a", "Bonn"), (3, "a", None)]


def test_a_default_is_for_new_keys_and_nulls(project):
    project.define(ID, column("a"), column("c"))
    with_steps(project, {"coalesce": {"field": "c", "default": "none"}})
    project.csv("id,a,c", "1,a,x", "2,a,y").run()
    project.csv("id,a", "1,b", "3,b")
    assert values(project.run()) == [(1, "b", "x"), (2, "a", "y"), (3, "b", "none")]
    project.jsonl({"id": 1}, {"id": 2, "c": None})
    assert values(project.run()) == [(1, "b", "x"), (2, "a", "none"), (3, "b", "none")]


def test_a_constant_is_never_lacking(project):
    for text in ("old", "new"):
        with_steps(project.define(ID, column("c")), {"derive": {"field": "c", "sql": f"'{text}'"}})
        assert values(project.csv("id", "1").run()) == [(1, text)]


def test_a_computed_column_needs_all_of_its_inputs_or_none(project):
    project.define(ID, PRICE, column("n", "integer"), column("total", "integer"))
    with_steps(project, {"derive": {"field": "total", "sql": "p * n"}})
    project.csv("id,p,n", "1,2,3", "2,2,3", "3,,3").run()
    result = project.jsonl({"id": 1, "n": 4}, {"id": 2}, {"id": 3, "n": 4}, {"id": 4, "n": 4}).run()
    assert errors_by_row(result.report) == {1: ["total.inputs"]}
    assert values(result) == [(1, 2, 3, 6), (2, 2, 3, 6), (3, None, 4, None), (4, None, 4, None)]


def test_a_record_that_lacks_a_unique_column_holds_on_to_it(project):
    project.define(ID, column("mail", unique=True)).csv("id,mail", "1,a", "2,b").run()
    project.jsonl(
        {"id": 1}, {"id": 2, "mail": None}, {"id": 4, "mail": "a"}, {"id": 5, "mail": "b"}
    )
    assert values(project.run()) == [(1, "a"), (2, None), (5, "b")]


@pytest.mark.parametrize("steps", [[], [{"trim": {"fields": ["d"]}}]])
def test_a_rule_judges_the_merged_row(project, steps):
    with_steps(project.define(ID, PRICE, DISCOUNT), *steps)
    project.csv("id,p,d", "1,10,3", "2,10,3").run()
    result = project.csv("id,d", "1,40", "2,4", "3,40").run()
    assert errors_by_row(result.report) == {1: ["d.sql"]}
    assert values(result) == [(1, 10, 3), (2, 10, 4), (3, None, 40)]


def test_only_accepted_changes_count_for_later_ones(project):
    project.define(ID, PRICE, DISCOUNT).jsonl(
        {"op": "I", "id": 1, "p": 10, "d": 3},
        {"op": "U", "id": 1, "p": 2},
        {"op": "U", "id": 1, "d": 9},
        {"op": "U", "id": 1, "p": 5},
        {"op": "I", "id": 2, "p": 1, "d": 1},
        {"op": "D", "id": 2},
        {"op": "I", "id": 2, "d": 7},
    )
    result = project.run("--op-column", "op")
    assert list(errors_by_row(result.report)) == [2, 4]
    assert values(result) == [(1, 10, 9), (2, None, 7)]


@pytest.mark.parametrize("mask", [(), ("--mask", "a=redact")])
def test_a_kept_value_satisfies_a_rule(project, mask):
    given = column("a", quality=[{"type": "sql", "query": "coalesce(a, '') = 'x'"}])
    project.define(ID, given, column("b")).csv("id,a,b", "1,x,old").run(*mask)
    result = project.csv("id,b", "1,new", "2,new").run(*mask)
    assert [(row[0], row[2]) for row in values(result)] == [(1, "new")]


@pytest.mark.parametrize(
    "step",
    [
        {"rollup": {"group_by": ["id"], "aggregations": {"n": "sum(a)"}}},
        {"sql": "SELECT id, sum(a) AS n FROM source GROUP BY id"},
    ],
)
def test_an_incremental_merge_cannot_combine_records(project, step):
    with_steps(project.define(ID, column("n", "integer")), step).csv("id,a", "1,1", "1,2")
    assert "--load-mode full" in str(project.run(*INCREMENTAL, check=1).report)
    assert has_only_attempts(project.warehouse)
    assert values(project.run("--load-mode", "full")) == [(1, 3)]


def test_a_filter_does_not_drop_a_change_for_a_column_that_it_lacks(project):
    with_steps(project.define(ID, column("a"), column("b")), {"filter": {"sql": "a <> 'test'"}})
    project.csv("id,a,b", "1,real,x", "2,test,x").run()
    assert 'a filter reads "a"' in project.csv("id,b", "1,y").run(check=1).stderr
    assert values(project.csv("id,a,b", "1,real,y").run()) == [(1, "real", "y")]


def test_a_filter_quarantines_a_record_that_it_cannot_judge(project):
    with_steps(project.define(ID, column("a"), column("b")), {"filter": {"sql": "a <> 'test'"}})
    first = project.jsonl({"id": 1, "a": "real", "b": "x"}, {"id": 2, "b": "x"}).run()
    assert (first.report["rows_removed"], first.report["rows_quarantined"]) == (1, 0)
    project.jsonl({"id": 1, "b": "y"}, {"id": 3, "a": None}, {"id": 4, "a": "real"})
    result = project.run()
    assert errors_by_row(result.report) == {1: ["t.filter.inputs"]}
    assert values(result) == [(1, "real", "x"), (4, "real", None)]


@pytest.mark.parametrize("other", ["total", "m"])
def test_a_step_erases_nothing_for_lack_of_a_column_that_is_not_stored(project, other):
    project.define(ID, column("n", "integer"), column("total", "integer"))
    with_steps(project, {"derive": {"field": "total", "sql": f"{other} * n", "phase": "pre"}})
    project.csv(f"id,n,{other}", "1,2,3", "2,2,3", "3,2,", "4,2,3").run()
    project.jsonl(
        {"id": 1, "n": 5},
        {"id": 2, "n": 5, other: None},
        {"id": 3, "n": 5},
        {"id": 4, "n": 5, other: 2},
        {"id": 5, "n": 5},
    )
    result = project.run()
    assert errors_by_row(result.report) == {1: ["total.inputs"]}
    assert values(result) == [(1, 2, 6), (2, 5, None), (3, 5, None), (4, 5, 10), (5, 5, None)]


@pytest.mark.parametrize(
    "rule",
    [
        {"metric": "duplicateValues", "mustBe": 0, "arguments": {"properties": ["a", "b"]}},
        {"type": "sql", "query": "a + b < (SELECT 100)"},
    ],
)
def test_a_rule_that_sees_no_kept_values_needs_its_columns_together(project, rule):
    numbers = (column(name, "integer") for name in "abc")
    project.define(ID, *numbers, quality=[{"name": "pair", **rule}])
    project.csv("id,a,b,c", "1,1,90,0", "2,50,1,0", "3,3,,0").run()
    project.jsonl({"id": 1, "a": 50}, {"id": 2, "c": 1}, {"id": 3, "a": 4}, {"id": 4, "a": 7})
    result = project.run()
    assert errors_by_row(result.report) == {1: ["pair.inputs"]}
    assert values(result) == [(1, 1, 90, 0), (2, 50, 1, 1), (3, 4, None, 0), (4, 7, None, None)]


def test_a_rule_judges_the_version_that_a_change_opens(project):
    project.define(ID, PRICE, DISCOUNT)
    for price in (50, 10):
        project.csv("id,p,d", f"1,{price},3", f"2,{price},3").run("--strategy", "scd2")
    result = project.csv("id,d", "1,40", "2,4").run("--strategy", "scd2")
    assert errors_by_row(result.report) == {1: ["d.sql"]}
    current = [row for row in accepted(result.report) if row["is_current"]]
    assert [(row["id"], row["p"], row["d"]) for row in current] == [(1, 10, 3), (2, 10, 4)]


@pytest.mark.parametrize(
    "step",
    [
        {"sql": "WITH g AS (SELECT id, sum(a) AS n FROM source GROUP BY id) FROM g"},
        {"sql": "WITH s AS (FROM source) SELECT id, (SELECT sum(a) FROM s) AS n FROM s"},
        {"sql": "SELECT 1 AS id, sum(a) AS n FROM source"},
        {"derive": {"field": "n", "sql": "sum(a) OVER (ORDER BY id)"}},
    ],
)
def test_nor_can_it_total_them_in_any_other_way(project, step):
    with_steps(project.define(ID, column("n", "integer")), step).csv("id,a", "1,3")
    assert "combines records" in project.run(*INCREMENTAL, check=1).stderr
    assert values(project.run("--load-mode", "full")) == [(1, 3)]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id, a AS n FROM source QUALIFY a = max(a) OVER (PARTITION BY id)",
        "SELECT id, a AS n FROM (SELECT *, row_number() OVER (PARTITION BY id ORDER BY a DESC) "
        "AS r FROM source) WHERE r = 1",
        "SELECT id, (SELECT sum(x) FROM unnest([a, 0]) AS u(x)) AS n FROM source WHERE a = 3",
    ],
)
def test_an_incremental_merge_may_choose_among_records(project, query):
    with_steps(project.define(ID, column("n", "integer")), {"sql": query})
    assert values(project.csv("id,a", "1,3", "1,2").run(*INCREMENTAL)) == [(1, 3)]


def test_deduplicate_orders_text_as_it_is_spelt_in_a_run_and_across_runs(project):
    project.define(ID, column("at"))
    with_steps(project, {"deduplicate": {"on": ["id"], "sort_by": ["at"], "order": "desc"}})
    assert values(project.csv("id,at", "1,10", "1,9").run()) == [(1, "10")]
    assert values(project.csv("id,at", "1,8").run()) == [(1, "10")]


def test_deduplicate_by_several_columns_needs_the_table_to_keep_that_order(project):
    project.define(ID, PRICE, column("n", "integer"))
    with_steps(project, {"deduplicate": {"on": ["id"], "sort_by": ["p", "n"], "order": "desc"}})
    project.file("in/1.csv", "id,p,n\n1,2,2\n1,2,1\n")
    assert "lakepact.order-by=p,n" in project.run(*INCREMENTAL, check=2).stderr
    project.run(*INCREMENTAL, "--option", "lakepact.order-by=p,n")
    assert values(project.file("in/2.csv", "id,p,n\n1,2,1\n").run(*INCREMENTAL)) == [(1, 2, 2)]


def test_a_json_merge_cannot_forget_the_operation_column(project):
    project.define(ID, column("a")).jsonl({"op": "I", "id": 1, "a": "x"}).run("--op-column", "op")
    assert "--op-column op" in project.jsonl({"op": "D", "id": 1}).run(check=1).stderr
    assert values(project.jsonl({"id": 1, "a": "y"}).run()) == [(1, "y")]


def test_piped_bytes_are_a_retry_only_if_nothing_came_between(project):
    project.define(ID, column("a")).source = "-"
    reports = [project.run(*INCREMENTAL, input=f"id,a\n1,{a}\n").report for a in "abaa"]
    assert [report["committed"] for report in reports] == [True, True, True, False]
    assert accepted(reports[-1]) == [{"id": 1, "a": "a"}]
