"""The result of `check` and `run`."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Self

from lakepact import _html, _native
from lakepact._errors import (
    Diagnostic,
    Error,
    from_report,
    invalid_argument,
    raise_on_errors,
    to_diagnostics,
)
from lakepact._rows import Rows

# These keys are None in a report on several assets.
_OF_ONE_ASSET = (
    "asset",
    "run_id",
    "table",
    "snapshot_id",
    "iceberg_metadata",
    "quarantine_iceberg_metadata",
)
_TONES: dict[str, _html.Tone] = {
    "failed": "bad",
    "warned": "doubtful",
    "skipped": "neutral",
    "passed": "good",
}


@dataclass(frozen=True, kw_only=True)
class RuleResult:
    name: str
    status: Literal["passed", "failed", "warned", "skipped"]
    value: bool | int | float | str | None
    unit: str | None = None
    expected: str | None = None
    asks: str | None = None
    reason: str | None = None
    quarantines: bool = False


@dataclass(frozen=True, kw_only=True)
class ReplacedPartition:
    """What an overwrite does to one partition. `partition` is None for a table that has none."""

    partition: str | None
    rows_before: int
    rows_after: int
    rows_quarantined: int


@dataclass(frozen=True, kw_only=True)
class ForeseenInput:
    """`rows_skipped` counts the first rows of a file that has grown, which earlier runs took."""

    source: str
    bytes: int
    rows_skipped: int = 0


@dataclass(frozen=True, kw_only=True)
class ForeseenWrite:
    """What a run would do to its target or its quarantine. The files are those of a file target."""

    name: str
    creates: bool
    columns: tuple[str, ...]
    schema_changes: tuple[str, ...]
    rows_before: int
    rows_after: int
    snapshot_id: int | None = None
    files_written: tuple[str, ...] = ()
    files_replaced: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """What a dry run has found. `target` and `quarantine` are None if they would not change."""

    strategy: str | None
    load_mode: str | None
    inputs: tuple[ForeseenInput, ...]
    source_table: str | None = None
    source_snapshot_id: int | None = None
    since_snapshot_id: int | None = None
    target: ForeseenWrite | None
    quarantine: ForeseenWrite | None


@dataclass(frozen=True, kw_only=True)
class Report:
    """The keys of the JSON report. `str` gives the text report.

    `passed` means, for `check`, that no rule of error severity failed; for `run`, that the good
    rows are in the table. With `publishing_failed` they are, but a view or a catalog is behind.

    A report on several assets has the sums of their rows and all their rules, and a report for each
    in `assets`. It is `committed` if any of them is. Their diagnostics, HTML and JUnit are those of
    the whole call, and `error` says why one of them could not run.
    """

    passed: bool
    rows_read: int
    rows_accepted: int
    rows_quarantined: int
    rows_removed: int
    rows_added: int
    rows_superseded: int
    started_at: datetime = field(repr=False, compare=False)
    duration_ms: int = field(repr=False, compare=False)
    bytes_read: int = field(repr=False)
    bytes_written: int = field(repr=False, compare=False)
    partitions: tuple[ReplacedPartition, ...] = field(default=(), repr=False)
    rules: tuple[RuleResult, ...] = field(repr=False)
    diagnostics: tuple[Diagnostic, ...] = field(repr=False)
    run_id: str | None
    table: str | None
    committed: bool
    already_committed: bool
    published: bool
    publishing_failed: bool
    snapshot_id: int | None
    iceberg_metadata: str | None = field(repr=False)
    quarantine_iceberg_metadata: str | None = field(repr=False)
    contract: str | None = field(repr=False)
    contract_version: str | None = field(repr=False)
    asset: str | None = field(repr=False)
    checked_table: str | None = field(default=None, repr=False)
    dry_run: bool = field(default=False, repr=False)
    forecast: Forecast | None = field(default=None, repr=False)
    error: Diagnostic | None = field(default=None, repr=False)
    assets: tuple["Report", ...] = field(default=(), repr=False)
    _forms: dict[str, Any] = field(repr=False, compare=False)
    _failed_rows: _native.Rows | None = field(default=None, repr=False, compare=False)

    @classmethod
    def _from_native(cls, result: _native.RunResult) -> Self:
        """Raises `ContractError` if errors kept the rules from running."""
        forms = {"json": result.json(), "html": result.html(), "junit": result.junit()}
        keys = json.loads(forms["json"])
        diagnostics = to_diagnostics(keys["diagnostics"])
        parts = keys.get("assets", [keys])
        if not keys["passed"] and not any(part["passed"] or part["rules"] for part in parts):
            if "error" in keys:
                raise Error(from_report(Diagnostic, keys["error"]), diagnostics)
            raise_on_errors(diagnostics)
        reports = []
        for index, (part, words) in enumerate(zip(parts, json.loads(result.words()), strict=True)):
            own = {
                "diagnostics": diagnostics,
                "publishing_failed": words["publishing_failed"],
                "_forms": forms | words | {"json": json.dumps(part)},
                "_failed_rows": result.failed_rows(index),
            }
            reports.append(from_report(cls, part | own))
        if len(reports) == 1:
            return reports[0]
        combined = dict.fromkeys(_OF_ONE_ASSET) | {
            "contract": reports[0].contract,
            "contract_version": reports[0].contract_version,
            "diagnostics": diagnostics,
            "rules": tuple(rule for report in reports for rule in report.rules),
            "committed": any(report.committed for report in reports),
            "already_committed": all(report.already_committed for report in reports),
            "published": all(report.published for report in reports),
            "publishing_failed": any(report.publishing_failed for report in reports),
            "assets": tuple(reports),
            "_forms": forms | {"text": "\n".join(report._forms["text"] for report in reports)},
        }
        return from_report(cls, keys | combined)

    @property
    def failed_rows(self) -> Rows:
        """The rows that a run would quarantine, masked, from a `check` with `failed_rows`."""
        if self._failed_rows is not None:
            return Rows(self._failed_rows)
        if self.assets:
            raise invalid_argument(
                "each asset has failed rows of its own", "take them from the reports in `assets`"
            )
        raise invalid_argument(
            "the report has no failed rows",
            "they come from a check with failed_rows=True that read rows, and are not pickled",
        )

    def raise_on_failure(self) -> None:
        """Raises `Error` wherever the command line would not exit with 0."""
        if self.passed and not self.publishing_failed:
            return
        if self.error:
            raise Error(self.error, self.diagnostics)
        if self.publishing_failed:
            code, message = "view-behind", "the rows are committed, but not yet published"
        else:
            failed = ", ".join(rule.name for rule in self.rules if rule.status == "failed")
            code, message = "not-passed", "the data did not pass" + (failed and f": {failed}")
        failure = Diagnostic(code=code, severity="error", message=message)
        raise Error(failure, (*self.diagnostics, failure))

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        keys: dict[str, Any] = json.loads(self._forms["json"])
        return keys

    def to_html(self) -> str:
        return str(self._forms["html"])

    def to_junit(self) -> str:
        return str(self._forms["junit"])

    def __str__(self) -> str:
        return str(self._forms["text"]).rstrip("\n")

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_failed_rows": None}

    def _repr_html_(self) -> str:
        sections = (report._section() for report in self.assets or [self])
        return _html.page(*sections, _html.findings(self.diagnostics))

    def _section(self) -> _html.Html:
        """Like the text report, it holds no value of a masked column."""
        verdict = _html.badge("passed", "good") if self.passed else _html.badge("failed", "bad")
        title = _html.join([self.asset or self.contract or "", self.contract_version or ""])
        result = self._forms["result"] if self.table else self.checked_table or ""
        parts = [
            _html.line(verdict, _html.strong(title), result),
            _html.line(self._row_counts()),
            _html.line(_html.faint(f"took {self._forms['cost']}")),
            self._rule_table(),
            self._change_table(),
        ]
        return _html.join(parts, "")

    def _row_counts(self) -> _html.Html:
        is_stored = self.committed or self.already_committed
        counts = {
            "rows read": self.rows_read,
            "added": self.rows_added or None,
            "removed": self.rows_removed or None,
            "accepted": self.rows_accepted,
            "quarantined" if is_stored else "to quarantine": self.rows_quarantined,
            "superseded": self.rows_superseded or None,
        }
        shown = (_html.join([_html.strong(n), what]) for what, n in counts.items() if n is not None)
        return _html.join(shown, " · ")

    def _rule_table(self) -> _html.Html:
        """The failures come first, and the rules that passed are only counted."""
        rules = list(zip(self.rules, self._forms["details"], strict=True))
        rows = [
            (_html.badge(status, tone), rule.name, detail)
            for status, tone in _TONES.items()
            for rule, detail in rules
            if rule.status == status and (status != "passed" or rule.reason)
        ]
        passed = sum(rule.status == "passed" for rule in self.rules)
        count = _html.line(_html.faint(f"{passed:,} of {len(rules):,} rules passed"))
        return _html.join([_html.table((), rows) if rows else "", count], "")

    def _change_table(self) -> _html.Html:
        writes = (self.forecast.target, self.forecast.quarantine) if self.forecast else ()
        rows = [
            (
                write.name,
                write.rows_before,
                write.rows_after,
                "new" if write.creates else _html.join(write.schema_changes, "<br>"),
            )
            for write in writes
            if write
        ]
        rows += [
            (each.partition or self.table or "", each.rows_before, each.rows_after, "replaced")
            for each in self.partitions
        ]
        header = ("", "rows before", "rows after", "")
        return _html.table(header, rows) if rows else _html.Html()
