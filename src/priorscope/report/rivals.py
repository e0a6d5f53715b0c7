"""The report of the comparison with cross-validation and SVMs."""

import numpy as np
from matplotlib.axes import Axes

from priorscope.evidence.rivals import Rivals
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import (
    ABOVE,
    DOUBLE,
    house_style,
    panels,
)


def page(result: Rivals) -> Page:
    sparseness = (
        "Relevance determination is sparse in features, and an SVM is sparse in rows. A column "
        "counts as used if its relevance is at least a twentieth of the largest."
    )
    rotation = (
        "A rotation mixes the columns and keeps the distances between rows, so the SVM is "
        "unchanged. The evidence network loses whatever it gained by ignoring columns."
    )
    picture = Picture("rivals", plot(result), "Means over folds, with standard errors.")
    folds = result.trials_frame().rename(columns={"score": result.measure})
    return Page(
        "Evidence, cross-validation and SVMs",
        [
            Section("Accuracy and time", [picture, Table("rivals", result.to_frame())]),
            Section("Sparseness and rotation", [sparseness, rotation]),
            Section("Each fold", [Table("folds", folds)]),
        ],
    )


@house_style()
def plot(result: Rivals, ax: Axes | None = None) -> Axes:
    """Held-out score and fitting time, on the inputs as given and rotated."""
    drawn = panels(ax, DOUBLE, 2.3, columns=2, sharey=True)
    score = "Held-out RMSE" if result.task == "regression" else "Held-out accuracy"
    labels = {"score": score, "seconds": "CPU seconds to fit"}
    for axes, (column, label) in zip(drawn, labels.items(), strict=True):
        for rotated, trials in result.trials_frame().groupby("rotated"):
            values = trials.groupby("method", sort=False)[column].agg(["mean", "sem"])
            places = np.arange(len(values))
            name, shift = ("rotated", 0.19) if rotated else ("as given", -0.19)
            axes.barh(places + shift, values["mean"], 0.36, xerr=values["sem"], label=name)
            axes.set_yticks(places, values.index)
        axes.set_xlabel(label)
    drawn[0].invert_yaxis()
    drawn[1].legend(ncols=2, **ABOVE)
    return drawn[0]
