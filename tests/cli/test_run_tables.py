"""`NAME$runs` and `NAME$rules`, and the runs that commit nothing."""

import json
import shutil

import pytest

from tests.support.cli import lakepact
from tests.support.decoding import traces
from tests.support.landing import Shop
from tests.support.project import column, has_only_attempts

STRICT = ("--max-quarantined", "0")


def query(shop, sql, **options):
    result = lakepact("query", sql, "--warehouse", shop.warehouse, "--format", "jsonl", **options)
    return result.stderr or [
        tuple(json.loads(each).values()) for each in result.stdout.splitlines()
    ]


def runs(shop, columns="state", name="t"):
    return query(shop, f"SELECT {columns} FROM {name}$runs ORDER BY ended_at")


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path).allow(9).drop("1.csv", "1,a,1", "2,a,10")


def test_a_committed_run_has_what_its_report_said(shop):
    report = shop.run("--run-id", "r1").report
    assert runs(shop, "run_id, state, snapshot_id, contract, contract_version, errors") == [
        ("r1", "committed", 1, "test", "1.0.0", None)
    ]
    counts = ["rows_read", "rows_accepted", "rows_quarantined", "bytes_read", "bytes_written"]
    assert runs(shop, ", ".join(counts)) == [tuple(report[each] for each in counts)]
    ((duration, span),) = runs(shop, "duration_ms, epoch_ms(ended_at) - epoch_ms(started_at)")
    assert 0 <= duration == span <= report["duration_ms"]
    assert query(shop, "SELECT rule, status FROM t$rules") == [
        (each["name"], each["status"]) for each in report["rules"]
    ]
    failed = "SELECT run_id, value, unit, quarantines FROM t$rules WHERE status = 'failed'"
    assert query(shop, failed) == [("r1", 1, "rows", True)]


def test_a_blocked_first_run_makes_no_table_and_leaves_its_id_free(shop):
    shop.run("--run-id", "r1", *STRICT, check=1)
    assert runs(shop, "run_id, state, rows_quarantined, rules_failed, snapshot_id, errors") == [
        ("r1", "blocked", 1, 1, None, "run-blocked")
    ]
    assert query(shop, "SELECT count(*) FROM T$RULES WHERE status = 'failed'") == [(1,)]
    assert "there is no table" in query(shop, "FROM t", check=2)
    assert has_only_attempts(shop.warehouse)
    assert shop.run("--run-id", "r1").report["committed"]
    assert runs(shop, "run_id, state") == [("r1", "blocked"), ("r1", "committed")]


def test_only_the_first_idle_run_after_trouble_is_recorded(shop):
    shop.load()
    shop.load()
    shutil.rmtree(shop.source)
    shop.load(check=2)
    shop.source.mkdir()
    shop.load()
    shop.load()
    assert runs(shop, "state, rows_read, errors") == [
        ("committed", 2, None),
        ("failed", None, "not-found"),
        ("idle", None, None),
    ]


def test_a_run_that_the_table_refuses_at_once_is_recorded(shop):
    shop.run()
    shop.run("--option", "write-onyl=true", "--strategy", "merge", check=2)
    assert runs(shop) == [("committed",), ("failed",)]


def test_a_broken_contract_is_recorded_with_its_table_if_that_exists(shop):
    sound = shop.contract.read_text()
    shop.contract.write_text(sound.replace("integer", "intger"))
    shop.run(check=1)
    assert not shop.warehouse.exists()
    shop.allow(9).run()
    shop.contract.write_text(sound.replace("integer", "intger"))
    shop.run(check=1)
    shop.contract.write_text("schema: [")
    shop.run("--table", "t", check=1)
    assert runs(shop) == [("committed",), ("blocked",), ("blocked",)]


def test_dry_runs_and_checks_record_nothing(shop):
    shop.run("--dry-run", *STRICT, check=1)
    shop.check(check=1)
    assert not shop.warehouse.exists()


def test_a_blocked_run_keeps_no_value_and_no_path(tmp_path):
    youngest = {"type": "sql", "name": "last", "query": "SELECT max(id) FROM ${table}", "mustBe": 0}
    shop = Shop(tmp_path).define(
        column("id", "integer"), column("email", unique=True), quality=[youngest]
    )
    shop.put("bob@example.com.csv", "id,email\n70719,ann@x.org\nzz913,ann@x.org\n")
    shop.run(*STRICT, check=1)
    assert query(shop, "SELECT status, value FROM t$rules WHERE rule LIKE '%last'") == [
        ("failed", None)
    ]
    (path,) = shop.warehouse.rglob("*.attempt")
    assert '"rules"' in path.read_text()
    assert traces(shop.warehouse, "ann@", "bob@", "zz913", ":70719", str(tmp_path)) == []


def test_retries_are_packed_into_few_files(shop):
    for _ in range(18):
        shop.load(*STRICT, check=1)
    assert runs(shop) == [("blocked",)] * 18
    assert len(list(shop.warehouse.glob("default.db/t/lakepact/attempts/*"))) == 4


def test_a_write_is_a_run_without_counts_and_a_rollback_is_none(shop):
    shop.run()
    shop.give("3,a,1").write()
    shop.table("rollback", "--snapshot", 1)
    assert runs(shop, "snapshot_id, rows_read, contract") == [(1, 2, "test"), (2, None, None)]


def test_blocked_runs_follow_a_rename_and_end_with_a_drop(shop):
    shop.run(*STRICT, check=1)
    shop.run()
    shop.run("--table", "u", *STRICT, check=1)
    shop.table("rename", "u")
    assert runs(shop, name="u") == [("blocked",), ("committed",)]
    shop.table("drop", "--yes", name="u")
    assert "there is no table" in query(shop, "FROM u$runs", check=2)


def test_a_name_with_only_blocked_runs_can_be_dropped_or_copied_to(shop):
    for name in ("u", "v"):
        shop.run("--table", name, *STRICT, check=1)
    assert shop.table("drop", "--yes", name="u").report["dropped"]
    assert not (shop.warehouse / "default.db/u").exists()
    shop.run()
    shop.table("copy", "v")
    assert shop.ids("v") == [1]


@pytest.mark.parametrize(
    ("sql", "words"),
    [("FROM t$files", "t$runs and t$rules"), ("FROM t$runs AT (VERSION => 1)", "no versions")],
)
def test_what_is_refused(shop, sql, words):
    shop.run()
    assert words in query(shop, sql, check=2)
