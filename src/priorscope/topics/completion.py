"""The loss that judges a tree: predicting a document's words from the other half of the vocabulary.

Topics make different words go together. Bursts of one word don't, and nor does a document's
length, so neither can lower this loss.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from priorscope.arrays import Floats, Integers
from priorscope.topics.tree import membership

_LOG_STRENGTHS = (0.0, 16.0)
_DOCUMENTS_AT_ONCE = 10_000


def completion_losses(
    training: sparse.csr_array, paths: Integers, held_out: sparse.csr_array
) -> Floats:
    """(L, held-out documents) nats a token, with the training documents' tree cut at each level."""
    by_frequency = np.argsort(training.sum(axis=0), kind="stable")
    halves = by_frequency[::2], by_frequency[1::2]
    losses = np.zeros((paths.shape[1], held_out.shape[0]))
    if training.shape[1] < 2:
        return losses
    levels = _node_frequencies(_discounted(training), paths)
    overall = levels[0][0]
    for loss, (own, sizes) in zip(losses, levels, strict=True):
        # With the same mean frequencies as the root, a tree can't gain just by smoothing better.
        frequencies = own * overall / np.average(own, axis=0, weights=sizes)
        for given, hidden in (halves, halves[::-1]):
            evidence = _discounted(held_out[:, given]) @ np.log(_within(frequencies, given)).T
            posterior = softmax(evidence + np.log(sizes), axis=1)
            loss += _log_loss(held_out[:, hidden], posterior, _within(frequencies, hidden))
    return losses / np.maximum(held_out.sum(axis=1), 1)


def likeliest_leaves(
    training: sparse.csr_array, paths: Integers, others: sparse.csr_array
) -> Integers:
    """For each of the `others`, a leaf of the training documents' tree, numbered from 0."""
    frequencies, sizes = _node_frequencies(_discounted(training), paths)[-1]
    logs = np.ascontiguousarray(np.log(frequencies).T)
    starts = range(0, others.shape[0], _DOCUMENTS_AT_ONCE)
    batches = (_discounted(others[start : start + _DOCUMENTS_AT_ONCE]) for start in starts)
    return np.concatenate([(own @ logs + np.log(sizes)).argmax(axis=1) for own in batches])


def _discounted(counts: sparse.csr_array) -> sparse.csr_array:
    """Each row scaled to its number of different words, since repeats may come in bursts."""
    scales = counts.sign().sum(axis=1) / np.maximum(counts.sum(axis=1), 1)
    return sparse.csr_array(sparse.diags_array(scales) @ counts)


def _node_frequencies(counts: sparse.csr_array, paths: Integers) -> list[tuple[Floats, Integers]]:
    """For each level: its nodes' word frequencies, each shrunk to its parent's, and their sizes."""
    cells, lengths = counts.tocoo(), counts.sum(axis=1)
    rows, words = cells.coords
    frequencies = np.full((1, counts.shape[1]), 1 / counts.shape[1])
    # The probability of each cell's word at the level above, if its document is left out.
    above = frequencies[0, words]
    parent_of = np.zeros(len(paths), np.int64)
    levels: list[tuple[Floats, Integers]] = []
    for nodes in paths.T:
        _, first, node_of, sizes = np.unique(nodes, True, True, True)
        sums = (membership(node_of).T @ counts).toarray()
        totals = sums.sum(axis=1)
        others = np.maximum(sums[node_of[rows], words] - cells.data, 0)
        other_totals = (totals[node_of] - lengths)[rows]
        strengths, parents = np.empty(len(frequencies)), parent_of[rows]
        for parent in range(len(strengths)):
            own = parents == parent
            strengths[parent] = _best_strength(
                cells.data[own], others[own], other_totals[own], above[own]
            )
        above = (others + strengths[parents] * above) / (other_totals + strengths[parents])
        smoothed = sums + (strengths[:, None] * frequencies)[parent_of[first]]
        frequencies, parent_of = smoothed / smoothed.sum(axis=1, keepdims=True), node_of
        levels.append((frequencies, sizes))
    return levels


def _best_strength(counts: Floats, others: Floats, totals: Floats, above: Floats) -> float:
    """The parent's weight, in tokens, that best predicts each document from its node's others."""

    def loss(log_strength: float) -> float:
        strength = np.exp(log_strength)
        return -counts @ np.log((others + strength * above) / (totals + strength))

    return float(np.exp(minimize_scalar(loss, bounds=_LOG_STRENGTHS, options={"xatol": 0.05}).x))


def _within(frequencies: Floats, words: Integers) -> Floats:
    return frequencies[:, words] / frequencies[:, words].sum(axis=1, keepdims=True)


def _log_loss(counts: sparse.csr_array, posterior: Floats, frequencies: Floats) -> Floats:
    """(D,) −Σ_w n_dw log Σ_k posterior_dk frequencies_kw, without a dense (D, V) array."""
    cells = counts.tocoo()
    rows, words = cells.coords
    chances = sum(
        own[rows] * node[words] for own, node in zip(posterior.T, frequencies, strict=True)
    )
    return np.bincount(rows, -cells.data * np.log(chances), counts.shape[0]).astype(float)
