"""Learners whose bias is known by construction, for checking a measure and for comparison."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import cophenet, cut_tree, linkage
from scipy.spatial.distance import pdist, squareform

from priorscope.arrays import Floats
from priorscope.covariance.scatter import Scatter
from priorscope.errors import require_count, require_positive

# Each object's own variance, as a share of the mean, where a control has no other.
_NOISE = 0.1


def sample(values: Floats, rng: np.random.Generator) -> Floats:
    """XXᵀ/M, which assumes nothing."""
    return Scatter.of_features(values).raw_covariance()


def shrinkage(values: Floats, rng: np.random.Generator, share: float = 0.2) -> Floats:
    """The sample covariance, mixed with a multiple of the identity."""
    share = require_positive("share", share, below=1)
    covariance = sample(values, rng)
    return (1 - share) * covariance + share * covariance.diagonal().mean() * np.eye(len(values))


def low_rank(values: Floats, rng: np.random.Generator, rank: int = 2) -> Floats:
    """The leading principal components, plus noise with the mean variance of the rest."""
    variances, axes = np.linalg.eigh(sample(values, rng))
    rest = slice(len(values) - require_count("rank", rank, 1, len(values) - 1))
    variances[rest] = variances[rest].mean()
    return (axes * variances) @ axes.T


def noisy(values: Floats, rng: np.random.Generator) -> Floats:
    """A Wishart draw around the shrunk covariance: never the same twice, and unstructured."""
    size = len(values)
    draws = np.linalg.cholesky(shrinkage(values, rng)) @ rng.standard_normal((size, 4 * size))
    return draws @ draws.T / (4 * size)


def partition(values: Floats, rng: np.random.Generator, clusters: int = 3) -> Floats:
    """Ward's clusters, as constant blocks."""
    count = require_count("clusters", clusters, 2, len(values))
    labels = cut_tree(linkage(_coordinates(values, rng), "ward"), count)
    return _scaled(1.0 + (labels == labels.T), values)


def tree(values: Floats, rng: np.random.Generator) -> Floats:
    """Average linkage, as an ultrametric covariance."""
    heights = squareform(cophenet(linkage(pdist(_coordinates(values, rng)), "average")))
    return _scaled(np.exp(-heights / heights.mean()), values)


def line(values: Floats, rng: np.random.Generator) -> Floats:
    """The objects evenly spaced on a line, in the order of their first principal component."""
    ranks = _coordinates(values, rng)[:, 0].argsort().argsort()
    return _scaled(_bell(np.abs(ranks[:, None] - ranks) / len(ranks)), values)


def circle(values: Floats, rng: np.random.Generator) -> Floats:
    """The objects evenly spaced on a circle, by their angle in the first two components."""
    ranks = np.arctan2(*_coordinates(values, rng)[:, :2].T).argsort().argsort()
    chords = np.sin(np.pi * (ranks[:, None] - ranks) / len(ranks)) / 2
    return _scaled(_bell(chords), values)


def graphical_lasso(values: Floats, rng: np.random.Generator, penalty: float = 0.1) -> Floats:
    """A sparse precision (Friedman, Hastie and Tibshirani, 2008): structure, but of no form."""
    from sklearn import covariance, exceptions

    # The solver fails on a singular covariance.
    start = shrinkage(values, rng, share=0.05)
    unit = start.diagonal().mean()
    with warnings.catch_warnings(action="ignore", category=exceptions.ConvergenceWarning):
        found = covariance.graphical_lasso(start / unit, require_positive("penalty", penalty))
    return unit * found[0]


def bayes_partition(values: Floats, rng: np.random.Generator) -> Floats:
    return _posterior_mean("partition", values, rng)


def bayes_chain(values: Floats, rng: np.random.Generator) -> Floats:
    return _posterior_mean("chain", values, rng)


def bayes_ring(values: Floats, rng: np.random.Generator) -> Floats:
    return _posterior_mean("ring", values, rng)


def bayes_tree(values: Floats, rng: np.random.Generator) -> Floats:
    return _posterior_mean("tree", values, rng)


class Control(NamedTuple):
    """A learner, with the verdict that it should get."""

    function: Callable[..., Floats]
    structured: bool
    form: str | None = None


CONTROLS = {
    "control-sample": Control(sample, False),
    "control-shrinkage": Control(shrinkage, False),
    "control-low-rank": Control(low_rank, False),
    "control-noisy": Control(noisy, False),
    "control-partition": Control(partition, True, "partition"),
    "control-line": Control(line, True, "chain"),
    "control-circle": Control(circle, True, "ring"),
    "control-tree": Control(tree, True, "tree"),
    "control-graphical-lasso": Control(graphical_lasso, True),
    "control-bayes-partition": Control(bayes_partition, True, "partition"),
    "control-bayes-chain": Control(bayes_chain, True, "chain"),
    "control-bayes-ring": Control(bayes_ring, True, "ring"),
    "control-bayes-tree": Control(bayes_tree, True, "tree"),
}


def _posterior_mean(form: str, values: Floats, rng: np.random.Generator) -> Floats:
    """What an ideal Bayesian expects, whose prior puts the objects at random places in a form."""
    # Imported late, as it brings every prior and its searches with it.
    from priorscope.priors.places import PlacePrior

    return PlacePrior(form).estimate(Scatter.of_features(values), rng)


def _coordinates(values: Floats, rng: np.random.Generator) -> Floats:
    """The objects' principal components, (N, N), largest first."""
    centring = np.eye(len(values)) - 1 / len(values)
    variances, axes = np.linalg.eigh(centring @ sample(values, rng) @ centring)
    return (axes * np.sqrt(variances.clip(0)))[:, ::-1]


def _bell(distances: Floats) -> Floats:
    return np.exp(-((distances / 0.3) ** 2))


def _scaled(similarity: Floats, values: Floats) -> Floats:
    """With some noise, and the data's mean variance."""
    covariance = (1 - _NOISE) * similarity / similarity[0, 0] + _NOISE * np.eye(len(values))
    return covariance * float(np.nanmean(values**2))
