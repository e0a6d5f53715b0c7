"""Set a network, and a learner of your own, against three priors on the bundled table."""

import numpy as np

import priorscope as ps


def shrinkage(values, rng):
    """Halfway between the sample covariance and unrelated objects."""
    sample = values @ values.T / values.shape[1]
    return (sample + sample.diagonal().mean() * np.eye(len(sample))) / 2


result = ps.compare(
    ps.example_objects(),
    learner=["linear", shrinkage],
    priors=["wishart", "tree", "erdos-renyi-0.1"],
    effort="quick",
    jobs=1,
)
print(result)
