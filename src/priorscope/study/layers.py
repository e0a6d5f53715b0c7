"""The prior of a model that is already trained, layer by layer or checkpoint by checkpoint.

If a new property is read out from embeddings E, objects by D units, with independent Gaussian
weights, its covariance is proportional to EEᵀ. That is the paper's Equation 3, with E for Y.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.covariance.distances import needed_ridge, rank, shape_distance, with_ridge
from priorscope.covariance.scatter import Scatter
from priorscope.errors import require_count, require_positive
from priorscope.forms.data import prepare
from priorscope.forms.discovery import discover
from priorscope.forms.result import Discovery
from priorscope.forms.structure import Structure
from priorscope.priors.prior import Prior
from priorscope.priors.table import (
    DEFAULT_PRIORS,
    GRAMMAR,
    WISHART,
    family,
    make_prior,
    prior_names,
)
from priorscope.priors.wishart import ImpliedWishart, WishartPrior, implied_wishart
from priorscope.results import Result, freeze_arrays
from priorscope.study.layer_tables import gather, naming
from priorscope.study.lineup import pick
from priorscope.tables.names import listing
from priorscope.tables.objects import ObjectTable
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng

# Forms whose log scores differ by less than this are not told apart.
_CLOSE = 3.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Layer:
    """One layer's standardised covariance, its best structure, and each form's log score.

    `distances` are shape distances to each prior's estimate. `implied` needs a data table.
    """

    covariance: Floats
    best: Structure
    log_scores: dict[str, float]
    distances: dict[str, float]
    implied: ImpliedWishart | None = None

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @property
    def closest_prior(self) -> str:
        return min(self.distances, key=self.distances.__getitem__)

    @property
    def runner_up(self) -> str | None:
        return next(iter([*self.log_scores][1:]), None)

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


def measure_layers(
    layers: Any,
    *,
    data: Any = None,
    name: str = "the model",
    kind: str | None = None,
    objects: Sequence[str] = (),
    forms: Iterable[str] | None = None,
    priors: Any = DEFAULT_PRIORS,
    dof: float = 1000,
    effort: str = "default",
    ridge: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Layers:
    """Find each layer's best form, and its shape distance to each prior's estimate.

    Args:
        layers: One table, or a list, dict or 3-D array of them. Each is embeddings (objects by
            units) or a covariance. Rows are matched by name, or by position if they have none.
        data: Objects by features for the priors to be fitted to, such as what the model learned
            from. Without it they are fitted to each layer itself.
        name: What reports call the model.
        kind: "embeddings", "covariance", "similarity" or "distance". By default a symmetric
            table is a covariance, and any other is embeddings.
        objects: Keep only these objects.
        forms, effort: As in `discover`.
        priors, dof, ridge: As in `compare`.
    """
    seed = require_count("seed", seed, 0)
    ridge = None if ridge is None else require_positive("ridge", ridge)
    runner = Runner(jobs=jobs, progress=progress)
    forms = None if forms is None else [forms] if isinstance(forms, str) else list(forms)
    tables, reference, notes = gather(layers, data, kind, objects)
    names = next(iter(tables.values())).objects
    tuning: dict[str, dict[str, Any]] = {WISHART: {"dof": dof}, GRAMMAR: {"effort": effort}}
    chosen = {one: make_prior(one, **tuning.get(family(one), {})) for one in prior_names(priors)}
    if isinstance(wishart := chosen.get("wishart"), WishartPrior):
        wishart.require_proper(len(names))
    scatters = {}
    for layer, table in tables.items():
        with naming(f"Layer {layer!r}"):
            scatters[layer] = prepare(table).scatter
    with naming("The data"):
        shared = None if reference is None else prepare(reference).scatter

    structures = {}
    cautions: dict[str, list[str]] = {}
    for layer, table in tables.items():
        found = _search(layer, table, forms, effort, seed, runner)
        structures[layer] = found.structures
        for note in found.notes:
            cautions.setdefault(note, []).append(layer)
    estimates = _estimates(chosen, scatters, structures, shared, seed, runner)

    covariances = {layer: _covariance(scatter) for layer, scatter in scatters.items()}
    # One ridge for all keeps the layers' distances comparable.
    ridge = ridge or needed_ridge(*covariances.values(), *np.concatenate([*estimates.values()]))
    measured = {}
    for layer, covariance in covariances.items():
        gaps = shape_distance(with_ridge(estimates[layer], ridge), with_ridge(covariance, ridge))
        measured[layer] = Layer(
            covariance=covariance,
            best=next(iter(structures[layer].values())),
            log_scores={form: found.log_score for form, found in structures[layer].items()},
            distances=dict(zip(chosen, gaps.tolist(), strict=True)),
            implied=implied_wishart(covariance, shared, ridge=ridge or None) if shared else None,
        )
    notes += [_about(where, len(tables), note) for note, where in cautions.items()]
    if ridge:
        least = min(map(rank, covariances.values()))
        notes.append(
            f"Over {len(names)} objects, the least rank of a layer is {least}. Distances add a "
            f"ridge to both sides: {ridge:g} of each one's mean variance."
        )
    if shared is None:
        notes.append(
            "With no data table, each prior was fitted to the layer itself. Distances then say how "
            "well a prior can imitate it, which favours flexible priors. Log scores do not."
        )
    settings = {"name": name, "kind": kind, "objects": list(objects), "forms": forms, "dof": dof}
    return Layers(
        seed=seed,
        settings={**settings, "priors": list(chosen), "effort": effort, "ridge": ridge},
        notes=tuple(notes),
        model=str(name),
        objects=names,
        layers=measured,
        on_data=shared is not None,
        ridge=ridge,
    )


def _search(
    layer: str, table: ObjectTable, forms: list[str] | None, effort: str, seed: int, runner: Runner
) -> Discovery:
    def progress(stage: str, done: int, total: int) -> None:
        runner.progress(f"{stage} in {layer}", done, total)

    return discover(
        table,
        forms=forms,
        effort=effort,
        holdout=False,
        seed=seed,
        jobs=runner.jobs,
        progress=progress,
    )


def _estimates(
    priors: dict[str, Prior],
    scatters: dict[str, Scatter],
    structures: dict[str, dict[str, Structure]],
    shared: Scatter | None,
    seed: int,
    runner: Runner,
) -> dict[str, Floats]:
    """For each layer, the priors' estimates, (priors, N, N)."""
    if shared is not None:
        tasks: dict[Key, Any] = {(name,): (prior, shared, seed) for name, prior in priors.items()}
        fits = np.array([*runner.map("Fitting the priors", _fit, tasks).values()])
        return dict.fromkeys(scatters, fits)
    # The search for a layer's form has already fitted the grammars to it.
    known: dict[Key, Floats] = {
        (layer, form): structure.covariance
        for layer, found in structures.items()
        for form, structure in found.items()
    }
    tasks = {
        (layer, name): (prior, scatter, seed)
        for layer, scatter in scatters.items()
        for name, prior in priors.items()
        if (layer, name) not in known
    }
    known |= runner.map("Fitting the priors", _fit, tasks)
    return {layer: np.array([known[layer, name] for name in priors]) for layer in scatters}


def _fit(prior: Prior, data: Scatter, seed: int) -> Floats:
    return prior.estimate(data, task_rng(seed, "fit", prior.name))


def _covariance(layer: Scatter) -> Floats:
    """Its second moments. Missing cells can leave negative eigenvalues, which become zero."""
    variances, axes = np.linalg.eigh(layer.pairwise_moments())
    return (axes * np.maximum(variances, 0)) @ axes.T


def _form(layer: Layer) -> str:
    return layer.best.form + (f" (or a {layer.runner_up})" if layer.lead < _CLOSE else "")


def _about(layers: list[str], total: int, note: str) -> str:
    return note if len(layers) == total else f"In {listing(layers)}: {note}"
