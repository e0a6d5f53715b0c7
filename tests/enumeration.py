"""The harness for sampler tests: list every state of a tiny case, and compare frequencies."""

from collections import Counter

import numpy as np
from scipy.special import softmax


def set_partitions(n):
    """Every partition of n items, each as a tuple of canonical labels."""
    partitions = [()]
    for _ in range(n):
        partitions = [(*p, label) for p in partitions for label in range(max(p, default=-1) + 2)]
    return partitions


def canonical(labels):
    """The labels renumbered from 0 in order of first appearance, as a tuple."""
    seen = {}
    labels = labels.tolist() if isinstance(labels, np.ndarray) else labels
    return tuple(seen.setdefault(label, len(seen)) for label in labels)


def total_variation(samples, exact_log_probabilities):
    """The distance of hashable samples from {state: log probability, up to a constant}.

    A sampled state that is not listed has probability zero.
    """
    counts = Counter(samples)
    exact = softmax(list(exact_log_probabilities.values()))
    seen = np.array([counts[state] for state in exact_log_probabilities]) / counts.total()
    return float(np.abs(seen - exact).sum() + (1 - seen.sum())) / 2
