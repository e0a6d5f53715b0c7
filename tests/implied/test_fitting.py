import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from priorscope.forms.verdict.fitting import Axes, Tree
from priorscope.implied.answers import Answers
from priorscope.implied.fitting import Fitter, design_of
from priorscope.implied.kriging import posterior_means
from priorscope.implied.patterns import Branches, Distances, Factors
from priorscope.implied.questions import draw_questions

SIZE = 6
TREE = Tree(np.array([0, 0, 0, 1]), np.array([3, 3, 1, 2, 2, 0]))
LATTICE = np.array([[0, 3], [1, 3], [2, 3], [0, 4], [1, 4], [2, 4]])
PATTERNS = {
    "none": (Factors(SIZE), 0),
    "factors": (Factors(SIZE), 12),
    "even tree": (Branches(TREE, even=True), 4),
    "uneven tree": (Branches(TREE, even=False), 4),
    "plane": (Distances(Axes(np.arange(12).reshape(6, 2))), 14),
    "ring": (Distances(Axes(np.arange(6)[:, None], wraps=True)), 8),
    "grid": (Distances(Axes(LATTICE)), 7),
    "cylinder": (Distances(Axes(LATTICE, wraps=True)), 7),
}


def random_rows(seed, yes_or_no=False):
    rng = np.random.default_rng(seed)
    asked = draw_questions(SIZE, 20, seed, yes_or_no=yes_or_no)
    rows = [(q, own) for q, one in enumerate(asked) for own in range(SIZE) if own not in one.shown]
    return asked, *np.array(rows).T, rng.normal(3, 2, len(rows))


@given(st.integers(0, 99), st.booleans())
def test_posterior_means_match_plain_linear_algebra(seed, yes_or_no):
    answers = Answers.pooled(SIZE, *random_rows(seed, yes_or_no))
    covariance = np.cov(np.random.default_rng(seed).normal(size=(SIZE, 12)))
    plain = []
    for question, target in zip(answers.questions, answers.targets, strict=True):
        count = answers.counts[question]
        shown, values = answers.shown[question, :count], answers.values[question, :count]
        plain += [covariance[target, shown] @ np.linalg.solve(covariance[shown][:, shown], values)]
    assert posterior_means(covariance, design_of(answers)) == pytest.approx(plain)


@pytest.mark.parametrize("yes_or_no", [False, True])
@pytest.mark.parametrize("name", PATTERNS)
def test_gradients_match_differences(name, yes_or_no):
    pattern, count = PATTERNS[name]
    fitter = Fitter(Answers.pooled(SIZE, *random_rows(0, yes_or_no)))
    point = np.random.default_rng(1).normal(0, 0.7, 4 + SIZE + count)
    expected = approx_fprime(point, lambda own: fitter.objective(own, pattern)[0], 1e-7)
    assert fitter.objective(point, pattern)[1] == pytest.approx(expected, abs=2e-6)


@given(st.integers(0, 99), st.sampled_from(list(PATTERNS)))
def test_every_pattern_is_a_covariance(seed, name):
    pattern, count = PATTERNS[name]
    matrix, _ = pattern(np.random.default_rng(seed).normal(0, 2, count))
    assert np.linalg.eigvalsh(matrix).min() > -1e-6


@given(st.integers(0, 99))
def test_pooling_keeps_every_squared_error_whatever_the_order(seed):
    asked, which, about, answers = random_rows(seed)
    order = np.random.default_rng(seed).permutation(len(which))
    pooled = Answers.pooled(SIZE, asked, which, about, answers)
    shuffled = Answers.pooled(SIZE, asked, which[order], about[order], answers[order])
    assert pooled.squared_errors(1.5).sum() == pytest.approx(((answers - 1.5) ** 2).sum())
    assert shuffled.means == pytest.approx(pooled.means)
    assert len(pooled.counts) == len(set(asked)) < len(asked)
