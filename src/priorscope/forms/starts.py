"""Informed first structures: cluster the objects, then let the form arrange the clusters."""

import numpy as np
from scipy.cluster.hierarchy import linkage

from priorscope.arrays import Floats, Integers
from priorscope.forms.landscape import Landscape, Scored
from priorscope.forms.skeleton import Skeleton
from priorscope.graphs.fit import cold_start
from priorscope.graphs.newton import LENGTH_FLOOR


def starts(landscape: Landscape, rng: np.random.Generator, jitter: float) -> list[Scored]:
    """Fitted structures of many sizes, best first. `jitter` blurs the data, for variety."""
    moments = landscape.data.pairwise_moments()
    gaps = np.maximum(moments.diagonal() + moments.diagonal()[:, None] - 2 * moments, 0)
    noise = rng.normal(size=gaps.shape)
    gaps = gaps * np.exp(jitter * (noise + noise.T))
    found: list[Scored] = []
    best, worse = -np.inf, 0
    for labels in _clusterings(gaps):
        arranged = landscape.form.arrange(_between_centres(gaps, labels), rng)
        level = [_fitted(landscape, _with_objects(plan, labels), gaps) for plan in arranged]
        found += level
        top = max(state.log_score for state in level)
        best, worse = (top, 0) if top > best else (best, worse + 1)
        if worse == 3:
            break
    return sorted(found, key=lambda state: -state.log_score)


def _clusterings(gaps: Floats) -> list[Integers]:
    """Cuts of Ward's tree, from one cluster to one for each object, in geometric steps."""
    count = len(gaps)
    wanted = {round(count ** (step / 11)) for step in range(12)}
    labels = np.arange(count)
    cuts = [labels]
    merges = linkage(np.sqrt(gaps[np.triu_indices(count, 1)]), "ward") if count > 1 else ()
    for done, (a, b, *_) in enumerate(merges, 1):
        labels = np.where((labels == a) | (labels == b), count + done - 1, labels)
        if count - done in wanted:
            cuts.append(np.unique(labels, return_inverse=True)[1])
    return cuts[::-1]


def _between_centres(gaps: Floats, labels: Integers) -> Floats:
    shares = np.eye(labels.max() + 1)[labels] / np.bincount(labels)
    mean_gaps = shares.T @ gaps @ shares
    return np.maximum(mean_gaps - (mean_gaps.diagonal() + mean_gaps.diagonal()[:, None]) / 2, 0)


def _with_objects(plan: Skeleton, labels: Integers) -> Skeleton:
    """Replace the clusters of a plan by their objects."""
    shift = len(labels) - len(plan.seats)
    return Skeleton(
        [plan.seats[label] + shift for label in labels.tolist()],
        [(a + shift, b + shift) for a, b in plan.links],
        tuple(tuple(node + shift for node in row) for row in plan.layout),
    )


def _fitted(landscape: Landscape, skeleton: Skeleton, gaps: Floats) -> Scored:
    start = cold_start(landscape.problem, skeleton.edges)
    closest = (gaps + np.diag(np.full(len(gaps), np.inf))).min(axis=1)
    start[: len(gaps)] = -np.log(np.clip(closest / 2, LENGTH_FLOOR, landscape.model.mean_length))
    return landscape.score(skeleton, start)
