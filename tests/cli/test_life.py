"""Through weeks of a pipeline's life, its tables equal plain models, however runs are batched."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.life.life import Life, Schedule
from tests.support.life.story import story

FIRST, _, LAST = os.environ.get("LAKEPACT_LIFE_SEEDS", "1").partition("-")
DAYS = int(os.environ.get("LAKEPACT_LIFE_DAYS", "60"))
SCHEDULES = [
    Schedule("often", load=0.4, upkeep=0.05, kill=0.08),
    Schedule("seldom", load=0.1, upkeep=0.05, kill=0.08),
]


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_the_tables_follow_their_models(tmp_path, seed):
    events = story(seed, DAYS)
    lives = [Life(tmp_path / schedule.name, seed, schedule) for schedule in SCHEDULES]
    with ThreadPoolExecutor(len(lives)) as pool:
        often, seldom = pool.map(lambda life: life.live(events), lives)
    assert often == seldom
    assert lives[0].expired_by_loads == {sink.name for sink in lives[0].sinks}
