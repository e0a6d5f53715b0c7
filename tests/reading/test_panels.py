"""Sorts and triplets in every layout, and what a list says of its raters."""

from itertools import combinations

import numpy as np
import pandas as pd
import planted_people as people
import pytest
from numpy.testing import assert_allclose

from priorscope import InputError, read_objects
from priorscope.tables.panel import members

NAMES = list(people.NAMES)
SHOWN = list(combinations(range(9), 3))
RNG = np.random.default_rng(0)
TRIPLETS = pd.DataFrame(
    [
        (f"P{who}", *people.NAMES[[a, b, c]], NAMES[(a, b, c)[pulls.argmax()]], "ab"[who % 2])
        for who in range(1, 7)
        for a, b, c in SHOWN
        for pulls in [RNG.gumbel(size=3) - 3 * people.RING[[b, a, a], [c, c, b]]]
    ],
    columns=["subject", "item1", "item2", "item3", "odd", "group"],
)
SIDES = ["item1", "item2", "item3"]


def read(source, **options):
    return read_objects(source, objects=NAMES, **options)


def from_file(frame, path, **options):
    frame.to_csv(path / "wide.csv", index=False)
    return read(path / "wide.csv", **options)


def sizes(table, column="group"):
    return {level: len(own) for level, own in members(table.panel, column).items()}


def assert_same_trials(table):
    assert_allclose(table.values, read(TRIPLETS).values)
    assert (len(table.trials()), len(table.trials().names)) == (len(TRIPLETS), 6)


@pytest.mark.parametrize("kind", [None, "triplets"])
def test_triplets_with_a_column_for_each_person(tmp_path, kind):
    wide = TRIPLETS.pivot(index=SIDES, columns="subject", values="odd").reset_index()
    assert_same_trials(from_file(wide, tmp_path, kind=kind))


@pytest.mark.parametrize("joint", ["|", " - ", "_"])
@pytest.mark.parametrize("by_position", [False, True])
def test_triplets_with_a_column_for_each_triplet(tmp_path, joint, by_position):
    long = TRIPLETS.assign(asked=TRIPLETS[SIDES].agg(joint.join, axis=1))
    if by_position:
        long["odd"] = 1 + long[SIDES].eq(long["odd"], axis=0).to_numpy().argmax(axis=1)
    wide = long.pivot(index=["subject", "group"], columns="asked", values="odd").reset_index()
    table = from_file(wide, tmp_path, kind="triplets" if by_position else None)
    assert_same_trials(table)
    assert sizes(table) == {"a": 3, "b": 3}


def test_triplets_in_a_file_for_each_person(tmp_path):
    for who, own in TRIPLETS.groupby("subject"):
        spelled = own.replace({"oak": "Oak"}) if who == "P3" else own
        spelled.drop(columns="subject").to_csv(tmp_path / f"{who}.csv", index=False)
    assert_same_trials(table := read(tmp_path))
    assert sizes(table) == {"a": 3, "b": 3}


def test_a_triplet_that_shows_an_object_twice_is_left_out():
    checks = TRIPLETS[:4].assign(item1="eel", item2="eel", item3="owl", odd="owl")
    assert_same_trials(table := read(pd.concat([TRIPLETS, checks])))
    assert "Left out 4 triplets with an object shown twice." in table.notes


def test_the_two_options_beside_a_reference_are_not_compared():
    rows = [("oak", "elm", "cod", "elm"), ("oak", "eel", "ash", "ash")] * 3
    frame = pd.DataFrame(rows, columns=["reference", "left", "right", "response"])
    table = read_objects(frame, roles="objects=reference,left,right choice=response").to_frame()
    assert table.loc["oak", ["elm", "cod"]].tolist() == [1, 0]
    assert np.isnan(table.loc["elm", "cod"])


def test_a_condition_within_people_is_not_pooled_unasked():
    frame = people.triplets(people.RING, RNG, 4, 20).assign(condition=["fast", "slow"] * 40)
    with pytest.raises(InputError, match="group_by='condition'"):
        read(frame)
    table = read(frame, group_by="condition")
    assert table.trials().names[:2] == ("P0 (fast)", "P0 (slow)")
    assert sizes(table, "condition") == {"fast": 4, "slow": 4}


@pytest.mark.parametrize("title", ["group", "school"])
def test_a_sorters_own_column_is_no_card(tmp_path, title):
    long = people.sorts(people.RING, RNG, people=8)
    wide = long.pivot(index="subject", columns="card", values="pile").reset_index()
    table = from_file(wide.assign(**{title: ["north", "south"] * 4}), tmp_path, kind="sorts")
    assert_allclose(table.values, read(long).values)
    assert sizes(table, title) == {"north": 4, "south": 4}


def test_a_survey_keeps_its_raters_groups(tmp_path):
    long = people.ratings(people.RING, RNG, 6)
    long["pair"] = long["word1"] + "-" + long["word2"]
    wide = long.pivot(index="subject", columns="pair", values="similarity").reset_index()
    table = from_file(wide.assign(arm=[1, 1, 1, 1, 2, 2]), tmp_path, kind="similarity")
    assert sizes(table, "arm") == {"1": 4, "2": 2}


def test_a_rater_is_dropped_from_whichever_folder_has_them(tmp_path):
    for (group, who), own in TRIPLETS.groupby(["group", "subject"]):
        (tmp_path / group).mkdir(exist_ok=True)
        own[[*SIDES, "odd"]].to_csv(tmp_path / group / f"{who}.csv", index=False)
    assert sizes(read(tmp_path, drop="P1"), "folder") == {"a": 3, "b": 2}
    with pytest.raises(InputError, match="is not a folder"):
        read([tmp_path / "a", tmp_path / "b" / "P1.csv"])


@pytest.mark.parametrize("slip", [" aîné ", "AÎNÉ", "aîné.", "ai\u0302ne\u0301"])
def test_a_slip_in_one_row_makes_no_group(tmp_path, slip):
    frame = TRIPLETS.replace({"group": {"a": "aîné", "b": "cadet"}})
    frame.loc[frame["group"].eq("aîné").idxmax(), "group"] = slip
    assert sizes(from_file(frame, tmp_path, group_by="group")) == {"aîné": 3, "cadet": 3}
