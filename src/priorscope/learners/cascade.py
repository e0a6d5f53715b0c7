"""Cascade correlation (Fahlman and Lebiere, 1990): a network that grows a tanh unit at a time.

A new unit sees the inputs, one per property, and every earlier unit. Only hidden units reach the
linear outputs, since direct connections from such inputs would fit the data with no unit at all.
A novel property's weight to each unit is Gaussian, with the mean square of that unit's input
weights, and the covariance is the second moment of the outputs. With k units its rank is at most k.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from priorscope.arrays import Floats
from priorscope.errors import InputError, require_count
from priorscope.learners.activations import novel_inputs
from priorscope.learners.descent import Adam
from priorscope.learners.learner import Trajectory
from priorscope.learners.training import CONVERGED, Network, Record, Targets, checkpoints

# Keeps least squares defined when a unit repeats others, or a row has few observed cells.
_JITTER = 1e-8


@dataclass(frozen=True, kw_only=True)
class CascadeCorrelation(Network):
    """An epoch recruits one unit, until the data are fitted or there are `hidden` of them.

    `candidates` start from weights of size `initial_sd` and climb their correlation with the
    error for `candidate_epochs` steps of `learning_rate`. The best is frozen, and the output
    weights are fitted by least squares. `weight_decay`, `l1` and `nonnegative` apply to those
    output weights, and `optimizer` to the candidates' climb.
    """

    name: str = "cascade"
    learning_rate: float = 0.3
    initial_sd: float = 0.1
    candidates: int = 8
    candidate_epochs: int = 40

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("candidates", self.candidates, 1, 1_000)
        require_count("candidate_epochs", self.candidate_epochs, 1, 100_000)
        if self.nonnegative and not self.weight_decay:
            # Otherwise it recruits units that cancel each other, with ever larger weights.
            raise InputError("nonnegative needs a weight_decay, such as 0.5.")

    def train(self, values: Floats, rng: np.random.Generator) -> Trajectory:
        targets = Targets.of(values)
        num_objects, num_features = targets.values.shape
        most = self._most_units(num_objects, num_features)
        record = Record(checkpoints(most, num_objects, most=150), targets.unit)
        units = np.empty((most, num_features))
        # Row k holds unit k's input weights for novel properties until it has its outputs.
        novel = novel_inputs(most, rng)
        error = targets.values
        for count in range(1, most + 1):
            new = count - 1
            direct, lateral = self._recruit(error, units[:new], rng)
            units[new] = np.tanh(direct + lateral @ units[:new])
            novel[new] = np.tanh(np.sqrt(np.mean(direct**2)) * novel[new] + lateral @ novel[:new])
            onward = self._outputs(units[:count], targets)
            error = (targets.values - onward @ units[:count]) * targets.seen
            fitted = targets.share_left(error) <= CONVERGED
            if fitted or count in record.marks:
                outputs = onward @ novel[:count]
                record.add(count, outputs @ outputs.T / outputs.shape[1])
            if fitted:
                break
        self.require_weights(onward)
        grown = most in (num_features, self.hidden)
        return record.ended(converged=fitted or grown, hold=self.epochs is not None)

    def _outputs(self, units: Floats, targets: Targets) -> Floats:
        if self.l1 or self.nonnegative:
            return fit_sparse_outputs(units, targets, self)
        return fit_outputs(units, targets, self.weight_decay)

    def _most_units(self, num_objects: int, num_features: int) -> int:
        """M units fit any data. Recruiting k takes about k² passes of each candidate step."""
        passes = self.candidates * self.candidate_epochs * num_features
        affordable = max(num_objects + 1, min(1_000, int(np.sqrt(1e11 / passes))))
        return min(self.hidden or affordable, self.epochs or num_features, num_features)

    def _recruit(
        self, error: Floats, earlier: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """The best candidate's weights from the inputs, (M,), and from earlier units, (k,)."""
        count, num_features = earlier.shape
        error = error * np.sqrt(num_features) / np.linalg.norm(error)
        direct = rng.normal(0, self.initial_sd, (self.candidates, num_features))
        lateral = rng.normal(0, self.initial_sd / np.sqrt(count + 1), (self.candidates, count))
        adam = Adam(), Adam()
        climb = partial(correlation, earlier=earlier, error=error, positive=self.nonnegative)
        for _ in range(self.candidate_epochs):
            _, by_direct, by_lateral = climb(direct, lateral)
            if self.optimizer == "adam":
                by_direct, by_lateral = map(Adam.direction, adam, (by_direct, by_lateral))
            direct += self.learning_rate * by_direct
            # A lateral weight gathers gradient from all M properties, a direct one from its own.
            lateral += self.learning_rate / num_features * by_lateral
        best = np.argmax(climb(direct, lateral)[0])
        return direct[best], lateral[best]


def correlation(
    direct: Floats, lateral: Floats, earlier: Floats, error: Floats, positive: bool = False
) -> tuple[Floats, Floats, Floats]:
    """Each candidate's Σ_objects |Σ_properties output·error|, and its gradient by both weights.

    Nothing is centred, as the outputs have no bias to absorb a mean. With `positive`, only
    positive sums count: a non-negative output weight can't use the others.
    """
    outputs = np.tanh(direct + lateral @ earlier)
    agreement = outputs @ error.T
    if positive:
        agreement = agreement.clip(0)
    by_direct = (np.sign(agreement) @ error) * (1 - outputs * outputs)
    return np.abs(agreement).sum(axis=1), by_direct, by_direct @ earlier.T


def fit_outputs(units: Floats, targets: Targets, decay: float) -> Floats:
    """Ridge regression of each object's observed cells on the units' outputs: (N, k)."""
    gram = units @ units.T
    gram += (decay + _JITTER * gram.diagonal().max()) * np.eye(len(units))
    moments = units @ targets.values.T
    onward = np.asarray(np.linalg.solve(gram, moments).T)
    for row in np.flatnonzero(~targets.seen.all(axis=1)):
        unseen = units[:, targets.seen[row] == 0]
        onward[row] = np.linalg.solve(gram - unseen @ unseen.T, moments[:, row])
    return onward


def fit_sparse_outputs(units: Floats, targets: Targets, network: Network) -> Floats:
    """As `fit_outputs`, with the network's L1 penalty or its non-negative weights: (N, k).

    On non-negative weights that penalty is linear, and a signed weight is the difference of two.
    """
    signs = np.eye(len(units))
    if not network.nonnegative:
        signs = np.vstack([signs, -signs])
    onward = []
    for row, seen in zip(targets.values, targets.seen, strict=True):
        inputs = signs @ (units * seen)
        gram = inputs @ inputs.T
        gram += (network.weight_decay + _JITTER * len(seen)) * np.eye(len(gram))
        root = np.linalg.cholesky(gram)
        wanted = solve_triangular(root, inputs @ row - network.l1, lower=True)
        onward.append(nnls(root.T, wanted, maxiter=100 * len(gram))[0] @ signs)
    return np.array(onward)
