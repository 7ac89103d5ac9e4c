"""An append leaves out the files that its target has taken."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.cli import lakepact
from tests.support.landing import OVERWRITE, Shop, rows
from tests.support.project import tree


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path).allow(9)


def is_repeat(result):
    return result.report["already_committed"] and not result.report["committed"]


def test_a_repeated_append_changes_nothing_and_repeats_its_report(shop):
    first = shop.give("1,a,1", "2,a,99").run().report
    before = tree(shop.warehouse)
    again = shop.run()
    assert is_repeat(again)
    assert "new --run-id" in again.stderr
    for key in ("run_id", "snapshot_id", "rows_accepted", "rows_quarantined"):
        assert again.report[key] == first[key]
    assert tree(shop.warehouse) == before


def test_a_new_run_id_appends_it_on_purpose(shop):
    shop.give("1,a,1").run("--run-id", "one")
    assert is_repeat(shop.run())
    assert shop.run("--run-id", "two").report["committed"]
    assert shop.ids() == [1, 1]


def test_other_bytes_or_another_path_are_another_file(shop):
    shop.give("1,a,1").run()
    shop.give("2,a,1").run()
    assert is_repeat(shop.give("1,a,1").run())
    shop.drop("copy.csv", "1,a,1").run()
    assert shop.ids() == [1, 1, 2]


def test_a_folder_gives_only_its_new_files(shop):
    shop.drop("a.csv", "1,a,1").put("README.md", "# Orders").run()
    second = shop.drop("b.csv", "2,a,1").run()
    assert second.report["rows_read"] == 1
    assert "1 of the files was loaded before" in second.stderr
    whole = shop.run()
    assert is_repeat(whole)
    assert whole.report["snapshot_id"] == second.report["snapshot_id"]
    assert shop.ids() == [1, 2]


def test_a_file_is_due_again_once_its_rows_were_undone_or_overwritten(shop):
    shop.drop("a.csv", "1,a,1").run()
    shop.give("2,a,1").run()
    shop.table("rollback", "--snapshot", "1")
    assert shop.run().report["committed"]
    assert shop.ids() == [1, 2]
    shop.give("3,a,1").run(*OVERWRITE)
    assert is_repeat(shop.run())
    assert shop.drop("a.csv", "1,a,1").run().report["committed"]
    assert shop.ids() == [1, 3]


def test_a_blocked_append_has_taken_nothing(shop):
    shop.give("1,a,99").run(check=1)
    assert shop.allow(99).run().report["committed"]


@pytest.mark.parametrize("flags", [(), ("--target-format", "csv")])
def test_racing_appends_commit_once(shop, flags):
    shop.give("1,a,1", "2,a,99")
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda _: shop.run(*flags).report, range(3)))
    assert sorted(report["committed"] for report in reports) == [False, False, True]


def test_the_same_piped_bytes_are_appended_once(shop):
    shop.source = "-"
    shop.run(input="id,day,amount\n1,a,1\n")
    assert is_repeat(shop.run(input="id,day,amount\n1,a,1\n"))
    shop.run(input="id,day,amount\n2,a,1\n")
    assert shop.ids() == [1, 2]


@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_a_target_of_files_remembers_until_it_is_deleted(shop, form):
    def stored():
        target = shop.warehouse / "default/t"
        flags = ["--contract", shop.contract, "--source", target, "--format", "json"]
        return lakepact("check", *flags).report["rows_read"]

    shop.drop("a.csv", "1,a,1").run("--target-format", form)
    assert is_repeat(shop.run("--target-format", form))
    shop.drop("b.csv", "2,a,1").run("--target-format", form)
    assert is_repeat(shop.run("--target-format", form))
    assert stored() == 2
    (shop.warehouse / "default/t").rename(shop.folder / "old")
    assert shop.run("--target-format", form).report["rows_read"] == stored() == 2


def test_table_write_and_run_know_of_each_other(shop):
    shop.drop("a.csv", "1,a,1").run()
    assert is_repeat(shop.write())
    assert shop.drop("b.csv", "2,a,1").write().report["rows_read"] == 1
    assert is_repeat(shop.write())
    assert is_repeat(shop.run())
    shop.write("--run-id", "again")
    assert shop.ids() == [1, 1, 2, 2]


def test_a_table_gives_only_its_new_rows(shop):
    def promote(*flags):
        shop.source = "table:bronze"
        return shop.run(*flags)

    shop.give("1,a,1").run("--table", "bronze")
    promote()
    assert is_repeat(promote())
    shop.give("2,a,1").run("--table", "bronze")
    assert promote().report["rows_read"] == 1
    shop.table("compact", "--full", name="bronze")
    assert is_repeat(promote())
    assert shop.ids() == [1, 2]
    promote("--run-id", "again")
    assert shop.ids() == [1, 1, 2, 2]


def test_a_merge_of_an_old_file_is_applied_again(shop):
    shop.allow(9, keyed=True).give(*rows("a", [1], 1)).run()
    shop.give(*rows("a", [1], 2)).run()
    assert shop.give(*rows("a", [1], 1)).run().report["committed"]
    assert shop.values("amount") == [1]
