"""What the calls on tables return. The attributes are the keys of the commands' JSON reports."""

import json
import logging
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import datetime
from typing import Any, Self

from lakepact import _html
from lakepact._errors import Diagnostic, TableError, from_report, to_diagnostics
from lakepact._report import ReplacedPartition

_log = logging.getLogger("lakepact")


@dataclass(frozen=True, kw_only=True)
class Result:
    diagnostics: tuple[Diagnostic, ...] = field(default=(), repr=False)

    @classmethod
    def _parse(cls, report: str) -> Self:
        keys = json.loads(report)
        return from_report(cls, keys | {"diagnostics": to_diagnostics(keys.get("diagnostics", ()))})

    @classmethod
    def _require(cls, report: str) -> Self:
        """Raises `TableError` where the command would exit with 1 or 3, and logs its warnings."""
        result = cls._parse(report)
        for found in result.diagnostics:
            if found.severity == "warning":
                _log.warning("%s", found)
        errors = [found for found in result.diagnostics if found.severity == "error"]
        if getattr(result, "publishing_failed", False):
            message = "a view or a catalog is behind the table"
            behind = Diagnostic(code="view-behind", severity="error", message=message)
            error = TableError(behind, (*result.diagnostics, behind))
        elif errors:
            error = TableError(errors[0], result.diagnostics)
        else:
            return result
        error.result = result
        raise error

    def _repr_html_(self) -> str:
        title = _html.line(_html.strong(type(self).__name__))
        return _html.page(title, _shown(self), _html.findings(self.diagnostics))


def _shown(value: Any) -> object:
    if is_dataclass(value):
        names = [each.name for each in fields(value) if each.repr]
        return _html.table((), [(_html.faint(n), _shown(getattr(value, n))) for n in names])
    if not isinstance(value, tuple):
        # A snapshot's id reads badly with its digits grouped.
        return str(value)
    if value and is_dataclass(value[0]):
        names = [each.name for each in fields(value[0]) if each.repr]
        return _html.table(names, [[_shown(getattr(item, n)) for n in names] for item in value])
    more = [f"and {len(value) - _html.MAX_ROWS:,} more"] if len(value) > _html.MAX_ROWS else []
    return f"[{', '.join([*map(str, value[: _html.MAX_ROWS]), *more])}]"


@dataclass(frozen=True, kw_only=True)
class Commit(Result):
    """With `committed` the call changed the table, and with `published` its view is current."""

    table: str
    committed: bool
    published: bool
    publishing_failed: bool = field(repr=False)
    snapshot_id: int | None
    iceberg_metadata: str | None = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Write(Commit):
    rows_read: int = 0
    already_committed: bool
    partitions: tuple[ReplacedPartition, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Deletion(Commit):
    rows_deleted: int = 0


@dataclass(frozen=True, kw_only=True)
class Alteration(Commit):
    schema_id: int | None = None


@dataclass(frozen=True, kw_only=True)
class Compaction(Commit):
    files_removed: int = 0
    files_written: int = 0
    files_moved: int = 0
    rows_dropped: int = 0


@dataclass(frozen=True, kw_only=True)
class Expiry(Commit):
    dry_run: bool
    snapshots_expired: tuple[int, ...]
    files_deleted: int
    orphans_deleted: int
    bytes_deleted: int
    files: tuple[str, ...] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class MaintainedTable:
    """With `automatic` it expires its own history after commits."""

    table: str
    ok: bool
    committed: bool
    iceberg_metadata: str | None = field(repr=False)
    automatic: bool
    snapshots_expired: tuple[int, ...]
    leftovers_deleted: int
    files_compacted: int
    records_packed: int
    view_was_behind: bool
    holds_released: tuple[str, ...]
    files_deleted: int
    bytes_deleted: int


@dataclass(frozen=True, kw_only=True)
class Maintenance(Result):
    """`tables_skipped` are those with a feature that lakepact cannot write."""

    dry_run: bool
    publishing_failed: bool = field(repr=False)
    tables: tuple[MaintainedTable, ...]
    tables_skipped: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class TagChange(Commit):
    """`snapshot_id` is that of the tag."""

    tag: str


@dataclass(frozen=True, kw_only=True)
class Rollback(Commit):
    restored_snapshot_id: int | None = None
    files_removed: int = 0
    files_restored: int = 0


@dataclass(frozen=True, kw_only=True)
class Repair(Commit):
    ok: bool
    repairs: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Transfer(Commit):
    """`table` and `quarantine` are the new names, and `original` is the report's key `from`."""

    original: str
    quarantine: str | None

    @classmethod
    def _parse(cls, report: str) -> Self:
        keys = json.loads(report)
        return super()._parse(json.dumps(keys | {"original": keys["from"]}))


@dataclass(frozen=True, kw_only=True)
class Copy(Transfer):
    rows_copied: int = 0
    rows_dropped: int = 0


@dataclass(frozen=True, kw_only=True)
class MaskedColumn:
    """`before` and `after` are the report's keys `from` and `to`."""

    column: str
    before: str
    after: str


@dataclass(frozen=True, kw_only=True)
class MaskedQuarantine:
    name: str
    rewritten: bool


@dataclass(frozen=True, kw_only=True)
class Masking(Commit):
    dry_run: bool
    resumed: bool
    columns: tuple[MaskedColumn, ...]
    files_rewritten: int
    rows_rewritten: int
    snapshots_rewritten: int
    tags_rewritten: int
    quarantines: tuple[MaskedQuarantine, ...]

    @classmethod
    def _parse(cls, report: str) -> Self:
        keys = json.loads(report)
        for column in keys["columns"]:
            column |= {"before": column["from"], "after": column["to"]}
        return super()._parse(json.dumps(keys))


@dataclass(frozen=True, kw_only=True)
class _Purged:
    rows_purged: int
    rows_unchecked: int
    snapshots_expired: tuple[int, ...]
    snapshots_kept: tuple[int, ...]
    tags_deleted: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class _Named:
    name: str


@dataclass(frozen=True, kw_only=True)
class PurgedQuarantine(_Purged, _Named):
    pass


@dataclass(frozen=True, kw_only=True)
class PurgedTable(_Purged, Result):
    """`complete` says that nothing of the rows can remain. A dry run is never complete."""

    table: str
    committed: bool
    complete: bool
    dry_run: bool
    run_records_cleaned: int
    files_deleted: int
    quarantines: tuple[PurgedQuarantine, ...]


@dataclass(frozen=True, kw_only=True)
class Purge(PurgedTable, Commit):
    pass


@dataclass(frozen=True, kw_only=True)
class WarehousePurge(Result):
    """`tables_skipped` are those that lack a column of the condition."""

    complete: bool
    dry_run: bool
    publishing_failed: bool = field(repr=False)
    rows_purged: int
    tables: tuple[PurgedTable, ...]
    tables_skipped: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class DroppedTable:
    """The table, or a quarantine that only it uses. `rows` is None if it cannot be read."""

    table: str
    location: str
    rows: int | None
    snapshots: int
    tags: int
    files: int
    bytes: int
    views: tuple[str, ...] = field(repr=False)
    catalog_entries: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class SharedQuarantine:
    """It stays for other tables, and loses `rows`."""

    table: str
    rows: int


@dataclass(frozen=True, kw_only=True)
class KeptPlace:
    """It may still hold data of the dropped table."""

    name: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Drop(Result):
    """`str` gives the text report."""

    table: str
    dropped: bool
    removed: tuple[DroppedTable, ...]
    shared_quarantines: tuple[SharedQuarantine, ...]
    kept: tuple[KeptPlace, ...]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text.rstrip("\n")


@dataclass(frozen=True, kw_only=True)
class Verification(Result):
    """Unless it is `ok`, `diagnostics` says what is wrong. It is true if it is `ok`."""

    table: str
    ok: bool
    snapshot_id: int | None
    iceberg_metadata: str | None = field(repr=False)
    snapshots: int
    tags: int
    files: int
    masked_rows: int

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True, kw_only=True)
class Tag:
    name: str
    snapshot_id: int
    time: datetime


@dataclass(frozen=True, kw_only=True)
class ListedTable:
    """A table that cannot be read has only its name and an `error`."""

    table: str
    primary_key: tuple[str, ...] = ()
    partition_by: tuple[str, ...] = ()
    snapshot_id: int | None = None
    committed_at: datetime | None = None
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class Pruning:
    manifests: int
    manifests_pruned: int
    files: int
    files_kept: int
    files_pruned_by_manifest: int
    files_pruned_by_partition: int
    files_pruned_by_bounds: int


@dataclass(frozen=True, kw_only=True)
class PlannedTask:
    path: str
    start: int
    length: int
    spec_id: int
    file_records: int
    position_deletes: tuple[str, ...]
    equality_deletes: tuple[str, ...]
    deletion_vectors: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Plan(Result):
    iceberg_metadata: str
    snapshot_id: int | None
    schema_id: int
    data: Pruning
    deletes: Pruning
    task_count: int
    bytes: int
    tasks: tuple[PlannedTask, ...] = field(default=(), repr=False)
