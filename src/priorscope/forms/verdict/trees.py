"""The candidates that group objects: no structure, a partition, a tree and a hierarchy."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from priorscope.arrays import Flags, Floats, Integers
from priorscope.covariance.matrices import centred
from priorscope.forms.tree import join_neighbours
from priorscope.forms.verdict.fitting import (
    LEAST_STANDARD_ERRORS,
    Dissimilarities,
    Fit,
    Tree,
    best_of,
    remembered,
)
from priorscope.forms.verdict.stress import BEND, NUM_SHARED

_MOST_GROUPS = 60
_CUTS_FITTED = 3
_LEAST_LIMIT = 0.1  # A sharper bend is numerically unstable.


def fit_nothing(data: Dissimilarities) -> Fit:
    """Objects differ only in how like all others they are, by terms that add or multiply."""
    star = Tree(np.zeros(1, np.int64), np.zeros(data.size, np.int64))
    start = np.r_[data.object_levels(data.values), np.zeros(NUM_SHARED)]
    if data.unrelated is None:
        # With a ridge, or in a poor optimum, another candidate could gain just by undoing that.
        return best_of(data.descend(star, np.append(start, bend), 0.0) for bend in (0.0, 0.5))
    # The link levels off at 1 / t, so this t multiplies the terms.
    limit = (data.unrelated - data.mean) / data.spread
    bend = 1 / limit if limit > _LEAST_LIMIT else 0.0
    return data.descend(star, np.append(start, bend), 0.0, np.array([BEND]))


@remembered
def fit_partition(data: Dissimilarities) -> Fit:
    """The most promising cuts of two dendrograms."""
    likeness = -centred(data.guide)
    np.fill_diagonal(likeness, 0)

    def promise(labels: Integers) -> float:
        members = np.eye(labels.max() + 1)[labels]
        within = np.maximum((members * (likeness @ members)).sum(axis=0), 0)
        sizes = members.sum(axis=0)
        return float((within**2 / np.maximum(sizes * (sizes - 1) * (data.size - sizes), 1)).sum())

    merges = (_average_linkage(data), linkage(pdist(data.principal), "ward"))
    options = {labels.tobytes(): labels for own in merges for labels in cuts(own, _MOST_GROUPS)}
    chosen = sorted(options.values(), key=promise)[-_CUTS_FITTED:]
    trees = (Tree(np.zeros(labels.max() + 2, np.int64), labels + 1) for labels in chosen)
    return best_of(_fit(data, tree) for tree in trees)


def fit_uneven_partition(data: Dissimilarities) -> Fit:
    return fit_partition(data).freed()


def fit_tree(data: Dissimilarities) -> Fit:
    """By average linkage. Its objects are all about as far from the root."""
    return _pruned(_fit(data, _binary_tree(_average_linkage(data)[:, :2].astype(np.int64))))


@remembered
def fit_uneven_tree(data: Dissimilarities) -> Fit:
    """By neighbour joining as if the link were straight or bent, or else by average linkage."""
    merges = [_average_linkage(data)[:, :2].astype(np.int64)]
    for distances in (data.guide.copy(), -np.log1p(-0.9 * data.guide / (data.guide.max() or 1))):
        links = join_neighbours(distances)
        merges.append(np.vstack([links[:-1, 0].reshape(-1, 2), links[-1]]))
    return _pruned(best_of(_fit(data, _binary_tree(own)).freed() for own in merges))


def fit_hierarchy(data: Dissimilarities) -> Fit:
    """The tree, with each node that has no object merged into its nearest neighbour."""
    fit = fit_uneven_tree(data)
    tree = fit.geometry
    assert isinstance(tree, Tree)
    merged = np.arange(len(tree.parents))
    occupied = np.isin(merged, tree.homes)
    dropped = np.zeros(len(merged), np.bool_)
    for node in 1 + np.argsort(fit.own[1:] ** 2):
        own, above = merged[node], merged[tree.parents[node]]
        if not (occupied[own] and occupied[above]):
            dropped[node] = True
            occupied[above] |= occupied[own]
            merged[merged == own] = above
    return _contracted(fit, dropped)


def cuts(merges: Floats, most: int) -> Iterator[Integers]:
    """Each object's group, numbered from 0, in a linkage's cuts into 2 to `most` groups."""
    size = len(merges) + 1
    firsts, groups = list(range(size)), np.arange(size)
    for done, (a, b) in enumerate(merges[:-1, :2].astype(int).tolist(), 1):
        low, high = sorted((firsts[a], firsts[b]))
        firsts.append(low)
        groups[groups == high] = low
        if size - done <= most:
            yield (np.cumsum(groups == np.arange(size)) - 1)[groups]


def _fit(data: Dissimilarities, tree: Tree) -> Fit:
    """A branch above two objects is measured by their pair alone. If that is missing or held out,
    it takes the mean length of the others of its kind."""
    fit = data.fit(tree, np.full(len(tree.parents), 0.6))
    measured = np.isin(np.arange(len(tree.parents)), data.problem(tree).forks)
    known, unknown = (tree.sizes == 2) & measured, (tree.sizes == 2) & ~measured
    if known.any():
        fit.own[unknown] = np.sqrt(np.mean(fit.own[known] ** 2))
    return fit


@remembered
def _average_linkage(data: Dissimilarities) -> Floats:
    return linkage(data.guide[data.every_pair], "average")


def _binary_tree(merges: Integers) -> Tree:
    """Row k of `merges` joins two objects or earlier rows into node N + k. The last is the root."""
    size = len(merges) + 1
    above = np.zeros(2 * size - 1, np.int64)
    above[merges] = np.arange(size - 2, -1, -1)[:, None]
    return Tree(above[: size - 1 : -1].copy(), above[:size])


def _pruned(fit: Fit) -> Fit:
    """Without the branches whose lengths are under about two standard errors."""
    data, tree = fit.data, fit.geometry
    assert isinstance(tree, Tree)
    forks = data.problem(tree).forks
    slopes = 1 - fit.point[BEND] * fit.fitted()
    counts = np.bincount(forks, minlength=len(tree.parents))
    slope = (1 + np.bincount(forks, slopes, len(counts))) / (1 + counts)
    smaller_side = np.minimum(tree.sizes, data.size - tree.sizes)
    errors = fit.noise / np.sqrt(np.maximum(smaller_side, 1))
    return _contracted(fit, fit.own**2 * slope < LEAST_STANDARD_ERRORS * errors)


def _contracted(fit: Fit, dropped: Flags) -> Fit:
    """Fitted again, with each `dropped` node merged into its parent."""
    tree = fit.geometry
    assert isinstance(tree, Tree)
    kept = ~dropped
    kept[0] = True
    if kept.all():
        return fit
    number = np.cumsum(kept) - 1
    for node in np.flatnonzero(~kept):
        number[node] = number[tree.parents[node]]
    point = np.delete(fit.point, fit.data.size + np.flatnonzero(~kept))
    return fit.data.descend(Tree(number[tree.parents[kept]], number[tree.homes]), point, fit.ridge)
