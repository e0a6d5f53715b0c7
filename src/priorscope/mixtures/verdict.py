"""Whether a table has separate groups, judged on rows that the groups were not found from."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.coordinates import Coordinates
from priorscope.mixtures.data import Data
from priorscope.mixtures.linkage import link_components, link_draws, links_alongside
from priorscope.mixtures.merging import Clusters, choose_cuts, cut_into_clusters, pieces
from priorscope.mixtures.strays import student_fits
from priorscope.selection.comparison import NOTHING, HeldOutComparison, compare_candidates
from priorscope.selection.folds import held_out_splits
from priorscope.tasks.seeds import task_rng

GROUPS = "groups"
_LONG_TABLE = 1000  # Half of one is plenty to train on.

# From prepared rows to the component of each.
Partitioner = Callable[[Floats, np.random.Generator], Integers]


class Verdict(NamedTuple):
    """The `clusters` of the `comparison`'s answer, and their number in some of the draws."""

    comparison: HeldOutComparison
    clusters: Clusters
    drawn_counts: Integers


def judge_groups(
    data: Data, components: Integers, draws: Integers, partition: Partitioner, seed: int
) -> Verdict:
    """Merge a mixture's components into groups, or into one if held-out rows don't bear those out.

    `draws` (M, N) are other likely partitions, and `partition` fits the mixture to a training fold.
    """
    coordinates = data.coordinates()
    tree = link_components(coordinates, components)
    drawn = link_draws(coordinates, draws) if tree.humps else []
    cuts = choose_cuts(tree, drawn)
    comparison = compare_groups(data.rows, coordinates, partition, len(cuts), seed)
    if not comparison.structured:
        return Verdict(comparison, cut_into_clusters(coordinates, tree, []), np.ones(1, dtype=int))
    counts = np.array([max(len(choose_cuts(each)), 1) + 1 for each in drawn])
    return Verdict(comparison, cut_into_clusters(coordinates, tree, cuts), counts)


def compare_groups(
    rows: Floats, coordinates: Coordinates, partition: Partitioner, most_cuts: int, seed: int
) -> HeldOutComparison:
    """Groups against one group of any shape with a single mode.

    Each fold finds its own components and valleys, and keeps from one to `most_cuts` of those.
    """
    (points, sources), count = coordinates, len(rows)
    folds = 5 if count <= _LONG_TABLE else 2
    splits = held_out_splits(count, folds, task_rng(seed, "verdict"))
    losses = np.zeros((2, count))
    for fold, (train, test) in enumerate(splits):
        if most_cuts:
            components = partition(rows[train], task_rng(seed, "verdict", fold))
            training = Coordinates(points[train], sources)
            losses[:, test] = valley_losses(training, components, most_cuts, points[test])
    candidates = {NOTHING: losses[0], GROUPS: losses[1]}
    return compare_candidates(candidates, {NOTHING: 0, GROUPS: 1}, unit="case")


def valley_losses(
    training: Coordinates, components: Integers, most_cuts: int, points: Floats
) -> Floats:
    """(2, points): the losses of one group and of several, summed over the valleys beside each."""
    tree = link_components(training, components)
    homes = student_fits(training, tree.parts, points)[0].argmax(axis=0)
    losses = np.zeros((2, len(points)))
    cuts = choose_cuts(tree)[:most_cuts] or tree.links[:1]
    piece = pieces(tree, cuts)
    alongside = [link for cut in cuts for link in links_alongside(training, tree, cut, piece)]
    for link in cuts + alongside:
        beside = np.isin(homes, link.one + link.other)
        losses[:, beside] += link.valley.losses(link.line.places(points[beside]))
    return losses
