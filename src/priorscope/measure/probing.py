"""Training a learner on probes and on their rotations.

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
from priorscope.learners.table import learner_identity
from priorscope.measure.form_fits import FORM_FITS
from priorscope.measure.probes import Probes, random_rotation
from priorscope.measure.pull import form_misfits, pulls, supported_forms
from priorscope.measure.verdict import LEAST_EXCESS, Bias
from priorscope.priors.wishart import implied_wishart
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng


class ProbeError(InputError):
    """The learner failed on a probe, though it may work on the user's own data."""


def assess(title: str, learner: Learner, probes: Probes, seed: int, runner: Runner) -> Bias:
    """Measure one learner's bias. A probe's key names all that it depends on."""
    shared = ("bias", probes.identity, seed, learner_identity(learner))
    tasks: dict[Key, Any] = {
        (*shared, index): (learner, probes, seed, index) for index in range(probes.count)
    }
    runs = [*runner.map(f"Probing {title}", run_probe, tasks).values()]
    kept = [run for run in runs if not run["diverged"]]
    if len(kept) < len(runs) / 2:
        reason = f"It diverged on {len(runs) - len(kept)} of {len(runs)} probes."
        return _unmeasured(title, probes, f"{reason} A smaller learning rate may help.")
    found = {field: np.array([run[field] for run in kept]) for field in kept[0]}
    by_probe = pulls(found["misfits"])
    return Bias(
        title=title,
        num_objects=probes.num_objects,
        num_features=probes.num_features,
        rotated=found["rotated"],
        repeated=found["repeated"],
        reordered=found["reordered"],
        pulls=dict(zip(FORM_FITS, by_probe.T, strict=True)),
        favoured=supported_forms(by_probe),
        data_variances=found["data_variances"],
        learned_variances=found["learned_variances"],
        implied_dof=found["implied_dof"],
        implied_distance=found["implied_distance"],
        diverged=len(runs) - len(kept),
        unconverged=int(found["unconverged"].sum()),
    )


def assess_if_possible(
    title: str, learner: Learner, probes: Probes, seed: int, runner: Runner
) -> Bias:
    """As `assess`, for runs whose other findings stand even if the learner can't be probed."""
    try:
        return assess(title, learner, probes, seed, runner)
    except ProbeError as error:
        return _unmeasured(title, probes, str(error))


def run_probe(learner: Learner, probes: Probes, seed: int, index: int) -> dict[str, Any]:
    """Train twice on one probe and once on its rotation, and reduce the results to numbers."""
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
    if repeated < LEAST_EXCESS < rotated:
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
        "misfits": form_misfits(first, turned, scatter, rng),
        "data_variances": spread / spread.mean(),
        "learned_variances": (axes * (first @ axes)).sum(axis=0) / first.diagonal().mean(),
        "implied_dof": implied.best,
        "implied_distance": implied.distance,
    }


def _unmeasured(title: str, probes: Probes, reason: str) -> Bias:
    objects, features = probes.num_objects, probes.num_features
    return Bias(title=title, num_objects=objects, num_features=features, failure=reason)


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
