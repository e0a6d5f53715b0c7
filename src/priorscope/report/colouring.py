"""Colours and marker shapes for objects, from a label of the user's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from priorscope.errors import InputError
from priorscope.names import listing, matches
from priorscope.report.style import FONT_SIZE, PALETTE, one_line, text_width

_SHAPES = "osD^vP*X"
_COLOUR_SCALE_STEPS = 5


@dataclass(frozen=True)
class Mark:
    colour: str
    shape: str = "o"


UNLABELLED = Mark("#c4c7cc")


def marks(objects: Sequence[str], labels: Any) -> tuple[list[Mark], dict[str, Mark]]:
    """Each object's mark, and the legend. Fractions, or many numbers, get a colour scale."""
    if labels is None:
        return [Mark(PALETTE[0])] * len(objects), {}
    given = [None if _is_blank(label) else label for label in _one_each(objects, labels)]
    distinct = list(dict.fromkeys(label for label in given if label is not None))
    numeric = all(isinstance(label, Real) and np.isfinite(float(label)) for label in distinct)
    graded = numeric and len(distinct) > 1 and any(float(label) % 1 for label in distinct)
    if graded or (numeric and len(distinct) > len(PALETTE)):
        mark_of, legend = _scale(distinct)
    else:
        mark_of = {
            label: Mark(PALETTE[rank % len(PALETTE)], _SHAPES[rank // len(PALETTE) % len(_SHAPES)])
            for rank, label in enumerate(sorted(distinct, key=float if numeric else str))
        }
        legend = {f"{k:g}" if isinstance(k, float) else str(k): mark for k, mark in mark_of.items()}
    if len(distinct) == 0 or any(label is None for label in given):
        legend["(no label)"] = UNLABELLED
    return [mark_of.get(label, UNLABELLED) for label in given], legend


def add_legend(axes: Axes, legend: dict[str, Mark], room: float, **placing: Any) -> Legend:
    """In as many columns as fit in `room` points."""
    names = list(map(one_line, legend))
    column_width = max(map(text_width, names)) + 2.6 * FONT_SIZE
    # Entries run down the columns, so a last row that is nearly empty would read out of order.
    rows = math.ceil(len(names) / max(1, int(room / column_width)))
    box = axes.legend(
        [Line2D([], [], ls="", color=m.colour, marker=m.shape, ms=4) for m in legend.values()],
        ["."] * len(names),
        ncols=math.ceil(len(names) / rows),
        borderpad=0,
        borderaxespad=0,
        handlelength=0.8,
        handletextpad=0.4,
        columnspacing=1.4,
        **placing,
    )
    # Set afterwards, because Matplotlib may hide a label that starts with an underscore.
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set_text(name)
    return box


def _scale(numbers: list[float]) -> tuple[dict[Any, Mark], dict[str, Mark]]:
    low, high = min(numbers), max(numbers)

    def mark(number: float) -> Mark:
        return Mark(to_hex(colormaps["viridis"](0.92 * (number - low) / (high - low))))

    steps = np.linspace(low, high, _COLOUR_SCALE_STEPS)
    return {number: mark(number) for number in numbers}, {f"{s:.4g}": mark(s) for s in steps}


def _one_each(objects: Sequence[str], labels: Any) -> list[Any]:
    counted = isinstance(labels, pd.Series) and isinstance(labels.index, pd.RangeIndex)
    if isinstance(labels, Mapping | pd.Series) and not counted:
        pairs = list(labels.items())
        found = matches(objects, [str(name) for name, _ in pairs])
        if not any(found):
            raise InputError(f"The labels name none of the objects, which are {listing(objects)}.")
        return [pairs[places[0]][1] if places else None for places in found]
    if np.shape(labels) != (len(objects),):
        raise InputError(
            f"Give one label for each of the {len(objects)} objects, or a mapping from their names."
        )
    return list(labels)


def _is_blank(label: Any) -> bool:
    return pd.isna(label) is True or (isinstance(label, str) and not label.strip())
