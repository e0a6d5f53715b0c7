"""Clusters as merged components, stray rows, and the verdict."""

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_iris, load_wine, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from priorscope.mixtures import FiniteMixture, InfiniteMixture
from priorscope.mixtures.coordinates import Coordinates, continuous
from priorscope.mixtures.discriminant import fit_discriminant
from priorscope.mixtures.linkage import link_components
from priorscope.mixtures.merging import choose_cuts, cut_into_clusters
from priorscope.mixtures.valleys import fit_valley, two_normal_gain
from priorscope.mixtures.verdict import compare_groups

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

SHAPES = {
    "normal": stats.norm(),
    "lognormal": stats.lognorm(0.8),
    "student": stats.t(3),
    "uniform": stats.uniform(0, 4),
}
every_shape = pytest.mark.parametrize("shape", SHAPES)


def fit(values, sweeps=40, component="auto"):
    return InfiniteMixture(component=component, n_sweeps=sweeps, n_chains=2).fit(values)


def merged(coordinates, components):
    tree = link_components(coordinates, components)
    return cut_into_clusters(coordinates, tree, choose_cuts(tree))


def evenly(shape, count):
    return SHAPES[shape].ppf((np.arange(count) + 0.5) / count)


def assert_one_answer(result, clusters):
    keys, answer = result.to_dict(), "groups" if clusters > 1 else "nothing"
    assert keys["answer"] == keys["comparison"][0]["name"] == result.overview().index[0] == answer
    assert keys["separated"] == (clusters > 1) == ("has separate groups" in result.summary())
    assert keys["num_clusters"] == clusters == len(set(keys["labels"]) - {clusters})
    assert len(result.profiles().drop(index="stray", errors="ignore")) == clusters


@every_shape
@pytest.mark.parametrize("component", ["auto", "gaussian"])
def test_one_group_of_any_shape_is_not_separated(shape, component):
    result = fit(SHAPES[shape].rvs((300, 2), random_state=0), component=component).result_
    assert_one_answer(result, 1)
    assert result.num_clusters_posterior().idxmax() == 1
    assert "no separate groups" in result.summary()
    if component == "gaussian":  # With no transform, it is the merging that makes one cluster.
        assert result.num_components > 2 or shape in ("normal", "student")


@every_shape
def test_three_groups_of_any_shape_are(shape):
    truth = np.arange(300) % 3
    values = SHAPES[shape].rvs((300, 2), random_state=0) + 12 * np.eye(3)[truth, 1:]
    model = fit(values)
    assert_one_answer(model.result_, 3)
    assert model.result_.num_clusters_posterior().idxmax() == 3
    assert adjusted_rand_score(truth, model.labels_) > 0.9
    assert np.mean(model.predict(values) == model.labels_) > 0.95


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_real_groups_survive_merging(load):
    values, truth = load(return_X_y=True)
    model = fit(values, sweeps=200)
    assert (model.n_clusters_, model.result_.separated) == (3, True)
    assert adjusted_rand_score(truth, model.labels_) > 0.85


@pytest.mark.parametrize(
    "table",
    [
        make_moons(300, noise=0.06, random_state=0),
        make_circles(400, noise=0.04, factor=0.4, random_state=0),
    ],
    ids=["crescents", "rings"],
)
def test_two_curved_groups_are_two_and_each_alone_is_one(table):
    values, truth = table
    model = fit(values, sweeps=80)
    assert_one_answer(model.result_, 2)
    assert adjusted_rand_score(truth, model.labels_) > 0.95
    assert np.mean(model.predict(values) == model.labels_) > 0.95
    assert_one_answer(fit(values[truth == 0], sweeps=80).result_, 1)


@pytest.mark.parametrize("clusters", [1, 2])
def test_em_gets_the_same_verdict(clusters):
    truth = np.arange(240) % clusters
    values = np.random.default_rng(0).exponential(size=(240, 2)) + 10 * truth[:, None]
    model = FiniteMixture(component="gaussian", max_clusters=5, n_restarts=2).fit(values)
    assert_one_answer(model.result_, clusters)
    assert model.result_.to_dict()["num_components"] > clusters
    assert adjusted_rand_score(truth, model.predict(values)) > 0.95
    assert model.predict_proba(values) == pytest.approx(model.result_.membership, abs=0.05)

    fixed = FiniteMixture(3, component="gaussian", n_restarts=2).fit(values)
    assert (fixed.n_clusters_, fixed.result_.separated) == (3, clusters > 1)
    assert FiniteMixture(1).fit(values).result_.answer is None


@pytest.mark.parametrize(("apart", "answer"), [(0, "nothing"), (8, "groups")])
def test_each_fold_finds_its_groups_without_the_held_out_rows(apart, answer):
    points = np.random.default_rng(0).normal(size=(50, 3))
    points[:25, 0] += apart
    seen = []

    def halves(rows, rng):
        seen.extend(rows[:, 0])
        return 1 * (rows[:, 0] > rows[:, 0].mean())

    assert compare_groups(points, continuous(points), halves, 1, seed=0).answer == answer
    assert np.unique(seen, return_counts=True)[1].tolist() == [4] * 50


def test_a_valley_costs_nothing_on_average_once_it_is_filled():
    hump = evenly("normal", 400)
    valley = fit_valley(hump, hump + 6)
    filled = np.r_[
        hump[:200], np.linspace(0, 6, round(400 * 6 * stats.norm.pdf(0))), hump[200:] + 6
    ]
    one_mode, two_modes = valley.losses(filled).mean(axis=1)
    assert one_mode == pytest.approx(two_modes, abs=0.01)
    assert valley.losses(np.array([0.0, 3.0]))[1] == pytest.approx([0, 1], abs=0.04)
    assert not fit_valley(hump, hump + 1.5).losses(filled).any()


def test_stray_rows_are_counted_apart():
    values = np.random.default_rng(0).normal(size=(200, 2))
    values[:3] = [[30, 0], [0, -40], [-25, 25]]
    result = fit(values).result_
    assert result.labels.tolist() == [1] * 3 + [0] * 197
    assert result.summary().startswith("Found 1 cluster and 3 stray rows in 200 rows.")
    assert (result.separated, result.num_clusters_interval()) == (False, (1, 1))
    assert result.to_dict()["sizes"].tolist() == [197]
    assert result.profiles()["rows"].to_dict() == {0: 197, "stray": 3}
    assert result.plot().get_legend()


def test_a_small_tight_group_is_no_stray():
    values = np.random.default_rng(0).normal(size=(200, 2))
    values[:8] += 15
    result = fit(values).result_
    assert (result.num_clusters, result.num_strays, result.separated) == (2, 0, True)


def test_two_normals_with_a_faint_valley_touch_but_two_flat_halves_are_one():
    halves, hump = np.arange(80) // 40, evenly("normal", 40)
    assert merged(continuous(np.sort(np.r_[hump, hump + 3.6])[:, None]), halves).touching == (
        (0, 1),
    )
    assert merged(continuous(evenly("uniform", 80)[:, None]), halves).size == 1


@pytest.mark.parametrize(("copies", "clusters"), [(1, 1), (2, 1), (3, 2)])
def test_two_discrete_columns_make_no_valley_but_three_that_agree_do(copies, clusters):
    coin = np.arange(200) // 100
    coordinates = Coordinates(np.tile(coin[:, None], copies).astype(float), np.arange(copies))
    assert merged(coordinates, coin).size == clusters


@pytest.mark.parametrize(("items", "clusters"), [(2, 1), (5, 2)])
def test_an_answer_recorded_twice_with_slips_is_no_class_but_five_items_show_one(items, clusters):
    rng = np.random.default_rng(0)
    answers = (np.arange(240)[:, None] % 2) ^ (rng.random((240, items)) < 0.04)
    assert_one_answer(fit(np.c_[answers, rng.normal(size=(240, 2))]).result_, clusters)


def test_many_columns_do_not_part_arbitrary_halves():
    points = np.random.default_rng(0).normal(size=(60, 40))
    line = fit_discriminant(continuous(points), np.arange(30), np.arange(30, 60))
    assert stats.mannwhitneyu(line.low, line.high, alternative="less").pvalue > 0.05


@every_shape
def test_one_mode_beats_two_normals_unless_there_are_two(shape):
    scores = evenly(shape, 200)
    assert two_normal_gain(scores[:100], scores[100:]) < 0.1
    assert two_normal_gain(scores, scores + 6 * scores.std()) > 10


def test_a_wide_group_left_as_single_rows_is_a_cluster():
    rng, wide = np.random.default_rng(0), np.arange(200) >= 140
    points = rng.normal(8.0 * wide[:, None], np.where(wide, 4.0, 1.0)[:, None], (200, 24))
    clusters = merged(continuous(points), np.where(wide, np.arange(200) - 139, 0))
    assert (clusters.size, clusters.touching) == (2, ())
    assert np.array_equal(clusters.labels, wide)


def test_clutter_all_around_a_cluster_is_not():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(size=(200, 3)), rng.uniform(-30, 30, (50, 3))])
    clusters = merged(continuous(points), np.maximum(np.arange(250) - 199, 0))
    assert clusters.size == 1
    assert np.mean(clusters.labels[200:] == 1) > 0.9
