"""Long lists, whose columns have roles: ratings, norms, card sorts, triplets and contests."""

import json
from io import StringIO
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from table_files import said, write

from priorscope import InputError, read_documents, read_objects, read_relations

NAMES = ["oak", "elm", "ash", "cod", "eel", "ray", "owl", "jay", "tit"]
GROUP = dict(zip(NAMES, [0, 0, 0, 1, 1, 1, 2, 2, 2], strict=True))
SAME = np.equal.outer(*[list(GROUP.values())] * 2).astype(float)
APART = ~np.eye(9, dtype=bool)
RATED = pd.DataFrame(
    [
        (who, a, b, 2 + 4 * (GROUP[a] == GROUP[b]) + (len(who) + NAMES.index(a)) % 2)
        for who in ("al", "bea", "cy", "dee")
        for a, b in combinations(NAMES, 2)
    ],
    columns=["subject", "word1", "word2", "similarity"],
)


def objects(frame, **options):
    return read_objects(StringIO(frame.to_csv(index=False)), **options)


def relations(frame, **options):
    return read_relations(StringIO(frame.to_csv(index=False)), **options)


def ordered(table):
    return table.to_frame().loc[NAMES, NAMES].to_numpy()


def assert_rated(table, raters=4):
    assert (table.kind, len(table.raters)) == ("similarity", raters)
    assert_allclose(ordered(table)[APART], (2.5 + 4 * SAME)[APART])


@pytest.mark.parametrize(
    "joined",
    ['["{}","{}"]', "('{}', '{}')", "{} vs {}", "{}_{}", "<p>How alike?</p><b>{}</b><b>{}</b>"],
)
def test_a_jspsych_export_with_a_pair_in_one_cell(joined):
    trials = RATED.assign(stimulus=list(map(joined.format, RATED["word1"], RATED["word2"])))
    trials = trials.drop(columns=["word1", "word2"]).rename(columns={"similarity": "response"})
    welcome = pd.DataFrame({"subject": ["al"], "stimulus": "Press a key", "response": "space"})
    export = pd.concat([welcome.assign(trial_type="keys"), trials.assign(trial_type="slider")])
    export = export.assign(rt=np.arange(145) * 7 + 300, trial_index=range(145))
    assert_rated(objects(export, kind="similarity"))


def test_a_folder_of_psychopy_exports(tmp_path):
    for who, own in RATED.groupby("subject"):
        own = own.rename(columns={"similarity": "slider.response", "subject": "participant"})
        own = own.assign(**{"trials.thisN": range(36), "slider.rt": np.arange(36) / 9})
        pd.concat([own[["participant"]][:1], own]).to_csv(tmp_path / f"{who}.csv", index=False)
    assert_rated(read_objects(tmp_path))


def test_ratings_with_a_column_for_each_rater_or_for_each_pair():
    frame = RATED.assign(subject=np.repeat(["P1", "P2", "P3", "P4"], 36))
    frame = frame.assign(pair=frame["word1"] + "-" + frame["word2"])
    for index, columns in (
        (["word1", "word2"], "subject"),
        ("pair", "subject"),
        ("subject", "pair"),
    ):
        wide = frame.pivot(index=index, columns=columns, values="similarity")
        assert_rated(objects(wide.reset_index()))


def test_the_answers_of_a_jspsych_survey():
    assert_rated(objects(RATED.assign(similarity=RATED["similarity"].map('{{"Q0":{}}}'.format))))


def test_roles_can_be_given_and_are_reported():
    frame = RATED.set_axis(["vp", "links", "rechts", "urteil"], axis=1).assign(dauer=range(144))
    with pytest.raises(InputError) as refusal:
        objects(frame)
    assert "roles" in refusal.value.options
    for roles in ({"rater": "vp", "value": "urteil"}, "rater=vp objects=links,rechts value=urteil"):
        assert_rated(table := objects(frame, roles=roles))
        assert table.choices.roles["objects"] == ("links", "rechts")
        assert "rater in 'vp'" in said(table)


def test_practice_trials_and_conditions_stop_the_reading():
    practice = RATED[:5].assign(similarity=1, block="practice")
    frame = pd.concat([practice, RATED.assign(block="main")])
    with pytest.raises(InputError, match="'block' could change what a row means"):
        objects(frame)
    assert_rated(objects(frame, drop="practice"))
    assert_rated(objects(frame.assign(block=frame["block"] == "main"), drop="block=False"))
    twice = pd.concat([RATED.assign(aspect="shape"), RATED.assign(aspect="taste", similarity=4)])
    with pytest.raises(InputError, match="'aspect' could change"):
        objects(twice)
    assert_rated(objects(twice, drop="taste"))


def test_columns_that_describe_a_rater_or_an_object_do_not():
    frame = RATED.assign(group=RATED["subject"].str.len(), kingdom=RATED["word1"].map(GROUP))
    assert_rated(table := objects(frame))
    assert {own["group"] for own in table.panel.values()} == {"2", "3"}
    assert list(objects(frame, drop="cy").raters) == ["al", "bea", "dee"]


def test_a_rater_on_another_scale_does_not_outweigh_the_others():
    noise = np.random.default_rng(0).integers(0, 101, 36)
    frame = pd.concat([RATED, RATED[:36].assign(subject="eve", similarity=noise)])
    for options, is_close in (({}, True), ({"keep": "eve"}, False)):
        mean = ordered(objects(frame, **options))[APART]
        assert (np.corrcoef(mean, SAME[APART])[0, 1] > 0.95) == is_close


NORMS = pd.DataFrame(
    [(name, f"trait {GROUP[name] + step}", 3 + step) for name in NAMES for step in (0, 1)],
    columns=["concept", "feature", "frequency"],
)


def test_norms_leave_out_what_is_zero():
    expected = NORMS.pivot(index="concept", columns="feature", values="frequency").fillna(0)
    assert objects(NORMS).to_frame().equals(expected.loc[NAMES].rename_axis(None, columns=None))
    assert_array_equal(objects(NORMS[["concept", "feature"]]).values, expected.loc[NAMES] > 0)


def test_unlisted_features_are_asked_about_unless_the_list_shows_what_they_are():
    frame = NORMS.set_axis(["thing", "aspect", "x"], axis=1)
    with pytest.raises(InputError, match=r"absent='zero'.*absent='missing'"):
        objects(frame)
    assert not np.isnan(objects(frame, absent="zero").values).any()
    assert np.isnan(objects(frame.assign(x=frame["x"] - 3)).values).sum() == 18


def test_a_list_is_never_taken_for_objects_by_features():
    frame = pd.DataFrame({"subject": np.repeat(range(4), 5), "x": range(20), "y": [1.5, 2] * 10})
    with pytest.raises(InputError, match="seems to be a list"):
        objects(frame)
    assert objects(frame, kind="features").values.shape == (20, 3)


SORTS = pd.DataFrame(
    {
        f"P{sorter}": np.random.default_rng(sorter).permutation(3)[list(GROUP.values())] + 1
        for sorter in range(8)
    },
    pd.Index(NAMES, name="card"),
)


@pytest.mark.parametrize(
    ("frame", "kind"),
    [
        (SORTS.reset_index().melt("card", None, "participant", "pile"), None),
        (SORTS.reset_index().melt("card", None, "sorter", "category"), None),
        (SORTS.reset_index(), "sorts"),
        (SORTS.map("heap {}".format).reset_index(), "sorts"),
        (SORTS.T.reset_index(names="subject"), "sorts"),
    ],
)
def test_card_sorts(frame, kind):
    table = objects(frame, kind=kind)
    assert_array_equal(ordered(table), SAME)
    assert list(table.raters) == list(SORTS)
    own = table.answers.query("rater == 'P3'").set_index("object")["pile"]
    assert own.str[-1].astype(int).to_dict() == SORTS["P3"].to_dict()


def test_numbered_piles_are_not_taken_for_amounts():
    with pytest.raises(InputError, match="kind='sorts'"):
        objects(SORTS.reset_index())


TRIPLETS = pd.DataFrame(
    [
        ("al", *np.roll([a, b, odd], turn), odd)
        for a, b in combinations(NAMES, 2)
        for turn, odd in enumerate(NAMES)
        if GROUP[a] == GROUP[b] != GROUP[odd]
    ],
    columns=["subject", "left", "middle", "right", "choice"],
)
POSITIONS = TRIPLETS.iloc[:, 1:4].eq(TRIPLETS["choice"], axis=0).to_numpy().argmax(axis=1)


@pytest.mark.parametrize("choice", [TRIPLETS["choice"], POSITIONS, POSITIONS + 1])
def test_triplets(choice):
    table = objects(TRIPLETS.assign(choice=choice))
    assert_array_equal(ordered(table), SAME)
    assert table.answers["odd"].tolist() == TRIPLETS["choice"].tolist()


def test_a_choice_of_the_closer_to_a_reference_leaves_the_other_odd():
    rows = [
        (a, *[b, odd][:: 1 - turn % 2 * 2], b)
        for a, b in combinations(NAMES, 2)
        for turn, odd in enumerate(NAMES)
        if GROUP[a] == GROUP[b] != GROUP[odd]
    ]
    frame = pd.DataFrame(rows, columns=["anchor", "left", "right", "response"])
    offered = {frozenset((row[0], own)) for row in rows for own in row[:3]}
    given = [[frozenset((a, b)) in offered or a == b for b in NAMES] for a in NAMES]
    assert_array_equal(ordered(objects(frame)), np.where(given, SAME, np.nan))


def test_numbered_triplets_with_the_odd_one_last():
    rows = [(a, b, odd) for a, b in combinations(range(9), 2) for odd in range(9)]
    rows = np.array([row for row in rows if SAME[row[:2]] > SAME[row[1:]]] * 3)
    rows[::2, :2] = rows[::2, 1::-1]
    text = pd.DataFrame(rows).to_csv(header=False, index=False)
    with pytest.raises(InputError, match="names three objects"):
        read_objects(StringIO(text))
    table = read_objects(StringIO(text), roles="choice=3", objects=range(9))
    assert_array_equal(table.values, SAME)


def test_triplets_need_their_choice():
    with pytest.raises(InputError, match="choice=COLUMN"):
        objects(TRIPLETS.drop(columns="choice"))


FIGHTS = pd.DataFrame(list(combinations(NAMES, 2)) * 2, columns=["winner", "loser"])
WINS = 2 * np.triu(APART)


@pytest.mark.parametrize(
    ("title", "no", "yes"), [("Draw", False, True), ("tied", 0, 1), ("outcome", "win", "draw")]
)
def test_draws_are_no_wins(title, no, yes):
    drawn = FIGHTS[:7].set_axis(["loser", "winner"], axis=1)
    frame = pd.concat([FIGHTS.assign(**{title: no}), drawn.assign(**{title: yes})])
    assert_array_equal(ordered(relations(frame))[APART], WINS[APART])


@pytest.mark.parametrize("titles", [["win1", "win2"], ["wins", "losses"]])
def test_wins_each_way(titles):
    frame = FIGHTS[:36].set_axis(["player1", "player2"], axis=1)
    frame = frame.assign(**{titles[1]: 1, titles[0]: 3})
    assert_array_equal(ordered(relations(frame))[APART], (1 + WINS)[APART])


@pytest.mark.parametrize(
    ("ends", "column"),
    [
        (["winner", "loser"], {"decided": [1, 0] * 36}),
        (["actor", "recipient"], {"behaviour": ["groom", "bite"] * 36}),
    ],
)
def test_a_column_that_could_change_a_links_meaning_stops_the_reading(ends, column):
    frame = FIGHTS.set_axis(ends, axis=1).assign(**column)
    with pytest.raises(InputError, match=f"{next(iter(column))!r} could change"):
        relations(frame)
    assert_array_equal(ordered(relations(frame, drop=list(column)))[APART], WINS[APART])


@pytest.mark.parametrize("ends", [["source", "target"], ["from", "to"], ["a", "b"]])
def test_the_order_of_a_pair_is_no_direction(ends):
    frame = FIGHTS.set_axis(ends, axis=1)
    with pytest.raises(InputError) as refusal:
        relations(frame)
    assert refusal.value.options == ("directed", "undirected")
    assert_array_equal(ordered(relations(frame, directed=True))[APART], WINS[APART])
    for table in (relations(frame, undirected=True), relations(frame.assign(Type="Undirected"))):
        assert (ordered(table)[APART] == 2).all()
    assert_array_equal(ordered(relations(frame.assign(Type="Directed")))[APART], WINS[APART])


def test_the_flags_for_roles_and_direction(cli, tmp_path):
    path = write(tmp_path, FIGHTS.set_axis(["a", "b"], axis=1).to_csv(index=False))
    refused = cli("relations", path)
    assert refused.code == 2 and "--directed if" in refused.err and "--undirected if" in refused.err
    path = write(tmp_path, RATED.assign(dist=1).to_csv(index=False))
    command = ("induce", path, "--model", "raw", "--has", "oak", "--json")
    assert "--roles value=similarity" in cli(*command).err
    assert len(cli(*command, "--roles", "value=similarity").json["probabilities"]) == 9


@pytest.mark.parametrize(
    "text",
    [
        "2\n3\n4\n1 1 2\n1 3 1\n2 2 5\n2 3 1\n",
        "2 0:2 2:1\n2 2:1 1:5\n",
        "document,term,count\nx,owl,2\ny,eel,5\nx,jay,1\ny,jay,1\n",
    ],
)
def test_lists_of_counts_of_words(tmp_path, text):
    path = write(tmp_path, text, "counts.csv" if "," in text else "counts.txt")
    corpus = read_documents(path)
    assert corpus.counts.toarray().tolist() == [[2, 0, 1], [0, 5, 1]]
    like = corpus.choices and json.loads(json.dumps(corpus.choices.to_dict()))
    assert read_documents(path, like=like).words == corpus.words
