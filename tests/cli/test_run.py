"""Committing: the quarantine, the guards, run ids and failures."""

import gzip
import os
import pty
import resource
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cli import PROGRAM, ROOT, lakepact
from tests.support.project import accepted, column, quarantined, tree

ID = column("id", "integer", required=True)


@pytest.fixture
def days(project):
    """A table with one row in each of the partitions a and b."""
    project.define(ID, column("day", partitioned=True)).csv("id,day", "1,a", "2,b").run()
    return project


def ids(report):
    return [row["id"] for row in accepted(report)]


def test_the_demo_loads_into_the_default_warehouse(tmp_path):
    example = ROOT / "examples/orders"
    result = lakepact(
        *("run", "--contract", example / "orders.odcs.yaml", "--source", example / "orders.csv"),
        cwd=tmp_path,
    )
    assert "20 read, 16 accepted, 4 quarantined" in result.stdout
    assert (tmp_path / "warehouse/default.db/orders/snapshot/snapshot-1").exists()


def test_a_quarantined_row_says_what_it_was_where_and_why(project):
    project.define(ID, column("v", "integer", options={"minimum": 0}))
    project.file("in/a.csv", "id,v\n1,1\n").file(
        "in/b.csv.gz", gzip.compress(b"id,v\n2,2\nx,-01\n4\n")
    )
    source = str(project.source)
    project.source = project.folder / "in"
    report = project.run("--run-id", "r1").report
    origin = {"_source": source, "_run_id": "r1"}
    assert quarantined(report) == [
        {"id": "x", "v": "-01", "_errors": ["id.type", "v.minimum"], "_row": 2, **origin},
        {"id": "4", "v": None, "_errors": ["t.wellFormed"], "_row": 3, **origin},
    ]
    assert ids(report) == [1, 2]
    assert [report[f"rows_{kind}"] for kind in ("read", "accepted", "quarantined")] == [4, 2, 2]


def test_check_writes_nothing(project):
    project.define(ID).csv("id", "1", "x")
    before = tree(project.folder)
    report = project.check(check=1, cwd=project.folder).report
    assert (report["rows_quarantined"], report["committed"], report["table"]) == (1, False, None)
    assert tree(project.folder) == before


def test_a_disabled_view_covers_the_quarantine_too(project):
    project.define(ID).csv("id", "1").run("--option", "metadata.iceberg.storage=disabled")
    report = project.csv("id", "2", "x").run().report
    assert (report["committed"], report["published"]) == (True, False)
    assert report["iceberg_metadata"] is report["quarantine_iceberg_metadata"] is None
    assert not (project.warehouse / "iceberg").exists()


def test_overwrite_replaces_only_the_partitions_in_the_input(days):
    assert ids(days.csv("id,day", "3,b", "4,c").run("--strategy", "overwrite").report) == [1, 3, 4]


def test_an_empty_overwrite_clears_the_named_partition_only_when_allowed(days):
    flags = ("--strategy", "overwrite", "--partition", "day=a")
    assert "--allow-empty" in days.csv("id,day").run(*flags, check=1).stderr
    assert ids(days.run(*flags, "--allow-empty").report) == [2]


@pytest.mark.parametrize(
    ("rows", "flags", "code", "words"),
    [
        (["x,a"], [], 1, "no row was accepted"),
        (["3,a", "x,a"], ["--max-quarantined", "49"], 1, "50% of the rows"),
        (["3,a"] * 8 + ["x,a"], ["--strategy", "overwrite"], 1, "above the limit of 10%"),
        (["3,b"], ["--strategy", "overwrite", "--partition", "day=a"], 2, "partition"),
        (["3,a"], ["--table", "../x.y"], 2, "name"),
        (["3,a"], ["--source", "absent.csv"], 2, "absent.csv"),
    ],
)
def test_a_blocked_run_leaves_the_warehouse_as_it_was(days, rows, flags, code, words):
    before = tree(days.warehouse)
    assert words in days.csv("id,day", *rows).run(*flags, check=code).stderr
    assert tree(days.warehouse) == before


def test_the_limit_on_bad_rows_is_inclusive(days):
    assert days.csv("id,day", "3,a", "x,a").run("--max-quarantined", "50").report["committed"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bad.parquet", b"PAR1 not really PAR1"),
        ("cut.csv.gz", gzip.compress(b"id,day\n" + b"3,a\n" * 9999, mtime=0)[:-9]),
        ("cut.json", b'[{"id": 3, "day": "a"}, {"id": '),
    ],
)
def test_a_corrupt_file_gets_one_message(days, name, content):
    before = tree(days.warehouse)
    result = days.file(name, content).run(check=2)
    assert result.stderr.count("error[") == 1
    assert name in result.stderr
    assert tree(days.warehouse) == before


def test_json_that_never_has_a_required_key_is_an_error(project):
    project.define(ID, column("v")).jsonl({"v": "a"}, {"v": "b"})
    assert 'required column "id" is absent' in project.run(check=1).stderr


def test_a_full_disk_gets_one_message(days):
    before = tree(days.warehouse)
    days.csv("id,day", *(f"{i * 7919},a" for i in range(50_000)))
    result = days.run(
        check=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
    )
    assert result.stderr.count("error[") == 1
    assert "free some disk space" in result.stderr
    assert tree(days.warehouse) == before


def test_repeating_a_run_id_changes_nothing(project):
    first = project.define(ID).csv("id", "1", "x").run("--run-id", "monday").report
    before = tree(project.warehouse)
    again = project.file("renamed.csv", "id\n1\nx\n").run("--run-id", "monday").report
    costs = {key: again[key] for key in ("started_at", "duration_ms", "bytes_read")}
    assert again == first | costs | {
        "committed": False,
        "already_committed": True,
        "bytes_written": 0,
    }
    assert "other input" in project.csv("id", "2", "x").run("--run-id", "monday", check=2).stderr
    assert tree(project.warehouse) == before


def test_a_run_that_got_only_as_far_as_the_quarantine_is_finished_once(project):
    project.define(ID).csv("id", "1", "-2", "x").run("--run-id", "r")
    shutil.rmtree(project.warehouse / "default.db/t")
    shutil.rmtree(project.warehouse / "iceberg")

    project.define(column("id", "integer", required=True, options={"minimum": 0}))
    assert "rejects other rows" in project.run("--run-id", "r", check=2).stderr
    report = project.define(ID).run("--run-id", "r").report
    assert (ids(report), len(quarantined(report))) == ([-2, 1], 1)


def test_racing_runs_each_commit_once(project):
    project.define(ID).csv("id", "1", "x")
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda name: project.run("--run-id", name), "aabbcd"))
    assert sum(result.report["committed"] for result in results) == 4
    report = project.run("--run-id", "a").report
    assert len(accepted(report)) == len(quarantined(report)) == 4


def test_a_view_that_cannot_be_written_exits_3_and_is_caught_up(project):
    first = project.define(ID).csv("id", "1").run().report
    obstacle = project.warehouse / "iceberg/default/t/metadata/version-hint.text"
    obstacle.unlink()
    obstacle.mkdir()
    result = project.csv("id", "2").run("--run-id", "r", check=3)
    assert (result.report["committed"], result.report["published"]) == (True, False)
    assert "the rows are committed" in result.stderr
    obstacle.rmdir()
    report = project.run("--run-id", "r").report
    assert (ids(first), ids(report), report["published"]) == ([1], [1, 2], True)


def test_an_interrupt_leaves_nothing_behind(project):
    slow = {"type": "sql", "query": "length(repeat(id::VARCHAR, 500)) > 0"}
    project.define(ID, quality=[slow]).parquet(id=range(6_000_000))
    command = [PROGRAM, *project.arguments("run"), "--memory-limit", "64MiB"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not project.warehouse.exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert "nothing was committed" in process.stderr.read()
    assert process.returncode == 130
    assert not project.warehouse.exists()


def test_progress_shows_on_a_terminal_and_stays_out_of_the_result(project):
    project.define(ID).csv("id", "1")
    terminal, child = pty.openpty()
    command = [PROGRAM, *project.arguments("check")]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=child, check=True)
    assert b"Checking [" in os.read(terminal, 4096)
    assert b"Checking" not in done.stdout
    os.close(terminal)
    os.close(child)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["chekc"], 'did you mean "check"'),
        (["run", "--contrat", "c.yaml"], 'did you mean "--contract"'),
        (["check"], "--contract is required"),
        (["check", "--contract", "absent.yaml"], "absent.yaml does not exist"),
        (["check", "--contract", "c.yaml", "--format", "jsno"], 'did you mean "json"'),
    ],
)
def test_bad_arguments_are_explained(arguments, words):
    result = lakepact(*arguments, check=2)
    assert words in result.stderr
    assert result.stdout == ""
