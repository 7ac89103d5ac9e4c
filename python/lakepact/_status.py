"""`status`."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from lakepact import _arguments, _native
from lakepact._arguments import StrPath
from lakepact._errors import Diagnostic, from_report


@dataclass(frozen=True, kw_only=True)
class LastRun:
    """`errors` holds the codes of the errors that stopped the run."""

    run_id: str | None
    state: Literal["committed", "idle", "blocked", "failed"]
    ended_at: datetime
    failed_rules: tuple[str, ...]
    errors: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class TableStatus:
    """`fresh` is None if the table's contract promises no freshness."""

    table: str
    well: bool
    problems: tuple[str, ...]
    last_run: LastRun | None
    fresh: bool | None
    quarantined_percent: float | None
    views_behind: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Status:
    """The keys of the JSON report. `str` gives the text report."""

    warehouse: str
    well: bool
    tables: tuple[TableStatus, ...]
    diagnostics: tuple[Diagnostic, ...] = field(repr=False)
    _text: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._text.rstrip("\n")


def status(*, warehouse: StrPath = "warehouse", notify: bool = False) -> Status:
    """How each table is doing. With `notify`, it calls the webhook if one is unwell."""
    folder = _arguments.anchored("warehouse", warehouse)
    report = json.loads(_native.warehouse_status(folder, _arguments.flag("notify", notify)))
    return from_report(Status, report | {"_text": report["text"]})
