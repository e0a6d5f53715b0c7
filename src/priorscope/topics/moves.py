"""Every move as a pass over the whole tree, and the sweeps made of them.

Each leaves the posterior unchanged. Those that add nodes may return a wider tree in its place.
"""

from collections.abc import Callable

import numpy as np

from priorscope.topics.levels import redraw_levels
from priorscope.topics.paths import regraft
from priorscope.topics.split_merge import split_or_merge
from priorscope.topics.swap import swap_levels
from priorscope.topics.transplant import transplant
from priorscope.topics.tree import Tree, groups_at, with_room

# Compiled calls stay short, so that Ctrl-C is heard.
_GROUPS_PER_CALL = 256
_TOKENS_PER_CALL = 5_000_000
_SPLIT_MERGE_TRIES = 3


def level_pass(tree: Tree, rng: np.random.Generator) -> float:
    """Redraw every token's level. Returns the entropy estimate of `redraw_levels`."""
    batches = np.array_split(np.arange(len(tree.paths)), len(tree.words) // _TOKENS_PER_CALL + 1)
    return sum(redraw_levels(tree, documents, rng) for documents in batches)


def group_pass(tree: Tree, move: Callable[..., int], cut: int, rng: np.random.Generator) -> Tree:
    """Apply `regraft` or `transplant` to each subtree at level `cut`, or to each document."""
    members, bounds = groups_at(tree, cut, np.arange(len(tree.paths)), rng)
    while len(bounds) > 1:
        tree = with_room(tree, len(tree.eta))
        done = move(tree, members, bounds[: _GROUPS_PER_CALL + 1], cut, rng)
        bounds = bounds[done:]
    return tree


def split_merge_pass(tree: Tree, rng: np.random.Generator) -> Tree:
    for level in range(1, len(tree.eta)):
        tree = with_room(tree, _SPLIT_MERGE_TRIES)
        for _ in range(_SPLIT_MERGE_TRIES):
            split_or_merge(tree, level, rng)
    return tree


def plain_sweep(tree: Tree, rng: np.random.Generator) -> Tree:
    """The sampler of Blei et al. (2003): each document's path, then each token's level."""
    tree = group_pass(tree, regraft, len(tree.eta), rng)
    level_pass(tree, rng)
    return tree


def full_sweep(tree: Tree, rng: np.random.Generator) -> Tree:
    """A plain sweep, and then the moves that it can't make."""
    depth = len(tree.eta)
    tree = split_merge_pass(plain_sweep(tree, rng), rng)
    swap_levels(tree, rng)
    for cut in range(2, depth):
        tree = group_pass(tree, regraft, cut, rng)
    for cut in range(2, depth + 1):
        tree = group_pass(tree, transplant, cut, rng)
    return tree
