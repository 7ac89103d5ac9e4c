"""`lakepact status`."""

import shutil

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import tree
from tests.support.receivers import ago, latency, promise, receiving, settings


def status(project, *flags, check=True, **options):
    arguments = ["--warehouse", project.warehouse, "--format", "json", *flags]
    report = lakepact("status", *arguments, check=check, **options).report
    return {each["table"]: each for each in report["tables"]}


def test_a_table_that_is_well(project):
    rows = [f"{ago(hours=5)},{n}" for n in (1, 2, 3, -4)]
    promise(project, latency("1d")).csv("at,n", *rows).run("--run-id", "r1")
    before = tree(project.warehouse)
    tables = status(project)
    assert list(tables) == ["default.t", "default.t_quarantine"]
    found = tables["default.t"]
    assert (found["well"], found["fresh"], found["quarantined_percent"]) == (True, True, 25)
    assert (found["last_run"]["run_id"], found["last_run"]["state"]) == ("r1", "committed")
    lines = lakepact("status", "--warehouse", project.warehouse).stdout.splitlines()
    assert lines[-2].split()[3:] == ["committed", "fresh", "25.0%", "0", "ok"]
    assert tree(project.warehouse) == before


@pytest.mark.parametrize("at", ["timestamp", "string", "date"])
@pytest.mark.parametrize(("limit", "fresh"), [("4d", True), ("2d", False)])
def test_freshness_is_judged_on_the_rows_without_the_contract(project, at, limit, fresh):
    rows = [f"{ago(days=days)[: 10 if at == 'date' else None]},1" for days in (400, 2.5)]
    promise(project, latency(limit), at=at).csv("at,n", *rows).run("--skip-rule", "sla:latency")
    project.contract.unlink()
    found = status(project, check=int(not fresh))["default.t"]
    assert found["fresh"] is fresh
    assert found["problems"] == (
        [] if fresh else ["the newest at is over 2 days old (sla:latency)"]
    )


def test_the_table_follows_its_contract(project):
    skip = ("--skip-rule", "sla:latency")
    promise(project, latency("1h")).csv("at,n", f"{ago(hours=5)},1").run(*skip)
    assert status(project, check=1)["default.t"]["fresh"] is False
    promise(project, latency("6h")).csv("at,n", f"{ago(hours=7)},2").run(*skip)
    assert status(project)["default.t"]["fresh"] is True
    promise(project).csv("at,n", f"{ago(hours=7)},3").run()
    assert status(project)["default.t"]["fresh"] is None


@pytest.mark.parametrize(("value", "unit", "fresh"), [(1, "d", True), (1, "ms", False)])
def test_a_level_without_a_column_is_judged_by_the_last_load(project, value, unit, fresh):
    promise(project, {"property": "frequency", "value": value, "unit": unit})
    project.csv("at,n", f"{ago(days=9)},1").run()
    assert status(project, check=int(not fresh))["default.t"]["fresh"] is fresh


def test_a_renamed_column_is_judged_by_the_last_load(project):
    promise(project, latency("1d")).csv("at,n", f"{ago(hours=5)},1").run()
    lakepact("table", "alter", "t", "--rename-column", "at=seen", "--warehouse", project.warehouse)
    assert status(project)["default.t"]["fresh"] is True


def test_lakelogics_levels(project):
    fields = [{"name": "at", "type": "timestamp"}]
    levels = {"freshness": {"field": "at", "threshold": "1h"}, "row_count": {"min_rows": 2}}
    contract = {"version": "1", "dataset": "t", "model": {"fields": fields}}
    project.contract.write_text(yaml.safe_dump(contract | {"service_levels": levels}))
    project.csv("at", ago(hours=5)).run()
    assert status(project, check=1)["default.t"]["problems"] == [
        "the newest at is over 1 hour old (sla:freshness)",
        "the last run missed sla:row_count",
    ]


@pytest.mark.parametrize("exists", [True, False])
def test_a_table_is_unwell_until_a_run_passes_again(project, exists):
    promise(project, quality=[{"id": "two", "metric": "rowCount", "mustBe": 2}])
    if exists:
        project.csv("at,n", ",1", ",2").run()
    project.csv("at,n", ",3").run(check=1)
    assert status(project, check=1)["default.t"]["problems"] == ["the last run was blocked (two)"]
    project.source.unlink()
    project.run(check=2)
    assert status(project, check=1)["default.t"]["problems"] == ["the last run failed (not-found)"]
    project.csv("at,n", ",4", ",5").run()
    assert status(project)["default.t"]["well"]


@pytest.mark.parametrize("damage", ["schema/schema-0", "snapshot/snapshot-1", "manifest/*"])
def test_a_damaged_table_is_one_line(project, damage):
    promise(project).csv("at,n", ",1").run()
    project.run("--table", "other.t")
    for path in (project.warehouse / "default.db/t").glob(damage):
        path.write_text("{")
    tables = status(project, check=1)
    assert "cannot be read (corrupt)" in tables["default.t"]["problems"][0]
    assert tables["other.t"]["well"]


def test_a_view_that_is_behind(project):
    report = promise(project).csv("at,n", ",1").run().report
    shutil.rmtree(report["iceberg_metadata"].removeprefix("file://").rpartition("/")[0])
    assert status(project, check=1)["default.t"]["views_behind"] == ["Iceberg"]
    lakepact("table", "publish", "t", "--warehouse", project.warehouse)
    assert status(project)["default.t"]["views_behind"] == []


def test_it_calls_the_webhook_once_if_asked_and_unwell(project):
    promise(project, latency("1d")).csv("at,n", f"{ago(hours=5)},1").run()
    with receiving() as hook:
        options = settings(project, LAKEPACT_WEBHOOK_URL=hook.url)
        status(project, "--notify", **options)
        for table in ("a.t", "b.t"):
            promise(project, latency("1h")).run("--table", table, "--skip-rule", "sla:latency")
        status(project, check=1, **options)
        assert hook.requests == []
        status(project, "--notify", check=1, **options)
        lakepact("status", "--warehouse", "gone", "--notify", check=2, **options)
    assert hook.texts[0].splitlines() == [
        f"lakepact: 2 tables of {project.warehouse} are unwell",
        "a.t: the newest at is over 1 hour old (sla:latency)",
        "b.t: the newest at is over 1 hour old (sla:latency)",
    ]
    assert [text.endswith("Errors: not-found") for text in hook.texts] == [False, True]


def test_notify_needs_a_webhook(project):
    told = lakepact("status", "--warehouse", project.folder, "--notify", check=2).stderr
    assert "LAKEPACT_WEBHOOK_URL" in told
