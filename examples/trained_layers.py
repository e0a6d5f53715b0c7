"""Follow a model's prior through its layers, here from clusters to a chain."""

import numpy as np

import priorscope as ps

rng = np.random.default_rng(0)
clusters = rng.normal(size=(3, 300)).repeat(3, axis=0) + 0.4 * rng.normal(size=(9, 300))
chain = rng.normal(size=(9, 300)).cumsum(axis=0) / 2 + 0.4 * rng.normal(size=(9, 300))
layers = {"early": clusters, "middle": (clusters + chain) / 2, "late": chain}

print(ps.measure_layers(layers, name="a made-up network", effort="quick", jobs=1))
