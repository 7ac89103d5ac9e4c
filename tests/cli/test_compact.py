"""Compaction as commits arrive, and `table compact`."""

import json

import pyarrow.parquet as pq
import pytest

from tests.support.cli import lakepact
from tests.support.commands import CommandTable
from tests.support.project import iceberg_rows

COLUMNS = {"id": "BIGINT NOT NULL", "part": "STRING NOT NULL", "n": "INT"}


def make(tmp_path, options=None, key=("id",), **keys):
    table = CommandTable(tmp_path, COLUMNS, options=options or {}, primary_keys=[*key], **keys)
    table.create()
    return table


def rows(ids, n=0, part="a"):
    return [{"id": each, "part": part, "n": n} for each in ids]


def snapshots(table):
    paths = (table.root / f"snapshot/snapshot-{each}" for each in table.snapshot_ids())
    return [json.loads(path.read_text()) for path in paths]


def kinds(table):
    """The first letter of each snapshot's kind."""
    return "".join(snapshot["commitKind"][0] for snapshot in snapshots(table))


def stored_rows(table):
    return snapshots(table)[-1]["totalRecordCount"]


def visible(table):
    found = iceberg_rows(str(table.metadata_file()))
    assert table.select(f"FROM {table.identifier} ORDER BY id") == found
    return found


def test_a_full_compaction_leaves_the_visible_rows_and_recent_deletes(tmp_path):
    table = make(tmp_path)
    table.merge(rows(range(6)))
    table.merge(rows([1, 2, 9], n=1), deleted=[False, True, False])
    before = visible(table)
    assert not table.command("compact").report["committed"]

    report = table.command("compact", "--full").report
    assert report["committed"]
    assert report["published"]
    assert (report["files_removed"], report["files_written"], report["rows_dropped"]) == (2, 2, 2)
    # The delete is remembered.
    assert (kinds(table), stored_rows(table)) == ("AAC", 7)
    assert visible(table) == before

    again = lakepact("table", "compact", table.identifier, "--full", "--warehouse", table.warehouse)
    assert "Nothing to compact" in again.stdout


def test_a_partial_compaction_keeps_retractions_and_the_large_run(tmp_path):
    table = make(
        tmp_path, {"num-sorted-run.compaction-trigger": "3", "compaction.size-ratio": "50"}
    )
    table.merge(rows(range(0, 30000, 3)))
    table.merge(rows([0, 3]), deleted=[True, True])
    table.merge(rows([3, 6], n=1))
    assert (kinds(table), stored_rows(table)) == ("AAAC", 10003)
    assert visible(table)[:3] == rows([3, 6], n=1) + rows([9])


def test_tiny_commits_gather_before_they_are_merged_into_a_larger_table(tmp_path):
    table = make(tmp_path, {"num-sorted-run.compaction-trigger": "3"})
    table.merge(rows(range(0, 30000, 3)))
    for key in range(1, 9):
        table.merge(rows([key], n=1))
    assert kinds(table) == "A" + "AAC" * 4
    assert visible(table)[:10] == rows([0]) + rows(range(1, 9), n=1) + rows([9])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"full-compaction.delta-commits": "2"}, "AACAAC"),
        ({"compaction.optimization-interval": "1 ms"}, "AACACAC"),
        ({"compaction.optimization-interval": "1 h"}, "AAAA"),
        ({"compaction.optimization-interval": "1 ms", "write-only": "true"}, "AAAA"),
    ],
)
def test_full_compactions_are_scheduled_across_processes(tmp_path, options, expected):
    table = make(tmp_path, options)
    for n in range(4):
        table.merge(rows([1, 2], n=n))
    assert kinds(table) == expected
    assert visible(table) == rows([1, 2], n=3)


def test_the_interval_reaches_partitions_that_a_commit_leaves_alone(tmp_path):
    table = make(tmp_path, key=("part", "id"), partition_keys=["part"])
    table.merge(rows([1]))
    table.merge(rows([1], n=1))
    table.command("alter", "--set", "compaction.optimization-interval=1ms")
    table.merge(rows([2], part="b"))
    assert stored_rows(table) == 2


def test_small_append_files_are_merged_in_order_within_their_partition(tmp_path):
    table = make(tmp_path, {"compaction.min.file-num": "3"}, key=(), partition_keys=["part"])
    table.write("append", rows([7]) + rows([0], part="b"))
    table.write("append", rows([5]))
    table.write("append", rows([6]))
    assert kinds(table) == "AAAC"
    contents = [pq.ParquetFile(f).read()["id"].to_pylist() for f in table.root.glob("part=a/*/*")]
    assert sorted(contents) == [[5], [6], [7], [7, 5, 6]]
    assert visible(table) == rows([0], part="b") + rows([5, 6, 7])

    table.write("append", rows([8]))
    assert table.command("compact", "--full").report["files_removed"] == 2


def test_files_of_older_schemas_are_rewritten_under_the_newest(tmp_path):
    table = make(tmp_path)
    table.merge(rows([1, 2], n=7))
    table.command("alter", "--rename-column", "n=m", "--add-column", "n STRING")
    table.columns = {**COLUMNS, "m": "INT", "n": "STRING"}
    table.merge([{"id": 2, "part": "a", "m": 8, "n": "x"}])
    table.command("compact", "--full")
    assert [(row["m"], row["n"]) for row in visible(table)] == [(7, None), (8, "x")]


def test_a_failed_compaction_is_a_warning_and_the_write_stands(tmp_path):
    table = make(tmp_path, {"compaction.min.file-num": "2"}, key=())
    table.write("append", rows([1]))
    (damaged,) = table.root.glob("bucket-0/*")
    damaged.write_bytes(b"x" * damaged.stat().st_size)

    report = table.write("append", rows([2])).report
    assert report["committed"]
    assert [each["code"] for each in report["diagnostics"]] == ["compaction-failed"]
    assert kinds(table) == "AA"
    assert len(list(table.root.glob("bucket-0/*"))) == 2
    failed = table.command("compact", check=2)
    assert damaged.name in failed.stdout + failed.stderr


def test_a_bad_option_is_refused_before_the_table_exists(tmp_path):
    table = CommandTable(tmp_path, COLUMNS, options={"num-levels": "1"}, primary_keys=["id"])
    failed = table.create(check=2)
    assert "num-levels" in failed.stdout + failed.stderr
    assert not table.root.exists()
