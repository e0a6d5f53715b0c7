"""A sampler's state: a path for each document, a level for each token, and their counts."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError, Option

MAX_COUNTS = 500_000_000


class Tree(NamedTuple):
    """Plain arrays, for D documents, N tokens, V words, L levels and K slots for nodes.

    A slot whose size is 0 is free. Only the tokens `starts[d]:ends[d]` of document d are counted,
    so that a chain can meet the text a little at a time.
    """

    words: Integers  # (N,)
    starts: Integers  # (D + 1,)
    ends: Integers  # (D,)
    token_levels: Integers  # (N,)
    paths: Integers  # (D, L) slots, from the root down
    usage: Integers  # (D, L) tokens of each document at each level
    counts: Integers  # (V, K) tokens of each word at each node
    totals: Integers  # (K,) tokens at each node
    sizes: Integers  # (K,) documents through each node
    parents: Integers  # (K,)
    node_levels: Integers  # (K,)
    eta: Floats  # (L,)
    alpha: Floats  # (L,)
    gamma: Floats  # (1,)
    log_gammas: Floats  # (L, largest count + 1) log Γ(η + n) − log Γ(η)


class Groups(NamedTuple):
    """Group g holds the documents `members[bounds[g]:bounds[g + 1]]`."""

    members: Integers
    bounds: Integers


def list_tokens(counts: sparse.csr_array, rng: np.random.Generator) -> tuple[Integers, Integers]:
    """The `words` and `starts` of a (D, V) count matrix, with each document shuffled."""
    words = np.repeat(counts.indices, counts.data).astype(np.int32)
    starts = np.concatenate([[0], np.cumsum(counts.sum(axis=1))]).astype(np.int64)
    for document in np.split(words, starts[1:-1]):
        rng.shuffle(document)
    return words, starts


def build_tree(
    words: Integers,
    starts: Integers,
    *,
    num_words: int,
    labels: Integers,
    token_levels: Integers,
    eta: Floats,
    alpha: Floats,
    gamma: float,
    ends: Integers | None = None,
) -> Tree:
    """The state in which documents share a node where their (D, L) `labels` agree down to it."""
    paths = number_nodes(labels)
    num_nodes, depth = int(paths.max()) + 1, paths.shape[1]
    ends = starts[1:] if ends is None else ends
    parents, node_levels = np.full(num_nodes, -1), np.zeros(num_nodes, np.int64)
    parents[paths[:, 1:]] = paths[:, :-1]
    node_levels[paths] = np.arange(depth)

    owners = np.repeat(np.arange(len(paths)), np.diff(starts))
    counted = np.arange(len(words)) < ends[owners]
    owners, levels = owners[counted], token_levels[counted]
    _require_room(num_words, num_nodes)
    counts, usage = np.zeros((num_words, num_nodes), np.int32), np.zeros_like(paths)
    np.add.at(counts, (words[counted], paths[owners, levels]), 1)
    np.add.at(usage, (owners, levels), 1)
    tree = Tree(
        words=words.astype(np.int32, copy=False),
        starts=starts.astype(np.int64),
        ends=ends.astype(np.int64),
        token_levels=token_levels.astype(np.int8),
        paths=paths,
        usage=usage,
        counts=counts,
        totals=counts.sum(axis=0, dtype=np.int64),
        sizes=np.bincount(paths.ravel()),
        parents=parents,
        node_levels=node_levels,
        eta=np.empty(depth),
        alpha=np.array(alpha, float),
        gamma=np.array([gamma], float),
        log_gammas=np.empty((depth, np.bincount(words).max() + 1)),
    )
    set_eta(tree, eta)
    return tree


def number_nodes(labels: Integers) -> Integers:
    """(D, L) node ids, from labels that need only differ between siblings.

    Ids run level by level from the root, 0. Siblings go by size, and then by their first document.
    """
    paths = np.zeros(labels.shape, np.int64)
    for level in range(1, labels.shape[1]):
        above = paths[:, level - 1]
        keys = above * (labels.max() + 1) + labels[:, level]
        _, first, node, sizes = np.unique(keys, True, True, True)
        rank = np.argsort(np.lexsort((first, -sizes, above[first])))
        paths[:, level] = above.max() + 1 + rank[node]
    return paths


def membership(labels: Integers) -> sparse.csr_array:
    """(D, K) ones where document d has label k."""
    return sparse.csr_array((np.ones(len(labels)), (np.arange(len(labels)), labels)))


def set_eta(tree: Tree, eta: Floats) -> None:
    tree.eta[:] = eta
    column = tree.eta[:, None]
    tree.log_gammas[:] = gammaln(column + np.arange(tree.log_gammas.shape[1])) - gammaln(column)


def with_room(tree: Tree, spare: int) -> Tree:
    """`tree`, or a wider one in its place, with at least `spare` free slots."""
    lacking = spare - int(np.count_nonzero(tree.sizes == 0))
    if lacking <= 0:
        return tree
    extra = lacking + len(tree.sizes) // 8
    _require_room(len(tree.counts), len(tree.sizes) + extra)
    return tree._replace(
        counts=np.pad(tree.counts, ((0, 0), (0, extra))),
        totals=np.pad(tree.totals, (0, extra)),
        sizes=np.pad(tree.sizes, (0, extra)),
        parents=np.pad(tree.parents, (0, extra)),
        node_levels=np.pad(tree.node_levels, (0, extra)),
    )


def groups_at(tree: Tree, cut: int, documents: Integers, rng: np.random.Generator) -> Groups:
    """`documents`, by their node at level `cut` (singly if that is the depth), in random order."""
    if cut == tree.paths.shape[1]:
        return Groups(rng.permutation(documents), np.arange(len(documents) + 1))
    keys = rng.permutation(len(tree.sizes))[tree.paths[documents, cut]]
    order = np.argsort(keys, kind="stable")
    return Groups(documents[order], np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1)))


def _require_room(num_words: int, num_nodes: int) -> None:
    if num_words * num_nodes > MAX_COUNTS:
        raise InputError(
            f"A tree of {num_nodes:,} topics over {num_words:,} words is too large to hold. Lower ",
            Option("max_words"),
            " or ",
            Option("depth"),
            ", or raise ",
            Option("eta"),
            ".",
        )
