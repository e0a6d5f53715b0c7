from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import priorscope as ps
from priorscope.induction import score_arguments
from priorscope.induction.comparison import compare_models, resampled_spearman
from priorscope.induction.groups import Subset

THINGS = ps.example_objects()
COVERAGE = "similarity-coverage"


@pytest.fixture(scope="module")
def arguments():
    """Ratings follow similarity-coverage within each kind, but the kinds' levels are reversed."""
    rng = np.random.default_rng(0)
    pairs = [*combinations(THINGS.objects, 2)][::3][:30]
    rows = [(a, b, "one") for a, b in pairs] + [(f"{a}+{b}", "all", "two") for a, b in pairs]
    frame = pd.DataFrame(rows, columns=["premises", "conclusion", "count"])
    truth = score_arguments(THINGS, frame, model=COVERAGE).predictions.reshape(2, 30)
    signal = (truth - truth.mean(axis=1, keepdims=True)) / truth.std(axis=1, keepdims=True)
    higher = truth.mean(axis=1, keepdims=True) > truth.mean()
    ratings = (signal - 30 * higher).ravel() + 0.2 * rng.normal(size=60)
    return frame.assign(rating=ratings, block=[1, 2] * 30, **{"=<i>$x$": rng.normal(size=60)})


def scored(arguments, **options):
    return score_arguments(THINGS, arguments, **{"model": COVERAGE, **options})


def compared(ratings, *predictions, seed=0):
    models = {str(i): (values, np.zeros(len(values))) for i, values in enumerate(predictions)}
    whole = Subset("specific", "specific", np.arange(len(ratings)))
    return compare_models(models, ratings, [whole], seed)[0]


def test_the_headline_keeps_apart_kinds_that_pooling_would_reverse(arguments):
    found = scored(arguments)
    specific, general = found.groups
    pooled = np.corrcoef(found.predictions, found.ratings)[0, 1]
    assert pooled < 0 and min(specific.correlation, general.correlation) > 0.95
    assert (specific.name, specific.size, general.name) == ("specific", 30, "general")
    assert found.summary().startswith("Over 30 specific arguments")
    assert f"30 general arguments, they correlate {general.correlation:.2f}" in found.summary()
    assert f"{pooled:.2f}" not in repr(found)
    for keys in (found.to_dict(), found.to_dict()["models"][COVERAGE]):
        assert keys["correlation"] is keys["interval"] is keys["spearman"] is None


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        ("count", ["one", "two"]),
        ("block", [f"{kind}, block={n}" for kind in ("specific", "general") for n in (1, 2)]),
        (["count", "block"], [f"{count}, block={n}" for count in ("one", "two") for n in (1, 2)]),
    ],
)
def test_groups_cross_the_columns_and_never_mix_kinds(arguments, columns, names):
    found = scored(arguments, group_by=columns)
    assert [group.name for group in found.groups] == names
    rows = found.to_frame().groupby("group")
    for group in found.groups:
        own = rows.get_group(group.name)
        assert group.size == len(own) == 60 / len(names)
        assert group.spearman == pytest.approx(spearmanr(own["prediction"], own["rating"])[0])
    if len(names) == 4:
        mean = np.mean([group.spearman for group in found.groups[:2]])
        assert found.comparisons[0].spearman[COVERAGE] == pytest.approx(mean)
        assert f"mean rank correlation with the ratings of {mean:.2f}" in found.summary()


def test_the_headline_says_when_ratings_follow_the_number_of_premises(arguments):
    mixed = arguments.assign(conclusion="all", rating=np.random.default_rng(0).normal(size=60))
    assert "number of premises" not in scored(mixed).summary()
    mixed["rating"] += 3 * (mixed["count"] == "two")
    found = scored(mixed)
    both = found.to_frame()[["prediction", "rating"]]
    left = (both - both.groupby(mixed["count"]).transform("mean")).corr().iloc[0, 1]
    assert found.summary().endswith(f"held fixed, the model’s correlation is {left:.2f}.")
    cured = scored(mixed, group_by="premise_count")
    assert [group.name for group in cured.groups] == ["premise_count=1", "premise_count=2"]
    assert "number of premises" not in cured.summary()
    assert scored(mixed).spearman > 0.5 > 0.25 > abs(cured.comparisons[0].spearman[COVERAGE])


@given(st.integers(0, 10**6), st.integers(10, 30))
def test_resampled_coefficients_are_spearmans_even_with_ties(seed, size):
    table = np.random.default_rng(seed).integers(8, size=(3, size)).astype(float)
    found = resampled_spearman(table, 3, np.random.default_rng(seed))
    picks = [np.arange(size), *np.random.default_rng(seed).integers(size, size=(3, size))]
    expected = [[spearmanr(table[0, p], model[p])[0] for p in picks] for model in table[1:]]
    assert found == pytest.approx(np.array(expected))


def test_equally_good_models_are_seldom_told_apart_and_a_better_one_is():
    null, planted = [], []
    for seed in range(20):
        truth, *noise = np.random.default_rng(seed).normal(size=(5, 50))
        ratings = truth + 0.3 * noise[0]
        null += compared(ratings, truth + noise[1], truth + noise[2]).differences
        planted.append(compared(ratings, truth + 1.5 * noise[1], truth + 0.3 * noise[3]).leaders)
    assert sum(pair.significant for pair in null) <= 2
    assert 0.3 < np.mean([pair.p_value for pair in null]) < 0.7
    assert planted.count(["1"]) >= 18


def test_a_model_ties_with_any_rising_function_of_itself_and_a_constant_scores_zero():
    ratings, noise = np.random.default_rng(0).normal(size=(2, 20))
    found = compared(ratings, ratings + noise, np.exp(ratings + noise), np.ones(20))
    assert (found.differences[0].p_value, found.differences[0].interval) == (1, (0, 0))
    assert (found.spearman["2"], found.above_zero) == (0, ("0", "1"))


def test_the_headline_names_a_planted_winner_and_none_for_random_ratings(arguments):
    planted = scored(arguments, predictions="=<i>$x$")
    assert planted.summary().count(f"“{COVERAGE}” has the highest") == 2
    assert planted.summary().count("clearly above “=<i>$x$”") == 2
    random = arguments.assign(rating=np.random.default_rng(1).normal(size=60))
    assert scored(random, predictions="=<i>$x$").summary().count("is not clearly above zero") == 2
    twice = scored(arguments, model={"mine": COVERAGE, "yours": COVERAGE})
    assert "but can’t be told from “yours”" in twice.summary()


def test_a_group_whose_predictions_do_not_vary_is_explained():
    # P(all | one) is P(all) / ½, whichever the one is.
    rows = [(name, end) for name in THINGS.objects for end in ("all", "Dog")]
    frame = pd.DataFrame(rows, columns=["premises", "conclusion"]).assign(rating=range(28))
    found = scored(frame, model="correlation", general="every")
    assert [group.correlation is None for group in found.groups] == [False, True]
    assert "no correlation in 'general'" in found.notes[-1]
    assert scored(frame, model="correlation", general="share").groups[1].correlation is not None


def test_tests_use_the_arguments_that_every_model_predicts(arguments):
    partial = arguments.assign(llm=arguments["rating"].where(arguments.index < 35))[5:]
    found = scored(partial, predictions="llm")
    assert [(group.size, group.rated) for group in found.models["llm"].groups] == [
        (25, 25),
        (30, 5),
    ]
    assert [(one.name, one.size) for one in found.comparisons] == [("specific", 25)]
    assert "No group of general arguments has the 10" in found.summary()
    assert "no prediction for 25 arguments" in found.notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"general": "most"}, "every, share"),
        ({"group_by": "blok"}, "`group_by`.*did you mean 'block'"),
        ({"group_by": "id"}, "120 groups"),
        ({"predictions": "count"}, "prediction in 'count' of argument 1 is 'one'"),
        ({"predictions": "blank"}, "no predictions in 'blank'"),
        ({"predictions": "rating", "rating": "rating"}, "both the ratings and"),
    ],
)
def test_bad_options_are_refused(arguments, options, message):
    with pytest.raises(ps.InputError, match=message):
        scored(pd.concat([arguments] * 2).assign(id=range(120), blank=np.nan), **options)


def test_one_command_sets_models_beside_outside_predictions(cli, tmp_path, arguments):
    arguments.to_csv(tmp_path / "arguments.csv", index=False)
    flags = ["induce", "--arguments", tmp_path / "arguments.csv", "--general", "share"]
    flags += ["--predictions", "=<i>$x$", "--model", "correlation"]
    out = tmp_path / "out"
    found = cli(*flags, "--model", COVERAGE, "--out", out, "--json").json
    assert list(found["models"]) == ["correlation", COVERAGE, "=<i>$x$"]
    assert found["models"]["correlation"].items() <= found.items()
    assert found["models"][COVERAGE]["predictions"] == scored(arguments).predictions.tolist()
    assert {"name", "size", "correlation", "spearman"} <= found["groups"][0].keys()
    assert [len(one["differences"]) for one in found["comparisons"]] == [3, 3]
    assert ps.load(out).summary() == found["summary"]
    assert "<i>" not in (out / "report.html").read_text(encoding="utf-8")
    assert "specific,'=<i>$x$,30" in (out / "groups.csv").read_text(encoding="utf-8")
