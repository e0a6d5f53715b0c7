"""Measure the prior of a scikit-learn covariance estimator.

Run this file, or: priorscope compare animals.csv --learner examples/sklearn_learner.py:ledoit_wolf
"""

import numpy as np
from sklearn.covariance import LedoitWolf


def ledoit_wolf(X, rng):
    """X is objects by features. The covariance is over objects, so each feature is a sample."""
    return LedoitWolf(assume_centered=True).fit(np.nan_to_num(X).T).covariance_


if __name__ == "__main__":
    import priorscope as ps

    # Each object is the one before it plus noise: a chain.
    chain = np.random.default_rng(0).normal(size=(6, 60)).cumsum(axis=0)
    print(ps.compare(chain, learner=ledoit_wolf, jobs=1))
