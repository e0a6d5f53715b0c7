from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from planted_graphs import features_of, graph_of, planted_graph, shape_of
from verdict_cases import distances_in, noise_raters, raters_of, shuffled_cells

import priorscope as ps
from priorscope.covariance.scatter import Scatter
from priorscope.covariance.standardize import standardize
from priorscope.graphs import graph_covariance
from priorscope.graphs.cluster_graph import Graph
from priorscope.priors import make_prior
from priorscope.report.layouts.network import network
from priorscope.report.layouts.sketch import Subject
from priorscope.storage.saved import to_json
from priorscope.study.protocols import Settings

TRUTH = planted_graph("ring", 10, 5, np.random.default_rng(0))
NAMES = ["<b>$x$</b>", "=1+1", "cluster 1", *"defghij"]
QUICK = {"effort": "quick", "jobs": 1, "path": False}


@pytest.fixture(scope="module")
def table():
    return pd.DataFrame(features_of(TRUTH, 600, np.random.default_rng(1)), NAMES).add_prefix("f")


@pytest.fixture(scope="module")
def found(table):
    return ps.discover_graph(table, jobs=1)


def test_a_planted_graph_is_named_and_its_score_can_be_recomputed(found, table):
    keys = found.to_dict()
    assert shape_of(graph_of(keys, 10)) == shape_of(TRUTH)
    assert found.verdict == "structure" and "5 clusters and 5 links" in found.summary()
    assert found.check.explained > 0.9 and "better still" not in found.summary()
    covariance = graph_covariance(
        found.edges, found.lengths, 10, sigma=keys["sigma"], latent_leak=True
    )
    likelihood = Scatter.of_features(standardize(table.to_numpy())).log_likelihood(covariance)
    assert keys["score"] == pytest.approx(likelihood - 6 * len(keys["edges"]), abs=1e-6)
    assert found.covariance == pytest.approx(covariance)


NOISE = {
    "gaussian": lambda rng: (rng.normal(size=(10, 200)), "features"),
    "uneven rows and columns": lambda rng: (
        rng.normal(size=(10, 200)) * rng.uniform(0.5, 2, (10, 1)) + rng.normal(size=200),
        "features",
    ),
    "binary": lambda rng: (1.0 * (rng.random((10, 60)) < 0.3), "features"),
    "raters": lambda rng: (noise_raters(10, 6, rng), "similarity"),
    "shuffled": lambda rng: (shuffled_cells(distances_in(3, 10, rng), rng), "distance"),
}


@pytest.mark.parametrize("name", NOISE)
def test_noise_shows_no_structure(name):
    data, kind = NOISE[name](np.random.default_rng(0))
    result = ps.discover_graph(data, kind=kind, **QUICK)
    assert result.verdict == "no structure"
    assert "no structure" in result.summary() and "clusters" not in result.summary()


@pytest.mark.parametrize("source", ["features", "pairs", "raters"])
def test_planted_structure_is_seen_in_each_kind_of_data(source):
    rng, covariance = np.random.default_rng(0), TRUTH.covariances()[0]
    data = {
        "features": features_of(TRUTH, 100, rng, missing=0.03),
        "pairs": covariance,
        "raters": raters_of(covariance, 8, rng),
    }[source]
    kind = "features" if source == "features" else "similarity"
    result = ps.discover_graph(data, kind=kind, **QUICK)
    assert (result.verdict, result.answer) == ("structure", "graph")
    assert (result.overview().index[0], f"{result.comparison.unit}s") == ("graph", source)


def test_an_unchecked_graph_claims_nothing(table):
    for result in (
        ps.discover_graph(table, holdout=False, **QUICK),
        ps.discover_graph(table.iloc[:, :4], **QUICK),
    ):
        assert result.verdict is None and "not checked" in result.summary()


def test_edges_never_grow_with_their_cost(found, table):
    costs, links = zip(*((step.edge_cost, step.num_links) for step in found.path), strict=True)
    assert list(costs) == sorted(costs) and list(links) == sorted(links, reverse=True)
    free, dear = (ps.discover_graph(table, edge_cost=c, holdout=False, **QUICK) for c in (0, 1e4))
    assert len(free.links()) > len(found.links()) > len(dear.links()) == 0


def test_identical_objects_are_fitted_once(table):
    twice = pd.concat([table, table.iloc[[3]].rename(index={"d": "twin"})])
    once, both = (ps.discover_graph(one, holdout=False, **QUICK) for one in (table, twice))
    assert both.score == pytest.approx(once.score) and both.to_dict()["identical"] == [
        ["d", "twin"]
    ]
    assert both.to_frame().loc["twin"].equals(both.to_frame().loc["d"])


def test_almost_identical_objects_get_a_warning(found, table):
    near = pd.concat([table, table.iloc[[3]].rename(index={"d": "near"}) * 1.0001])
    assert "almost identical" in ps.discover_graph(near, holdout=False, **QUICK).notes[-1]
    assert not any("almost identical" in note for note in found.notes)


def test_workers_and_the_order_of_features_change_nothing(table):
    few = table.iloc[:6, :50]
    alone, shared = (ps.discover_graph(few, effort="quick", jobs=jobs) for jobs in (1, 2))
    assert to_json(alone) == to_json(shared)
    one, other = (ps.discover_graph(one, **QUICK) for one in (few, few.iloc[:, ::-1]))
    assert one.score == pytest.approx(other.score) and one.summary() == other.summary()


def test_the_command_saves_a_result_that_opens_exports_and_predicts(table, tmp_path, cli):
    file, out = tmp_path / "table.csv", tmp_path / "out"
    table.to_csv(file)
    keys = cli(
        "graph", file, "--edge-cost", 4, "--effort", "quick", "--jobs", 1, "--out", out, "--json"
    ).json
    assert keys["objects"] == NAMES and keys["edge_cost"] == 4
    saved = ps.load(out)
    assert (saved.score, saved.sigma) == (keys["score"], keys["sigma"])
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "cost of an edge" in page and "<b>$x$" not in page and "&lt;b&gt;$x$" in page
    assert "'=1+1" in (out / "objects.csv").read_text(encoding="utf-8")
    assert nx.is_isomorphic(nx.read_graphml(out / "graph.graphml"), saved.to_networkx())
    assert set(NAMES) < set(saved.to_networkx())
    assert "a graph of 5 clusters" in cli("induce", out, "--has", "d").out


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--edge-cost", -1], "cost of an edge"),
        (["--edge-cost", "nan"], "cost of an edge"),
        (["--effort", "hard"], "Unknown effort"),
        (["--num-features", 10], "only for similarities"),
    ],
)
def test_a_bad_setting_gets_one_error(cli, flags, words):
    ran = cli("graph", *flags)
    assert ran.code == 2 and words in ran.err and not ran.out


def test_separate_pieces_are_drawn_apart(found):
    # Two chains, and a cluster alone.
    edges = np.array([*((i, 10 + i // 2) for i in range(10)), (10, 11), (12, 13)])
    sketch = network(Subject(replace(found.structure, edges=edges, lengths=np.ones(12))))
    nodes = np.array(sketch.nodes)
    for one, other in combinations([nodes[:2], nodes[2:4], nodes[4:]], 2):
        assert (one.max(axis=0) < other.min(axis=0)).any() or (
            other.max(axis=0) < one.min(axis=0)
        ).any()


def test_too_many_objects_are_refused():
    values = np.random.default_rng(0).normal(size=(101, 20))
    with pytest.raises(ps.InputError, match="the limit is 100"):
        ps.discover_graph(values)
    with pytest.raises(ps.InputError, match="up to 100 objects"):
        ps.compare(values, priors="graph")


def test_it_is_a_model_for_induction(found, table):
    fitted = ps.induce(table, model="graph", has=["d"], jobs=1)
    assert fitted.probability == pytest.approx(ps.induce(found, has=["d"]).probability, abs=1e-3)


def test_it_is_a_prior_that_predicts_its_own_data_best(table):
    priors = ["wishart", "graph"]
    result = ps.compare(table.iloc[:, :100], priors=priors, effort="quick", bias=False, jobs=1)
    assert result.held_out_scores.mean(axis=1).argmax() == 1


def test_a_graph_of_no_form_is_given_none():
    links = np.array(nx.petersen_graph().edges)
    truth = Graph(np.arange(10), np.full(10, 0.1), links, np.full(15, 2.0), 1 / 16)
    values = features_of(truth, 1500, np.random.default_rng(0))
    result = ps.discover(values, forms=["ring", "tree"], effort="quick", jobs=1)
    assert result.verdict == "no form fits"


def test_the_prior_draws_covariances_and_joins_a_study():
    draws = make_prior("graph").sample(6, 50, np.random.default_rng(0))
    assert draws.shape == (50, 6, 6) and (np.linalg.eigvalsh(draws) > 0).all()
    assert Settings(effort="quick").prior("graph").effort == "quick"
