"""The rows that a call reads: files, or any Arrow stream."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

from lakepact import _arguments, _native
from lakepact._arguments import StrPath
from lakepact._errors import Error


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


def split(source: object) -> tuple[list[str], object, bool]:
    """The paths, the stream or None, and whether the stream's rows are all in memory."""
    if hasattr(source, "__arrow_c_stream__"):
        return [], source, _is_in_memory(source)
    if isinstance(source, str | os.PathLike):
        return [_arguments.text("source", source)], None, False
    if isinstance(source, Sequence):
        return _arguments.texts("source", source), None, False
    raise TypeError(
        f"source takes paths or an object that has __arrow_c_stream__, not {type(source).__name__}"
    )


def text_flags(options: Mapping[str, Any]) -> _native.TextFlags:
    """From those of `options` that `TextOptions` has."""
    flags = _native.TextFlags()
    for name, value in options.items():
        if name in TextOptions.__optional_keys__ and value is not None:
            setattr(flags, name, _text_option(name, value))
    return flags


def _text_option(name: str, value: object) -> object:
    match name:
        case "header_row":
            return str(_arguments.integer(name, value))
        case "skip_rows":
            if not isinstance(value, Sequence):
                raise TypeError(f"{name} takes a list, not {type(value).__name__}")
            return [str(_arguments.integer(f"an item of {name}", row)) for row in value]
        case "null_values" | "number_units":
            return _arguments.optional_texts(name, value)
        case "keep_empty_rows" | "skip_empty_rows" | "ledger_signs":
            return _arguments.flag(name, value)
    return _arguments.text(name, value)


def _is_in_memory(rows: object) -> bool:
    """Whether `rows` is a table or a frame that holds all its rows, so none need be spooled."""
    return any(
        (kind.__module__.partition(".")[0], kind.__name__) in _IN_MEMORY
        for kind in type(rows).__mro__
    )


@contextmanager
def interrupt_goes_first() -> Iterator[None]:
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
