from itertools import permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from enumeration import canonical
from planted_relations import NOISE, formless, noise, planted, wiring
from sklearn.linear_model import PoissonRegressor

import priorscope as ps
from priorscope.relations import FORM_NAMES
from priorscope.relations.activity import gain_over_activity
from priorscope.relations.chance import log_wiring_p_value, shuffled_p_value
from priorscope.relations.hypotheses import readings
from priorscope.relations.likelihood import Relation
from priorscope.storage.saved import to_json


def discover(values, **options):
    return ps.discover_relations(values, **{"effort": "quick", "jobs": 1} | options)


@pytest.mark.parametrize("kind", NOISE)
def test_a_random_network_has_no_structure(kind):
    result = discover(noise(kind, np.random.default_rng(1), size=12))
    assert (result.verdict, result.supported) == ("no structure", ())
    assert "no clear structure" in result.summary()


@pytest.mark.parametrize("form", ["order", "ring", "directed-chain"])
def test_a_fixed_wirings_p_value_is_valid_over_every_shuffle(form):
    upper, expected = np.triu_indices(4, 1), wiring(form, range(4))
    pairs = [(0, 0), (0, 0), (0, 0), (1, 2), (5, 0), (7, 2)]
    p_values = []
    for order in set(permutations(pairs)):
        for dealt in product(*({pair, pair[::-1]} for pair in order)):
            values = np.full((4, 4), np.nan)
            values[upper], values.T[upper] = np.transpose(dealt)
            p_values.append(np.exp(log_wiring_p_value(Relation(values, True), expected)))
    assert min(p_values) <= 0.2 + 1e-9
    for level in np.unique(p_values):
        assert np.mean(p_values <= level) <= level + 1e-9


def test_a_ring_with_one_object_at_each_place_is_seen():
    rng = np.random.default_rng(0)
    values = planted("directed-ring", 12, 12, rng, high=20, low=1, counts=True)[0]
    assert shuffled_p_value(Relation(values, True), rng) > 0.01
    assert discover(values, forms=["order", "directed-ring"]).supported == ("directed-ring",)


@pytest.mark.filterwarnings("error")
def test_too_few_objects_or_equal_cells_have_no_structure():
    for values in (np.eye(3, k=1), np.full((6, 6), 5)):
        result = discover(values, forms="order")
        assert result.verdict == "no structure" and "so few" in result.summary()


def test_a_pattern_of_missing_cells_is_not_structure():
    values = noise("links", np.random.default_rng(0), size=24)
    values[:12, 12:] = values[12:18, :12] = np.nan
    assert shuffled_p_value(Relation(values, False), np.random.default_rng(0)) > 0.05


@pytest.mark.parametrize(
    "form, counts",
    [
        ("partition", False),
        ("order-noself", True),
        ("chain", True),
        ("directed-ring", False),
        ("hierarchy", True),
    ],
)
def test_a_planted_form_is_supported_first(form, counts):
    rng = np.random.default_rng(0)
    values, labels = planted(form, 21, 7, rng, high=5 if counts else 0.9, counts=counts)
    rivals = [name for name in FORM_NAMES if name == form or not name.endswith("noself")]
    result = discover(values, forms=rivals)
    assert result.verdict == "a form fits" and result.supported[0] == form
    assert canonical(result.structure.labels) == canonical(labels)
    assert result.explained > 0.9


def test_a_winner_whose_wiring_is_contradicted_is_not_supported():
    values, _ = planted("directed-hierarchy-noself", 30, 5, np.random.default_rng(0), high=1, low=0)
    result = discover(values, forms=["partition-noself", "directed-hierarchy-noself"])
    assert result["partition-noself"].explained == 0
    assert result.supported == ("directed-hierarchy-noself",)
    alone = discover(values, forms=["partition-noself"])
    assert (alone.verdict, alone.supported) == ("no form fits", ())


@pytest.mark.parametrize(
    "kind, size", [("activity", 12), ("senders", 12), ("hubs", 42), ("blocks", 21)]
)
def test_structure_of_no_form_gets_none(kind, size):
    result = discover(formless(kind, np.random.default_rng(0), size))
    assert (result.verdict, result.supported) == ("no form fits", ())
    assert "no form fits" in result.summary()


def test_the_gain_over_activity_is_that_of_a_poisson_regression():
    rng = np.random.default_rng(0)
    expected = wiring("ring", range(8))
    values = rng.poisson(rng.gamma(3, 2, (8, 1)) * (1 + 2 * expected)).astype(float)
    values[np.eye(8, dtype=bool) | (rng.random((8, 8)) < 0.1)] = np.nan
    rows, columns = np.nonzero(~np.isnan(values))
    counts = values[rows, columns]
    design = np.column_stack([np.eye(8)[rows], np.eye(8)[columns], expected[rows, columns]])
    without, means = (
        PoissonRegressor(alpha=0, tol=1e-9, max_iter=1000).fit(own, counts).predict(own)
        for own in (design[:, :-1], design)
    )
    dispersion = ((counts - means) ** 2 / means).sum() / (len(counts) - 16)
    plain = (counts * np.log(means / without)).sum() / dispersion
    assert gain_over_activity(Relation(values, True), expected) == pytest.approx(plain, rel=1e-4)


def test_one_structure_is_named_as_its_simplest_form():
    result = discover(
        planted("chain", 20, 4, np.random.default_rng(0), high=1, low=0)[0],
        forms=["hierarchy", "chain"],
    )
    assert np.array_equal(result["hierarchy"].expected(), result["chain"].expected())
    assert result.supported == ("chain",)


def test_an_undirected_tree_starts_at_its_hub_and_keeps_its_links():
    tree = nx.Graph(["ab", "bc", "cd", "ce", "cf"])
    mine = discover(tree, forms="partition", hypotheses={"mine": tree}).hypotheses["mine"]
    assert mine.clusters[0] == ("c",)
    np.testing.assert_array_equal(mine.expected(), nx.to_numpy_array(tree))
    assert len(mine.plot().axes[0].patches) == 6 + 5


def test_missing_links_are_predicted():
    rng = np.random.default_rng(0)
    truth = planted("directed-ring", 24, 4, rng, high=0.95, low=0.02)[0]
    hidden = (rng.random(truth.shape) < 0.2) & ~np.isnan(truth)
    missing = discover(np.where(hidden, np.nan, truth), forms="directed-ring").missing_links()
    actual = truth[missing["from"].astype(int), missing["to"].astype(int)]
    assert len(missing) == hidden.sum()
    assert np.mean((missing["probability"] - actual) ** 2) < 0.06


@pytest.fixture(scope="module")
def pecking():
    names = list("abcdefgh")
    wins = np.random.default_rng(0).poisson(6 * np.triu(np.ones((8, 8)), 1) + 0.3)
    return pd.DataFrame(wins, names, names)


def test_a_true_hypothesis_beats_shuffles_and_a_false_one_does_not(pecking):
    guesses = {"true": list("abcdefgh"), "false": list("ehbfadgc")}
    true, false = discover(pecking, forms="order", hypotheses=guesses).hypotheses.values()
    assert true.form.startswith("order") and true.p_value < 0.01 and true.explained > 0.9
    assert false.p_value > 0.05


def test_every_way_to_write_a_hypothesis_gives_the_same_structure(pecking):
    found = discover(pecking, forms="order-noself").best
    groups = [list(own) for own in found.clusters]
    ways = [
        found,
        groups,
        found.to_networkx(),
        nx.parse_graphml(found.to_graphml()),
        pd.Series(10 * found.labels, found.objects).iloc[::-1],
        {"labels": found.labels, "links": found.links},
    ]
    for way in ways:
        (same,) = (own for form, own in readings(way, found.objects) if form.name == found.form)
        assert same.labels.tolist() == found.labels.tolist()


@pytest.mark.parametrize(
    "hypothesis, words",
    [
        (list("abc"), "none for 'd'"),
        (list("abcdefgz"), "Unknown object"),
        (list("aabcdefgh"), "each object once"),
        ({"labels": [0, 1]}, "2 labels for 8"),
        ({"links": ["ab"]}, "two ends"),
        (nx.complete_bipartite_graph("abcd", "efgh"), "don't make any"),
        (3, "Give the objects in order"),
    ],
)
def test_a_bad_hypothesis_is_named(pecking, hypothesis, words):
    with pytest.raises(ps.InputError, match=f"'mine'.*{words}"):
        discover(pecking, hypotheses={"mine": hypothesis})


def test_workers_do_not_change_the_result(pecking):
    one, two = (discover(pecking, forms=["order", "ring"], jobs=jobs) for jobs in (1, 2))
    assert to_json(one) == to_json(two)


@pytest.mark.parametrize(
    "name, form",
    [
        ("mangabeys.mat", "order"),
        ("cabinet.csv", "hierarchy-noself"),
        ("kula.csv", "directed-ring"),
        ("demo_hierarchy.csv", "directed-hierarchy-noself"),
    ],
)
def test_kemp_and_tenenbaums_relations_get_their_forms(reference_data, name, form):
    assert discover(ps.read_relations(reference_data / "relations" / name)).supported[0] == form
