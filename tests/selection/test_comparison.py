import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import sem, ttest_rel

from priorscope.selection.comparison import NOTHING, compare_candidates
from priorscope.selection.folds import held_out_splits

COMPLEXITY = {NOTHING: 0, "partition": 1, "chain": 2, "tree": 2, "plane": 3}


def compared(means, noise=0.01, seed=0):
    rng = np.random.default_rng(seed)
    hardness = rng.normal(size=100)
    losses = {
        name: mean + hardness + rng.normal(0, noise, 100)
        for name, mean in zip(COMPLEXITY, means, strict=True)
    }
    return compare_candidates(losses, COMPLEXITY, unit="pair"), losses


@pytest.mark.parametrize(
    ("means", "answer"),
    [
        ([1, 1.1, 1.2, 1.2, 1.3], NOTHING),
        ([1, 0.02, 0.01, 0, 0], "partition"),
        ([1, 0.5, 0.03, 0.01, 0], "tree"),
        ([1, 0.5, 0.01, 0.03, 0], "chain"),
        ([1, 0.8, 0.5, 0.5, 0], "plane"),
    ],
)
def test_the_answer_is_the_simplest_near_the_best_and_comes_first(means, answer):
    found, _ = compared(means)
    assert found.answer == found.to_frame().index[0] == answer
    assert found.structured == (answer != NOTHING)
    assert found.to_dict()["comparison"][0]["name"] == found.to_dict()["answer"] == answer


def test_the_table_holds_paired_statistics():
    found, losses = compared([1, 0.9, 1, 0.8, 0.5], noise=1)
    test = ttest_rel(losses["plane"], losses[NOTHING], alternative="less")
    gains = {name: np.mean(losses[NOTHING] - own) for name, own in losses.items()}
    assert found.p_value == pytest.approx(4 * test.pvalue)
    assert found["tree"].standard_error == pytest.approx(sem(losses["tree"] - losses["plane"]))
    assert found["tree"].share == pytest.approx(gains["tree"] / gains["plane"])


def test_candidates_that_are_no_better_are_seldom_named():
    assert sum(compared([1] * 5, noise=1, seed=seed)[0].structured for seed in range(500)) <= 10


@given(st.integers(0, 999), st.integers(2, 6), st.lists(st.integers(1, 4), min_size=6, max_size=40))
def test_each_unit_is_held_out_once_and_whole(seed, folds, sizes):
    units = np.repeat(np.arange(len(sizes)), sizes)
    splits = held_out_splits(units, folds, np.random.default_rng(seed), strata=units % 2)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(units)))
    assert all(set(units[train]).isdisjoint(units[test]) for train, test in splits)
    assert np.ptp([np.sum(np.unique(units[test]) % 2) for _, test in splits]) <= 1


def test_flipping_signs_finds_skewed_gains_and_keeps_its_level():
    rng = np.random.default_rng(0)

    def structured(gains, flips):
        losses = {NOTHING: np.zeros(len(gains))} | dict.fromkeys([*COMPLEXITY][1:], -gains)
        return compare_candidates(losses, COMPLEXITY, unit="pair", flips=flips).structured

    skewed = np.r_[np.full(11, 0.1), 5]
    assert structured(skewed, rng) and not structured(skewed, None)
    assert sum(structured(rng.normal(size=20), rng) for _ in range(60)) <= 2


@pytest.mark.parametrize(("gain", "answer"), [(-0.05, "nothing"), (0.05, "form")])
def test_an_adjusted_gain_counts_only_if_there_is_a_plain_one(gain, answer):
    noise = np.resize([1.0, -1.0], 100)
    plain, tested = ({"nothing": noise + own, "form": 0 * noise} for own in (gain, 1))
    found = compare_candidates(
        tested, {"nothing": 0, "form": 1}, unit="row", tested=tested, unadjusted=plain
    )
    assert found.answer == answer
    assert (found.p_value == 1) == (answer == "nothing")
