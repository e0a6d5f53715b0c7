import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

from priorscope.numerics.lbfgs import descend
from priorscope.numerics.tanh import tanh_and_slope


def test_tanh_matches_numpy_at_every_scale():
    drive = np.r_[np.linspace(-30, 30, 6001), np.geomspace(1e-300, 1e300, 99), np.inf, np.nan]
    value, slope = drive.copy(), np.empty_like(drive)
    tanh_and_slope(value, slope)
    assert value == pytest.approx(np.tanh(drive), rel=2e-15, nan_ok=True)
    assert slope[:-1] == pytest.approx(1 - value[:-1] ** 2, abs=1e-15)


@pytest.mark.parametrize("seed", range(3))
def test_descent_reaches_the_least_of_a_quadratic(seed):
    rng = np.random.default_rng(seed)
    root, least = rng.normal(size=(30, 12)), rng.normal(size=12)

    def objective(point):
        residuals = root @ (point - least)
        return residuals @ residuals / 2, residuals @ root

    assert descend(objective, 12, 200, 1e-16) == pytest.approx(least, abs=1e-6)


def test_descent_follows_a_curved_valley():
    found = descend(lambda point: (rosen(point), rosen_der(point)), 4, 300, 1e-14)
    assert found == pytest.approx(np.ones(4), abs=1e-4)
