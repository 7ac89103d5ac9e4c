"""A run that took some members of an archive has not taken the others."""

import io
import zipfile

import pytest

from tests.support.landing import INCREMENTAL, Shop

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


def test_the_rows_of_each_member_can_be_replayed(shop):
    shop.run("--member", "jan.csv")
    shop.run("--member", "feb.csv")
    assert "--member" in shop.allow(10).replay().stderr
    assert shop.ids() == [1, 3, 4]
    shop.replay("--member", "jan.csv")
    assert "cannot be replayed" not in shop.replay().stderr
    assert shop.ids() == [1, 2, 3, 4]
