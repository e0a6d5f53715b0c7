"""Networks from several restarts, predicting together."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.evidence.extrapolation import TrainingRange
from priorscope.evidence.features import Encoder, labels, numbers
from priorscope.evidence.forecasts import ClassForecast, ErrorBars, NumberForecast
from priorscope.evidence.members import Member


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

    encoder: Encoder
    target: Target
    members: tuple[Member, ...]
    error_bars: ErrorBars = field(default_factory=ErrorBars)
    sharpening: float = 1.0
    training_range: TrainingRange | None = None

    def forecast(self, frame: pd.DataFrame) -> Any:
        """The predictive distribution for each row of a table with the training columns."""
        inputs = self.encoder.encode(frame)
        means, variances = np.stack([member.outputs(inputs) for member in self.members], axis=1)
        beyond = self.training_range.variances(self.encoder, frame) if self.training_range else 0.0
        return self.combine(inputs, means, variances, beyond)

    def notes(self, frame: pd.DataFrame) -> list[str]:
        """What a table holds that the training rows did not."""
        outside = self.training_range.notes(self.encoder, frame) if self.training_range else []
        return [*self.encoder.unknown(frame), *outside]

    def combine(
        self, inputs: Floats, means: Floats, variances: Floats, beyond: Floats | float = 0.0
    ) -> NumberForecast | ClassForecast:
        """One forecast from the members' output means and variances, (K, N, C).

        `beyond` (N,) is the further variance of a regression outside its training range.
        """
        target, bars = self.target, self.error_bars
        if target.classes:
            return ClassForecast.moderated(means, variances, target.classes, self.sharpening)
        scales = np.sqrt(self.with_noise(variances) * bars.stretch(inputs, means[..., 0]) + beyond)
        centres = target.centre + target.scale * means[..., 0]
        return NumberForecast(centres, target.scale * scales, bars.degrees)

    def with_noise(self, variances: Floats) -> Floats:
        """A regression's predictive variances (K, N), from its output variances (K, N, 1)."""
        return variances[..., 0] + 1 / np.array([[member.beta] for member in self.members])
