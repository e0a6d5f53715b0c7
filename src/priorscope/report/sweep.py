"""The report on a sweep: its tidy table, and how distances change along each setting."""

import pandas as pd
from matplotlib.axes import Axes

from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.study_figures import prior_styles, whose_prior
from priorscope.report.style import (
    BESIDE,
    DOUBLE,
    house_style,
    panels,
    shortened,
)
from priorscope.study.sweep import Sweep


@house_style()
def plot(result: Sweep, ax: Axes | None = None) -> Axes:
    """A row of panels for each learner, and a column for each setting that varies."""
    table, axes = result.to_frame(), result.axes or ("learner",)
    styles = prior_styles(list(table["prior"].unique()))
    rows, columns = len(result.titles), len(axes)
    drawn = panels(ax, DOUBLE, 0.7 + 1.8 * rows, rows=rows, columns=columns, sharey=True)
    for number, learner in enumerate(result.titles):
        row = drawn[number * columns : (number + 1) * columns]
        own = table[table["learner"] == learner]
        for axis, panel in zip(axes, row, strict=True):
            values = pd.unique(own[axis])
            means = own.groupby(["prior", axis])["estimate_distance"].mean()
            for prior, style in styles.items():
                line = means[prior].reindex(values).to_numpy()
                panel.plot(line, label=prior, markersize=4, linewidth=1.1, **style)
            panel.set_xticks(range(len(values)), [shortened(str(value), 12) for value in values])
            panel.set_xlabel(axis)
        row[0].set(title=shortened(learner), ylabel="Distance from the estimate")
    drawn[columns - 1].legend(**BESIDE)
    return drawn[0]


def page(result: Sweep) -> Page:
    picture = Picture(
        "sweep",
        plot(result),
        "Each learner's least distance over training from each prior's estimates. A panel follows "
        "one setting, and averages over any others.",
    )
    table = Table(
        "sweep",
        result.to_frame(),
        "truth_distance, wishart_dof and the counts describe the data sets that the prior drew. "
        "estimate_distance describes its estimates from all data sets. structured, excess and "
        "supported describe the learner, on generated probes of that size.",
        max_rows=100,
    )
    sections = [Section("Along each setting", [picture]), Section("Every result", [table])]
    return Page(f"{whose_prior(result.titles)}, over a sweep", sections)
