"""The compiled parts of the verdict's models, against plain ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted_relations import planted, wiring
from scipy.special import expit
from scipy.stats import nbinom

from priorscope.relations import FORM_NAMES, spaces
from priorscope.relations.cells import Cells
from priorscope.relations.likelihood import Relation
from priorscope.relations.moves import new_state
from priorscope.relations.regression import Regression
from priorscope.relations.rewiring import NOT_WITHIN, WITHIN, rewire, with_gains
from priorscope.relations.starts import describe_objects
from priorscope.relations.table import FORMS
from priorscope.relations.wiring import line_of, numbered
from priorscope.relations.wiring import wiring as wired_blocks


@pytest.fixture(scope="module")
def ring():
    rng = np.random.default_rng(0)
    values, labels = planted("directed-ring", 9, 3, rng, high=6, low=1, counts=True)
    values[0, 1] = np.nan
    return Relation(values, True), 1.0 * wiring("directed-ring", range(3))[np.ix_(labels, labels)]


def test_the_loss_of_counts_is_the_negative_binomial_one(ring):
    relation, closeness = ring
    cells, counts = Cells.of_links(relation, 2.0), relation.values
    means = 1 + 5 * closeness
    plain = nbinom.logpmf(counts, 2, 2 / (2 + counts)) - nbinom.logpmf(counts, 2, 2 / (2 + means))
    plain = np.nan_to_num(plain)
    np.testing.assert_allclose(cells.losses(cells.chances(means)), plain + plain.T, atol=1e-9)


def test_each_pair_of_contestants_weighs_one():
    wins = np.array([[np.nan, 100, 0], [0, np.nan, 1], [0, 0, np.nan]])
    losses = Cells.of_contests(Relation(wins, True)).losses(np.full((3, 3), 0.5))
    assert [losses[0, 1], losses[1, 2], losses[0, 2]] == pytest.approx([np.log(2), np.log(2), 0])


def test_the_regression_ends_where_its_gradient_is_zero(ring):
    relation, closeness = ring
    cells = Cells.of_links(relation, 2.0)
    model = Regression.of(cells).refit(closeness, sweeps=500)
    residuals = cells.successes - cells.trials * expit(model.log_odds(closeness))
    sent, received = residuals.sum(axis=1), residuals.sum(axis=0)
    penalties = model.precisions[:, None] * model.effects
    np.testing.assert_allclose([sent + received, sent - received], penalties, atol=1e-5)
    assert residuals.sum() == pytest.approx(0, abs=1e-5)
    assert (residuals * closeness).sum() == pytest.approx(0.1 * model.slope, abs=1e-5)


@given(st.sampled_from(FORM_NAMES), st.integers(0, 999))
def test_the_running_gain_is_the_plain_one_after_any_moves(ring, name, seed):
    rng, rule = np.random.default_rng(seed), FORMS[name].rule
    gains = rng.integers(-3, 4, (9, 9)) * (1 - np.eye(9))
    objects = with_gains(describe_objects(ring[0], rng), gains)
    start, freedom = new_state(np.arange(9) % 4, line_of(4)), WITHIN if rule.within else NOT_WITHIN
    score, state, _ = rewire(objects, rule, freedom, 2.0, start, np.full(200, 5.0), rng)
    labels, parent = numbered(rule, state)
    expected = wired_blocks(rule, parent)[np.ix_(labels, labels)]
    assert score == pytest.approx(gains[expected].sum() - 2 * len(parent))


def test_the_positions_sampled_follow_the_posterior():
    rng, line = np.random.default_rng(0), spaces.SPACES["line"]
    cells = Cells.of_links(Relation(np.array([[np.nan, 1], [1, np.nan]]), False))
    coordinates, distances = np.array([[0.0], [1.0]]), []
    for _ in range(2000):
        coordinates = spaces.move(
            line, coordinates, cells, np.full((2, 2), -3.0), 5.0, 1.0, np.ones(8), rng
        )
        distances.append(np.ptp(coordinates))
    grid = np.arange(0.005, 8, 0.01)
    posterior = np.exp(-(grid**2) / 4) * expit(-3 + 5 / (1 + grid**3))
    assert np.mean(distances) == pytest.approx(np.average(grid, weights=posterior), abs=0.05)
