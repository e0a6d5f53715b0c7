"""Files as survey tools and other programs write them, under titles that we don't know."""

from io import StringIO
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import xlwt
from numpy.testing import assert_allclose, assert_array_equal
from table_files import FEATURES, OBJECTS, VALUES, assert_clean, lines, said, write

from priorscope import InputError, read_objects, read_records, read_relations
from priorscope.io.hypotheses import read_hypothesis

RNG = np.random.default_rng(3)
NAMES = ["fig", "pear", "plum", "leek", "kale", "bean", "trout", "cod", "eel"]
GROUP = {name: place // 3 for place, name in enumerate(NAMES)}
PAIRS = list(combinations(NAMES, 2))
RATERS = ["Anna", "Ben", "Cleo", "Dan", "Eva", "Finn"]
RATED = pd.DataFrame(
    [
        (who, a, b, 2 + 4 * (GROUP[a] == GROUP[b]) + RNG.integers(-1, 2))
        for who in RATERS
        for a, b in PAIRS
    ],
    columns=["rater", "a", "b", "similarity"],
)
WIDE = RATED.assign(pair=RATED["a"] + " - " + RATED["b"]).pivot(
    index="rater", columns="pair", values="similarity"
)
TRAITS = pd.DataFrame(RNG.integers(1, 6, (9, 7)), NAMES, [f"trait {c}" for c in "abcdefg"])
MATCHES = pd.DataFrame([pair[:: RNG.choice([1, 1, -1])] for pair in PAIRS * 2])


def saved(frame, *titles):
    return StringIO((frame.set_axis(titles, axis=1) if titles else frame).to_csv(index=False))


def assert_mean_rating(table, atol=1e-12):
    found = table.to_frame()
    means = RATED.groupby(["a", "b"])["similarity"].mean()
    assert_allclose([found.at[pair] for pair in means.index], means, atol=atol)


def options_named(read, source, **options):
    with pytest.raises(InputError) as refusal:
        read(source, **options)
    return refusal.value.options


@pytest.mark.parametrize("title", ["ResponseId", "session_id", "Participant Private ID"])
def test_a_rater_on_another_scale_is_found_under_any_title(title):
    slider = RATED["similarity"].mask(RATED["rater"] == "Cleo", 14 * RATED["similarity"])
    table = read_objects(saved(RATED.assign(similarity=slider), title, "a", "b", "similarity"))
    assert_mean_rating(table, atol=0.1)
    assert "Gave 'Cleo' the mean and spread" in said(table)
    table = read_objects(saved(RATED, title, "a", "b", "similarity"))
    assert_mean_rating(table)


def test_a_wide_scale_does_not_hide_another_raters_code():
    values = RATED["similarity"].mask(RATED["rater"] == "Cleo", 14 * RATED["similarity"])
    values[:4] = 99
    with pytest.raises(InputError, match=r"99 is in .* of 'Anna'"):
        read_objects(saved(RATED.assign(similarity=values)))


def test_qualtrics_names_each_pair_in_its_question():
    codes = ["Progress", "Duration (in seconds)", "ResponseId", *(f"Q1_{n}" for n in range(36))]
    questions = ["Progress", "Duration", "Response ID", *(f"How alike? - {p}" for p in WIDE)]
    imports = [f'{{"ImportId":"{code}"}}' for code in codes]
    rows = [[100, 300 + 41 * at, f"R_{at}k", *row] for at, row in enumerate(WIDE.to_numpy())]
    export = pd.DataFrame([questions, imports, *rows], columns=codes)
    table = read_objects(saved(export), kind="similarity")
    assert_mean_rating(table)
    assert list(table.raters) == [row[2] for row in rows]


def test_columns_of_pairs_with_no_rater_are_asked_about():
    assert options_named(read_objects, saved(WIDE)) == ("kind", "kind")
    assert_mean_rating(read_objects(saved(WIDE), kind="similarity"))
    assert read_objects(saved(WIDE), kind="features").values.shape == (6, 36)


@pytest.mark.parametrize("parts", [range(4), "acgt"])
def test_a_grid_of_labels_is_no_list_of_pairs(parts):
    labels = [f"x_{first}_{second}" for first in parts for second in parts]
    frame = pd.DataFrame(RNG.normal(size=(5, 16)), NAMES[:5], labels)
    for own in (frame, frame.T):
        assert read_objects(StringIO(own.to_csv())).to_frame().equals(own)


def test_columns_of_raters_can_be_named():
    two_columns = RATED.pivot(index=["a", "b"], columns="rater", values="similarity")
    for frame in (two_columns.reset_index(), WIDE.T.reset_index()):
        assert "roles" in options_named(read_objects, saved(frame))
        assert_mean_rating(read_objects(saved(frame), roles={"value": RATERS}, kind="similarity"))


def test_a_frame_rate_is_no_rating():
    export = RATED.assign(similarity="num_" + RATED["similarity"].astype(str), frameRate=59.9)
    assert "roles" in options_named(read_objects, saved(export), kind="similarity")


def test_numbered_pairs_among_other_numbers_are_no_features():
    coded = RATED.assign(rater=RATED["rater"].map(RATERS.index))
    coded[["a", "b"]] = coded[["a", "b"]].map(NAMES.index)
    assert "roles" in options_named(read_objects, saved(coded, "vp", "reiz1", "reiz2", "urteil"))
    assert read_objects(saved(TRAITS.iloc[:, :4] * 2)).kind == "features"


def test_a_title_that_the_values_contradict_is_asked_about():
    places = np.arange(9.0) ** 1.2
    gaps = [(a, b, places[NAMES.index(b)] - places[NAMES.index(a)]) for a, b in PAIRS]
    gaps = pd.DataFrame(gaps)
    assert "kind" in options_named(read_objects, saved(gaps, "a", "b", "correlation"))
    for title in ("unrelatedness", "disimilitud", "correct"):
        assert read_objects(saved(gaps, "a", "b", title)).kind == "distance"


SORTS = pd.DataFrame(
    (who, name, np.random.default_rng(seed).permutation(3)[GROUP[name]] + 1)
    for seed, who in enumerate(RATERS)
    for name in NAMES
)


@pytest.mark.parametrize("titles", [("Person", "Karte", "Stapel"), ("sujet", "carte", "tas")])
def test_listed_piles_are_not_taken_for_amounts(titles):
    assert "kind" in options_named(read_objects, saved(SORTS, *titles))
    roles = dict(zip(["rater", "objects", "pile"], titles, strict=True))
    same = np.equal.outer(*[list(GROUP.values())] * 2)
    assert_array_equal(read_objects(saved(SORTS, *titles), roles=roles).values, same)


def test_a_list_of_sorts_is_not_read_as_a_table_of_them():
    source = saved(SORTS, "sujet", "carte", "tas")
    assert options_named(read_objects, source, kind="sorts") == ("roles",)


def test_a_code_is_no_pile():
    frame = SORTS.set_axis(["sorter", "card", "pile"], axis=1)
    frame.loc[[0, 4, 13], "pile"] = 99
    assert options_named(read_objects, saved(frame)) == ("missing", "keep")
    assert set(read_objects(saved(frame), missing=99).values.flat) == {0, 1}


def test_norms_with_two_measures_are_no_table_of_features():
    norms = TRAITS.stack().reset_index().assign(rango=RNG.random(63))
    assert "roles" in options_named(read_objects, saved(norms, "cosa", "rasgo", "media", "rango"))


def test_raters_tables_end_to_end_are_not_one_table():
    stacked = pd.concat(dict.fromkeys(RATERS, TRAITS), names=["vp", "wort"]).to_csv()
    titled = "".join(f"{who}\n{TRAITS.to_csv()}\n" for who in RATERS)
    for text in (stacked, titled):
        with pytest.raises(InputError, match="runs through 'fig' and the others"):
            read_objects(StringIO(text))


@pytest.mark.parametrize("turn", [False, True])
def test_a_mean_under_any_name_is_asked_about(turn):
    frame = TRAITS.assign(Moyenne=TRAITS.mean(axis=1).round(2))
    text, clean = (frame.T if turn else frame).to_csv(), TRAITS.T if turn else TRAITS
    assert options_named(read_objects, StringIO(text)) == ("drop", "keep")
    assert_array_equal(read_objects(StringIO(text), drop="Moyenne").values, clean)
    assert read_objects(StringIO(text), keep="Moyenne").values.size == frame.size


@pytest.mark.parametrize(
    ("frame", "titles", "option"),
    [
        (MATCHES.assign(x=[f"{n % 7}:{n % 5}" for n in range(72)]), "Heim Gast Ergebnis", "drop"),
        (MATCHES.assign(x=[1, 1, 0.5] * 24), "winner loser result", "drop"),
        (MATCHES[:36].assign(x=RNG.integers(1, 30, 36)), "winner loser margin", "weight"),
        (MATCHES.replace({1: {"cod": "?"}}), "winner loser", "missing"),
    ],
    ids=["scores", "half points", "margins", "unknown loser"],
)
def test_contests_that_would_be_miscounted(frame, titles, option):
    assert option in options_named(read_relations, saved(frame, *titles.split()))


def test_contests_with_an_unknown_side_can_be_left_out():
    frame = MATCHES.replace({1: {"cod": "?"}})
    table = read_relations(saved(frame, "winner", "loser"), missing="?")
    assert "?" not in table.objects and np.nansum(table.values) == (frame[1] != "?").sum()


def test_a_winner_is_known_by_being_one_of_the_sides():
    clean = read_relations(saved(MATCHES, "winner", "loser")).to_frame()
    sides = pd.DataFrame(np.sort(MATCHES, axis=1)).assign(x=MATCHES[0])
    found = read_relations(saved(sides, "A", "B", "Sieger")).to_frame()
    assert found.loc[NAMES, NAMES].equals(clean.loc[NAMES, NAMES])


def test_the_times_of_events_are_no_counts():
    events = MATCHES.map(NAMES.index).assign(x=range(20, 92)).iloc[:, [2, 0, 1]]
    text = events.to_csv(sep=" ", header=False, index=False)
    assert "weight" in options_named(read_relations, StringIO(text))
    table = read_relations(StringIO(text), weight="none")
    assert (len(table.objects), np.nansum(table.values)) == (9, 72)


@pytest.mark.parametrize(
    "text", ["0;a;b\n1;b;c\n", "weight,item_1,item_2\n2,a,b\n1,b,c\n", "a\tpp\tb\nb\tpp\tc\n"]
)
def test_a_hypothesis_has_its_ends_found_as_a_list_does(tmp_path, text):
    assert read_hypothesis(write(tmp_path, text)) == [["a", "b"], ["b", "c"]]


def test_open_document_and_old_excel_workbooks(tmp_path):
    frame = pd.DataFrame(VALUES, OBJECTS, FEATURES)
    frame.to_excel(tmp_path / "book.ods", startrow=2, startcol=1)
    assert_clean(read_objects(tmp_path / "book.ods"))
    book = xlwt.Workbook()
    sheet = book.add_sheet("Ratings")
    sheet.write_merge(0, 0, 0, 4, "Spring")
    for line, row in enumerate([["animal", *FEATURES], *frame.itertuples()], 1):
        for column, cell in enumerate(row):
            sheet.write(line, column, None if pd.isna(cell) else cell)
    book.save(tmp_path / "book.xls")
    assert_clean(read_objects(tmp_path / "book.xls"))


def test_serial_dates_are_never_mixed_with_days_since_1970():
    serial, written = "date,y\n45301,2\n45377,1\n", "date,y\n2024-01-10,2\n2024-03-26,1\n"
    for training, new in ((serial, written), (written, serial)):
        like = read_records(StringIO(training)).choices
        with pytest.raises(InputError, match="doesn't fit the training file"):
            read_records(StringIO(new), like=like)


def test_arguments_take_missing_with_the_bundled_example(cli, tmp_path):
    premises = ["dog", "cow", "salmon", "dog+cow", "cow+salmon", "dog+salmon"]
    rows = zip(premises, ["dog", "cow"][::-1] * 3, [5, 3, 999, 4, 2, 6], strict=True)
    path = write(tmp_path, lines([["premises", "conclusion", "rating"], *rows]))
    command = ("induce", "--arguments", path, "--model", "raw", "--json")
    assert "--missing 999" in cli(*command).err
    assert cli(*command, "--missing", 999).code == 0


def test_a_hypothesis_with_three_columns_of_nodes_is_refused(tmp_path):
    with pytest.raises(InputError, match="Title an edge's two ends") as refusal:
        read_hypothesis(write(tmp_path, "a,b,c\nb,c,a\nc,a,b\n"))
    assert not refusal.value.options


@pytest.mark.parametrize("titles", ["Verlierer,Gewinner", "perdant,gagnant", "loser,winner"])
def test_the_winner_may_stand_second(titles):
    wins = read_relations(StringIO(f"{titles}\nbo,al\nbo,al\ncy,bo\ncy,al\nal,bo\n")).to_frame()
    assert (wins.loc["al", "bo"], wins.loc["bo", "al"]) == (2, 1)


def test_words_beside_a_winner_stop_the_reading_unless_they_name_the_kind_of_contest():
    rows = "al,bo,klar\nal,bo,offen\nbo,cy,klar\nbo,cy,offen\nal,cy,klar\nal,cy,offen\n"
    with pytest.raises(InputError, match="could change what a row means"):
        read_relations(StringIO(f"winner,loser,ende\n{rows}"))
    assert np.nansum(read_relations(StringIO(f"winner,loser,context\n{rows}")).to_frame()) == 6


def test_one_minus_a_similarity_is_a_distance():
    values = np.random.default_rng(0).uniform(0.2, 0.9, len(PAIRS))
    table = pd.DataFrame(PAIRS, columns=["a", "b"]).assign(**{"1-corr": values})
    assert read_objects(table).kind == "distance"
