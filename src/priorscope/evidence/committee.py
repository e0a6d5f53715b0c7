"""Networks from several restarts, predicting together."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats
from priorscope.evidence.extrapolation import TrainingRange
from priorscope.evidence.forecasts import ClassForecast, ErrorBars, NumberForecast
from priorscope.evidence.linear_rival import LinearRival
from priorscope.evidence.members import Member
from priorscope.evidence.wide_limit import WidePosterior
from priorscope.tables.design import Design
from priorscope.tables.encoder import labels, numbers


@dataclass(frozen=True, kw_only=True, eq=False)
class Target:
    """What is predicted: one of `classes`, or else a number with this `centre` and `scale`."""

    name: str
    classes: tuple[Any, ...] = ()
    centre: float = 0.0
    scale: float = 1.0

    @property
    def task(self) -> str:
        return "classification" if self.classes else "regression"

    def values(self, cells: pd.Series) -> Any:
        """The numbers, or each class's position, with −1 for an unknown class."""
        if not self.classes:
            return numbers(cells, self.name)
        return pd.Index(labels(pd.Series(self.classes))).get_indexer(labels(cells))


@dataclass(frozen=True, kw_only=True, eq=False)
class Committee:
    """Members count equally: their evidences differ by so much that weights would pick just one."""

    design: Design
    target: Target
    members: tuple[Member, ...]
    error_bars: ErrorBars = field(default_factory=ErrorBars)
    sharpening: float = 1.0
    training_range: TrainingRange | None = None
    wide_limit: WidePosterior | None = None
    linear: LinearRival | None = None

    def forecast(self, frame: pd.DataFrame) -> Any:
        """The predictive distribution for each row of a table with the training columns."""
        inputs = self.design.inputs(frame)
        means, variances = np.stack([member.outputs(inputs) for member in self.members], axis=1)
        beyond = self.training_range.variances(self.design, frame) if self.training_range else 0.0
        rival = self.linear.member if self.linear else self.wide_limit
        outputs = rival.outputs(inputs) if rival else None
        return self.combine(inputs, means, variances, outputs, beyond)

    def compared(self, frame: pd.DataFrame, values: Any) -> tuple[Floats, Flags]:
        """The cells that a copy of a row would share, and which columns of them are categories."""
        encoder, used = self.design.encoder, np.unique(self.design.sources)
        cells = np.column_stack([encoder.values(frame)[:, used], values])
        return cells, np.append(encoder.categorical[used], bool(self.target.classes))

    def notes(self, frame: pd.DataFrame) -> list[str]:
        """What a table holds that the training rows did not."""
        outside = self.training_range.notes(self.design, frame) if self.training_range else []
        return [*self.design.unknown(frame), *outside]

    def combine(
        self,
        inputs: Floats,
        means: Floats,
        variances: Floats,
        rival: tuple[Floats, Floats] | None,
        beyond: Floats | float = 0.0,
    ) -> NumberForecast | ClassForecast:
        """One forecast from the members' output means and variances, (K, N, C).

        `rival` is the means and variances of the wide limit or the linear rival, and `beyond` (N,)
        the further variance of a regression outside its training range.
        """
        target, bars = self.target, self.error_bars
        if target.classes:
            forecast = ClassForecast.moderated(means, variances, target.classes, self.sharpening)
            return self.linear.joined(forecast, *rival) if self.linear and rival else forecast
        stretch = bars.stretch(inputs, means[..., 0])
        means, variances, shares = means[..., 0], self.with_noise(variances), None
        if self.wide_limit and rival:
            share = self.wide_limit.share
            shares = np.append(np.full(len(means), (1 - share) / len(means)), share)
            means, variances = np.vstack([means, rival[0]]), np.vstack([variances, rival[1]])
        scales = target.scale * np.sqrt(variances * stretch + beyond)
        return NumberForecast(target.centre + target.scale * means, scales, bars.degrees, shares)

    def with_noise(self, variances: Floats) -> Floats:
        """A regression's predictive variances (K, N), from its output variances (K, N, 1)."""
        return variances[..., 0] + 1 / np.array([[member.beta] for member in self.members])
