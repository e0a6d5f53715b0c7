"""The report of a table of arguments."""

import math
from itertools import cycle
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from priorscope.induction.comparison import Comparison
from priorscope.induction.groups import Group
from priorscope.induction.scores import ArgumentScores
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import (
    BESIDE,
    DOUBLE,
    FONT_SIZE,
    MUTED,
    PALETTE,
    SINGLE,
    house_style,
    panel,
    panels,
    shortened,
)

_MOST_PANELS = 12
_MOST_ROWS = 16
_MOST_MODELS = 8
_CAVEAT = (
    "Intervals and tests treat the arguments as independent, though they share objects. A model "
    "that gives probabilities makes an argument from one object to another as strong in both "
    "directions; people often do not."
)


@house_style()
def plot(result: ArgumentScores, ax: Axes | None = None) -> Axes:
    """Several models' rank correlations by group, or one model's predictions against the ratings.

    With no ratings, it is the spread of the predictions.
    """
    if result.others and result.comparisons:
        return _draw_comparisons(result, ax)
    return _draw_model(result, ax)


def page(result: ArgumentScores) -> Page:
    sections = []
    if result.others and result.comparisons:
        sections.append(_between_models(result))
    blocks: list[str | Picture | Table] = []
    if result.correlated and (result.others or len(result.groups) > 1):
        caption = (
            "Pearson’s and Spearman’s correlations with the ratings. A specific conclusion is "
            "about one object, and a general one about several. No group mixes the two."
        )
        blocks.append(Table("groups", result.by_group(), caption))
    for number, (label, own) in enumerate([*result.models.items()][:_MOST_MODELS], 1):
        name = "agreement" if number == 1 else f"agreement_{number}"
        blocks.append(Picture(name, _draw_model(own), _caption(label, own)))
    if result.correlated:
        sections.append(Section("Predictions and ratings", [*blocks, _CAVEAT]))
    else:
        sections.append(Section("Strengths", blocks))
    table = Table("arguments", result.to_frame(), f"The prediction is by {result.description}.")
    return Page("Inductive arguments", [*sections, Section("Every argument", [table])])


def _caption(label: str, own: ArgumentScores) -> str:
    if not np.isfinite(own.ratings).any():
        return f"The strengths under {label}."
    text = f"The predictions of {own.description}. Each point is an argument."
    if len(own.groups) > _MOST_PANELS:
        return f"{text} These are the first {_MOST_PANELS} of {len(own.groups)} groups."
    if len(own.groups) <= 1 and own.spearman is not None:
        return f"{text} The rank correlation is {own.spearman:.2f}."
    return text


def _between_models(result: ArgumentScores) -> Section:
    rows = [
        (
            *(_title(found), pair.first, pair.second, pair.difference, *pair.interval),
            *(pair.p_value, pair.significant),
        )
        for found in result.comparisons
        for pair in found.differences
    ]
    headings = "arguments first second difference low high p_value significant"
    frame = pd.DataFrame(rows, columns=headings.split())
    shown = "Each model’s rank correlation with the ratings, and its 95% bootstrap interval."
    if len(result.comparisons) > _MOST_ROWS:
        shown += " There are too many groups to draw, so these are the means."
    tested = (
        "The first model’s rank correlation less the second’s, with its 95% interval, from "
        "resampling the same arguments for both. Intervals in the figure can overlap where this "
        "test finds a difference. Significance is at 5%, corrected for the number of pairs of "
        "models but not for the number of groups."
    )
    picture = Picture("models", _draw_comparisons(result), shown)
    return Section("Which model agrees best?", [picture, Table("differences", frame, tested)])


def _title(found: Comparison) -> str:
    if len(found.groups) > 1:
        return f"{found.kind}: mean of {len(found.groups)} groups"
    return found.groups[0]


def _draw_comparisons(result: ArgumentScores, ax: Axes | None = None) -> Axes:
    rows, labels = list(result.comparisons), list(result.models)
    if len(rows) > _MOST_ROWS:
        rows = [found for found in rows if len(found.groups) > 1 or found.name == found.kind]
    body = len(rows) * (0.2 + 0.08 * len(labels))
    axes = panel(ax, DOUBLE, 0.6 + max(body, 0.18 * len(labels)))
    places, marks = np.arange(len(rows)), []
    for index, (label, colour, shape) in enumerate(zip(labels, cycle(PALETTE), cycle("osD^v"))):
        heights = places + 0.8 * ((index + 0.5) / len(labels) - 0.5)
        axes.hlines(heights, *np.transpose([row.intervals[label] for row in rows]), color=colour)
        spots = [row.spearman[label] for row in rows]
        marks += axes.plot(spots, heights, shape, color=colour, markersize=4.5)
    for place in places[1:]:
        axes.axhline(place - 0.5, color=MUTED, lw=0.3)
    axes.axvline(0, color=MUTED, lw=0.8, zorder=0)
    axes.set_yticks(places, [fill(shortened(_title(row), 64), 34) for row in rows])
    for tick, row in zip(axes.get_yticklabels(), rows, strict=True):
        tick.set_fontweight("bold" if len(row.groups) > 1 else "normal")
    axes.tick_params(axis="y", length=0)
    axes.set(xlabel="Rank correlation with the ratings", ylim=(len(rows) - 0.5, -0.5))
    axes.legend(marks, list(map(shortened, labels)), **BESIDE)
    return axes


def _draw_model(own: ArgumentScores, ax: Axes | None = None) -> Axes:
    strength = f"Strength: {shortened(own.label or own.model)}"
    rated = np.isfinite(own.ratings + own.predictions)
    if not rated.any():
        return _draw_strengths(own, strength, ax)
    if len(own.groups) <= 1:
        axes = panel(ax, SINGLE, 3.0)
        axes.set_title(_draw_points(axes, own.predictions[rated], own.ratings[rated], own))
        axes.set(xlabel=strength, ylabel="Rating")
        return axes
    groups = own.groups[:_MOST_PANELS]
    lines = math.ceil(len(groups) / 4)
    columns = math.ceil(len(groups) / lines)
    drawn = panels(ax, DOUBLE, 0.3 + 2.0 * lines, rows=lines, columns=columns, sharey=True)
    for axes, group in zip(drawn, groups, strict=False):
        rows = rated & (np.array(own.group_of) == group.name)
        fit = _draw_points(axes, own.predictions[rows], own.ratings[rows], group)
        axes.set_title(f"{fill(shortened(group.name, 60), 28)}\n{fit}", size=FONT_SIZE)
        axes.locator_params(axis="x", nbins=4)
    for axes in drawn[::columns]:
        axes.set_ylabel("Rating")
    for axes in drawn[len(groups) - columns : len(groups)]:
        axes.set_xlabel(fill(strength, 28))
    for axes in drawn[len(groups) :]:
        axes.remove()
    return drawn[0]


def _draw_strengths(own: ArgumentScores, label: str, ax: Axes | None) -> Axes:
    """A histogram for each kind of argument."""
    kinds = own.rows_by_kind()
    drawn = panels(ax, SINGLE if len(kinds) == 1 else DOUBLE, 2.6, columns=len(kinds))
    for axes, (kind, chosen) in zip(drawn, kinds.items(), strict=True):
        strengths = own.predictions[chosen]
        axes.hist(strengths[np.isfinite(strengths)].round(6), bins=20, rwidth=0.9)
        axes.set(title=kind.capitalize(), xlabel=label, ylabel="Arguments")
    return drawn[0]


def _draw_points(
    axes: Axes, model: np.ndarray, people: np.ndarray, fit: ArgumentScores | Group
) -> str:
    """Draws the points and their line, and returns the correlation in words."""
    axes.scatter(model, people, s=14 if len(model) < 60 else 7, alpha=0.8, lw=0)
    if fit.correlation is None or fit.interval is None:
        return "No correlation"
    ends = np.array([model.min(), model.max()])
    axes.plot(ends, np.polyval(np.polyfit(model, people, 1), ends), color=MUTED, lw=1, zorder=0)
    return f"r = {fit.correlation:.2f} (95%: {fit.interval[0]:.2f} to {fit.interval[1]:.2f})"
