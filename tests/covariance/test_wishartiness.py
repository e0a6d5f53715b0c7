import numpy as np
import pytest
from scipy import stats

from priorscope import InputError
from priorscope.covariance import wishartiness


@pytest.mark.parametrize("name", ["wishart", "chain", "erdos_renyi_05"])
def test_it_matches_the_authors_output(reference_data, name):
    with np.load(reference_data / "study" / "wishartiness_reference.npz") as saved:
        ours = wishartiness(saved[name], centre_scale=1 / 1250)
        assert ours == pytest.approx(saved[f"{name}_wishartiness"], abs=1e-6)


def test_it_is_likelihood_times_prior_over_posterior():
    draws = stats.wishart(7, np.eye(3)).rvs(4, random_state=0)
    scale, psi = np.diag([1.0, 2.0, 0.5]), 2 * np.eye(3)
    likelihood = sum(stats.wishart(7, scale).logpdf(draw) for draw in draws)
    prior = stats.invwishart(5, psi).logpdf(scale)
    posterior = stats.invwishart(5 + 4 * 7, psi + draws.sum(axis=0)).logpdf(scale)
    ours = wishartiness(draws, dof=7, centre_dof=5, centre_scale=2)
    assert ours == pytest.approx((likelihood + prior - posterior) / 4)


def test_it_needs_enough_degrees_of_freedom():
    with pytest.raises(InputError, match="degrees of freedom"):
        wishartiness(np.eye(5)[None], dof=3)
