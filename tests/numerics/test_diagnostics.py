import math

import numpy as np
import pytest
from enumeration import canonical, set_partitions, total_variation

from priorscope.numerics.diagnostics import Agreement, chain_agreement

NOISE = np.random.default_rng(0).normal(size=(4, 200))


def test_independent_draws_agree():
    found = chain_agreement(NOISE)
    assert found.r_hat < 1.02
    assert found.effective_size > 500


def test_shifted_and_stuck_chains_disagree():
    assert chain_agreement(NOISE + np.arange(4)[:, None]).r_hat > 1.3
    assert chain_agreement([[1] * 20, [2] * 20]).r_hat > 10


def test_rounding_error_is_not_disagreement():
    assert chain_agreement(np.zeros((2, 10))) == Agreement(1.0, 20.0)
    assert chain_agreement([[-1e5] * 10, [-1e5 + 1e-10] * 10]) == Agreement(1.0, 20.0)


def test_one_chain_is_compared_with_itself():
    assert chain_agreement(NOISE[:1]).r_hat < 1.05
    assert chain_agreement(NOISE[:1] + np.linspace(0, 9, 200)).r_hat > 1.5


@pytest.mark.parametrize("shape", [(4, 3), (1, 7), (1, 1), (2, 0)])
def test_short_chains_are_not_judged(shape):
    assert math.isnan(chain_agreement(np.ones(shape)).r_hat)


def test_the_enumeration_harness():
    assert [len(set(set_partitions(n))) for n in range(1, 7)] == [1, 2, 5, 15, 52, 203]
    assert canonical(np.array([7, 3, 7, 0])) == (0, 1, 0, 2)
    assert total_variation("aabc", {"a": 5.0, "b": 5.0}) == pytest.approx(0.25)
