"""A trained model's layers, each with its best form and its distances from the priors."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.covariance.distances import rank
from priorscope.forms.result import DECISIVE_NATS, hypothesis_keys, verdict_keys
from priorscope.forms.structure import Structure
from priorscope.forms.verdict.findings import Findings
from priorscope.forms.verdict.permutation import HypothesisTest
from priorscope.forms.verdict.wording import among, description, hypothesis_words, share_words
from priorscope.learners.lineup import pick
from priorscope.measure.layer_resemblance import Counterpart, Resemblance
from priorscope.names import listing
from priorscope.numerics.statistics import ALPHA
from priorscope.priors.wishart import ImpliedWishart
from priorscope.results import FITS, NO_STRUCTURE, Result, freeze_arrays


@dataclass(frozen=True, kw_only=True, eq=False)
class Layer:
    """One layer's standardised covariance, its best structure, and each form's log score.

    `distances` are shape distances to each prior's estimate. `implied` needs a data table.
    `same_as_best` are the forms that only found the best one's graph again. `margin` is the
    least lead that is decisive. `counterpart` sets it against a control model's layer.
    `verdict`, `findings`, `num_features`, `hypotheses` and `tests` are as in a `Discovery`.
    """

    covariance: Floats
    best: Structure
    log_scores: dict[str, float]
    distances: dict[str, float]
    implied: ImpliedWishart | None = None
    same_as_best: tuple[str, ...] = ()
    margin: float = DECISIVE_NATS
    counterpart: Counterpart | None = None
    verdict: str | None = None
    findings: Findings | None = None
    num_features: float | None = None
    hypotheses: dict[str, Structure] = field(default_factory=dict)
    tests: dict[str, HypothesisTest] = field(default_factory=dict)

    def __post_init__(self) -> None:
        freeze_arrays(self)
        if self.findings:
            self.best.record_verdict(self.supported)

    @property
    def supported(self) -> tuple[str, ...]:
        """The answer if it is a form, and otherwise empty."""
        return self.findings.supported if self.findings else ()

    @property
    def explained(self) -> float | None:
        """The answer's share of the variance in similarity, beyond the baseline."""
        return self.findings.explained if self.findings else None

    @property
    def answer(self) -> str:
        """A form's name, "plane", "space" or "nothing", or else "not checked"."""
        if self.findings is None:
            return "not checked"
        return self.findings.answer or self.findings.verdict

    @property
    def coordinates(self) -> Floats | None:
        """For a chain, ring, plane or space: each object's, (N, dimensions), on principal axes."""
        return self.findings.coordinates if self.findings else None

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
        several = len(self.layers) > 1
        text = f"The prior of {self.model} {_finding(last)}."
        if several:
            text = (
                f"The prior of {self.model} {_finding(first, f' in {first_name!r}')}. "
                f"In {name!r} it {_finding(last)}."
            )
        if len(self.layers) > 2 and last.findings:
            fitting = sum(layer.verdict == FITS for layer in self.layers.values())
            text += f" A form fits {fitting} of the {len(self.layers)} layers."
        for own, test in last.tests.items():
            text += f" {hypothesis_words(own, test, f' in {name!r}' * several)}"
        return f"{text} {self._against(self.control)}" if self.control else text

    def to_frame(self) -> pd.DataFrame:
        control = {
            name: {"control_verdict": other.answer, "control_cka": pair.cka}
            for name, (_, other, pair) in self.pairs().items()
        }
        rows = {
            name: {
                "verdict": layer.answer,
                "explained": np.nan if layer.explained is None else layer.explained,
                **{f"p: {own}": test.p_value for own, test in layer.tests.items()},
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
                "verdict": layer.verdict,
                **verdict_keys(layer.findings, layer.num_features),
                "hypotheses": hypothesis_keys(layer.hypotheses, layer.tests),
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
            text = f"{who} {_finding(other, ' in its last layer' * several)}."
        if np.isnan(pair.cka):
            return text
        extent = "are" if pair.p_value < ALPHA else "are not clearly"
        return (
            f"{text} {'Their last layers' if several else 'The two'} {extent} more alike than "
            f"chance (debiased CKA {pair.cka:.2f}, p = {pair.p_value:.2g})."
        )


def _contenders(layer: Layer) -> set[str]:
    """The supported forms. If fit was not checked, the best and any that is too close to call."""
    if layer.findings:
        return set(layer.supported)
    floor = layer.best.log_score - layer.margin
    close = {form for form, score in layer.log_scores.items() if score > floor}
    return close - set(layer.same_as_best) | {layer.best.form}


def _finding(layer: Layer, where: str = "") -> str:
    """What a model does, to follow its name."""
    findings = layer.findings
    if findings is None:
        rival = f" (or a {layer.runner_up})" if layer.lead < layer.margin else ""
        return f"scores best as {layer.best.description}{rival}{where}, but fit was not checked"
    if findings.comparison is None:
        return f"had the verdict “{findings.verdict}”{where} in an earlier release"
    if findings.verdict == NO_STRUCTURE:
        return f"shows no structure{where}"
    where += among(list(layer.log_scores))
    if findings.verdict == FITS:
        return f"has the form of {description(findings)}{where}, {share_words(findings)}"
    return (
        f"has structure{where}, but no form fits: it is better described as "
        f"{description(findings)}, {share_words(findings)}"
    )
