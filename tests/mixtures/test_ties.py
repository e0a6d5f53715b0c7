"""Floors, ceilings and other values that many rows share."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import adjusted_rand_score

from priorscope.mixtures import InfiniteMixture

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

TRUTH = np.arange(300) % 3
PILED = {
    "zeros": lambda rng, groups: rng.lognormal(groups / 2) * (rng.random(300) < 0.3 + 0.3 * groups),
    "ceiling": lambda rng, groups: np.minimum(rng.normal(groups), 1.5),
}


def fit(values, **options):
    return InfiniteMixture(**{"n_sweeps": 60, "n_chains": 2} | options).fit(values)


@pytest.mark.parametrize("kind", PILED)
def test_a_point_mass_leaves_the_groups_alone(kind):
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.normal(5 * np.eye(3)[TRUTH]), PILED[kind](rng, TRUTH)])
    model = fit(values)
    assert model.n_clusters_ == 3
    assert adjusted_rand_score(TRUTH, model.labels_) > 0.95
    assert np.mean(model.predict(values) == model.labels_) > 0.97
    assert any("share one value in '3'" in note for note in model.result_.notes)


def test_one_group_cut_off_at_a_floor_is_one_group():
    values = np.random.default_rng(0).multivariate_normal([0.5, 0.5, 9], (1 + np.eye(3)) / 2, 300)
    result = fit(np.maximum(values, 0)).result_
    assert (result.num_clusters, result.separated) == (1, False)


def test_a_value_far_from_the_others_is_a_group():
    rng = np.random.default_rng(0)
    model = fit(np.column_stack([rng.normal(size=300), rng.normal(8, 1, 300) * (TRUTH > 0)]))
    assert adjusted_rand_score(TRUTH > 0, model.labels_) > 0.95


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_ordinary_rounding_is_no_point_mass(load):
    notes = fit(load().data, n_sweeps=8).result_.notes
    assert not any("share one value" in note for note in notes)


def test_a_shared_shape_survives_columns_that_are_constant_within_components():
    rng = np.random.default_rng(0)
    numbers = rng.multivariate_normal(np.zeros(3), (1 + np.eye(3)) / 2, 300) + 4 * np.eye(3)[TRUTH]
    values = np.column_stack([numbers, rng.integers(2, size=(300, 2))])
    model = fit(values, component="gaussian", n_sweeps=200)
    assert model.result_.to_dict()["shared_shape"]
    assert np.isfinite(model.score_samples(values)).all()
