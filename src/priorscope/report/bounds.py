"""The report of bounds on error."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from priorscope.bounds.formulas import MAX_ERRORS, MAX_ROWS
from priorscope.bounds.result import TITLES, Bounds
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import (
    MUTED,
    SINGLE,
    house_style,
    log_scale,
    panel,
)

_MEANINGS = {
    "mcallester": (
        "McAllester’s bound is for a hypothesis drawn from the prior among those that fit every "
        "label. The more probable the prior made those labels, the tighter it is."
    ),
    "seeger_maurer": (
        "The Seeger–Maurer bound is for a classifier drawn anew from a fitted distribution for "
        "each case. It pays for the sample error, and for how far fitting moved from the prior."
    ),
    "binomial": (
        "The binomial bound is for a logistic regression that saw none of the scored cases. It "
        "pays only for the errors on them."
    ),
    "pac_mdl": (
        "PAC-MDL is for a given set of test cases, whose inputs may be known in advance. It pays "
        "for the training errors, and for the length of the predicted labels’ description."
    ),
}


@house_style()
def plot(result: Bounds, ax: Axes | None = None) -> Axes:
    """Each bound against the number of cases, at the same sample error and complexity."""
    most = min(10 * result.rows, MAX_ROWS)
    if result.test_rows is not None and result.sample_error > 0:
        most = min(most, int(MAX_ERRORS / result.sample_error))
    sizes = np.unique(np.geomspace(max(result.rows / 10, 1), most, 40).round().astype(int))
    curves = [replace(result, rows=int(size)).error_rates for size in sizes]
    axes = panel(ax, SINGLE, 2.6)
    for name, rate in result.error_rates.items():
        (line,) = axes.plot(sizes, [rates[name] for rates in curves], label=TITLES[name])
        axes.plot(result.rows, rate, "o", color=line.get_color())
    if result.holdout:
        baseline = result.holdout.baseline_error
        axes.axhline(baseline, color=MUTED, lw=1, ls="dashed", label="Always the commoner class")
    elif result.sample_error > 0:
        axes.axhline(result.sample_error, color=MUTED, lw=1, ls="dashed", label="Sample error")
    log_scale(axes, "x")
    axes.set(xlabel="Labelled cases", ylabel="Error at most", ylim=(0, None))
    axes.legend()
    return axes


def page(result: Bounds) -> Page:
    caption = (
        "Dots mark this sample. Lines show other sizes of sample, if the sample error and the "
        "complexity stayed the same; in practice complexity grows slowly with the sample."
    )
    meanings = [_MEANINGS[name] for name in result.error_rates]
    table = Table(
        "bounds", result.to_frame(), f"Each may fail on a share {result.delta_each:g} of samples."
    )
    return Page(
        "Bounds on error",
        [
            Section("The bounds", [table, *meanings]),
            Section("What more labels would give", [Picture("bounds", plot(result), caption)]),
        ],
    )
