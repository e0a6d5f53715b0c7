"""The graph model in dense NumPy, as the oracle for the compiled one, and data drawn from it."""

import networkx as nx
import numpy as np
from scipy.stats import multivariate_normal

from priorscope.forms.table import FORMS
from priorscope.graphs.skeleton import Skeleton


def dense_covariance(edges, lengths, num_objects, sigma, latent_leak=False):
    size = np.max(edges) + 1
    weights = np.zeros((size, size))
    for (a, b), length in zip(edges, lengths, strict=True):
        weights[a, b] = weights[b, a] = 1 / length
    leak = np.where((np.arange(size) < num_objects) | latent_leak, sigma**-2, 0)
    precision = np.diag(weights.sum(axis=0) + leak) - weights
    return np.linalg.inv(precision)[:num_objects, :num_objects]


def dense_log_posterior(values, edges, point, model):
    sigma = model.sigma or np.exp(point[-1])
    lengths = np.exp(-point[: len(edges)])
    covariance = dense_covariance(edges, lengths, len(values), sigma, model.latent_leak)
    total = np.sum(-np.log(model.mean_length) - point - np.exp(-point) / model.mean_length)
    seen = ~np.isnan(values.T)
    for rows in np.unique(seen, axis=0):
        columns = values[np.ix_(rows, (seen == rows).all(axis=1))]
        total += multivariate_normal(cov=covariance[np.ix_(rows, rows)]).logpdf(columns.T).sum()
    return total


def differences(function, point, step=1e-4):
    shifts = np.eye(len(point)) * step
    return np.array([(function(point + s) - function(point - s)) / (2 * step) for s in shifts])


def planted(form, num_objects, seed=0):
    """A structure of the form with two objects at each node that may hold them."""
    rng = np.random.default_rng(seed)
    clusters = np.arange(num_objects) // 2
    if form in ("grid", "cylinder"):
        return FORMS[form].from_cells(*np.divmod(clusters, 4))
    count = num_objects // 2
    if form == "tree":
        _, links, _ = FORMS[form].draw(count, 2 * count - 1, rng)
        links = [(links[0][1], links[1][1]), *links[2:]]
        leaves = [n for n in range(2 * count - 1) if np.sum(np.array(links) == n) == 1]
        shift = num_objects - 1
        assignments = [leaves[cluster] + shift for cluster in clusters]
        return Skeleton(assignments, [(a + shift, b + shift) for a, b in links])
    links = FORMS[form].grow(count, rng)
    if form == "hierarchy":
        links = [((node - 1) // 3, node) for node in range(1, count)]
    return Skeleton((clusters + num_objects).tolist(), np.add(links, num_objects).tolist())


def features_of(skeleton, num_features, seed=0, missing=0.0):
    rng = np.random.default_rng(seed)
    count = len(skeleton.assignments)
    lengths = np.r_[rng.uniform(0.1, 0.2, count), rng.uniform(0.6, 1.2, len(skeleton.links))]
    root = np.linalg.cholesky(dense_covariance(skeleton.edges, lengths, count, 3.0))
    values = root @ rng.normal(size=(count, num_features))
    return np.where(rng.random(values.shape) < missing, np.nan, values)


def assert_is_a(form, skeleton):
    graph = nx.Graph(skeleton.links)
    graph.add_nodes_from(skeleton.nodes)
    assert graph.size() == len(skeleton.links)
    occupied, degrees = set(skeleton.assignments), dict(graph.degree)
    if form in ("grid", "cylinder"):
        held = np.isin(skeleton.layout, skeleton.assignments)
        assert held.any(axis=0).all() and held.any(axis=1).all()
        lattice = nx.grid_2d_graph(*held.shape, periodic=(False, form == "cylinder"))
        named = nx.relabel_nodes(lattice, lambda cell: skeleton.layout[cell[0]][cell[1]])
        assert nx.utils.graphs_equal(named, graph)
    elif form == "tree":
        assert nx.is_tree(graph)
        assert all(d <= 1 if node in occupied else d == 3 for node, d in degrees.items())
    else:
        assert occupied == set(skeleton.nodes)
        shapes = {"partition": nx.empty_graph, "chain": nx.path_graph, "ring": nx.cycle_graph}
        if form == "hierarchy" or len(graph) == 1:
            assert nx.is_tree(graph)
        else:
            assert nx.is_isomorphic(graph, shapes[form](len(graph)))
