"""The ratios as bars on a logarithmic axis, in SVG."""

import math
from xml.sax.saxutils import escape

from .results import Results
from .targets import PARTS

WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 760, 250, 50, 56, 13, 7
COLOURS = {"SPU": "#0072b2", "MP-SPDZ": "#e69f00"}
TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


class Chart:
    def __init__(self, ratios: list[float]) -> None:
        first = max([t for t in TICKS if t <= min([1, *ratios])], default=TICKS[0])
        last = min([t for t in TICKS if t >= max([20, *ratios])], default=TICKS[-1])
        self.ticks = [tick for tick in TICKS if first <= tick <= last]
        self.shapes: list[str] = []
        self.y = TOP

    def x(self, ratio: float) -> float:
        first, last = self.ticks[0], self.ticks[-1]
        share = math.log(min(max(ratio, first), last) / first) / math.log(last / first)
        return LEFT + share * (WIDTH - LEFT - RIGHT)

    def heading(self, words: str) -> None:
        self.shapes.append(text(10, self.y + BAR, words, 'font-weight="bold"'))
        self.y += BAR + GAP

    def bar(self, peer: str, ratio: float, target: float | None) -> None:
        left, right = sorted([self.x(1), self.x(ratio)])
        self.shapes.append(box(left, self.y, right - left, BAR - 1, COLOURS[peer]))
        if target is not None:
            self.shapes.append(box(self.x(target) - 1, self.y - 1, 2, BAR + 1, "black"))
        label_at = max(right, self.x(target or 1)) + 5
        self.shapes.append(text(label_at, self.y + BAR - 3, f"{ratio:.1f}"))
        self.y += BAR

    def frame(self) -> list[str]:
        shapes = [
            box(0, 0, WIDTH, self.y + 25, "white"),
            text(10, 22, "How many times as fast covey is", 'font-size="15" font-weight="bold"'),
        ]
        keys = [(f"as {peer}", colour, 12) for peer, colour in COLOURS.items()]
        for index, (words, colour, width) in enumerate([*keys, ("target", "black", 2)]):
            x = LEFT + 110 * index
            shapes += [box(x, 34, width, 12, colour), text(x + width + 5, 44, words)]
        for tick in self.ticks:
            shapes.append(box(self.x(tick), TOP, 1, self.y - TOP, "#666" if tick == 1 else "#ddd"))
            shapes.append(text(self.x(tick), self.y + 15, f"{tick:g}×", 'text-anchor="middle"'))
        return shapes


def ratios_of(results: Results, part: str, workload: str) -> dict[str, float]:
    found = {peer: results.ratio(part, workload, peer) for peer in PARTS[part].each}
    return {peer: ratio for peer, ratio in found.items() if ratio is not None}


def draw(results: Results) -> str:
    rows = {
        name: {workload: ratios_of(results, name, workload) for workload in part.workloads}
        for name, part in PARTS.items()
        if name in results.figures
    }
    chart = Chart([r for part in rows.values() for row in part.values() for r in row.values()])
    for name, part in rows.items():
        chart.heading(PARTS[name].title)
        for workload, ratios in (row for row in part.items() if row[1]):
            label = f"{workload}: {PARTS[name].workloads[workload]}"
            chart.shapes.append(text(20, chart.y + len(ratios) * BAR / 2 + 3, label))
            for peer, ratio in ratios.items():
                chart.bar(peer, ratio, PARTS[name].each[peer].get(workload))
            chart.y += GAP
    size = f'width="{WIDTH}" height="{chart.y + 25}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    )
    return "\n".join([head, *chart.frame(), *chart.shapes, "</svg>\n"])
