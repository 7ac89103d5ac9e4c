"""Where no column orders changes, their arrival does: in incremental loads and in replays."""

import os

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import accepted, column

ID = column("id", "integer", primaryKey=True)
CHANGES = ("--op-column", "op")


def define(project, most=100, partitioned=False, **at):
    day = column("day", partitioned=partitioned)
    return project.define(
        ID, day, column("v", "integer", options={"maximum": most}), column("at", "integer", **at)
    )


def land(project, name, *lines, minute=None, header="op,id,day,v,at"):
    path = project.file(f"in/{name}", "".join(f"{line}\n" for line in (header, *lines))).source
    if minute is not None:
        os.utime(path, (1e9 + minute * 60,) * 2)
    project.source = path.parent


def load(project, *flags, **options):
    return project.run("--load-mode", "incremental", *flags, **options)


def replay(project, **options):
    place = ("--contract", project.contract, "--warehouse", project.warehouse)
    return lakepact("run", *place, "--replay", "--format", "json", **options)


def values(result):
    return {row["id"]: row["v"] for row in accepted(result.report)}


def upkeep(project):
    for command in (
        "compact --full",
        "alter --set commit.timeout=1ms",
        "expire --keep 1",
        "alter --unset commit.timeout",
    ):
        name, *flags = command.split()
        lakepact("table", name, "t", "--warehouse", project.warehouse, *flags)


def test_a_key_may_repeat_across_the_files_but_not_within_one(project):
    land(define(project), "day-9.csv", "1,9", "2,9", header="id,v")
    land(project, "day-10.csv", "1,10", header="id,v")
    assert "primaryKey" in project.run(check=1).stderr
    assert values(load(project)) == {1: 10, 2: 9}
    land(project, "day-11.csv", "1,1", "1,2", header="id,v")
    assert "primaryKey" in load(project, check=1).stderr


@pytest.mark.parametrize(("order", "value"), [("names", 2), ("times", 1)])
@pytest.mark.parametrize("together", [True, False])
def test_names_and_times_that_disagree_stop_the_run(project, together, order, value):
    land(define(project), "c-2.csv", "U,1,a,2,", minute=1)
    if not together:
        load(project, *CHANGES)
    land(project, "c-1.csv", "U,1,a,1,", "U,5,a,5,", minute=2)
    refusal = load(project, *CHANGES, check=1).stderr
    assert all(word in refusal for word in ("c-1.csv", "c-2.csv", "--file-order"))
    assert values(load(project, *CHANGES, "--file-order", order)) == {1: value, 5: 5}


def test_they_may_disagree_where_it_does_not_matter(project):
    land(define(project), "b.csv", "U,1,a,1,", minute=1)
    land(project, "a.csv", "U,2,a,2,", minute=2)
    assert values(load(project, *CHANGES)) == {1: 1, 2: 2}
    land(project, "d.csv", "U,1,a,3,1", minute=3)
    land(project, "c.csv", "U,1,a,4,2", minute=4)
    assert values(load(project, *CHANGES, "--order-by", "at")) == {1: 4, 2: 2}


DELIVERIES = [
    [
        "I,1,a,501,",
        "I,2,a,502,",
        "I,3,a,503,",
        "I,4,a,4,",
        "I,5,a,505,",
        "I,6,a,506,",
        "U,6,b,6,",
        "I,7,a,7,",
        "U,7,b,507,",
        "I,8,a,908,",
    ],
    ["U,1,b,11,", "D,2,,,", "U,4,b,514,", "U,5,b,915,", "U,8,b,518,", "I,9,a,9,"],
]
IN_THE_END = {1: 11, 3: 503, 4: 514, 5: 915, 6: 6, 7: 507, 8: 518, 9: 9}


@pytest.mark.parametrize("limits", [(1000,), (600, 1000)])
@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("partitioned", [True, False])
def test_replays_give_the_table_of_a_contract_that_was_right(
    project, partitioned, together, limits
):
    define(project, partitioned=partitioned)
    for number, lines in enumerate(DELIVERIES):
        land(project, f"{number}.csv", *lines)
        if number or not together:
            load(project, *CHANGES, "--max-quarantined", "90")
    superseded = 0
    for most in limits:
        upkeep(project)
        result = replay(define(project, most, partitioned))
        superseded += result.report["rows_superseded"]
    assert values(result) == IN_THE_END
    # Keys 1, 2 and 6; and 8, if its newer row was replayed first.
    assert superseded == 2 + len(limits)


def test_a_replayed_row_wins_if_a_column_says_that_it_is_newer(project):
    ordered = {"customProperties": [{"property": "ordersChanges", "value": True}]}
    land(
        define(project, **ordered),
        "1.csv",
        "I,1,a,501,9",
        "I,2,a,502,1",
        "I,3,a,503,5",
        "I,4,a,4,1",
    )
    load(project, *CHANGES)
    land(project, "2.csv", "U,1,a,1,5", "U,2,a,2,5", "U,3,a,3,5")
    load(project, *CHANGES)
    result = replay(define(project, 1000, **ordered))
    assert (values(result), result.report["rows_superseded"]) == ({1: 501, 2: 2, 3: 3, 4: 4}, 2)


def test_a_replay_reads_each_file_with_the_operation_column_that_it_had(project):
    land(define(project), "1.csv", "1,1", "2,502", "3,3", header="id,v")
    load(project)
    land(project, "2.csv", "X,1,,,", "U,4,a,4,")
    load(project, *CHANGES)
    document = yaml.safe_load(define(project, 1000).contract.read_text())
    source = {"source": {"cdc_delete_values": ["X"]}}
    document["customProperties"] = [{"property": "lakelogic", "value": source}]
    project.contract.write_text(yaml.safe_dump(document))
    assert values(replay(project)) == {2: 502, 3: 3, 4: 4}


def test_a_replay_stops_if_the_records_are_now_numbered_otherwise(project):
    land(define(project), "1.csv", "#1,1", "2,502", "3,3", header="id,v")
    load(project)
    document = yaml.safe_load(define(project, 1000).contract.read_text())
    dialect = {"dialect": {"commentChar": "#"}}
    document["schema"][0]["customProperties"] = [{"property": "lakepact", "value": dialect}]
    project.contract.write_text(yaml.safe_dump(document))
    assert "into other records" in replay(project, check=1).stderr


def test_the_first_rows_of_a_file_that_grew_keep_their_place(project):
    land(define(project), "a.csv", "I,1,a,501,", "I,2,a,2,")
    load(project, *CHANGES)
    land(project, "b.csv", "U,1,a,1,", "U,3,a,3,")
    load(project, *CHANGES)
    land(project, "a.csv", "I,1,a,501,", "I,2,a,2,", "U,3,a,503,", "I,4,a,4,")
    load(project, *CHANGES)
    assert values(replay(define(project, 1000))) == {1: 1, 2: 2, 3: 503, 4: 4}
