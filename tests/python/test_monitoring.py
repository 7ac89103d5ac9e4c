"""Costs, events, the webhook and `status` from Python, on a cluster and while following."""

import threading
from datetime import UTC, datetime, timedelta

import lakepact
import pyarrow as pa
import pytest

from tests.python.cluster import Cluster
from tests.support.receivers import ago, latency, promise, receiving


@pytest.fixture
def server(project, monkeypatch):
    """It is both the lineage server and the webhook."""
    with receiving() as receiver:
        monkeypatch.setenv("HOME", str(project.folder))
        monkeypatch.delenv("OPENLINEAGE_DISABLED")
        monkeypatch.setenv("OPENLINEAGE_URL", receiver.url)
        monkeypatch.setenv("LAKEPACT_WEBHOOK_URL", receiver.url)
        yield receiver


def events(server):
    return [body for body in server.bodies if "eventType" in body]


def alerts(server):
    return [body["text"].splitlines()[0] for body in server.bodies if "text" in body]


@pytest.mark.parametrize("on_cluster", [False, True])
def test_a_run_has_its_costs_and_sends_its_events(project, server, on_cluster):
    run = Cluster().execute if on_cluster else lakepact.run
    promise(project, latency("1h")).csv("at,n", f"{ago(minutes=5)},1")
    report = run(project.contract, project.source)
    assert timedelta() <= datetime.now(UTC) - report.started_at < timedelta(hours=1)
    assert report.bytes_read == project.source.stat().st_size
    (file,) = project.warehouse.rglob("*.parquet")
    assert report.bytes_written == file.stat().st_size
    assert not run(project.contract, project.csv("at,n", f"{ago(days=1)},2").source).passed

    assert [each["eventType"] for each in events(server)] == ["START", "COMPLETE", "START", "FAIL"]
    assert list(events(server)[1]["outputs"][0]["facets"]["columnLineage"]["fields"]) == ["at", "n"]
    assert alerts(server) == ["lakepact: The load of default.t was blocked"]


@pytest.mark.parametrize("on_cluster", [False, True])
def test_rows_in_memory_are_named_so(project, server, on_cluster):
    rows = pa.table({"at": [ago(days=1)], "n": [1]})
    run = Cluster(rows.to_batches()).execute if on_cluster else lakepact.run
    assert run(promise(project).contract, rows).bytes_read == 0
    assert events(server)[1]["inputs"][0]["namespace"] == "inmemory://"


def test_a_contract_that_cannot_be_read(project, server):
    with pytest.raises(lakepact.Error):
        lakepact.run("gone.yaml", "data.csv", dry_run=True)
    assert server.requests == []
    with pytest.raises(lakepact.Error):
        lakepact.run("gone.yaml", "data.csv")
    assert alerts(server) == ["lakepact: The load of gone.yaml could not run"]


def test_a_follower_tells_of_each_commit_and_once_of_a_lasting_trouble(project, server):
    project.contract.write_text(
        "{version: '1', dataset: t, model: {fields: [{name: n, type: long}]},"
        " service_levels: {row_count: {min_rows: 5}}}"
    )
    project.file("in/0.csv", "n\n0\n")
    stop = threading.Event()
    for report in lakepact.follow(project.contract, "in", interval="10ms", stop=stop):
        if report.snapshot_id == 3:
            stop.set()
        else:
            project.file("next", "n\n" + f"{report.snapshot_id}\n")
            project.source.rename(f"in/{report.snapshot_id}.csv")
    assert [each["eventType"] for each in events(server)] == ["START", "COMPLETE"] * 3
    assert alerts(server) == ["lakepact: The load of default.t missed a service level"]


def test_a_follower_tells_once_of_a_source_that_stays_away(project, server):
    promise(project).file("in/0.csv", "at,n\n,0\n")
    stop = server.alerted
    for _ in lakepact.follow(project.contract, "in", interval="10ms", stop=stop):
        project.source.parent.rename("away")
    assert alerts(server) == ["lakepact: The load of default.t could not run"]
    assert [each["eventType"] for each in events(server)] == ["START", "COMPLETE", "START", "FAIL"]


def test_status(project, server):
    promise(project, latency("1h")).csv("at,n", f"{ago(hours=5)},1")
    lakepact.run(project.contract, project.source, skip_rules=["sla:latency"], run_id="r1")
    status = lakepact.status(notify=True)
    (table,) = status.tables
    assert (status.well, table.table, table.fresh) == (False, "default.t", False)
    assert (table.last_run.run_id, table.last_run.ended_at.tzinfo) == ("r1", UTC)
    assert "stale" in str(status)
    assert alerts(server) == [f"lakepact: 1 table of {project.warehouse} is unwell"]
