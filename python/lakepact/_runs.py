"""`check` and `run`."""

import os
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, Literal, TypeAlias, Unpack

from lakepact import _arguments, _native, _sources
from lakepact._arguments import StrPath
from lakepact._contract import ContractLike, document_of
from lakepact._errors import Error, invalid_argument
from lakepact._report import Report
from lakepact._sources import Source, TextOptions

AssetSources: TypeAlias = Mapping[str, StrPath | Sequence[StrPath]]


class CheckOptions(TextOptions, total=False):
    asset: str | None
    source_format: str | None
    server: str | None
    warehouse: StrPath | None
    variables: Mapping[str, str] | None
    masks: Mapping[str, str] | None
    op_column: str | None
    order_by: str | None
    skip_rules: Sequence[str] | None
    memory_limit: int | str | None


class RunOptions(CheckOptions, total=False):
    table: str | None
    strategy: Literal["append", "overwrite", "merge", "scd2"] | None
    target_format: Literal["paimon", "parquet", "csv"] | None
    options: Mapping[str, str] | None
    partition: Mapping[str, str] | None
    max_quarantined: float | None
    allow_empty: bool
    allow_shrink: bool
    file_order: Literal["names", "times"] | None
    load_mode: Literal["full", "incremental"] | None
    replay: bool
    run_id: str | None
    metrics_file: StrPath | None


def check(
    contract: ContractLike,
    source: Source | AssetSources | None = None,
    *,
    table: str | None = None,
    all_assets: bool = False,
    failed_rows: bool | StrPath | None = False,
    **options: Unpack[CheckOptions],
) -> Report:
    """Checks every row of the source, or of the stored `table`, and changes no table.

    Without either, the contract names the source. With `failed_rows`, the report keeps the rows
    that a run would quarantine, masked. If it is a path, they also go to that CSV or Parquet file.
    """
    _arguments.refuse_unknown(options, CheckOptions)
    request, rows, is_in_memory = prepare(source, all_assets, options)
    request.check.stored_table = _arguments.optional_text("table", table)
    path = (
        ""
        if isinstance(failed_rows, bool)
        else _arguments.optional_text("failed_rows", failed_rows)
    )
    request.check.keeps_failed_rows = bool(failed_rows)
    with _sources.interrupt_goes_first():
        result = _native.execute(document_of(contract), request, rows, is_in_memory, False, path)
    return Report._from_native(result)


def run(
    contract: ContractLike,
    source: Source | AssetSources | None = None,
    *,
    all_assets: bool = False,
    dry_run: bool = False,
    **options: Unpack[RunOptions],
) -> Report:
    """Checks every row, and commits the good ones to the table and the others to its quarantine.

    After any exception, a call with the same `run_id` and input finishes the work exactly once.
    A `dry_run` changes nothing, and says in the report's `forecast` what the run would do.
    """
    request, rows, is_in_memory = prepare(source, all_assets, options)
    request.dry_run = _arguments.flag("dry_run", dry_run)
    document = document_of(contract) if dry_run else document_for_run(contract)
    with _sources.interrupt_goes_first():
        result = _native.execute(document, request, rows, is_in_memory, True, "")
    return Report._from_native(result)


def document_for_run(contract: ContractLike) -> _native.Document:
    """A contract that cannot be read makes a run that could not run, of which people are told."""
    try:
        return document_of(contract)
    except Error as error:
        if isinstance(contract, str | os.PathLike):
            _native.tell_of_unread_contract(_arguments.text("contract", contract), error.code)
        raise


def prepare(
    source: object, all_assets: bool, options: Mapping[str, Any]
) -> tuple[_native.RunRequest, object, bool]:
    """The request, the stream or None, and whether the stream's rows are all in memory."""
    if isinstance(source, Mapping):
        source = [
            f"{asset}={path}" for asset, paths in source.items() for path in _paths(asset, paths)
        ]
    paths, rows, is_in_memory = ([], None, False) if source is None else _sources.split(source)
    request = new_request(paths or None, options)
    request.check.all_assets = _arguments.flag("all_assets", all_assets)
    if all_assets and rows is not None:
        raise invalid_argument(
            "all_assets cannot share out the rows of one stream", "call once for each asset"
        )
    return request, rows, is_in_memory


def _paths(asset: str, source: object) -> list[str]:
    paths = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise TypeError(
            "a dict as the source takes the paths of each asset;"
            " rows come in one object that has __arrow_c_stream__"
        )
    return _arguments.texts(f"source[{asset!r}]", paths)


def new_request(source: object, options: Mapping[str, Any]) -> _native.RunRequest:
    """`source` is None, a path or a list of them."""
    _arguments.refuse_unknown(options, RunOptions)
    request = _native.RunRequest()
    if source is not None:
        request.check.sources = _sources.split(source)[0]
    request.check.text = _sources.text_flags(options)
    for name, value in options.items():
        if value is not None and name not in TextOptions.__optional_keys__:
            owner = request.check if name in CheckOptions.__optional_keys__ else request
            setattr(owner, name, _option(name, value))
    return request


def _option(name: str, value: object) -> object:
    match name:
        case "variables" | "masks" | "options" | "partition":
            return _arguments.pairs(name, value)
        case "memory_limit":
            return _arguments.memory_limit(value)
        case "skip_rules":
            return _arguments.optional_texts(name, value)
        case "allow_empty" | "allow_shrink" | "replay":
            return _arguments.flag(name, value)
        case "max_quarantined":
            if isinstance(value, bool) or not (
                isinstance(value, Real) and 0 <= float(value) <= 100
            ):
                raise invalid_argument(
                    f"{name} does not take {value!r}", "give a percentage from 0 to 100"
                )
            return float(value)
    return _arguments.text(name, value)
