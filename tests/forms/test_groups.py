"""Groups of raters: each one's answer, and the test of their difference."""

import json
from itertools import combinations

import numpy as np
import planted_people as people
import pytest
from numpy.testing import assert_allclose
from planted_people import RING, in_groups, ratings

import priorscope as ps
from priorscope.cli.app import main
from priorscope.forms.groups.difference import GroupTest, excess_agreement, permuted, statistics

QUICK = {"forms": ["ring"], "effort": "quick", "jobs": 1}
# The first object has moved across the ring.
MOVED = RING.copy()
MOVED[0, 1:] = MOVED[1:, 0] = (RING[4, 1:] + RING[5, 1:]) / 2


def rng(seed=0):
    return np.random.default_rng(seed)


def of_groups(frame, seed=0):
    kind = "similarity" if "similarity" in frame else None
    return GroupTest(ps.read_objects(frame, kind=kind, group_by="group"), "group", seed)


@pytest.fixture(scope="module")
def study():
    return in_groups(Young=ratings(RING, rng(), prefix="Y"), old=ratings(MOVED, rng(1), prefix="O"))


@pytest.fixture(scope="module")
def found(study):
    return ps.discover(study, group_by="Group", **QUICK)


def test_each_group_has_its_answer_and_the_object_that_moved_is_named(found):
    assert [own.answer for own in found.groups.values()] == ["ring", "ring"]
    assert found["young"] is found.groups["Young"]
    assert found.difference.p_value < 0.001
    assert (found.difference.moved, found.difference.confined) == (("oak",), True)
    assert found.summary().startswith("The groups “Young” and “old” differ in which objects")
    shifts = np.linalg.norm(found.maps[0] - found.maps[1], axis=1)
    assert found.objects[shifts.argmax()] == "oak"


@pytest.mark.printed
def test_the_report_has_every_group_and_opens_again(found, tmp_path):
    opened = ps.load(found.save(tmp_path))
    assert (opened.summary(), opened.difference) == (found.summary(), found.difference)
    for name in ("groups.pdf", "group-1-ring.svg", "group-2-clusters.csv"):
        assert (tmp_path / name).exists()
    assert "9,999 permutations of the group labels across" in (tmp_path / "methods.txt").read_text()


@pytest.mark.parametrize("task", [people.sorts, people.triplets])
def test_sorts_and_triplets_have_both_controls(task):
    first = task(RING, rng(), people=25, prefix="A")
    for distances, differs in ((RING, False), (MOVED, True)):
        frame = in_groups(a=first, b=task(distances, rng(1), people=15, prefix="B"))
        assert (of_groups(frame).p_values()[0] <= 0.05) == differs


def test_use_of_the_scale_is_no_difference():
    p_values = []
    for seed in range(20):
        fine = ratings(RING, rng(seed), 12, "A", scale=lambda felt: 1 + 8 * felt**2)
        coarse = ratings(RING, rng(100 + seed), 5, "B", 0.2, lambda felt: 3 + 3 * felt**0.5)
        p_values.append(of_groups(in_groups(a=fine, b=coarse)).p_values()[0])
    assert sum(p_value <= 0.05 for p_value in p_values) <= 2
    assert 0.3 < np.mean(p_values) < 0.75


def test_conditions_within_people_are_permuted_within_them():
    frame = in_groups(before=ratings(RING, rng(), 7), after=ratings(MOVED, rng(1), 7))
    difference = of_groups(frame).difference()
    assert difference.within == 7
    # Only keeping every person's two conditions, or swapping them all, is as extreme.
    assert difference.p_value == pytest.approx(2 / 2**7, rel=0.25)


def test_permutations_keep_each_persons_groups():
    groups, who = np.array([0, 1, 0, 2, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 2, 3, 4, 5])
    drawn = permuted(groups, who, 2000, rng())
    for places in ([0, 1], [2, 3], [4, 5, 6, 7]):
        assert (np.sort(drawn[:, places]) == np.sort(groups[places])).all()
    assert len(np.unique(drawn, axis=0)) == 2 * 2 * 12


def test_the_p_value_matches_enumeration():
    frame = in_groups(a=ratings(RING, rng(), 5, "A"), b=ratings(RING, rng(1), 4, "B"))
    test = of_groups(frame)
    sums, counts = test.profiles.sums, test.profiles.counts
    parts = test.profiles.parts
    residuals = sum(excess_agreement(sums[:, own], counts[:, own], np.arange(9)) for own in parts)
    labels = np.array([np.isin(range(9), own) for own in combinations(range(9), 4)])
    plain = []
    for own in labels:
        weights = (own[:, None] == own) / np.where(own, 4, 5) - 1 / 9
        plain.append((weights * residuals).sum() / np.linalg.norm(weights * residuals))
    assert_allclose(statistics(residuals, labels), plain, rtol=1e-6)
    assert test.p_values()[0] == pytest.approx(np.mean(np.array(plain) >= plain[-1]), abs=0.02)


def test_the_order_of_rows_does_not_matter(study):
    alike = study.assign(group=study["subject"].str[1].astype(int) % 2)
    assert of_groups(alike).p_values() == of_groups(alike.sample(frac=1, random_state=0)).p_values()


def test_too_few_people_are_said_to_be():
    frame = in_groups(a=ratings(RING, rng(), 2, "A"), b=ratings(MOVED, rng(1), 2, "B"))
    found = ps.discover(frame, kind="similarity", group_by="group", holdout=False, **QUICK)
    assert "too few people to show a difference" in found.summary()


def test_groups_are_never_pooled_in_silence(study):
    halves = study["subject"].str[1].astype(int) % 2
    found = ps.discover(study.assign(hand=halves.map({0: "left", 1: "right"})), **QUICK)
    assert found.pooled["group"] < 0.01 < 0.05 < found.pooled["hand"]
    assert "But the raters differ by “group”" in found.summary()
    assert "hand" not in found.summary()
    assert "Column 'hand' divides the raters into 'left', 'right'." in found.notes


@pytest.mark.parametrize("layout", ["column", "parent", "folders"])
def test_the_command_takes_a_column_or_a_folder_for_each_group(
    study, found, tmp_path, capsys, layout
):
    for (group, who), own in study.groupby(["group", "subject"]):
        (tmp_path / "study" / group).mkdir(parents=True, exist_ok=True)
        own.iloc[:, 1:4].to_csv(tmp_path / "study" / group / f"{who}.csv", index=False)
    study.to_csv(tmp_path / "all.csv", index=False)
    source = {
        "column": [tmp_path / "all.csv", "--group-by", "group"],
        "parent": [tmp_path / "study"],
        "folders": [tmp_path / "study" / "Young", tmp_path / "study" / "old"],
    }[layout]
    options = ["--form", "ring", "--effort", "quick", "--jobs", "1", "--json"]
    with pytest.raises(SystemExit, match="0"):
        main(["forms", *map(str, source), *options])
    keys = json.loads(capsys.readouterr().out)
    answers = {name: own["answer"] for name, own in keys["groups"].items()}
    assert answers == {"Young": "ring", "old": "ring"}
    assert keys["difference"]["p_value"] == found.difference.p_value


@pytest.mark.parametrize(
    ("change", "column", "words"),
    [
        (lambda frame: frame, "age", "Unknown column"),
        (lambda frame: frame.assign(group="all"), "group", "makes 1 group"),
        (lambda frame: frame.assign(group=frame["subject"] + "x"), "group", "makes 16 groups"),
        (lambda frame: frame.replace({"group": {"old": None}}), "group", "blank for 'O0'"),
        (lambda _: ps.example_objects(), "category", "which group each rater is in"),
    ],
)
def test_a_column_that_makes_no_groups_is_refused(study, change, column, words):
    with pytest.raises(ps.InputError, match=words):
        ps.discover(change(study), group_by=column, **QUICK)


def test_an_object_that_one_group_lacks_is_left_out(study):
    gone = (study["group"] == "old") & (study["word2"] == "tit")
    found = ps.discover(study[~gone], group_by="group", holdout=False, **QUICK)
    assert found.objects == tuple(people.NAMES[:-1])
    assert "Left out objects that some group lacks: 'tit'." in found.notes
