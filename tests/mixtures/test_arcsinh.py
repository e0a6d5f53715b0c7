"""Skewed and heavy-tailed columns."""

import numpy as np
import pytest
from scipy import integrate
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from priorscope.mixtures import InfiniteMixture
from priorscope.mixtures.arcsinh import fit_arcsinh, needed_arcsinh

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")


def fit(values, sweeps=40):
    return InfiniteMixture(n_sweeps=sweeps, n_chains=2).fit(values)


@pytest.mark.parametrize("columns", [8, 80])
def test_lognormal_groups_are_found(columns):
    rng, truth = np.random.default_rng(0), np.arange(240) % 3
    centres = 3 * np.eye(3)[:, np.arange(columns) % 3]
    result = fit(np.exp(rng.normal(centres[truth]))).result_
    assert adjusted_rand_score(truth, result.labels) > 0.95
    assert result.separated
    assert any("arcsinh" in note for note in result.notes)


@pytest.mark.parametrize("columns", [8, 80])
def test_one_lognormal_group_stays_whole(columns):
    result = fit(np.random.default_rng(0).lognormal(size=(240, columns))).result_
    assert (result.num_clusters, result.separated) == (1, False)
    assert result.to_dict()["num_strays"] < 5


def test_one_skewed_column_is_straightened_alone():
    values, truth = load_iris(return_X_y=True)
    amounts = np.random.default_rng(0).lognormal(0.5 * truth)
    result = fit(np.column_stack([values, amounts]), sweeps=120).result_
    assert result.data.transform.columns.tolist() == [4]
    assert adjusted_rand_score(truth, result.labels) > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_normal_groups_of_unequal_size_keep_their_scale(seed):
    groups = np.repeat([0, 1, 2], [240, 40, 20])
    values = np.random.default_rng(seed).normal(6.0 * groups[:, None], size=(300, 6))
    assert needed_arcsinh(scale(values)) is None


def test_so_do_many_plain_groups_that_skew_one_column():
    values = make_blobs(10_000, 10, centers=10, random_state=3)[0]
    assert needed_arcsinh(scale(values)) is None


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_so_do_nearly_normal_measurements_with_one_wild_cell(load):
    values = scale(load().data)
    values[3, 0] = 500
    assert needed_arcsinh(values) is None


def test_the_jacobian_matches_differences():
    rng = np.random.default_rng(0)
    rows = scale(
        np.column_stack([rng.lognormal(size=200), rng.standard_t(2, 200), rng.random(200)])
    )
    transform, gains = fit_arcsinh(rows, np.arange(3))
    slopes = (transform(rows + 1e-7) - transform(rows - 1e-7)) / 2e-7
    assert (gains > 0).tolist() == [True, True, False]
    assert transform.log_jacobian(rows) == pytest.approx(np.log(slopes).sum(axis=1), abs=1e-5)


def test_densities_are_in_the_tables_units_and_survive_saving(tmp_path):
    fitted = fit(np.random.default_rng(0).lognormal(3, 1.2, size=(200, 3)))
    assert fitted.result_.data.transform is not None
    fitted.save(tmp_path)
    rows = np.full((20_001, 3), np.nan)
    rows[:, 1] = grid = np.sinh(np.linspace(-14, 14, len(rows)))
    densities = InfiniteMixture.load(tmp_path).score_samples(rows)
    assert np.array_equal(densities, fitted.score_samples(rows))
    assert integrate.trapezoid(np.exp(densities), grid) == pytest.approx(1, abs=0.01)


def skewed_pair():
    truth = np.arange(200) % 2
    return np.exp(np.random.default_rng(0).normal(np.outer(truth, [4, 3]), 0.7))


def test_the_figure_uses_the_model_s_scale_and_the_table_s_units():
    values = skewed_pair()
    result = fit(values).result_
    axes = result.plot()
    assert "arcsinh" in axes.get_xlabel()
    points = np.asarray(axes.collections[-1].get_offsets())
    shown = result.labels < result.num_clusters
    assert np.corrcoef(points[:, 0], result.data.encode(values)[shown, 0])[0, 1] == pytest.approx(1)
    marks = [float(label.get_text()) for label in axes.get_xticklabels()]
    for place, mark in zip(axes.get_xticks(), marks, strict=True):
        assert np.array_equal(points[:, 0] < place, values[shown, 0] < mark)


def test_the_curve_over_a_skewed_histogram_has_unit_area():
    axes = fit(np.random.default_rng(0).lognormal(0, 1.5, (200, 1))).result_.plot()
    assert "arcsinh" in axes.get_xlabel()
    places, heights = axes.lines[0].get_data()
    assert integrate.trapezoid(heights, places) == pytest.approx(1, abs=0.02)
