"""Sampling from the nested Chinese restaurant process and from hierarchical LDA."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError, require_count, require_positive
from priorscope.numerics.restaurant import draw_seating
from priorscope.tasks.seeds import task_rng
from priorscope.topics.model import MAX_DEPTH, per_level
from priorscope.topics.tree import number_nodes

MAX_DOCUMENTS = 10_000_000
MAX_CELLS = 200_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class PlantedCorpus:
    """Documents, and the tree that they came from.

    Attributes
    ----------
    counts : ndarray, (documents, words)
    paths, level_shares : ndarray, (documents, levels)
    topics : ndarray, (nodes, words)
    """

    counts: Integers  # (D, V)
    paths: Integers  # (D, L) node ids, from the root down
    topics: Floats  # (K, V) each node's distribution over words
    level_shares: Floats  # (D, L)


def sample_paths(documents: int, *, depth: int = 3, gamma: float = 1.0, seed: int = 0) -> Integers:
    """(documents, depth) node ids from the nested Chinese restaurant process.

    At each node, a document goes on to a child in proportion to the earlier documents that did, or
    to a new child in proportion to `gamma` (Blei, Griffiths, Jordan and Tenenbaum, 2003).

    Parameters
    ----------
    documents, depth : int
    gamma : float
    seed : int

    Returns
    -------
    ndarray of int, (documents, depth)
    """
    documents = require_count("documents", documents, 1, MAX_DOCUMENTS)
    labels = np.zeros((documents, require_count("depth", depth, 1, MAX_DEPTH)), np.int64)
    gamma, rng = require_positive("gamma", gamma), task_rng(seed, "paths")
    restaurants = [np.arange(documents)]
    for level in range(1, depth):
        tables = []
        for customers in restaurants:
            labels[customers, level] = seats = draw_seating(len(customers), gamma, rng)
            by_table = customers[np.argsort(seats, kind="stable")]
            tables += np.split(by_table, np.bincount(seats).cumsum()[:-1])
        restaurants = tables
    return number_nodes(labels)


def sample_corpus(
    documents: int = 100,
    *,
    length: int = 1000,
    words: int = 100,
    depth: int = 3,
    gamma: float = 1.0,
    eta: ArrayLike = 0.1,
    alpha: ArrayLike = 10.0,
    seed: int = 0,
) -> PlantedCorpus:
    """Draw documents of `length` tokens, over a vocabulary of `words`, from hierarchical LDA.

    Each node has a topic β ~ Dirichlet(η of its level). Each document has a path and level shares
    θ ~ Dirichlet(α), and draws its tokens from Σ_l θ_l β_{path[l]}.

    Parameters
    ----------
    documents, length, words, depth : int
    gamma : float
        The concentration of the nested Chinese restaurant process.
    eta, alpha : float or array, (depth,)
    seed : int

    Returns
    -------
    PlantedCorpus
    """
    length, words = require_count("length", length, 0, 2**31), require_count("words", words)
    paths = sample_paths(documents, depth=depth, gamma=gamma, seed=seed)
    if paths.size * words > MAX_CELLS:
        raise InputError(f"documents × words × depth must be at most {MAX_CELLS:,}.")
    rng = task_rng(seed, "corpus")
    sizes = [len(np.unique(nodes)) for nodes in paths.T]
    etas = per_level("eta", eta, depth)
    topics = np.vstack(
        [rng.dirichlet(np.full(words, e), size) for e, size in zip(etas, sizes, strict=True)]
    )
    shares = rng.dirichlet(per_level("alpha", alpha, depth), documents)
    counts = rng.multinomial(length, np.einsum("dl,dlv->dv", shares, topics[paths]))
    return PlantedCorpus(counts=counts, paths=paths, topics=topics, level_shares=shares)
