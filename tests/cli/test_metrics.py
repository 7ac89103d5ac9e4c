"""Prometheus metrics, as its own client parses them."""

import http.client
import socket
import time
from contextlib import ExitStack, closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.follower import Follower, samples
from tests.support.landing import Shop, rows
from tests.support.project import column
from tests.support.tables import diagnostic_codes

LAST_COMMIT = "last_commit_timestamp_seconds", None
LAG = "lag_seconds", None
SUCCESS = "last_run_success", None


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path).allow(100)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "orders.prom"


def scrape(port, path="/metrics"):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("GET", path)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def test_each_run_counts_on_from_the_file(shop, file):
    def load(**options):
        shop.load("--metrics-file", file, **options)
        return samples(file.read_text())

    start = time.time()
    shop.drop("1.csv", "1,hush,1", "2,hush,101").age("1.csv", 1000)
    first = load()
    assert 1000 <= first[LAG] <= 1001 + time.time() - start
    assert start - 1 <= first[LAST_COMMIT] <= time.time()
    shop.drop("2.csv", "3,hush,1", "4,hush,101", "5,hush,101")
    second = load()
    idle = load()
    assert (idle[LAG], idle[SUCCESS], idle[LAST_COMMIT]) == (0, 1, second[LAST_COMMIT])
    shop.drop("3.csv", *rows("hush", range(20), 101))
    blocked = load(check=1)
    assert (blocked[SUCCESS], blocked[LAST_COMMIT]) == (0, second[LAST_COMMIT])
    # This run stops before it knows its table.
    shop.contract.write_text("kind: [")
    load(check=1)
    shop.allow(100).source = shop.folder / "nowhere"
    assert {key: value for key, value in load(check=2).items() if "total" in key[0] and value} == {
        ("runs_total", "committed"): 2,
        ("runs_total", "blocked"): 2,
        ("runs_total", "failed"): 1,
        ("rows_read_total", None): 5,
        ("rows_accepted_total", None): 2,
        ("rows_quarantined_total", None): 3,
        ("rule_failures_total", "amount.maximum"): 3,
        ("rule_failed_rows_total", "amount.maximum"): 3,
    }
    assert "hush" not in file.read_text()


def test_a_new_file_has_the_time_of_an_earlier_commit_and_a_dry_run_leaves_it(shop, file):
    start = time.time()
    shop.drop("1.csv", "1,a,1").load("--dry-run", "--metrics-file", file)
    assert not file.exists()
    shop.load()
    end = time.time()
    shop.load("--metrics-file", file)
    assert start - 1 <= samples(file.read_text())[LAST_COMMIT] <= end


def test_labels_are_escaped(shop, file):
    name = 'a"b\\c} 1,é'
    shop.define(column(name, required=True), column("id")).jsonl(
        {name: None, "id": "1"}, {name: "x"}
    )
    for run_id in "12":
        shop.run("--metrics-file", file, "--run-id", run_id)
    families = {each.name: each for each in text_string_to_metric_families(file.read_text())}
    (failed,) = (each for each in families["lakepact_rule_failed_rows"].samples if each.value)
    labels = {"contract": "test", "asset": "t", "table": "default.t", "rule": f"{name}.required"}
    assert (failed.labels, failed.value) == (labels, 2)


@pytest.mark.parametrize("name", ["contract.odcs.yaml", "in", "in/1.csv/orders.prom"])
def test_a_file_that_cannot_be_written_fails_no_run(shop, name):
    before = shop.contract.read_text()
    result = shop.drop("1.csv", "1,a,1").load("--metrics-file", shop.folder / name)
    assert result.report["committed"]
    assert "no-metrics" in diagnostic_codes(result)
    assert shop.contract.read_text() == before


def test_a_follower_serves_them_whatever_other_clients_do(shop, file):
    shop.drop("1.csv", "1,a,1")
    flags = ["--metrics-port", "0", "--metrics-file", file]
    with Follower([*shop.arguments("run"), *flags]) as follower, ExitStack() as stalled:
        port = int(follower.says(r"http://127\.0\.0\.1:(\d+)/metrics")[1])
        for _ in range(20):
            client = stalled.enter_context(socket.create_connection(("127.0.0.1", port)))
            client.sendall(b"GET /met")
        shop.drop("2.csv", "2,a,1")
        follower.has_read(2)
        status, text = scrape(port)
        assert (status, samples(text)["rows_accepted_total", None]) == (200, 2)
        assert samples(file.read_text())["rows_accepted_total", None] == 2
        assert scrape(port, "/other")[0] == 404
        # The lag of a file that is stuck grows from one scrape to the next.
        with (shop.source / "3.csv").open("w") as half:
            print("id,day,amount\n3,a", end="", file=half, flush=True)
            shop.age("3.csv", 1000)
            follower.until(lambda: samples(scrape(port)[1])[LAG] > 1000)
            follower.stop()


def test_a_port_that_is_taken_stops_no_follower(shop):
    taken = socket.create_server(("127.0.0.1", 0))
    port = taken.getsockname()[1]
    arguments = [*shop.drop("1.csv", "1,a,1").arguments("run"), "--metrics-port", port]
    with taken, Follower(arguments) as follower:
        follower.has_read(1)
        follower.says(r"warning\[no-metrics\]")
        taken.close()

        def is_served():
            try:
                return scrape(port)[0] == 200
            except ConnectionError:
                return False

        follower.until(is_served)
