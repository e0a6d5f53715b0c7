"""Clusters as merged components, stray rows, and the verdict."""

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_iris, load_wine, make_moons
from sklearn.metrics import adjusted_rand_score

from priorscope.mixtures import InfiniteMixture
from priorscope.mixtures.coordinates import Coordinates, continuous
from priorscope.mixtures.merging import merge_components
from priorscope.mixtures.valleys import discriminant_scores, two_normal_gain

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


@every_shape
@pytest.mark.parametrize("component", ["auto", "gaussian"])
def test_one_group_of_any_shape_is_not_separated(shape, component):
    result = fit(SHAPES[shape].rvs((300, 2), random_state=0), component=component).result_
    assert (result.num_clusters, result.to_dict()["separated"]) == (1, False)
    assert result.num_clusters_posterior().idxmax() == 1
    assert "no separate groups" in result.summary()
    if component == "gaussian":  # With no transform, it is the merging that makes one cluster.
        assert result.num_components > 2 or shape in ("normal", "student")


@every_shape
def test_three_groups_of_any_shape_are(shape):
    truth = np.arange(300) % 3
    values = SHAPES[shape].rvs((300, 2), random_state=0) + 12 * np.eye(3)[truth, 1:]
    model = fit(values)
    assert (model.n_clusters_, model.result_.separated) == (3, True)
    assert model.result_.num_clusters_posterior().idxmax() == 3
    assert adjusted_rand_score(truth, model.labels_) > 0.9
    assert np.mean(model.predict(values) == model.labels_) > 0.95


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_real_groups_survive_merging(load):
    values, truth = load(return_X_y=True)
    model = fit(values, sweeps=200)
    assert (model.n_clusters_, model.result_.separated) == (3, True)
    assert adjusted_rand_score(truth, model.labels_) > 0.85


def test_the_shortcut_for_far_clusters_agrees_with_the_test(monkeypatch):
    components = np.arange(600) // 150
    noise = np.random.default_rng(0).exponential(size=(600, 2))
    coordinates = continuous(noise + np.array([0, 0, 5, 10])[components, None])
    quick = merge_components(coordinates, components)
    monkeypatch.setattr("priorscope.mixtures.merging._PLAINLY_FAR", np.inf)
    plain = merge_components(coordinates, components)
    assert (quick.size, quick.separated) == (plain.size, plain.separated) == (3, True)
    assert np.array_equal(quick.labels, plain.labels)


def test_curved_groups_are_separated():
    assert fit(make_moons(400, noise=0.05, random_state=0)[0]).result_.separated


def test_stray_rows_are_counted_apart():
    values = np.random.default_rng(0).normal(size=(200, 2))
    values[:3] = [[30, 0], [0, -40], [-25, 25]]
    result = fit(values).result_
    assert result.labels.tolist() == [1] * 3 + [0] * 197
    assert result.summary().startswith("Found 1 cluster and 3 stray rows in 200 rows.")
    assert (result.separated, result.num_clusters_interval()) == (False, (1, 1))
    assert result.to_dict()["sizes"].tolist() == [197]
    assert result.profiles()["rows"].to_dict() == {0: 197, "stray": 3}
    assert result.plot().axes[0].get_legend()


def test_a_small_tight_group_is_no_stray():
    values = np.random.default_rng(0).normal(size=(200, 2))
    values[:8] += 15
    result = fit(values).result_
    assert (result.num_clusters, result.num_strays, result.separated) == (2, 0, True)


def test_clusters_that_overlap_are_kept_but_not_called_separated():
    half = stats.norm.ppf((np.arange(150) + 0.5) / 150)
    points = np.sort(np.r_[half, half + 2.8])[:, None]
    clusters = merge_components(continuous(points), np.arange(300) // 150)
    assert (clusters.size, clusters.separated) == (2, False)


@pytest.mark.parametrize(("copies", "separated"), [(1, False), (3, True)])
def test_one_discrete_column_makes_no_valley_but_several_that_agree_do(copies, separated):
    coin = np.arange(200) // 100
    coordinates = Coordinates(np.tile(coin[:, None], copies).astype(float), np.arange(copies))
    assert merge_components(coordinates, coin).separated == separated


def test_many_columns_do_not_part_arbitrary_halves():
    points = np.random.default_rng(0).normal(size=(60, 40))
    low, high = discriminant_scores(continuous(points), np.arange(30), np.arange(30, 60))
    assert stats.mannwhitneyu(low, high, alternative="less").pvalue > 0.05


@every_shape
def test_one_mode_beats_two_normals_unless_there_are_two(shape):
    scores = SHAPES[shape].ppf((np.arange(200) + 0.5) / 200)
    assert two_normal_gain(scores[:100], scores[100:]) < 0.1
    assert two_normal_gain(scores, scores + 6 * scores.std()) > 10


def test_a_wide_group_left_as_single_rows_is_a_cluster():
    rng, wide = np.random.default_rng(0), np.arange(200) >= 140
    points = rng.normal(8.0 * wide[:, None], np.where(wide, 4.0, 1.0)[:, None], (200, 24))
    clusters = merge_components(continuous(points), np.where(wide, np.arange(200) - 139, 0))
    assert (clusters.size, clusters.separated, clusters.diffuse) == (2, True, 1)
    assert np.array_equal(clusters.labels, wide)


def test_clutter_all_around_a_cluster_is_not():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(size=(200, 3)), rng.uniform(-30, 30, (50, 3))])
    clusters = merge_components(continuous(points), np.maximum(np.arange(250) - 199, 0))
    assert (clusters.size, clusters.separated) == (1, False)
    assert np.mean(clusters.labels[200:] == 1) > 0.9
