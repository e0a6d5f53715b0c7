import networkx as nx
import numpy as np
import pandas as pd
import pytest
from enumeration import canonical
from planted_relations import NOISE, formless, noise, planted
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist
from scipy.special import expit

import priorscope as ps
from priorscope.relations import FORM_NAMES
from priorscope.relations.answer import find_answer
from priorscope.relations.candidates import Fitter
from priorscope.relations.held_out import LINK_CANDIDATES, predict_pairs
from priorscope.relations.hypotheses import readings
from priorscope.relations.likelihood import Relation
from priorscope.storage.saved import to_json
from priorscope.tables.relations import as_relation


def discover(values, **options):
    return ps.discover_relations(values, **{"effort": "quick", "jobs": 1} | options)


def answer_to(values, contests=None):
    """The verdict alone, without the search for top scores."""
    table = as_relation(values)
    return find_answer(Relation.of(table), table.objects, FORM_NAMES, contests, 0)


def fights(chances, rng, rates=6.0):
    """A few animals fight far more than the rest."""
    busy = rng.lognormal(0, 0.8, len(chances))
    meetings = np.triu(rng.poisson(rates * np.outer(busy, busy)), 1)
    first = rng.binomial(meetings, chances)
    return first + (meetings - first).T


def in_families(size):
    family = np.arange(size) % 3
    return np.where(family == family[:, None], 12.0, 1.0)


def ranked(size):
    return expit(2.0 * (np.arange(size) - np.arange(size)[:, None]))


@pytest.mark.parametrize("kind", NOISE)
def test_a_random_network_has_no_structure(kind):
    assert answer_to(noise(kind, np.random.default_rng(1), size=12)).comparison.answer == "nothing"


@pytest.mark.parametrize("kind, size", [("activity", 12), ("senders", 12), ("hubs", 30)])
def test_activity_alone_is_no_structure(kind, size):
    found = answer_to(formless(kind, np.random.default_rng(0), size))
    assert found.comparison.answer == "nothing"


def test_a_pattern_of_missing_cells_is_not_structure():
    values = noise("links", np.random.default_rng(0), size=24)
    values[:12, 12:] = values[12:18, :12] = np.nan
    assert answer_to(values).comparison.answer == "nothing"


@pytest.mark.filterwarnings("error")
def test_too_few_objects_or_equal_cells_have_no_structure():
    one_way = np.where(np.eye(3, k=1), 4, np.nan)
    for values in (
        np.eye(3, k=1),
        np.full((6, 6), 5),
        ps.read_relations(one_way, absent="missing"),
    ):
        result = discover(values, forms="order")
        assert (result.verdict, result.supported) == ("no structure", ())
        assert "no clear structure" in result.summary() and "so few" in result.summary()


def test_contests_are_judged_on_who_wins_whoever_meets():
    rng = np.random.default_rng(0)
    order = answer_to(fights(ranked(15), rng, in_families(15)))
    assert order.contests and order.fitted.form.startswith("order")
    assert np.corrcoef(order.fitted.labels, np.arange(15))[0, 1] > 0.9

    coins = fights(rng.choice([0.03, 0.97], (15, 15)), rng, in_families(15))
    assert answer_to(coins).comparison.answer == "nothing"
    assert answer_to(coins, contests=False).comparison.structured


def test_groups_that_beat_each_other_in_turn_are_a_ring():
    step = (np.arange(12) - np.arange(12)[:, None]) % 3
    found = answer_to(fights(np.choose(step, [0.5, 0.97, 0.03]), np.random.default_rng(0)))
    assert found.fitted.form.startswith("directed-ring")
    assert canonical(found.fitted.labels) == canonical(np.arange(12) % 3)


def test_titles_that_name_the_winner_make_contests():
    wins = fights(np.full((15, 15), 0.5), np.random.default_rng(0), in_families(15))
    rows = [(f"a{i}", f"a{j}", wins[i, j]) for i, j in np.argwhere(wins)]
    answers = [
        discover(pd.DataFrame(rows, columns=[*ends, "count"]), forms="partition").answer
        for ends in (("winner", "loser"), ("sender", "receiver"))
    ]
    assert answers == ["nothing", "partition"]


def test_contests_need_both_directions():
    table = ps.read_relations(np.where(np.eye(4, k=1), 3, np.nan), absent="missing")
    with pytest.raises(ps.InputError, match="both directions"):
        discover(table, forms="order", contests=True)


@pytest.mark.parametrize(
    "form, counts",
    [
        ("partition", False),
        ("chain", True),
        ("directed-ring", False),
        ("hierarchy", True),
    ],
)
def test_a_planted_form_is_the_answer(form, counts):
    rng = np.random.default_rng(0)
    values, labels = planted(form, 21, 7, rng, high=5 if counts else 0.9, counts=counts)
    found = answer_to(values)
    assert found.comparison.answer == found.fitted.form == form
    assert canonical(found.fitted.labels) == canonical(labels)


def test_planted_tiers_keep_their_order():
    """A single stray win can set two of a tier apart, since each pair weighs one."""
    values, labels = planted("order-noself", 21, 7, np.random.default_rng(0), high=5, counts=True)
    found = answer_to(values).fitted
    assert found.form == "order-noself" and found.size <= 9
    higher = labels[:, None] < labels
    assert found.expected()[higher].mean() > 0.98 and not found.expected().T[higher].any()


def test_a_ring_with_one_object_at_each_place_is_seen():
    rng = np.random.default_rng(0)
    values = planted("directed-ring", 12, 12, rng, high=20, low=1, counts=True)[0]
    found = answer_to(values).fitted
    assert (found.form, found.size) == ("directed-ring", 12)


def test_a_form_that_the_data_contradict_is_not_supported():
    values, _ = planted("directed-hierarchy-noself", 30, 5, np.random.default_rng(0), high=1, low=0)
    result = discover(values, forms=["partition-noself", "directed-hierarchy-noself"])
    assert result["partition-noself"].deviance_explained == 0
    assert result.supported == ("directed-hierarchy-noself",)
    alone = discover(values, forms=["partition-noself"])
    assert (alone.verdict, alone.supported) == ("no form fits", ())


def test_clusters_wired_at_random_are_free_blocks(tmp_path):
    result = discover(formless("blocks", np.random.default_rng(1), 28), forms=["hierarchy", "ring"])
    assert (result.answer, result.verdict, result.supported) == ("blocks", "no form fits", ())
    clusters = pd.read_csv(result.save(tmp_path) / "clusters.csv", index_col=0)
    assert clusters.iloc[:, 0].tolist() == (result.blocks + 1).tolist()


def test_neighbours_in_a_plane_get_a_map(tmp_path):
    points = np.random.default_rng(0).random((40, 2))
    result = discover(1 * (cdist(points, points) < 0.3), forms=["hierarchy", "ring"])
    assert (result.answer, result.supported, result.dimensions) == ("plane", (), 2)
    assert procrustes(points, result.coordinates)[2] < 0.2
    spread = np.cov(result.coordinates.T)
    assert spread[0, 1] == pytest.approx(0, abs=1e-9) and spread[0, 0] > spread[1, 1]
    saved = pd.read_csv(result.save(tmp_path) / "coordinates.csv", index_col=0)
    np.testing.assert_allclose(saved, result.coordinates, atol=1e-4)
    assert (tmp_path / "map.png").exists()


def test_a_circle_counts_as_a_ring():
    found = answer_to(nx.watts_strogatz_graph(24, 6, 0))
    assert (found.comparison.answer, found.fitted.form) == ("circle", "ring")
    assert set(np.diff(found.fitted.labels) % 24) in ({1}, {23})


def test_no_fit_sees_the_pairs_that_it_predicts(monkeypatch):
    values = planted("ring", 8, 4, np.random.default_rng(0), high=5, counts=True)[0]
    hidden = []

    def recording(training, *others):
        hidden.append(training.missing)
        return Fitter(training, *others)

    monkeypatch.setattr("priorscope.relations.held_out.Fitter", recording)
    pairs = predict_pairs(Relation(values, True), False, LINK_CANDIDATES, FORM_NAMES, 0).pairs
    assert pairs.shape == (2, 28)
    assert all(np.array_equal(own, own.T) for own in hidden)
    np.testing.assert_array_equal(np.sum(hidden, axis=0), 1 - np.eye(8))


def test_everything_shown_is_the_one_answer(pecking, tmp_path):
    result = discover(pecking)
    alone = answer_to(pecking)
    assert result.comparison == alone.comparison
    assert result.answer == result.supported[0] == result.overview().index[0]
    assert result.structure.description in result.summary()
    labels = alone.fitted.labels.tolist()
    clusters = pd.read_csv(result.save(tmp_path) / "clusters.csv", index_col=0)
    graph = nx.read_graphml(tmp_path / f"{result.answer}.graphml")
    assert (clusters.iloc[:, 0] - 1).tolist() == labels
    assert [graph.nodes[name]["cluster"] for name in result.objects] == labels


def test_one_structure_is_named_as_its_simplest_form():
    values = planted("chain", 20, 4, np.random.default_rng(0), high=1, low=0)[0]
    assert answer_to(values).fitted.form == "chain"


def test_an_undirected_tree_starts_at_its_hub_and_keeps_its_links():
    tree = nx.Graph(["ab", "bc", "cd", "ce", "cf"])
    mine = discover(tree, forms="partition", hypotheses={"mine": tree}).hypotheses["mine"]
    assert mine.clusters[0] == ("c",)
    np.testing.assert_array_equal(mine.expected(), nx.to_numpy_array(tree))
    assert len(mine.plot().patches) == 6 + 5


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
    assert true.form.startswith("order") and true.p_value < 0.01 and true.deviance_explained > 0.6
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
        ("kula.csv", "directed-ring"),
        ("demo_hierarchy.csv", "directed-hierarchy-noself"),
    ],
)
def test_kemp_and_tenenbaums_relations_get_their_forms(reference_data, name, form):
    assert answer_to(ps.read_relations(reference_data / "relations" / name)).fitted.form == form
