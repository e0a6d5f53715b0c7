"""The covariance that predictions come from, however the user gives it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from priorscope.covariance.checks import require_covariances
from priorscope.errors import InputError, Option, choose
from priorscope.forms.data import prepare
from priorscope.forms.discovery import discover_pooled
from priorscope.forms.form import MOST_DENSE_OBJECTS
from priorscope.forms.result import Discovery
from priorscope.forms.sparse.discovery import discover_graph
from priorscope.forms.sparse.graph import GRAPH
from priorscope.forms.sparse.result import SparseGraph
from priorscope.forms.structure import Structure
from priorscope.forms.table import FORMS
from priorscope.implied.result import ImpliedPriors
from priorscope.induction.correlation import object_correlations, shrunk_correlations
from priorscope.induction.coverage import similarity_coverage
from priorscope.induction.model import BEST, PRIOR_PREFIX, RAW, SHRUNK, Fitting, Model
from priorscope.induction.structures import of_result, of_structure
from priorscope.learners.learner import Learner
from priorscope.learners.table import NAMED_LEARNERS, for_objects, make_learner
from priorscope.names import distinct
from priorscope.priors.prior import Prior
from priorscope.priors.table import PRIOR_NAMES, make_prior
from priorscope.results import Result
from priorscope.selection.comparison import NOTHING
from priorscope.tables.objects import ObjectTable, as_objects
from priorscope.tasks.progress import Progress
from priorscope.tasks.seeds import task_rng


@dataclass(frozen=True, eq=False)
class Recipe:
    """A model not yet fitted, so that names can be checked against `objects` before the wait."""

    objects: tuple[str, ...]
    fit: Callable[[], Model]
    text: dict[str, tuple[str, ...]] = field(default_factory=dict)
    label: str = ""


def recipe(
    source: Any,
    model: Any,
    *,
    noise: float,
    effort: str,
    seed: int,
    jobs: int | None,
    progress: Progress,
    predicting: bool = False,
    rules: bool = False,
) -> Recipe:
    """How to get a covariance from `source`, with `noise` times each object's variance added.

    A bound holds under any prior, and by default takes the best-scoring form. For `predicting`,
    the default is the shrunk correlation, and a form is checked against the data. `rules` says
    that the caller can use a model that only scores arguments.
    """
    if not isinstance(noise, Real) or not 0 <= float(noise) < np.inf:
        raise InputError(Option("noise"), f" must be zero or a positive number, not {noise!r}.")
    ready = _ready_made(source, model, checked=predicting)
    if ready is not None:
        objects, fitted = ready
        return Recipe(objects, partial(_with_noise, fitted, noise), _saved_labels(source))
    if model is None:
        model = SHRUNK if predicting else BEST
    table = as_objects(source)
    fit = _fitter(table, model, Fitting(effort, seed, jobs, progress, holdout=predicting))

    def fitted_model() -> Model:
        found = fit()
        if found.rule is not None and not rules:
            raise InputError(
                f"The model {found.name!r} gives no probabilities. It only scores a table of ",
                Option("arguments"),
                ".",
            )
        return _with_noise(found, noise)

    return Recipe(table.objects, fitted_model, table.text or {})


def _ready_made(source: Any, model: Any, checked: bool) -> tuple[tuple[str, ...], Model] | None:
    """The objects and the model, if `source` needs no fitting."""
    typed = BEST if model is None else str(model).strip().lower()
    if isinstance(source, Discovery):
        if isinstance(model, str) and model in source.hypotheses:
            return source.objects, of_result(source, model, checked=checked)
        if typed in MODELS.keys() - {BEST, *FORMS}:
            raise InputError(f"The model {model!r} needs the table itself, not a forms result.")
        return source.objects, of_result(source, None if typed == BEST else typed, checked=checked)
    if isinstance(source, ImpliedPriors):
        prior = source.prior(None if model is None else str(model))
        words = f"the implied prior of {prior.name!r}"
        return prior.objects, Model(name=prior.name, description=words, covariance=prior.covariance)
    if isinstance(source, SparseGraph):
        source = source.structure
    if isinstance(source, Structure):
        if typed not in (BEST, source.form):
            raise InputError(f"This structure is a {source.form}. For another model, give a table.")
        return source.objects, of_structure(source, named=typed != BEST, checked=checked)
    if isinstance(source, Result):
        raise InputError(
            f"A result of kind {source.kind!r} can't serve as a model. Give a forms result, "
            "a graph, an implied prior, a structure, a covariance or a table."
        )
    objects = _names_if_covariance(source) if model is None else ()
    if not objects:
        return None
    try:
        covariance = require_covariances(source, "This symmetric matrix")[0]
    except InputError as error:
        cure = (" To take it as similarities or distances, give ", Option("model", SHRUNK), ".")
        raise InputError(*error.args, *cure) from None
    given = Model(name="covariance", description="the covariance given", covariance=covariance)
    return objects, given


def _saved_labels(source: Any) -> dict[str, tuple[str, ...]]:
    """The labels that a result was coloured by, under their column's name if it is known."""
    if not isinstance(source, Discovery | SparseGraph) or source.labels is None:
        return {}
    return {(source.settings.get("labels") or ["labels"])[0]: source.labels}


def _names_if_covariance(source: Any) -> tuple[str, ...]:
    if not isinstance(source, np.ndarray | pd.DataFrame | list):
        return ()
    try:
        matrix = np.asarray(source, dtype=np.float64)
    except (TypeError, ValueError):
        return ()
    if matrix.ndim != 2 or matrix.shape != matrix.T.shape:
        return ()
    if not np.allclose(matrix, matrix.T, rtol=0, atol=1e-6 * np.abs(matrix).max(initial=0)):
        return ()
    frame = pd.DataFrame(source)
    names = frame.columns if isinstance(frame.index, pd.RangeIndex) else frame.index
    return distinct(list(map(str, names)))


def _fitter(table: ObjectTable, model: Any, fitting: Fitting) -> Callable[[], Model]:
    seed = fitting.seed
    if hasattr(model, "estimate"):
        return partial(_of_prior, table, model, seed)
    name = model.strip().lower() if isinstance(model, str) else ""
    if name in MODELS:
        return partial(MODELS[name], table, fitting)
    if name in PRIOR_NAMES or name.startswith((PRIOR_PREFIX, "erdos-renyi-")):
        return partial(_of_prior, table, make_prior(name.removeprefix(PRIOR_PREFIX)), seed)
    if isinstance(model, str) and ":" not in name:
        choose("model", name.split(",")[0], dict.fromkeys([*MODELS, *PRIOR_NAMES, *NAMED_LEARNERS]))
    return partial(_of_learner, table, for_objects(make_learner(model), table.objects), seed)


def _of_best(table: ObjectTable, fitting: Fitting) -> Model:
    """The form or space that the data support, or the shrunk correlation if there is none."""
    found = discover_pooled(table, **vars(fitting))
    if fitting.holdout and found.answer in (None, NOTHING):
        fallback = _of_shrunk(table, fitting)
        return replace(
            fallback,
            description=f"{fallback.description} (as no form was shown to fit)",
            notes=(*fallback.notes, found.summary()),
        )
    model = of_result(found, None, checked=fitting.holdout)
    return replace(model, notes=(*found.notes, found.summary()))


def _of_form(form: str, table: ObjectTable, fitting: Fitting) -> Model:
    found = discover_pooled(table, forms=[form], **vars(fitting))
    return replace(of_result(found, form, checked=fitting.holdout), notes=found.notes)


def _of_graph(table: ObjectTable, fitting: Fitting) -> Model:
    found = discover_graph(table, path=False, **vars(fitting))
    model = of_structure(found.structure, named=True, checked=fitting.holdout)
    return replace(model, notes=found.notes)


def _of_raw(table: ObjectTable, _: Fitting) -> Model:
    data = prepare(table, most_objects=np.inf)
    return Model(
        name=RAW,
        description="the raw covariance",
        covariance=data.distinct.raw_covariance()[np.ix_(data.rows, data.rows)],
        notes=table.notes,
    )


def _of_correlation(table: ObjectTable, _: Fitting) -> Model:
    correlations, notes = object_correlations(table)
    return Model(
        name="correlation",
        description="the correlation model",
        covariance=correlations,
        notes=(*table.notes, *notes),
    )


def _of_shrunk(table: ObjectTable, _: Fitting) -> Model:
    correlations, notes = shrunk_correlations(table)
    return Model(
        name=SHRUNK,
        description="the shrunk correlation model",
        covariance=correlations,
        notes=(*table.notes, *notes),
    )


def _of_coverage(table: ObjectTable, fitting: Fitting) -> Model:
    similarity = _of_correlation(table, fitting)
    return replace(
        similarity,
        name="similarity-coverage",
        description="the similarity-coverage model",
        rule=partial(similarity_coverage, similarity.covariance),
    )


def _of_prior(table: ObjectTable, prior: Prior, seed: int) -> Model:
    data = prepare(table, most_objects=MOST_DENSE_OBJECTS)
    covariance = prior.estimate(data.distinct, task_rng(seed, "induce", prior.name))
    return Model(
        name=PRIOR_PREFIX + prior.name if prior.name in MODELS else prior.name,
        description=f"the {prior.name} prior’s estimate",
        covariance=covariance[np.ix_(data.rows, data.rows)],
        notes=(*table.notes, *data.notes),
    )


def _of_learner(table: ObjectTable, learner: Learner, seed: int) -> Model:
    data = prepare(table, most_objects=MOST_DENSE_OBJECTS)
    if data.values is None:
        raise InputError(
            f"A learner is trained on features, and this is a {table.kind} matrix. "
            "Choose a form, a prior or raw as the model."
        )
    trained = learner.train(data.values[data.rows], task_rng(seed, "induce", learner.name))
    if trained.diverged:
        raise InputError(f"The learner {learner.name!r} diverged. Lower its learning rate.")
    remark = "" if trained.converged else " (stopped before it had converged)"
    return Model(
        name=learner.name,
        description=f"the learner {learner.name}{remark}",
        covariance=trained.covariances[-1],
        notes=table.notes,
    )


def _with_noise(model: Model, noise: float) -> Model:
    return replace(
        model, covariance=model.covariance + noise * np.diag(model.covariance.diagonal())
    )


# Priors and learners come from their own tables.
MODELS: dict[str, Callable[[ObjectTable, Fitting], Model]] = {
    SHRUNK: _of_shrunk,
    BEST: _of_best,
    GRAPH: _of_graph,
    RAW: _of_raw,
    "correlation": _of_correlation,
    "similarity-coverage": _of_coverage,
    **{form: partial(_of_form, form) for form in FORMS},
}
