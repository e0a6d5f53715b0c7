"""The report of a table of arguments."""

import numpy as np
from matplotlib.figure import Figure

from priorscope.induction.arguments import ArgumentScores
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import MUTED, house_style, new_figure

_STRENGTH = "Model: probability of the conclusion"
_CAVEAT = (
    "The interval treats the arguments as independent, though they share objects. The model gives "
    "an argument from one object to another the same strength in both directions; people often "
    "do not."
)


@house_style()
def plot(result: ArgumentScores) -> Figure:
    """Ratings against predictions, or the spread of the predictions if there are no ratings."""
    figure = new_figure(4.8, 4.0)
    axes = figure.subplots()
    rated = np.isfinite(result.ratings)
    if not rated.any():
        axes.hist(result.predictions, bins=20, range=(0, 1), rwidth=0.9)
        axes.set(xlabel=_STRENGTH, ylabel="Arguments")
        return figure
    model, people = result.predictions[rated], result.ratings[rated]
    axes.scatter(model, people, s=24, alpha=0.8, lw=0)
    axes.set(xlabel=_STRENGTH, ylabel="Rating")
    if result.correlation is not None and result.interval is not None:
        ends = np.array([model.min(), model.max()])
        axes.plot(ends, np.polyval(np.polyfit(model, people, 1), ends), color=MUTED, lw=1, zorder=0)
        low, high = result.interval
        axes.set_title(f"r = {result.correlation:.2f} (95% interval {low:.2f} to {high:.2f})")
    return figure


def page(result: ArgumentScores) -> Page:
    if result.spearman is None:
        overview = Section("Strengths", [Picture("agreement", plot(result))])
    else:
        caption = f"Each point is an argument. The rank correlation is {result.spearman:.2f}."
        overview = Section(
            "Model and ratings", [Picture("agreement", plot(result), caption), _CAVEAT]
        )
    table = Table("arguments", result.to_frame(), "A category as conclusion means all its members.")
    return Page("Inductive arguments", [overview, Section("Every argument", [table])])
