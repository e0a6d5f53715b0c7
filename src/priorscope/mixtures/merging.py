"""From components to clusters: a skewed, flat or heavy-tailed group takes several components."""

import math
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.coordinates import CONTINUOUS, Coordinates
from priorscope.mixtures.seating import UNSEATED, renumbered
from priorscope.mixtures.valleys import (
    CLEAR_VALLEY,
    discriminant_scores,
    two_normal_gain,
    valley_depth,
)
from priorscope.numerics.spacing import evenly_spaced

# Short of a clear valley, two normals must gain this many nats for each standard error lacking.
_NATS_PER_ERROR = 3.0
# Clusters this large, whose means are six standard deviations apart, need no test.
_PLAINLY_LARGE, _PLAINLY_FAR = 100, 18.0
_FEWEST_TO_SHOW_SHAPE = 15
_MOST_STRAYS_TOGETHER, _ROWS_PER_STRAY = 4, 25
_MINOR_SHARE, _MINOR_ROWS = 0.15, 30
# A stray is this many times as far out as the radius that holds this share of a cluster.
_STRAY_RADII, _USUAL_SHARE = 2.0, 0.9
_TAIL_DOF = 4
_COUNTED_DRAWS = 20


class Clusters(NamedTuple):
    """`labels` (N,) number `size` clusters from 0, largest first. Stray rows have `size`.

    The `diffuse` cluster, if there is one, is made of rows that share no component.
    """

    labels: Integers
    size: int
    separated: bool
    diffuse: int | None = None


class _Cluster:
    """The rows of one or more components."""

    def __init__(self, points: Floats, parts: list[Integers]) -> None:
        self.parts, self.rows = parts, np.concatenate(parts)
        own = points[self.rows]
        self.mean = own.mean(axis=0)
        self.covariance = (own - self.mean).T @ (own - self.mean) / len(own)

    def distance(self, other: "_Cluster") -> float:
        """The squared distance between the means, over the variance along the line between them."""
        line = other.mean - self.mean
        return float(
            (line @ line) ** 2 / (line @ (self.covariance + other.covariance) @ line + 1e-30)
        )


def merge_components(coordinates: Coordinates, components: Integers) -> Clusters:
    """Merge the components of a partition that no valley parts, and set stray rows aside."""
    parts = _sizeable_parts(components)
    clusters, depths = _agglomerate(coordinates, parts)
    labels, diffuse = _label_rows(coordinates, clusters), None
    # In many columns, a group that is far wider than the rest can be left as single rows.
    if len(strays := np.flatnonzero(labels == UNSEATED)) >= _MINOR_ROWS:
        pooled = _Cluster(coordinates.points, [strays])
        own = {frozenset((c, pooled)): _compare(coordinates, c, pooled)[1] for c in clusters}
        if min(own.values()) >= CLEAR_VALLEY:
            clusters, depths, diffuse = [*clusters, pooled], depths | own, strays[0]
            labels = _label_rows(coordinates, clusters)
    shallow = np.zeros((len(clusters), len(clusters)), dtype=bool)
    for (a, one), (b, other) in combinations(enumerate(clusters), 2):
        shallow[a, b] = depths[frozenset((one, other))] < CLEAR_VALLEY
    labels = renumbered(labels)
    return Clusters(
        np.where(labels == UNSEATED, len(clusters), labels),
        len(clusters),
        # Two clusters are not apart if a third bridges the valley between them.
        bool(connected_components(shallow, directed=False)[0] > 1),
        None if diffuse is None else int(labels[diffuse]),
    )


def count_in_draws(coordinates: Coordinates, draws: Integers, summary: Clusters) -> Integers:
    """The number of clusters in some evenly spaced ones of (M, N) drawn partitions.

    Each drawn component goes with the summary cluster that holds most of it. A cluster counts for
    none if it gets no component, and for several if valleys part those that it gets.
    """
    counts = []
    for draw in draws[evenly_spaced(len(draws), _COUNTED_DRAWS)]:
        homes: dict[int, list[Integers]] = {} if summary.diffuse is None else {summary.diffuse: []}
        for part in _sizeable_parts(draw):
            homes.setdefault(int(np.bincount(summary.labels[part]).argmax()), []).append(part)
        homes.pop(summary.size, None)
        found = (len(_agglomerate(coordinates, p)[0]) if p[1:] else 1 for p in homes.values())
        counts.append(max(sum(found), 1))
    return np.array(counts)


def _sizeable_parts(components: Integers) -> list[Integers]:
    """The rows of each component that is too large to be a few strays."""
    sizes = np.bincount(components)
    few = min(_MOST_STRAYS_TOGETHER, max(1, len(components) // _ROWS_PER_STRAY))
    kept = np.flatnonzero(sizes > few)
    return [np.flatnonzero(components == k) for k in kept] or [np.arange(len(components))]


def _agglomerate(
    coordinates: Coordinates, parts: list[Integers]
) -> tuple[list[_Cluster], dict[frozenset[_Cluster], float]]:
    """Merge the nearest pair that is not distinct, until all are. Also gives their valleys."""
    clusters = [_Cluster(coordinates.points, [part]) for part in parts]
    untested = {pair: pair[0].distance(pair[1]) for pair in combinations(clusters, 2)}
    depths = {}
    while untested:
        one, other = pair = min(untested, key=untested.__getitem__)
        del untested[pair]
        distinct, depths[frozenset(pair)] = _compare(coordinates, one, other)
        if not distinct:
            merged = _Cluster(coordinates.points, one.parts + other.parts)
            clusters = [each for each in clusters if each not in pair]
            untested = {p: d for p, d in untested.items() if one not in p and other not in p}
            untested |= {(each, merged): each.distance(merged) for each in clusters}
            clusters.append(merged)
    return clusters, depths


def _compare(coordinates: Coordinates, one: _Cluster, other: _Cluster) -> tuple[bool, float]:
    """Whether two clusters are distinct, and the depth of the valley between them."""
    large = min(len(one.rows), len(other.rows)) >= _PLAINLY_LARGE
    if large and (coordinates.sources == CONTINUOUS).all() and one.distance(other) > _PLAINLY_FAR:
        return True, math.inf
    scores = discriminant_scores(coordinates, one.rows, other.rows)
    depth = valley_depth(*scores)
    if depth < CLEAR_VALLEY:
        depth = max(depth, _winding_depth(coordinates, one, other))
    if depth >= CLEAR_VALLEY:
        return True, depth
    # In many columns, a few rows picked from a group's edge look like a bump of their own.
    fewest = np.clip(2 * len(coordinates.sources), _FEWEST_TO_SHOW_SHAPE, _MINOR_ROWS)
    if depth < 0 or min(map(len, scores)) < fewest:
        return False, depth
    if len(one.parts) == len(other.parts) == 1:
        # The model has already paid for telling these apart, so only a better shape undoes that.
        return two_normal_gain(*scores) > 0, depth
    return two_normal_gain(*scores) > _NATS_PER_ERROR * (CLEAR_VALLEY - depth), depth


def _winding_depth(coordinates: Coordinates, one: _Cluster, other: _Cluster) -> float:
    """Curved clusters have no straight valley, but one between each two of their components."""
    sides = [[p for p in each.parts if len(p) >= _FEWEST_TO_SHOW_SHAPE] for each in (one, other)]
    if not all(sides) or sum(map(len, sides)) < 3:
        return -math.inf
    least = math.inf
    for pair in product(*sides):
        least = min(least, valley_depth(*discriminant_scores(coordinates, *pair)))
        if least < CLEAR_VALLEY:
            return -math.inf
    return least


def _label_rows(coordinates: Coordinates, clusters: list[_Cluster]) -> Integers:
    """Each row's cluster, or `UNSEATED` for a stray.

    A minor component often gathers outlying rows of several clusters. So each of its rows goes to
    the cluster that explains it best as a Student t, and is a stray if it is far outside that one.
    """
    points, sources = coordinates
    labels = np.full(len(points), UNSEATED)
    for k, cluster in enumerate(clusters):
        least = min(_MINOR_SHARE * len(cluster.rows), max(map(len, cluster.parts)), _MINOR_ROWS)
        labels[np.concatenate([part for part in cluster.parts if len(part) >= least])] = k
    if not len(loose := np.flatnonzero(labels == UNSEATED)):
        return labels

    columns = points.shape[1]
    sizes = [len(each.rows) for each in clusters]
    cores = [_Cluster(points, [np.flatnonzero(labels == k)]) for k in range(len(clusters))]
    pooled = np.average([each.covariance for each in cores], axis=0, weights=sizes)
    floor = pooled.diagonal() / 100 + np.where(sources == CONTINUOUS, 1e-10, 1 / 12)
    fits, squares = np.empty((2, len(clusters), len(loose)))
    own = []
    for k, (size, cluster) in enumerate(zip(sizes, cores, strict=True)):
        covariance = (size * cluster.covariance + columns * pooled) / (size + columns)
        whiten = np.linalg.inv(np.linalg.cholesky(covariance + np.diag(floor))).T
        squares[k] = (((points[loose] - cluster.mean) @ whiten) ** 2).sum(axis=1)
        own.append((((points[labels == k] - cluster.mean) @ whiten) ** 2).sum(axis=1))
        decay = (_TAIL_DOF + columns) / 2 * np.log1p(squares[k] / (_TAIL_DOF - 2))
        fits[k] = math.log(size) + np.log(whiten.diagonal()).sum() - decay
    best = fits.argmax(axis=0)
    for k in np.unique(best):
        joining = squares[k, best == k]
        # Counting the newcomers gives a heavy-tailed cluster a wide reach, but they can't set it.
        usual = min(
            np.quantile(np.r_[own[k], joining], _USUAL_SHARE), _STRAY_RADII**2 * own[k].max()
        )
        labels[loose[best == k]] = np.where(joining > _STRAY_RADII**2 * usual, UNSEATED, k)
    return labels
