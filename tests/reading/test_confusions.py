"""Confusion matrices become similarities that don't depend on response bias."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from table_files import lines, said, write

from priorscope import InputError, read_objects
from priorscope.tables.objects import as_objects

NAMES = tuple("bdgkptvz")
PLACES = np.array([0, 0.6, 1.5, 2, 3.1, 3.5, 4.4, 5])
SIMILAR = np.exp(-np.abs(PLACES[:, None] - PLACES))
BIAS = np.array([8, 1, 1, 4, 0.5, 1, 6, 1])
CHANCES = SIMILAR * BIAS / (SIMILAR * BIAS).sum(axis=1, keepdims=True)


def drawn(trials, seed=0):
    counts = np.random.default_rng(seed).multinomial(trials, CHANCES)
    return pd.DataFrame(counts, NAMES, NAMES)


def similarity(data, **options):
    return read_objects(data, kind="confusion", **options).values


def test_a_planted_bias_is_removed():
    counts = drawn(1000 * np.arange(20, 100, 10))
    table = as_objects(counts, kind="confusion")
    assert (table.kind, table.objects) == ("similarity", NAMES)
    assert_allclose(table.values, SIMILAR, atol=0.015)
    assert_array_equal(table.directed, counts)
    averaged = (CHANCES + CHANCES.T) / np.add.outer(CHANCES.diagonal(), CHANCES.diagonal())
    assert np.abs(averaged - SIMILAR).max() > 10 * 0.015


def test_proportions_and_either_orientation():
    assert_allclose(similarity(CHANCES), SIMILAR, atol=0.003)
    assert_allclose(similarity(100 * CHANCES), similarity(CHANCES))
    assert_allclose(similarity(drawn(60).T), similarity(drawn(60)), atol=1e-6)


def test_zero_cells_leave_every_pair_a_similarity():
    counts = drawn(80).to_numpy()
    values, one_way = similarity(counts), (counts == 0) & (counts.T > 0)
    assert one_way.any() and (counts + counts.T == 0).any()
    assert values.min() > 0 and (values.diagonal() == 1).all()
    # The formula for a single pair would give 0 here.
    assert abs(np.log(values / SIMILAR)[one_way].mean()) < 0.5
    assert_array_equal(similarity(np.where(counts, counts, np.nan)), values)


def test_trials_lists_and_margins_give_the_same():
    pairs = drawn(40).stack().rename_axis(["heard", "said"]).rename("count").reset_index()
    trials = pairs.loc[pairs.index.repeat(pairs["count"]), ["heard", "said"]]
    trials = trials.reset_index(drop=True)
    margins = pd.crosstab(trials["heard"], trials["said"], margins=True)
    for text in (pairs.to_csv(index=False), trials.to_csv(index=False), margins.to_csv()):
        assert_allclose(similarity(StringIO(text), objects=NAMES), similarity(drawn(40)))


def test_raters_are_pooled_and_keep_their_own():
    table = read_objects([drawn(200, 1), drawn(200, 2)], kind="confusion")
    assert_allclose(table.values, similarity(drawn(200, 1) + drawn(200, 2)))
    assert_allclose(table.raters["rater 2"], similarity(drawn(200, 2)))


def test_an_object_with_no_right_answer_is_named():
    counts = drawn(50)
    counts.loc["k", "k"] = 0
    with pytest.raises(InputError, match=r"none for 'k'.*`drop`"):
        similarity(counts)
    assert similarity(counts, drop="k").shape == (7, 7)


def test_a_pair_that_is_mostly_swapped_is_capped():
    table = read_objects([[2, 9, 1], [8, 3, 0], [0, 1, 9]], kind="confusion")
    assert table.values[0, 1] == 1 and "1 pair, confused more often" in said(table)


def test_asymmetric_counts_point_to_the_kind():
    with pytest.raises(InputError, match="kind='confusion'"):
        read_objects(drawn(50))
    with pytest.raises(InputError, match="kind='confusion'"):
        as_objects(drawn(50) * (1 - np.eye(8)))


def test_the_flag(cli, tmp_path):
    path = write(tmp_path, lines([["", *NAMES], *drawn(500).itertuples()]))
    done = cli("induce", path, "--kind", "confusion", "--model", "raw", "--has", "b", "--json")
    assert len(done.json["probabilities"]) == 8 and "choice model" in done.err
