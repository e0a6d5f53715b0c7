"""Laplace's approximation against draws from the same network's posterior (Neal, 1996)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.evidence.committee import Committee
from priorscope.evidence.forecasts import ClassForecast
from priorscope.evidence.hmc import posterior_draws
from priorscope.evidence.laplace import Laplace
from priorscope.evidence.members import Member, input_slopes
from priorscope.evidence.network import Pass, spaced_rows
from priorscope.numerics.diagnostics import chain_agreement
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng

_MOST_ROWS = 100
_MOST_R_HAT = 1.05
_FEWEST_EFFECTIVE = 100
_MOST_DIVERGENT = 0.01


@dataclass(frozen=True, kw_only=True, eq=False)
class PosteriorCheck:
    """The network of most evidence, by Laplace's method and by Hamiltonian Monte Carlo.

    `differences` summarises the predictions. `laplace_relevance` and `sampled_relevance` have an
    entry for each column. `r_hat` and `effective_size` are the worst over the predictions and the
    log posterior: the weights themselves are not identified.
    """

    chains: int
    draws: int
    rows: int
    r_hat: float
    effective_size: float
    divergences: int
    differences: dict[str, float]
    laplace_relevance: Floats
    sampled_relevance: Floats

    @property
    def converged(self) -> bool:
        """Whether the chains pass ArviZ's diagnostics, with few divergent trajectories."""
        smooth = self.divergences <= _MOST_DIVERGENT * self.chains * self.draws
        return smooth and self.r_hat <= _MOST_R_HAT and self.effective_size >= _FEWEST_EFFECTIVE

    @property
    def relevance_difference(self) -> float:
        """The largest change in any column's relevance, as a share of the largest relevance."""
        both = np.array([self.laplace_relevance, self.sampled_relevance])
        return float(np.ptp(both, axis=0).max() / (both.max() or 1))

    def summary(self) -> str:
        """How far the two differ, and whether the chains can be trusted on that."""
        found = self.differences
        if "probability" in found:
            text = f"probabilities differ by {found['probability']:.3f} on average"
        else:
            text = (
                f"predictions differ by {found['prediction']:.2f} of an error bar, Laplace's "
                f"error bars are {found['error_bar_ratio']:.2f} times as wide,"
            )
        text = (
            f"Against Hamiltonian Monte Carlo on the best network, {text} and relevance differs by "
            f"up to {self.relevance_difference:.0%} of the largest."
        )
        if self.converged:
            return text
        return (
            f"{text} But the chains have not converged (R-hat {self.r_hat:.2f}, "
            f"{self.effective_size:.0f} effective draws, {self.divergences} divergent), so these "
            "figures are rough."
        )

    def relevance_frame(self, names: Sequence[str]) -> pd.DataFrame:
        """Relevance by each method, for the columns of these `names`."""
        columns = {"laplace": self.laplace_relevance, "hmc": self.sampled_relevance}
        return pd.DataFrame(columns, pd.Index(names, name="column"))

    def to_dict(self, names: Sequence[str]) -> dict[str, Any]:
        """The figures, with relevance under the columns' `names`."""
        return {
            "chains": self.chains,
            "draws": self.draws,
            "rows": self.rows,
            "converged": self.converged,
            "r_hat": self.r_hat,
            "effective_size": self.effective_size,
            "divergences": self.divergences,
            "differences": {**self.differences, "relevance": self.relevance_difference},
            "relevance": self.relevance_frame(names).to_dict(),
        }


@dataclass(frozen=True, kw_only=True, eq=False)
class _Chain:
    outputs: Floats  # (draws, N, C)
    energies: Floats  # (draws,)
    slopes: Floats  # (C, N, D), of the mean output
    divergences: int


def compare_with_draws(
    committee: Committee,
    member: Member,
    mode: Laplace,
    inputs: Floats,
    *,
    chains: int,
    draws: int,
    seed: int,
    runner: Runner,
) -> PosteriorCheck:
    """Sample `member`, whose posterior is `mode`'s, and compare the two at rows of `inputs`."""
    inputs = inputs[spaced_rows(len(inputs), _MOST_ROWS)]
    tasks: dict[Any, Any] = {(at,): (mode, inputs, draws, seed, at) for at in range(chains)}
    found = list(runner.map("Sampling the posterior", _run_chain, tasks).values())
    outputs = np.array([chain.outputs for chain in found])
    pooled, (means, variances) = np.concatenate(outputs), member.outputs(inputs)
    if member.beta is None:
        classes = committee.target.classes
        sampled = ClassForecast.moderated(pooled, np.zeros(1), classes).probabilities
        ours = ClassForecast.moderated(means[None], variances[None], classes, committee.sharpening)
        distances = np.abs(ours.probabilities - sampled).sum(axis=1) / 2
        differences = {"probability": distances.mean(), "largest_probability": distances.max()}
        # A softmax ignores a common shift. Follow each row's leading class against the rest.
        outputs = outputs - (outputs.mean(axis=-1, keepdims=True) if len(classes) > 2 else 0)
    else:
        spreads = pooled.var(axis=0) + 1 / member.beta
        shifts = np.abs(means - pooled.mean(axis=0)) / np.sqrt(spreads)
        differences = {
            "prediction": np.sqrt(np.mean(shifts**2)),
            "largest_prediction": shifts.max(),
            "error_bar_ratio": np.sqrt(np.mean((variances + 1 / member.beta) / spreads)),
        }
    leading = outputs[:, :, np.arange(len(inputs)), means.argmax(axis=1)]
    traces = [[chain.energies for chain in found], *np.moveaxis(leading, -1, 0)]
    agreements = [chain_agreement(trace) for trace in traces]

    def relevance(slopes: Floats) -> Floats:
        squares = np.mean(slopes**2, axis=1).sum(axis=0) * mode.inputs.var(axis=0)
        design = committee.design
        return design.encoder.by_column(design.by_variable(squares)) ** 0.5

    return PosteriorCheck(
        chains=chains,
        draws=draws,
        rows=len(inputs),
        r_hat=float(np.max([each.r_hat for each in agreements])),
        effective_size=float(np.min([each.effective_size for each in agreements])),
        divergences=sum(chain.divergences for chain in found),
        differences={name: float(value) for name, value in differences.items()},
        laplace_relevance=relevance(_slopes(Pass(member.network, member.weights, inputs))),
        sampled_relevance=relevance(np.mean([chain.slopes for chain in found], axis=0)),
    )


def _run_chain(mode: Laplace, inputs: Floats, draws: int, seed: int, chain: int) -> _Chain:
    outputs, energies, divergences = [], [], 0
    slopes = np.zeros((mode.network.sizes[-1], *inputs.shape))
    for weights, diverged in posterior_draws(mode, draws, task_rng(seed, "hmc", chain)):
        at = Pass(mode.network, weights, inputs)
        outputs.append(at.outputs)
        energies.append(mode.energy(weights)[0])
        slopes += _slopes(at) / draws
        divergences += diverged
    return _Chain(
        outputs=np.array(outputs),
        energies=np.array(energies),
        slopes=slopes,
        divergences=divergences,
    )


def _slopes(at: Pass) -> Floats:
    return np.array(list(input_slopes(at)))
