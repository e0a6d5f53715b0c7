"""Planted shapes and nulls, observed in the ways that people collect data.

A shape gives the distances between some objects, and a method turns them into a table.
"""

from itertools import product

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform


def _lattice(rng, rows, columns, wraps):
    down = rng.uniform(0.8, 1.2, rows).cumsum().repeat(columns)
    steps = rng.uniform(0.8, 1.2, columns).cumsum()
    across = np.tile(steps, rows)
    gaps = abs(across[:, None] - across)
    gaps = np.minimum(gaps, steps[-1] - gaps) if wraps else gaps
    power = rng.choice([1, 2])
    return (gaps**power + abs(down[:, None] - down) ** power) ** (1 / power)


def grid(rng):
    return _lattice(rng, rng.integers(3, 6), rng.integers(4, 7), wraps=False)


def cylinder(rng):
    return _lattice(rng, rng.integers(3, 5), rng.integers(5, 9), wraps=True)


def hierarchy(rng):
    """Objects at every node of a tree in which each parent has two or three children."""
    size, children = rng.integers(13, 31), rng.integers(2, 4)
    links = np.zeros((size, size))
    links[np.arange(1, size), np.arange(size - 1) // children] = rng.uniform(0.7, 1.3, size - 1)
    return shortest_path(links, directed=False).round(9)


def unequal_groups(rng):
    sizes = [rng.integers(8, 16), *rng.integers(3, 7, rng.integers(1, 5))]
    group = np.repeat(np.arange(len(sizes)), sizes)
    return np.where(group[:, None] == group, rng.uniform(0.15, 0.45, len(sizes))[group], 1.0)


def chain(rng):
    return squareform(pdist(rng.uniform(0.3, 1.7, (rng.integers(8, 41), 1)).cumsum(axis=0)))


def ring(rng):
    places = rng.uniform(0.5, 1.5, rng.integers(8, 41)).cumsum()
    angles = 2 * np.pi * places / places[-1]
    return squareform(pdist(np.column_stack([np.cos(angles), np.sin(angles)])))


def tree(rng):
    """Three levels of two or three branches, of uneven lengths."""
    paths = [()]
    for _ in range(3):
        paths = [(*path, k) for path in paths for k in range(rng.integers(2, 4))]
    branches = sorted({path[:depth] for path in paths for depth in (1, 2, 3)})
    under = np.array([[path[: len(branch)] == branch for branch in branches] for path in paths])
    return squareform(pdist(under * rng.uniform(0.6, 1.4, len(branches)), "cityblock"))


def plane(rng):
    return squareform(pdist(rng.uniform(size=(rng.integers(12, 41), 2))))


def space(rng):
    return squareform(pdist(rng.normal(size=(rng.integers(14, 41), rng.integers(4, 7)))))


SPACES = {"plane", "space"}
SHAPES = {
    unequal_groups: {"partition"},
    chain: {"chain"},
    ring: {"ring"},
    tree: {"tree"},
    hierarchy: {"hierarchy", "tree"},
    grid: {"grid"},
    cylinder: {"cylinder"},
    plane: {"plane"},
    space: {"space"},
}


def _smooth(distances, rng, count):
    variances, axes = np.linalg.eigh(np.exp(-distances))
    return (axes * np.sqrt(np.maximum(variances, 0))) @ rng.normal(size=(len(distances), count))


def _noise(rng, size):
    return squareform(rng.normal(size=size * (size - 1) // 2))


def gappy_features(distances, rng):
    values = _smooth(distances, rng, 300) + 0.3 * rng.normal(size=(len(distances), 300))
    return np.where(rng.random(values.shape) < 0.15, np.nan, values), "features"


def embeddings(distances, rng):
    """With a direction that all objects share, and norms that differ."""
    values = _smooth(distances, rng, 384) + 1.5 * rng.normal(size=384)
    return values * rng.lognormal(0, 0.2, (len(values), 1)), "features"


def confusions(distances, rng):
    """Luce's choice model, with response biases."""
    odds = np.exp(-2 * distances) * rng.lognormal(0, 0.2, len(distances))
    return 1.0 * rng.multinomial(1000, odds / odds.sum(axis=1, keepdims=True)), "confusion"


def triplets(distances, rng):
    """How often a pair is kept together when the odd one of three is picked."""
    size, odds = len(distances), np.exp(-3 * distances)
    kept = odds[:, :, None] / (odds[:, :, None] + odds[:, None] + odds[None])
    others = 1 - np.eye(size)
    chances = (kept * others[:, None] * others[None]).sum(axis=2) / (size - 2)
    shares = rng.binomial(100, squareform(chances, checks=False)) / 100
    return squareform(shares) + np.eye(size), "similarity"


def few_raters(distances, rng):
    size = len(distances)
    sheets = [1 + 6 * np.exp(-distances) + 0.5 * _noise(rng, size) for _ in range(3)]
    return np.where(np.eye(size), 7, np.round(sheets).clip(1, 7)), "similarity"


def gappy_distances(distances, rng):
    cells = squareform(distances) + 0.08 * rng.normal(size=len(squareform(distances)))
    return squareform(np.where(rng.random(len(cells)) < 0.15, np.nan, abs(cells))), "distance"


METHODS = [gappy_features, embeddings, confusions, triplets, few_raters, gappy_distances]


def planted(seeds):
    """Each case's method, shape, right answers, seed, table and kind."""
    for seed in seeds:
        for method in METHODS:
            for shape, right in SHAPES.items():
                rng = np.random.default_rng([seed, *(method.__name__ + shape.__name__).encode()])
                distances = shape(rng)
                np.fill_diagonal(distances, 0)
                order = rng.permutation(len(distances))
                distances = 1.2 * distances[np.ix_(order, order)] / squareform(distances).mean()
                yield method.__name__, shape.__name__, right, seed, *method(distances, rng)


def _two_groups(rng):
    """Few features, which only one of the two groups may share."""
    group = np.arange(rng.integers(8, 13)) % 2
    shared = rng.normal(size=(2, 40)) * rng.uniform(0.6, 1.2, (2, 1))
    return shared[group] + rng.normal(size=(len(group), 40)), "features"


def _few_features(rng):
    group = np.arange(rng.integers(9, 13)) % 3
    return rng.normal(size=(3, 25))[group] + rng.normal(size=(len(group), 25)), "features"


def _careless_raters(rng):
    """Ten raters of three groups, of whom three answer at random."""
    group = np.arange(rng.integers(9, 13)) % 3
    care = np.arange(10)[:, None, None] >= 3
    noise = [_noise(rng, len(group)) for _ in range(10)]
    sheets = 3 + 2 * care * (group[:, None] == group) + np.array(noise)
    return np.where(np.eye(len(group)), 7, sheets.round().clip(1, 7)), "similarity"


def _exact(dimensions):
    def draw(rng):
        return squareform(pdist(rng.uniform(size=(rng.integers(10, 16), dimensions)))), "distance"

    return draw


SMALL = {
    "two groups": (_two_groups, "partition"),
    "few features": (_few_features, "partition"),
    "careless raters": (_careless_raters, "partition"),
    "exact plane": (_exact(2), "plane"),
    "exact space": (_exact(3), "space"),
}


def small(seeds):
    """Tables with little in them to go on, three of each kind for each seed."""
    for seed, copy, (name, (draw, right)) in product(seeds, range(3), SMALL.items()):
        yield name, right, {right}, seed, *draw(np.random.default_rng([seed, copy, *name.encode()]))


def features_at(points, rng):
    distances = pdist(points)
    return _smooth(squareform(1.2 * distances / distances.mean()), rng, 300)


def from_graphs(seeds):
    """Kemp and Tenenbaum's own model: features that diffuse over a graph of a few clusters."""
    graphs = {
        "partition": nx.empty_graph(5),
        "chain": nx.path_graph(8),
        "ring": nx.cycle_graph(8),
        "tree": nx.balanced_tree(2, 3),
        "hierarchy": nx.balanced_tree(3, 2),
        "grid": nx.grid_2d_graph(3, 4),
        "cylinder": nx.grid_2d_graph(2, 6, periodic=(False, True)),
    }
    for seed, (form, clusters) in product(seeds, graphs.items()):
        rng, graph = np.random.default_rng([seed, *form.encode()]), clusters.copy()
        homes = [node for node in clusters if form != "tree" or clusters.degree[node] == 1]
        homes *= 3 if form == "partition" else 2
        graph.add_edges_from((f"object {i}", home) for i, home in enumerate(homes))
        nx.set_edge_attributes(graph, {e: 1 / rng.uniform(0.5, 1.5) for e in graph.edges}, "weight")
        is_object = np.arange(len(graph)) >= len(clusters)
        precision = nx.laplacian_matrix(graph).toarray() + np.diag(is_object / 25)
        covariance = np.linalg.inv(precision)[np.ix_(is_object, is_object)]
        values = np.linalg.cholesky(covariance) @ rng.normal(size=(len(homes), 1000))
        right = {form, "tree"} if form == "hierarchy" else {form}
        yield "graph model", form, right, seed, rng.permutation(values), "features"


def _unequal_variances(rng, size):
    return rng.normal(size=(size, 200)) * rng.lognormal(0, 0.5, (size, 1)) + rng.normal(size=200)


def _centred(rng, size):
    values = _unequal_variances(rng, size)
    return values - values.mean(axis=0)


def _popular_objects(rng, size):
    odds = np.exp(rng.normal(-1, 0.8, (size, 1)) + rng.normal(0, 1, 300))
    return 1.0 * (rng.random(odds.shape) < odds / (1 + odds))


def _untrained(rng, size):
    """Random word vectors after a random layer."""
    return np.maximum(rng.normal(size=(size, 768)) @ rng.normal(size=(768, 128)) / 28 + 0.3, 0)


def _cooccurrences(rng, size):
    rates = rng.lognormal(0, 0.5, size)
    return squareform(rng.poisson(30 * squareform(np.outer(rates, rates), checks=False))) + 0.0


def _popular_ratings(rng, size, raters):
    liking = rng.normal(0, 0.6, size)
    sheets = [4 + liking + liking[:, None] + _noise(rng, size) for _ in range(raters)]
    return np.where(np.eye(size), 7, np.round(sheets).clip(1, 7))


def _private_maps(rng, size):
    """Each rater has a plane of their own."""
    return np.array([squareform(pdist(rng.normal(size=(size, 2)))) for _ in range(12)])


NULLS = {
    "coin features": (lambda rng, size: 1.0 * (rng.random((size, 100)) < 0.3), "features"),
    "unequal variances": (_unequal_variances, "features"),
    "centred features": (_centred, "features"),
    "popular objects": (_popular_objects, "features"),
    "untrained network": (_untrained, "features"),
    "co-occurrences": (_cooccurrences, "similarity"),
    "shuffled distances": (
        lambda rng, size: abs(3 + _noise(rng, size)) * (1 - np.eye(size)),
        "distance",
    ),
    "three raters": (lambda rng, size: _popular_ratings(rng, size, 3), "similarity"),
    "twelve raters": (lambda rng, size: _popular_ratings(rng, size, 12), "similarity"),
    "private maps": (_private_maps, "distance"),
}


def nulls(seeds):
    for seed in seeds:
        for name, (draw, kind) in NULLS.items():
            rng = np.random.default_rng([seed, *name.encode()])
            yield name, "null", {"nothing"}, seed, draw(rng, int(rng.integers(8, 25))), kind
