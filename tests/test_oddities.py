import numpy as np
import pytest

from priorscope.tables.oddities import dominant_cell_notes

ROWS = [f"r{row}" for row in range(60)]


@pytest.mark.parametrize("wrong", [57.7, -5772.0, 1e300])
def test_a_cell_that_dominates_its_column_is_named(wrong):
    values = np.random.default_rng(0).normal(6, 1, (60, 3))
    values[0, 1], values[7, 1] = np.nan, wrong
    (note,) = dominant_cell_notes(values, ROWS, "abc")
    assert f"Row r7, column 'b' holds {wrong:g}" in note


def test_long_tails_rare_answers_and_empty_columns_are_not():
    rng = np.random.default_rng(0)
    skewed = rng.lognormal(size=(200, 60, 1))
    assert sum(bool(dominant_cell_notes(each, ROWS, "a")) for each in skewed) <= 4
    others = [rng.normal(size=60), np.eye(60)[0], np.ones(60), np.full(60, np.nan)]
    assert not dominant_cell_notes(np.column_stack(others), ROWS, "abcd")


def test_only_the_first_few_cells_are_named():
    values = np.random.default_rng(0).normal(size=(60, 5)) + 1000 * np.eye(60, 5)
    assert "2 more columns" in dominant_cell_notes(values, ROWS, "abcde")[3]
