"""Learners of known bias that are no controls of the package: most have random starts."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.optimize import linear_sum_assignment, minimize
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.mixture import BayesianGaussianMixture
from sklearn.tree import ExtraTreeRegressor

from priorscope.forms.tours import short_cycle
from priorscope.learners import controls


def state(rng):
    return int(rng.integers(2**31))


def blocks(labels):
    return (labels[:, None] == labels) + 0.2 * np.eye(len(labels))


def kernel(points, metric="euclidean"):
    distances = pdist(points, metric)
    return np.exp(-squareform(distances / distances.mean())) + 0.1 * np.eye(len(points))


def components(x, count):
    left, widths, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    return (left * widths)[:, :count]


def clusters(x, rng, count):
    return KMeans(count, init="random", n_init=1, random_state=state(rng)).fit_predict(x)


def k_means(x, rng):
    return blocks(clusters(x, rng, 4))


def dirichlet_process(x, rng):
    settings = {"covariance_type": "spherical", "init_params": "random_from_data"}
    mixture = BayesianGaussianMixture(n_components=8, random_state=state(rng), **settings)
    return blocks(mixture.fit_predict(x))


def decision_tree(x, rng):
    tree = ExtraTreeRegressor(max_leaf_nodes=4, max_features=3, random_state=state(rng))
    return blocks(tree.fit(x, x).apply(x))


def random_partition(x, rng):
    return blocks(rng.integers(4, size=len(x)))


def bisecting_k_means(x, rng):
    covariance = np.full((len(x), len(x)), 0.25)
    if len(x) == 1:
        return covariance
    labels = clusters(x, rng, 2) if len(x) > 2 else np.arange(2)
    for side in (labels == 0, labels == 1):
        covariance[np.ix_(side, side)] += bisecting_k_means(x[side], rng)
    return covariance


def scaling(x, rng, dimensions):
    """Metric scaling by the Guttman transform, from a random start."""
    targets, points = squareform(pdist(x)), rng.normal(size=(len(x), dimensions))
    for _ in range(60):
        ratios = targets / (squareform(pdist(points)) + np.eye(len(x)))
        points = (np.diag(ratios.sum(axis=1)) - ratios) @ points / len(x)
    return kernel(points)


def scaled_line(x, rng):
    return scaling(x, rng, 1)


def scaled_plane(x, rng):
    return scaling(x, rng, 2)


def short_tour(x, rng):
    ranks = np.argsort(short_cycle(squareform(pdist(x)), rng))
    steps = np.abs(ranks[:, None] - ranks)
    return 0.7 ** np.minimum(steps, len(x) - steps)


def latent_plane(x, rng):
    """A Gaussian-process latent variable model."""
    moments = x @ x.T / np.mean(x**2) / x.shape[1]

    def smooth(points):
        return 0.7 * np.exp(-squareform(pdist(points, "sqeuclidean")) / 2)

    def loss(flat):
        points = flat.reshape(-1, 2)
        precision = np.linalg.inv(smooth(points) + 0.3 * np.eye(len(x)))
        slopes = (precision - precision @ moments @ precision) * smooth(points)
        gradient = 2 * (slopes - np.diag(slopes.sum(axis=1))) @ points
        return np.vdot(precision, moments) - np.linalg.slogdet(precision)[1], gradient.ravel()

    start = rng.normal(0, 0.3, 2 * len(x))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 50})
    return smooth(found.x.reshape(-1, 2)) + 0.3 * np.eye(len(x))


def grid(x, rng):
    """Each object in a cell of its own, as near as may be to a random projection."""
    side = int(np.ceil(np.sqrt(len(x))))
    cells = np.array([*np.ndindex(side, side)]) - (side - 1) / 2
    projection = x @ rng.normal(size=(x.shape[1], 2))
    return kernel(cells[linear_sum_assignment(-projection @ cells.T)[1]], "cityblock")


def resampled(x, rng):
    return (x[:, rng.integers(x.shape[1], size=x.shape[1])] for _ in range(10))


def bagged_partition(x, rng):
    return np.mean(
        [blocks(cut_tree(linkage(own, "ward"), 3)[:, 0]) for own in resampled(x, rng)], 0
    )


def bagged_tree(x, rng):
    return np.mean([controls.tree(own, rng) for own in resampled(x, rng)], axis=0)


def five_components(x, rng):
    return kernel(components(x, 5))


def cubed_correlations(x, rng):
    return np.corrcoef(x) ** 3


def erratic(x, rng):
    """A random rank, and random shrinkage."""
    low_rank = controls.low_rank(x, rng, rank=int(rng.integers(1, 6)))
    return low_rank + rng.exponential() * controls.noisy(x, rng)


# Each with whether it is structured, and its form.
OTHERS = {
    own.__name__.replace("_", " "): controls.Control(own, structured, form)
    for structured, form, learners in [
        (True, "partition", [k_means, dirichlet_process, decision_tree, random_partition]),
        (True, "tree", [bisecting_k_means]),
        (True, "chain", [scaled_line]),
        (True, "ring", [short_tour]),
        (True, "plane", [scaled_plane, latent_plane]),
        (True, "grid", [grid]),
        (True, "partition", [bagged_partition]),
        (True, "tree", [bagged_tree]),
        (True, None, [five_components, cubed_correlations]),
        (False, None, [erratic]),
    ]
    for own in learners
}
