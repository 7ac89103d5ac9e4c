"""Draws docs/internals/speed.svg from the table of peers in docs/internals/benchmarks.md."""

import math
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs/internals"
WIDTH, LABELS, BARS, ROW, TOP = 820, 400, 340, 26, 44
STYLE = """text { font: 14px sans-serif; fill: #1f2328 }
.axis { fill: #59636e; text-anchor: middle } line { stroke: #d1d9e0 } .bar { fill: #0969da }"""


@dataclass(frozen=True)
class Bar:
    label: str
    times: float


def headline_bars(page: str) -> list[Bar]:
    """The rows whose ratio is in bold."""
    rows = re.findall(r"^\|[^|]+\| ([^|]+) \| ([^|]+) \|.*\*\*([\d.]+)\*\*", page, re.MULTILINE)
    return [
        Bar(f"{work}, against {peer}".replace("`", ""), float(times)) for work, peer, times in rows
    ]


def draw(bars: list[Bar]) -> str:
    """The scale is logarithmic, so that a bar of no length means no gain."""
    decades = math.log10(max(bar.times for bar in bars))
    bottom = TOP + ROW * len(bars)

    def x(times: float) -> int:
        return LABELS + round(BARS * math.log10(times) / decades)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}" role="img">',
        f"<style>{STYLE}</style>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LABELS}" y="26" font-weight="bold">Times faster, on a logarithmic scale</text>',
    ]
    for tick in (10**power for power in range(int(decades) + 1)):
        parts += [
            f'<line x1="{x(tick)}" x2="{x(tick)}" y1="{TOP - 4}" y2="{bottom}"/>',
            f'<text class="axis" x="{x(tick)}" y="{bottom + 18}">{tick}</text>',
        ]
    for number, bar in enumerate(bars):
        y, end = TOP + ROW * number, x(bar.times)
        parts += [
            f'<text x="{LABELS - 10}" y="{y + 14}" text-anchor="end">{escape(bar.label)}</text>',
            f'<rect class="bar" x="{LABELS}" y="{y}" width="{end - LABELS}" height="18"/>',
            f'<text x="{end + 6}" y="{y + 14}">{bar.times:g}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "speed.svg").write_text(draw(headline_bars((DOCS / "benchmarks.md").read_text())))
