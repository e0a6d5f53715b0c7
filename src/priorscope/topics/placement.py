"""Placing unseen documents in a fitted tree, and predicting half of each from its other half."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logsumexp, softmax

from priorscope.arrays import Flags, Floats, Integers
from priorscope.numerics.jit import kernel
from priorscope.results import freeze_arrays

_STEPS_PER_CALL = 20_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Placement:
    """Where D documents go in a tree of L levels that was fitted without them.

    Attributes
    ----------
    paths : ndarray, (D, L)
        The likeliest existing ones.
    probability : ndarray, (D,)
        Each path's share among those.
    novelty : ndarray, (D,)
        The probability that the document would rather start a branch of its own.
    level_shares : ndarray, (D, L)
    copied : ndarray, (D,)
        Which were left out of the likelihood, as copies of training documents.
    log_likelihood, baseline : float
        Nats per held-out token: under the tree, and from the corpus's word frequencies alone.
    """

    documents: tuple[str, ...]
    paths: Integers  # (D, L)
    probability: Floats  # (D,)
    novelty: Floats  # (D,)
    level_shares: Floats  # (D, L)
    held_out_tokens: Integers  # (D,)
    log_likelihoods: Floats  # (D,) log p(held-out half | other half)
    baselines: Floats  # (D,) the same, from the corpus's word frequencies alone
    copied: Flags  # (D,)

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @property
    def log_likelihood(self) -> float:
        """Nats per held-out token; NaN if no document has a known word."""
        return self._per_token(self.log_likelihoods)

    @property
    def baseline(self) -> float:
        return self._per_token(self.baselines)

    def without_scoring(self, copied: Flags) -> Self:
        """With the `copied` documents still placed, but left out of the likelihood."""
        return replace(
            self,
            held_out_tokens=self.held_out_tokens * ~copied,
            log_likelihoods=self.log_likelihoods * ~copied,
            baselines=self.baselines * ~copied,
            copied=copied,
        )

    def to_frame(self) -> pd.DataFrame:
        frame = path_frame(self.documents, self.paths)
        frame = frame.assign(probability=self.probability, novelty=self.novelty)
        return frame.assign(copied=self.copied) if self.copied.any() else frame

    def _per_token(self, values: Floats) -> float:
        return float(values.sum() / (self.held_out_tokens.sum() or np.nan))


def path_frame(documents: tuple[str, ...], paths: Integers) -> pd.DataFrame:
    columns = [f"level {level}" for level in range(paths.shape[1])]
    return pd.DataFrame(paths, pd.Index(documents, name="document"), columns)


def place(
    counts: sparse.csr_array,
    documents: tuple[str, ...],
    *,
    paths: Integers,
    word_counts: Floats,
    eta: Floats,
    alpha: Floats,
    gamma: float,
) -> Placement:
    """Score (D, V) `counts` on every route through the tree of `paths` and (K, V) `word_counts`.

    Document completion (Wallach et al., 2009): log p(all tokens) − log p(a random half), each
    summed over routes. A document's result does not depend on the others placed with it.
    """
    routes, log_priors = list_routes(paths, gamma)
    existing = (routes >= 0).all(axis=1)
    # Node −1, a new one, is the empty row at the end.
    word_counts = np.vstack([word_counts, np.zeros(counts.shape[1])])
    totals, frequencies = word_counts.sum(axis=1), word_counts.sum(axis=0) + 0.5
    log_frequencies = np.log(frequencies / frequencies.sum())
    counts, rows = counts.sorted_indices(), []
    for start, end in zip(counts.indptr[:-1], counts.indptr[1:], strict=True):
        words = counts.indices[start:end]
        tokens = np.repeat(np.arange(len(words)), counts.data[start:end])
        np.random.default_rng(0).shuffle(tokens)
        seen = np.ascontiguousarray(word_counts[:, words])
        batches = np.array_split(routes, len(routes) * len(tokens) // _STEPS_PER_CALL + 1)
        fits = np.vstack(
            [_follow(tokens, batch, seen, totals, counts.shape[1], eta, alpha) for batch in batches]
        )
        half, whole = fits[:, 0] + log_priors, fits[:, 1] + log_priors
        chances = softmax(np.where(existing, whole, -np.inf))
        best, held_out = chances.argmax(), words[tokens[len(tokens) // 2 :]]
        rows.append(
            {
                "paths": routes[best],
                "probability": chances[best],
                "novelty": softmax(whole)[~existing].sum(),
                "level_shares": fits[best, 2:],
                "held_out_tokens": len(held_out),
                "log_likelihoods": logsumexp(whole) - logsumexp(half),
                "baselines": log_frequencies[held_out].sum(),
            }
        )
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    return Placement(documents=documents, copied=np.zeros(len(rows), bool), **columns)


def list_routes(paths: Integers, gamma: float) -> tuple[Integers, Floats]:
    """Every path that one more document could take, with −1 for a new node, and its log prior.

    Route k follows the tree as far as node k.
    """
    sizes, depth = np.bincount(paths.ravel()), paths.shape[1]
    routes, log_priors = np.full((len(sizes), depth), -1), np.zeros(len(sizes))
    reach = np.zeros(len(paths))
    for level, nodes in enumerate(paths.T):
        if level:
            reach += np.log(sizes[nodes] / (sizes[paths[:, level - 1]] + gamma))
        routes[nodes, : level + 1] = paths[:, : level + 1]
        log_priors[nodes] = reach + (level < depth - 1) * np.log(gamma / (sizes[nodes] + gamma))
    return routes, log_priors


@kernel
def _follow(
    tokens: Integers,
    routes: Integers,
    seen: Floats,
    totals: Floats,
    num_words: int,
    eta: Floats,
    alpha: Floats,
) -> Floats:
    """For each route: log p(first half), log p(all tokens), and the L level shares.

    Each token is predicted from those before it, then shared among the levels by its posterior.
    Every prediction sums to one over the vocabulary, so the likelihood is never flattered.
    """
    depth, prior_mass = len(eta), alpha.sum()
    fits, weights = np.zeros((len(routes), 2 + depth)), np.empty(depth)
    for index, route in enumerate(routes):
        own, usage = np.zeros((seen.shape[1], depth)), np.zeros(depth)
        for place, word in enumerate(tokens):
            total = 0.0
            for level, node in enumerate(route):
                weights[level] = (
                    (usage[level] + alpha[level])
                    * (seen[node, word] + own[word, level] + eta[level])
                    / (totals[node] + usage[level] + num_words * eta[level])
                )
                total += weights[level]
            for level in range(depth):
                own[word, level] += weights[level] / total
                usage[level] += weights[level] / total
            fits[index, 1] += math.log(total / (place + prior_mass))
            if place < len(tokens) // 2:
                fits[index, 0] = fits[index, 1]
        for level in range(depth):
            fits[index, 2 + level] = (usage[level] + alpha[level]) / (len(tokens) + prior_mass)
    return fits
