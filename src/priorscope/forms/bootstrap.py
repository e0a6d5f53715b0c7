"""How often a form, and each group in the best structure, survives resampling the data."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from priorscope.covariance.folds import padded_scatter
from priorscope.covariance.scatter import Scatter
from priorscope.covariance.similarity import as_moments
from priorscope.forms.data import Prepared
from priorscope.forms.search import EFFORTS, ranked, search
from priorscope.forms.table import FORMS
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.skeleton import Skeleton
from priorscope.tables.raters import mean_of
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng


@dataclass(frozen=True, kw_only=True)
class GroupSupport:
    objects: tuple[str, ...]
    support: float


@dataclass(frozen=True, kw_only=True)
class Bootstrap:
    """The share of resamples that each form wins, and in which the best form keeps each group.

    `unit` is what was resampled: "features" or "raters".
    """

    resamples: int
    forms: dict[str, float]
    groups: tuple[GroupSupport, ...]
    unit: str = "features"


def resample(
    data: Prepared, forms: list[str], best: Skeleton, resamples: int, seed: int, runner: Runner
) -> Bootstrap:
    """Resample the features, or else the raters. `best` is the first of `forms`' structure."""
    unit = "raters" if data.has_raters else "features"
    tasks: dict[Key, tuple] = {(i,): (data, forms, seed, i) for i in range(resamples)}
    done = runner.map(f"Resampling the {unit}", _search_resample, tasks).values()
    wins = Counter(winner for winner, _ in done)
    kept = Counter(group for _, found in done for group in found)
    return Bootstrap(
        resamples=resamples,
        unit=unit,
        forms={name: wins[name] / resamples for name in forms},
        groups=tuple(
            GroupSupport(
                objects=tuple(
                    name for name, row in zip(data.objects, data.rows, strict=True) if row in group
                ),
                support=kept[group] / resamples,
            )
            for group in sorted(groups(best), key=lambda group: (-kept[group], group))
        ),
    )


def groups(skeleton: Skeleton) -> set[tuple[int, ...]]:
    """Objects that share a node, or that cutting one link would part from a larger rest."""
    count = len(skeleton.assignments)
    found = [set(members) for members in skeleton.members.values()]
    for a, b in skeleton.links:
        side = {a}
        frontier = [other for other in skeleton.neighbours[a] if other != b]
        for node in frontier:
            side.add(node)
            frontier += (
                n for n in skeleton.neighbours[node] if n not in side and n not in frontier
            )
        if b not in side:
            inside = {member for node in side for member in skeleton.members[node]}
            found.append(min(inside, set(range(count)) - inside, key=lambda s: (len(s), min(s))))
    return {tuple(sorted(group)) for group in found if 1 < len(group) < count}


def _resampled(data: Prepared, rng: np.random.Generator) -> Scatter:
    if data.values is not None:
        return padded_scatter(rng.choice(data.values, data.values.shape[1], axis=1))
    stack = np.array(list((data.table.raters or {}).values()))
    mean = mean_of(rng.choice(stack, len(stack)))
    # Where no drawn rater gave a pair, it keeps its value.
    table = replace(data.table, values=np.where(np.isnan(mean), data.table.values, mean))
    return Scatter.of_moments(as_moments(table)[0], data.distinct.count)


def _search_resample(
    data: Prepared, forms: list[str], seed: int, index: int
) -> tuple[str, set[tuple[int, ...]]]:
    """The winning form, and the groups of the first form's structure."""
    rng = task_rng(seed, "resample", index)
    scatter = _resampled(data, rng)
    found = ranked(
        [search(FORMS[name], scatter, GraphModel(), EFFORTS["quick"], rng) for name in forms]
    )
    skeletons = {state.scorer.form.name: state.skeleton for state in found}
    return next(iter(skeletons)), groups(skeletons[forms[0]])
