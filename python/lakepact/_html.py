"""HTML for a notebook. Every function escapes the texts that it is given, unless they are `Html`.

The styles are inline and take their colours from the page, so they suit a light and a dark theme.
"""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Literal, TypeAlias
from unicodedata import category

from lakepact._errors import Diagnostic

Tone: TypeAlias = Literal["good", "bad", "doubtful", "neutral"]

MAX_ROWS = 50

_COLOURS = {"good": "#1a7f37", "bad": "#cf222e", "doubtful": "#9a6700", "neutral": "#656d76"}
_SEVERITIES: dict[str, Tone] = {"error": "bad", "warning": "doubtful", "info": "neutral"}
_CELL = "padding:3px 10px;vertical-align:top;border-bottom:1px solid #8884;text-align:left"


class Html(str):
    """Markup that needs no escaping."""


def printable(text: str) -> str:
    """Spells out control characters, and the bytes of a file name that is not UTF-8."""
    return "".join(ascii(c)[1:-1] if category(c) in ("Cc", "Cs") else c for c in text)


def markup(value: object) -> Html:
    if isinstance(value, Html):
        return value
    return Html(escape(printable(f"{value:,}" if type(value) is int else str(value))))


def join(parts: Iterable[object], separator: str = " ") -> Html:
    return Html(separator.join(markup(part) for part in parts if part != ""))


def _element(name: str, style: str, content: object) -> Html:
    return Html(f'<{name} style="{style}">{markup(content)}</{name}>')


def strong(content: object) -> Html:
    return _element("span", "font-weight:600", content)


def faint(content: object) -> Html:
    return _element("span", "opacity:.7;font-weight:400", content)


def unbroken(content: object) -> Html:
    return _element("span", "white-space:pre", content)


def line(*parts: object) -> Html:
    return _element("div", "margin:6px 0", join(parts))


def badge(text: str, tone: Tone) -> Html:
    style = f"background:{_COLOURS[tone]};color:#fff;border-radius:4px;padding:1px 7px"
    return _element("span", style + ";white-space:nowrap", text)


def table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> Html:
    """Shows the first `MAX_ROWS` rows."""

    def row(name: str, cells: Sequence[object]) -> str:
        return f"<tr>{''.join(_element(name, _CELL, cell) for cell in cells)}</tr>"

    head = f"<thead>{row('th', header)}</thead>" if header else ""
    body = "".join(row("td", cells) for cells in rows[:MAX_ROWS])
    style = (
        "border-collapse:collapse;color:inherit;font-size:inherit;margin:6px 0;table-layout:auto"
    )
    grid = _element("table", style, Html(f"{head}<tbody>{body}</tbody>"))
    more = line(faint(f"and {len(rows) - MAX_ROWS:,} more")) if len(rows) > MAX_ROWS else ""
    return join([_element("div", "overflow-x:auto", grid), more], "")


def findings(diagnostics: Sequence[Diagnostic]) -> Html:
    rows = [
        (
            badge(found.severity, _SEVERITIES[found.severity]),
            join([found.message, faint(found.hint) if found.hint else ""], "<br>"),
        )
        for found in diagnostics
    ]
    return table((), rows) if rows else Html()


def page(*parts: object) -> str:
    """The classes keep Jupyter from reading the text between two dollar signs as a formula."""
    return f'<div class="lakepact tex2jax_ignore mathjax_ignore">{join(parts, "")}</div>'
