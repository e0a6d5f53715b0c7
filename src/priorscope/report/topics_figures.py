"""Figures for a tree of topics."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text

from priorscope.names import counted
from priorscope.report.style import (
    DOUBLE,
    FONT_SIZE,
    GREY,
    INK,
    MUTED,
    PALETTE,
    SINGLE,
    SMALL_PRINT,
    before_drawing,
    panel,
    shortened,
    text_width,
)
from priorscope.topics.result import TopicTree

_MAX_ROWS = 28
_MAX_BRANCHES = 12
_LEAST_COLUMN_INCHES = 1.4
_ROW_INCHES = 0.31


@dataclass(frozen=True)
class _Spot:
    node: int
    row: int
    colour: str
    hidden: int  # Children that are not drawn.


@dataclass(frozen=True)
class _Line:
    text: Text
    parts: list[str]
    between: str

    def fit(self, room: float) -> None:
        """Show as many of the parts as fit in `room` points."""
        scale = float(self.text.get_fontsize()) / FONT_SIZE
        parts = [shortened(part) for part in self.parts]
        while len(parts) > 1 and scale * text_width(self.between.join(parts)) > room:
            parts.pop()
        self.text.set_text(self.between.join(parts))


def tree_figure(result: TopicTree, ax: Axes | None) -> Axes:
    """The largest branches, left to right, with lines as thick as their documents are many."""
    spots = _lay_out(result, 0, 0, _MAX_ROWS, INK)
    rows, depth = spots[-1].row + 1, result.paths.shape[1]
    axes = panel(ax, max(DOUBLE, _LEAST_COLUMN_INCHES * depth), _ROW_INCHES * rows + 0.2)
    axes.set(xlim=(-0.02, depth - 0.1), ylim=(rows - 0.5, -0.6))
    axes.set_axis_off()
    row_of = {spot.node: spot.row for spot in spots}
    lines = [
        line
        for spot in reversed(spots)
        for line in _draw_node(axes, result, spot, row_of.get(result.parents[spot.node]))
    ]

    def fit_to_columns() -> None:
        room = 0.88 * axes.bbox.width / depth * 72 / axes.figure.dpi
        for line in lines:
            line.fit(room)

    before_drawing(axes, fit_to_columns)
    return axes


def scores_figure(result: TopicTree) -> Axes:
    axes = panel(None, SINGLE, 2.2)
    axes.set(xlabel="Sweep", ylabel="Log score, below the best")
    sweeps = np.arange(1, result.scores.shape[1] + 1)
    axes.plot(sweeps, (result.scores - result.scores.max()).T, color=MUTED, linewidth=1)
    return axes


def _lay_out(result: TopicTree, node: int, row: int, rows: int, colour: str) -> list[_Spot]:
    """A subtree within `rows` rows. A node shares its row with its first child."""
    children = result.children(node)
    leaves = {child: _count_leaves(result, child) for child in children}
    shown = children if sum(leaves.values()) <= rows else children[: min(rows, _MAX_BRANCHES)]
    allowed = dict.fromkeys(shown, 1)
    for _ in range(rows - len(shown)):
        if wanting := [child for child in shown if allowed[child] < leaves[child]]:
            allowed[max(wanting, key=lambda c: result.sizes[c] / allowed[c] ** 2)] += 1
    spots = [_Spot(node, row, colour, len(children) - len(shown))]
    for place, child in enumerate(shown):
        tint = colour if node else PALETTE[place % len(PALETTE)]
        spots += _lay_out(result, child, spots[-1].row + (place > 0), allowed[child], tint)
    return spots


def _count_leaves(result: TopicTree, node: int) -> int:
    return len(np.unique(result.paths[result.paths[:, result.levels[node]] == node, -1]))


def _draw_node(axes: Axes, result: TopicTree, spot: _Spot, parent_row: int | None) -> list[_Line]:
    level, size = result.levels[spot.node], result.sizes[spot.node]
    fork, end = level - 0.07, level + (0.93 if result.children(spot.node) else 0.88)
    xs, ys = [level, end], [spot.row, spot.row]
    if parent_row is not None:
        xs, ys = [fork, fork, end], [parent_row, spot.row, spot.row]
    width = 0.4 + 2.4 * np.sqrt(size / result.sizes[0])
    axes.plot(xs, ys, color=spot.colour, linewidth=width, solid_capstyle="butt")
    about = [f"#{spot.node}", counted(size, "document")]
    if spot.hidden:
        about.append(f"{spot.hidden:,} more below it")
    if spot.node and np.isfinite(result.support[spot.node]):
        about.append(f"support {result.support[spot.node]:.2f}")

    def line(parts: list[str], between: str, rise: float, **style: Any) -> _Line:
        text = axes.annotate(
            between.join(parts), (level, spot.row), (0, rise), textcoords="offset points", **style
        )
        text.set_in_layout(False)
        return _Line(text, parts, between)

    return [
        line(result.top_words(spot.node), ", ", 1.5, va="bottom", size=FONT_SIZE, color=INK),
        line(about, " · ", -2.5, va="top", size=SMALL_PRINT, color=GREY),
    ]
