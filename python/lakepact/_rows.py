"""Rows on their way to PyArrow, Polars, pandas or DuckDB."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from lakepact import _html, _native

PREVIEW_ROWS = 10
_PREVIEW_COLUMNS = 50
_PREVIEW_CHARACTERS = 80


class Rows:
    """A result that is computed as it is read, and can be read again.

    A failure while another library reads the stream is raised as that library's exception. The
    `to_` methods read everything first, and raise `lakepact.Error`.
    """

    def __init__(self, rows: _native.Rows) -> None:
        self._rows = rows

    @property
    def column_names(self) -> list[str]:
        return self._rows.names()

    def __arrow_c_schema__(self) -> object:
        return self._rows.schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows.stream()

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`."""
        return import_module("pyarrow").table(_Collected(self._rows.collect()))

    def to_polars(self) -> Any:
        """A `polars.DataFrame`."""
        return import_module("polars").DataFrame(_Collected(self._rows.collect()))

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame` with Arrow's types, so that no integer becomes a float."""
        arrow_dtype = import_module("pandas").ArrowDtype
        return self.to_arrow().to_pandas(types_mapper=arrow_dtype)

    def __repr__(self) -> str:
        return f"<Rows of {', '.join(self.column_names)}>"

    def __str__(self) -> str:
        """The first rows as a table."""
        names, rows, note = self._head()
        cells = [names, *(["NULL" if cell is None else cell for cell in row] for row in rows)]
        cells = [[_html.printable(cell) for cell in row] for row in cells]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
        return "\n".join([*lines, f"({note})"])

    def _repr_html_(self) -> str:
        return _html.page(self._preview(self._rows.types()))

    def _preview(self, types: Sequence[str]) -> _html.Html:
        names, rows, note = self._head()
        header = [
            _html.join([name, _html.faint(_shortened(kind))], "<br>")
            for name, kind in zip(names, types, strict=False)
        ]
        cells = [
            [_html.faint("null") if cell is None else _html.unbroken(cell) for cell in row]
            for row in rows
        ]
        return _html.join([_html.table(header, cells), _html.line(_html.faint(note))], "")

    def _head(self) -> tuple[list[str], list[list[str | None]], str]:
        """The first names and rows, and a note on them. The other rows are not even counted."""
        head, names = self._rows.head(PREVIEW_ROWS + 1), self.column_names
        rows = [
            [cell and _shortened(cell) for cell in row[:_PREVIEW_COLUMNS]]
            for row in head[:PREVIEW_ROWS]
        ]
        note = f"{len(rows)} row{'' if len(rows) == 1 else 's'}"
        if len(head) > len(rows):
            note = f"the first {note}"
        if len(names) > _PREVIEW_COLUMNS:
            note += f", and {_PREVIEW_COLUMNS} of {len(names)} columns"
        return names[:_PREVIEW_COLUMNS], rows, note


def _shortened(text: str) -> str:
    return text if len(text) <= _PREVIEW_CHARACTERS else text[: _PREVIEW_CHARACTERS - 1] + "…"


@dataclass
class _Collected:
    capsule: object

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.capsule
