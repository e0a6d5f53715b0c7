"""How often a form, and each group in the best structure, survives resampling the features."""

from collections import Counter
from dataclasses import dataclass

import networkx as nx
import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.folds import padded_scatter
from priorscope.forms.data import Prepared
from priorscope.forms.search import EFFORTS, search
from priorscope.forms.skeleton import Skeleton
from priorscope.forms.table import FORMS
from priorscope.graphs.graph import GraphModel
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng


@dataclass(frozen=True, kw_only=True)
class GroupSupport:
    objects: tuple[str, ...]
    support: float


@dataclass(frozen=True, kw_only=True)
class Bootstrap:
    """The share of resamples that each form wins, and in which the best form keeps each group."""

    resamples: int
    forms: dict[str, float]
    groups: tuple[GroupSupport, ...]


def resample(
    data: Prepared, ranked: list[str], best: Skeleton, resamples: int, seed: int, runner: Runner
) -> Bootstrap:
    """`ranked` names the forms, and `best` is the first one's structure."""
    tasks: dict[Key, tuple] = {
        (name, index): (name, data.values, seed, index)
        for index in range(resamples)
        for name in ranked
    }
    done = runner.map("Resampling the features", _search_resample, tasks)
    wins = Counter(max(ranked, key=lambda name: done[name, i][0]) for i in range(resamples))
    kept = Counter(group for index in range(resamples) for group in done[ranked[0], index][1])
    return Bootstrap(
        resamples=resamples,
        forms={name: wins[name] / resamples for name in ranked},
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
    count = len(skeleton.seats)
    found = [set(members) for members in skeleton.members.values()]
    graph = nx.Graph(skeleton.pairs)
    for link in list(nx.bridges(nx.Graph(skeleton.links))):
        graph.remove_edge(*link)
        sides = ({n for n in nx.node_connected_component(graph, end) if n < count} for end in link)
        found.append(min(sides, key=lambda side: (len(side), min(side))))
        graph.add_edge(*link)
    return {tuple(sorted(group)) for group in found if 1 < len(group) < count}


def _search_resample(
    name: str, values: Floats, seed: int, index: int
) -> tuple[float, set[tuple[int, ...]]]:
    columns = task_rng(seed, "resample", index).integers(values.shape[1], size=values.shape[1])
    rng = task_rng(seed, "resample", index, name)
    data = padded_scatter(np.take(values, columns, axis=1))
    found = search(FORMS[name], data, GraphModel(), EFFORTS["quick"], rng)
    return found.log_score, groups(found.skeleton)
