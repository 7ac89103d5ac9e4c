"""A table belongs to the contract that first wrote it."""

import json

import pytest

from tests.support.landing import Shop
from tests.support.project import tree
from tests.support.tables import NO_DEADLINE, diagnostic_codes


class Owned(Shop):
    def under(self, name, number):
        """Gives the row `number` under the contract with this id."""
        self.allow(9).contract.write_text(
            self.contract.read_text().replace("id: test", f"id: {name}")
        )
        return self.give(f"{number},a,1")


@pytest.fixture
def shop(tmp_path):
    return Owned(tmp_path)


@pytest.mark.parametrize("form", ["paimon", "parquet"])
def test_another_contract_has_to_name_the_table_each_time(shop, form):
    target = ("--target-format", form)
    shop.under("shop", 1).run(*target)
    before = tree(shop.warehouse)
    refused = shop.under("supplier", 2).run(*target, check=1)
    assert diagnostic_codes(refused) == ["other-contract"]
    assert 'belongs to the contract "shop"' in refused.stderr
    assert tree(shop.warehouse) == before
    shop.run(*target, "--table", "default.t")
    shop.under("supplier", 3).run(*target, check=1)
    assert shop.under("shop", 4).run(*target).report["committed"]


def test_a_new_version_is_the_same_contract(shop):
    shop.under("shop", 1).run()
    shop.under("shop", 2).contract.write_text(shop.contract.read_text().replace("1.0.0", "2.0.0"))
    assert shop.run().report["contract_version"] == "2.0.0"


def test_the_owner_outlasts_other_writes_and_expiry(shop):
    shop.under("shop", 1).run("--option", NO_DEADLINE)
    shop.give("2,a,1").write()
    shop.table("expire", "--keep", "1")
    shop.under("supplier", 3).run(check=1)
    shop.replay(check=1)


def test_a_table_can_be_handed_over(shop):
    shop.under("old", 1).run()
    assert "--set 'lakepact.contract=new'" in shop.under("new", 2).run(check=1).stderr
    assert not shop.table("alter", "--set", "lakepact.contract=new").stderr
    shop.run()
    shop.under("old", 3).run(check=1)
    assert shop.ids() == [1, 2]


def test_creating_a_table_from_a_contract_gives_it_its_owner(shop):
    shop.under("shop", 1).table("create", "--contract", shop.contract)
    shop.under("supplier", 1).run(check=1)
    shop.under("shop", 1).run()


def test_a_table_without_an_owner_goes_to_the_first_contract(shop):
    shop.under("shop", 1).write()
    shop.under("shop", 2).run()
    shop.under("supplier", 3).run(check=1)


def test_a_lakelogic_contract_goes_by_its_table_name(shop):
    def titled(title, number):
        model = {"fields": [{"name": "id", "type": "long"}]}
        info = {"title": title, "table_name": "t"}
        shop.contract.write_text(json.dumps({"version": "1.0", "info": info, "model": model}))
        return shop.csv("id", str(number))

    titled("Shop", 1).run()
    titled("The shop's orders", 2).run()
    assert 'belongs to the contract "t"' in shop.under("supplier", 3).run(check=1).stderr
