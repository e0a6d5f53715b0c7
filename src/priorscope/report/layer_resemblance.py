"""Figures and tables of how layers resemble each other, and a control's."""

import math

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes

from priorscope.measure.cka import LEAST_OBJECTS
from priorscope.measure.layers_result import Layers
from priorscope.numerics.spacing import evenly_spaced
from priorscope.report.page import Picture, Table
from priorscope.report.style import (
    DOUBLE,
    INK,
    MUTED,
    SMALL_PRINT,
    house_style,
    panels,
    shortened,
)

_MOST_LABELS = 14
_MOST_NUMBERED = 8


def between_layers(result: Layers) -> list[Picture]:
    """Debiased CKA beside shape distance, for the model and then for any control."""
    models = {"resemblance": result, "control_resemblance": result.control}
    farthest = max(model.shape_distance.max(axis=None) for model in models.values() if model)
    return [
        Picture(
            name,
            _draw_matrices(model, farthest),
            f"The layers of {model.model}; darker blue is more alike. CKA is 0 on average for "
            "unrelated layers, and mostly reflects the directions of greatest variance. Shape "
            "distance weighs all directions alike." + _undefined(model.cka),
        )
        for name, model in models.items()
        if model
    ]


def against_control(result: Layers) -> list[Picture | Table]:
    """Each layer against the control's layer in the same place."""
    rows = {
        name: {
            "verdict": layer.answer,
            "control_layer": pair.layer,
            "control_verdict": other.answer,
            "cka": pair.cka,
            "p_value": pair.p_value,
            "shape_distance": pair.distance,
        }
        for name, (layer, other, pair) in result.pairs().items()
    }
    frame = pd.DataFrame.from_dict(rows, orient="index").rename_axis("layer")
    table = Table(
        "control",
        frame,
        "What a layer shares with an untrained control does not need training. Each p value is of "
        "the debiased CKA against shuffled objects, and is not corrected for the number of layers."
        + _undefined(frame["cka"]),
    )
    if len(frame) == 1:
        return [table]
    return [Picture("control", _draw_pairs(frame), "Each layer against the control's."), table]


def _undefined(cka: pd.DataFrame | pd.Series) -> str:
    why = f" CKA needs {LEAST_OBJECTS} objects, and some pairs that are more alike than others."
    return why if cka.isna().any(axis=None) else ""


@house_style()
def _draw_matrices(result: Layers, farthest: float) -> Axes:
    left, right = panels(
        None, DOUBLE, 2.0 + 0.09 * min(len(result.layers), _MOST_LABELS), columns=2
    )
    _draw_matrix(left, "Debiased CKA", result.cka, "RdBu", -1, 1)
    _draw_matrix(right, "Shape distance", result.shape_distance, "Blues_r", 0, max(farthest, 1))
    return left


def _draw_matrix(
    axes: Axes, title: str, frame: pd.DataFrame, colours: str, low: float, high: float
) -> None:
    shades = colormaps[colours].with_extremes(bad="#dddddd")
    image = axes.imshow(frame, cmap=shades, vmin=low, vmax=high)
    axes.figure.colorbar(image, ax=axes, shrink=0.8)
    for (row, column), value in np.ndenumerate(frame) if len(frame) <= _MOST_NUMBERED else ():
        dark = np.mean(shades(image.norm(value))[:3]) < 0.5
        text = "–" if np.isnan(value) else f"{value:.{2 if value < 10 else 0}f}"
        axes.text(
            column,
            row,
            text,
            color="w" if dark else INK,
            ha="center",
            va="center",
            size=SMALL_PRINT,
        )
    ticks = range(0, len(frame), math.ceil(len(frame) / _MOST_LABELS))
    labels = [shortened(frame.index[tick], 16) for tick in ticks]
    axes.set_xticks(ticks, labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(ticks, labels)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title(title)


@house_style()
def _draw_pairs(frame: pd.DataFrame) -> Axes:
    left, right = panels(None, DOUBLE, 2.2, columns=2)
    ticks = evenly_spaced(len(frame), 8)
    labels = [shortened(frame.index[tick], 16) for tick in ticks]
    for axes, column in ((left, "cka"), (right, "shape_distance")):
        axes.plot(frame[column].to_numpy(), "o-", markersize=4, clip_on=False)
        axes.set_xticks(ticks, labels, rotation=35, ha="right")
    left.axhline(0, color=MUTED, linewidth=0.8)
    left.set(title="Debiased CKA with the control", ylim=(left.get_ylim()[0] - 0.05, 1))
    right.set(title="Shape distance from the control", ylim=(0, 1.1 * right.get_ylim()[1]))
    return left
