"""The one tree that the chains agree on, and how far they support each part of it."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

from priorscope.arrays import Floats, Integers
from priorscope.topics.tree import membership, number_nodes

CLOSE_AGREEMENT = 0.9
_MOST_LINKED = 3000  # Documents in the dendrogram. The rest join by reassignment.
_MAJORITY = 0.5
_LEAF_CUTS = np.linspace(0.025, 0.975, 20)
_LEAF_REASSIGNMENTS = 10


def consensus_paths(trees: list[Integers], depth: int, rng: np.random.Generator) -> Integers:
    """The consensus of the first `depth` levels of (D, L) trees, without any that don't branch."""
    documents = len(trees[0])
    linked = np.sort(rng.permutation(documents)[:_MOST_LINKED])
    levels: list[Integers] = [np.zeros(documents, np.int64)]
    for level in range(1, depth):
        nodes = _chain_nodes(trees, level)
        leaves = level == trees[0].shape[1] - 1
        labels = _link(nodes[linked], levels[-1][linked], len(trees), leaves)
        labels = _reassign(nodes, levels[-1], linked, labels)
        # Repeats absorb stray leaves. Branches would only drift, in a way that varies by seed.
        for _ in range(_LEAF_REASSIGNMENTS if leaves else 0):
            labels = _reassign(nodes, levels[-1], np.arange(documents), labels)
        if labels.max() > levels[-1].max():
            levels.append(labels)
    return number_nodes(np.column_stack(levels))


def level_agreement(paths: Integers, trees: list[Integers]) -> Floats:
    """(L − 1,) mean adjusted Rand index with the chains' trees, at each level below the root."""
    if len(trees) < 2:
        return np.full(paths.shape[1] - 1, np.nan)
    indices = [list(map(adjusted_rand_score, paths.T[1:], tree.T[1:])) for tree in trees]
    return np.mean(indices, axis=0)


def node_support(paths: Integers, trees: list[Integers]) -> Floats:
    """(K,) mean Jaccard overlap of each node's documents with its best match in each tree."""
    support = np.full(paths.max() + 1, np.nan)
    if len(trees) < 2:
        return support
    for level, labels in enumerate(paths.T):
        best = [_overlaps(membership(tree[:, level]), labels).max(axis=0) for tree in trees]
        own = np.unique(labels)
        support[own] = np.mean(best, axis=0)[own]
    return support


def _chain_nodes(trees: list[Integers], level: int) -> sparse.csr_array:
    """(D, nodes of all the trees) ones where a document passes through a node of this level."""
    return sparse.hstack([membership(tree[:, level]) for tree in trees], format="csr")


def _link(nodes: sparse.csr_array, parents: Integers, chains: int, leaves: bool) -> Integers:
    """Labels from average linkage, on the share of chains that part two documents of one parent.

    Branches join what most chains join. Short chains leave their leaves too finely split for that,
    so leaves are cut where they best match the chains (Fritsch and Ickstadt, 2009).
    """
    together = (nodes @ nodes.T).toarray() / chains
    distances = np.where(parents[:, None] == parents, 1 - together, 2)
    merges = linkage(squareform(distances, checks=False), "average")
    if not leaves:
        return fcluster(merges, _MAJORITY, "distance") - 1
    cuts = [fcluster(merges, height, "distance") - 1 for height in _LEAF_CUTS]
    return max(cuts, key=lambda labels: _expected_rand_index(labels, nodes, chains))


def _expected_rand_index(labels: Integers, nodes: sparse.csr_array, chains: int) -> float:
    """The adjusted Rand index of `labels`, with the chains' counts of pairs averaged."""

    def pairs(sizes: Floats | Integers) -> float:
        return float(sizes @ (sizes - 1))

    ours, theirs = pairs(np.bincount(labels)), pairs(nodes.sum(axis=0)) / chains
    both = pairs((nodes.T @ membership(labels)).data) / chains
    chance = ours * theirs / (len(labels) * (len(labels) - 1))
    room = (ours + theirs) / 2 - chance
    return (both - chance) / room if room else 1.0


def _reassign(
    nodes: sparse.csr_array, parents: Integers, labelled: Integers, labels: Integers
) -> Integers:
    """Give each document the label, under its parent, that most overlaps its nodes in the chains.

    `labels` are those of the `labelled` documents. One that no chain supports loses its documents.
    """
    overlaps = _overlaps(nodes[labelled], labels)
    chosen = np.zeros(len(parents), np.int64)
    for parent in np.unique(parents):
        members, options = parents == parent, np.unique(labels[parents[labelled] == parent])
        if len(options):
            chosen[members] = options[(nodes[members] @ overlaps[:, options]).argmax(axis=1)]
    return np.unique(parents * len(parents) + chosen, return_inverse=True)[1]


def _overlaps(nodes: sparse.csr_array, labels: Integers) -> Floats:
    """(nodes, labels) Jaccard indices of their documents."""
    both = (nodes.T @ membership(labels)).toarray()
    either = nodes.sum(axis=0)[:, None] + np.bincount(labels) - both
    return both / np.maximum(either, 1)
