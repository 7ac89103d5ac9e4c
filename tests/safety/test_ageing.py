"""What a run reads and leaves behind as its table ages, counted in files and calls."""

from collections import Counter
from pathlib import Path

import pytest

from tests.safety.launcher import Fault
from tests.support.landing import INCREMENTAL, Shop
from tests.support.project import tree

# Manifests are merged after 30 commits, so a window holds a whole cycle.
WINDOW = 32
# The view reaches its bounds within the first window.
SHORT_VIEW = ("snapshots-max=10", "previous-versions-max=10")


@pytest.mark.parametrize("keyed", [False, True], ids=["append", "merge"])
def test_a_run_reads_and_leaves_no_more_as_its_table_ages(launcher, keyed):
    shop = Shop(launcher.folder).allow(9, keyed=keyed)
    flags = [*INCREMENTAL, "--strategy", "merge" if keyed else "append"]
    flags += [f"--option=metadata.iceberg.{option}" for option in SHORT_VIEW]

    def load(number):
        ids = [number, number - 1] if keyed and number else [number]
        shop.drop(f"{number}.csv", *(f"{each},a,1" for each in ids), "-1,a,10")
        process = launcher.start((*shop.arguments("run"), *flags), Fault())
        result = process.wait()
        assert result.returncode == 0, result.stderr
        return [call for call in process.calls if "warehouse" in call.path]

    def window(index):
        calls = [call for n in range(WINDOW) for call in load(index * WINDOW + n)]
        files = tree(shop.warehouse)
        # Delete files wait for running readers.
        in_view = sum(
            path.parent.name == "metadata" and not path.stem.endswith("-deletes") for path in files
        )
        return calls, in_view, sum(map(len, files.values()))

    window(0)
    early, early_view, early_bytes = window(1)
    late, late_view, late_bytes = window(2)
    before, after = (Counter(call.kind for call in calls) for calls in (early, late))
    for kind in ("open", "stat", "list", "create"):
        assert 0 < after[kind] <= 1.2 * before[kind], kind
    listed = {Path(call.path).name for call in late if call.kind == "list"}
    assert not listed & {"snapshot", "manifest", "index", "bucket-0"}
    assert late_view <= early_view + 10
    assert late_bytes - early_bytes <= WINDOW * 30_000
    assert shop.ids() == list(range(3 * WINDOW))
