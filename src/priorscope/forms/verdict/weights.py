"""Searching a single matrix again as if it were worth fewer features, and more."""

import numpy as np

from priorscope.covariance.scatter import Scatter
from priorscope.forms.data import Prepared
from priorscope.forms.search import EFFORTS, ranked, search
from priorscope.forms.table import FORMS
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.skeleton import Skeleton
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng

_FACTORS = (0.1, 10)


def search_other_weights(
    data: Prepared, forms: list[str], seed: int, runner: Runner
) -> dict[float, tuple[str, dict[str, Skeleton]]]:
    """For each other number of features, the best structure in words, and each form's graph."""
    counts = [data.distinct.count * factor for factor in _FACTORS]
    tasks: dict[Key, tuple] = {
        (index,): (data, count, forms, task_rng(seed, "weight", index))
        for index, count in enumerate(counts)
    }
    done = runner.map("Trying other numbers of features", _search, tasks)
    return dict(zip(counts, done.values(), strict=True))


def _search(
    data: Prepared, count: float, forms: list[str], rng: np.random.Generator
) -> tuple[str, dict[str, Skeleton]]:
    scatter = Scatter.of_moments(data.distinct.pairwise_moments(), count)
    found = ranked(
        [search(FORMS[name], scatter, GraphModel(), EFFORTS["quick"], rng) for name in forms]
    )
    graphs = {state.scorer.form.name: state.skeleton for state in found}
    return data.describe(found[0]).description, graphs
