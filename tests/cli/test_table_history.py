"""`table tag`, `rollback` and `expire`."""

import json
import os
import shutil
import time

import pytest

from tests.support.project import tree
from tests.support.tables import NO_DEADLINE, Table, diagnostic_codes

OVERWRITE = ["--strategy", "overwrite"]


def overwritten(project, count, *options):
    """A table whose snapshot i has the one row (i,), in a file of its own."""
    flags = [word for option in options for word in ("--option", option)]
    table = Table(project).create("id BIGINT", *flags)
    for i in range(1, count + 1):
        table.write({"id": i}, flags=OVERWRITE)
    return table


def test_a_tag_keeps_its_rows_until_it_is_deleted(project):
    table = overwritten(project, 3, NO_DEADLINE)
    assert table("tag", "first", "--snapshot", 1).report["snapshot_id"] == 1
    assert not table("tag", "first", "--snapshot", 1).report["committed"]
    assert "is on snapshot 1" in table("tag", "first", check=2).stderr
    for bad in ["../x", "main", "lakepact-iceberg-view"]:
        assert "invalid-argument" in table("tag", bad, check=2).stderr
    assert table("expire", "--keep", 1).report["snapshots_expired"] == [1, 2]
    assert [(tag["name"], tag["snapshot_id"]) for tag in table("tag").report["tags"]] == [
        ("first", 1)
    ]
    assert (table.pairs("first"), len(table.data_files())) == ([(1,)], 2)
    table("tag", "first", "--delete")
    table("expire")
    assert (table.pairs(), len(table.data_files())) == ([(3,)], 1)
    assert "first" not in table.view().refs()
    assert "no tag" in table("tag", "first", "--delete", check=2).stderr


@pytest.mark.parametrize("buckets", [-1, 2])
def test_a_key_table_goes_on_after_a_rollback_and_its_expiry(project, buckets):
    table = Table(project).create(
        "id BIGINT, v STRING",
        *["--primary-key", "id", "--option", f"bucket={buckets}", "--option", NO_DEADLINE],
    )
    table.write({"id": 1, "v": "a"}, {"id": 2, "v": "a"})
    second = table.write({"id": 1, "v": "b"})["snapshot_id"]
    table("tag", "good")
    table.write({"id": 2, "v": "c"}, {"id": 3, "v": "c"})
    table("delete", "--where", "id = 1")
    table("rollback", "--snapshot", second)
    assert table.pairs() == [(1, "b"), (2, "a")]

    table.write({"id": 2, "v": "d"}, {"id": 4, "v": "d"})
    table("compact", "--full")
    report = table("rollback", "--tag", "good").report
    assert report["snapshot_id"] == table.snapshots()[-1]
    assert report["files_restored"] > 0
    assert [tag["name"] for tag in table("tag").report["tags"]] == ["good"]
    table("tag", "good", "--delete")
    table("expire", "--keep", 1, "--orphans", "--older-than", "0s")
    assert table.pairs() == [(1, "b"), (2, "a")]
    table.write({"id": 1, "v": "e"}, {"id": 4, "v": "e"})
    assert table.pairs() == [(1, "e"), (2, "a"), (4, "e")]


def test_a_rollback_keeps_the_schema_and_can_be_rolled_back(project):
    table = overwritten(project, 2)
    table("alter", "--add-column", "note STRING")
    assert not table("rollback", "--snapshot", 2).report["committed"]
    table("rollback", "--snapshot", 1)
    assert table.pairs() == [(1, None)]
    table("rollback", "--snapshot", 2)
    assert (table.pairs(), table.snapshots()) == ([(2, None)], [1, 2, 3, 4])
    assert "snapshots 1 to 4" in table("rollback", "--snapshot", 9, check=2).stderr
    assert "--snapshot or --tag" in table("rollback", check=2).stderr


def test_a_dry_run_lists_what_expiry_then_deletes(project):
    table = overwritten(project, 4, NO_DEADLINE)
    before = tree(project.warehouse)
    planned = table("expire", "--keep", 2, "--dry-run").report
    assert tree(project.warehouse) == before
    done = table("expire", "--keep", 2).report
    gone = sorted(map(str, before.keys() - tree(project.warehouse).keys()))
    assert planned["files"] == done["files"] == gone
    assert any("/iceberg/" in path for path in gone)
    assert (table.snapshots(), len(table.data_files())) == ([3, 4], 2)
    view = table.view()
    history = [view.scan(snapshot_id=each.snapshot_id).to_arrow() for each in view.snapshots()]
    assert [rows.to_pylist() for rows in history] == [[{"id": 3}], [{"id": 4}]]
    # Expiry leaves no orphan behind.
    assert table("expire", "--orphans", "--older-than", "0s").report["files"] == []


def test_expiry_follows_the_options_and_spares_what_a_consumer_has_not_read(project):
    table = overwritten(project, 5, NO_DEADLINE, "snapshot.num-retained.min=1")
    assert table("expire").report["snapshots_expired"] == []
    assert table("expire", "--keep", 1, "--older-than", "1d").report["snapshots_expired"] == []
    table("alter", "--set", "snapshot.num-retained.max=4")
    assert table("expire").report["snapshots_expired"] == [1]
    table("alter", "--set", "snapshot.time-retained=0s", "--set", "snapshot.expire.limit=1")
    assert table("expire").report["snapshots_expired"] == [2]
    (table.root / "consumer").mkdir()
    (table.root / "consumer/consumer-flink").write_text('{"nextSnapshot": 3}')
    assert '"flink"' in table("expire").stderr
    assert table.snapshots() == [3, 4, 5]
    for flag, value in [("--keep", "0"), ("--older-than", "a week")]:
        assert flag in table("expire", flag, value, check=2).stderr


def test_expiry_spares_what_a_running_writer_may_need(project):
    table = overwritten(project, 2)
    (live, *_) = table.data_files()
    orphans = [live.with_name(f"data-{age}.parquet") for age in (10, 3600, 90000)]
    for orphan in [*orphans, table.root / "notes.txt"]:
        orphan.write_bytes(b"x")
        age = int(orphan.stem[5:] or 10**6)
        os.utime(orphan, (time.time() - age,) * 2)
    assert table("expire", "--orphans").report["files"] == [str(orphans[2])]
    result = table("expire", "--keep", 1, "--orphans", "--older-than", "0s")
    assert result.report["files"] == [str(orphans[1])]
    assert diagnostic_codes(result) == ["snapshot-held"]


def test_expiry_spares_a_branch(project):
    table = overwritten(project, 3, NO_DEADLINE)
    branch = table.root / "branch/branch-audit/snapshot"
    branch.mkdir(parents=True)
    shutil.copy(table.root / "snapshot/snapshot-1", branch)
    table("expire", "--keep", 1, "--orphans", "--older-than", "0s")
    assert len(table.data_files()) == 2
    lists = json.loads((branch / "snapshot-1").read_text())
    assert (table.root / "manifest" / lists["deltaManifestList"]).exists()


def test_an_interrupted_expiry_is_finished_by_the_next(project):
    table = overwritten(project, 3, NO_DEADLINE)
    oldest = min(table.data_files(), key=lambda file: file.stat().st_mtime_ns)
    # A folder with something in it cannot be deleted.
    oldest.unlink()
    (oldest / "obstacle").mkdir(parents=True)
    table("expire", "--keep", 1, check=2)
    assert (table.snapshots(), table.pairs()) == ([3], [(3,)])
    (oldest / "obstacle").rmdir()
    table("expire")
    assert len(table.data_files()) == 1
    assert table("expire", "--orphans", "--older-than", "0s").report["files"] == []


def test_a_run_id_outlives_its_snapshot_even_if_its_writer_died_early(project):
    table = overwritten(project, 0, NO_DEADLINE)
    table.write({"id": 1}, flags=["--run-id", "once"])
    (record,) = (table.root / "lakepact/runs").iterdir()
    table.write({"id": 2}, flags=OVERWRITE)
    table.write({"id": 3}, flags=OVERWRITE)
    record.rename(table.root / "lakepact/claims" / f"{record.stem}-1-0.json")
    table("expire", "--keep", 1)
    assert record.exists()
    assert not table.write({"id": 1}, flags=["--run-id", "once"])["committed"]
