"""Telling copies from rows that coincide by chance, and columns from their recodings."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from repeated_rows import COINCIDING, COPYING, DISTINCTIVE, copied, measurements, mostly_zero

from priorscope.errors import InputError
from priorscope.tables.cases import find_cases, require_no_units, split_units

SEEDS = st.integers(0, 2**32 - 1)


def cases_of(table):
    return find_cases(table.iloc[:, :-1], table.iloc[:, -1].to_numpy(float))


@pytest.mark.parametrize("rows", [60, 1000])
@pytest.mark.parametrize("kind", DISTINCTIVE + COINCIDING)
def test_independent_rows_are_all_cases(kind, rows):
    found = cases_of(kind(np.random.default_rng(rows), rows))
    assert len(found) == len(found.kept) == rows and not found.notes


@pytest.mark.parametrize("copying", COPYING)
@pytest.mark.parametrize("kind", DISTINCTIVE)
def test_copies_are_one_case(kind, copying):
    rng = np.random.default_rng(0)
    table = kind(rng, 150)
    found = cases_of(copied(table, COPYING[copying](rng, 150)))
    assert found.kept.tolist() == list(range(150)) and (found.shares == 1).all()


@given(SEEDS, st.integers(12, 80), st.integers(3, 6))
def test_each_copy_of_a_measurement_joins_its_original(seed, rows, columns):
    rng = np.random.default_rng(seed)
    originals = rng.permutation(np.repeat(np.arange(rows), rng.geometric(0.3, rows) + 1))
    table = measurements(rng, rows, columns).iloc[originals]
    table.insert(0, "line", rng.choice(10**6, len(table), replace=False))
    assert cases_of(table).of_row.tolist() == pd.factorize(originals)[0].tolist()


@pytest.mark.parametrize("copying", ["whole table", "uneven"])
def test_thinning_copies_leaves_the_share_of_zeros_as_it_was(copying):
    rng = np.random.default_rng(0)
    table = copied(mostly_zero(rng, 1000), COPYING[copying](rng, 1000))
    found, zero = cases_of(table), table["y"].to_numpy() == 0
    assert len(found) == pytest.approx(1000, rel=0.2)
    assert np.average(zero[found.kept], weights=found.shares) == pytest.approx(
        zero.mean(), abs=0.02
    )


def test_a_label_does_not_make_copies_of_measurements_differ():
    table = copied(measurements(np.random.default_rng(0), 40), np.full(40, 4))
    table.insert(0, "batch", np.resize(list("abc"), 160))
    assert len(cases_of(table)) == len(find_cases(table)) == 40


def test_units_are_cases_and_a_row_without_one_stands_alone():
    table = pd.DataFrame({"who": ["a", "b", "a", None, "a", None], "x": [1.0, 2, 1, 3, 4, 3]})
    frame, units = split_units(table, "Who")
    found = find_cases(frame, units=units)
    assert found.of_row.tolist() == [0, 1, 0, 2, 0, 3]
    assert found.kept.tolist() == [0, 1, 3, 4, 5]
    assert found.shares == pytest.approx([2 / 3, 1, 1, 1 / 3, 1])


def test_a_user_can_say_that_every_row_is_a_case():
    table = copied(measurements(np.random.default_rng(0), 30), np.full(30, 2))
    frame, units = split_units(table, "row")
    assert (len(find_cases(table)), len(find_cases(frame, units=units))) == (30, 60)


@pytest.mark.parametrize("title", ["subject", "Participant ID", "patient_no", "id"])
def test_a_column_of_people_who_recur_must_be_explained(title):
    with pytest.raises(InputError, match="unit=") as raised:
        require_no_units(pd.DataFrame({title: np.arange(30) // 3, 0: 1.0}))
    assert raised.value.options == ("unit", "unit")
    assert (
        require_no_units(pd.DataFrame({title: np.arange(30), "site": np.arange(30) // 3})) is None
    )
