from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from priorscope.numerics.statistics import Mean, Row, correlations, median_of_sets
from priorscope.study import paper


def test_tests_agree_with_scipy():
    a, b = np.random.default_rng(0).normal([[0], [0.5]], [[1], [3]], (2, 30))
    assert Mean.of(a).error == pytest.approx(stats.sem(a))
    assert Mean.of(a - b).p_value == pytest.approx(stats.ttest_rel(a, b).pvalue)
    welch = stats.ttest_ind(a, b[:12], equal_var=False)
    assert Mean.of(a).minus(Mean.of(b[:12])).p_value == pytest.approx(welch.pvalue)


def test_errors_match_the_spread_of_repeated_studies():
    studies = np.random.default_rng(0).normal([[0], [100]], [[1], [2]], (1000, 2, 51))
    for means in ([*map(Mean.of, studies)], [median_of_sets(study[0]) for study in studies]):
        spread = np.std([mean.value for mean in means])
        assert np.mean([mean.error for mean in means]) == pytest.approx(spread, rel=0.08)


def test_lost_data_sets_are_left_out():
    assert Mean.of(np.array([[1, 3, np.nan], [np.nan] * 3])) == Mean(2, 1, 1)
    assert np.isnan(Mean.of(np.full(3, np.nan)).value)
    assert Mean.of(np.ones(1)).p_value == 1


def test_bonferroni_divides_by_the_number_of_pairs():
    close = {"a": Mean(0, 1, 1e6), "b": Mean(3, 1, 1e6)}  # p = 0.034
    assert Row.independent(close).differ("a", "b")
    three = Row.independent(close | {"c": Mean(6, 1, 1e6)})
    assert three.letters == {"a": "a", "b": "ab", "c": "b"}


@given(st.lists(st.tuples(st.floats(0, 20), st.floats(0.1, 3)), min_size=1, max_size=8))
def test_priors_share_a_letter_exactly_when_they_do_not_differ(entries):
    row = Row.independent({str(i): Mean(*entry, 99) for i, entry in enumerate(entries)})
    letters = row.letters
    assert "a" in letters[row.least]
    for a, b in combinations(letters, 2):
        assert set(letters[a]).isdisjoint(letters[b]) == row.differ(a, b)


def test_the_papers_table_gives_the_papers_correlations():
    rows = (paper.TABLE_1[name] for name in ("wishartiness", "estimate_distance"))
    found = correlations(*(np.array([*row.values()]) for row in rows))
    assert found["pearson"] == pytest.approx(paper.PEARSON, abs=0.07)
    assert found["spearman"] == pytest.approx(paper.SPEARMAN, abs=0.07)
    assert np.isnan(correlations(np.arange(2.0), np.arange(2.0))["pearson"])
