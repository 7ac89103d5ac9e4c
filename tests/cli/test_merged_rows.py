"""Steps and rules meet changes that lack some of their row's columns."""

import pytest
import yaml

from tests.support.project import accepted, column, errors_by_row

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
    assert not project.warehouse.exists()
    assert values(project.run("--load-mode", "full")) == [(1, 3)]


def test_a_filter_does_not_drop_a_change_for_a_column_that_it_lacks(project):
    with_steps(project.define(ID, column("a"), column("b")), {"filter": {"sql": "a <> 'test'"}})
    project.csv("id,a,b", "1,real,x", "2,test,x").run()
    assert 'a filter reads "a"' in project.csv("id,b", "1,y").run(check=1).stderr
    assert values(project.csv("id,a,b", "1,real,y").run()) == [(1, "real", "y")]
