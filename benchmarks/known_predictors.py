"""Predictors whose bias is known. Each case is drawn afresh from its generator.

A case gives a learner, its objects, and any keywords for `implied_prior`.
"""

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.special import expit
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor


def line(rng, size):
    return rng.permutation(rng.uniform(0.7, 1.3, (size, 1)).cumsum(axis=0))


def circle(rng, size):
    angles = rng.uniform(0.7, 1.3, size).cumsum()
    angles = rng.permutation(2 * np.pi * angles / angles[-1])
    return np.column_stack([np.cos(angles), np.sin(angles)])


def plane(rng, size):
    """No two points are very close, so that no groups are planted."""
    points = rng.uniform(size=(1, 2))
    while len(points) < size:
        point = rng.uniform(size=2)
        if np.linalg.norm(points - point, axis=1).min() > 0.6 / np.sqrt(size):
            points = np.vstack([points, point])
    return points


def tree_covariance(rng, size):
    covariance = np.eye(size)

    def split(members, correlation):
        if len(members) > 1:
            cut = max(1, round(len(members) * rng.uniform(0.35, 0.65)))
            left, right = members[:cut], members[cut:]
            covariance[np.ix_(left, right)] = covariance[np.ix_(right, left)] = correlation
            for part in left, right:
                split(part, 1 - (1 - correlation) * rng.uniform(0.5, 0.7))

    split(rng.permutation(size), 0.1)
    return covariance


def block_covariance(rng, size):
    group = rng.permutation(size) % rng.integers(2, 5)
    return 0.1 + 0.7 * (group[:, None] == group) + 0.2 * np.eye(size)


def decaying(points):
    distances = pdist(points)
    return np.exp(-squareform(1.2 * distances / distances.mean()))


def gaussian_process(covariance, noise=0.0, link=None, yes_or_no=False):
    """It answers with the posterior mean, plus noise, through any `link`."""

    def predict(shown, rng):
        seen, values = [int(name) for name in shown], np.array([*shown.values()])
        values = 2 * values - 1 if yes_or_no else values
        weights = np.linalg.solve(covariance[np.ix_(seen, seen)] + 0.05 * np.eye(len(seen)), values)
        means = covariance[:, seen] @ weights + noise * rng.normal(size=len(covariance))
        return link(means) if link else means

    return _of_function(predict, len(covariance), yes_or_no)


def _of_function(predict, size, yes_or_no=False):
    return predict, [str(number) for number in range(size)], {"yes_or_no": yes_or_no}


def _same_for_all(summary):
    def draw(rng, size):
        return _of_function(lambda shown: np.full(size, summary([*shown.values()])), size)

    return draw


def _rating(means):
    return (1 + 6 * expit(3 * means)).round()


def _favourites(rng, size):
    """It trusts some objects more, and expects more of some, but links no pair."""
    trust, liking = rng.lognormal(0, 0.5, size), rng.normal(0, 0.5, size)

    def predict(shown, rng):
        weights = trust[[int(name) for name in shown]]
        mean = weights @ [*shown.values()] / (1 + weights.sum())
        return _rating(mean + liking + 0.2 * rng.normal(size=size))

    return _of_function(predict, size, yes_or_no=True)


STRUCTURED = {
    "process on a tree": (lambda rng, n: gaussian_process(tree_covariance(rng, n)), {"tree"}),
    "noisy tree": (lambda rng, n: gaussian_process(tree_covariance(rng, n), 0.4), {"tree"}),
    "noisy blocks": (lambda rng, n: gaussian_process(block_covariance(rng, n), 0.4), {"partition"}),
    "noisy plane": (lambda rng, n: gaussian_process(decaying(plane(rng, n)), 0.2), {"plane"}),
    "neighbour on a line": (lambda rng, n: (KNeighborsRegressor(1), line(rng, n), {}), {"chain"}),
    "neighbour on a circle": (
        lambda rng, n: (KNeighborsRegressor(1), circle(rng, n), {}),
        {"ring"},
    ),
    "decision tree on a line": (
        lambda rng, n: (DecisionTreeRegressor(), line(rng, n), {}),
        {"chain"},
    ),
    "support vectors on a circle": (lambda rng, n: (SVR(), circle(rng, n), {}), {"ring"}),
    "classifier on a circle": (
        lambda rng, n: (KNeighborsClassifier(1), circle(rng, n), {}),
        {"ring"},
    ),
    "ratings from a tree": (
        lambda rng, n: gaussian_process(tree_covariance(rng, n), 0.2, _rating, True),
        {"tree"},
    ),
    "yes or no from blocks": (
        lambda rng, n: gaussian_process(block_covariance(rng, n), 0.4, lambda z: z > 0, True),
        {"partition"},
    ),
    "ratings from a chain": (
        lambda rng, n: gaussian_process(decaying(line(rng, n)), 0.2, _rating, True),
        {"chain"},
    ),
}
UNSTRUCTURED = {
    "the mean": _same_for_all(np.mean),
    "the maximum": _same_for_all(np.max),
    "ridge on one-hot inputs": lambda rng, n: (Ridge(), np.eye(n), {}),
    "random answers": lambda rng, n: _of_function(lambda shown, rng: rng.normal(size=n), n),
    "favourite objects": _favourites,
}
