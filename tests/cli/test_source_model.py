"""Seeded mixes of deliveries, upkeep and loads, after which silver equals a plain model."""

import random

import pytest

from tests.support.medallion import Medallion

STEPS = 30
UPKEEP = ["compact", "expire", "purge"]


def delivery(rng, count):
    """Each row has its own `v`. Key 99 is the one that purges erase."""
    keys = [*rng.sample(range(1, 9), rng.randint(1, 4)), 99]
    rng.shuffle(keys)
    return [(key, count * 100 + key, rng.randint(1, 2)) for key in keys]


@pytest.mark.parametrize(
    ("seed", "bronze", "silver"),
    [(1, "append", "append"), (2, "append", "merge"), (3, "merge", "merge"), (4, "merge", "merge")],
)
def test_silver_follows_bronze(tmp_path, seed, bronze, silver):
    rng = random.Random(seed)
    lake = Medallion(tmp_path).define("silver", silver)
    lake.define("bronze", bronze, how={"partition_by": ["day"] if seed % 2 else []})
    unread, loaded = delivery(rng, 0), []
    lake.deliver(unread)
    for step in range(1, STEPS + 1):
        action = "load" if step == STEPS else rng.choice(["deliver", "delete", "load", *UPKEEP])
        if action == "deliver":
            files = [delivery(rng, step * 10 + i) for i in range(3 if bronze == "append" else 1)]
            lake.deliver(*files)
            unread += [row for rows in files for row in rows]
        elif action == "delete":
            key = rng.randint(1, 8)
            lake.bronze("delete", "--where", f"id = {key}")
            unread = [row for row in unread if row[0] != key]
            if bronze == "merge":
                loaded = [row for row in loaded if row[0] != key]
        elif action == "load":
            lake.promote()
            loaded, unread = loaded + unread, []
            rows = loaded if silver == "append" else {row[0]: row for row in loaded}.values()
            found = [row for row in lake.rows("id, v, day") if row[0] != 99]
            assert found == sorted(row for row in rows if row[0] != 99), f"step {step}"
        else:
            lake.upkeep(action)
