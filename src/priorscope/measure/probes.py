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

# Points in this many dimensions are alike in graded ways, and have none of the forms.
_DIMENSIONS = 4
_DECAY = 0.35


@dataclass(frozen=True, kw_only=True, eq=False)
class Probes:
    """`count` tables of objects by features: generated, or resampled from a complete `table`."""

    num_objects: int
    num_features: int
    count: int = NUM_PROBES
    table: Floats | None = None

    def __post_init__(self) -> None:
        require_count("probes", self.count, 6, 10_000)

    @classmethod
    def of_table(cls, values: Floats, count: int = NUM_PROBES) -> "Probes":
        """From a standardised table. A gap can't be rotated, so it gets the table's mean, zero."""
        rows, columns = values.shape
        return cls(num_objects=rows, num_features=columns, count=count, table=np.nan_to_num(values))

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


def random_rotation(size: int, rng: np.random.Generator) -> Floats:
    """An orthogonal matrix, uniform among those that leave a constant vector as it is.

    Subtracting a mean, or expecting all objects to be alike, says nothing about which objects go
    together. Both commute with these rotations, and not with others.
    """
    contrasts = helmert(size)
    return 1 / size + contrasts.T @ ortho_group.rvs(size - 1, random_state=rng) @ contrasts
