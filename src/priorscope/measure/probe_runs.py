"""Training a learner on one probe and on its rotation, and reducing the results to numbers.

A learner f with no view of which objects go together commutes with rotations: f(QX) has the
distribution of Q·f(X)·Qᵀ. Turned back, it is then no further from f(X) than a second run is.
"""

from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.distances import RIDGE, shape_distance, with_ridge
from priorscope.covariance.scatter import Scatter
from priorscope.errors import InputError
from priorscope.learners.learner import Learner
from priorscope.measure.misfits import FORMS, form_misfits, variation
from priorscope.measure.probes import Probes, random_rotation, table_like
from priorscope.measure.pull import LEAST_OBJECTS
from priorscope.measure.symmetry import LEAST_DISTANCE, unevenness
from priorscope.priors.wishart import implied_wishart
from priorscope.tasks.seeds import task_rng

# Enough to sharpen an average over structures. Many more would merge its objects into a few groups.
GENERATIONS = 6
# Part of a tree is a tree, and so for each form, so a sample of the objects is enough.
_MOST_OBJECTS = 24


class ProbeError(InputError):
    """The learner failed on a probe, though it may work on the user's own data."""


def run_probe(learner: Learner, probes: Probes, seed: int, index: int) -> dict[str, Any]:
    """Train twice on one probe and once on its rotation."""
    rng = task_rng(seed, "probe", index)
    values, size = probes.draw(rng), probes.num_objects
    unconverged = False

    def train(purpose: str, turn: Floats) -> Floats:
        nonlocal unconverged
        try:
            trajectory = learner.train(turn @ values, task_rng(seed, "probe", index, purpose))
        except InputError as error:
            raise ProbeError(*error.args, " ", _advice(purpose, probes)) from error
        unconverged |= not trajectory.converged
        if trajectory.diverged:
            return np.full((size, size), np.nan)
        return turn.T @ trajectory.covariances[-1] @ turn

    first, second = train("first", np.eye(size)), train("second", np.eye(size))
    turned = train("rotated", random_rotation(size, rng))
    if not all(np.trace(covariance) > 0 for covariance in (first, second, turned)):
        return {"diverged": True}
    repeated = _distance(first, second)
    rotated = (_distance(first, turned) + _distance(second, turned)) / 2
    reordered = np.nan
    if repeated < LEAST_DISTANCE < rotated:
        # A learner that fixes its own seed looks structured. Reordering the rows shows that.
        shuffled = train("reordered", rng.permutation(np.eye(size)))
        reordered = _distance(first, shuffled) if np.trace(shuffled) > 0 else np.nan

    scatter = values @ values.T
    spread, axes = np.linalg.eigh(scatter)
    implied = implied_wishart(first, Scatter.of_features(values))
    return {
        "diverged": False,
        "unconverged": unconverged,
        "rotated": rotated,
        "repeated": repeated,
        "reordered": reordered,
        "unevenness": unevenness(first) - unevenness(turned),
        "misfits": _misfits(first, turned, scatter, _some_objects(size, rng), rng),
        "data_variances": spread / spread.mean(),
        "learned_variances": (axes * (first @ axes)).sum(axis=0) / first.diagonal().mean(),
        "implied_dof": implied.best,
        "implied_distance": implied.distance,
    }


def run_generations(learner: Learner, probes: Probes, seed: int, index: int) -> dict[str, Any]:
    """Iterated learning, from one probe and from its rotation.

    Each generation learns from a table made from the last one's covariance. An average over
    structures then settles on one of them. `kept` is the share of the first generation's variation
    that the last has: a learner that only shrinks loses it, and one that exaggerates gains more.
    """
    rng = task_rng(seed, "probe", index)
    values = probes.draw(rng)
    turn = random_rotation(probes.num_objects, rng)
    try:
        plain, turned = (_generations(learner, own, rng) for own in (values, turn @ values))
    except InputError:
        # Then the first generation's answer stands, which the learner could give.
        return {"kept": 0.0, "misfits": np.full((2, len(FORMS)), np.nan)}
    cells = _some_objects(probes.num_objects, rng)
    return {
        "kept": variation(plain[-1][cells]) / (variation(plain[0][cells]) or np.inf),
        "misfits": _misfits(plain[-1], turn.T @ turned[-1] @ turn, values @ values.T, cells, rng),
    }


def _generations(learner: Learner, probe: Floats, rng: np.random.Generator) -> list[Floats]:
    covariances: list[Floats] = []
    for _ in range(GENERATIONS):
        values = table_like(probe, covariances[-1], rng) if covariances else probe
        trajectory = learner.train(values, rng)
        if trajectory.diverged or not np.trace(trajectory.covariances[-1]) > 0:
            raise ProbeError("It diverged.")
        covariances.append(trajectory.covariances[-1])
    return covariances


def _some_objects(size: int, rng: np.random.Generator) -> tuple[Any, ...]:
    kept = rng.permutation(size)[:_MOST_OBJECTS]
    return np.ix_(kept, kept)


def _misfits(
    own: Floats, twin: Floats, scatter: Floats, cells: tuple[Any, ...], rng: np.random.Generator
) -> Floats:
    """(2, forms): each form's misfit to a covariance, and to its twin. NaN if they can't differ."""
    if len(own) < LEAST_OBJECTS or _distance(own, twin) < LEAST_DISTANCE:
        return np.full((2, len(FORMS)), np.nan)
    seed = int(rng.integers(2**63))
    return np.array([form_misfits(one[cells], scatter[cells], seed) for one in (own, twin)])


def _distance(first: Floats, second: Floats) -> float:
    """Always with a ridge, or rounding in a nearly empty direction would pass for structure."""
    return float(shape_distance(with_ridge(first, RIDGE), with_ridge(second, RIDGE)))


def _advice(purpose: str, probes: Probes) -> str:
    where = "a rotated probe" if purpose == "rotated" else "a probe"
    return (
        f"That was on {where} of {probes.num_objects} objects by {probes.num_features:,} features. "
        "To have its bias measured, a learner must take any real values: rotated data are not "
        "binary, positive or in any range."
    )
