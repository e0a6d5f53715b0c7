import networkx as nx
import numpy as np
import pandas as pd
import pytest
from plain_graphs import dense_covariance, features_of, planted

import priorscope as ps
from priorscope.forms.table import FORMS


def discover(data, **options):
    return ps.discover(data, **{"effort": "quick", "holdout": False, "jobs": 1} | options)


@pytest.fixture(scope="module")
def chain_values():
    return features_of(planted("chain", 8), 300)


@pytest.mark.parametrize("form", ["partition", "chain", "ring", "hierarchy", "tree"])
def test_the_planted_form_wins(form):
    result = discover(features_of(planted(form, 12), 3000))
    assert result.best.form == form
    assert [s.log_score for s in result] == sorted((s.log_score for s in result), reverse=True)


def test_the_edges_give_the_covariance(chain_values):
    for found in discover(chain_values):
        plain = dense_covariance(found.edges, found.lengths, 8, found.sigma)
        np.testing.assert_allclose(found.covariance, plain, atol=1e-9)


def test_units_column_order_and_workers_change_nothing(chain_values):
    values = chain_values[:, :80].copy()
    values[0, :9] = values[3, 9:18] = np.nan
    options = {"forms": ["chain", "tree"], "holdout": True}
    first = discover(values, **options)
    second = discover(values[:, ::-1] * 1e6 + 5, jobs=2, **options)
    assert [s.log_score for s in first] == pytest.approx([s.log_score for s in second], abs=1e-4)
    losses = [result.comparison.to_frame()["loss"].to_dict() for result in (first, second)]
    assert losses[0] == pytest.approx(losses[1], abs=1e-4)


def test_identical_objects_are_fitted_as_one(chain_values):
    once = discover(chain_values, forms="chain").best
    result = discover(chain_values[[0, 1, 2, 2, 3, 4, 5, 6, 7, 0]], forms="chain")
    assert result.best.log_score == pytest.approx(once.log_score)
    assert result.best.identical == ((0, 9), (2, 3))
    assert result.best.edges[0, 1] == result.best.edges[9, 1]
    assert any("Identical" in note for note in result.notes)


def test_reaching_the_floor_is_reported(chain_values):
    values = np.vstack([chain_values, chain_values[0] + 1e-4 * chain_values[5]])
    assert any("floor" in note for note in discover(values, forms="chain").notes)


def test_an_object_with_no_data_is_dropped_by_name(chain_values):
    frame = pd.DataFrame(chain_values, index=list("abcdefgh"))
    frame.loc["ghost"] = np.nan
    frame["constant"] = [1.0] * 8 + [np.nan]
    result = discover(frame, forms="chain")
    assert "ghost" not in result.objects
    assert any("ghost" in note for note in result.notes)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (np.ones((5, 8)), "same value"),
        (np.arange(16.0).reshape(2, 8), "three objects"),
        (np.tile(np.arange(8.0), (4, 1)), "identical"),
        (np.random.default_rng(0).normal(size=(3001, 3)), "limit"),
    ],
)
def test_unusable_tables_are_refused(values, words):
    with pytest.raises(ps.InputError, match=words):
        discover(values)


def test_too_many_patterns_of_gaps_are_refused():
    values = np.random.default_rng(0).normal(size=(400, 1000))
    with pytest.raises(ps.InputError, match="patterns of missing cells"):
        discover(np.where(values > 1, np.nan, values))


def test_distances_keep_their_form():
    values = features_of(planted("ring", 12), 3000)
    distances = np.linalg.norm(values - values[:, None], axis=2)
    result = discover(distances, kind="distance", forms=["chain", "ring", "tree"], holdout=True)
    assert result.best.form == "ring"
    assert (result.answer, result.comparison.unit) == ("ring", "pair")


@pytest.mark.parametrize("shared", [0.0, 1.0])
@pytest.mark.parametrize("seed", range(3))
def test_noise_has_no_structure(seed, shared):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(8, 100)) + shared * rng.normal(size=100)
    result = discover(noise, forms=["partition", "tree"], holdout=True)
    assert "no structure" in result.summary()


def test_unrelated_similarities_have_no_structure():
    assert (
        discover(np.eye(5), kind="similarity", forms=["partition", "tree"]).verdict
        == "no structure"
    )


@pytest.mark.parametrize("form", ["chain", "ring", "tree"])
def test_centring_the_features_leaves_the_form(form):
    values = features_of(planted(form, 12), 1000)
    result = discover(values - values.mean(axis=0), forms=["partition", "chain", "ring", "tree"])
    assert result.best.form == form
    assert any("added back" in note for note in result.notes)


def test_no_form_fits_random_factors():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(14, 3)) @ rng.normal(size=(3, 200)) + rng.normal(0, 0.3, (14, 200))
    result = discover(values, forms=["partition", "tree"], holdout=True)
    assert "no form fits" in result.summary()
    assert any("negative covariance" in note for note in result.notes)


def test_a_true_form_fits_and_has_support(chain_values):
    result = discover(chain_values, forms=["partition", "chain"], holdout=True, bootstrap=10)
    assert result.verdict == "a form fits"
    assert result.bootstrap.forms == {"chain": 1.0, "partition": 0.0}
    support = {
        frozenset(map(result.objects.index, g.objects)): g.support for g in result.bootstrap.groups
    }
    assert support[frozenset({0, 1})] >= 0.9


def test_an_unchecked_ranking_gives_its_lead_and_supports_nothing():
    result = discover(features_of(planted("chain", 6), 30), forms=["chain", "ring"])
    lead = abs(result["chain"].log_score - result["ring"].log_score)
    assert lead < 3 and f"{lead:.1f} nats ahead" in result.summary()
    assert result.summary().startswith("Fit was not checked") and not result.supported
    assert not {"held_out", "too_close"} & set(result.to_dict())


def test_the_same_graph_under_another_form_is_no_rival(chain_values):
    result = discover(chain_values, forms=["grid", "chain", "hierarchy", "partition"])
    assert (result.best.form, result.runner_up.form) == ("chain", "partition")
    assert result["grid"].shape == (1, 4)
    assert "the same as the chain" in result.to_frame().loc["grid", "structure"]


@pytest.mark.parametrize("form", FORMS)
def test_an_exported_structure_scores_the_same_as_a_hypothesis(form):
    frame = pd.DataFrame(features_of(planted(form, 16), 1000)).add_prefix("it's ", axis=0)
    found = discover(frame, forms=form, effort="default").best
    graph = found.to_networkx()
    own = {"graph": graph, "edges": list(graph.edges)}
    if nx.is_tree(graph):
        own["newick"] = found.to_newick()
    for scored in discover(frame, forms="partition", hypotheses=own).hypotheses.values():
        assert scored.log_evidence == pytest.approx(found.log_evidence, abs=1e-3)
        assert scored.log_score > found.log_score - 1e-3


def test_hypotheses_are_recognised_and_ranked(chain_values):
    frame = pd.DataFrame(chain_values, index=list("abcdefgh"))
    own = {
        "pairs": list("11223344"),
        "mixed": dict(zip("abcdefgh", "12341234", strict=True)),
        "line": list(zip("ABCDEFG", "BCDEFGH", strict=True)),
        "taxonomy": "((a:1,b:2)x,(c,d)[note],(e,f),('g',h,unlisted));",
        "tangle": [*zip("abcdefg", "bcdefgh", strict=True), ("a", "c"), ("c", "h")],
    }
    scored = discover(frame, forms="partition", hypotheses=own).hypotheses
    assert [s.form for s in scored.values()] == ["partition", "partition", "chain", "tree", "graph"]
    assert scored["pairs"].log_score > scored["mixed"].log_score + 100


@pytest.mark.parametrize(
    ("hypothesis", "words"),
    [("((a,b),(c,d));", "lacks 'e'"), ("((a,b),(c,d)", "brackets"), (["x"] * 3, "3 labels")],
)
def test_a_bad_hypothesis_is_named(chain_values, hypothesis, words):
    with pytest.raises(ps.InputError, match=f"'mine'.*{words}"):
        discover(
            pd.DataFrame(chain_values, index=list("abcdefgh")), hypotheses={"mine": hypothesis}
        )
