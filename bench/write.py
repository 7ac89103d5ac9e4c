"""`lakepact table write` into a new table, against each format's own writers."""

import math
import os
import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from bench import duck, table_peers
from bench.changes import made_once
from bench.harness import (
    Command,
    Measurement,
    Options,
    Usage,
    cores,
    lakepact,
    measure,
    scratch_folder,
    used_by,
)
from bench.report import Result, faster
from bench.run import view_of
from bench.table_peers import LIMIT_SECONDS, Peer
from bench.workload import Maker, Workload, right_rows
from peers import wire
from peers.jvm import PeerTimeout, Server

WARM_UP_ROWS = 500_000


def append(make: Maker, options: Options) -> Result:
    return _compare(make(options), [], options.rounds)


def keyed(make: Maker, options: Options) -> Result:
    work = make(options)
    return _compare(work, work.key, options.rounds)


def _compare(work: Workload, key: Sequence[str], rounds: int) -> Result:
    parts = _parts(work)
    argv: list[str | Path] = [lakepact(), "table", "write", work.name, "--format=json"]
    argv += ["--source", parts / "all", *(f"--primary-key={name}" for name in key)]
    peers = table_peers.writers()
    own: list[Usage] = []
    theirs: dict[str, list[Usage]] = {peer.name: [] for peer in peers}
    with scratch_folder() as scratch:
        # In turn, so that a drift in the machine's speed hits them all.
        for number in range(rounds):
            [last] = measure([Command("lakepact", argv)], 1, scratch)
            own += last.rounds
            for peer in (peer for peer in peers if len(theirs[peer.name]) == number):
                if usage := _write(peer, work, key, _folder(scratch, peer.name)):
                    theirs[peer.name].append(usage)
        ours = replace(last, rounds=own)
        targets = [right_rows(ours.name, work.digest(view_of(ours)), work.whole)]
        measurements = [ours]
        for name, usages in theirs.items():
            table = _folder(scratch, name)
            if len(usages) == rounds:
                files = f"read_parquet({duck.literal(table / 'timed/**/*.parquet')})"
                targets.append(right_rows(name, work.digest(files), work.whole))
                measurements.append(Measurement(name, usages, table, ""))
            else:
                stopped = [Usage(LIMIT_SECONDS, math.nan, math.nan)]
                measurements.append(Measurement(f"{name} (at least)", stopped, table, ""))
            targets.append(faster(1, ours, measurements[-1]))
    kind = "a key table" if key else "an append table"
    return Result(f"{work.title} into {kind}", measurements, ours, targets)


def _folder(scratch: Path, peer: str) -> Path:
    return scratch / peer.replace(" ", "-")


def _parts(work: Workload) -> Path:
    """In `all`, the rows as a file for each core. In `few`, some for Java to warm up on."""

    def fill(folder: Path) -> None:
        size = math.ceil(work.whole.rows / cores())
        for name, rows in (("all", size), ("few", min(size, WARM_UP_ROWS))):
            (folder / name).mkdir()
            for n in range(cores()):
                part = f"FROM {work.relation} LIMIT {rows} OFFSET {n * size}"
                duck.query(f"COPY ({part}) TO '{name}/{n}.parquet'", folder)

    return made_once(work.source.with_name(f"parts-{cores()}"), fill)


def _write(peer: Peer, work: Workload, key: Sequence[str], table: Path) -> Usage | None:
    """None if the peer was stopped at the time limit."""
    shutil.rmtree(table, ignore_errors=True)
    (table / "timed").mkdir(parents=True)
    shape = {"columns": work.columns, "key": key}
    with closing(Server(peer.argv, LIMIT_SECONDS)) as server:
        server.call("warm_up", folder=f"{table}/warm-up", source=f"{_parts(work)}/few", **shape)
        os.sync()
        try:
            source = f"{_parts(work)}/all"
            reply = server.call("write", folder=f"{table}/timed", source=source, **shape)
        except PeerTimeout:
            return None
        return used_by(server.pid, wire.decode(reply) if "map" in reply else reply)
