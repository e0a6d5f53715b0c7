"""Informed first structures: cluster the objects, then let the form arrange the clusters."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from priorscope.arrays import Floats, Integers
from priorscope.forms.landscape import Landscape, Scored
from priorscope.forms.skeleton import Skeleton
from priorscope.graphs.fit import cold_start
from priorscope.graphs.newton import LENGTH_FLOOR


def starts(landscape: Landscape, rng: np.random.Generator, *, varied: bool) -> list[Scored]:
    """Fitted structures of many sizes, best first. If `varied`, they differ from call to call."""
    squares = _squared_distances(landscape, rng, varied)
    found: list[Scored] = []
    best, worse = -np.inf, 0
    for labels in _clusterings(squares, rng.uniform(-0.5, 0.5) * varied):
        level = _arranged(landscape, squares, labels, rng)
        found += level
        best, worse = (level[0].log_score, 0) if level[0].log_score > best else (best, worse + 1)
        if worse == 3:
            break
    return sorted(found, key=lambda state: -state.log_score)


def rearrangements(state: Scored, rng: np.random.Generator) -> list[Scored]:
    """Fresh structures over the clusters of `state`, best first."""
    labels = np.unique(state.skeleton.seats, return_inverse=True)[1]
    return _arranged(state.landscape, _squared_distances(state.landscape, rng, True), labels, rng)


def _squared_distances(landscape: Landscape, rng: np.random.Generator, varied: bool) -> Floats:
    """Squared distances between objects, if `varied` blurred by about their sampling error."""
    moments = landscape.data.pairwise_moments()
    squares = np.maximum(moments.diagonal() + moments.diagonal()[:, None] - 2 * moments, 0)
    noise = rng.normal(size=squares.shape) * varied * min(landscape.data.count**-0.5, 0.2)
    return squares * np.exp((noise + noise.T) * rng.random())


def _arranged(
    landscape: Landscape, squares: Floats, labels: Integers, rng: np.random.Generator
) -> list[Scored]:
    plans = landscape.form.arrange(_between_centres(squares, labels), rng)
    closest = np.where(np.eye(len(squares), dtype=bool), np.inf, squares).min(axis=1)
    hanging = -np.log(np.clip(closest / 2, LENGTH_FLOOR, landscape.model.mean_length))
    fitted = [_fitted(landscape, _with_objects(plan, labels), hanging) for plan in plans]
    return sorted(fitted, key=lambda state: -state.log_score)


def _clusterings(squares: Floats, offset: float) -> list[Integers]:
    """Cuts of Ward's tree, from one cluster to one for each object, in geometric steps."""
    count = len(squares)
    wanted = {round(count ** ((step + offset) / 11)) for step in range(12)}
    labels = np.arange(count)
    cuts: list[Integers] = [labels]
    merges = linkage(np.sqrt(squareform(squares, checks=False)), "ward") if count > 1 else ()
    unmerged = np.arange(2 * count) < count
    for done, (a, b, *_) in enumerate(merges, 1):
        labels = np.where((labels == a) | (labels == b), count + done - 1, labels)
        unmerged[int(a)], unmerged[int(b)], unmerged[count + done - 1] = False, False, True
        if count - done in wanted:
            cuts.append(unmerged.cumsum()[labels] - 1)
    return cuts[::-1]


def _between_centres(squares: Floats, labels: Integers) -> Floats:
    shares = np.eye(labels.max() + 1)[labels] / np.bincount(labels)
    mean_squares = shares.T @ squares @ shares
    return np.maximum(
        mean_squares - (mean_squares.diagonal() + mean_squares.diagonal()[:, None]) / 2, 0
    )


def _with_objects(plan: Skeleton, labels: Integers) -> Skeleton:
    """Replace the clusters of a plan by their objects."""
    shift = len(labels) - len(plan.seats)
    return Skeleton(
        [plan.seats[label] + shift for label in labels.tolist()],
        [(a + shift, b + shift) for a, b in plan.links],
        tuple(tuple(node + shift for node in row) for row in plan.layout),
    )


def _fitted(landscape: Landscape, skeleton: Skeleton, hanging: Floats) -> Scored:
    """`hanging` is a first guess at the log weights of the objects' own edges."""
    start = cold_start(landscape.problem, skeleton.edges)
    start[: len(hanging)] = hanging
    landscape.work += landscape.form.arranging_work(len(skeleton.nodes))
    return landscape.score(skeleton, start)
