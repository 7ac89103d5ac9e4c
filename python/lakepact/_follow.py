"""`follow`, which is `run --follow`."""

import logging
import os
import threading
from collections.abc import Generator
from datetime import timedelta
from typing import Unpack

from lakepact import _arguments, _errors, _native
from lakepact._arguments import StrPath
from lakepact._contract import ContractLike
from lakepact._report import Report
from lakepact._runs import AssetSources, RunOptions, document_for_run, prepare

_LOG = logging.getLogger("lakepact")
_LEVELS = {"error": logging.ERROR, "warning": logging.WARNING, "info": logging.INFO}


def follow(
    contract: ContractLike,
    source: StrPath | list[StrPath] | AssetSources | None = None,
    *,
    all_assets: bool = False,
    interval: timedelta | str | None = None,
    commit_size: int | str | None = None,
    metrics_port: int | str | None = None,
    stop: threading.Event | None = None,
    **options: Unpack[RunOptions],
) -> Generator[Report, None, None]:
    """Keeps loading what is new in the source, and yields the report of each commit.

    It works only while it is iterated. It ends when the loop is left or `stop` is set, and raises
    `Error` if the contract blocks a run or if waiting cannot mend a failure. Its warnings go to the
    logger `lakepact`.
    """
    request, rows, _ = prepare(source, all_assets, options)
    if rows is not None:
        raise _errors.invalid_argument(
            "follow cannot watch a stream", "give it a folder, a glob or a table as its source"
        )
    settings = _native.FollowOptions()
    settings.interval = _arguments.duration("interval", interval)
    settings.commit_size = _number_or_text("commit_size", commit_size)
    settings.metrics_port = _number_or_text("metrics_port", metrics_port)
    settings.rereads_contract = isinstance(contract, str | os.PathLike)
    follower = _native.Follower(document_for_run(contract), request, settings)
    return _commits(follower, stop or threading.Event())


def _number_or_text(name: str, value: object) -> str:
    return str(value) if type(value) is int else _arguments.optional_text(name, value)


def _log(findings: str) -> None:
    for found in _errors.parse_diagnostics(findings):
        _LOG.log(_LEVELS[found.severity], "%s", found)


def _commits(follower: _native.Follower, stop: threading.Event) -> Generator[Report, None, None]:
    try:
        while not stop.is_set():
            step = follower.step()
            _log(step.findings)
            if result := step.result:
                report = Report._from_native(result)
                yield from (each for each in report.assets or [report] if each.committed)
                if step.is_blocked:
                    report.raise_on_failure()
            if step.is_blocked:
                _errors.raise_on_errors(_errors.parse_diagnostics(step.findings))
            if step.failure:
                raise _errors.failure(step.failure)
            stop.wait(step.pause_ms / 1000)
    finally:
        _log(follower.finish())
        # A traceback would otherwise keep it alive, and its port taken.
        del follower
