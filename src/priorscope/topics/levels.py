"""The Gibbs move that gives each token a level on its document's path."""

import math

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import kernel, subroutine
from priorscope.numerics.products import multiplied
from priorscope.topics.tree import Tree


@kernel
def redraw_levels(tree: Tree, documents: Integers, rng: np.random.Generator) -> float:
    """Draw each token's level l with weight (n_dl + α_l)(n_kw + η_l) / (n_k + V η_l).

    Returns −Σ log p(drawn level | everything else), an estimate of the levels' entropy from below.
    """
    words, token_levels, counts, totals = tree.words, tree.token_levels, tree.counts, tree.totals
    eta, alpha, depth, num_words = tree.eta, tree.alpha, len(tree.eta), len(tree.counts)
    weights, entropy, chance = np.empty(depth), 0.0, 1.0
    for document in documents:
        path, usage = tree.paths[document], tree.usage[document]
        for token in range(tree.starts[document], tree.ends[document]):
            row, old, total = counts[words[token]], token_levels[token], 0.0
            for level in range(depth):
                node, own = np.uint64(path[level]), level == old
                weights[level] = (
                    (usage[level] - own + alpha[level])
                    * (row[node] - own + eta[level])
                    / (totals[node] - own + num_words * eta[level])
                )
                total += weights[level]
            rest, new = rng.random() * total, 0
            for level in range(depth - 1):
                rest -= weights[level]
                new += rest >= 0.0
            if new != old:
                token_levels[token] = new
                usage[old] -= 1
                usage[new] += 1
                row[path[old]] -= 1
                row[path[new]] += 1
                totals[path[old]] -= 1
                totals[path[new]] += 1
            chance *= weights[new] / total
            if chance < 1e-200:
                entropy, chance = entropy - math.log(chance), 1.0
    return entropy - math.log(chance)


@kernel
def seat_tokens(tree: Tree, tokens: Integers, owners: Integers, uniforms: Floats) -> float:
    """Count tokens one by one, each at a level drawn given those before it.

    With no `uniforms`, they keep their levels. Returns the sum of the logs of the normalisers,
    which is the importance weight log p(words, levels) − log q(levels), up to a constant.
    """
    counts, totals, usage, paths = tree.counts, tree.totals, tree.usage, tree.paths
    eta, alpha, depth, num_words = tree.eta, tree.alpha, len(tree.eta), len(tree.counts)
    weights, log_weight, product = np.empty(depth), 0.0, 1.0
    for index in range(len(tokens)):
        token, document, total = tokens[index], owners[index], 0.0
        word = tree.words[token]
        for level in range(depth):
            node = paths[document, level]
            weights[level] = (
                (usage[document, level] + alpha[level])
                * (counts[word, node] + eta[level])
                / (totals[node] + num_words * eta[level])
            )
            total += weights[level]
        if len(uniforms):
            rest, new = uniforms[index] * total, 0
            for level in range(depth - 1):
                rest -= weights[level]
                new += rest >= 0.0
            tree.token_levels[token] = new
        level = tree.token_levels[token]
        usage[document, level] += 1
        counts[word, paths[document, level]] += 1
        totals[paths[document, level]] += 1
        log_weight, product = multiplied(log_weight, product, total)
    return log_weight + math.log(product)


@subroutine
def unseat_tokens(tree: Tree, tokens: Integers, owners: Integers) -> None:
    for index in range(len(tokens)):
        document, level = owners[index], tree.token_levels[tokens[index]]
        node = tree.paths[document, level]
        tree.usage[document, level] -= 1
        tree.counts[tree.words[tokens[index]], node] -= 1
        tree.totals[node] -= 1
