"""The comparison behind a verdict, as a section of any report."""

import numpy as np
from matplotlib.axes import Axes

from priorscope.report.page import Picture, Section, Table
from priorscope.report.style import (
    ABOVE,
    INK,
    MUTED,
    PALETTE,
    SINGLE,
    panel,
)
from priorscope.selection.comparison import HeldOutComparison


def comparison_section(
    comparison: HeldOutComparison, loss: str, name: str = "comparison"
) -> Section:
    """`loss` names what was measured, as in "squared error". `name` is that of the files."""
    table = (
        f"The loss is the {loss} for each held-out {comparison.unit}, of {comparison.num_units:,}. "
        "The difference is from the best loss, and the share is of the best gain over no structure."
    )
    picture = "Lines span one standard error either way. The answer is in colour."
    blocks: list[str | Table | Picture] = [
        _reasoning(comparison),
        Table(name, comparison.to_frame(), table),
        Picture(name, comparison_figure(comparison), picture),
    ]
    return Section("How the answer was chosen", blocks)


def comparison_figure(comparison: HeldOutComparison, ax: Axes | None = None) -> Axes:
    """Each candidate's gain over no structure, from the simplest down."""
    rows = sorted(comparison.rows, key=lambda row: (row.complexity, row.loss))
    gains = rows[0].loss - np.array([row.loss for row in rows])
    axes = panel(ax, SINGLE, 0.75 + 0.16 * len(rows))
    for place, (row, gain) in enumerate(zip(rows, gains, strict=True)):
        colour = PALETTE[1] if row.name == comparison.answer else MUTED
        axes.errorbar(gain, place, xerr=row.standard_error, fmt="o", color=colour)
    axes.axvline(0, color=INK, lw=0.8)
    if comparison.structured:
        near = gains.max() * (1 - comparison.margin)
        axes.axvspan(
            near, gains.max(), color=PALETTE[5], alpha=0.25, lw=0, label="within the margin"
        )
        axes.legend(**ABOVE)
    axes.locator_params(axis="x", nbins=4)
    axes.set_yticks(range(len(rows)), [row.name for row in rows])
    axes.set(xlabel="Gain over no structure", ylim=(len(rows) - 0.5, -0.5))
    return axes


def _reasoning(comparison: HeldOutComparison) -> str:
    p = "p < 0.001" if comparison.p_value < 0.001 else f"p = {comparison.p_value:.2g}"
    if not comparison.structured:
        return (
            f"No candidate predicts held-out data clearly better than no structure does ({p}, "
            f"where under {comparison.alpha:g} is needed)."
        )
    return (
        f"The lowest loss is that of {comparison.best.name!r}, which clearly beats no structure "
        f"({p}). The answer is the simplest candidate with at least {1 - comparison.margin:.0%} of "
        f"that gain: {comparison.answer!r}."
    )
