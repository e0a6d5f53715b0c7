"""What a table's numbers mean is taken only as far as they show it."""

from io import StringIO
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from table_files import said, write

from priorscope import InputError, read_documents, read_objects, read_records, read_relations

NAMES = ["oak", "elm", "ash", "cod", "eel", "ray", "owl", "jay", "garlic press"]
PLACES = dict(zip(NAMES, [0, 1, 2, 6, 7, 8, 13, 14, 15], strict=True))
RATED = pd.DataFrame(
    [
        (who, a, b, 7 - round(abs(PLACES[a] - PLACES[b]) / 2.6))
        for who in ("p1", "p2", "p3")
        for a, b in combinations(NAMES, 2)
    ],
    columns=["subject", "word1", "word2", "similarity"],
)


def objects(frame, **options):
    return read_objects(StringIO(frame.to_csv(index=False)), **options)


def assert_rated(table):
    assert sorted(table.objects) == sorted(NAMES)
    assert_allclose(table.to_frame().loc[NAMES, NAMES], objects(RATED).values)


def kind_taken(square):
    try:
        return read_objects(square * (1 - np.eye(len(square)))).kind
    except InputError as error:
        assert "kind" in error.options
        return None


@pytest.mark.parametrize("count", [3, 4, 5, 6, 8])
def test_similarities_with_a_zeroed_diagonal_are_not_taken_for_distances(count):
    taken = []
    for seed in range(15):
        points = np.random.default_rng(seed).normal(size=(count, 2))
        distances = np.linalg.norm(points[:, None] - points, axis=2)
        assert kind_taken(1 + 6 * np.exp(-distances / 2)) is None
        taken.append(kind_taken(distances))
    assert taken.count("distance") >= 12 if count >= 6 else not any(taken)


def with_trial(first, second):
    extra = [(who, first, second, 7) for who in ("p1", "p2", "p3")]
    return pd.concat([RATED[:50], pd.DataFrame(extra, columns=RATED.columns), RATED[50:]])


@pytest.mark.parametrize(
    "words",
    [
        ("Attention check", "choose the highest"),
        ("Please press 7", "Please press 7"),
        ("To show that you read this,", "select the last option"),
    ],
)
def test_attention_checks_are_skipped(words):
    frame = with_trial(*words)
    assert_rated(table := objects(frame))
    assert "Skipped 3 attention checks" in said(table)
    question = np.where(frame["word1"] == words[0], "A check", "How alike?")
    page = list(map("<p>{}</p><b>{}</b><b>{}</b>".format, question, frame["word1"], frame["word2"]))
    assert_rated(objects(frame.drop(columns=["word1", "word2"]).assign(stimulus=page)))


@pytest.mark.parametrize("words", [("Bitte hier", "ganz rechts"), ("Please answer 7", "owl")])
def test_what_may_be_an_attention_check_is_asked_about(words):
    frame = with_trial(*words)
    with pytest.raises(InputError, match=f"{words[0]!r}.* may be an attention check"):
        objects(frame)
    for option in ("missing", "drop"):
        assert_rated(objects(frame, **{option: words[0]}))
    assert words[0] in objects(frame, keep=words[0]).objects


def test_a_few_scattered_pairs_are_no_attention_checks():
    pairs = [*combinations(NAMES[:4], 2), NAMES[4:6]]
    frame = pd.DataFrame(pairs, columns=["word1", "word2"]).assign(similarity=range(7))
    assert len(objects(frame).objects) == 6


def triplets(choose):
    rows = []
    for turn, three in enumerate(combinations(NAMES, 3)):
        remoteness = {a: sum(abs(PLACES[a] - PLACES[b]) for b in three) for a in three}
        rows.append([*np.roll(three, turn), choose(three, key=remoteness.get)])
    return pd.DataFrame(rows, columns=["left", "middle", "right", "response"])


def test_a_choice_is_the_odd_one_only_if_its_title_or_the_choices_show_it():
    assert objects(triplets(max)).to_frame().loc["oak", "elm"] > 0.8
    for frame in (triplets(min), triplets(max)[::14]):
        with pytest.raises(InputError, match="kind='triplets' if each is the odd one out"):
            objects(frame)
        for table in (
            objects(frame, kind="triplets"),
            objects(frame.rename(columns={"response": "odd"})),
        ):
            assert table.answers["odd"].tolist() == frame["response"].tolist()


@pytest.mark.parametrize(
    "labels",
    [
        {1: "1 - Not at all similar", 7: "7 - Very similar"},
        {1: "1 = gar nicht", 7: "7 = sehr ähnlich"},
        {1: "Different (1)", 7: "Alike (7)"},
        {1: "1 Very different", 7: "7 Identical"},
        {point: f"{point}. Agree {'abcdefg'[point - 1]}" for point in range(1, 8)},
    ],
)
def test_the_labels_of_a_rating_scale_are_left_off(labels):
    assert_rated(objects(RATED.assign(similarity=RATED["similarity"].replace(labels))))
    wide = pd.DataFrame(np.random.default_rng(0).integers(1, 8, (30, 4))).add_prefix("q")
    wide.iloc[:2] = [[7], [1]]
    training = read_records(StringIO(wide.replace(labels).to_csv(index=False)))
    assert_array_equal(training.frame, wide)
    new = StringIO(wide[:1].replace(labels).to_csv(index=False))
    assert_array_equal(read_records(new, like=training.choices).frame, wide[:1])


def test_numbered_categories_names_and_titles_stay_text():
    frame = pd.DataFrame(
        {
            "1. Region": ["1 - North", "2 - South", "3 - East", "1 - North"],
            "2. Item": ["1. Very big", "2. Very small", "3. Odd", "4. Even"],
            "3. Size": [1.0, 2, 5, 3],
        }
    )
    assert read_records(StringIO(frame.to_csv(index=False))).frame.to_dict("list") == frame.to_dict(
        "list"
    )


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "", "-2e3"],
        ["1.500", "7", "+3"],
        ["007", "1.", ".5"],
        ["1_0", "2", "3"],
        ["1e", "2", "3"],
    ],
)
@pytest.mark.parametrize("separator", ",;")
def test_plain_numbers_are_read_as_they_are_cell_by_cell(monkeypatch, cells, separator):
    def outcome():
        try:
            read = read_records(
                StringIO(f"k{separator}x\n" + "".join(f"a{separator}{c}\n" for c in cells))
            )
        except InputError as error:
            return str(error)
        return read.frame.to_csv(), read.notes, read.choices

    quickly = outcome()
    monkeypatch.setattr("priorscope.tables.columns._plain_numbers", lambda *_: None)
    assert outcome() == quickly


def test_infinity_is_missing_in_a_list_too():
    frame = pd.concat([RATED[:1].assign(similarity=np.inf), RATED])
    assert_rated(objects(frame))


def test_a_list_that_lacks_one_side_is_refused():
    with pytest.raises(InputError, match="unclear what each row is about"):
        objects(RATED.drop(columns="word1"))
    with pytest.raises(InputError, match="two ends of a link"):
        read_relations(StringIO("day,winner\n2024-03-01,al\n2024-03-02,bo\n2024-03-02,al\n"))


@pytest.mark.parametrize("text", ['[\n{"x": 1},\n{"x": 2,}\n]', '{"x": 1}\n\n{"x": 2,}\n'])
def test_broken_json_is_refused_at_its_line(text):
    with pytest.raises(InputError, match=r"Line 3 .* not valid JSON"):
        read_records(StringIO(text))


def test_terminal_colours_are_no_part_of_a_word(tmp_path):
    path = write(tmp_path, "\x1b[31mred fox\x1b[0m\n" + "grey owl\n" * 50, "log.txt")
    assert read_documents(path).texts[:2] == ("red fox", "grey owl")
