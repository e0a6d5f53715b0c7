"""The tables on which a learner's bias is measured, and rotations of their objects."""

from dataclasses import dataclass

import joblib
import numpy as np
from scipy.linalg import helmert
from scipy.spatial.distance import pdist, squareform
from scipy.stats import ortho_group

from priorscope.arrays import Floats
from priorscope.errors import require_count

NUM_PROBES = 16
PROBE_OBJECTS = 16
FEATURES_PER_OBJECT = 3

_LOOKS = 4
# The least variance of a later generation's table is at most this share of its mean.
_MOST_NOISE = 0.2

# Points in this many dimensions are alike in graded ways, and have none of the forms.
_DIMENSIONS = 4
_DECAY = 0.35


@dataclass(frozen=True, kw_only=True, eq=False)
class Probes:
    """Tables of objects by features: generated, or resampled from a complete `table`.

    There are `count` of them, or else as many as it takes.
    """

    num_objects: int
    num_features: int
    count: int | None = None
    table: Floats | None = None

    def __post_init__(self) -> None:
        if self.count is not None:
            require_count("probes", self.count, 6, 10_000)

    @classmethod
    def of_table(cls, values: Floats, count: int | None = None) -> "Probes":
        """From a standardised table. A gap can't be rotated, so it gets the table's mean, zero."""
        rows, columns = values.shape
        return cls(num_objects=rows, num_features=columns, count=count, table=np.nan_to_num(values))

    @property
    def looks(self) -> list[int]:
        """The numbers of probes at which the answer is tested."""
        return [self.count] if self.count else [NUM_PROBES * 2**look for look in range(_LOOKS)]

    @property
    def identity(self) -> str:
        """What each probe depends on, which is not how many there are."""
        return str(joblib.hash((self.num_objects, self.num_features, self.table)))

    def draw(self, rng: np.random.Generator) -> Floats:
        """One probe, (N, M)."""
        if self.table is not None:
            # The Bayesian bootstrap (Rubin, 1981) drops no feature, so the rank stays the same.
            return self.table * np.sqrt(rng.exponential(size=self.num_features))
        points = rng.standard_normal((self.num_objects, _DIMENSIONS))
        root = np.linalg.cholesky(np.exp(-_DECAY * squareform(pdist(points))))
        return root @ rng.standard_normal((self.num_objects, self.num_features))


def table_like(probe: Floats, covariance: Floats, rng: np.random.Generator) -> Floats:
    """A table of the `probe`'s size and units, with exactly the shape of this covariance.

    Most of the learner's shrinkage is undone first, or it would build up over generations.
    """
    variances, axes = np.linalg.eigh(covariance / covariance.diagonal().mean())
    if _MOST_NOISE < variances[0] < 1:
        variances = 1 + (variances - 1) * (1 - _MOST_NOISE) / (1 - variances[0])
    rank = min(probe.shape)
    directions = np.linalg.qr(rng.standard_normal((probe.shape[1], rank)))[0]
    table = (axes * np.sqrt(variances.clip(0)))[:, -rank:] @ directions.T
    return table * np.linalg.norm(probe) / np.linalg.norm(table)


def random_rotation(size: int, rng: np.random.Generator) -> Floats:
    """An orthogonal matrix, uniform among those that leave a constant vector as it is.

    Subtracting a mean, or expecting all objects to be alike, says nothing about which objects go
    together. Both commute with these rotations, and not with others.
    """
    contrasts = helmert(size)
    return 1 / size + contrasts.T @ ortho_group.rvs(size - 1, random_state=rng) @ contrasts
