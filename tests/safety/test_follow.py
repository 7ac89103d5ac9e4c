"""A follower that is killed again and again while files keep arriving."""

from bench.feed import Feed
from bench.follow import FILES, KILLS, MOST_GROWTH
from tests.safety.effort import FULL, SEED
from tests.support.cli import PROGRAM


def test_a_killed_follower_loses_and_doubles_no_row(tmp_path):
    figures = Feed(PROGRAM, tmp_path, SEED).run(*((FILES, KILLS) if FULL else (15, 3)))
    assert (figures.rows_lost, figures.rows_doubled) == (0, 0)
    if FULL:
        assert figures.late_bytes <= MOST_GROWTH * figures.early_bytes
