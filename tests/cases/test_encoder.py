import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from priorscope.errors import InputError
from priorscope.tables.codings import derived_columns
from priorscope.tables.encoder import UNKNOWN, fit_encoder
from priorscope.tables.scaling import wild_cell_notes, wild_cells

SEEDS = st.integers(0, 2**32 - 1)


def table_with(rng, levels=3, rows=120):
    colours = rng.permutation(np.arange(rows) % levels)
    return pd.DataFrame({"x": rng.normal(size=rows), "colour": [f"c{code}" for code in colours]})


def partition(cells):
    return pd.factorize(np.asarray(cells))[0].tolist()


@given(SEEDS, st.integers(2, 9), st.booleans(), st.sampled_from([bool, int, "yes"]))
def test_one_hot_columns_are_the_category_that_they_code(seed, levels, drop_first, kind):
    table = table_with(np.random.default_rng(seed), levels)
    dummies = pd.get_dummies(table["colour"], prefix="colour", drop_first=drop_first)
    dummies = (
        dummies.map(lambda on: "yes" if on else "no") if kind == "yes" else dummies.astype(kind)
    )
    recoded = table[["x"]].join(dummies)
    encoder, _ = fit_encoder(recoded)
    assert len(encoder.variables) == 2
    assert partition(encoder.values(recoded)[:, 1]) == partition(table["colour"])


@given(SEEDS)
def test_two_one_hot_sets_are_found_among_shuffled_columns(seed):
    rng = np.random.default_rng(seed)
    table = table_with(rng, 4).assign(site=rng.choice(list("abc"), 120))
    recoded = pd.get_dummies(table).sample(frac=1, axis=1, random_state=seed)
    assert sorted(fit_encoder(recoded)[0].variable_names) == ["colour", "site", "x"]


@pytest.mark.parametrize(
    "twin",
    [
        lambda table: table["x"],
        lambda table: 32 - 1.8 * table["x"],
        lambda table: table["colour"].str.upper(),
        lambda table: table["colour"].where(np.arange(120) % 9 > 0),
        lambda table: pd.get_dummies(table["colour"]),
    ],
)
def test_a_column_that_stands_twice_counts_once(twin):
    table = table_with(np.random.default_rng(0))
    encoder, notes = fit_encoder(table.join(pd.DataFrame(twin(table)).add_prefix("again ")))
    assert encoder.variable_names == ["x", "colour"] and "count once" in notes[-1]
    assert set(encoder.by_column(np.array([3.0, 5.0]))) == {3, 5}


@given(SEEDS, st.sampled_from([0.02, 0.1, 0.5]), st.sampled_from([15, 60, 400]))
def test_independent_yes_and_no_columns_are_left_alone(seed, density, rows):
    table = pd.DataFrame(np.random.default_rng(seed).random((rows, 40)) < density)
    encoder, notes = fit_encoder(table)
    assert len(encoder.variables) == 40 and not notes


def test_columns_that_are_never_known_together_do_not_exclude_each_other():
    votes = np.random.default_rng(0).integers(2, size=(200, 2)).astype(float)
    votes[:100, 0] = votes[100:, 1] = np.nan
    assert len(fit_encoder(pd.DataFrame(votes))[0].variables) == 2


def test_codes_groupings_and_bins_follow_from_their_sources():
    rng = np.random.default_rng(0)
    table = table_with(rng, 4)
    table["code"] = table["colour"].str[1].astype(int)
    table["warm"] = table["code"] < 2
    table["band"] = pd.cut(table["x"], [-9, -0.5, 0.5, 9]).astype(str)
    table["coin"] = rng.integers(2, size=120)
    encoder, _ = fit_encoder(table)
    assert derived_columns(encoder.values(table), encoder.categorical) == {2: 1, 3: 1, 4: 0}


def test_new_rows_are_found_by_name_and_coded_as_in_training():
    table = pd.get_dummies(table_with(np.random.default_rng(0)), dtype=float)
    table["day"] = pd.date_range("1970-01-03", periods=120)
    encoder, _ = fit_encoder(table)
    new = table.iloc[:3, ::-1].assign(colour_c0=[0, 1, np.nan], colour_c1=0, colour_c2=[1, 1, 0])
    values = encoder.values(encoder.select(new, [1, 2]))
    np.testing.assert_array_equal(
        values, [[np.nan, 2, 2], [np.nan, UNKNOWN, 3], [np.nan, np.nan, 4]]
    )
    with pytest.raises(InputError, match="Row 1, column 'x' holds 'inf'"):
        encoder.values(table.head(2).assign(x=[0, np.inf]))


@given(SEEDS)
def test_taking_all_numbers_at_once_matches_one_variable_at_a_time(seed):
    rng = np.random.default_rng(seed)
    table = table_with(rng).assign(n=pd.array(rng.integers(9, size=120)), b=rng.random(120) < 0.5)
    table = table.mask(rng.random(table.shape) < 0.1).infer_objects()
    encoder, _ = fit_encoder(table)
    plain = [variable.values(table) for variable in encoder.variables]
    np.testing.assert_array_equal(encoder.values(table), np.transpose(plain))


@pytest.mark.parametrize("wrong", [57.7, -5772.0, 1e300])
def test_a_cell_that_swamps_its_column_is_wild(wrong):
    values = np.random.default_rng(0).normal(6, 1, (60, 3))
    values[0, 1], values[7, 1] = np.nan, wrong
    (note,) = wild_cell_notes(values, wild_cells(values), range(60), "abc", "")
    assert f"Row 7, column 'b' holds {wrong:g}" in note


def test_long_tails_rare_answers_and_empty_columns_are_not():
    rng = np.random.default_rng(0)
    assert wild_cells(rng.lognormal(size=(60, 200))).sum() <= 4
    few_amounts = (rng.random((200, 400)) < 0.05) * rng.lognormal(0, 2, (200, 400))
    assert wild_cells(few_amounts).sum() <= 4
    others = [rng.normal(size=60), np.eye(60)[0], np.ones(60), np.full(60, np.nan)]
    assert not wild_cells(np.column_stack(others)).any()


def test_only_the_first_few_cells_are_named():
    values = np.random.default_rng(0).normal(size=(60, 5)) + 1000 * np.eye(60, 5)
    assert (
        "2 more columns" in wild_cell_notes(values, wild_cells(values), range(60), "abcde", "")[3]
    )
