"""Similarities and distances: squares, triangles, lists of pairs and folders of raters."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import squareform
from table_files import CLEAN, assert_clean, lines, said, write

from priorscope import InputError, read_objects
from priorscope.tables import squares

NAMES = ("red", "dark orange", "yellow", "green", "cyan", "blue", "indigo", "violet")
NUMBERED = tuple("12345678")
PLACES = np.array([0, 1, 2.5, 3, 5, 5.5, 7, 9])
DISTANCES = np.abs(PLACES[:, None] - PLACES)
SIMILAR = np.exp(-DISTANCES / 4).round(2)
HOLLOW = np.where(np.eye(8), np.nan, SIMILAR)
LOWER = np.tri(8, dtype=bool)
QUOTED = [f'"{name}"' for name in NAMES]


def frame(values, names=NAMES):
    return pd.DataFrame(values, names, names)


def pairs(values, keep, names=NAMES):
    return [[names[i], names[j], values[i, j]] for i in range(8) for j in range(8) if keep(i, j)]


SQUARES = {
    "square": frame(SIMILAR).to_csv(),
    "columns in another order": frame(SIMILAR).iloc[:, ::-1].to_csv(),
    "columns in capitals": frame(SIMILAR).rename(columns=str.upper).to_csv(),
    "R's column names": frame(SIMILAR).rename(columns={"dark orange": "dark.orange"}).to_csv(),
    "a misspelled column": frame(SIMILAR).rename(columns={"cyan": "cian"}).to_csv(),
    "names above only": frame(SIMILAR).to_csv(index=False),
    "names beside only": frame(SIMILAR).to_csv(header=False),
    "an extra column": frame(SIMILAR).assign(frequency=range(80, 88)).to_csv(),
    "a column of text": frame(SIMILAR).assign(tone=["warm"] * 4 + ["cool"] * 4).to_csv(),
    "lower": frame(SIMILAR).where(LOWER).to_csv(),
    "upper": frame(SIMILAR).where(LOWER.T).to_csv(),
    "lower with zeros above": frame(np.tril(SIMILAR)).to_csv(),
    "ragged": lines([["", *NAMES], *([n, *SIMILAR[i, : i + 1]] for i, n in enumerate(NAMES))]),
    "ragged, no header": lines([n, *SIMILAR[i, : i + 1]] for i, n in enumerate(NAMES)),
    "ragged, spaces": lines(
        [QUOTED, *([n, *SIMILAR[i, : i + 1]] for i, n in enumerate(QUOTED))], " "
    ),
    "ragged upper": lines([["", *NAMES], *([n, *SIMILAR[i, i:]] for i, n in enumerate(NAMES))]),
    "all pairs": lines([["a", "b", "value"], *pairs(SIMILAR, lambda i, j: True)]),
    "lower pairs, no header": lines(pairs(SIMILAR, lambda i, j: i >= j), "\t"),
}
WITHOUT_DIAGONAL = {
    "square": frame(HOLLOW).to_csv(),
    "dashes": frame(HOLLOW).to_csv(na_rep="-"),
    "lower": frame(HOLLOW).where(LOWER).to_csv(),
    "upper": frame(HOLLOW).where(LOWER.T).to_csv(),
    "R's dist": frame(HOLLOW).where(LOWER).iloc[1:, :-1].to_csv(),
    "trimmed upper": frame(HOLLOW).where(LOWER.T).iloc[:-1, 1:].to_csv(),
    "PHYLIP": "8\n" + lines(([n, *SIMILAR[i, :i]] for i, n in enumerate(QUOTED)), " "),
    "upper pairs": lines([["a", "b", "similarity"], *pairs(SIMILAR, lambda i, j: i < j)]),
    "lower pairs": lines([["a", "b", "rating"], *pairs(SIMILAR, lambda i, j: i > j)]),
}


def assert_square(table, values=SIMILAR, names=NAMES, kind="similarity"):
    assert (table.kind, table.objects, table.features) == (kind, names, names)
    assert_allclose(table.values, values, rtol=1e-14)


@pytest.mark.parametrize("kind", [None, "similarity"])
@pytest.mark.parametrize("form", SQUARES)
def test_gives_the_square(tmp_path, form, kind):
    assert_square(read_objects(write(tmp_path, SQUARES[form]), kind=kind))


@pytest.mark.parametrize("kind", [None, "similarity"])
@pytest.mark.parametrize("form", WITHOUT_DIAGONAL)
def test_gives_the_square_without_its_diagonal(tmp_path, form, kind):
    assert_square(read_objects(write(tmp_path, WITHOUT_DIAGONAL[form]), kind=kind), HOLLOW)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (SIMILAR, SIMILAR),
        ([row[: i + 1] for i, row in enumerate(SIMILAR)], SIMILAR),
        ([row[i:] for i, row in enumerate(SIMILAR)], SIMILAR),
        ([row[:i] for i, row in enumerate(SIMILAR)], HOLLOW),
        (pairs(SIMILAR, lambda i, j: i < j, NUMBERED), HOLLOW),
    ],
    ids=["square", "lower", "upper", "no diagonal", "pairs"],
)
def test_numbers_alone(tmp_path, rows, expected):
    assert_square(read_objects(write(tmp_path, lines(rows, " "))), expected, NUMBERED)


@pytest.mark.parametrize("names", [NUMBERED, tuple(map(str, range(434, 594, 20)))])
@pytest.mark.parametrize(
    "options", [{}, {"index_label": "nm"}, {"index_label": False}, {"index": False}]
)
def test_numbers_as_names(tmp_path, names, options):
    path = write(tmp_path, frame(SIMILAR, names).to_csv(**options))
    assert_square(read_objects(path), names=names)


@pytest.mark.parametrize("values", [DISTANCES, DISTANCES**2, 1000 * DISTANCES, 1 + DISTANCES])
def test_distances_are_recognised_and_announced(values):
    assert_square(table := read_objects(frame(values)), values, kind="distance")
    assert "Taken as distances" in said(table)
    assert read_objects(values).kind == "distance"


def test_a_condensed_vector():
    assert_array_equal(
        np.nan_to_num(read_objects(squareform(DISTANCES), kind="distance").values), DISTANCES
    )


@pytest.mark.parametrize("values", [SIMILAR - np.eye(8), 1.0 * (DISTANCES < 2.2) - np.eye(8)])
def test_a_zero_diagonal_under_similarities_needs_the_flag(values):
    with pytest.raises(InputError, match=r"diagonal is zero.*kind='similarity'.*kind='distance'"):
        read_objects(frame(values))
    assert_square(read_objects(frame(values), kind="similarity"), values)
    assert read_objects(frame(values), kind="features").kind == "features"


def test_a_few_pairs_need_the_flag_or_a_title(tmp_path):
    body = "ant,bee,2\nant,cow,5\nbee,cow,4\n"
    with pytest.raises(InputError, match=r"diagonal is empty.*kind="):
        read_objects(write(tmp_path, "a,b,rating\n" + body))
    assert read_objects(write(tmp_path, "a,b,Dissimilarity\n" + body)).kind == "distance"


def test_square_features_stay_features():
    values = np.random.default_rng(0).normal(size=(8, 8))
    assert read_objects(values).kind == "features"
    assert read_objects(pd.DataFrame(np.eye(8), NAMES, list("abcdefgh"))).kind == "features"


def test_asymmetry_is_kept_for_the_conversion():
    values = SIMILAR + 0.01 * np.triu(np.ones((8, 8)), 1)
    assert_square(read_objects(frame(values)), values)


def test_sides_that_nearly_agree_are_refused():
    with pytest.raises(InputError, match="only rows have 'cyan' and only columns have 'teal'"):
        read_objects(frame(SIMILAR).rename(columns={"cyan": "teal"}).iloc[:, ::-1])


def test_kind_needs_a_square(tmp_path):
    with pytest.raises(InputError, match="5 rows and 4 columns"):
        read_objects(write(tmp_path, CLEAN), kind="distance")


@pytest.mark.parametrize(
    "form", ["square", "lower", "all pairs", "names above only", "ragged, no header"]
)
def test_dropping_and_keeping_apply_to_both_sides(tmp_path, form):
    path = write(tmp_path, SQUARES[form])
    kept = [0, 1, 3, 4, 5, 6, 7]
    names = tuple(NAMES[index] for index in kept)
    assert_square(read_objects(path, drop=["Yellow"]), SIMILAR[np.ix_(kept, kept)], names)
    table = read_objects(path, objects=["blue", "RED"])
    assert_square(table, SIMILAR[np.ix_([5, 0], [5, 0])], ("blue", "red"))


def test_pairs_from_several_raters_are_averaged(tmp_path):
    rows = [
        [rater, first, second, value + shift]
        for rater, shift in [(1, 0.01), (2, -0.01)]
        for first, second, value in pairs(SIMILAR, lambda i, j: i < j)
    ]
    table = read_objects(write(tmp_path, lines([["subject", "a", "b", "similarity"], *rows])))
    assert_square(table, HOLLOW)
    assert "Averaged 2 raters" in said(table)


def test_pairs_with_two_measures_need_a_choice(tmp_path):
    rows = [[*row, 7] for row in pairs(SIMILAR, lambda i, j: i <= j)]
    path = write(tmp_path, lines([["a", "b", "early", "late"], *rows]))
    with pytest.raises(InputError, match=r"'early', 'late'.*roles='value=early'"):
        read_objects(path)
    assert_square(read_objects(path, drop="late"))


def test_too_many_paired_objects(tmp_path, monkeypatch):
    monkeypatch.setattr(squares, "MAX_PAIRED_OBJECTS", 5)
    with pytest.raises(InputError, match=r"8 objects .* limit"):
        read_objects(write(tmp_path, SQUARES["all pairs"]))


@pytest.fixture
def raters(tmp_path):
    """Three raters who differ in order, format and coverage, and whose mean is `SIMILAR`."""
    frame(SIMILAR + 0.02).iloc[1:, 1:].where(LOWER[1:, 1:]).to_csv(tmp_path / "cy.csv")
    frame(SIMILAR - 0.02).iloc[:0:-1, :0:-1].to_excel(tmp_path / "bo.xlsx")
    frame(SIMILAR).to_csv(tmp_path / "al.tsv", sep="\t")
    write(tmp_path, "Collected in spring", "README.txt")
    return tmp_path


def test_a_folder_is_averaged_over_observed_cells(raters):
    assert_square(table := read_objects(raters))
    assert "3 raters" in said(table) and "README.txt" in said(table)
    assert "mean and spread" not in said(table)


@pytest.mark.parametrize("values", [100 * SIMILAR, SIMILAR / 100, SIMILAR - 2])
def test_a_rater_on_another_scale_is_put_on_the_others(raters, values):
    frame(values).to_csv(raters / "di.csv")
    table = read_objects(raters)
    assert "Gave 'di.csv' the mean and spread" in said(table)
    assert_allclose(table.values, SIMILAR, atol=0.03)
    assert_square(read_objects(raters, drop=["di"]))
    assert_allclose(read_objects(raters, keep="di").raters["di.csv"], values)


def test_a_code_in_one_raters_file_is_refused(raters):
    frame(np.where(SIMILAR < 0.2, -1, SIMILAR)).to_csv(raters / "di.csv")
    with pytest.raises(InputError, match=r"-1 is in 6 cells of 'di\.csv'"):
        read_objects(raters)


def test_raters_of_features(tmp_path):
    write(tmp_path, CLEAN.replace("2.5", "2").replace("1.75", ""), "a.csv")
    write(tmp_path, CLEAN.replace("2.5", "3").replace("Horse", "HORSE"), "b.csv")
    assert_clean(read_objects(tmp_path))


def test_raters_who_differ_in_kind(raters):
    write(raters, CLEAN, "people.csv")
    with pytest.raises(InputError, match=r"people\.csv doesn't.*`drop`"):
        read_objects(raters)


@pytest.mark.parametrize("axis", [0, 2])
def test_a_stack_of_raters(tmp_path, axis):
    np.savez(tmp_path / "x.npz", data=np.stack([SIMILAR + 0.01, SIMILAR - 0.01], axis), names=NAMES)
    assert_square(read_objects(tmp_path / "x.npz"))


def test_ones_that_go_one_way_are_links():
    parents = np.zeros((8, 8))
    parents[[0, 0, 1, 1, 2, 2, 3], range(1, 8)] = 1
    assert_square(read_objects(frame(parents)), parents, kind="links")


def test_edges_with_no_repeated_end_are_known_by_their_titles(tmp_path):
    rows = [["source", "target", "distance"], *pairs(DISTANCES, lambda i, j: j == i + 1)]
    table = read_objects(write(tmp_path, lines([*rows, ["Total", "", 9]])))
    assert (table.kind, table.objects) == ("distance", NAMES)
