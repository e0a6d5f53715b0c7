"""The second level of inference: which width, depth and kind of unit do the data support?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.evidence.fitting import restart_tasks
from priorscope.evidence.members import fit_member
from priorscope.evidence.network import Network
from priorscope.evidence.preparing import build_network, hidden_sizes, prepare
from priorscope.evidence.problem import Problem
from priorscope.evidence.sample import training_sample
from priorscope.results import Result
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Runner

USUAL_HIDDEN = (0, 3, 10, 30, (10, 10))
USUAL_ACTIVATIONS = ("tanh", "softplus")
_DECISIVE = 3.0  # nats, or odds of 20 to 1


@dataclass(frozen=True, kw_only=True, eq=False)
class Candidate:
    """An architecture, with each restart's log evidence and the best restart's details."""

    network: Network
    restarts: Floats
    log_likelihood: float
    effective_parameters: float
    converged: bool

    @property
    def name(self) -> str:
        layers = " + ".join(map(str, self.network.hidden))
        return f"{layers} {self.network.activation}" if layers else "linear"

    @property
    def log_evidence(self) -> float:
        return float(self.restarts.max())

    @property
    def log_evidence_with_copies(self) -> float:
        """Capped at the best-fit likelihood, since no Occam factor exceeds 1."""
        return self.network.with_copies(self.log_evidence, ceiling=self.log_likelihood)

    @property
    def spread(self) -> float:
        return float(np.ptp(self.restarts))

    def beats(self, other: "Candidate") -> bool:
        """By more than restarts differ, whether or not symmetric copies of a mode are counted."""
        # One restart of a network says nothing of how its modes differ.
        if other.network.hidden and len(other.restarts) == len(self.restarts) == 1:
            return False
        lead = self.log_evidence - other.log_evidence
        with_copies = self.log_evidence_with_copies - other.log_evidence_with_copies
        return min(lead, with_copies) > max(_DECISIVE, self.spread, other.spread)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Architectures(Result):
    """Candidates, from the most evidence to the least."""

    kind: ClassVar[str] = "architectures"

    target: str
    task: str
    candidates: tuple[Candidate, ...]

    @property
    def best(self) -> Candidate:
        return self.candidates[0]

    @property
    def contenders(self) -> list[str]:
        """The other architectures that the best one does not clearly beat."""
        return [other.name for other in self.candidates[1:] if not self.best.beats(other)]

    def summary(self) -> str:
        best = self.best
        text = f"For {self.target!r}, {best.name} has the most evidence ({best.log_evidence:.1f})"
        if self.contenders:
            return f"{text}, but the comparison with {', '.join(self.contenders)} is undecided."
        return f"{text}, and clearly beats the rest." if self.candidates[1:] else f"{text}."

    def to_frame(self) -> pd.DataFrame:
        rows = {
            candidate.name: {
                "log evidence": candidate.log_evidence,
                "spread": candidate.spread,
                "log likelihood": candidate.log_likelihood,
                "log occam": candidate.log_evidence - candidate.log_likelihood,
                "log symmetry": float(candidate.network.log_symmetry),
                "effective parameters": candidate.effective_parameters,
                "weights": candidate.network.num_weights,
            }
            for candidate in self.candidates
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("architecture")

    def to_dict(self) -> dict[str, Any]:
        table = self.to_frame().rename(columns=lambda name: name.replace(" ", "_"))
        return {
            "task": self.task,
            "target": self.target,
            "best": self.best.name,
            "log_evidence": self.best.log_evidence,
            "undecided": self.contenders,
            "architectures": table.to_dict(orient="index"),
        }


def compare_architectures(
    X: Any,
    y: Any,
    *,
    hidden: Sequence[Any] = USUAL_HIDDEN,
    activations: Sequence[str] = USUAL_ACTIVATIONS,
    restarts: int = 3,
    task: str | None = None,
    relevance: bool = True,
    groups: Any = None,
    unit: Any = None,
    seed: int = 0,
    jobs: int | None = 1,
    progress: Progress = silent,
) -> Architectures:
    """Fit each of `hidden` with each of `activations`, unpruned, and rank them by evidence.

    Parameters
    ----------
    X : DataFrame or array, shape (rows, columns)
        The inputs, as for `EvidenceRegressor.fit`.
    y : array-like, shape (rows,)
        The target.
    hidden : sequence
        Sizes to compare, as in `[0, 5, (10, 10)]`. 0 is the linear model.
    activations : sequence of str
        Any of "tanh", "softplus" and "relu".
    restarts : int
        Fits of each architecture, whose spread says whether a lead is real.
    task : {"regression", "classification"}, optional
        Inferred from `y` by default.
    relevance, groups, unit
        As for `EvidenceRegressor`.
    seed : int
        Gives the same result for any `jobs`.
    jobs : int or None
        Worker processes. None uses every core.
    progress : callable, optional
        Called with a stage's name, the tasks done and their total.

    Returns
    -------
    Architectures
        The candidates in order of evidence, and those that the best does not clearly beat.
    """
    activations = [activations] if isinstance(activations, str) else list(activations)
    if isinstance(hidden, str | int) or not len(hidden) or not activations:
        raise InputError(
            "Give a list of sizes, as in [0, 5, (10, 10)], and at least one activation."
        )
    sample = training_sample(X, y, task, unit)
    shared = {"relevance": relevance, "groups": groups, "prune": False, "alpha": None}
    # Every candidate sees the same rows, and inputs that a linear model can be linear in.
    prepared = prepare(sample, {"hidden": 1, "activation": "tanh", **shared}, unskew=False)
    inputs, shape = prepared.problem.inputs.shape[1], prepared.problem.likelihood.targets.shape
    networks = dict.fromkeys(
        build_network(sizes, activation, inputs, shape)
        for sizes in map(hidden_sizes, hidden)
        for activation in (activations[:1] if sizes == () else activations)
    )
    tasks: dict[Any, Any] = {
        (index, *key): arguments
        for index, network in enumerate(networks)
        for key, arguments in restart_tasks(
            replace(prepared.problem, network=network), restarts, seed
        ).items()
    }
    fits = Runner(jobs=jobs, progress=progress).map("Fitting architectures", _fit, tasks)
    candidates = [
        _joined([fit for key, fit in fits.items() if key[0] == index])
        for index in range(len(networks))
    ]
    notes = prepared.notes
    if unsettled := [candidate.name for candidate in candidates if not candidate.converged]:
        notes.append(f"Stopped short of the mode, so approximate: {', '.join(unsettled)}.")
    return Architectures(
        target=sample.target.name,
        task=sample.target.task,
        candidates=tuple(sorted(candidates, key=lambda candidate: -candidate.log_evidence)),
        seed=seed,
        settings={
            "hidden": [hidden_sizes(sizes) for sizes in hidden],
            "activations": activations,
            "restarts": restarts,
            "relevance": relevance,
            "groups": prepared.groups or None,
        },
        notes=tuple(notes),
    )


def _fit(problem: Problem, seed: int, restart: int) -> Candidate:
    member = fit_member(problem, seed, restart).member
    return Candidate(
        network=member.network,
        restarts=np.array([member.log_evidence]),
        log_likelihood=member.log_likelihood,
        effective_parameters=member.effective_parameters,
        converged=member.converged,
    )


def _joined(fits: list[Candidate]) -> Candidate:
    best = max(fits, key=lambda fit: fit.log_evidence)
    return replace(best, restarts=np.concatenate([fit.restarts for fit in fits]))
