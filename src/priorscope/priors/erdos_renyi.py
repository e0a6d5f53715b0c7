"""Erdős–Rényi random graphs over the objects, and annealing toward the most probable one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from priorscope.arrays import Floats, Integers
from priorscope.covariance.scatter import Scatter
from priorscope.errors import require_count, require_positive
from priorscope.numerics.jit import kernel, subroutine

# Identical objects would pull the edge between them down to no length at all.
_MAX_WEIGHT = 1e6
_LEAST_STEPS = 20_000
_LEAST_SWEEPS = 100
_LEAST_COOLINGS, _MOST_COOLINGS = 6, 24
_SWEEPS_PER_STAGE = 8
_TEMPERATURES = (*np.geomspace(3.0, 0.25, 6), 0.0, 0.0)
_POLISHES = 200
# A weight within this share of its best is left alone.
_LEAST_CHANGE = 1e-4
_CELLS_PER_CALL = 2**30


@dataclass(frozen=True)
class ErdosRenyiPrior:
    """Each pair of objects is joined with probability `p`, by an edge of exponential length.

    The covariance is (Laplacian + I/σ²)⁻¹, with weights of 1/length. With no `sigma_squared`, draws
    use 1, and estimates infer it, with 1/σ distributed like a length. `anneal_steps` defaults to
    20,000, or to 100 for each pair of objects if that is more.
    """

    p: float
    sigma_squared: float | None = None
    mean_length: float = 0.4
    anneal_steps: int | None = None

    def __post_init__(self) -> None:
        require_positive("The probability of an edge", self.p, below=1)
        require_positive("mean_length", self.mean_length)
        if self.sigma_squared is not None:
            require_positive("sigma_squared", self.sigma_squared)
        if self.anneal_steps is not None:
            require_count("anneal_steps", self.anneal_steps)

    @property
    def name(self) -> str:
        return f"erdos-renyi-{self.p:g}"

    def sample(self, num_objects: int, count: int, rng: np.random.Generator) -> Floats:
        rows, columns = np.triu_indices(num_objects, 1)
        joined = rng.random((count, len(rows))) < self.p
        weights = np.zeros((count, num_objects, num_objects))
        weights[:, rows, columns] = joined / rng.exponential(self.mean_length, joined.shape)
        return _covariance(weights + weights.transpose(0, 2, 1), self.sigma_squared or 1.0)

    def estimate(self, data: Scatter, rng: np.random.Generator) -> Floats:
        return _covariance(*self.fit(data, rng))

    def fit(self, data: Scatter, rng: np.random.Generator) -> tuple[Floats, float]:
        """The weights, (N, N), and σ² of the best graph that annealing finds.

        The steps are shared among a few coolings, since one can freeze into a poor set of edges.
        """
        graph = _Annealing(self, data, rng)
        num_pairs = len(graph.pairs)
        steps = self.anneal_steps or max(_LEAST_STEPS, _LEAST_SWEEPS * num_pairs)
        room = steps // (_SWEEPS_PER_STAGE * len(_TEMPERATURES) * max(num_pairs, 1))
        coolings = min(max(room, _LEAST_COOLINGS), _MOST_COOLINGS)
        stage_steps = -(-steps // (coolings * len(_TEMPERATURES)))
        found = []
        for _ in range(coolings):
            graph.advance(stage_steps, _TEMPERATURES)
            found.append((graph.log_score(), graph.weights.copy(), graph.sigma_squared))
        score, graph.weights, graph.sigma_squared = max(found, key=lambda state: state[0])
        for _ in range(_POLISHES):
            graph.advance(4 * num_pairs, (0.0,))
            previous, score = score, graph.log_score()
            if score - previous < 1e-5:
                break
        return graph.weights, graph.sigma_squared

    def log_score(self, weights: Floats, sigma_squared: float, data: Scatter) -> float:
        """The log of likelihood × p·Exp(length) for each edge × (1 − p) for each absent edge."""
        size, lengths = len(weights), 1 / weights[np.triu(weights) > 0]
        absent = size * (size - 1) // 2 - len(lengths)
        score = len(lengths) * np.log(self.p) + absent * np.log1p(-self.p)
        if self.sigma_squared is None:
            lengths = np.append(lengths, sigma_squared**-0.5)
        score -= len(lengths) * np.log(self.mean_length) + lengths.sum() / self.mean_length
        if not data.complete:
            return float(score + data.log_likelihood(_covariance(weights, sigma_squared)))
        precision = _laplacian(weights) + np.eye(size) / sigma_squared
        log_det = np.linalg.slogdet(precision / (2 * np.pi))[1]
        return float(
            score + (data.count * log_det - np.vdot(precision, data.blocks[0].scatter)) / 2
        )


class _Annealing:
    """The current graph. Edges change at every step; σ and missing cells between stages."""

    def __init__(self, prior: ErdosRenyiPrior, data: Scatter, rng: np.random.Generator) -> None:
        self.prior, self.data, self.rng = prior, data, rng
        self.pairs = np.column_stack(np.triu_indices(data.num_objects, 1))
        self.weights = np.zeros((data.num_objects, data.num_objects))
        self.sigma_squared = prior.sigma_squared or float(data.pairwise_moments().max())

    def log_score(self) -> float:
        return self.prior.log_score(self.weights, self.sigma_squared, self.data)

    def advance(self, steps: int, temperatures: Sequence[float]) -> None:
        """Take so many steps at each temperature in turn."""
        only_edges = self.prior.sigma_squared is not None and self.data.complete
        for stage in [temperatures] if only_edges else np.reshape(temperatures, (-1, 1)):
            self._run(steps, np.asarray(stage))

    def _run(self, steps: int, temperatures: Floats) -> None:
        prior, count = self.prior, self.data.count
        # Inverting afresh also clears the rounding error of the rank-one updates.
        covariance = _covariance(self.weights, self.sigma_squared)
        scatter = self.data.completed(covariance)
        squares = np.add.outer(scatter.diagonal(), scatter.diagonal()) - 2 * scatter
        edge_cost = np.log(prior.mean_length * (1 - prior.p) / prior.p)
        thresholds = np.full((len(temperatures), steps), edge_cost)
        hot = temperatures[temperatures > 0]
        chances = self.rng.random((len(hot), steps)) + 1e-300
        thresholds[temperatures > 0] += hot[:, None] * np.log(chances / (1 - chances))
        pairs = self.pairs[self.rng.permutation(len(self.pairs))]
        stride, state = _CELLS_PER_CALL // covariance.size, (self.weights, covariance, squares)
        for start in range(0, thresholds.size if len(pairs) else 0, stride):
            turns = np.roll(pairs, -start, axis=0) if start else pairs
            some = thresholds.ravel()[start : start + stride]
            _revise_edges(*state, turns, some, count, 1 / prior.mean_length)
        if prior.sigma_squared is None:
            self.sigma_squared = self._best_sigma_squared(np.trace(scatter))

    def _best_sigma_squared(self, total_scatter: float) -> float:
        stiffness = np.linalg.eigvalsh(_laplacian(self.weights)).clip(0)
        stiffness[0] = 0

        def slope(log_sigma: float) -> float:
            leak = np.exp(-2 * log_sigma)
            expected = self.data.count * (1 / (stiffness + leak)).sum()
            return expected - total_scatter - np.exp(log_sigma) / self.prior.mean_length

        return float(np.exp(2 * brentq(slope, -100, 100)))


def _laplacian(weights: Floats) -> Floats:
    return weights.sum(axis=-1)[..., None] * np.eye(weights.shape[-1]) - weights


def _covariance(weights: Floats, sigma_squared: float) -> Floats:
    inverse = np.linalg.inv(_laplacian(weights) + np.eye(weights.shape[-1]) / sigma_squared)
    return (inverse + inverse.swapaxes(-1, -2)) / 2


@kernel
def _revise_edges(
    weights: Floats,
    covariance: Floats,
    squares: Floats,
    pairs: Integers,
    thresholds: Floats,
    count: float,
    rate: float,
) -> None:
    """Visit the pairs in turn, keeping an edge of the best length if its gain passes a threshold.

    Without the edge, let r be the variance of xᵢ − xⱼ, and d = `squares[i, j]`. An edge of weight w
    gains (M·ln(1 + wr) − wd)/2 − rate/w. Logistic thresholds make this a heat bath.
    """
    size = len(weights)
    pull = np.empty(size)
    # A pair's best weight and its gain hold until the graph changes.
    known, changes = np.zeros((size, size, 3)), 1
    turn = 0
    for step in range(len(thresholds)):
        i, j = pairs[turn, 0], pairs[turn, 1]
        turn = turn + 1 if turn + 1 < len(pairs) else 0
        old = weights[i, j]
        variance = covariance[i, i] + covariance[j, j] - 2 * covariance[i, j]
        if known[i, j, 0] != changes:
            without = variance / max(1 - old * variance, 1e-12)
            new = _best_weight(without, squares[i, j], count, rate)
            gain = (count * np.log(1 + new * without) - new * squares[i, j]) / 2 - rate / new
            known[i, j, 0], known[i, j, 1], known[i, j, 2] = changes, new, gain
        new = known[i, j, 1] if known[i, j, 2] >= thresholds[step] else 0.0
        if abs(new - old) <= _LEAST_CHANGE * old:
            continue
        changes += 1
        weights[i, j] = weights[j, i] = new
        # Sherman and Morrison's formula.
        shrink = (new - old) / (1 + (new - old) * variance)
        for k in range(size):
            pull[k] = covariance[i, k] - covariance[j, k]
        for row in range(size):
            factor = shrink * pull[row]
            for k in range(size):
                covariance[row, k] -= factor * pull[k]


@subroutine
def _best_weight(variance: float, gap: float, count: float, rate: float) -> float:
    """Where the gain's slope is zero: Mrℓ/(ℓ + r) + 2·rate·ℓ² = d, in the length ℓ = 1/w."""
    if gap * _MAX_WEIGHT <= count:
        return _MAX_WEIGHT
    # Either term alone needs a longer edge than both do, so Newton's method starts from above.
    length = np.sqrt(gap / (2 * rate))
    if count * variance > gap:
        length = min(length, gap * variance / (count * variance - gap))
    for _ in range(50):
        # Multiplied by ℓ + r the equation is a convex cubic, so no step overshoots.
        excess = 2 * rate * length * length - gap
        value = count * variance * length + excess * (length + variance)
        change = value / (count * variance + excess + 4 * rate * length * (length + variance))
        length -= change
        if change < 1e-5 * length:
            break
    return 1 / length
