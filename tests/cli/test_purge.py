"""`table purge`, checked by decoding every file of the warehouse."""

import shutil
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from tests.support import decoding
from tests.support.cli import lakepact
from tests.support.project import column, tree
from tests.support.tables import NO_DEADLINE, Table, diagnostic_codes

# The greatest value of its column, and short enough to be kept whole as a bound.
SECRET = "zz-secret"
WHERE = ["--where", f"email = '{SECRET}'"]


def traces(project):
    """The files and folders that have the value in their name or their content."""
    return [Path(place) for _, place, _ in decoding.traces(project.warehouse, SECRET)]


def people(project, *flags):
    return Table(project).create("id BIGINT, email STRING", *flags)


def person(key, email):
    return {"id": key, "email": email}


@pytest.mark.parametrize(
    ("key", "partitioned", "flags"),
    [
        (False, False, []),
        (False, True, []),
        (True, False, []),
        (True, False, ["--option", "bucket=2", "--option", "metadata.iceberg.format-version=3"]),
        (True, True, []),
    ],
    ids=["append", "partitioned", "dynamic", "fixed-v3", "cross-partition"],
)
def test_no_file_holds_a_trace_of_the_value(project, key, partitioned, flags):
    project.define(
        column("id", "integer", primaryKey=key),
        column("email", partitioned=partitioned),
        column("age", "integer"),
    )
    table = Table(project)
    project.csv("id,email,age", "1,a,1").run(*flags)
    table("tag", "before")
    project.csv("id,email,age", f"2,{SECRET},2", "3,c,3", f"4,{SECRET},old", "5,e,old").run()
    table("tag", "during")
    project.csv("id,email,age", "6,f,6").run()
    table("compact", "--full")
    kinds = {path.suffix if path.suffix else path.parent.name for path in traces(project)}
    assert kinds >= {".parquet", ".avro", "manifest"}

    report = table("purge", *WHERE).report
    assert traces(project) == []
    assert (report["complete"], report["rows_purged"], report["published"]) == (True, 1, True)
    assert (report["tags_deleted"], report["snapshots_kept"]) == (["during"], [1])
    assert report["snapshots_expired"][:2] == [2, 3]
    assert report["quarantine"]["rows_purged"] == 1
    assert table.pairs() == [(1, "a", 1), (3, "c", 3), (6, "f", 6)]
    assert table.pairs("before") == [(1, "a", 1)]
    assert [row["email"] for row in Table(project, "t_quarantine").rows()] == ["e"]

    table("verify", "--deep")

    after = tree(project.warehouse)
    assert not table("purge", *WHERE).report["committed"]
    assert tree(project.warehouse) == after
    project.csv("id,email,age", "2,back,2").run()
    assert [row["id"] for row in table.rows()] == [1, 2, 3, 6]


def test_no_older_version_resurfaces_and_a_newer_one_stays(project):
    table = people(project, "--primary-key", "id", "--option", "write-only=true")
    table.write(person(1, "older"), person(2, SECRET), person(3, "older"), person(4, "other"))
    table.write(person(1, SECRET), person(2, "newer"), person(3, SECRET))
    table("delete", "--where", "id = 3")
    assert table("purge", *WHERE).report["rows_purged"] == 1
    assert (table.pairs(), traces(project)) == ([(2, "newer"), (4, "other")], [])
    # The index has forgotten two keys, and still places the others.
    assert [file.stat().st_size for file in table.root.glob("index/*")] == [8]
    table.write(person(4, "again"))
    assert table.pairs() == [(2, "newer"), (4, "again")]


def test_bounds_go_even_after_their_file_has_expired(project):
    table = people(project, "--option", NO_DEADLINE)
    table.write(person(1, "a"), person(2, SECRET))
    table("delete", *WHERE)
    table("tag", "after")
    table("expire", "--keep", 1)
    assert {path.parent.name for path in traces(project)} == {"manifest"}
    report = table("purge", *WHERE).report
    assert (report["rows_purged"], report["tags_deleted"], traces(project)) == (0, [], [])
    assert table.pairs() == table.pairs("after") == [(1, "a")]


def test_a_condition_that_matches_nothing_or_is_wrong_changes_nothing(project):
    table = people(project)
    table.write(person(1, "a"), person(2, "z"))
    table.write(person(3, "a"), flags=["--strategy", "overwrite"])
    before = tree(project.warehouse)
    assert table("purge", "--where", "email = 'm'").report["snapshots_expired"] == []
    for wrong in ["nope = 1", "id = 1; SELECT 1", ""]:
        table("purge", "--where", wrong, check=2)
    assert tree(project.warehouse) == before


@pytest.mark.parametrize("pin", ["consumer", "branch", "writer"])
def test_it_is_incomplete_while_something_holds_the_rows(project, pin):
    table = people(project)
    table.write(person(1, "a"), person(2, SECRET))
    (data,) = table.data_files()
    path, content = {
        "consumer": (table.root / "consumer/consumer-flink", b'{"nextSnapshot": 1}'),
        "branch": (
            table.root / "branch/branch-audit/snapshot/snapshot-1",
            (table.root / "snapshot/snapshot-1").read_bytes(),
        ),
        "writer": (data.with_name("data-uncommitted.parquet"), data.read_bytes()),
    }[pin]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    result = table("purge", *WHERE, check=1)
    assert diagnostic_codes(result) == ["purge-incomplete"]
    assert pin in result.stderr
    assert (result.report["complete"], table.pairs()) == (False, [(1, "a")])
    assert traces(project)

    if pin != "writer":
        shutil.rmtree(table.root / pin)
    table("alter", "--set", NO_DEADLINE)
    assert table("purge", *WHERE).report["complete"]
    assert traces(project) == []


def test_an_interrupted_purge_is_finished_by_the_next(project):
    table = people(project, "--primary-key", "id")
    table.write(person(1, "a"), person(2, SECRET))
    obstacle = table.root / "lakepact/released"
    obstacle.parent.mkdir(exist_ok=True)
    obstacle.write_text("a file where a folder belongs")
    table("purge", *WHERE, check=2)
    assert (table.pairs(), bool(traces(project))) == ([(1, "a")], True)
    obstacle.unlink()
    table("purge", *WHERE)
    assert traces(project) == []


def ids_at(project, *version, check=True):
    where = ["--warehouse", project.warehouse, "--format", "csv"]
    result = lakepact("query", "SELECT id FROM t ORDER BY 1", *where, *version, check=check)
    return [int(each) for each in result.stdout.split()[1:]]


def test_snapshots_without_the_rows_stay_until_they_expire(project):
    table = people(project, "--option", NO_DEADLINE)
    for key, email in enumerate(["a", "b", SECRET], 1):
        table.write(person(key, email))
    table("delete", *WHERE)
    table.write(person(4, "d"))
    first = table("history").report["snapshots"][0]["committed_at"]
    report = table("purge", *WHERE).report
    assert (report["snapshots_expired"], report["snapshots_kept"]) == ([3], [1, 2, 4, 5])
    assert traces(project) == []
    assert [ids_at(project, "--snapshot", n) for n in (1, 4, 5)] == [[1], [1, 2], [1, 2, 4]]
    assert ids_at(project, "--as-of", first) == [1]
    assert table.view().scan(snapshot_id=2).to_arrow().num_rows == 2
    ids_at(project, "--snapshot", 3, check=2)
    assert table("tag").report["tags"] == []
    table("verify")

    assert table("purge", "--where", "id = 2").report["snapshots_expired"][:3] == [2, 4, 5]
    table("rollback", "--snapshot", 1)
    assert table.pairs() == [(1, "a")]
    assert table("expire", "--keep", 1).report["snapshots_expired"][0] == 1
    assert (len(table.data_files()), list(table.root.glob("tag/*snapshot*"))) == (1, [])


@pytest.mark.parametrize("flags", [[], ["--primary-key", "id,email"]], ids=["append", "key"])
@pytest.mark.parametrize("merges", [False, True], ids=["remembered", "forgotten"])
def test_an_emptied_partition_leaves_the_view_of_a_later_tag(project, flags, merges):
    table = people(project, "--partition-by", "email", "--option", NO_DEADLINE, *flags)
    if merges:
        table("alter", "--set", "manifest.merge-min-count=2")
    table.write(person(1, "a"), person(2, SECRET))
    table("delete", *WHERE)
    table("compact", "--full")
    table.write(person(3, "c"))
    table.write(person(4, "d"))
    table("tag", "later")
    table("expire", "--keep", 1)
    assert traces(project)
    assert table("purge", *WHERE).report["complete"]
    assert traces(project) == []
    assert table.pairs() == [(1, "a"), (3, "c"), (4, "d")]
    table("verify")


def test_a_column_that_was_dropped_and_added_again_is_searched(project):
    table = people(project)
    table.write(person(1, "a"), person(2, SECRET))
    table("alter", "--drop-column", "email")
    table("alter", "--add-column", "email STRING")
    assert table("purge", *WHERE).report["rows_purged"] == 1
    assert traces(project) == []


def row_groups(table):
    """The rows, the size and the statistics of each."""
    found = set()
    for file in map(pq.read_metadata, table.data_files()):
        for group in map(file.row_group, range(file.num_row_groups)):
            chunks = map(group.column, range(group.num_columns))
            parts = [(each.total_compressed_size, each.statistics.to_dict()) for each in chunks]
            found.add((group.num_rows, repr(parts)))
    return found


@pytest.mark.parametrize("flags", [[], ["--primary-key=id"], ["--primary-key=small,id"]])
def test_row_groups_that_lose_no_row_keep_their_values_and_bounds(project, flags):
    count = 200_000
    columns = {
        "id": range(count),
        "email": [SECRET if n == 100_000 else f"{n:0200}" for n in range(count)],
        "price": pa.array([Decimal(n) / 100 for n in range(count)], pa.decimal128(12, 2)),
        "share": [None if n % 3 else n / 8 for n in range(count)],
        "nothing": pa.nulls(count, pa.int32()),
        "at": pa.array(range(count), pa.timestamp("us")),
        "instant": pa.array(range(count), pa.timestamp("us", "UTC")),
        "day": pa.array(range(count), pa.int32()).cast(pa.date32()),
        "small": pa.array([n % 100 - 50 for n in range(count)], pa.int8()),
        "wide": pa.array([Decimal(-n) for n in range(count)], pa.decimal128(30, 2)),
        "flag": [n % 2 == 0 for n in range(count)],
    }
    table = Table(project)
    table("write", "--source", project.parquet(**columns).source, "--memory-limit=64MiB", *flags)
    before = row_groups(table)
    table("purge", *WHERE)
    assert len(before) > 2
    assert len(before - row_groups(table)) == 1
    expected = pa.table(columns).filter(pc.field("id") != 100_000)
    assert table.view().scan().to_arrow().sort_by("id").to_pydict() == expected.to_pydict()
    for condition in ["id = 0", "price = 1999.99", "share > 24999.5", "wide < -199998.50"]:
        assert table.view().scan(row_filter=condition).to_arrow().num_rows == 1
        query = ["query", f"SELECT count(*) FROM t WHERE {condition}", "--format", "csv"]
        assert lakepact(*query, "--warehouse", project.warehouse).stdout.split()[1] == "1"
    table("verify", "--deep")
    if flags:
        table("delete", "--where", "id IN (0, 199999)")
        assert table.view().scan().to_arrow().num_rows == count - 3


@pytest.mark.parametrize("flags", [[], ["--primary-key", "id"]], ids=["append", "key"])
def test_a_dry_run_foresees_the_purge_and_changes_nothing(project, flags):
    table = people(project, *flags)
    table.write(person(1, "a"))
    table.write(person(2, SECRET), person(3, SECRET))
    table("tag", "during")
    before = tree(project.warehouse)
    foreseen = table("purge", *WHERE, "--dry-run").report
    assert tree(project.warehouse) == before
    assert (foreseen["complete"], foreseen["committed"]) == (False, False)
    done = table("purge", *WHERE).report
    for key in ["rows_purged", "tags_deleted", "snapshots_kept", "snapshots_expired"]:
        assert foreseen[key] == done[key]
    assert (foreseen["rows_purged"], foreseen["snapshots_expired"]) == (2, [2])


def test_all_tables_takes_those_with_the_columns_and_reports_on_each(project):
    people(project).write(person(1, "a"), person(2, SECRET))
    keyed = Table(project, "crm.keyed").create("id BIGINT, EMAIL STRING", "--primary-key", "id")
    keyed.write({"id": 1, "EMAIL": SECRET})
    Table(project, "other").create("id BIGINT").write({"id": 2})
    Table(project, "a_number").create("email INT").write({"email": 2})

    def purge(*flags, **options):
        place = ["--warehouse", project.warehouse, "--format", "json"]
        return lakepact("table", "purge", "--all-tables", *flags, *place, **options)

    report = purge(*WHERE, check=1).report
    assert [
        (each["table"], each["rows_purged"], each["complete"]) for each in report["tables"]
    ] == [
        ("crm.keyed", 1, True),
        ("default.a_number", 0, False),
        ("default.t", 1, True),
    ]
    assert (report["complete"], report["tables_skipped"]) == (False, ["default.other"])
    assert traces(project) == []
    assert purge("--where", "id = 2").report["complete"]
    assert diagnostic_codes(purge("--where", "mail = 'a'", check=1)) == ["condition-not-applied"]
    purge("t", *WHERE, check=2)
    purge("--where", "true", check=2)
