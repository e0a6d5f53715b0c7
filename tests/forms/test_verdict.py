import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score
from verdict_cases import (
    distances_in,
    features_from,
    noise_raters,
    planted_covariance,
    raters_of,
    shuffled_cells,
    smooth_ring,
)

import priorscope as ps
from priorscope.covariance.standardize import has_uneven_scales
from priorscope.forms.data import prepare
from priorscope.forms.table import FORMS
from priorscope.forms.verdict.judge import judge
from priorscope.forms.verdict.wording import headline
from priorscope.tasks.runner import Runner

SIMPLE = ["partition", "chain", "ring", "tree"]


def discover(data, forms=SIMPLE, **options):
    return ps.discover(data, forms=forms, effort="quick", jobs=1, **options)


def judged(data, forms=FORMS, kind=None):
    """The verdict alone, without the search by score."""
    table = data if hasattr(data, "objects") else ps.read_objects(data, kind=kind)
    return judge(prepare(table, scale=None, for_search=True), forms, 0, Runner(jobs=1))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def ring_raters():
    return raters_of(smooth_ring(10), 12, np.random.default_rng(0))


@pytest.mark.parametrize(
    "null", ["embeddings", "centred", "variances", "raters", "shuffled", "popularity"]
)
def test_nothing_is_claimed_of_noise(null, rng):
    noise, rates = rng.normal(size=(8, 200)), rng.lognormal(0, 0.5, 14)
    counts = rng.poisson(30 * squareform(np.outer(rates, rates), checks=False))
    data, kind = {
        "embeddings": ((noise + 2 * rng.normal(size=200)) * rng.lognormal(size=200), None),
        "centred": (noise - noise.mean(axis=0), None),
        "variances": (noise * rates[:8, None] + rng.normal(size=200), None),
        "raters": (noise_raters(10, 12, rng), "similarity"),
        "shuffled": (shuffled_cells(distances_in(2, 10, rng), rng), "distance"),
        "popularity": (1.0 * squareform(counts), "similarity"),
    }[null]
    found = judged(data, kind=kind)
    assert (found.verdict, found.supported, found.explained) == ("no structure", (), 0)
    assert "show no structure" in headline(found, 8, list(FORMS))


@pytest.mark.parametrize("source", ["features", "raters"])
@pytest.mark.parametrize("form", SIMPLE)
def test_a_planted_form_is_named_whatever_all_objects_share(form, source, rng):
    covariance = planted_covariance(form, 12, rng)
    if source == "features":
        found = judged(features_from(covariance + 2, 1000, rng))
    else:
        found = judged(raters_of(covariance, 12, rng, noise=0.7), kind="similarity")
    assert found.supported == (form,)
    assert found.verdict == "a form fits" and found.explained > 0.85
    words, digits = headline(found, 12, list(FORMS)), int(0.995 <= found.explained < 0.9995)
    assert f"{found.structure.size} " in words and f"{found.explained:.{digits}%}" in words


def test_a_faint_space_is_seldom_a_form_though_a_rough_one_predicts_as_well(rng):
    def answer():
        distances = pdist(rng.normal(size=(14, 6)))
        covariance = np.exp(-1.2 * squareform(distances / distances.mean()))
        return judged(1.0 * (features_from(covariance, 300, rng) > 0.3), SIMPLE).answer

    # On held-out loss alone, seven of these are.
    assert sum(answer() in FORMS for _ in range(10)) <= 3


def test_a_smooth_ring_is_a_ring(rng):
    result = discover(features_from(smooth_ring(), 384, rng), ["chain", "ring"])
    assert (result.supported, result.dimensions) == (("ring",), 2)
    assignments = np.array(list(result.supported_structure.clusters.values()))
    assert set(np.diff(assignments) % 12) in ({1}, {11})


@pytest.mark.parametrize(("form", "shape"), [("grid", (4, 5)), ("cylinder", (3, 7))])
def test_a_lattice_is_named_with_its_shape(form, shape, rng):
    graph = nx.grid_2d_graph(*shape, periodic=(False, form == "cylinder"))
    order = rng.permutation(len(graph))
    distances = nx.floyd_warshall_numpy(graph)[np.ix_(order, order)]
    found = judged(raters_of(np.exp(-distances / 3), 10, rng, noise=0.5), kind="similarity")
    assert (found.answer, found.structure.shape) == (form, shape)


def test_a_hierarchy_is_named(rng):
    distances = nx.floyd_warshall_numpy(nx.balanced_tree(2, 3))
    found = judged(raters_of(np.exp(-distances / 2), 10, rng, noise=0.5), kind="similarity")
    assert found.answer == "hierarchy"


def test_an_object_with_one_large_feature_hides_nothing(rng):
    values = features_from(smooth_ring(), 200, rng)
    values[0] = np.eye(200)[0] + 1e-4 * rng.normal(size=200)
    assert judged(values, ["ring"]).comparison.structured


def test_piles_that_everyone_agrees_on_are_a_partition():
    piles = np.arange(12) % 4
    found = judged(1.0 * (piles[:, None] == piles), kind="similarity")
    assert found.structure.description == "a partition of 4 clusters"


def test_points_in_a_plane_get_a_map_and_no_form(rng, tmp_path):
    points = rng.uniform(size=(15, 2)) * [1.5, 1]
    result = discover(squareform(pdist(points)), ["grid"], kind="distance")
    assert (result.answer, result.verdict, result.supported) == ("plane", "no form fits", ())
    assert "no form fits (only the grid was searched for)" in result.summary()
    assert procrustes(points, result.coordinates)[2] < 0.01
    spread = np.cov(result.coordinates.T)
    assert spread[0, 0] > spread[1, 1] and spread[0, 1] == pytest.approx(0, abs=1e-9)
    assert {text.get_text() for text in result.plot().texts} == set(result.objects)

    saved = pd.read_csv(result.save(tmp_path) / "coordinates.csv", index_col=0)
    np.testing.assert_allclose(saved, ps.load(tmp_path).coordinates)
    assert (tmp_path / "map.svg").exists() and not (tmp_path / "clusters.csv").exists()
    induced = ps.induce(result, has=[result.objects[0]])
    chances = [induced.probabilities[name] for name in result.objects[1:]]
    assert spearmanr(chances, squareform(pdist(points))[0, 1:])[0] < -0.9


def test_points_in_a_space_get_its_dimensions(rng):
    found = judged(distances_in(4, 20, rng), kind="distance")
    assert (found.answer, found.supported, found.coordinates.shape) == ("space", (), (20, 4))
    assert found.explained > 0.9


def test_a_layer_that_is_a_plane_gets_a_map(rng, tmp_path):
    layer = features_from(
        np.exp(-(distances_in(2, 16, rng) ** 2) / 4) + 0.01 * np.eye(16), 500, rng
    )
    result = ps.measure_layers(layer, forms=["chain"], priors=["wishart"], effort="quick", jobs=1)
    (keys,) = result.to_dict()["layers"].values()
    assert (keys["answer"], keys["dimensions"]) == ("plane", 2)
    assert (result.save(tmp_path) / "map_layer1.svg").exists()
    assert len(pd.read_csv(tmp_path / "coordinates_layer1.csv")) == 16


def test_a_structure_is_named_as_the_simplest_form_that_it_is(rng):
    halves = features_from(np.kron(np.eye(2), np.ones((4, 4))) + 0.3 * np.eye(8), 200, rng)
    assert discover(halves, ["ring"]).supported == ("partition",)
    walk = rng.normal(size=(4, 500)).cumsum(axis=0).repeat(2, axis=0)
    assert discover(walk + 0.5 * rng.normal(size=(8, 500)), ["hierarchy"]).supported == ("chain",)


def test_without_the_check_nothing_is_supported(rng):
    result = discover(features_from(smooth_ring(8), 100, rng), ["ring"], holdout=False)
    assert (result.verdict, result.supported, result.explained) == (None, (), None)
    assert result.summary().startswith("Fit was not checked")


def test_raters_set_their_own_weight_unless_the_user_does(ring_raters, rng):
    def weight(ratings, **options):
        return discover(ratings, ["partition"], kind="similarity", holdout=False, **options)

    noisier = raters_of(smooth_ring(10), 12, rng, noise=3.0)
    assert weight(noisier).num_features < weight(ring_raters).num_features / 2 < 500
    assert weight(ring_raters, num_features=77).num_features == 77
    assert weight(ring_raters.mean(axis=0)).num_features == 1000


def test_careless_raters_do_not_hide_what_the_others_agree_on(ring_raters, rng):
    ratings = np.concatenate([ring_raters[:9], noise_raters(10, 3, rng)])
    assert judged(ratings, ["ring"], kind="similarity").answer == "ring"


def test_raters_get_a_ceiling_a_bootstrap_and_their_own_fits(ring_raters, rng, tmp_path):
    ratings = np.concatenate([ring_raters, noise_raters(10, 1, rng)])
    ratings[0, 1, 2] = ratings[0, 2, 1] = np.nan
    result = discover(ratings, ["partition", "ring"], kind="similarity", bootstrap=4)
    cells = pd.DataFrame(ratings[:, *np.triu_indices(10, 1)].T)
    lower = np.mean([cells[r].corr(cells.drop(columns=r).mean(axis=1)) for r in cells])
    upper = cells.corrwith(cells.mean(axis=1)).mean()
    assert result.noise_ceiling == pytest.approx({"lower": lower, "upper": upper})
    *attentive, random = (own["ring"] for own in result.findings.raters.with_models.values())
    assert min(attentive) > 0.7 > 0.4 > random
    assert (result.bootstrap.unit, result.bootstrap.forms["ring"]) == ("raters", 1)
    assert "noise ceiling" in (result.save(tmp_path) / "report.html").read_text(encoding="utf-8")
    assert ps.load(tmp_path).summary() == result.summary()


def test_the_answer_needs_neither_the_search_by_score_nor_a_weight(ring_raters):
    matrix = ps.read_objects(ring_raters.mean(axis=0), kind="similarity")
    alone = judged(matrix, forms=["ring"]).comparison
    assert alone.answer == "ring"
    assert discover(matrix, ["ring"]).comparison == alone
    weighted = discover(matrix, ["ring"], num_features=20).comparison
    assert weighted == alone


def test_a_table_too_large_to_fit_every_pair_is_judged_whole(rng):
    groups = np.arange(160) % 4
    values = rng.normal(size=(4, 200))[groups] + rng.normal(size=(160, 200))
    found = judged(values, forms=["partition"])
    assert adjusted_rand_score(list(found.structure.clusters.values()), groups) == 1


def test_the_bootstrap_and_every_file_describe_the_answer(tmp_path):
    result = discover(ps.example_objects(), ["tree"], bootstrap=2)
    tree, keys = result.supported_structure, result.to_dict()
    assert result.answer == result.to_frame().index[0] == keys["comparison"][0]["name"] == "tree"
    assert tree.description in result.summary() and not tree.is_same_graph(result["tree"])
    result.save(tmp_path)
    assert (tmp_path / "tree.nwk").read_text() == tree.to_newick()
    assert (tmp_path / "tree.graphml").read_text() == tree.to_graphml()
    assert (tmp_path / "tree-by-score.nwk").read_text() == result["tree"].to_newick()
    clusters = pd.read_csv(tmp_path / "clusters.csv", index_col=0)
    assert (clusters["tree"] + 13).to_dict() == tree.clusters
    assert sum(result.bootstrap.forms.values()) == 1
    support = {frozenset(group.objects): group.support for group in result.bootstrap.groups}
    assert support[frozenset({"Oak", "Pine", "Rose", "Daisy"})] == 1
    assert tree.description in ps.induce(result, has=["Dog"]).summary()


def test_scaling_uncovers_what_a_dominant_unit_hides(rng):
    values = features_from(smooth_ring(8), 200, rng)
    values[:, 0] = 300 * rng.normal(size=8)
    hidden = discover(values, ["chain", "ring"], scale=False)
    assert hidden.supported != ("ring",) and hidden.settings["scale"] is False
    result = discover(values, ["chain", "ring"])
    assert result.supported == ("ring",) and result.settings["scale"] is True
    assert not any("Warning" in note for note in result.notes)
    with pytest.raises(ps.InputError, match="Only features"):
        discover(smooth_ring(), kind="similarity", scale=True)


@pytest.mark.parametrize("binary", [False, True])
def test_copies_of_features_are_no_evidence(binary, rng):
    noise = rng.normal(size=(12, 40))
    copied = np.tile(1.0 * (noise > 0) if binary else noise, 4)
    result = discover(copied, ["partition"])
    assert (result.verdict, result.num_features) == ("no structure", 40)


def test_features_that_coincide_by_chance_all_count(rng):
    values = 1.0 * (features_from(smooth_ring(8), 300, rng) > 0)
    assert discover(values, ["partition"], holdout=False).num_features == 300


@pytest.mark.parametrize("seed", range(5))
def test_features_are_scaled_only_if_their_units_differ(seed):
    rng = np.random.default_rng(seed)
    normal = rng.normal(size=(15, 200))
    rare = 1.0 * (rng.random((60, 300)) < 1 / np.arange(2, 302))
    years = np.column_stack([normal, np.full(15, 2000)])
    for same in (normal, normal + 1e6, rare, rng.poisson(np.exp(normal) * 2.0)):
        assert not has_uneven_scales(same)
    for mixed in (normal * rng.lognormal(0, 1.5, 200), normal[:, :5] * [1, 1, 1, 50, 50], years):
        assert has_uneven_scales(mixed)


@pytest.mark.parametrize("kind", ["features", "similarity"])
def test_layers_and_forms_agree(kind, ring_raters, rng):
    data = features_from(smooth_ring(10), 100, rng) if kind == "features" else ring_raters
    own = {"hypotheses": {"round": {"cycle": list(range(10))}}, "kind": kind}
    alone = discover(data, ["ring"], **own).to_dict()
    layers = ps.measure_layers(
        {"only": data}, forms=["ring"], priors=["wishart"], effort="quick", jobs=1, **own
    )
    layer = layers.to_dict()["layers"]["only"]
    for key in (
        "answer",
        "comparison",
        "verdict",
        "supported",
        "explained",
        "num_features",
        "noise_ceiling",
    ):
        assert layer[key] == alone[key]
    assert layer["hypotheses"]["round"]["p_value"] == alone["hypotheses"]["round"]["p_value"] < 0.01


def test_a_layer_of_noise_is_given_no_form(rng):
    options = {"forms": ["ring"], "priors": ["wishart"], "effort": "quick", "jobs": 1}
    noise = rng.normal(size=(8, 100))
    assert "shows no structure" in ps.measure_layers(noise, **options).summary()
    assert "fit was not checked" in ps.measure_layers(noise, holdout=False, **options).summary()


@pytest.mark.parametrize("seed", [0, 5])
def test_weak_features_of_five_dimensions_are_not_called_a_grid(seed):
    rng = np.random.default_rng([seed, *b"five dimensions, features"])
    distances = distances_in(5, 20, rng)
    values = features_from(np.exp(-distances / distances.mean()), 200, rng)
    result = judged(values, forms=["chain", "grid"])
    assert (result.verdict, result.supported) == ("no form fits", ())
