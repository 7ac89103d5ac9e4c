"""A merge keeps the stored values of a column that its input lacks."""

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import accepted, column

ID = column("id", "integer", primaryKey=True)
INCREMENTAL = ("--load-mode", "incremental")


def values(result):
    return [tuple(row.values()) for row in accepted(result.report)]


@pytest.fixture(params=["plain", "partitioned by the column"])
def people(project, request):
    project.define(ID, column("name"), column("city", partitioned=request.param != "plain"))
    project.csv("id,name,city", "1,Ann,Oslo", "2,Bob,Rome").run()
    return project


def test_only_a_null_erases(people):
    people.csv("id,name", "1,Anna", "3,Cy")
    assert values(people.run()) == [(1, "Anna", "Oslo"), (2, "Bob", "Rome"), (3, "Cy", None)]
    people.parquet(id=[1, 2], city=[None, "Bari"])
    assert values(people.run()) == [(1, "Anna", None), (2, "Bob", "Bari"), (3, "Cy", None)]


def test_each_json_record_says_what_it_changes(people):
    people.jsonl({"id": "x"}, {"id": 1, "city": None}, {"id": 2, "name": "Bobby"})
    assert values(people.run()) == [(1, "Ann", None), (2, "Bobby", "Rome")]


def test_files_apply_one_by_one(people):
    people.file("in/1.csv", "op,id,city\nU,1,Bergen\nD,2,\n")
    people.file("in/2.csv", "op,id,name\nU,1,Anna\nI,2,Bea\n")
    people.source = people.folder / "in"
    result = people.run("--op-column", "op", *INCREMENTAL)
    assert values(result) == [(1, "Anna", "Bergen"), (2, "Bea", None)]


def test_a_column_that_left_the_contract_stays(project):
    tags = column("tags", "array", items={"logicalType": "string"})
    project.define(ID, column("name"), tags).jsonl({"id": 1, "name": "Ann", "tags": ["a"]}).run()
    project.define(ID, column("name")).csv("id,name", "1,Anna", "2,Bob")
    assert values(project.run()) == [(1, "Anna", ["a"]), (2, "Bob", None)]


def test_a_write_without_a_contract_keeps_them_too(people):
    people.csv("id,name", "1,Anna")
    result = lakepact(
        "table",
        "write",
        "t",
        "--warehouse",
        people.warehouse,
        "--source",
        people.source,
        "--format",
        "json",
    )
    assert values(result) == [(1, "Anna", "Oslo"), (2, "Bob", "Rome")]


def test_a_renamed_column_is_lacking_only_if_its_source_is(people):
    document = yaml.safe_load(people.contract.read_text())
    steps = {"transformations": [{"rename": {"from": "town", "to": "city"}}]}
    document["customProperties"] = [{"property": "lakelogic", "value": steps}]
    people.contract.write_text(yaml.safe_dump(document))
    assert values(people.csv("id,town", "1,").run()) == [(1, "Ann", None), (2, "Bob", "Rome")]
    assert values(people.csv("id,name", "2,Bo").run()) == [(1, "Ann", None), (2, "Bo", "Rome")]


def test_an_overwrite_keeps_nothing(project):
    project.define(ID, column("name"), column("city")).csv("id,name,city", "1,Ann,Oslo").run()
    assert values(project.csv("id,name", "1,Anna").run("--strategy", "overwrite")) == [
        (1, "Anna", None)
    ]


def test_many_rows_in_little_memory(project):
    project.define(ID, column("a"), column("b"))
    ids = list(range(150_000))
    project.parquet(id=ids, a=[f"a{i}" for i in ids], b=[f"b{i}" for i in ids]).run()
    project.jsonl(*({"op": "U", "id": i % 50_000 * 3, "a": f"{i:0100}"} for i in ids))
    found = values(project.run("--op-column", "op", "--memory-limit", "64MiB"))
    assert found == [(i, f"a{i}" if i % 3 else f"{i // 3 + 100_000:0100}", f"b{i}") for i in ids]
