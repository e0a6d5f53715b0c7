"""Groups whose columns are correlated in the same way."""

import numpy as np
import pytest
from scipy.special import logsumexp
from sklearn.metrics import adjusted_rand_score

from priorscope.mixtures import InfiniteMixture
from priorscope.mixtures.chain import State
from priorscope.mixtures.components import Gaussian
from priorscope.mixtures.hyperparameters import hyperprior_for
from priorscope.mixtures.predictive import log_joint
from priorscope.storage.records import from_tree, to_tree

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

TRUTH = np.arange(180) % 3


@pytest.mark.parametrize(
    ("apart", "factors", "clusters", "shared"),
    [(1, 3, 3, True), (0, 3, 1, False), (1, 0, 3, False)],
)
def test_a_shape_is_shared_only_by_groups_that_have_one(apart, factors, clusters, shared):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(180, factors)) @ rng.normal(size=(factors, 25))
    values += apart * rng.normal(size=(3, 25))[TRUTH] + rng.normal(size=(180, 25))
    model = InfiniteMixture(n_sweeps=20, n_chains=2).fit(values)
    result = model.result_
    assert (result.num_clusters, result.to_dict()["shared_shape"]) == (clusters, shared)
    assert adjusted_rand_score(apart * TRUTH, model.predict(values)) > 0.95
    saved = InfiniteMixture.from_result(from_tree(to_tree(result, "cluster"), "cluster"))
    assert saved.score(values[:5]) == model.score(values[:5])


def test_a_missing_cell_is_integrated_out():
    rows, grid = np.random.default_rng(0).normal(size=(12, 2)), np.linspace(-60, 60, 6001)
    prior, shape = hyperprior_for(Gaussian, rows).medians, np.array([[2.0, 0.9], [0.9, 0.6]])
    state = State(np.arange(12) % 2, prior, 0.7, shape)
    filled = log_joint(Gaussian, rows, state, np.c_[grid, np.full(len(grid), 0.4)])
    gaps = log_joint(Gaussian, rows, state, np.array([[np.nan, 0.4], [np.nan, np.nan]]))
    assert gaps[0] == pytest.approx(logsumexp(filled, axis=0) + np.log(0.02), abs=1e-4)
    assert np.exp(gaps[1]).sum() == pytest.approx(1)
