"""The report of predictions for a new property."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from priorscope.induction.result import Induction
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.structure import structure_picture
from priorscope.report.style import (
    BESIDE,
    DOUBLE,
    MUTED,
    PALETTE,
    SINGLE,
    house_style,
    one_line,
    panel,
    text_width,
)

_MOST_SHOWN = 60


@house_style()
def plot(result: Induction, ax: Axes | None = None) -> Axes:
    """Each object's probability, or its value with a 95% interval, highest first."""
    frame = result.to_frame()
    if len(frame) > _MOST_SHOWN:
        frame = frame.iloc[np.r_[: _MOST_SHOWN // 2, -_MOST_SHOWN // 2 : 0]]
    rows = np.arange(len(frame))
    colours = [MUTED if how else PALETTE[0] for how in frame["observed"]]
    names = [
        one_line(name) + (f" ({how})" if how else "") for name, how in frame["observed"].items()
    ]
    width = SINGLE if max(map(text_width, names)) < 100 and not result.others else DOUBLE
    axes = panel(ax, width, 0.6 + 0.135 * max(len(frame), len(result.others) + 1))
    if result.mean is None:
        spots, middle = frame["probability"], 0.5
        axes.hlines(rows, middle, spots, colors=colours, lw=1.2)
        axes.set(xlim=(-0.02, 1.02), xlabel="Probability of having the property")
    else:
        spots, middle, reach = frame["mean"], 0.0, 1.96 * frame["sd"]
        axes.hlines(rows, spots - reach, spots + reach, colors=colours, lw=1.2)
        axes.set(xlabel="Value, with its 95% interval")
    axes.axvline(middle, color=MUTED, lw=0.6, zorder=0)
    axes.scatter(spots, rows, c=colours, s=16, zorder=3)
    if result.others:
        _add_other_models(axes, result, frame.index)
    axes.set_yticks(rows, names)
    axes.set_ylim(len(frame) - 0.4, -0.6)
    if len(frame) < len(result.objects):
        axes.axhline(_MOST_SHOWN / 2 - 0.5, color=MUTED, lw=0.6, ls="dashed")
    return axes


def _add_other_models(axes: Axes, result: Induction, shown: pd.Index) -> None:
    places = pd.Index(result.objects).get_indexer(shown)
    marks = [axes.scatter([], [], c=PALETTE[0], s=16)]
    for other, colour, shape in zip(result.others.values(), cycle(PALETTE[1:]), cycle("sD^vP")):
        spots = other.prediction[places], np.arange(len(places))
        marks.append(axes.scatter(*spots, s=16, marker=shape, fc="none", ec=colour, zorder=4))
    labels = list(map(one_line, result.models))
    axes.legend(marks, labels, **BESIDE)


def page(result: Induction) -> Page:
    caption = "Observed objects are grey."
    if len(result.objects) > _MOST_SHOWN:
        caption += f" These are the highest and lowest of {len(result.objects):,} objects."
    predictions: list[Picture | Table] = [
        Picture("predictions", plot(result), caption),
        Table("predictions", result.to_frame(), "With no observations, every probability is 0.5."),
    ]
    sections = [Section("Predictions", predictions)]
    if result.structure is not None:
        what = "probability" if result.mean is None else "value"
        caption = f"The model is {result.description}. Colour shows each object’s {what}."
        picture = structure_picture(
            result.structure, "structure", caption, labels=result.prediction
        )
        sections.append(Section("The structure", [picture]))
    return Page("Property induction", sections)
