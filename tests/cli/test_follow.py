"""`run --follow`."""

import os
import re
import signal
from datetime import UTC, datetime

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.follower import Follower
from tests.support.http_server import serve
from tests.support.landing import Shop, rows
from tests.support.project import column, has_only_attempts, tree
from tests.support.queries import rows as select
from tests.support.rest_catalog import Catalog
from tests.support.stores import S3, refusal, serving

EMPTY = "is empty so far"
HEADER = "id,day,amount\n"


class Landing(Shop):
    def arrive(self, name, *lines):
        """The file appears whole."""
        upload = self.folder / "upload"
        upload.write_text(HEADER + "".join(f"{line}\n" for line in lines))
        upload.rename(self.folder / "in" / name)
        return self

    def follow(self, *flags, **options):
        return Follower([*self.arguments("run"), *flags], **options)

    def amend(self, **keys):
        self.contract.write_text(yaml.safe_dump(yaml.safe_load(self.contract.read_text()) | keys))


@pytest.fixture
def shop(tmp_path):
    shop = Landing(tmp_path).allow(100)
    shop.source = tmp_path / "in"
    shop.source.mkdir()
    return shop


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["TERM", "INT"])
def test_it_loads_what_arrives_and_goes_on_after_a_stop(shop, number):
    with shop.follow() as follower:
        follower.says(EMPTY)
        assert not shop.warehouse.exists()
        shop.arrive("1.csv", "1,a,1", "2,a,101")
        follower.has_read(2)
        shop.arrive("2.csv", "3,a,1")
        follower.has_read(3)
        follower.stop(number=number)
        first, second = follower.lines
    assert (first["rows_accepted"], first["rows_quarantined"]) == (1, 1)
    assert first["failed_rules"] == ["amount.maximum"]
    assert (second["table"], second["snapshot_id"], second["published"]) == ("default.t", 2, True)
    with shop.arrive("3.csv", "4,a,1").follow(form="text") as follower:
        line = follower.until(lambda: follower.stdout)
        follower.stop()
    assert re.fullmatch(r"\S+Z default.t snapshot 3: 1 row read, 1 accepted, 0 quar.*\n", line)
    assert shop.ids() == [1, 3, 4]


def test_an_idle_follower_writes_nothing_and_sends_no_event(shop):
    store, listings, events = S3({"in/1.csv": f"{HEADER}1,a,1\n".encode()}), [], []

    def answer(request):
        listings.append(request)
        return store(request)

    shop.source = "s3://bucket/in"
    with serving(answer) as env, serve(events.append) as port:
        shop.load(env=env)
        before = tree(shop.warehouse)
        with shop.follow(env=env | {"OPENLINEAGE_URL": f"http://127.0.0.1:{port}"}) as follower:
            enough = len(listings) + 100
            follower.until(lambda: len(listings) > enough)
            follower.stop()
            assert follower.stdout + follower.stderr == ""
    assert tree(shop.warehouse) == before
    assert events == []


def test_enough_input_is_committed_before_the_interval_has_passed(shop):
    with shop.arrive("1.csv", "1,a,1").follow("--commit-size", "1KiB", interval="1h") as follower:
        follower.has_read(1)
        shop.arrive("2.csv", "2,a,1").arrive("3.csv", *rows("a", range(3, 303)))
        follower.has_read(302)
        assert [line["rows_read"] for line in follower.lines] == [1, 301]


@pytest.mark.parametrize("order", ["names", "times"])
def test_a_backlog_is_taken_in_bounded_commits_and_in_order(shop, order):
    shop.allow(100, keyed=True)
    for number in range(1, 6):
        shop.arrive(f"{number}.csv", f"1,a,{number}").age(f"{number}.csv", 100 * number)
    with shop.follow("--commit-size", "40", "--file-order", order, interval="1h") as follower:
        follower.has_read(5)
        assert [line["rows_read"] for line in follower.lines] == [2, 2, 1]
    assert shop.values("amount") == [5 if order == "names" else 1]


def test_half_a_file_waits_for_as_long_as_its_writer_has_it_open(shop):
    with (shop.source / "1.csv").open("w") as file:
        print(HEADER + "1,a,1\n2,a,5", end="", file=file, flush=True)
        shop.age("1.csv").arrive("2.csv", "3,a,1")
        with shop.follow() as follower:
            follower.says("still being written")
            assert follower.lines == []
            print("5", file=file, flush=True)
            follower.has_read(3)
            print("4,a,1", file=file, flush=True)
            follower.has_read(4)
    assert shop.values("amount") == [1, 55, 1, 1]


def test_a_file_that_goes_between_listing_and_reading_is_passed_over(shop):
    store = S3({f"in/{name}.csv": f"{HEADER}{name},a,1\n".encode() for name in "12"})

    def answer(request):
        if "in/1.csv" in request.target:
            store.objects.pop("in/1.csv", None)
        return store(request)

    shop.source = "s3://bucket/in"
    with serving(answer) as env, shop.follow(env=env) as follower:
        follower.has_read(1)
        follower.stop()
    assert shop.ids() == [2]


def test_it_waits_for_an_empty_prefix_and_waits_out_a_store_that_is_down(shop):
    store, refusals = S3(), []
    shop.source, shop.warehouse = "s3://bucket/in", "s3://bucket/lake"
    with (
        serving(lambda request: refusals[-1] if refusals else store(request)) as env,
        shop.follow(env=env) as follower,
    ):
        follower.says(EMPTY)
        refusals.append(refusal(503, "SlowDown"))
        store.put("in/1.csv", f"{HEADER}1,a,1\n".encode())
        follower.says("trying again in")
        refusals.clear()
        follower.has_read(1)
        follower.says("the trouble has passed")
        refusals.append(refusal(403, "AccessDenied"))
        follower.ends(2)
        assert "error[denied]" in follower.stderr


def test_it_waits_for_a_folder_that_has_gone(shop):
    with shop.follow() as follower:
        follower.says(EMPTY)
        shop.source.rmdir()
        follower.says("does not exist; trying again")
        shop.source.mkdir()
        shop.arrive("1.csv", "1,a,1")
        follower.has_read(1)


def test_it_commits_while_its_catalog_is_down_and_publishes_afterwards(shop):
    catalog, outage = Catalog(), [True]
    with serve(lambda request: refusal(503, "") if outage else catalog._answer(request)) as port:
        options = {
            "metadata.iceberg.storage": "rest-catalog",
            "metadata.iceberg.rest.uri": f"http://127.0.0.1:{port}",
        }
        flags = [f"--option={key}={value}" for key, value in options.items()]
        env = os.environ | {"LAKEPACT_MAX_ATTEMPTS": "1"}
        with shop.arrive("1.csv", "1,a,1").follow(*flags, env=env) as follower:
            follower.has_read(1)
            assert not follower.lines[0]["published"]
            follower.stop(3)
        with shop.arrive("2.csv", "2,a,1").follow(*flags, env=env) as follower:
            follower.has_read(1)
            outage.clear()
            follower.says("the trouble has passed")
            follower.stop()
    assert catalog.load().scan().to_arrow().num_rows == 2


@pytest.mark.parametrize("fault", ["no folder", "damaged file", "file as warehouse"])
def test_it_exits_2_where_waiting_cannot_help(shop, fault):
    if fault == "no folder":
        shop.source.rmdir()
    elif fault == "damaged file":
        shop.put("1.parquet", b"PAR1 and no more").age("1.parquet")
    else:
        shop.arrive("1.csv", "1,a,1").warehouse.touch()
    with shop.follow() as follower:
        follower.ends(2)
        assert follower.stderr.count("error[") == 1


def test_a_few_bad_rows_are_quarantined_and_a_flood_blocks(shop):
    with shop.arrive("1.csv", *rows("a", range(5), 101)).follow() as follower:
        follower.has_read(5)
        shop.arrive("2.csv", "5,a,1")
        follower.has_read(6)
        shop.arrive("3.csv", *rows("a", range(6, 15), 101))
        follower.has_read(15)
        shop.arrive("4.csv", "15,a,101")
        follower.ends(1)
        assert [line["committed"] for line in follower.lines] == [True, True, True, False]
        assert "error[run-blocked]: no row was accepted" in follower.stderr
    assert len(shop.ids("t_quarantine")) == 14


def test_old_rows_block_only_a_table_without_fresh_ones(shop):
    shop.define(column("id", "integer"), column("day", "timestamp"), column("amount"))
    shop.amend(slaProperties=[{"property": "latency", "value": 1, "unit": "d", "element": "t.day"}])
    old, now = "2001-01-01T00:00:00Z", datetime.now(UTC).isoformat()
    with shop.arrive("1.csv", f"1,{old},1").follow() as follower:
        follower.ends(1)
    # The old file is the first commit of a backlog, and then one comes late.
    with shop.arrive("2.csv", f"2,{now},1").follow("--commit-size", "1") as follower:
        follower.has_read(2)
        shop.arrive("3.csv", f"3,{old},1")
        follower.has_read(3)
        follower.stop()
    assert shop.ids() == [1, 2, 3]
    shop.table("delete", "--where", "id = 2")
    with shop.follow() as follower:
        follower.says(r"warning\[following\]: default.t fails sla:latency")
        shop.arrive("4.csv", f"4,{now},1")
        follower.has_read(1)
        follower.stop()


def test_an_edited_contract_applies_and_a_broken_one_ends_it(shop):
    with shop.arrive("1.csv", "1,a,1").follow() as follower:
        follower.has_read(1)
        shop.define(
            column("id", "integer"), column("day"), column("amount", "integer"), column("note")
        )
        follower.says("applies from now on")
        shop.put("2.csv", "id,day,amount,note\n2,a,500,hi\n")
        follower.has_read(2)
        shop.define(column("id", "intger"))
        follower.ends(1)
        assert "unknown-logical-type" in follower.stderr
    assert shop.values("note") == [None, "hi"]


def test_a_mask_and_a_purge_beside_it_hold(shop):
    with shop.arrive("1.csv", "1,secret,1", "2,secret,1").follow() as follower:
        follower.has_read(2)
        shop.table("purge", "--where", "id = 1")
        shop.table("mask", "--mask", "day=redact")
        shop.arrive("2.csv", "3,secret,1")
        follower.has_read(3)
        follower.stop()
    assert shop.ids() == [2, 3]
    assert shop.values("day") == ["***REDACTED***"] * 2


def test_it_waits_for_a_table_that_was_renamed(shop):
    def rename(old, new):
        lakepact("table", "rename", old, new, "--warehouse", shop.warehouse)

    with shop.arrive("1.csv", "1,a,1", "2,a,1").follow() as follower:
        follower.has_read(2)
        shop.table("purge", "--where", "id = 1")
        rename("t", "away")
        shop.arrive("2.csv", "3,a,1")
        follower.says("default.t has been dropped or renamed")
        rename("away", "t")
        follower.has_read(3)
        follower.stop()
    assert shop.ids() == [2, 3]


def test_two_followers_load_each_file_once(shop):
    with shop.follow() as one, shop.follow() as other:
        one.says(EMPTY)
        other.says(EMPTY)
        for number in range(8):
            shop.arrive(f"{number}.csv", f"{number},a,1")
            one.until(lambda n=number: sum(e["rows_read"] for e in one.lines + other.lines) >= n)
        one.until(lambda: sum(line["rows_read"] for line in one.lines + other.lines) >= 8)
        one.stop()
        other.stop()
    assert shop.ids() == list(range(8))


class Interruption:
    """Lets a follower commit to the quarantine but not to the table, as if it were killed then."""

    def __init__(self, shop):
        self.shop, self.store, self.is_on = shop, S3(), False
        shop.warehouse = "s3://bucket/lake"

    def __call__(self, request):
        is_commit = request.method == "PUT" and "/t/snapshot/snapshot-" in request.target
        return refusal(403, "AccessDenied") if is_commit and self.is_on else self.store(request)

    def interrupt(self, env):
        self.is_on = True
        with self.shop.follow(env=env) as follower:
            follower.ends(2)
        self.is_on = False

    def ids(self, table, env):
        flags = ["--warehouse", self.shop.warehouse, "--format", "csv"]
        text = lakepact("query", f"SELECT id FROM {table} ORDER BY 1", *flags, env=env).stdout
        return [int(each) for each in text.split()[1:]]


@pytest.mark.parametrize("source", ["files", "paimon", "iceberg"])
def test_a_restart_finishes_an_interrupted_commit_though_more_has_arrived(shop, tmp_path, source):
    bronze = Landing(tmp_path / "bronze")
    (bronze.folder / "in").mkdir(parents=True)
    bronze.allow(999).source = bronze.folder / "in"

    def deliver(name, *lines):
        bronze.arrive(name, *lines)
        shop.source = bronze.source
        if source != "files":
            view = bronze.load().report["iceberg_metadata"]
            shop.source = view if source == "iceberg" else bronze.warehouse / "default.db/t"

    lake = Interruption(shop)
    with serving(lake) as env:
        deliver("b.csv", "1,a,1", "2,a,101")
        lake.interrupt(env)
        assert lake.ids("t_quarantine", env) == [2]
        deliver("a.csv", "3,a,1", "4,a,101")
        with shop.follow(env=env, interval="1h") as follower:
            follower.has_read(4)
        assert (lake.ids("t", env), lake.ids("t_quarantine", env)) == ([1, 3], [2, 4])


def test_an_interrupted_commit_does_not_stop_a_follower_with_another_contract(shop):
    lake = Interruption(shop.arrive("1.csv", "1,a,1", "2,a,101", "3,a,102"))
    with serving(lake) as env:
        lake.interrupt(env)
        with shop.allow(101).follow(env=env) as follower:
            follower.has_read(3)
        assert lake.ids("t", env) == [1, 2]


def test_it_follows_the_changes_of_a_table(shop):
    shop.allow(100, keyed=True).arrive("1.csv", "1,a,1", "2,a,1").load()
    flags = ["--source", "table:t", "--table", "silver", "--warehouse", shop.warehouse]
    with Follower(["run", "--contract", shop.contract, *flags]) as follower:
        follower.has_read(2)
        shop.arrive("2.csv", "2,a,7").load()
        follower.has_read(3)
        shop.table("delete", "--where", "id = 1")
        follower.until(lambda: shop.ids("silver") == [2])
        follower.stop()
    assert shop.values("amount", "silver") == [7]


def test_an_asset_waits_for_the_backlog_of_the_one_that_it_refers_to(shop):
    refers = column("id", "integer", relationships=[{"to": "customers.id"}])
    assets = {"orders": refers, "customers": column("id", "integer")}
    shop.amend(schema=[{"name": name, "properties": [key]} for name, key in assets.items()])
    for number in range(3):
        shop.put(f"customers/{number}.csv", f"id\n{number}\n")
    shop.put("orders/1.csv", "id\n2\n")
    with shop.follow("--all-assets", "--commit-size", "1") as follower:
        follower.has_read(4)
        assert [line["asset"] for line in follower.lines] == ["customers"] * 3 + ["orders"]
        shop.put("customers/9.csv", "id\n9\n").put("orders/2.csv", "id\n9\n")
        follower.has_read(6)
        follower.stop()
    assert select(shop.warehouse, "SELECT id FROM orders ORDER BY 1") == [{"id": 2}, {"id": 9}]


def test_files_that_are_named_like_an_asset_may_come_and_go(shop):
    shop.amend(schema=[{"name": name, "properties": [column("id", "integer")]} for name in "ab"])
    with shop.put("a.1.csv", "id\n1\n").put("b.csv", "id\n1\n").follow("--all-assets") as follower:
        follower.has_read(2)
        shop.put("a.2.csv", "id\n2\n")
        (shop.source / "a.1.csv").unlink()
        follower.has_read(3)
    assert shop.ids("a") == [1, 2]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--follow --run-id a", "--follow and --run-id exclude"),
        ("--follow --dry-run", "--follow and --dry-run exclude"),
        ("--follow --replay", "--follow and --replay exclude"),
        ("--follow --load-mode full", "--follow and --load-mode full exclude"),
        ("--follow --strategy overwrite", "--follow cannot overwrite"),
        ("--follow --target-format parquet", "--follow needs a table"),
        ("--follow --source -", "cannot watch a stream"),
        ("--follow --report a.html", "writes no report"),
        ("--follow --format junit", "writes no report"),
        ("--follow --interval 5", '--interval does not take "5"'),
        ("--follow --interval 0s", '--interval does not take "0s"'),
        ("--follow --commit-size 0", '--commit-size does not take "0"'),
        ("--follow --metrics-port 70000", '--metrics-port does not take "70000"'),
        ("--interval 5s", "--interval is only for --follow"),
        ("--metrics-port 0", "--metrics-port is only for --follow"),
    ],
)
def test_what_makes_no_sense_is_refused(shop, flags, words):
    shop.arrive("1.csv", "1,a,1")
    done = lakepact(*shop.arguments("run"), *flags.split(), check=2, input="", cwd=shop.folder)
    assert words in done.stderr
    assert has_only_attempts(shop.warehouse)
