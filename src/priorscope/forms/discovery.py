"""Which form do these data have?"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from priorscope.errors import InputError, choose, require_count
from priorscope.forms.bootstrap import resample
from priorscope.forms.data import Prepared, prepare
from priorscope.forms.holdout import LEAST_FEATURES, hold_out
from priorscope.forms.hypotheses import OTHER_GRAPH, object_labels, readings
from priorscope.forms.landscape import Landscape
from priorscope.forms.result import Discovery
from priorscope.forms.search import EFFORTS, Effort, search
from priorscope.forms.skeleton import Skeleton
from priorscope.forms.structure import Structure
from priorscope.forms.table import FORMS
from priorscope.graphs.fit import Fit
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.newton import LENGTH_FLOOR
from priorscope.tables.objects import as_objects
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng


def discover(
    data: Any,
    *,
    forms: Iterable[str] | None = None,
    kind: str | None = None,
    effort: str = "default",
    holdout: bool = True,
    bootstrap: int = 0,
    hypotheses: Mapping[str, Any] | None = None,
    labels: Any = None,
    num_features: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Discovery:
    """Find the best structure of each form, and rank the forms (Kemp and Tenenbaum, 2008).

    Args:
        data: Objects by features, or similarities or distances: a table, DataFrame or array.
        forms: The forms to try; all seven by default.
        kind: "features", "similarity" or "distance", where the table leaves it open.
        effort: "quick", "default" or "thorough".
        holdout: Also check on held-out features whether any form fits.
        bootstrap: How many resamples of the features to search, for support values.
        hypotheses: Your own structures by name, each as Newick text, pairs of names, a NetworkX
            graph, or labels.
        labels: What to colour pictures by: a text column's name, a mapping, or one per object.
        num_features: How many features a similarity matrix is worth; 1,000 by default.
    """
    asked = [forms] if isinstance(forms, str) else list(forms or FORMS)
    names = list(dict.fromkeys(choose("form", name, FORMS).name for name in asked))
    level = choose("effort", effort, EFFORTS)
    require_count("bootstrap", bootstrap, 0, 10_000)
    if hypotheses is not None and not isinstance(hypotheses, Mapping):
        raise InputError("Give hypotheses by name, as in hypotheses={'mine': ...}.")
    runner = Runner(jobs=jobs, progress=progress)
    table = as_objects(data, kind=kind)
    prepared = prepare(table, num_features=num_features)
    if bootstrap and prepared.values is None:
        raise InputError(f"The bootstrap resamples features, and a {table.kind} matrix has none.")
    colours = None if labels is None else tuple(object_labels(labels, table))
    own = {
        str(name): _score_hypothesis(name, readings(name, hypothesis, table, prepared), prepared)
        for name, hypothesis in (hypotheses or {}).items()
    }

    # The slowest go first, so that workers finish together.
    tasks: dict[Key, tuple] = {
        (name,): (name, prepared, level, task_rng(seed, "search", name))
        for name in sorted(names, key=lambda name: -FORMS[name].difficulty)
    }
    found = runner.map("Searching each form", _search_form, tasks)
    ranked = sorted(names, key=lambda name: -found[name,][0].log_score)
    structures = {name: found[name,][0] for name in ranked}
    notes = [*table.notes, *prepared.notes, *_floor_notes({**structures, **own})]

    held_out = support = None
    if holdout and prepared.values is None:
        notes.append("Whether any form fits was not checked: that takes features to hold out.")
    elif holdout and prepared.distinct.count < LEAST_FEATURES:
        notes.append(
            f"Whether any form fits was not checked: that takes {LEAST_FEATURES} features."
        )
    elif holdout and prepared.values is not None:
        held_out = hold_out(prepared.values, ranked, seed, runner)
    if bootstrap:
        support = resample(prepared, ranked, found[ranked[0],][1], bootstrap, seed, runner)
    return Discovery(
        structures=structures,
        hypotheses=own,
        held_out=held_out,
        bootstrap=support,
        labels=colours,
        seed=seed,
        notes=tuple(notes),
        settings={
            "forms": names,
            "kind": table.kind,
            "effort": effort,
            "holdout": holdout,
            "bootstrap": bootstrap,
            "num_features": prepared.distinct.count,
        },
    )


def _search_form(
    name: str, data: Prepared, effort: Effort, rng: np.random.Generator
) -> tuple[Structure, Skeleton]:
    found = search(FORMS[name], data.distinct, GraphModel(), effort, rng)
    if not np.isfinite(found.log_score):
        raise InputError(f"No {name} has a score on these data: no fit had a definite Hessian.")
    order, shape = FORMS[name].tidy(found.skeleton)
    size = FORMS[name].size(len(order))
    structure = _structure(name, found.fit, order, shape, size, found.log_score, data)
    return structure, found.skeleton


def _score_hypothesis(name: str, options: list[tuple[str, Skeleton]], data: Prepared) -> Structure:
    """The best-scoring way to read a hypothesis."""
    scored = []
    for form_name, skeleton in options:
        form = FORMS["hierarchy" if form_name == OTHER_GRAPH else form_name]
        fit = Landscape(form, data.distinct, GraphModel()).score(skeleton, tolerance=1e-10).fit
        # A fork with more than three branches leaves a tree fewer nodes than its size implies.
        leaves = len(set(skeleton.seats))
        nodes = max(2 * leaves - 2, 1) if form_name == "tree" else len(skeleton.nodes)
        log_score = fit.log_evidence + form.log_prior(
            len(skeleton.seats), nodes, GraphModel.size_cost
        )
        order, shape = form.tidy(skeleton)
        scored.append(_structure(form_name, fit, order, shape, form.size(nodes), log_score, data))
    best = max(scored, key=lambda structure: structure.log_score)
    if not np.isfinite(best.log_score):
        raise InputError(f"Hypothesis {name!r} has no score: its Hessian is not definite.")
    return best


def _structure(
    form: str,
    fit: Fit,
    order: list[int],
    shape: tuple[int, int] | None,
    size: int,
    log_score: float,
    data: Prepared,
) -> Structure:
    """Number the cluster nodes in `order`, and give identical objects their places back."""
    distinct, count = data.distinct.num_objects, len(data.rows)
    number = np.zeros(fit.num_nodes, np.int64)
    number[order] = count + np.arange(len(order))
    links = np.sort(number[fit.edges[distinct:]], axis=1)
    by_node = np.lexsort(links.T[::-1])
    hanging = np.column_stack([np.arange(count), number[fit.edges[data.rows, 1]]])
    return Structure(
        form=form,
        objects=data.objects,
        edges=np.concatenate([hanging, links[by_node]]),
        lengths=fit.lengths[np.concatenate([data.rows, distinct + by_node])],
        sigma=fit.sigma,
        covariance=fit.covariance()[np.ix_(data.rows, data.rows)],
        size=size,
        log_score=float(log_score),
        log_evidence=float(fit.log_evidence),
        shape=shape,
        identical=data.identical,
    )


def _floor_notes(structures: dict[str, Structure]) -> Iterator[str]:
    floored = [name for name, s in structures.items() if s.lengths.min() < 1.001 * LENGTH_FLOOR]
    if floored:
        yield (
            f"Warning: a length reached its floor of {LENGTH_FLOOR:g} in: {', '.join(floored)}. "
            "Some objects are almost identical, and these scores depend on the floor."
        )
