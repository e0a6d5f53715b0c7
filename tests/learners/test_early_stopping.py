import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from priorscope.errors import InputError
from priorscope.learners import equivalent_prior, posterior_weights, stopped_weights


@given(st.integers(1, 6), st.integers(1, 8), st.integers(0, 40), st.floats(0.1, 10))
def test_stopping_early_is_inference_under_the_equivalent_prior(objects, hidden, steps, noise):
    rng = np.random.default_rng(steps)
    y, x = rng.normal(size=(objects, hidden)), rng.normal(size=(objects, 3))
    schedule = {"learning_rate": 0.3 / np.linalg.norm(y, 2) ** 2, "steps": steps}
    prior = equivalent_prior(y, noise_variance=noise, **schedule)
    inferred = posterior_weights(y, x, prior=prior, noise_variance=noise)
    np.testing.assert_allclose(inferred, stopped_weights(y, x, **schedule), atol=1e-6)


def test_one_step_is_equation_5_at_the_right_rate_and_not_at_the_printed_one():
    rng = np.random.default_rng(0)
    y, x = np.sqrt(2) * np.linalg.qr(rng.normal(size=(6, 3)))[0], rng.normal(size=6)
    inferred = posterior_weights(y, x, prior=4.0, noise_variance=0.5)
    rate = 1 / (2 + 0.5 / 4)
    np.testing.assert_allclose(stopped_weights(y, x, learning_rate=rate, steps=1), inferred)
    printed = stopped_weights(y, x, learning_rate=1 / (2 + 4 / 0.5), steps=1)
    assert not np.allclose(printed, inferred, rtol=0.1)


def test_a_direction_that_the_outputs_ignore_has_the_limiting_variance():
    prior = equivalent_prior(np.array([[1.0, 0.0]]), learning_rate=0.1, steps=7, noise_variance=2)
    np.testing.assert_allclose(prior, np.diag([2 * (0.9**-7 - 1), 2 * 0.1 * 7]))


@pytest.mark.parametrize(("rate", "steps", "cause"), [(1.0, 3, "overshoot"), (0.5, 10**4, "flat")])
def test_schedules_with_no_prior_are_refused(rate, steps, cause):
    with pytest.raises(InputError, match=cause):
        equivalent_prior(np.eye(2), learning_rate=rate, steps=steps)
