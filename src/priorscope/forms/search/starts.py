"""Informed first structures: cluster the objects, then let the form arrange the clusters."""

from operator import attrgetter

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from priorscope.arrays import Floats, Integers
from priorscope.covariance.matrices import cluster_distances, squared_distances
from priorscope.forms.scoring import Scored, Scorer
from priorscope.graphs.fit import cold_start
from priorscope.graphs.newton import LENGTH_FLOOR
from priorscope.graphs.skeleton import Skeleton

_log_score = attrgetter("log_score")


def starts(
    scorer: Scorer, rng: np.random.Generator, *, varied: bool, thorough: bool = True
) -> list[Scored]:
    """Fitted structures of many sizes, best first. If `varied`, they differ from call to call.

    Unless `thorough`, it gives up on more clusters, or on more rows, once two in a row do worse.
    """
    patience = np.inf if thorough else 2
    squares = _blurred_distances(scorer, rng, varied)
    found: list[Scored] = []
    best, worse = -np.inf, 0
    for labels in _clusterings(squares, rng.uniform(-0.5, 0.5) * varied):
        level = _arranged(scorer, squares, labels, rng, patience)
        found += level
        best, worse = (level[0].log_score, 0) if level[0].log_score > best else (best, worse + 1)
        if worse == min(patience, 3):
            break
    return sorted(found, key=lambda state: -state.log_score)


def rearrangements(state: Scored, rng: np.random.Generator) -> list[Scored]:
    """Fresh structures over the clusters of `state`, best first."""
    labels = np.unique(state.skeleton.assignments, return_inverse=True)[1]
    return _arranged(state.scorer, _blurred_distances(state.scorer, rng, True), labels, rng)


def _blurred_distances(scorer: Scorer, rng: np.random.Generator, varied: bool) -> Floats:
    """Squared distances between objects, if `varied` blurred by about their sampling error."""
    squares = squared_distances(scorer.data.pairwise_moments())
    noise = rng.normal(size=squares.shape) * varied * min(scorer.data.count**-0.5, 0.2)
    return squares * np.exp((noise + noise.T) * rng.random())


def _arranged(
    scorer: Scorer,
    squares: Floats,
    labels: Integers,
    rng: np.random.Generator,
    patience: float = np.inf,
) -> list[Scored]:
    # As in classical scaling, −d²/2 stands for the second moments.
    plans = scorer.form.arrange(cluster_distances(-squares / 2, labels), rng)
    closest = np.where(np.eye(len(squares), dtype=bool), np.inf, squares).min(axis=1)
    hanging = -np.log(np.clip(closest / 2, LENGTH_FLOOR, scorer.model.mean_length))
    fitted: list[Scored] = []
    for plan in plans:
        fitted.append(_fitted(scorer, _with_objects(plan, labels), hanging))
        if len(fitted) - fitted.index(max(fitted, key=_log_score)) > patience:
            break
    return sorted(fitted, key=lambda state: -state.log_score)


def _clusterings(squares: Floats, offset: float) -> list[Integers]:
    """Cuts of Ward's tree, from one cluster to one for each object, in geometric steps."""
    count = len(squares)
    wanted = {round(count ** ((step + offset) / 11)) for step in range(12)}
    cuts: list[Integers] = [np.arange(count)]
    merges = linkage(np.sqrt(squareform(squares, checks=False)), "ward") if count > 1 else ()
    members = {index: [index] for index in range(count)}
    for done, (a, b, *_) in enumerate(np.asarray(merges, int).tolist(), 1):
        members[count + done - 1] = members.pop(a) + members.pop(b)
        if count - done in wanted:
            cuts.append(np.empty(count, int))
            for label, own in enumerate(members.values()):
                cuts[-1][own] = label
    return cuts[::-1]


def _with_objects(plan: Skeleton, labels: Integers) -> Skeleton:
    """Replace the clusters of a plan by their objects."""
    shift = len(labels) - len(plan.assignments)
    return Skeleton(
        [plan.assignments[label] + shift for label in labels.tolist()],
        [(a + shift, b + shift) for a, b in plan.links],
        tuple(tuple(node + shift for node in row) for row in plan.layout),
    )


def _fitted(scorer: Scorer, skeleton: Skeleton, hanging: Floats) -> Scored:
    """`hanging` is a first guess at the log weights of the objects' own edges."""
    start = cold_start(scorer.problem, skeleton.edges)
    start[: len(hanging)] = hanging
    scorer.work += scorer.form.arranging_work(len(skeleton.nodes))
    return scorer.score(skeleton, start)
