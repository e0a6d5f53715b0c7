"""Tables of numbers, counts and categories."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logsumexp
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

import priorscope as ps
from priorscope.mixtures import FiniteMixture, InfiniteMixture
from priorscope.mixtures.chain import State
from priorscope.mixtures.columns import column_kind, kind_name
from priorscope.mixtures.components import Gaussian, Mixed
from priorscope.mixtures.hyperparameters import hyperprior_for, log_likelihood
from priorscope.mixtures.predictive import log_joint
from priorscope.mixtures.seating import arrange
from priorscope.storage.records import from_tree, to_tree

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

TRUTH = np.repeat([0, 1, 2], [100, 80, 60])
FAMILY = Mixed((0, 0, 1, 3))
ROWS = np.array([[-1, 0.2, 0, 0], [0.3, 1, 4, 2], [0.5, -1, 17, np.nan], [1.2, 0.1, 4, 2]])
PRIOR = hyperprior_for(FAMILY, ROWS).medians * np.linspace(0.6, 1.7, 9)


def table(groups):
    """Each column alone tells the groups apart poorly."""
    rng, count = np.random.default_rng(0), len(groups)
    colour = np.where(rng.random(count) < 0.85, groups, rng.integers(3, size=count))
    return pd.DataFrame(
        {
            "colour": np.array(["red", "green", "blue"])[colour],
            "size": rng.normal(2.5 * groups),
            "visits": rng.poisson(np.array([1, 9, 3])[groups]),
            "member": rng.random(count) < np.array([0.1, 0.5, 0.9])[groups],
        }
    )


def quick():
    return InfiniteMixture(n_sweeps=80, n_chains=2)


def test_the_marginal_is_a_product_of_textbook_distributions():
    together = np.zeros(4, int)
    numbers = log_likelihood(*arrange(Gaussian, ROWS[:, :2], PRIOR[1:6], together))
    strength, r = PRIOR[0] * PRIOR[6], PRIOR[8]
    chances = stats.beta(1 + strength * r / (25.5 / 4), strength)
    counts = chances.expect(lambda p: 1e6 * stats.nbinom.pmf(ROWS[:, 2], r, p).prod()) / 1e6
    lent = PRIOR[0] * PRIOR[7] * np.array([2, 1, 3]) / 6
    levels = stats.dirichlet_multinomial.pmf([1, 0, 2], lent, 3) / 3  # In one of three orders.
    found = log_likelihood(*arrange(FAMILY, ROWS, PRIOR, together))
    assert found == pytest.approx(numbers + np.log(counts * levels), abs=1e-4)


@pytest.mark.parametrize(("column", "cells"), [(2, np.arange(3000.0)), (3, np.arange(3.0))])
def test_a_missing_cell_is_summed_out(column, cells):
    state, filled = State(np.array([0, 1, 0, 1]), PRIOR, 0.7), np.tile(ROWS[1], (len(cells), 1))
    filled[:, column] = cells
    gap = np.where(np.arange(4) == column, np.nan, ROWS[[1]])
    expected = logsumexp(log_joint(FAMILY, ROWS, state, filled), axis=0)
    assert log_joint(FAMILY, ROWS, state, gap)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("model", [quick(), FiniteMixture(max_clusters=4, n_restarts=2)])
def test_columns_of_every_kind_add_up(model):
    frame = table(TRUTH)
    frame.loc[::10, "colour"] = None
    result = model.fit(frame).result_
    assert adjusted_rand_score(TRUTH, result.labels) > 0.85
    assert result.data.fitted.all()
    assert result.to_dict()["column_kinds"] == {
        "size": "number",
        "visits": "count",
        "member": "category",
        "colour": "category",
    }
    assert result.profiles()["colour"].tolist() == ["red", "green", "blue"]

    new = frame[1:4].assign(colour=["red", "mauve", None])
    assert model.score_samples(new)[1] == model.score_samples(new.assign(colour=None))[1]
    saved = from_tree(to_tree(result, result.kind), result.kind)
    assert np.array_equal(model.from_result(saved).score_samples(new), model.score_samples(new))


def test_unrelated_columns_make_no_groups():
    result = quick().fit(table(0 * TRUTH)).result_
    assert (result.num_clusters, result.separated) == (1, False)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.integers(2, size=150),
        lambda rng: rng.choice(list("uvwxyz"), 150),
        lambda rng: rng.negative_binomial(1, 0.1, 150),
    ],
)
def test_an_unrelated_column_leaves_iris_alone(draw):
    frame, truth = load_iris(return_X_y=True, as_frame=True)
    frame["extra"] = draw(np.random.default_rng(0))
    assert adjusted_rand_score(truth, quick().set_params(n_sweeps=120).fit_predict(frame)) > 0.85


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (stats.poisson(1.5), "count"),
        (stats.nbinom(1, 0.05), "count"),
        (stats.poisson(40), "number"),
        (stats.randint(1, 6), "number"),
        (stats.randint(1, 3), "category"),
        (stats.expon(), "number"),
    ],
)
def test_kinds_of_column(cells, kind):
    assert kind_name(column_kind(cells.rvs(200, random_state=0).astype(float))) == kind


def test_text_that_never_repeats_is_no_category():
    frame = table(TRUTH).assign(
        remark=[f"seen {i}" for i in range(240)], other=list(map("x{}".format, range(240)))
    )
    with pytest.raises(ps.InputError, match="not numbers: 'remark', 'other'"):
        quick().fit(frame)
    assert any(
        "Left out, as not numbers" in n for n in quick().fit(ps.read_records(frame)).result_.notes
    )
