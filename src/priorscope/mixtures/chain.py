"""One Markov chain over partitions and hyperparameters."""

from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError
from priorscope.mixtures.components import Family
from priorscope.mixtures.gibbs import reseat
from priorscope.mixtures.hyperparameters import Hyperprior, resample_prior
from priorscope.mixtures.seating import UNSEATED, arrange, has_room, renumbered
from priorscope.mixtures.shape import log_jacobian, resample_shape, whitened
from priorscope.mixtures.split_merge import CHECKPOINT, split_or_merge
from priorscope.mixtures.tied import Tied
from priorscope.numerics.restaurant import log_seating_probability, resample_concentration

MOST_CLUSTERS = 1000
# Multiplications in one compiled call, which Ctrl-C can't interrupt.
WORK_PER_CALL = 30_000_000
_COLUMNS_PER_SWEEP = 3


@dataclass(frozen=True)
class Model:
    """What is sampled. `concentration` is None if it is inferred.

    With `tied` groups, chains start from them and sample a shape that the components share.
    """

    family: Family
    rows: Floats
    hyperprior: Hyperprior
    concentration: float | None
    tied: Tied | None = None


@dataclass(frozen=True)
class State:
    labels: Integers
    prior: Floats
    concentration: float
    shape: Floats | None = None


class Chain:
    """A state and the moves that change it. Unseated rows are first seated one by one."""

    def __init__(self, model: Model, start: State, rng: np.random.Generator) -> None:
        self.model, self.rng = model, rng
        self.concentration, self.shape = start.concentration, start.shape
        self.move_chances = np.ones(len(model.rows))
        self._workspace = np.empty((2, len(model.rows) + 1), dtype=np.int64)
        self._arrange(start.labels, start.prior)
        unseated = np.flatnonzero(start.labels == UNSEATED)
        self.gibbs(rng.permutation(unseated))

    @property
    def sizes(self) -> Floats:
        return self.clusters.sizes[self.seating.order[: self.seating.used[0]]]

    def state(self) -> State:
        labels = renumbered(self.seating.labels).astype(np.int16)
        return State(labels, self.clusters.prior.copy(), self.concentration, self.shape)

    def gibbs(self, rows: Integers) -> None:
        while len(rows):
            self._make_room()
            batch = rows[: 1 + WORK_PER_CALL // self.clusters.totals.size]
            weights = np.empty(len(self.seating.order))
            done = reseat(
                self.clusters,
                self.seating,
                self.concentration,
                batch,
                self.move_chances,
                weights,
                self.rng,
            )
            rows = rows[done:]

    def split_merge(self, proposals: int, checkpoint: int = CHECKPOINT) -> None:
        rows = len(self.model.rows)
        while proposals and rows > 1:
            self._make_room()
            batch = min(proposals, 1 + WORK_PER_CALL // (rows * len(self.clusters.focus)))
            proposals -= split_or_merge(
                self.clusters,
                self.seating,
                self.concentration,
                batch,
                checkpoint,
                self._workspace,
                self.rng,
            )

    def resample_hyperparameters(self) -> float:
        """Returns log p(rows, partition | hyperparameters)."""
        model, sizes = self.model, self.sizes
        if model.concentration is None:
            self.concentration = resample_concentration(
                self.concentration, len(sizes), len(model.rows), self.rng
            )
        free = np.flatnonzero(model.hyperprior.spreads)
        named = len(model.family.hyperpriors)
        columns = self.rng.permutation(free[free >= named])[:_COLUMNS_PER_SWEEP]
        entries = np.concatenate([free[free < named], columns])
        fit = resample_prior(self.clusters, self.seating, model.hyperprior, entries, self.rng)
        fit += len(model.rows) * log_jacobian(self.shape)
        return fit + log_seating_probability(sizes, self.concentration)

    def resample_shape(self) -> None:
        assert self.shape is not None
        prior = self.clusters.prior[list(self.model.family.hyperpriors).index("scale") :]
        totals = self.clusters.totals[self.seating.order[: self.seating.used[0]]]
        rows, labels = self.model.rows, self.seating.labels
        self.shape = resample_shape(self.shape, rows, labels, totals, prior, self.rng)
        self.recount()

    def recount(self) -> None:
        """Add the totals up afresh, before rounding errors can build up."""
        self._arrange(self.seating.labels, self.clusters.prior)

    def _make_room(self) -> None:
        if not has_room(self.seating):
            self.recount()

    def _arrange(self, labels: Integers, prior: Floats) -> None:
        labels = renumbered(labels)
        used = int(labels.max()) + 1
        if used > MOST_CLUSTERS:
            raise InputError(
                f"The rows fall into over {MOST_CLUSTERS:,} clusters, so this kind of component "
                "or this prior does not suit them. Try another component."
            )
        rows = whitened(self.model.rows, self.shape)
        self.clusters, self.seating = arrange(
            self.model.family, rows, prior, labels, room=16 + used // 2
        )
