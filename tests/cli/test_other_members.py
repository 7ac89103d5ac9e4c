"""A run that took some members of an archive has not taken the others."""

import io
import zipfile

import pytest

from tests.support.landing import INCREMENTAL, Shop
from tests.support.workbooks import by_xlsxwriter

MODES = pytest.mark.parametrize("mode", [(), INCREMENTAL], ids=["append", "incremental"])


@pytest.fixture
def shop(tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("jan.csv", "id,day,amount\n1,a,1\n2,a,10\n")
        archive.writestr("feb.csv", "id,day,amount\n3,b,1\n4,b,10\n")
    return Shop(tmp_path).allow(9).put("months.zip", packed.getvalue())


@MODES
def test_each_member_is_taken_once(shop, mode):
    members = ("jan.csv", "feb.csv", "jan.csv")
    committed = [shop.run("--member", each, *mode).report["committed"] for each in members]
    assert committed == [True, True, False]
    assert shop.ids() == [1, 3]


@MODES
def test_a_pattern_for_the_same_member_is_a_repeat(shop, mode):
    shop.run("--member", "jan.csv", *mode)
    assert not shop.run("--member", "j*", *mode).report["committed"]


@MODES
def test_a_choice_that_may_include_a_taken_member_stops(shop, mode):
    shop.run("--member", "jan.csv", *mode)
    assert "another choice of members" in shop.run(*mode, check=1).stderr


def test_the_rows_of_two_members_are_replayed_one_member_at_a_time(shop):
    shop.run("--member", "jan.csv")
    shop.run("--member", "feb.csv")
    assert "--member" in shop.allow(10).replay(check=1).stderr
    assert shop.ids() == [1, 3]
    shop.replay("--member", "feb.csv")
    assert shop.ids() == [1, 3, 4]
    shop.replay()
    assert not shop.replay().report["committed"]
    assert shop.ids() == [1, 2, 3, 4]


def test_the_rows_of_an_earlier_member_need_no_flag(shop):
    shop.run("--member", "jan.csv")
    shop.allow(10).run("--member", "feb.csv")
    shop.replay()
    assert shop.ids() == [1, 2, 3, 4]


def workbook(**sheets):
    header = ["id", "day", "amount"]
    return by_xlsxwriter({name: [header, *rows] for name, rows in sheets.items()})


JAN = [[1, "a", 1], [2, "a", 10]]
FEB = [[3, "b", 1], [4, "b", 10]]


def test_a_sheet_is_replayed_once_however_the_runs_named_it(tmp_path):
    sheets = {"Jan": [["id", "day", "amount"], *JAN], "Feb": [["id", "amount"], [3, 1], [4, 10]]}
    shop = Shop(tmp_path).allow(9).put("a.xlsx", by_xlsxwriter(sheets))
    shop.run()
    shop.run("--sheet", "Feb")
    shop.allow(10).replay(check=1)
    shop.replay("--sheet", "JAN")
    shop.replay()
    assert not shop.replay().report["committed"]
    assert shop.ids() == [1, 2, 3, 4]


def test_a_later_sheet_does_not_replace_the_rows_of_an_earlier_one(tmp_path):
    shop = Shop(tmp_path).allow(9).put("a.xlsx", workbook(Jan=JAN))
    shop.run("--sheet", "Jan")
    shop.allow(10).put("a.xlsx", workbook(Jan=JAN, Feb=FEB)).run("--sheet", "Feb")
    assert "has changed" in shop.replay(check=1).stderr
