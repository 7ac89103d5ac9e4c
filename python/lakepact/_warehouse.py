"""The `table` commands that need no existing table."""

import json
from collections.abc import Mapping, Sequence
from typing import Literal, Unpack

from lakepact import _arguments, _native, _sources, results
from lakepact._arguments import DEFAULT_MEMORY_LIMIT, StrPath
from lakepact._errors import from_report, invalid_argument
from lakepact._sources import Source, TextOptions


class WriteOptions(TextOptions, total=False):
    strategy: Literal["append", "overwrite", "merge"] | None
    partition: Mapping[str, str] | None
    op_column: str | None
    run_id: str | None
    allow_empty: bool
    allow_shrink: bool
    memory_limit: int | str
    primary_key: Sequence[str] | None
    partition_by: Sequence[str] | None
    options: Mapping[str, str] | None


def reference(name: str, warehouse: StrPath) -> _native.TableRef:
    return _native.TableRef(
        _arguments.text("name", name), _arguments.anchored("warehouse", warehouse)
    )


def layout(
    primary_key: Sequence[str] | None,
    partition_by: Sequence[str] | None,
    options: Mapping[str, str] | None,
) -> _native.TableLayout:
    return _native.TableLayout(
        _arguments.optional_texts("primary_key", primary_key),
        _arguments.optional_texts("partition_by", partition_by),
        _arguments.optional_pairs("options", options),
    )


def list_tables(*, warehouse: StrPath = "warehouse") -> tuple[results.ListedTable, ...]:
    """A warehouse's tables, by database and then by name."""
    report = json.loads(_native.list_tables(_arguments.anchored("warehouse", warehouse)))
    return tuple(from_report(results.ListedTable, entry) for entry in report["tables"])


def write_table(
    name: str, source: Source, *, warehouse: StrPath = "warehouse", **options: Unpack[WriteOptions]
) -> results.Write:
    """Commits all the rows of the source, or none, without a contract. Creates a missing table."""
    _arguments.refuse_unknown(options, WriteOptions)
    with _sources.interrupt_goes_first():
        report = _native.write_table(
            reference(name, warehouse),
            layout(options.get("primary_key"), options.get("partition_by"), options.get("options")),
            *_sources.split(source),
            _sources.text_flags(options),
            _arguments.optional_text("strategy", options.get("strategy")),
            _arguments.optional_pairs("partition", options.get("partition")),
            _arguments.optional_text("op_column", options.get("op_column")),
            _arguments.optional_text("run_id", options.get("run_id")),
            _arguments.memory_limit(options.get("memory_limit", DEFAULT_MEMORY_LIMIT)),
            _arguments.flag("allow_empty", options.get("allow_empty", False)),
            _arguments.flag("allow_shrink", options.get("allow_shrink", False)),
        )
    return results.Write._require(report)


def maintain(
    table: _native.TableRef,
    all_tables: bool,
    automatic: bool | None,
    release: Sequence[str] | None,
    dry_run: bool,
) -> results.Maintenance:
    report = _native.maintain_tables(
        table,
        all_tables,
        None if automatic is None else _arguments.flag("automatic", automatic),
        _arguments.optional_texts("release", release),
        _arguments.flag("dry_run", dry_run),
    )
    return results.Maintenance._require(report)


def maintain_tables(
    *,
    warehouse: StrPath = "warehouse",
    automatic: bool | None = None,
    release: Sequence[str] | None = None,
    dry_run: bool = False,
) -> results.Maintenance:
    """As `Table.maintain`, on every table of the warehouse."""
    every = _native.TableRef("", _arguments.anchored("warehouse", warehouse))
    return maintain(every, True, automatic, release, dry_run)


def purge_tables(
    where: str,
    *,
    warehouse: StrPath = "warehouse",
    erase_untested: bool = False,
    dry_run: bool = False,
) -> results.WarehousePurge:
    """As `Table.purge`, on every table that has the columns of the SQL condition."""
    report = _native.purge_tables(
        _arguments.anchored("warehouse", warehouse),
        _arguments.text("where", where),
        _arguments.flag("erase_untested", erase_untested),
        _arguments.flag("dry_run", dry_run),
    )
    return results.WarehousePurge._require(report)


def drop_table(
    name: str,
    *,
    warehouse: StrPath = "warehouse",
    yes: bool = False,
    dry_run: bool = False,
    if_exists: bool = False,
) -> results.Drop:
    """Removes a table for good, with its history, its views and its quarantine.

    It needs `yes=True`. A `dry_run` changes nothing, and returns what would be removed.
    """
    yes, dry_run = _arguments.flag("yes", yes), _arguments.flag("dry_run", dry_run)
    report = _native.drop_table(
        reference(name, warehouse), yes and not dry_run, _arguments.flag("if_exists", if_exists)
    )
    result = results.Drop._require(report)
    if result.removed and not yes and not dry_run:
        raise invalid_argument(f"nothing was dropped\n{result}", "pass yes=True to drop it")
    return result


def rename_table(name: str, to: str, *, warehouse: StrPath = "warehouse") -> results.Transfer:
    """Gives a table and its quarantine another name. Repeat the call if it fails."""
    report = _native.rename_table(reference(name, warehouse), _arguments.text("to", to))
    return results.Transfer._require(report)
