"""Identical objects, which must be fitted as one: their lengths would shrink without bound."""

import numpy as np

from priorscope.arrays import Integers
from priorscope.covariance.scatter import Scatter


def merge_duplicates(data: Scatter) -> tuple[Scatter, Integers]:
    """The data of the distinct objects, and each object's row among them.

    Objects are identical if they have the same cells, and the same values in them.
    """
    sums, shared = np.zeros((2, data.num_objects, data.num_objects))
    for block in data.blocks:
        cells = np.ix_(block.rows, block.rows)
        sums[cells] += block.scatter
        shared[cells] += block.count
    own = sums.diagonal() + sums.diagonal()[:, None]
    same_cells = shared.diagonal() + shared.diagonal()[:, None] == 2 * shared
    first = (same_cells & (own - 2 * sums <= 1e-12 * own.max())).argmax(axis=1)
    kept, rows = np.unique(first, return_inverse=True)
    return data if len(kept) == data.num_objects else data.restricted(kept), rows
