"""`check` and `run`."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from types import FrameType
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, Unpack

from lakepact import _arguments, _native
from lakepact._arguments import StrPath
from lakepact._contract import ContractLike, document_of
from lakepact._errors import Error, invalid_argument
from lakepact._report import Report


class ArrowStream(Protocol):
    """Anything that speaks Arrow's PyCapsule interface."""

    @property
    def __arrow_c_stream__(self) -> Callable[..., object]: ...


Source: TypeAlias = ArrowStream | StrPath | Sequence[StrPath]

_IN_MEMORY = {
    ("pyarrow", "Table"),
    ("pyarrow", "RecordBatch"),
    ("pandas", "DataFrame"),
    ("polars", "DataFrame"),
}


class TextOptions(TypedDict, total=False):
    encoding: str | None
    delimiter: str | None
    quote: str | None
    comment: str | None
    header_row: int | None
    skip_rows: Sequence[int] | None
    keep_empty_rows: bool
    sheet: str | None
    member: str | None
    skip_empty_rows: bool
    decimal: Literal[".", ","] | None
    date_format: str | None
    null_values: Sequence[str] | None
    number_units: Sequence[str] | None
    ledger_signs: bool
    rounding: Literal["none", "half-up", "half-even", "down"] | None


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


def check(
    contract: ContractLike, source: Source | None = None, **options: Unpack[CheckOptions]
) -> Report:
    """Checks every row and writes nothing. Without a source, the contract names one."""
    _refuse_unknown(options, CheckOptions)
    return _execute(contract, source, options, commit=False)


def run(
    contract: ContractLike, source: Source | None = None, **options: Unpack[RunOptions]
) -> Report:
    """Checks every row, and commits the good ones to the table and the others to its quarantine.

    After any exception, a call with the same `run_id` and input finishes the work exactly once.
    """
    return _execute(contract, source, options, commit=True)


def new_request(source: object, options: Mapping[str, Any]) -> _native.RunRequest:
    """`source` is None, a path or a list of them."""
    _refuse_unknown(options, RunOptions)
    request = _native.RunRequest()
    if isinstance(source, str | os.PathLike):
        request.check.sources = [_arguments.text("source", source)]
    elif isinstance(source, Sequence):
        request.check.sources = _arguments.texts("source", source)
    elif source is not None:
        raise TypeError(
            "source takes paths or an object that has __arrow_c_stream__,"
            f" not {type(source).__name__}"
        )
    for name, value in options.items():
        if value is not None:
            setattr(_owner(request, name), name, _option(name, value))
    return request


def _owner(request: _native.RunRequest, option: str) -> object:
    if option in TextOptions.__optional_keys__:
        return request.check.text
    return request.check if option in CheckOptions.__optional_keys__ else request


def _row(name: str, value: object) -> str:
    if type(value) is not int:
        raise TypeError(f"{name} takes an int, not {type(value).__name__}")
    return str(value)


def _refuse_unknown(options: Mapping[str, Any], known: Any) -> None:
    for name in options:
        if name not in known.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {name!r}")


def _option(name: str, value: object) -> object:
    match name:
        case "variables" | "masks" | "options" | "partition":
            return _arguments.pairs(name, value)
        case "memory_limit":
            return _arguments.memory_limit(value)
        case "header_row":
            return _row(name, value)
        case "skip_rows":
            if not isinstance(value, Sequence):
                raise TypeError(f"{name} takes a list, not {type(value).__name__}")
            return [_row(f"an item of {name}", row) for row in value]
        case "skip_rules" | "null_values" | "number_units":
            return [] if value in ([], ()) else _arguments.texts(name, value)
        case (
            "allow_empty"
            | "allow_shrink"
            | "replay"
            | "keep_empty_rows"
            | "skip_empty_rows"
            | "ledger_signs"
        ):
            if not isinstance(value, bool):
                raise TypeError(f"{name} takes a bool, not {type(value).__name__}")
            return value
        case "max_quarantined":
            if isinstance(value, bool) or not (
                isinstance(value, Real) and 0 <= float(value) <= 100
            ):
                raise invalid_argument(
                    f"{name} does not take {value!r}", "give a percentage from 0 to 100"
                )
            return float(value)
    return _arguments.text(name, value)


def _execute(
    contract: ContractLike, source: Source | None, options: Mapping[str, Any], *, commit: bool
) -> Report:
    rows = source if hasattr(source, "__arrow_c_stream__") else None
    request = new_request(source if rows is None else None, options)
    with _interrupt_goes_first():
        result = _native.execute(document_of(contract), request, rows, _is_in_memory(rows), commit)
    return Report._from_native(result)


def _is_in_memory(rows: object) -> bool:
    """Whether `rows` is a table or a frame that holds all its rows, so none need be spooled."""
    return any(
        (kind.__module__.partition(".")[0], kind.__name__) in _IN_MEMORY
        for kind in type(rows).__mro__
    )


@contextmanager
def _interrupt_goes_first() -> Iterator[None]:
    """Ctrl-C in a generator behind a stream would otherwise come out as that stream's failure."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    raised: list[BaseException] = []

    def record(number: int, frame: FrameType | None) -> None:
        try:
            handler(number, frame)
        except BaseException as interrupt:
            raised.append(interrupt)
            raise

    signal.signal(signal.SIGINT, record)
    try:
        yield
    except Error:
        if raised:
            raise raised[0] from None
        raise
    finally:
        if signal.getsignal(signal.SIGINT) is record:
            signal.signal(signal.SIGINT, handler)
