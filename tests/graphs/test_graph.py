import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_graphs import dense_covariance

from priorscope import InputError
from priorscope.graphs import equivalent_network, graph_covariance


def random_graph(seed, size=9):
    rng = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(size, rng.random(), seed=seed)
    graph.add_edges_from(nx.random_labeled_tree(size, seed=seed).edges)
    return np.array(graph.edges), rng.exponential(0.4, graph.size())


@given(st.integers(0, 10_000), st.integers(1, 9), st.booleans())
def test_elimination_matches_a_dense_inverse(seed, num_objects, latent_leak):
    edges, lengths = random_graph(seed)
    fast = graph_covariance(edges, lengths, num_objects, sigma=1.7, latent_leak=latent_leak)
    plain = dense_covariance(edges, lengths, num_objects, 1.7, latent_leak)
    np.testing.assert_allclose(fast, plain, rtol=1e-8)


def test_a_tiny_length_loses_no_accuracy():
    covariance = graph_covariance([(0, 1)], [1e-15], 2, sigma=3.0)
    np.testing.assert_allclose(covariance, 4.5, rtol=1e-13)


def test_no_edges_leave_objects_independent():
    np.testing.assert_allclose(graph_covariance([], [], 3, sigma=2.0), 4 * np.eye(3))


@given(st.integers(0, 10_000), st.integers(2, 9))
def test_the_equivalent_network_reproduces_the_covariance(seed, num_objects):
    covariance = graph_covariance(*random_graph(seed), num_objects, sigma=1.0)
    weights = equivalent_network(covariance, sigma_z=0.5)
    np.testing.assert_allclose(0.25 * weights @ weights.T, covariance, atol=1e-12)
    on_precision = weights.T @ np.linalg.inv(covariance) @ weights
    np.testing.assert_allclose(on_precision, 4 * np.eye(num_objects), atol=1e-8)


@pytest.mark.parametrize(
    ("edges", "lengths"), [([(0, 1)], [0.0]), ([(0, 1)], [1, 2]), ([(1, 1)], [1]), ([(-1, 0)], [1])]
)
def test_a_malformed_graph_is_refused(edges, lengths):
    with pytest.raises(InputError):
        graph_covariance(edges, lengths, 2, sigma=1.0)
