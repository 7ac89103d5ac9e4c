"""Rows that a table has had do not come back, under another name or by another way."""

import gzip
import json

import pytest

from tests.support.cli import lakepact
from tests.support.landing import OVERWRITE, Shop, rows
from tests.support.project import column
from tests.support.tables import NO_DEADLINE, diagnostic_codes

both_modes = pytest.mark.parametrize("load", [Shop.run, Shop.load])


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path).allow(9)


@both_modes
def test_a_link_to_the_folder_leads_to_the_same_files(shop, load):
    load(shop.drop("a.csv", "1,a,1"))
    shop.source = shop.folder / "link"
    shop.source.symlink_to("in")
    assert not load(shop).report["committed"]
    load(shop.extend("a.csv", "2,a,1\n"))
    shop.source = shop.folder / "in"
    assert not load(shop).report["committed"]
    assert shop.ids() == [1, 2]


@both_modes
@pytest.mark.parametrize("more", [b"", b"2,a,1\n"])
def test_compressing_a_file_adds_only_what_it_had_gained(shop, load, more):
    load(shop.drop("a.csv", "1,a,1").age("a.csv"))
    plain = shop.source / "a.csv"
    shop.put("a.csv.gz", gzip.compress(plain.read_bytes() + more))
    plain.unlink()
    load(shop)
    load(shop)
    assert shop.ids() == ([1, 2] if more else [1])


@both_modes
def test_an_unpacked_file_is_known_by_its_content(shop, load):
    text = b"id,day,amount\n1,a,1\n"
    load(shop.put("a.csv.gz", gzip.compress(text)).age("a.csv.gz"))
    assert not load(shop.put("a.csv", text)).report["committed"]
    (shop.source / "a.csv.gz").unlink()
    assert not load(shop).report["committed"]
    assert shop.ids() == [1]


@pytest.mark.parametrize(("moved", "amount"), [("done/day1/a.csv", 2), ("day3/a.csv", 1)])
def test_an_archived_file_is_not_merged_again_but_a_later_day_is(shop, moved, amount):
    shop.allow(9, keyed=True).drop("day1/a.csv", "1,a,1").age("day1/a.csv").load()
    shop.drop("day2/a.csv", "1,a,2").age("day2/a.csv", 60).load()
    (shop.source / "day1/a.csv").unlink()
    shop.drop(moved, "1,a,1").load()
    assert shop.values("amount") == [amount]


def test_a_plain_append_takes_the_new_rows_of_a_file_that_has_grown(shop):
    shop.drop("a.csv", "1,a,1").run()
    shop.extend("a.csv", "2,a,1\n").write()
    shop.extend("a.csv", "3,a,").run()
    assert diagnostic_codes(shop.extend("a.csv", "5\n").run(check=1)) == ["source-changed"]
    assert shop.ids() == [1, 2, 3]


def test_an_append_knows_every_content_that_a_file_has_had(shop):
    shop.drop("a.csv", "1,a,1").load()
    shop.drop("a.csv", "2,a,1").run()
    assert not shop.drop("a.csv", "1,a,1").load().report["committed"]


def test_a_file_that_is_sent_again_is_quarantined_and_blocks_nothing(shop):
    shop.define(column("id", "integer", unique=True), column("day"), column("amount"))
    shop.drop("1.csv", *rows("a", range(12))).load()
    report = shop.drop("2.csv", *rows("a", range(12))).load().report
    assert (report["committed"], report["rows_quarantined"]) == (True, 12)
    shop.drop("3.csv", *rows("a", range(12))).load("--max-quarantined", "50", check=1)


@pytest.mark.parametrize("partitioned", [False, True])
@pytest.mark.parametrize("command", ["delete", "purge"])
def test_an_incremental_overwrite_brings_back_no_deleted_row(shop, command, partitioned):
    shop.allow(9, partitioned).drop("1.csv", "1,a,1", "2,a,1")
    shop.load(*OVERWRITE, "--option", NO_DEADLINE)
    shop.table(command, "--where", "id = 2")
    assert "could bring them back" in shop.drop("2.csv", "3,a,1").load(*OVERWRITE, check=1).stderr
    shop.drop("1.csv", "1,a,1").run(*OVERWRITE)
    shop.drop("3.csv", "4,a,1").load(*OVERWRITE)
    assert shop.ids() == [1, 3, 4]


def test_a_delete_elsewhere_or_an_undone_one_does_not_stop_it(shop):
    shop.allow(9, partitioned=True).drop("1.csv", "1,a,1", "2,b,1").load(*OVERWRITE)
    shop.table("delete", "--where", "id = 1")
    shop.table("rollback", "--snapshot", "1")
    shop.table("delete", "--where", "id = 2")
    shop.drop("2.csv", "3,a,1").load(*OVERWRITE)
    assert shop.ids() == [1, 3]


def test_an_overwrite_replaces_a_key_tables_lost_file(shop):
    shop.allow(9, partitioned=True, keyed=True).give("1,a,1", "2,b,1").run()
    next(shop.warehouse.glob("default.db/t/day=a/*/*.parquet")).unlink()
    shop.give("1,a,1").run(*OVERWRITE)
    assert shop.ids() == [1, 2]


def test_a_replay_leaves_the_new_rows_of_a_grown_file_to_the_next_load(shop):
    shop.drop("a.csv", "1,a,1", "2,a,50").load()
    shop.extend("a.csv", "3,a,1\n4,a,50\n").load()
    shop.extend("a.csv", "5,a,1\n").allow(99).replay()
    assert shop.ids() == [1, 2, 3, 4]
    shop.load()
    assert diagnostic_codes(shop.replay()) == ["nothing-to-load"]
    assert shop.ids() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("values", "code", "stored"), [("1;50", 1, [1, 2]), ("50;60", 0, [50, 60, 2])]
)
def test_a_replay_repeats_no_accepted_part_of_a_record(shop, values, code, stored):
    def allow(most):
        fields = [{"name": "id", "type": "long"}, {"name": "x", "type": "long", "max": most}]
        steps = [
            {"split": {"field": "xs", "delimiter": ";", "output": "parts"}},
            {"explode": {"field": "parts", "output": "x"}},
        ]
        contract = {"version": "1.0", "dataset": "t", "model": {"fields": fields}}
        shop.contract.write_text(json.dumps(contract | {"transformations": steps}))
        return shop

    allow(9).csv("id,xs", f"1,{values}", "2,2").run()
    allow(99).replay(check=code)
    assert shop.values("x") == stored


def test_all_assets_are_replayed_without_a_source(shop):
    def allow(most):
        properties = [column("id", "integer", options={"maximum": most})]
        head = {"apiVersion": "v3.2.0", "kind": "DataContract", "id": "test", "version": "1.0.0"}
        assets = [{"name": name, "properties": properties} for name in "tu"]
        shop.contract.write_text(json.dumps(head | {"status": "active", "schema": assets}))
        return shop

    allow(9).put("t.csv", "id\n1\n50\n").put("u.csv", "id\n2\n60\n").run("--all-assets")
    allow(99).replay("--all-assets")
    assert (shop.ids(), shop.ids("u")) == ([1, 50], [2, 60])


def test_the_hint_for_a_repeat_names_a_way_on(shop):
    shop.allow(9, keyed=True).give("1,a,1", "1,a,2")
    assert "--order-by COLUMN" in shop.run(check=1).stderr
    shop.run("--order-by", "amount")
    shop.define(column("id", "integer"), column("day", unique=True), column("amount"))
    command = [*shop.arguments("run"), "--table", "u"]
    assert "--skip-rule day.unique" in lakepact(*command, check=1).stderr
    lakepact(*command, "--skip-rule", "day.unique")
