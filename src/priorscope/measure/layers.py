"""The prior of a model that is already trained, layer by layer or checkpoint by checkpoint.

If a new property is read out from embeddings E, objects by D units, with independent Gaussian
weights, its covariance is proportional to EEᵀ. That is the paper's Equation 3, with E for Y.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.distances import needed_ridge, rank, shape_distance, with_ridge
from priorscope.covariance.scatter import Scatter
from priorscope.covariance.similarity import as_moments
from priorscope.errors import naming, require_count, require_positive
from priorscope.forms.data import prepare
from priorscope.forms.discovery import discover_pooled
from priorscope.forms.result import DECISIVE_NATS, Discovery
from priorscope.forms.structure import Structure
from priorscope.measure.layer_resemblance import Counterpart
from priorscope.measure.layer_tables import gather, with_control, without_units
from priorscope.measure.layers_result import Layer, Layers
from priorscope.measure.table_priors import fit_prior, table_prior
from priorscope.names import listing
from priorscope.priors.prior import Prior
from priorscope.priors.table import (
    DEFAULT_PRIORS,
    prior_names,
)
from priorscope.priors.wishart import implied_wishart
from priorscope.tables.objects import ObjectTable
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng


def measure_layers(
    layers: Any,
    *,
    data: Any = None,
    name: str = "the model",
    control: Any = None,
    control_name: str = "the control",
    kind: str | None = None,
    objects: Sequence[str] = (),
    forms: Iterable[str] | None = None,
    priors: Any = DEFAULT_PRIORS,
    dof: float = 1000,
    effort: str = "default",
    ridge: float | None = None,
    holdout: bool = True,
    hypotheses: Mapping[str, Any] | None = None,
    num_features: float | None = None,
    scale: bool | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Layers:
    """Find each layer's form if any, its distance from each prior, and how the layers are related.

    Parameters
    ----------
    layers : table, or a list, dict or 3-D array of tables
        Each is embeddings (objects by units) or a covariance. Rows are matched by name, or by
        position if they have none.
    data : table, optional
        Objects by features for the priors to be fitted to, such as what the model learned from.
        Without it they are fitted to each layer itself.
    name, control_name : str
        What reports call the model and its control.
    control : as `layers`, optional
        As many layers of another model, such as the same network before training. They are
        measured in the same way, and paired by name if the names are the same, or else in order.
    kind : {"embeddings", "covariance", "similarity", "distance", "confusion"}, optional
        By default a symmetric table is a covariance, and any other is embeddings.
    objects : sequence of str
        Keep only these objects.
    forms, effort, holdout, hypotheses, num_features, scale
        As in `discover`.
    priors, dof, ridge
        As in `compare`.
    seed, jobs, progress
        As in `discover`.

    Returns
    -------
    Layers
        Its `control` holds the control's own result.
    """
    seed = require_count("seed", seed, 0)
    ridge = None if ridge is None else require_positive("ridge", ridge)
    runner = Runner(jobs=jobs, progress=progress)
    forms = None if forms is None else [forms] if isinstance(forms, str) else list(forms)
    # The control goes through every step with the model, so that the two share objects and ridge.
    named, paired = with_control(layers, control)
    tables, reference, notes = gather(named, data, kind, objects)
    names = next(iter(tables.values())).objects
    chosen = {one: table_prior(one, dof, effort, len(names)) for one in prior_names(priors)}
    scatters = {}
    for layer, table in tables.items():
        with naming(f"Layer {layer!r}"):
            scatters[layer] = prepare(
                without_units(table), num_features=num_features, scale=scale
            ).scatter
    with naming("The data"):
        shared = None if reference is None else prepare(reference).scatter

    options = {"effort": effort, "holdout": holdout, "num_features": num_features, "scale": scale}
    results = {}
    cautions: dict[str, list[str]] = {}
    for layer, table in tables.items():
        asked = options | {"forms": forms, "hypotheses": hypotheses, "seed": seed}
        results[layer] = _discover(layer, table, asked, runner)
        for note in results[layer].notes:
            cautions.setdefault(note, []).append(layer)
    structures = {layer: found.structures for layer, found in results.items()}
    estimates = _estimates(chosen, scatters, structures, shared, seed, runner)

    covariances = {layer: scatter.raw_covariance() for layer, scatter in scatters.items()}
    # One ridge for all keeps the layers' distances comparable.
    ridge = ridge or needed_ridge(*covariances.values(), *np.concatenate([*estimates.values()]))
    measured = {}
    for layer, covariance in covariances.items():
        distances = shape_distance(
            with_ridge(estimates[layer], ridge), with_ridge(covariance, ridge)
        )
        found = results[layer]
        measured[layer] = Layer(
            covariance=covariance,
            best=found.best,
            margin=_least_decisive_lead(found),
            log_scores={own.form: own.log_score for own in found},
            same_as_best=tuple(own.form for own in found if own.is_same_graph(found.best)),
            verdict=found.verdict,
            findings=found.findings,
            num_features=found.num_features,
            hypotheses=found.hypotheses,
            tests=found.tests,
            distances=dict(zip(chosen, distances.tolist(), strict=True)),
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
            "With no data table, each prior was fitted to the layer itself, so a distance says how "
            "well that prior can imitate the layer."
        )
    settings = {"name": name, "kind": kind, "objects": list(objects), "forms": forms, "dof": dof}
    whole = Layers(
        seed=seed,
        settings={**settings, **options, "priors": list(chosen), "ridge": ridge},
        notes=tuple(notes),
        model=str(name),
        objects=names,
        layers=measured,
        on_data=shared is not None,
        ridge=ridge,
    )
    return _beside(whole, paired, str(control_name)) if paired else whole


def _least_decisive_lead(found: Discovery) -> float:
    """No lead is decisive that is smaller than the error of the two leading forms' searches."""
    leading = filter(None, [found.best, found.runner_up])
    return max(DECISIVE_NATS, *(found.disagreement[own.form] for own in leading))


def _beside(whole: Layers, paired: list[str], control_name: str) -> Layers:
    """Part the model's layers from the control's, which follow them and are called `paired`."""
    every = list(whole.layers.items())
    controls = dict(zip(paired, (layer for _, layer in every[len(paired) :]), strict=True))
    own: dict[str, Layer] = {}
    for (name, layer), other in zip(every[: len(paired)], paired, strict=True):
        rng = task_rng(whole.seed, "control", len(own))
        pair = Counterpart.of(other, layer.covariance, controls[other].covariance, whole.ridge, rng)
        own[name] = replace(layer, counterpart=pair)
    control = replace(whole, model=control_name, layers=controls)
    settings = {**whole.settings, "control_name": control_name}
    return replace(whole, layers=own, control=control, settings=settings)


def _discover(layer: str, table: ObjectTable, options: dict[str, Any], runner: Runner) -> Discovery:
    """A layer's scores don't depend on its units, and its verdict is the one `discover` gives."""

    def progress(stage: str, done: int, total: int) -> None:
        runner.progress(f"{stage} in {layer}", done, total)

    options = options | {"jobs": runner.jobs, "progress": progress}
    unitless = without_units(table)
    if table.kind != "similarity" or np.allclose(as_moments(table)[0], as_moments(unitless)[0]):
        return discover_pooled(table, **options)
    holdout = options.pop("holdout")
    scored = discover_pooled(unitless, holdout=False, **options)
    if not holdout:
        return scored
    judged = discover_pooled(table, **options)
    return replace(scored, findings=judged.findings, tests=judged.tests, settings=judged.settings)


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
        fits = np.array([*runner.map("Fitting the priors", fit_prior, tasks).values()])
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
    known |= runner.map("Fitting the priors", fit_prior, tasks)
    return {layer: np.array([known[layer, name] for name in priors]) for layer in scatters}


def _about(layers: list[str], total: int, note: str) -> str:
    return note if len(layers) == total else f"In {listing(layers)}: {note}"
