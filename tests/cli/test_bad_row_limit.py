"""A run that rejects most of its rows commits nothing."""

import pytest

from tests.support.landing import Shop, rows
from tests.support.project import has_only_attempts


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path).allow(9)


def mixed(shop, good, bad):
    return shop.give(*rows("a", range(good)), *rows("a", range(good, good + bad), 50))


@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize(("good", "bad", "code"), [(9, 10, 1), (10, 10, 0), (1, 9, 0)])
def test_over_half_and_at_least_ten_block(shop, keyed, good, bad, code):
    result = mixed(shop.allow(9, keyed=keyed), good, bad).run(check=code)
    assert ("above the limit of 50%" in result.stderr) == bool(code)
    assert has_only_attempts(shop.warehouse) == bool(code)


def test_the_limit_can_be_raised_as_far_as_all_the_rows(shop):
    mixed(shop, 1, 99).run("--max-quarantined", "99")
    shop.drop("bad.csv", "1,a,50", "2,a,50", "3,a,50")
    assert "--max-quarantined 100" in shop.load(check=1).stderr
    assert shop.load("--max-quarantined", "100").report["rows_quarantined"] == 3
    assert not shop.load().report["committed"]


def test_a_replay_goes_forward_with_the_few_rows_that_pass(shop):
    shop.give(*rows("a", range(20)), "20,a,20", *rows("a", range(21, 35), 50)).run()
    report = shop.allow(20).replay().report
    assert (report["rows_accepted"], report["rows_quarantined"]) == (1, 14)
