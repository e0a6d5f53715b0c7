"""Figures for a tree of topics."""

from dataclasses import dataclass
from unicodedata import east_asian_width

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from priorscope.names import counted
from priorscope.report.style import INK, MUTED, PALETTE, new_figure
from priorscope.topics.result import TopicTree

_MAX_ROWS = 28
_MAX_BRANCHES = 12
_LINE_WIDTH = 44  # Characters.
_COLUMN_INCHES = 3.3
_ROW_INCHES = 0.46


@dataclass(frozen=True)
class _Spot:
    node: int
    row: int
    colour: str
    hidden: int  # Children that are not drawn.


def tree_figure(result: TopicTree) -> Figure:
    """The largest branches, left to right, with lines as thick as their documents are many."""
    spots = _lay_out(result, 0, 0, _MAX_ROWS, INK)
    rows, depth = spots[-1].row + 1, result.paths.shape[1]
    figure = new_figure(_COLUMN_INCHES * depth - 0.3, _ROW_INCHES * rows + 0.3)
    axes = figure.add_subplot(xlim=(-0.02, depth - 0.1), ylim=(rows - 0.5, -0.6))
    axes.set_axis_off()
    row_of = {spot.node: spot.row for spot in spots}
    for spot in reversed(spots):
        _draw_node(axes, result, spot, row_of.get(result.parents[spot.node]))
    return figure


def scores_figure(result: TopicTree) -> Figure:
    figure = new_figure(7.0, 3.0)
    axes = figure.add_subplot(xlabel="Sweep", ylabel="Log score, below the best")
    sweeps = np.arange(1, result.scores.shape[1] + 1)
    axes.plot(sweeps, (result.scores - result.scores.max()).T, color=MUTED, linewidth=1)
    return figure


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


def _draw_node(axes: Axes, result: TopicTree, spot: _Spot, parent_row: int | None) -> None:
    level, size = result.levels[spot.node], result.sizes[spot.node]
    fork, end = level - 0.07, level + (0.93 if result.children(spot.node) else 0.88)
    xs, ys = [level, end], [spot.row, spot.row]
    if parent_row is not None:
        xs, ys = [fork, fork, end], [parent_row, spot.row, spot.row]
    width = 0.4 + 3.2 * np.sqrt(size / result.sizes[0])
    axes.plot(xs, ys, color=spot.colour, linewidth=width, solid_capstyle="butt")
    about = f"#{spot.node} · {counted(size, 'document')}"
    if spot.node and np.isfinite(result.support[spot.node]):
        about += f" · support {result.support[spot.node]:.2f}"
    if spot.hidden:
        about += f" · {spot.hidden:,} more below it"
    words = _one_line(result.top_words(spot.node))
    for text, offset, side, points, ink in (
        (words, 2, "bottom", 8.5, INK),
        (about, -3, "top", 7, MUTED),
    ):
        axes.annotate(
            text,
            (level, spot.row),
            (0, offset),
            textcoords="offset points",
            va=side,
            fontsize=points,
            color=ink,
        ).set_in_layout(False)


def _one_line(words: list[str]) -> str:
    line = ", ".join(words)
    while len(words) > 1 and sum(1 + (east_asian_width(c) == "W") for c in line) > _LINE_WIDTH:
        words = words[:-1]
        line = ", ".join(words)
    return line[:_LINE_WIDTH]
