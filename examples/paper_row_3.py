"""Reproduce row 3 of the paper's Table 1, by giving the study priors with faulty inference.

Correct inference does not give that row. The authors' public code of 2015 has faults that very
probably produced it, and each is marked "Fault" below. Every constant comes from the paper or from
that code. These priors draw data as priorscope's do, and take their places under the same names.

Usage: python examples/paper_row_3.py [DATA_SETS_FROM_EACH_PRIOR]
"""

import sys
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.stats import invwishart, wishart

import priorscope as ps
from priorscope.graphs import graph_covariance
from priorscope.priors import make_prior

DOF, MEAN_LENGTH, STEPS = 1000, 0.4, 20_000


def shrunken(data):
    """Fault: XXᵀ/(M − 1) stands where XXᵀ belongs, so the data seem to have almost no variance."""
    return data.scaled(1 / (data.count - 1))


class FaultyWishart:
    name = "wishart"

    def sample(self, num_objects, count, rng):
        return make_prior("wishart", dof=DOF, mean_variance=DOF).sample(num_objects, count, rng)

    def estimate(self, data, rng):
        data, size = shrunken(data), data.num_objects
        scale = size * np.eye(size) + data.count * data.raw_covariance()
        state = invwishart.rvs(DOF + size, scale, random_state=rng)
        # Fault: a proposal's scale is the current state, so its mean is 1,010 times as large.
        # Such a leap can suit only data of large variance, and only once.
        proposal = wishart.rvs(DOF + size, state, random_state=rng)
        return max(state, proposal, key=data.log_likelihood)


@dataclass(frozen=True)
class FaultyGrammar:
    name: str

    def sample(self, num_objects, count, rng):
        return make_prior(self.name, sigma_squared=1).sample(num_objects, count, rng)

    def estimate(self, data, rng):
        found = ps.discover(
            data.raw_covariance(),
            kind="similarity",
            num_features=data.count,
            forms=[self.name],
            effort="quick",
            holdout=False,
            seed=int(rng.integers(2**32)),
            jobs=1,
        ).best
        # Fault: a leak of 5 replaces the fitted σ, so no variance can pass 0.2.
        size = data.num_objects
        return graph_covariance(found.edges, found.lengths, size, sigma=5**-0.5, latent_leak=True)


@dataclass(frozen=True)
class FaultyRandomGraph:
    p: float

    @property
    def name(self):
        return f"erdos-renyi-{self.p}"

    def sample(self, num_objects, count, rng):
        return make_prior(self.name, sigma_squared=1).sample(num_objects, count, rng)

    def estimate(self, data, rng):
        data = shrunken(data)
        pairs = np.column_stack(np.triu_indices(data.num_objects, 1))
        scatter = data.count * data.raw_covariance()
        return np.linalg.inv(anneal(pairs, scatter, data.count, self.p, rng))


@njit
def anneal(pairs, scatter, count, p, rng):
    """The precision of a graph. Proposals follow the prior, so the likelihood alone decides."""
    weights, precision, score = np.zeros(len(pairs)), np.eye(len(scatter)), -np.inf
    for step in range(1, STEPS + 1):
        # Fault: edges come and go, but one that survives never changes its length.
        proposal, change = weights.copy(), rng.binomial(len(pairs), p) - np.count_nonzero(weights)
        candidates = np.flatnonzero(weights == 0 if change > 0 else weights > 0)
        for edge in candidates[np.argsort(rng.random(len(candidates)))[: abs(change)]]:
            proposal[edge] = 1 / rng.exponential(MEAN_LENGTH) if change > 0 else 0.0
        trial = np.eye(len(scatter))
        for (i, j), weight in zip(pairs, proposal):  # noqa: B905
            trial[i, i] += weight
            trial[j, j] += weight
            trial[i, j] = trial[j, i] = -weight
        new = (count * np.linalg.slogdet(trial)[1] - (trial * scatter).sum()) / 2
        if (new - score) * np.log(1 + step) > -rng.exponential():
            weights, precision, score = proposal, trial, new
    return precision  # Fault: the last state, not the best.


PRIORS = [
    FaultyWishart(),
    *map(FaultyGrammar, ["grid", "chain", "tree", "partition"]),
    *map(FaultyRandomGraph, [0.1, 0.5, 0.9]),
]


if __name__ == "__main__":
    datasets = int(sys.argv[1]) if len(sys.argv) > 1 else 3
    study = ps.run_study("published", priors=PRIORS, datasets=datasets, jobs=1)
    table = study.to_frame()[["wishartiness", "estimate_distance", "estimate_se"]]
    pearson = study.pearson
    print(table.round(1), f"Pearson {pearson:.2f}", sep="\n")
