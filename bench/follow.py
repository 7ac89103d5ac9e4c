"""`lakepact run --follow` for ten minutes, through kills: see feed.py."""

import json
import sys
from dataclasses import replace

from bench.harness import ROOT, Command, Options, lakepact, measure, scratch_folder
from bench.report import Result, Target

FILES = 3000
KILLS = 20
MOST_SECONDS = 3
MOST_GROWTH = 1.1


def through_kills(options: Options) -> Result:
    files = options.rows or FILES
    kills = min(KILLS, files // 10)
    argv = [
        sys.executable,
        "-P",
        str(ROOT / "bench/feed.py"),
        str(lakepact()),
        str(files),
        str(kills),
    ]
    with scratch_folder() as scratch:
        (whole,) = measure([Command("the last follower", argv)], 1, scratch)
    found = json.loads(whole.output)
    early, late = found["early_bytes"], found["late_bytes"]
    usage = replace(whole.rounds[0], cpu_seconds=found["cpu_seconds"], peak_bytes=late)
    last = replace(whole, rounds=[usage])
    wrong = found["rows_lost"], found["rows_doubled"]
    targets = [
        Target("no row lost or doubled", "{} lost, {} doubled".format(*wrong), not any(wrong)),
        Target(
            f"95% of rows read through Iceberg within {MOST_SECONDS} s",
            f"{found['p95_seconds']:.2f} s; half within {found['median_seconds']:.2f} s",
            found["p95_seconds"] <= MOST_SECONDS,
        ),
        Target(
            f"memory grows at most {MOST_GROWTH} times",
            f"{early / 2**20:.1f} to {late / 2**20:.1f} MiB",
            late <= MOST_GROWTH * early,
        ),
    ]
    return Result(
        f"{files:,} files, one every 200 ms, through {kills} kills", [last], last, targets
    )
