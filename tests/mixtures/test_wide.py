"""Tables with many columns."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from priorscope.mixtures import InfiniteMixture
from priorscope.mixtures.projection import fit_projection
from priorscope.storage.records import from_tree, to_tree

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

TRUTH = np.arange(200) % 4


def table(columns, apart, factors):
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(200, factors)) @ rng.normal(size=(factors, columns))
    return apart * rng.normal(size=(4, columns))[TRUTH] + shared + rng.normal(size=(200, columns))


def fit(values):
    return InfiniteMixture(n_sweeps=20, n_chains=2).fit(values)


@pytest.mark.parametrize(("factors", "component"), [(0, "diagonal"), (4, "gaussian")])
def test_groups_are_found_whole(factors, component):
    values = table(300, 0.7, factors)
    model = fit(values)
    assert adjusted_rand_score(TRUTH, model.labels_) == 1
    assert (model.result_.data.component, model.result_.separated) == (component, True)
    values[:, ::3] = np.nan
    assert model.predict(values[:20]).tolist() == model.labels_[:20].tolist()


@pytest.mark.parametrize("factors", [0, 4])
def test_no_groups_are_found_in_noise(factors):
    result = fit(table(100, 0, factors)).result_
    assert (result.num_clusters, result.separated) == (1, False)


def test_groups_that_show_in_a_few_columns_are_found():
    values = table(100, 0, 0)
    values[:, :8] += 6 * (TRUTH[:, None] % 2)
    assert adjusted_rand_score(TRUTH % 2, fit(values).labels_) > 0.95


def test_scores_and_remainder_make_the_density_of_probabilistic_pca():
    rows = table(60, 0, 3) / 2
    projection = fit_projection(rows)
    axes, deviations = projection.axes, projection.deviations
    assert len(deviations) == 3
    covariance = axes * deviations**2 @ axes.T + projection.noise * (np.eye(60) - axes @ axes.T)
    found = stats.norm.logpdf(projection.scores(rows)).sum(axis=1) + projection.log_remainder(rows)
    assert found == pytest.approx(stats.multivariate_normal(cov=covariance).logpdf(rows))


def test_a_projected_model_is_saved_whole():
    values = table(60, 1, 2)
    model = fit(values)
    assert model.result_.data.projection
    loaded = InfiniteMixture.from_result(from_tree(to_tree(model.result_, "cluster"), "cluster"))
    assert np.array_equal(loaded.score_samples(values[:5]), model.score_samples(values[:5]))
