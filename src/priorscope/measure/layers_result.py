"""A trained model's layers, each with its best form and its distances from the priors."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.covariance.distances import rank
from priorscope.forms.result import DECISIVE_NATS
from priorscope.forms.structure import Structure
from priorscope.learners.lineup import pick
from priorscope.measure.layer_resemblance import Counterpart, Resemblance
from priorscope.names import listing
from priorscope.numerics.statistics import ALPHA
from priorscope.priors.wishart import ImpliedWishart
from priorscope.results import Result, freeze_arrays


@dataclass(frozen=True, kw_only=True, eq=False)
class Layer:
    """One layer's standardised covariance, its best structure, and each form's log score.

    `distances` are shape distances to each prior's estimate. `implied` needs a data table.
    `same_as_best` are the forms that only found the best one's graph again. `margin` is the
    least lead that is decisive. `counterpart` sets it against a control model's layer.
    """

    covariance: Floats
    best: Structure
    log_scores: dict[str, float]
    distances: dict[str, float]
    implied: ImpliedWishart | None = None
    same_as_best: tuple[str, ...] = ()
    margin: float = DECISIVE_NATS
    counterpart: Counterpart | None = None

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
    `control` is the result of a control model, whose layers are in the order of their partners.
    """

    kind: ClassVar[str] = "layers"

    model: str
    objects: tuple[str, ...]
    layers: dict[str, Layer]
    on_data: bool
    ridge: float
    control: "Layers | None" = None

    def __getitem__(self, name: str) -> Layer:
        return pick(self.layers, name, "layer")

    @property
    def cka(self) -> pd.DataFrame:
        """The debiased CKA of each layer with each other."""
        return self._square(self._resemblance.cka)

    @property
    def shape_distance(self) -> pd.DataFrame:
        """The shape distance between each layer and each other."""
        return self._square(self._resemblance.distance)

    @property
    def same_form_as_control(self) -> tuple[str, ...]:
        """The layers whose form can't be told from that of the control's layer."""
        return tuple(
            name
            for name, (layer, other, _) in self.pairs().items()
            if _contenders(layer) & _contenders(other)
        )

    def pairs(self) -> dict[str, tuple[Layer, Layer, Counterpart]]:
        """Each layer, the control's, and how alike they are. Empty without a control."""
        return {
            name: (layer, self.control.layers[layer.counterpart.layer], layer.counterpart)
            for name, layer in self.layers.items()
            if self.control and layer.counterpart
        }

    def summary(self) -> str:
        (first_name, first), *_ = self.layers.items()
        *_, (name, last) = self.layers.items()
        if len(self.layers) == 1:
            text = f"The prior of {self.model} has the form of a {_form(last)}."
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
        if self.control:
            text += f" {self._against(self.control)} The model"
            text += "'s last layer" * (len(self.layers) > 1)
        else:
            text += " The last" if len(self.layers) > 1 else " It"
        source = "the data" if self.on_data else "that covariance"
        return (
            f"{text} comes nearest the {last.closest_prior} prior's estimate from {source} "
            f"(shape distance {last.distances[last.closest_prior]:.3g})."
        )

    def to_frame(self) -> pd.DataFrame:
        control = {
            name: {"control_form": other.best.form, "control_cka": pair.cka}
            for name, (_, other, pair) in self.pairs().items()
        }
        rows = {
            name: {
                "best_form": layer.best.form,
                "lead": layer.lead,
                **control.get(name, {}),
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
                "control": layer.counterpart and asdict(layer.counterpart),
            }
            for name, layer in self.layers.items()
        }
        fitted_to = "data" if self.on_data else "layer"
        about = {"model": self.model, "objects": self.objects, "ridge": self.ridge}
        return {
            **about,
            "priors_fitted_to": fitted_to,
            "layers": layers,
            "cka": self.cka.to_dict(),
            "shape_distance": self.shape_distance.to_dict(),
            "control": self.control and self.control.to_dict(),
            "same_form_as_control": self.same_form_as_control,
        }

    def _square(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values, pd.Index(list(self.layers), name="layer"), list(self.layers))

    @cached_property
    def _resemblance(self) -> Resemblance:
        return Resemblance.of([layer.covariance for layer in self.layers.values()], self.ridge)

    def _against(self, control: "Layers") -> str:
        """What the control shares with the model: its form, and which objects are alike."""
        *_, (_, other, pair) = self.pairs().values()
        same, several = self.same_form_as_control, len(self.layers) > 1
        who = control.model[:1].upper() + control.model[1:]
        who = who if who == "The control" else f"The control, {control.model},"
        if same:
            where = "every layer" if len(same) == len(self.layers) else listing(same)
            text = (
                f"{who} can be given the same form{f' in {where}' * several}, so the form alone "
                "does not tell them apart."
            )
        else:
            text = f"{who} has the form of a {_form(other)}{' in its last layer' * several}."
        if np.isnan(pair.cka):
            return text
        extent = "are" if pair.p_value < ALPHA else "are not clearly"
        return (
            f"{text} {'Their last layers' if several else 'The two'} {extent} more alike than "
            f"chance (debiased CKA {pair.cka:.2f}, p = {pair.p_value:.2g})."
        )


def _contenders(layer: Layer) -> set[str]:
    """The best form, and any other structure's form that is too close to call."""
    floor = layer.best.log_score - layer.margin
    close = {form for form, score in layer.log_scores.items() if score > floor}
    return close - set(layer.same_as_best) | {layer.best.form}


def _form(layer: Layer) -> str:
    return layer.best.form + (f" (or a {layer.runner_up})" if layer.lead < layer.margin else "")
