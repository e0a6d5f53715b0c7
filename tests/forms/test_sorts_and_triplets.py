"""Card sorts and triplets, judged on each person's own answers."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import planted_people as people
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime

import priorscope as ps
from priorscope.forms.data import prepare
from priorscope.forms.verdict import choices
from priorscope.forms.verdict.accuracy import noise_ceiling
from priorscope.forms.verdict.units import units_of
from priorscope.storage.saved import to_json

QUICK = {"forms": ["ring"], "effort": "quick", "jobs": 1}


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.mark.parametrize(("distances", "answer"), [("RING", "ring"), ("NOTHING", "nothing")])
def test_sorts_are_judged_over_sorters(distances, answer):
    found = ps.discover(people.sorts(getattr(people, distances), rng(), people=30), **QUICK)
    assert found.answer == answer
    assert (found.comparison.unit, found.comparison.num_units) == ("sorter", 30)
    assert found.noise_ceiling["lower"] < found.noise_ceiling["upper"]


@pytest.mark.parametrize("anchored", [False, True])
@pytest.mark.parametrize(
    ("distances", "answer"), [("RING", "ring"), ("BLOCKS", "partition"), ("NOTHING", "nothing")]
)
def test_triplets_are_judged_on_their_choices(distances, answer, anchored):
    frame = people.triplets(getattr(people, distances), rng(), trials=90, anchored=anchored)
    found = ps.discover(frame, **QUICK)
    chance = 1 / 2 if anchored else 1 / 3
    assert (found.answer, found.comparison.num_units) == (answer, 12)
    assert found.findings.accuracy.chance == pytest.approx(chance)
    if answer == "nothing":
        assert found.comparison["nothing"].loss == pytest.approx(-np.log(chance), abs=0.03)
        assert found.accuracy == pytest.approx(chance, abs=0.06)
    else:
        best = people.best_accuracy(getattr(people, distances), frame, anchored)
        assert found.accuracy == pytest.approx(best, abs=0.015)
        assert found.noise_ceiling["lower"] - 0.03 < best < found.noise_ceiling["upper"]
        assert f"predicts {found.accuracy:.0%} of held-out choices" in found.summary()


def test_an_object_that_is_often_the_odd_one_is_no_structure():
    strangeness = np.linspace(0, 1, 9)
    frame = people.triplets(strangeness[:, None] + strangeness, rng())
    assert ps.discover(frame, **QUICK).answer == "nothing"


def test_one_persons_triplets_are_held_out_with_their_repeats():
    frame = people.triplets(people.BLOCKS, rng(), people=1, trials=400).drop(columns="subject")
    found = ps.discover(frame, **QUICK)
    different = len({frozenset(row) for row in frame[["a", "b", "c"]].to_numpy()})
    assert found.answer == "partition"
    assert (found.comparison.unit, found.comparison.num_units) == ("triplet", different)


def test_the_bootstrap_resamples_people_and_the_result_is_saved(tmp_path):
    found = ps.discover(people.triplets(people.RING, rng(), trials=150), bootstrap=2, **QUICK)
    assert (found.bootstrap.unit, found.bootstrap.forms["ring"]) == ("raters", 1)
    opened = ps.load(found.save(tmp_path))
    assert opened.findings.accuracy == found.findings.accuracy
    assert json.loads(to_json(opened))["accuracy"] == found.accuracy
    methods = (tmp_path / "methods.txt").read_text()
    for words in ("1,800 trials from 12 people", "Luce, R. D.", "2 bootstrap", ps.__version__):
        assert words in methods
    assert "Romney" not in methods


def test_a_sparse_graph_is_checked_on_triplets_too():
    options = {"effort": "quick", "path": False, "jobs": 1}
    assert ps.discover_graph(people.triplets(people.BLOCKS, rng()), **options).answer == "graph"


def mixed_trials():
    frames = [people.triplets(people.RING, rng(), 3, 40, anchored=own) for own in (False, True)]
    answers = pd.concat([ps.read_objects(frame).answers for frame in frames])
    table = ps.read_objects(frames[0])
    return type(table.trials()).of_names(answers, table.objects)


def test_the_log_loss_is_luces_rule():
    trials, cells = mixed_trials(), rng().normal(size=(9, 9))
    cells += cells.T
    expected = []
    for a, b, c, anchored in zip(
        trials.one, trials.other, trials.odd, trials.anchored, strict=True
    ):
        odds = np.exp(-np.array([cells[a, b], cells[a, c], np.inf if anchored else cells[b, c]]))
        expected.append(-np.log(odds[0] / odds.sum()))
    assert trials.anchored.mean() == 0.5
    assert_allclose(choices.log_losses(cells, trials.pairs), expected)


def test_the_gradient_matches_differences():
    pairs, cells = mixed_trials().pairs, rng().normal(size=81)
    weights = rng().integers(3, size=pairs.shape[1]).astype(float)
    slopes = approx_fprime(cells, lambda own: choices.objective(own, pairs, weights)[0])
    assert_allclose(choices.objective(cells, pairs, weights)[1], slopes, atol=1e-4)


def test_free_dissimilarities_recover_the_true_ones():
    table = ps.read_objects(people.triplets(people.RING, rng(), 10, 600), objects=people.NAMES)
    units, upper = units_of(prepare(table)), np.triu_indices(9, 1)
    found, truth = units.dissimilarities(units.every)[upper], 2.5 * people.RING[upper]
    assert_allclose(found - found.mean(), truth - truth.mean(), atol=0.6)


def test_a_resample_counts_each_copy_of_a_person():
    frame = people.triplets(people.RING, rng())
    units = units_of(prepare(ps.read_objects(frame, objects=people.NAMES)), resample=rng())
    copies = pd.concat(frame[frame["subject"] == f"P{who}"] for who in units.drawn)
    plain = units_of(prepare(ps.read_objects(copies, objects=people.NAMES)))
    assert_allclose(
        units.dissimilarities(units.every), plain.dissimilarities(plain.every), atol=0.02
    )


def test_the_ceiling_matches_a_plain_count():
    frame = people.triplets(people.RING, rng(), people=8, trials=40)
    rows = [(who, frozenset(shown), odd) for who, *shown, odd in frame.to_numpy()]
    lower, upper = [], []
    for who, shown, odd in rows:
        everyone = [own for own in rows if own[1] == shown]
        others = [own for own in everyone if own[0] != who]
        for scores, among in ((lower, others), (upper, everyone)) if others else ():
            votes = pd.Series([own[2] for own in among]).mode().tolist()
            scores.append((odd in votes) / len(votes))
    trials = ps.read_objects(frame).trials()
    expected = {"lower": np.mean(lower), "upper": np.mean(upper)}
    assert noise_ceiling(trials, trials.raters) == pytest.approx(expected)


def test_triplets_that_never_recur_have_no_ceiling():
    rows = [(a, b, c, c) for a, b, c in combinations(people.NAMES, 3)]
    trials = ps.read_objects(pd.DataFrame(rows, columns=["a", "b", "c", "odd"])).trials()
    assert noise_ceiling(trials, np.arange(len(trials))) is None
