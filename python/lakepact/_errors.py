"""Diagnostics, and the exceptions that carry them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from functools import cache
from types import UnionType
from typing import Any, Literal, TypeVar, cast, get_args, get_type_hints

# The name of a contract that was given as a dict. Its lines and columns mean nothing to anyone.
IN_MEMORY = "<dict>"

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    """Says where, what, and what to do next. Branch on `code`, never on the message."""

    code: str
    severity: Literal["error", "warning", "info"]
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    path: str | None = None
    hint: str | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        lines = [f"{place and place + ': '}{self.severity}[{self.code}]: {self.message}"]
        if self.path:
            lines.append(f"  at {self.path}")
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(lines)


class Error(Exception):
    """An operation could not continue. `diagnostics` also holds what was found until then."""

    def __init__(self, diagnostic: Diagnostic, diagnostics: Iterable[Diagnostic] = ()) -> None:
        self.diagnostic = diagnostic
        self.diagnostics = tuple(diagnostics) or (diagnostic,)
        super().__init__(diagnostic, self.diagnostics)

    @property
    def code(self) -> str:
        return self.diagnostic.code

    @property
    def exit_code(self) -> int:
        """The command's: 1 for findings, 2 if it could not run, 3 if only a view is behind."""
        if self.code == "view-behind":
            return 3
        return 1 if isinstance(self, ContractError | TableError) or self.code == "not-passed" else 2

    def __str__(self) -> str:
        errors = (found for found in self.diagnostics if found.severity == "error")
        return "\n".join(map(str, errors)) or str(self.diagnostic)


class ContractError(Error):
    """A contract has errors, or does not fit its input. `diagnostic` is the first."""


class TableError(Error):
    """A call on a table ended without doing all that it was asked. `result` says what it did."""

    result: Any


def from_report(kind: type[T], entry: Mapping[str, Any]) -> T:
    """The dataclass `kind` from an entry of a JSON report, less the keys that it lacks."""
    types = _field_types(cast(type, kind))
    return kind(**{key: _typed(types[key], value) for key, value in entry.items() if key in types})


@cache
def _field_types(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in fields(kind)}


def _typed(kind: Any, value: Any) -> Any:
    """Turns lists into tuples, objects into dataclasses and times into datetimes."""
    if isinstance(kind, UnionType):
        kind = get_args(kind)[0]
    if isinstance(value, list):
        return tuple(_typed(get_args(kind)[0], item) for item in value)
    if isinstance(value, dict) and isinstance(kind, type) and is_dataclass(kind):
        return from_report(kind, value)
    return datetime.fromisoformat(value) if kind is datetime and value else value


def to_diagnostics(entries: Iterable[dict[str, Any]]) -> tuple[Diagnostic, ...]:
    nowhere = dict.fromkeys(("file", "line", "column"))
    return tuple(
        from_report(Diagnostic, entry | nowhere if entry.get("file") == IN_MEMORY else entry)
        for entry in entries
    )


def parse_diagnostics(text: str) -> tuple[Diagnostic, ...]:
    return to_diagnostics(json.loads(text))


def failure(text: str) -> Error:
    """What the native module raises. The last diagnostic is the failure."""
    diagnostics = parse_diagnostics(text)
    return Error(diagnostics[-1], diagnostics)


def raise_on_errors(diagnostics: tuple[Diagnostic, ...]) -> None:
    for found in diagnostics:
        if found.severity == "error":
            raise ContractError(found, diagnostics)


def invalid_argument(message: str, hint: str | None = None) -> Error:
    return Error(Diagnostic(code="invalid-argument", severity="error", message=message, hint=hint))
