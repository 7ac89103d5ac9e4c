"""The tables of a warehouse."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, Unpack, overload

from lakepact import _arguments, _html, _native, _sources, _warehouse, iceberg, results
from lakepact._arguments import DEFAULT_MEMORY_LIMIT, StrPath
from lakepact._contract import ContractLike, document_of
from lakepact._errors import from_report, raise_on_errors
from lakepact._rows import PREVIEW_ROWS, Rows
from lakepact._sources import Source, TextOptions
from lakepact._warehouse import WriteOptions


def query(
    sql: str,
    *,
    warehouse: StrPath = "warehouse",
    snapshot: int | None = None,
    tag: str | None = None,
    as_of: datetime | None = None,
    memory_limit: int | str = DEFAULT_MEMORY_LIMIT,
) -> Rows:
    """One SELECT in DuckDB's dialect, on the snapshots that its tables have now."""
    rows = _native.query(
        _arguments.text("sql", sql),
        _arguments.anchored("warehouse", warehouse),
        *_arguments.version(snapshot, tag, as_of),
        _arguments.memory_limit(memory_limit),
    )
    return Rows(rows)


class Table:
    """An existing table, `DB.NAME` or `NAME`. Each call sees its latest commit.

    The methods are the `table` commands. One that cannot do all of its work raises `TableError`.
    """

    def __init__(self, name: str, *, warehouse: StrPath = "warehouse") -> None:
        self._warehouse = _arguments.anchored("warehouse", warehouse)
        self._name = _native.require_table(_warehouse.reference(name, self._warehouse))

    @property
    def _ref(self) -> _native.TableRef:
        return _native.TableRef(self._name, self._warehouse)

    @property
    def name(self) -> str:
        return self._name

    def scan(
        self,
        *,
        columns: Sequence[str] | None = None,
        filter: str | None = None,
        snapshot: int | None = None,
        tag: str | None = None,
        as_of: datetime | None = None,
    ) -> Rows:
        """The rows for which `filter`, an SQL condition, is true. Their order is not defined."""
        chosen = ["*"] if columns is None else map(_quote, _arguments.texts("columns", columns))
        sql = f"SELECT {', '.join(chosen)} FROM {_quote_table(self._name)}"
        if filter is not None:
            # The line break ends a comment in the filter.
            sql += f" WHERE ({_arguments.text('filter', filter)}\n)"
        return query(sql, warehouse=self._warehouse, snapshot=snapshot, tag=tag, as_of=as_of)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.scan().__arrow_c_stream__(requested_schema)

    def describe(self) -> dict[str, Any]:
        """The JSON report of `table describe`."""
        report: dict[str, Any] = json.loads(_native.describe_table(self._ref))
        return report

    def history(self) -> list[dict[str, Any]]:
        """The snapshots of `table history`, oldest first."""
        return list(json.loads(_native.table_history(self._ref))["snapshots"])

    def write(self, source: Source, **options: Unpack[WriteOptions]) -> results.Write:
        """Commits all the rows of the source, or none. The table's masks apply, but no rules."""
        return _warehouse.write_table(self._name, source, warehouse=self._warehouse, **options)

    def delete(self, where: str) -> results.Deletion:
        """Deletes the rows that meet an SQL condition. Older snapshots still have them."""
        report = _native.delete_rows(self._ref, _arguments.text("where", where))
        return results.Deletion._require(report)

    def alter(
        self,
        *,
        set: Mapping[str, str] | None = None,
        unset: Sequence[str] | None = None,
        add_columns: Sequence[str] | None = None,
        rename_columns: Mapping[str, str] | None = None,
        drop_columns: Sequence[str] | None = None,
        widen_columns: Mapping[str, str] | None = None,
        drop_not_null: Sequence[str] | None = None,
    ) -> results.Alteration:
        """Changes options and columns without rewriting a file. A new column is `"NAME TYPE"`."""
        report = _native.alter_table(
            self._ref,
            _arguments.optional_pairs("set", set),
            _arguments.optional_texts("unset", unset),
            _arguments.optional_texts("add_columns", add_columns),
            _arguments.optional_pairs("rename_columns", rename_columns),
            _arguments.optional_texts("drop_columns", drop_columns),
            _arguments.optional_pairs("widen_columns", widen_columns),
            _arguments.optional_texts("drop_not_null", drop_not_null),
        )
        return results.Alteration._require(report)

    def compact(self, *, full: bool = False) -> results.Compaction:
        """Merges the small files that are due, or all files if `full`."""
        report = _native.compact_table(self._ref, _arguments.flag("full", full))
        return results.Compaction._require(report)

    def expire(
        self,
        *,
        keep: int | None = None,
        older_than: timedelta | str | None = None,
        orphans: bool = False,
        dry_run: bool = False,
    ) -> results.Expiry:
        """Removes old snapshots, and the files that only they need."""
        report = _native.expire_table(
            self._ref,
            "" if keep is None else str(_arguments.integer("keep", keep)),
            _arguments.duration("older_than", older_than),
            _arguments.flag("orphans", orphans),
            _arguments.flag("dry_run", dry_run),
        )
        return results.Expiry._require(report)

    def maintain(
        self,
        *,
        automatic: bool | None = None,
        release: Sequence[str] | None = None,
        dry_run: bool = False,
    ) -> results.Maintenance:
        """Does the upkeep that is due, for the table and its quarantine.

        `automatic` says whether they expire their own history after commits. `release` names
        readers whose holds are no longer needed.
        """
        return _warehouse.maintain(self._ref, False, automatic, release, dry_run)

    def purge(
        self, where: str, *, erase_untested: bool = False, dry_run: bool = False
    ) -> results.Purge:
        """Erases the rows that meet an SQL condition from the table, its history and quarantines.

        The condition is on real values, also for a masked column. A purge that returns is complete.
        """
        report = _native.purge_table(
            self._ref,
            _arguments.text("where", where),
            _arguments.flag("erase_untested", erase_untested),
            _arguments.flag("dry_run", dry_run),
        )
        return results.Purge._require(report)

    def mask(
        self,
        masks: Mapping[str, str] | None = None,
        *,
        mask_formats: Mapping[str, str] | None = None,
        contract: ContractLike | None = None,
        asset: str | None = None,
        dry_run: bool = False,
    ) -> results.Masking:
        """Masks the stored values of columns, in the table's history and quarantines too."""
        report = _native.mask_table(
            self._ref,
            _arguments.optional_pairs("masks", masks),
            _arguments.optional_pairs("mask_formats", mask_formats),
            None if contract is None else document_of(contract),
            _arguments.optional_text("asset", asset),
            _arguments.flag("dry_run", dry_run),
        )
        return results.Masking._require(report)

    def tags(self) -> tuple[results.Tag, ...]:
        entries = json.loads(_native.table_tags(self._ref))["tags"]
        return tuple(from_report(results.Tag, entry) for entry in entries)

    def tag(self, name: str, *, snapshot: int | None = None) -> results.TagChange:
        """Names a snapshot, by default the newest, and keeps it from expiry."""
        chosen = None if snapshot is None else _arguments.integer("snapshot", snapshot)
        report = _native.tag_table(self._ref, _arguments.text("name", name), chosen)
        return results.TagChange._require(report)

    def untag(self, name: str) -> results.TagChange:
        report = _native.untag_table(self._ref, _arguments.text("name", name))
        return results.TagChange._require(report)

    def rollback(self, *, snapshot: int | None = None, tag: str | None = None) -> results.Rollback:
        """Commits the rows of an earlier snapshot as the newest."""
        snapshot, tag, _ = _arguments.version(snapshot, tag, None)
        return results.Rollback._require(_native.roll_back_table(self._ref, snapshot, tag))

    def publish(self, *, options: Mapping[str, str] | None = None) -> results.Commit:
        """Brings the Iceberg view up to date, or makes one. The table keeps the view's options."""
        report = _native.publish_table(self._ref, _arguments.optional_pairs("options", options))
        return results.Commit._require(report)

    def verify(self, *, deep: bool = False) -> results.Verification:
        """Checks the table's files and its view. Damage is in the result, and raises nothing."""
        report = _native.verify_table(self._ref, _arguments.flag("deep", deep))
        return results.Verification._parse(report)

    def repair(self, *, forget_inputs: bool = False) -> results.Repair:
        """Rebuilds the hash index, the Iceberg view, the hints and the run records."""
        report = _native.repair_table(self._ref, _arguments.flag("forget_inputs", forget_inputs))
        return results.Repair._require(report)

    def plan(
        self,
        *,
        filter: str | None = None,
        snapshot: int | None = None,
        tag: str | None = None,
        as_of: datetime | None = None,
        split_size: int | str | None = None,
        summary: bool = False,
    ) -> results.Plan:
        """`iceberg.plan` of the table's view."""
        return iceberg.plan(
            self._name,
            warehouse=self._warehouse,
            filter=filter,
            snapshot=snapshot,
            tag=tag,
            as_of=as_of,
            split_size=split_size,
            summary=summary,
        )

    def copy(
        self,
        to: str,
        *,
        primary_key: Sequence[str] | None = None,
        partition_by: Sequence[str] | None = None,
        options: Mapping[str, str] | None = None,
        order_by: str | None = None,
        deduplicate: bool = False,
        memory_limit: int | str = DEFAULT_MEMORY_LIMIT,
    ) -> results.Copy:
        """Makes a new table with the present rows of this one.

        The key and the partitions stay if they are None. An empty list gives the copy none.
        """
        report = _native.copy_table(
            self._ref,
            _arguments.text("to", to),
            _warehouse.layout(primary_key, partition_by, options),
            primary_key in ([], ()),
            partition_by in ([], ()),
            _arguments.optional_text("order_by", order_by),
            _arguments.flag("deduplicate", deduplicate),
            _arguments.memory_limit(memory_limit),
        )
        return results.Copy._require(report)

    def rename(self, to: str) -> results.Transfer:
        """As `rename_table`. This object keeps the old name."""
        return _warehouse.rename_table(self._name, to, warehouse=self._warehouse)

    def drop(self, *, yes: bool = False, dry_run: bool = False) -> results.Drop:
        """As `drop_table`."""
        return _warehouse.drop_table(
            self._name, warehouse=self._warehouse, yes=yes, dry_run=dry_run
        )

    def __repr__(self) -> str:
        return f"<Table {self._name} in {self._warehouse}>"

    def _repr_html_(self) -> str:
        """Counts no rows, since that would read all of a key table's keys."""
        outline = json.loads(_native.outline_table(self._ref))
        facts = {
            "snapshot": str(outline["snapshot_id"] or ""),
            "key": ", ".join(outline["primary_key"]),
            "partitioned by": ", ".join(outline["partition_by"]),
            "masked": ", ".join(f"{path} ({mask})" for path, mask in outline["masks"].items()),
        }
        about = " · ".join(f"{label} {value}" for label, value in facts.items() if value)
        sql = f"FROM {_quote_table(self._name)} LIMIT {PREVIEW_ROWS + 1}"
        rows = query(sql, warehouse=self._warehouse)._preview(outline["types"])
        return _html.page(_html.line(_html.strong(self._name), _html.faint(about)), rows)


def create_table(
    name: str,
    *,
    columns: str | None = None,
    source: Source | None = None,
    contract: ContractLike | None = None,
    asset: str | None = None,
    primary_key: Sequence[str] | None = None,
    partition_by: Sequence[str] | None = None,
    options: Mapping[str, str] | None = None,
    warehouse: StrPath = "warehouse",
    **text_options: Unpack[TextOptions],
) -> Table:
    """Creates an empty table, from one of `columns`, the rows of a `source` and a `contract`.

    `columns` is a list as in SQL, such as `"id BIGINT NOT NULL, tags ARRAY<STRING>"`.
    """
    _arguments.refuse_unknown(text_options, TextOptions)
    with _sources.interrupt_goes_first():
        report = _native.create_table(
            _warehouse.reference(name, warehouse),
            _warehouse.layout(primary_key, partition_by, options),
            _arguments.optional_text("columns", columns),
            None if contract is None else document_of(contract),
            _arguments.optional_text("asset", asset),
            *(([], None, False) if source is None else _sources.split(source)),
            _sources.text_flags(text_options),
        )
    if contract is not None:
        raise_on_errors(results.Commit._parse(report).diagnostics)
    return Table(results.Commit._require(report).table, warehouse=warehouse)


@overload
def decrypt(values: str) -> str: ...  # type: ignore[overload-overlap]
@overload
def decrypt(values: Iterable[str | None]) -> list[str | None]: ...
def decrypt(values: str | Iterable[str | None]) -> str | list[str | None]:
    """Undoes the mask `encrypt` with the key in `LAKEPACT_PII_KEY`. None stays None."""
    if isinstance(values, str):
        return _native.decrypt([values])[0]
    given = list(values)
    for value in given:
        if not isinstance(value, str | None):
            raise TypeError(f"decrypt takes texts, not {type(value).__name__}")
    plain = iter(_native.decrypt([value for value in given if value is not None]))
    return [None if value is None else next(plain) for value in given]


def _quote_table(name: str) -> str:
    return ".".join(map(_quote, name.split(".", 1)))


def _quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
