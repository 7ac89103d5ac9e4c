"""A table follows its contract, and `table alter`."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cli import lakepact
from tests.support.project import column, quarantined, tree
from tests.support.tables import Table, diagnostic_codes

ID = column("id", "integer", required=True)
KEY = column("id", "integer", physicalType="int", primaryKey=True)
WIDE = 2**40


def ids(fields):
    return {field["name"]: field["id"] for field in fields}


@pytest.mark.parametrize("first", [ID, KEY], ids=["append", "merge"])
def test_columns_are_added_widened_relaxed_and_renamed_at_every_depth(project, first):
    def define(number, stop, *more, **name):
        stops = column("stops", "array", items=column("stop", "object", properties=stop))
        del stops["items"]["name"]
        project.define(first, column(**name, id="n"), number, stops, *more)

    small = column("qty", "integer", physicalType="int")
    define(small, [{**small, "id": "q"}], name="name", required=True)
    project.jsonl({"id": 1, "name": "a", "qty": 1, "stops": [{"qty": 2}]}).run()
    table = Table(project)
    old_files = {file: file.read_bytes() for file in table.data_files()}

    large = column("qty", "integer", physicalType="bigint", description="How many")
    stop = [column("qty"), {**large, "name": "load", "id": "q"}]
    define(large, stop, column("name"), name="label")
    row = {"id": 2, "label": None, "qty": WIDE, "stops": [{"load": WIDE, "qty": "x"}], "name": "b"}
    result = project.jsonl(row).run()

    assert table.rows() == [
        {"id": 1, "label": "a", "qty": 1, "stops": [{"load": 2, "qty": None}], "name": None},
        row,
    ]
    assert diagnostic_codes(result).count("schema-evolved") == 7
    assert ids(table.schema()["fields"]) == {"id": 1, "label": 2, "qty": 3, "stops": 4, "name": 7}
    assert table.schema()["fields"][2]["description"] == "How many"
    assert all(file.read_bytes() == content for file, content in old_files.items())
    project.run()
    assert table.schema()["id"] == 1


def test_a_field_id_property_lets_two_columns_swap_names(project):
    def numbered(name, number):
        return column(
            name, customProperties=[{"property": "lakepact.paimon.field-id", "value": number}]
        )

    project.define(ID, numbered("a", 10), numbered("b", 11)).csv("id,a,b", "1,x,y").run()
    project.define(ID, numbered("b", 10), numbered("a", 11)).csv("id,b,a", "2,x,y").run()
    assert Table(project).rows() == [{"id": i, "b": "x", "a": "y"} for i in (1, 2)]
    refused = project.define(ID, numbered("b", 12), numbered("a", 11)).run(check=1)
    assert "another field takes this column's name" in refused.stderr


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"qty": column("qty")}, "BIGINT becomes STRING"),
        ({"new": column("new", required=True)}, "make it optional"),
        ({"qty": None}, "--drop-column qty"),
        ({"id": {**KEY, "physicalType": "bigint"}}, "it is in the primary key"),
        ({"day": column("new", id="d", partitioned=True, primaryKey=True)}, "primary key"),
        ({"qty": column("qty", "integer", primaryKey=True)}, "the primary key is"),
    ],
)
def test_a_breaking_change_is_refused_and_nothing_is_written(project, change, words):
    columns = {
        "id": KEY,
        "qty": column("qty", "integer", physicalType="bigint", required=True),
        "day": column("day", id="d", partitioned=True, primaryKey=True),
    }
    project.define(*columns.values()).csv("id,qty,day,new", "1,2,x,y", "bad,2,x,y").run()
    before = tree(project.warehouse)
    project.define(*filter(None, (columns | change).values()), column("fine"))
    result = project.run(check=1)
    assert "schema-mismatch" in diagnostic_codes(result)
    assert words in result.stderr
    assert not result.report["committed"]
    assert tree(project.warehouse) == before


def test_a_run_that_commits_nothing_stores_no_schema(project):
    project.define(ID).csv("id", "1", "bad").run()
    before = tree(project.warehouse)
    project.define(ID, column("note")).csv("id,note", "bad,x").run(check=1)
    assert tree(project.warehouse) == before


def test_the_quarantine_follows_even_without_new_rows(project):
    project.define(ID, column("a", id="x")).csv("id,a", "1,p", "bad,q").run()
    report = (
        project.define(ID, column("b", id="x"), column("c")).csv("id,b,c", "2,r,s").run().report
    )
    assert [(row["b"], row["c"]) for row in quarantined(report)] == [("q", None)]


def test_a_column_that_leaves_the_contract_stays_with_a_warning(project):
    project.define(ID, column("a")).csv("id,a", "1,p").run()
    assert "column-left-out" in diagnostic_codes(project.define(ID).csv("id", "2").run())
    assert Table(project).pairs() == [(1, "p"), (2, None)]


def test_a_new_mask_is_refused_until_the_rows_have_it(project):
    project.define(ID, column("email")).csv("id,email", "1,a@b.c").run()
    flags = ["--mask", "email=hash"]
    assert "lakepact table mask default.t" in project.run(*flags, check=1).stderr
    lakepact("table", "mask", "t", "--warehouse", project.warehouse, *flags)
    number = project.csv("id,email", "2,d@e.f").run(*flags).report["snapshot_id"]
    snapshot = json.loads((Table(project).root / f"snapshot/snapshot-{number}").read_text())
    assert snapshot["properties"]["lakepact.masks"] == "email=hash"


def test_racing_runs_never_give_one_id_to_two_columns(project):
    project.define(ID).csv("id", "0").run()
    commands = []
    for i in range(1, 5):
        project.contract = project.folder / f"{i}.odcs.yaml"
        project.define(ID, column(f"c{i}")).file(f"{i}.csv", f"id,c{i}\n{i},v{i}\n")
        commands.append(project.arguments("run"))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda command: lakepact(*command, check=False), commands))
    for command, result in zip(commands, results, strict=True):
        if result.returncode != 0:
            assert "error[conflict]" in result.stderr
            lakepact(*command)
    rows = [{key: value for key, value in row.items() if value} for row in Table(project).rows()]
    assert rows[1:] == [{"id": i, f"c{i}": f"v{i}"} for i in range(1, 5)]


def test_table_write_adds_the_columns_that_its_input_brings(project):
    table = Table(project).create("id BIGINT", "--primary-key", "id")
    table.write({"id": 1})
    table.write({"id": 2, "note": "x"})
    assert table.pairs() == [(1, None), (2, "x")]


def test_alter_changes_columns_and_never_reuses_an_id(project):
    table = Table(project).create(
        "id INT, qty INT NOT NULL, v INT, box ROW<w INT, h INT>, old STRING",
        *["--primary-key", "id", "--option", "sequence.field=v"],
        *["--option", "fields.old.stats-mode=none"],
    )
    table.write({"id": 1, "qty": 2, "v": 5, "box": {"w": 3, "h": 4}, "old": "secret"})
    report = table(
        "alter",
        *["--drop-column", "old", "--add-column", "old STRING", "--drop-column", "box.h"],
        *["--add-column", "box.h STRING", "--rename-column", "box.w=width"],
        *["--rename-column", "v=version", "--widen-column", "qty=BIGINT", "--drop-not-null", "qty"],
    ).report
    assert (report["committed"], report["published"], report["schema_id"]) == (True, True, 1)
    assert table.schema()["options"]["sequence.field"] == "version"
    assert "fields.old.stats-mode" not in table.schema()["options"]
    table.write({"id": 1, "qty": 9, "version": 4}, {"id": 2, "qty": WIDE}, {"id": 3})
    assert table.pairs() == [
        (1, 2, 5, {"width": 3, "h": None}, None),
        (2, WIDE, None, None, None),
        (3, None, None, None, None),
    ]


def test_alter_sets_options_and_the_quarantine_follows_its_renames(project):
    project.define(KEY, column("a")).csv("id,a", "1,p", "bad,q").run()
    table = Table(project)
    result = table(
        "alter",
        *["--rename-column", "a=b", "--set", "snapshot.time-retained=2d"],
        *["--set", "metadata.iceberg.previous-versions-max=2"],
    )
    assert diagnostic_codes(result) == []
    assert table.schema()["options"]["lakepact.iceberg.previous-versions-max"] == "2"
    assert Table(project, "t_quarantine").rows()[0]["b"] == "q"
    assert not table("alter", "--set", "snapshot.time-retained=2d").report["committed"]
    table("alter", "--unset", "snapshot.time-retained")
    assert "snapshot.time-retained" not in table.schema()["options"]


def test_alter_refuses_what_would_misplace_or_misread_rows(project):
    table = Table(project).create(
        "id INT, day STRING, v INT, m MAP<INT, INT>",
        *["--primary-key", "id,day", "--partition-by", "day", "--option", "sequence.field=v"],
    )
    table.write({"id": 1, "day": "x", "v": 1})
    before = tree(project.warehouse)
    for flag, value, words in [
        ("--widen-column", "id=BIGINT", "in the primary key"),
        ("--widen-column", "m.key=BIGINT", "a map's key"),
        ("--widen-column", "v=STRING", "from INT to STRING"),
        ("--rename-column", "day=d", "in the primary key"),
        ("--rename-column", "v=m", "used twice"),
        ("--drop-column", "v", "orders the table's changes"),
        ("--drop-column", "nope", "no column"),
        ("--drop-not-null", "id", "in the primary key"),
        ("--add-column", "n INT NOT NULL", "no value"),
        ("--add-column", "v INT", "already"),
        ("--add-column", "n TIME", "TIME"),
        ("--set", "bucket=4", "cannot change"),
        ("--set", "sequence.field.sort-order=descending", "cannot change"),
        ("--set", "deletion-vectors.enabled=true", "deletion vectors"),
        ("--set", "metadata.iceberg.storage=table-location", "once the view is published"),
        ("--set", "snapshot.num-retained.max=2", "snapshot.num-retained.m"),
        ("--set", "commit.timeout=soon", "duration"),
    ]:
        assert words in table("alter", flag, value, check=2).stderr
    assert tree(project.warehouse) == before
