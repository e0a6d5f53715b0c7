"""New rows that lie outside the training range: how far, and what that does to their error bars."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.evidence.members import Member
from priorscope.evidence.network import Pass
from priorscope.names import counted, listing
from priorscope.tables.design import Design

_LEAST_SLOPE = 0.05  # a column that is idle within its range may not be so beyond it
_EDGE = 0.1  # the share of rows that count as a column's either end
_MARGIN = 0.05  # of the range: new rows from the same source often fall this little outside
_MOST_NOTES = 5


@dataclass(frozen=True, kw_only=True, eq=False)
class TrainingRange:
    """Each column's `lowest` and `highest` value, NaN unless it is a number that the model uses.

    `slopes` says how fast the standardised target may drift beyond them, for a standard deviation
    of each column. It is None for a classifier, and for a line, whose error bars grow unaided.
    """

    lowest: Floats
    highest: Floats
    slopes: Floats | None = None

    def variances(self, design: Design, frame: pd.DataFrame) -> Floats:
        """(N,), to add to the standardised prediction's. Saturated units would add nothing."""
        if self.slopes is None:
            return np.zeros(len(frame))
        scales = np.array([term.scale for term in design.terms])
        distances = np.minimum(self._excess(design, frame) / scales, 1e100)
        return np.sum((distances * self.slopes) ** 2, axis=1)

    def notes(self, design: Design, frame: pd.DataFrame) -> list[str]:
        """For each column, the rows that are clearly outside its range."""
        outside = self._excess(design, frame) > _MARGIN * (self.highest - self.lowest)
        places, names = np.flatnonzero(outside.any(axis=0)), design.encoder.variable_names
        notes = []
        for at in places[:_MOST_NOTES]:
            rows = frame.index[outside[:, at]]
            notes.append(
                f"{names[at]!r} is outside the training range ({self.lowest[at]:g} to "
                f"{self.highest[at]:g}) in {counted(len(rows), 'new row')}: {listing(rows)}. "
                "Predictions there are extrapolations, which the data can't vouch for."
            )
        if len(rest := places[_MOST_NOTES:]):
            rows = frame.index[outside[:, rest].any(axis=1)]
            notes.append(
                f"New rows are also outside the training range of "
                f"{listing(names[at] for at in rest)}: {listing(rows)}."
            )
        return notes

    def _excess(self, design: Design, frame: pd.DataFrame) -> Floats:
        values = design.quantities(frame)
        return np.fmax(np.fmax(self.lowest - values, values - self.highest), 0)


def training_range(
    design: Design, frame: pd.DataFrame, members: tuple[Member, ...]
) -> TrainingRange:
    """The range of `frame`, with slopes if the `members` are regression networks."""
    values = design.quantities(frame)
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    if members[0].beta is None or not members[0].network.hidden:
        return TrainingRange(lowest=lowest, highest=highest)
    inputs, ones = design.inputs(frame), np.ones((len(frame), 1))
    gradients = (Pass(each.network, each.weights, inputs).input_gradient(ones) for each in members)
    squares = sum((gradient**2 for gradient in gradients), np.zeros_like(inputs)) / len(members)
    slopes = np.zeros(len(lowest))
    for at in np.flatnonzero(lowest < highest):
        own = np.searchsorted(design.sources, at)
        rows = np.argsort(values[:, at])[: np.count_nonzero(~np.isnan(values[:, at]))]
        bend = design.terms[at].slope(values[rows, at]) / design.scales[own]
        along, edge = squares[rows, own] * bend**2, int(np.ceil(_EDGE * len(rows)))
        # A curve that has levelled off may resume, and one that is steepening may go on.
        steepest = max(along.mean(), along[:edge].mean(), along[-edge:].mean())
        slopes[at] = np.sqrt(steepest + _LEAST_SLOPE**2)
    return TrainingRange(lowest=lowest, highest=highest, slopes=slopes)
