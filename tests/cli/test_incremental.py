"""Runs that take only what is new, and replays of quarantined rows."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cli import lakepact
from tests.support.project import Project, accepted, column, quarantined
from tests.support.tables import NO_DEADLINE

INCREMENTAL = ("--load-mode", "incremental")


class Landing(Project):
    def allow(self, maximum, **key):
        return self.define(column("id", "integer", options={"maximum": maximum}, **key))

    def drop(self, name, *ids):
        self.file(f"in/{name}", "".join(f"{line}\n" for line in ["id", *ids]))
        self.source = self.folder / "in"
        return self

    def load(self, *flags, **options):
        return self.run(*INCREMENTAL, *flags, **options)

    def replay(self, *flags, **options):
        place = ["--contract", self.contract, "--warehouse", self.warehouse]
        return lakepact("run", *place, "--replay", "--format", "json", *flags, **options)

    def table(self, command, *flags, name="t"):
        return lakepact("table", command, name, *flags, "--warehouse", self.warehouse)

    def ids(self, name="t"):
        query = ["query", f"SELECT id FROM {name}", "--warehouse", self.warehouse]
        lines = lakepact(*query, "--format", "jsonl").stdout.splitlines()
        return sorted(int(json.loads(line)["id"]) for line in lines)


@pytest.fixture
def landing(tmp_path):
    return Landing(tmp_path).allow(99)


def test_each_file_is_loaded_once_even_after_expiry(landing):
    landing.drop("a.csv", 1, 2).run("--option", NO_DEADLINE)
    assert landing.drop("b.csv", 3).load().report["rows_read"] == 1
    assert landing.drop("c.csv", 3).load().report["rows_read"] == 1
    landing.table("expire", "--keep", "1")
    assert not (landing.warehouse / "default.db/t/snapshot/snapshot-1").exists()
    os.utime(landing.source / "a.csv", (1, 1))
    result = landing.drop("notes.txt").load()
    assert (result.report["passed"], result.report["committed"]) == (True, False)
    assert "nothing new" in result.stderr
    assert [row["id"] for row in accepted(result.report)] == [1, 2, 3, 3]


def test_an_empty_or_moved_folder_has_nothing_new(landing):
    landing.drop("a.csv", 1).load()
    moved = landing.source.rename(landing.folder / "moved")
    landing.source.mkdir()
    assert not landing.load().report["committed"]
    landing.source = moved
    assert not landing.load().report["committed"]
    landing.source = landing.folder / "absent"
    landing.load(check=2)


def test_the_contract_can_ask_for_it(landing):
    source = {"path": "in", "load_mode": "incremental", "empty_behavior": "fail"}
    model = {"fields": [{"name": "id", "type": "integer"}]}
    contract = {"version": "1.0", "dataset": "t", "source": source, "model": model}
    landing.drop("a.csv", 1).contract.write_text(json.dumps(contract))
    landing.run()
    assert "nothing new" in landing.run(check=1).stderr
    assert landing.run("--load-mode", "full").report["already_committed"]


def test_a_changed_file_is_merged_again_but_not_appended_again(landing):
    landing.drop("a.csv", 1).load()
    assert "a.csv has changed" in landing.drop("a.csv", 2, 1).load(check=1).stderr
    assert landing.ids() == [1]
    landing.allow(99, primaryKey=True).load("--table", "k")
    landing.drop("a.csv", 1, 2, 3).load("--table", "k")
    assert landing.ids("k") == [1, 2, 3]


def test_a_rollback_makes_files_due_again_until_it_is_undone(landing):
    landing.drop("a.csv", 1).load()
    landing.drop("b.csv", 2).load()
    landing.table("rollback", "--snapshot", "1")
    landing.table("rollback", "--snapshot", "2")
    assert not landing.load().report["committed"]
    landing.table("rollback", "--snapshot", "1")
    assert landing.load().report["rows_read"] == 1
    assert landing.ids() == [1, 2]


def test_a_repeated_run_id_ignores_later_files(landing):
    landing.drop("a.csv", 1).load("--run-id", "r")
    assert landing.drop("b.csv", 2).load("--run-id", "r").report["already_committed"]
    assert landing.ids() == [1]


def test_racing_runs_load_no_file_twice(landing):
    landing.drop("a.csv", 1, 100).drop("b.csv", 2)
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: landing.load().report, range(4)))
    assert sum(report["committed"] for report in results) == 1
    assert (landing.ids(), landing.ids("t_quarantine")) == ([1, 2], [100])


def test_a_run_yields_to_one_that_took_its_file_meanwhile(landing):
    landing.drop("a.csv", 1)
    reader, writer = os.pipe()
    with ThreadPoolExecutor() as pool, os.fdopen(reader) as stdin:
        with os.fdopen(writer, "wb") as pipe:
            slow = pool.submit(landing.load, "--source", "-", stdin=stdin, check=2)
            # More than a pipe holds: the run has read the table's history once this returns.
            pipe.write(b"id\n" + b"2\n" * 200_000)
            pipe.flush()
            landing.load()
        assert "has just loaded some of the same input" in slow.result().stderr
    assert landing.ids() == [1]


@pytest.mark.parametrize("as_iceberg", [False, True])
def test_silver_takes_what_bronze_gained_across_a_compaction(landing, as_iceberg):
    def feed(name, *ids):
        report = landing.drop(name, *ids).load("--table", "bronze").report
        return report["iceberg_metadata"] if as_iceberg else "table:bronze"

    def promote(source, *flags, **options):
        landing.source = source
        return landing.load(*flags, **options)

    promote(feed("a.csv", 1))
    feed("b.csv", 2)
    landing.table("compact", "--full", name="bronze")
    source = feed("c.csv", 3)
    assert promote(source).report["rows_read"] == 2
    assert not promote(source).report["committed"]
    assert landing.ids() == [1, 2, 3]

    landing.table("delete", "--where", "id = 1", name="bronze")
    source = feed("d.csv", 4)
    assert promote(source).report["rows_read"] == 1
    landing.run("--strategy", "overwrite")
    assert landing.ids() == [2, 3, 4]


def test_a_replay_loads_each_row_once_as_the_contract_loosens(landing):
    landing.allow(5).drop("a.csv", 1, 10, 2, 20, "3,3").drop("b.csv", 11).run()
    assert "no row was accepted" in landing.replay(check=1).stderr
    report = landing.allow(15).replay().report
    assert (report["rows_read"], report["rows_accepted"]) == (4, 2)
    again = [row["_row"] for row in quarantined(report) if row["_run_id"] == report["run_id"]]
    assert again == [4, 5]
    assert landing.allow(25).replay("--run-id", "r").report["rows_read"] == 2
    assert landing.replay("--run-id", "r").report["already_committed"]
    assert landing.replay(check=1).report["rows_read"] == 1
    assert not landing.load().report["committed"]
    assert landing.ids() == [1, 2, 10, 11, 20]


def test_a_replay_reads_the_real_value_and_not_the_masked_one(landing):
    def define(pattern):
        email = column("email", classification="PII", options={"pattern": pattern})
        return landing.define(column("id", "integer"), email)

    first = define("^a@").csv("id,email", "1,a@x", "2,b@x").run().report
    assert quarantined(first)[0]["email"] == "***REDACTED***"
    assert define("^[ab]@").replay().report["rows_accepted"] == 1
    assert "no quarantined row" in landing.replay().stderr


def test_a_replay_refuses_a_changed_file_and_follows_a_moved_one(landing):
    landing.allow(5).drop("a.csv", 1, 10).run()
    assert "a.csv has changed" in landing.allow(99).drop("a.csv", 1, 11).replay(check=1).stderr
    archive = landing.drop("a.csv", 1, 10).source.rename(landing.folder / "archive")
    assert "moved or removed" in landing.replay(check=1).stderr
    landing.replay("--source", archive)
    assert not landing.replay().report["committed"]
    assert landing.ids() == [1, 10]


def test_a_replay_skips_rows_that_a_later_run_loaded(landing):
    landing.allow(5).drop("a.csv", 1, 10).run()
    landing.allow(99).run("--strategy", "overwrite")
    assert not landing.replay().report["committed"]
    assert landing.ids() == [1, 10]


def test_a_replay_finds_rows_in_a_table_that_was_compacted(landing):
    landing.drop("a.csv", 1, 10).load("--table", "bronze")
    landing.drop("b.csv", 2, 20).load("--table", "bronze")
    landing.source = "table:bronze"
    landing.allow(5).run()
    landing.table("compact", "--full", name="bronze")
    landing.allow(99).replay()
    assert landing.ids() == [1, 2, 10, 20]
