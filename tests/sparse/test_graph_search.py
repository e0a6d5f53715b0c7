import json
from dataclasses import replace
from itertools import combinations, compress, product

import numpy as np
import pytest
from enumeration import set_partitions
from planted_graphs import features_of, graph_of, planted_graph, shape_of

import priorscope as ps
from priorscope.covariance.likelihood import Likelihood
from priorscope.covariance.scatter import Scatter
from priorscope.forms.data import prepare
from priorscope.forms.sparse.search import EFFORTS, converged, search
from priorscope.graphs.cluster_graph import Graph
from priorscope.graphs.fisher_scoring import Fit


def every_graph(objects):
    for assignments in set_partitions(objects):
        pairs = list(combinations(range(max(assignments) + 1), 2))
        for chosen in product([False, True], repeat=len(pairs)):
            links = np.array(list(compress(pairs, chosen)), int).reshape(-1, 2)
            yield Graph(
                np.array(assignments), np.full(objects, 0.2), links, np.full(len(links), 2.0), 0.1
            )


@pytest.mark.parametrize("kind", ["ring", "chain", "clusters"])
def test_the_search_finds_the_best_of_all_graphs(kind):
    rng = np.random.default_rng(0)
    data = Scatter.of_features(features_of(planted_graph(kind, 4, 4, rng), 400, rng))
    fits = [converged(graph, Likelihood(data)) for graph in every_graph(4)]
    for cost in (0.5, 6, 60):
        best = max(fit.score(cost) for fit in fits)
        assert search(data, cost, EFFORTS["default"], rng).score(cost) > best - 0.01


@pytest.mark.parametrize(
    ("kind", "missing"), [("clusters", 0), ("grid", 0), ("two pieces", 0), ("ring", 0.005)]
)
def test_a_planted_graph_is_recovered(kind, missing):
    rng = np.random.default_rng(0)
    truth = planted_graph(kind, 14, 6, rng)
    # An object alone at the end of a branch would score higher in the next cluster.
    truth = replace(truth, assignments=np.arange(14) % truth.size)
    data = Scatter.of_features(features_of(truth, 3000, rng, missing))
    found = search(data, 6, EFFORTS["default"], rng)
    assert shape_of(found.graph) == shape_of(truth)
    assert found.score(6) > converged(truth, Likelihood(data)).score(6) - 0.01


def references(folder):
    for line in (folder / "sparse/reference_graphs.jsonl").read_text().splitlines():
        keys = json.loads(line)
        yield keys, prepare(ps.read_objects(folder / "sparse" / keys["data"])).distinct


def test_lakes_graphs_have_the_reference_scores(reference_data):
    for keys, data in references(reference_data):
        fit = Fit(graph_of(keys, data.num_objects), Likelihood(data))
        assert fit.score(6) == pytest.approx(keys["score"], abs=0.01)


@pytest.mark.parametrize("name", ["mini_ring.mat", "synth_peace.mat"])
def test_the_search_reaches_lakes_graphs(reference_data, name):
    keys, data = next(pair for pair in references(reference_data) if pair[0]["data"] == name)
    found = search(data, 6, EFFORTS["default"], np.random.default_rng(0))
    assert found.score(6) > keys["score"] - 0.1
