"""A Metropolis move that gives a document, or a subtree, a new path and new levels at once.

A long document's levels come to suit its path, and then no other path suits its levels. Here the
levels are drawn afresh by sequential allocation (Dahl, 2003), so paths compete on the words alone.
"""

import math

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import kernel, subroutine
from priorscope.topics.levels import seat_tokens, unseat_tokens
from priorscope.topics.seating import anchor_log_priors, attach, detach, draw, has_room, nodes_at
from priorscope.topics.tree import Tree

# So few tokens guide the proposal that it stays broad.
GUIDE_TOKENS = 24
# Larger groups are hardly ever accepted.
MAX_TOKENS = 20_000


@kernel
def transplant(
    tree: Tree, members: Integers, bounds: Integers, cut: int, rng: np.random.Generator
) -> int:
    """Propose another anchor for each group, with fresh levels. Returns as `regraft` does."""
    keep = np.empty(0)
    for index in range(len(bounds) - 1):
        if not has_room(tree):
            return index
        group = members[bounds[index] : bounds[index + 1]]
        tokens, owners = _shuffled_tokens(tree, group, rng)
        if len(tokens) == 0:
            continue
        unseat_tokens(tree, tokens, owners)
        old = detach(tree, group, cut)
        log_priors = anchor_log_priors(tree, len(group), cut)
        guide = _guide(tree, tokens[:GUIDE_TOKENS], cut, log_priors)
        new = draw(guide, rng.random())
        attach(tree, group, cut, old)
        log_ratio = -seat_tokens(tree, tokens, owners, keep)
        if new == old:
            continue

        old_levels, uniforms = np.empty(len(tokens), np.int8), np.empty(len(tokens))
        for place, token in enumerate(tokens):
            old_levels[place], uniforms[place] = tree.token_levels[token], rng.random()
        _move(tree, group, cut, new, tokens, owners)
        log_ratio += seat_tokens(tree, tokens, owners, uniforms)
        log_ratio += log_priors[new] - log_priors[old] + guide[old] - guide[new]
        if math.log(rng.random()) >= log_ratio:
            _move(tree, group, cut, old, tokens, owners)
            for place, token in enumerate(tokens):
                tree.token_levels[token] = old_levels[place]
            seat_tokens(tree, tokens, owners, keep)
    return len(bounds) - 1


@subroutine
def _move(
    tree: Tree, group: Integers, cut: int, anchor: int, tokens: Integers, owners: Integers
) -> None:
    unseat_tokens(tree, tokens, owners)
    detach(tree, group, cut)
    attach(tree, group, cut, anchor)


@subroutine
def _shuffled_tokens(
    tree: Tree, group: Integers, rng: np.random.Generator
) -> tuple[Integers, Integers]:
    """A group's tokens in random order, and the document of each; none if they are too many."""
    size = 0
    for document in group:
        size += tree.ends[document] - tree.starts[document]
    tokens, owners = np.empty(min(size, MAX_TOKENS), np.int64), np.empty(size, np.int64)
    done = 0
    if size <= MAX_TOKENS:
        for document in group:
            for token in range(tree.starts[document], tree.ends[document]):
                place = int(rng.random() * (done + 1))
                tokens[done], owners[done] = tokens[place], owners[place]
                tokens[place], owners[place] = token, document
                done += 1
    return tokens[:done], owners[:done]


@subroutine
def _guide(tree: Tree, tokens: Integers, cut: int, log_priors: Floats) -> Floats:
    """(K,) log weights of anchors: the prior, times the tokens' fit at the mean level shares."""
    num_words, slots = len(tree.counts), len(tree.sizes)
    # mixed[i, k] is token i's probability at anchor k, times V Σα. A new node's topic is uniform.
    mixed = np.full((slots, len(tokens)), tree.alpha.sum())
    guide = np.full(slots, -np.inf)
    for level in range(cut):
        alpha, eta = tree.alpha[level], tree.eta[level]
        for node in nodes_at(tree, level) if level else np.zeros(1, np.int64):
            above = max(tree.parents[node], 0)
            scale, product = alpha * num_words / (tree.totals[node] + num_words * eta), 1.0
            for place, token in enumerate(tokens):
                share = scale * (tree.counts[tree.words[token], node] + eta)
                mixed[node, place] = mixed[above, place] - alpha + share
                product *= mixed[node, place]
            guide[node] = log_priors[node] + math.log(product)
    return guide
