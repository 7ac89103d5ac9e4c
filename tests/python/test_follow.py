"""`lakepact.follow`."""

import logging
import threading
from datetime import timedelta

import lakepact
import pytest

from tests.python.scripts import python
from tests.support.follower import samples
from tests.support.landing import Shop, rows


@pytest.fixture
def shop(project):
    return Shop(project.folder).allow(100).drop("1.csv", "1,a,1", "2,a,101")


def test_it_yields_each_commit_and_raises_when_it_is_blocked(shop):
    commits = lakepact.follow(
        shop.contract, "in", interval=timedelta(milliseconds=20), metrics_file="orders.prom"
    )
    first = next(commits)
    assert (first.snapshot_id, first.rows_accepted, first.rows_quarantined) == (1, 1, 1)
    shop.drop("2.csv", "3,a,1")
    assert next(commits).snapshot_id == 2
    shop.drop("3.csv", *rows("a", range(20), 101))
    with pytest.raises(lakepact.Error, match="no row was accepted") as raised:
        next(commits)
    assert raised.value.exit_code == 1
    assert samples((shop.folder / "orders.prom").read_text())["runs_total", "committed"] == 2


def test_another_thread_stops_it(shop, caplog):
    caplog.set_level(logging.INFO, "lakepact")
    stop, seen = threading.Event(), []
    for report in lakepact.follow(shop.contract, "in", interval="1h", metrics_port=0, stop=stop):
        seen.append(report.rows_read)
        threading.Thread(target=stop.set).start()
    assert seen == [2]
    assert "the metrics are at http://127.0.0.1:" in caplog.text


def test_ctrl_c_ends_it(shop):
    script = """
import os, signal, threading
import lakepact
try:
    for report in lakepact.follow("contract.odcs.yaml", "in", interval="20ms"):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
except KeyboardInterrupt:
    print("interrupted")
"""
    assert python(script, shop.folder) == "interrupted\n"
    assert shop.ids() == [1]


def test_what_cannot_be_followed_raises(shop):
    with pytest.raises(lakepact.Error, match="--run-id exclude"):
        lakepact.follow(shop.contract, "in", run_id="a")
    with pytest.raises(lakepact.Error, match="does not exist") as raised:
        next(lakepact.follow(shop.contract, "nowhere"))
    assert raised.value.exit_code == 2


def test_one_run_keeps_metrics(shop):
    lakepact.run(shop.contract, "in", metrics_file=shop.folder / "orders.prom")
    assert samples((shop.folder / "orders.prom").read_text())["rows_read_total", None] == 2
