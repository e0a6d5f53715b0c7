"""A trained model's layers, each with its best form and its distances from the priors."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.covariance.distances import rank
from priorscope.forms.result import DECISIVE_NATS
from priorscope.forms.structure import Structure
from priorscope.learners.lineup import pick
from priorscope.priors.wishart import ImpliedWishart
from priorscope.results import Result, freeze_arrays


@dataclass(frozen=True, kw_only=True, eq=False)
class Layer:
    """One layer's standardised covariance, its best structure, and each form's log score.

    `distances` are shape distances to each prior's estimate. `implied` needs a data table.
    `same_as_best` are the forms that only found the best one's graph again. `margin` is the
    least lead that is decisive.
    """

    covariance: Floats
    best: Structure
    log_scores: dict[str, float]
    distances: dict[str, float]
    implied: ImpliedWishart | None = None
    same_as_best: tuple[str, ...] = ()
    margin: float = DECISIVE_NATS

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @property
    def closest_prior(self) -> str:
        return min(self.distances, key=self.distances.__getitem__)

    @property
    def runner_up(self) -> str | None:
        return next(
            (form for form in [*self.log_scores][1:] if form not in self.same_as_best), None
        )

    @property
    def lead(self) -> float:
        """How far the best form's log score is above the next."""
        return self.best.log_score - self.log_scores.get(self.runner_up or "", np.nan)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Layers(Result):
    """A trained model's layers, in order. `result["fc7"]` is one of them.

    If `on_data`, priors were fitted to a data table. If not, they were fitted to each layer.
    """

    kind: ClassVar[str] = "layers"

    model: str
    objects: tuple[str, ...]
    layers: dict[str, Layer]
    on_data: bool
    ridge: float

    def __getitem__(self, name: str) -> Layer:
        return pick(self.layers, name, "layer")

    def summary(self) -> str:
        (first_name, first), *_ = self.layers.items()
        *_, (name, last) = self.layers.items()
        if len(self.layers) == 1:
            text = f"The prior of {self.model} has the form of a {_form(last)}. It"
        elif all(layer.best.form == last.best.form for layer in self.layers.values()):
            count = len(self.layers)
            text = (
                f"The prior of {self.model} has the form of a {_form(last)} in all {count} layers."
            )
        else:
            text = (
                f"The prior of {self.model} has the form of a {_form(first)} in {first_name!r}, "
                f"and of a {_form(last)} in {name!r}."
            )
        if len(self.layers) > 1:
            text += " The last"
        source = "the data" if self.on_data else "that covariance"
        return (
            f"{text} comes nearest the {last.closest_prior} prior's estimate from {source} "
            f"(shape distance {last.distances[last.closest_prior]:.3g})."
        )

    def to_frame(self) -> pd.DataFrame:
        rows = {
            name: {
                "best_form": layer.best.form,
                "lead": layer.lead,
                "closest_prior": layer.closest_prior,
                **layer.distances,
            }
            for name, layer in self.layers.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("layer")

    def to_dict(self) -> dict[str, Any]:
        layers = {
            name: {
                "best": layer.best.form,
                "log_score": layer.log_scores,
                "estimate_distance": layer.distances,
                "closest_prior": layer.closest_prior,
                "wishart_dof": layer.implied and layer.implied.dof,
                "wishart_dof_distance": layer.implied and layer.implied.distance,
                "rank": rank(layer.covariance),
            }
            for name, layer in self.layers.items()
        }
        fitted_to = "data" if self.on_data else "layer"
        about = {"model": self.model, "objects": self.objects, "ridge": self.ridge}
        return {**about, "priors_fitted_to": fitted_to, "layers": layers}


def _form(layer: Layer) -> str:
    return layer.best.form + (f" (or a {layer.runner_up})" if layer.lead < layer.margin else "")
