"""Checks a caller's arguments, as the command line checks its flags."""

import os
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, TypeAlias

from lakepact import _native
from lakepact._errors import invalid_argument

StrPath: TypeAlias = str | os.PathLike[str]

DEFAULT_MEMORY_LIMIT = 1 << 30


def text(name: str, value: object, *, may_be_empty: bool = False) -> str:
    if isinstance(value, os.PathLike):
        value = os.fsdecode(value)
    if not isinstance(value, str):
        raise TypeError(f"{name} takes text, not {type(value).__name__}")
    if not value and not may_be_empty:
        raise invalid_argument(f"{name} is empty")
    if "\0" in value:
        raise invalid_argument(f"{name} holds a NUL character")
    _native.refuse_credentials(value)
    return value


def optional_text(name: str, value: object) -> str:
    """Empty for None, which leaves the choice to the use case."""
    return "" if value is None else text(name, value)


def texts(name: str, values: object) -> list[str]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} takes a list, not {type(values).__name__}")
    found = [text(f"an item of {name}", value) for value in values]
    if not found:
        raise invalid_argument(f"{name} is an empty list")
    return found


def pairs(name: str, values: object) -> dict[str, str]:
    if not isinstance(values, Mapping):
        raise TypeError(f"{name} takes a mapping, not {type(values).__name__}")
    return {
        text(f"a key of {name}", key): text(f"{name}[{key!r}]", value, may_be_empty=True)
        for key, value in values.items()
    }


def optional_texts(name: str, values: object) -> list[str]:
    return [] if values is None or values in ([], ()) else texts(name, values)


def optional_pairs(name: str, values: object) -> dict[str, str]:
    return {} if values is None else pairs(name, values)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise TypeError(f"{name} takes a bool, not {type(value).__name__}")
    return value


def integer(name: str, value: object) -> int:
    if type(value) is not int:
        raise TypeError(f"{name} takes an int, not {type(value).__name__}")
    return value


def duration(name: str, value: object) -> str:
    """As a flag spells it."""
    if isinstance(value, timedelta):
        return f"{value // timedelta(milliseconds=1)}ms"
    return optional_text(name, value)


def refuse_unknown(options: Mapping[str, object], known: Any) -> None:
    """`known` is the TypedDict of a function's keyword arguments."""
    for name in options:
        if name not in known.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {name!r}")


def anchored(name: str, value: object) -> str:
    """A location that means the same after a change of the working directory."""
    path = text(name, value)
    if "://" in path or path.startswith(("file:", "/")):
        return path
    return os.path.join(os.getcwd(), path)


def byte_size(name: str, value: object, *, least: int) -> int:
    size = _native.parse_byte_size(value) if isinstance(value, str) else value
    if type(size) is not int or not least <= size < 1 << 63:
        raise invalid_argument(
            f"{name} does not take {value!r}",
            f'give bytes or a text such as "512MiB", and at least {least} bytes',
        )
    return size


def memory_limit(value: object) -> int:
    return byte_size("memory_limit", value, least=64 << 20)


def version(
    snapshot: int | None, tag: str | None, as_of: datetime | None
) -> tuple[int | None, str | None, int | None]:
    """A point in a table's history, with the time in milliseconds."""
    if [snapshot, tag, as_of].count(None) < 2:
        raise invalid_argument("the snapshot is named in more than one way", "keep one of them")
    if snapshot is not None:
        integer("snapshot", snapshot)
    if as_of is None:
        return snapshot, None if tag is None else text("tag", tag), None
    if not isinstance(as_of, datetime):
        raise TypeError(f"as_of takes a datetime, not {type(as_of).__name__}")
    if as_of.utcoffset() is None:
        raise invalid_argument("as_of has no time zone", "give it one, such as datetime.UTC")
    return None, None, (as_of - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(milliseconds=1)
