"""Where a column orders changes, the newest one wins in every kind of key table."""

import itertools
import random

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.key_files import KeyFiles
from tests.support.project import accepted, column, errors_by_row

ID = column("id", "integer", primaryKey=True)
ORDERS = [{"property": "ordersChanges", "value": True}]
HEADER = "op,id,day,at,v"
LAYOUTS = {
    "plain": ({}, ()),
    "fixed buckets": ({}, ("--option", "bucket=2")),
    "partitioned outside the key": ({"partitioned": True}, ()),
}


def define(project, layout="plain", at="integer", ordered=True):
    order = {"customProperties": ORDERS} if ordered else {}
    day = column("day", **LAYOUTS[layout][0])
    return project.define(ID, day, column("at", at, **order), column("v"))


def change(project, *lines, flags=(), **options):
    return project.csv(HEADER, *lines).run("--op-column", "op", *flags, **options)


def table(project, command, *flags, **options):
    return lakepact("table", command, "t", "--warehouse", project.warehouse, *flags, **options)


def rows(project):
    """By key, the value on which Paimon's files and the Iceberg view agree."""
    folder = project.warehouse / "iceberg/default/t/metadata"
    hint = (folder / "version-hint.text").read_text().strip()
    found = accepted({"iceberg_metadata": str(folder / f"v{hint}.metadata.json")})
    assert KeyFiles(project.warehouse).rows() == found
    assert len({row["id"] for row in found}) == len(found)
    return {row["id"]: row["v"] for row in found}


@pytest.mark.parametrize("at", ["integer", "string"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_order_of_arrival_gives_the_newest_rows(project, layout, at):
    define(project, layout, at)
    chance = random.Random(f"{layout} {at}")
    changes = [
        (chance.choice("UUD"), chance.randrange(8), chance.choice("abc"), time, f"v{time}")
        for time in range(1, 49)
    ]
    newest = {key: (op, value) for op, key, _, _, value in changes}
    chance.shuffle(changes)
    for number, batch in enumerate(itertools.batched(changes, 8)):
        change(project, *(",".join(map(str, each)) for each in batch), flags=LAYOUTS[layout][1])
        if number % 2:
            table(project, "compact", "--full")
    assert rows(project) == {key: value for key, (op, value) in newest.items() if op == "U"}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_order_can_be_added_to_a_loaded_table(project, layout):
    change(
        define(project, layout, ordered=False),
        "I,1,a,5,five",
        "I,2,a,,none",
        "I,3,a,9,nine",
        flags=LAYOUTS[layout][1],
    )
    change(project, "U,3,a,2,two")
    result = change(define(project, layout), "U,1,b,4,four", "U,2,b,1,one")
    assert "now orders its changes by at" in result.stderr
    assert rows(project) == {1: "five", 2: "one", 3: "two"}
    # The table remembers it, for a contract that does not say so and for a write without one.
    change(define(project, layout, ordered=False), "U,1,c,3,three")
    project.csv("id,day,at,v", "1,c,2,two", "2,c,2,two")
    table(project, "write", "--source", project.source)
    assert rows(project) == {1: "five", 2: "two", 3: "two"}


@pytest.mark.parametrize("how", ["flag", "option", "alter"])
def test_other_ways_to_add_the_order(project, how):
    change(define(project, ordered=False), "I,1,a,9,replaced", "I,2,a,9,deleted", "I,3,a,5,five")
    change(project, "U,1,a,1,kept", "D,2,,,")
    flags = {"flag": ("--order-by", "at"), "option": ("--option", "sequence.field=at")}.get(how, ())
    if how == "alter":
        table(project, "alter", "--set", "sequence.field=at")
    change(project, "U,3,a,4,four", flags=flags)
    assert rows(project) == {1: "kept", 3: "five"}


def test_another_order_takes_a_command(project):
    change(
        define(project, "partitioned outside the key", ordered=False),
        "I,1,a,1,5",
        flags=("--order-by", "at"),
    )
    refused = change(project, "U,1,a,0,6", flags=("--order-by", "v"), check=1)
    assert "--set lakepact.order-by=v" in refused.stderr
    assert (
        "orders the table's changes"
        in table(project, "alter", "--drop-column", "at", check=2).stderr
    )
    table(project, "alter", "--set", "lakepact.order-by=v")
    change(project, "U,1,a,0,6", flags=("--order-by", "v"))
    assert rows(project) == {1: "6"}


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("9", "10"),
        ("-2", "1e-3"),
        ("2026-03-01T10:00:00Z", "2026-03-01T10:00:00.5Z"),
        ("2026-03-01T10:00:00.000000001Z", "2026-03-01T10:00:00.000000002Z"),
        ("2026-03-01T12:00:00+05:00", "2026-03-01T08:00:00Z"),
        ("2026-03-01T09:00:00", "2026-03-01 10:00:00"),
        ("2026-03-01", "2026-03-01T00:00:01"),
    ],
)
def test_text_orders_as_what_it_spells(project, older, newer):
    define(project, at="string")
    change(
        project,
        f"U,1,a,{newer},new",
        f"U,1,a,{older},old",
        f"U,2,a,{newer},new",
        f"U,3,a,{older},old",
    )
    change(project, f"U,2,a,{older},old", f"U,3,a,{newer},new")
    assert rows(project) == {1: "new", 2: "new", 3: "new"}


def test_text_that_has_no_order_is_refused(project):
    report = change(define(project, at="string"), "U,1,a,7,seven", "U,2,a,March,x").report
    assert errors_by_row(report) == {2: ["at.ordersChanges"]}
    assert "a number in one" in change(project, "U,1,a,2026-03-01,x", check=1).stderr
    assert rows(project) == {1: "seven"}


def test_a_sequence_field_of_text_never_hides_a_newer_row(project):
    define(project, at="string", ordered=False)
    change(
        project,
        "U,1,a,9,nine",
        "U,2,a,10,ten",
        "U,3,a,b,b",
        flags=("--option", "sequence.field=at"),
    )
    change(project, "U,2,a,9,nine", "U,3,a,a,a")
    assert "--unset sequence.field" in change(project, "U,1,a,10,ten", check=1).stderr
    table(project, "alter", "--unset", "sequence.field", "--set", "lakepact.order-by=at")
    change(project, "U,1,a,10,ten")
    assert rows(project) == {1: "ten", 2: "ten", 3: "b"}


def test_a_change_that_cannot_be_ordered_is_not_dropped_silently(project):
    change(define(project), "I,1,a,5,five", "I,2,a,5,five")
    report = change(project, "D,1,,,", "U,2,a,6,six").report
    assert errors_by_row(report) == {1: ["at.ordersDelete"]}
    assert 'lacks "at"' in project.csv("id,day,v", "1,a,undated").run(check=1).stderr
    project.csv("id,day,v", "3,a,undated").run()
    assert rows(project) == {1: "five", 2: "six", 3: "undated"}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_delete_outlives_compaction_and_the_purge_of_others(project, layout):
    change(
        define(project, layout),
        "D,1,,9,",
        "I,2,a,1,x",
        "I,3,a,1,x",
        "I,4,a,1,x",
        flags=LAYOUTS[layout][1],
    )
    change(project, "D,2,,9,")
    table(project, "compact", "--full")
    assert not table(project, "compact", "--full", "--format", "json").report["committed"]
    table(project, "purge", "--where", "id = 3")
    change(project, "U,1,a,5,late", "U,2,b,5,late")
    assert rows(project) == {4: "x"}
    change(project, "I,1,b,10,back")
    assert rows(project) == {1: "back", 4: "x"}


def stored_keys(project):
    return {row["id"] for each in KeyFiles(project.warehouse).versions().values() for row in each}


def test_a_delete_is_forgotten_after_its_time(project):
    change(define(project), "I,1,a,1,x", "I,2,a,1,x")
    change(project, "D,1,,9,")
    table(project, "compact", "--full")
    assert stored_keys(project) == {1, 2}
    table(project, "alter", "--set", "lakepact.deletes.time-retained=0 s")
    table(project, "compact", "--full")
    assert stored_keys(project) == {2}


def test_a_purge_takes_the_tombstone_of_a_row_that_it_erases(project):
    change(define(project), "I,1,a,1,secret", "I,2,a,1,x", "I,3,a,1,x")
    change(project, "D,1,,9,", "D,2,,9,")
    table(project, "purge", "--where", "v = 'secret'")
    assert stored_keys(project) == {2, 3}


def test_an_overwrite_does_not_take_a_key_from_a_newer_row_elsewhere(project):
    define(project, "partitioned outside the key")
    change(project, "I,1,b,9,moved on", "I,2,a,9,replaced", "I,3,b,1,taken", "I,4,c,1,gone")
    project.csv("id,day,at,v", "1,c,5,old", "2,a,5,old", "3,a,5,new").run("--strategy", "overwrite")
    assert rows(project) == {1: "moved on", 2: "old", 3: "new"}


def test_a_table_made_from_the_contract_has_its_order(project):
    table(define(project), "create", "--contract", project.contract)
    for line in ("1,a,9,new", "1,a,5,old"):
        table(project, "write", "--source", project.csv("id,day,at,v", line).source)
    assert rows(project) == {1: "new"}


def test_a_near_miss_of_the_mark_is_refused(project):
    mark = [{"property": "orderChanges", "value": True}]
    project.define(ID, column("at", "integer", customProperties=mark)).csv("id,at", "1,1")
    assert 'did you mean "ordersChanges"' in project.run(check=2).stderr


def test_change_data_is_not_taken_for_plain_rows(project):
    change(define(project), "I,1,a,1,x")
    assert "--op-column op" in project.csv(HEADER, "D,1,,2,").run(check=1).stderr
    assert rows(project) == {1: "x"}


def test_a_deduplicate_step_on_the_key_orders_across_runs(project):
    document = yaml.safe_load(define(project, ordered=False).contract.read_text())
    steps = {"transformations": [{"deduplicate": {"on": ["id"], "sort_by": ["at"]}}]}
    document["customProperties"] = [{"property": "lakelogic", "value": steps}]
    project.contract.write_text(yaml.safe_dump(document))
    for line in ("1,a,5,new", "1,a,3,old"):
        project.csv("id,day,at,v", line).run()
    assert rows(project) == {1: "new"}
