"""Ask what a learner of your own assumes, beside a network and a control of known bias."""

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path

import priorscope as ps


def spanning_tree(values, rng):
    """Keep the strongest correlations that form a tree, and multiply along its paths."""
    lengths = -np.log(np.corrcoef(values).clip(0.01, 0.999))
    return np.exp(-shortest_path(minimum_spanning_tree(lengths), directed=False))


print(ps.measure_bias([spanning_tree, "linear", "control-circle"], jobs=1))
