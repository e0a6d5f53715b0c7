"""Graphs refitted with a baseline that all objects share."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage

from priorscope.covariance.matrices import squared_distances
from priorscope.covariance.objectives import Objective
from priorscope.forms.table import PARTITION
from priorscope.forms.verdict.candidate import NATS_PER_PARAMETER, Candidate
from priorscope.graphs.baseline_fit import fit_graph, free_lengths
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.skeleton import Skeleton


def refit(data: Objective, found: Mapping[str, Skeleton]) -> list[Candidate]:
    """Each form's structure, named as the simplest form that it is, and the best partition.

    The search's own partition has no baseline, so the other forms' clusters are tried as well.
    """
    # NetworkX is slow to import, and a run without checks never needs it.
    from priorscope.forms.recognition import simplest

    candidates, seen = [], {}
    for name, given in found.items():
        form, skeleton = simplest(name, given)
        if form != PARTITION:
            key = (skeleton.assignments, frozenset(skeleton.links))
            if key not in seen:
                seen[key] = fit_graph(data, skeleton)
            candidates.append(Candidate(name, seen[key], free_lengths(skeleton), form, skeleton))
    return [
        _best_partition(data, [skeleton.assignments for skeleton in found.values()]),
        *candidates,
    ]


def _best_partition(data: Objective, clusterings: Iterable[Sequence[int]]) -> Candidate:
    """Among `clusterings` and the cuts of Ward's tree. It has at least two clusters."""
    tried: dict[tuple[int, ...], Candidate] = {}

    def attempt(labels: Sequence[int]) -> Candidate:
        number = {label: data.size + place for place, label in enumerate(dict.fromkeys(labels))}
        assignments = tuple(number[label] for label in labels)
        if assignments not in tried:
            graph = Skeleton(assignments, [])
            fit, count = fit_graph(data, graph), free_lengths(graph)
            tried[assignments] = Candidate(PARTITION, fit, count, PARTITION, graph, extra=count)
        return tried[assignments]

    for labels in clusterings:
        if len(set(labels)) > 1:
            attempt(labels)
    distances = np.sqrt(squared_distances(data.guide))[np.triu_indices(data.size, 1)]
    least, worse = np.inf, 0
    for labels in cut_tree(linkage(distances, "ward")).T[-2:0:-1]:
        loss = attempt(labels.tolist()).fit.loss
        least, worse = min(least, loss), 0 if loss < least else worse + 1
        if worse == 3:
            break
    closest = min(tried.values(), key=lambda candidate: candidate.fit.loss)
    weight = data.weight(closest.fit.covariance, closest.parameters)
    cost = NATS_PER_PARAMETER + GraphModel().size_cost
    assignments = min(
        tried,
        key=lambda assignments: weight * tried[assignments].fit.loss + cost * len(set(assignments)),
    )
    return tried[assignments]
