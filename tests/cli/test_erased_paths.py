"""Later loads of files that fit a path from which a purge has erased a value."""

import os

import pytest

from tests.support.landing import Shop
from tests.support.project import column

ANN = "id,email\n1,ann@example.com\n"


def purged(folder, *flags, keyed=False, **options):
    key = {"primaryKey": True} if keyed else {}
    shop = Shop(folder).define(column("id", "integer", **key), column("email"))
    shop.put("ann@example.com.csv", ANN + "2,bob\n").load(*flags)
    shop.table("purge", "--where", "email = 'ann@example.com'", **options)
    return shop


@pytest.mark.parametrize("flags", [(), ("--mask", "email=hash")], ids=["plain", "hashed"])
def test_an_append_refuses_the_rewritten_file(tmp_path, flags):
    shop = purged(tmp_path, *flags).put("ann@example.com.csv", ANN + "3,rob\n")
    assert "has changed since it was loaded" in shop.load(check=1).stderr
    assert shop.ids() == [2]


def test_a_merge_leaves_the_purged_rows_of_the_rewritten_file_out(tmp_path):
    shop = purged(tmp_path, keyed=True)
    shop.put("ann@example.com.csv", ANN + "2,bob\n3,cy\n").load()
    shop.put("ann@example.com.csv", ANN + "2,rob\n").load()
    assert shop.values("email") == ["rob", "cy"]


def test_another_file_is_new_whatever_it_holds(tmp_path):
    shop = purged(tmp_path)
    shop.put("cy@example.com.csv", ANN + "3,cy\n").load()
    assert shop.ids() == [1, 2, 3]


def test_without_fingerprints_a_full_load_settles_the_doubt(tmp_path):
    env = {name: value for name, value in os.environ.items() if "_PII_" not in name}
    shop = purged(tmp_path, env=env).put("cy.csv", "id,email\n3,cy\n")
    assert "whose path a purge has erased" in shop.load(check=1).stderr
    shop.source /= "cy.csv"
    shop.run("--load-mode", "full", "--run-id", "checked")
    shop.put("di.csv", "id,email\n4,di\n").load()
    assert shop.ids() == [2, 3, 4]
