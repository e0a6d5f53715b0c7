"""Finding a good tree for a chain to start from. This is search: none of it counts as a sample."""

import warnings

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage, ward
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from priorscope.arrays import Integers
from priorscope.topics.levels import seat_tokens
from priorscope.topics.model import Model, sweep_and_score
from priorscope.topics.moves import full_sweep, level_pass
from priorscope.topics.tree import Tree, build_tree, list_tokens, membership

FIRST_TOKENS = 30
MAX_FIRST_LEAVES = 200
_DIMENSIONS = 100
_CUTS_TRIED = 4
_TOKENS_A_STAGE = 300_000


def find_start(
    counts: sparse.csr_array, model: Model, sweeps: int, rng: np.random.Generator
) -> Tree:
    """Cluster the documents, sample as they grow to full length, then try regrouping the branches.

    Documents move freely while only a few of their words are counted, and hardly at all later.
    """
    tree = _first_words(counts, cluster_documents(counts, model.depth, rng), model, rng)
    for _ in range(30):
        level_pass(tree, rng)
    for length in _lengths(tree, max(sweeps // 6, _stages(tree, most=20))):
        _lengthen(tree, length, rng)
        for _ in range(3):
            tree = full_sweep(tree, rng)
        model.redraw(tree, rng)
    for level in range(model.depth - 2, 0, -1):
        tree = _regroup(tree, counts, level, model, sweeps, rng)
    return tree


def cluster_documents(counts: sparse.csr_array, depth: int, rng: np.random.Generator) -> Integers:
    """(D, L) labels from k-means on a latent semantic embedding, and Ward's tree of its centres.

    The tree is balanced: a node has about as many children as a leaf has documents. A chain seldom
    leaves the branches that it starts with, and k-means on so few centres gives haphazard ones.
    """
    leaves = min(counts.shape[0] ** (1 - 1 / depth), MAX_FIRST_LEAVES)
    weights = TfidfTransformer().fit_transform(counts.astype(float).sqrt())
    rank = min(round(leaves), _DIMENSIONS, *counts.shape)
    vectors, scales, _ = randomized_svd(weights, rank, random_state=rng.integers(2**31))
    means = KMeans(round(leaves), n_init=1, random_state=rng.integers(2**31))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Identical documents.
        means.fit(normalize(vectors * scales))
    labels = np.zeros((counts.shape[0], depth), np.int64)
    labels[:, -1] = means.labels_
    if means.n_clusters > 1:
        merges = ward(pdist(normalize(means.cluster_centers_)))
        for level in range(1, depth - 1):
            width = round(leaves ** (level / (depth - 1)))
            labels[:, level] = fcluster(merges, width, "maxclust")[means.labels_]
    return labels


def fit_levels(
    counts: sparse.csr_array, labels: Integers, model: Model, passes: int, rng: np.random.Generator
) -> Tree:
    """The tree of these labels, with `passes` over the levels at each stage as documents grow."""
    tree = _first_words(counts, labels, model, rng)
    for length in [*_lengths(tree, _stages(tree, most=6)), *[len(tree.words)] * 4]:
        _lengthen(tree, length, rng)
        for _ in range(passes):
            level_pass(tree, rng)
        if length == len(tree.words):
            model.redraw(tree, rng)
    return tree


def joined_by(
    tree: Tree, counts: sparse.csr_array, labels: Integers, rng: np.random.Generator
) -> Tree:
    """With more documents after its own, whose tokens are seated. `labels` are for them all."""
    words, starts = list_tokens(counts, rng)
    starts += len(tree.words)
    larger = build_tree(
        np.concatenate([tree.words, words]),
        np.concatenate([tree.starts[:-1], starts]),
        ends=np.concatenate([tree.ends, starts[:-1]]),
        num_words=counts.shape[1],
        labels=labels,
        token_levels=np.pad(tree.token_levels, (0, len(words))),
        eta=tree.eta,
        alpha=tree.alpha,
        gamma=float(tree.gamma[0]),
    )
    _lengthen(larger, len(larger.words), rng)
    return larger


def _regroup(
    tree: Tree,
    counts: sparse.csr_array,
    level: int,
    model: Model,
    sweeps: int,
    rng: np.random.Generator,
) -> Tree:
    """The best of `tree` and of trees whose nodes at `level` group those below by their words.

    Joining two large branches means moving thousands of tokens between levels at once, which no
    sampler proposes well. So each candidate has its levels fitted anew before it is judged.
    """
    best, best_score = tree, _score(tree, rng)
    passes = int(np.clip(max(sweeps // 10, _TOKENS_A_STAGE // len(tree.words)), 2, 15))
    for groups in _likely_groupings(counts, tree.paths[:, level + 1]):
        labels = tree.paths.copy()
        labels[:, level] = groups
        for group in np.unique(groups):
            above, sizes = np.unique(labels[groups == group, :level], axis=0, return_counts=True)
            labels[groups == group, :level] = above[sizes.argmax()]
        candidate = fit_levels(counts, labels, model, passes, rng)
        score = _score(candidate, rng)
        if score > best_score:
            best, best_score = candidate, score
    return best


def _likely_groupings(counts: sparse.csr_array, nodes: Integers) -> list[Integers]:
    """Each document's group, at the widest gaps in a Hellinger dendrogram of its nodes."""
    _, node_of = np.unique(nodes, return_inverse=True)
    if node_of.max() == 0:
        return []
    distances = euclidean_distances(normalize(membership(node_of).T @ counts, "l1").sqrt())
    merges = linkage(distances[np.triu_indices(len(distances), 1)], "average")
    gaps = np.diff(merges[:, 2], append=merges[-1, 2])
    heights = merges[np.argsort(-gaps, kind="stable")[:_CUTS_TRIED], 2]
    return [fcluster(merges, height, "distance")[node_of] for height in heights]


def _first_words(
    counts: sparse.csr_array, labels: Integers, model: Model, rng: np.random.Generator
) -> Tree:
    words, starts = list_tokens(counts, rng)
    return build_tree(
        words,
        starts,
        ends=np.minimum(starts[:-1] + FIRST_TOKENS, starts[1:]),
        num_words=counts.shape[1],
        labels=labels,
        token_levels=rng.integers(model.depth, size=len(words), dtype=np.int8),
        **model.first_values(),
    )


def _lengths(tree: Tree, stages: int) -> list[int]:
    """Lengths that rise geometrically to that of a long document, and at last cover every one."""
    rising = np.geomspace(FIRST_TOKENS, _long_document(tree), stages)
    return [*rising[:-1].round().astype(int), len(tree.words)]


def _stages(tree: Tree, most: int) -> int:
    """Longer documents grow in more stages."""
    return int(np.clip(_long_document(tree) // (2 * FIRST_TOKENS), 2, most))


def _long_document(tree: Tree) -> float:
    return max(float(np.quantile(np.diff(tree.starts), 0.9)), FIRST_TOKENS)


def _lengthen(tree: Tree, length: int, rng: np.random.Generator) -> None:
    """Count each document's first `length` tokens."""
    ends = np.minimum(tree.starts[:-1] + length, tree.starts[1:])
    added = ends - tree.ends
    owners = np.repeat(np.arange(len(ends)), added)
    tokens = np.arange(len(owners)) + (ends - added.cumsum())[owners]
    order = rng.permutation(len(tokens))
    seat_tokens(tree, tokens[order], owners[order], rng.random(len(tokens)))
    tree.ends[:] = ends


def _score(tree: Tree, rng: np.random.Generator) -> float:
    return float(np.mean([sweep_and_score(tree, rng) for _ in range(2)]))
