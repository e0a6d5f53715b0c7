"""The classifiers that a certificate is for."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.names import distinct
from priorscope.results import freeze_arrays
from priorscope.tables.design import Design
from priorscope.tables.records import Records
from priorscope.tables.sheet import as_pandas
from priorscope.tasks.seeds import task_rng


@dataclass(frozen=True, kw_only=True, eq=False)
class Classifier(ABC):
    """Answers one of two `classes`, from `weights` on the inputs of a `design`."""

    design: Design
    weights: Floats
    classes: tuple[Any, Any]

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def probability(self, inputs: Any) -> Floats:
        """The exact chance, for each row, that the answer is `classes[1]`."""
        frame, names = as_frame(inputs), self.design.encoder.names
        if isinstance(as_pandas(inputs), pd.DataFrame | Records):
            frame = self.design.select(frame)
        elif frame.shape[1] != len(names):
            raise InputError(f"The classifier takes {len(names)} columns, not {frame.shape[1]}.")
        return self._chances(self.design.inputs(frame))

    def predict(self, inputs: Any, *, seed: int = 0) -> Any:
        """A label for each row, drawn with those chances, as the certificate assumes."""
        chances = self.probability(inputs)
        positive = task_rng(seed, "predict").random(len(chances)) < chances
        alike = type(self.classes[0]) is type(self.classes[1])
        return np.array(self.classes, dtype=None if alike else object)[positive.astype(int)]

    @abstractmethod
    def _chances(self, encoded: Floats) -> Floats: ...


@dataclass(frozen=True, kw_only=True, eq=False)
class StochasticClassifier(Classifier):
    """For each case, draw w from N(`weights`, I), and answer `classes[1]` if w·φ(x) > 0.

    φ(x) is the encoded inputs and a 1. If there is a `hidden` layer, (inputs + 1, units), its tanh
    units take the inputs' place.

    Attributes
    ----------
    weights : ndarray, (units + 1,) or (inputs + 1,)
    hidden : ndarray or None
    classes : tuple
        The two labels, as they were given.
    """

    hidden: Floats | None

    @property
    def description(self) -> str:
        if self.hidden is None:
            return "the stochastic linear classifier"
        return f"the stochastic classifier on {self.hidden.shape[1]} tanh units"

    def _chances(self, encoded: Floats) -> Floats:
        return ndtr(directions(encoded, self.hidden) @ self.weights)


@dataclass(frozen=True, kw_only=True, eq=False)
class LogisticClassifier(Classifier):
    """Answers `classes[1]` if logistic regression finds it the likelier. Nothing is random."""

    def _chances(self, encoded: Floats) -> Floats:
        return (directions(encoded, None) @ self.weights > 0).astype(float)


def directions(encoded: Floats, hidden: Floats | None) -> Floats:
    """φ(x)/‖φ(x)‖ for each row, so that w·φ(x) > 0 has probability Φ(weights·direction)."""
    units = encoded if hidden is None else np.tanh(encoded @ hidden[:-1] + hidden[-1])
    features = np.column_stack([units, np.ones(len(units))])
    return features / np.linalg.norm(features, axis=1, keepdims=True)


def as_frame(inputs: Any) -> pd.DataFrame:
    """A table whose columns have distinct names."""
    try:
        frame = inputs.frame if isinstance(inputs, Records) else pd.DataFrame(as_pandas(inputs))
    except (TypeError, ValueError):
        raise InputError("Give the inputs as a table with one row for each case.") from None
    return frame.infer_objects().set_axis(distinct(list(map(str, frame.columns))), axis="columns")
