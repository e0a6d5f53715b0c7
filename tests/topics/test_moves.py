"""Every move against exact enumeration of paths and levels."""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise, permutations, product

import numpy as np
import pytest
from enumeration import canonical, set_partitions, total_variation
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from priorscope.topics import hyperparameters, moves, sample_corpus, sample_paths
from priorscope.topics.density import log_joint
from priorscope.topics.model import sweep_and_score
from priorscope.topics.paths import regraft
from priorscope.topics.split_merge import split_or_merge
from priorscope.topics.swap import swap_levels
from priorscope.topics.transplant import transplant
from priorscope.topics.tree import build_tree, number_nodes, with_room

TOLERANCE = 0.02
WORDS = 3
ETA, ALPHA, GAMMA = (0.9, 0.2, 0.5, 0.3), (0.7, 1.6, 1.1, 0.8), 0.8
THREE = ((0, 0), (0,), (1, 2))
FOUR = ((0, 0, 1), (0, 1), (1, 2), (2, 2, 0))


def trees(documents, depth):
    """Every nested partition, as one tuple of canonical labels for each level."""
    found = [((0,) * documents,)]
    for _ in range(depth - 1):
        found = [
            (*above, below)
            for above in found
            for below in set_partitions(documents)
            if len(set(zip(above[-1], below, strict=True))) == len(set(below))
        ]
    return found


def plain_log_joint(documents, shape, levels, eta=ETA, alpha=ALPHA, gamma=GAMMA):
    """The generative story, one draw at a time."""
    seen, levels, depth, log_p = Counter(), iter(levels), len(shape), 0.0

    def urn(name, outcome, weight, mass):
        chance = (seen[name, outcome] + weight) / (seen[name] + mass)
        seen.update([(name, outcome), name])
        return math.log(chance)

    for row, document in enumerate(documents):
        path = [(level, labels[row]) for level, labels in enumerate(shape)]
        for parent, child in pairwise(path):
            name = ("children", parent)
            log_p += urn(name, child, 0 if seen[name, child] else gamma, gamma)
        for word, level in zip(document, levels, strict=False):
            log_p += urn(("levels", row), level, alpha[level], sum(alpha[:depth]))
            log_p += urn(("words", path[level]), word, eta[level], WORDS * eta[level])
    return log_p


def state(documents, shape, levels):
    tree = build_tree(
        np.concatenate(documents),
        np.cumsum([0, *map(len, documents)]),
        num_words=WORDS,
        labels=np.array(shape).T,
        token_levels=np.array(levels),
        eta=ETA[: len(shape)],
        alpha=ALPHA[: len(shape)],
        gamma=GAMMA,
    )
    return with_room(tree, 20)


def shape_of(tree):
    return tuple(map(canonical, tree.paths.T.tolist()))


def levels_of(tree):
    return tuple(tree.token_levels.tolist())


def run(tree, move, steps):
    rng, samples = np.random.default_rng(0), []
    for _ in range(steps):
        move(tree, rng)
        samples.append((shape_of(tree), levels_of(tree)))
    return samples


def distance(samples, exact, view):
    """Total variation between the marginals that `view(shape, levels)` picks."""
    marginal = defaultdict(list)
    for key, log_p in exact.items():
        marginal[view(*key)].append(log_p)
    marginal = {key: logsumexp(values) for key, values in marginal.items()}
    return total_variation([view(*sample) for sample in samples], marginal)


def over(documents, shapes, allocations):
    return {key: plain_log_joint(documents, *key) for key in product(shapes, allocations)}


def every_allocation(documents, depth):
    return list(product(range(depth), repeat=sum(map(len, documents))))


@cache
def posterior():
    return over(THREE, trees(3, 3), every_allocation(THREE, 3))


def pass_of(move, cut):
    return lambda tree, rng: moves.group_pass(tree, move, cut, rng)


def splits_and_merges(tree, rng):
    for level in range(1, len(tree.eta)):
        split_or_merge(tree, level, rng)


def forgetful_sweep(tree, rng):
    """The control: paths are scored as if the middle level held no words."""
    table = tree.log_gammas[1].copy()
    tree.log_gammas[1] = 0
    moves.plain_sweep(tree, rng)
    tree.log_gammas[1] = table


def posterior_distance(move, steps):
    samples = run(state(THREE, trees(3, 3)[0], [0] * 5), move, steps)
    views = (lambda shape, _: shape, lambda _, z: z[:3], lambda shape, z: (shape[1], z[2]))
    return max(distance(samples, posterior(), view) for view in views)


@pytest.mark.parametrize(
    ("move", "steps"),
    [(moves.plain_sweep, 30_000), (moves.full_sweep, 16_000), (pass_of(transplant, 3), 30_000)],
    ids=["plain sweep", "full sweep", "transplant documents"],
)
def test_sampler_matches_the_posterior(move, steps, record_property):
    record_property("distance", measured := posterior_distance(move, steps))
    assert measured < TOLERANCE


def test_a_wrong_sampler_fails(record_property):
    record_property("distance", measured := posterior_distance(forgetful_sweep, 10_000))
    assert measured > 2 * TOLERANCE


def same_leaves(leaves, depth):
    return [shape for shape in trees(len(leaves), depth) if shape[-1] == leaves]


# Each move alone, with the trees and levels that it can reach.
ALONE = {
    "levels": (moves.level_pass, THREE[:2], [((0, 0), (0, 0), (0, 1))], None, 30_000),
    "paths": (pass_of(regraft, 3), THREE, trees(3, 3), [(1, 2, 1, 2, 1)], 15_000),
    "paths at depth 2": (pass_of(regraft, 2), FOUR, trees(4, 2), [(1, 1, 0) + (1,) * 7], 15_000),
    "regraft": (
        pass_of(regraft, 2),
        FOUR,
        same_leaves((0, 1, 1, 2), 3),
        [(1, 1, 2, 1, 2) * 2],
        10_000,
    ),
    "regraft at depth 4": (
        pass_of(regraft, 3),
        FOUR,
        same_leaves((0, 1, 1, 2), 4),
        [(1, 2, 3, 1, 2) * 2],
        15_000,
    ),
    "split and merge": (splits_and_merges, THREE, trees(3, 3), [(1, 2, 1, 2, 1)], 30_000),
    "split and merge leaves": (
        splits_and_merges,
        FOUR,
        trees(4, 2),
        [(1, 1, 0) + (1,) * 7],
        25_000,
    ),
    "split and merge subtrees": (
        lambda tree, rng: split_or_merge(tree, 1, rng),
        FOUR,
        same_leaves((0, 1, 1, 2), 3),
        [(1, 1, 2, 1, 2) * 2],
        25_000,
    ),
    "transplant subtrees": (
        pass_of(transplant, 2),
        ((0,), (0,), (1,)),
        same_leaves((0, 0, 1), 3),
        None,
        80_000,
    ),
    "swap": (
        swap_levels,
        THREE[:2],
        [((0, 0),) * 3],
        [(a, a, b) for a, b in permutations(range(3), 2)],
        15_000,
    ),
}


@pytest.mark.parametrize("name", ALONE)
def test_move_alone_matches_its_conditional(name, record_property):
    move, documents, shapes, allocations, steps = ALONE[name]
    allocations = allocations or every_allocation(documents, len(shapes[0]))
    samples = run(state(documents, shapes[0], allocations[0]), move, steps)
    measured = total_variation(samples, over(documents, shapes, allocations))
    record_property("distance", measured)
    assert measured < TOLERANCE


@pytest.mark.parametrize("name", ["eta", "alpha", "gamma"])
def test_hyperparameter_matches_quadrature(name, record_property):
    shape, levels = ((0, 0, 0, 0), (0, 0, 1, 2)), (1, 1, 0, 1, 1, 0, 1, 1, 1, 0)
    typical = getattr(hyperparameters, f"TYPICAL_{name.upper()}")
    steps = np.arange(-7.75, 8, 0.5)

    def bin_of(step):
        return int(np.clip(np.floor(step), -2, 1))

    exact = defaultdict(list)
    for point in product(steps, repeat=1 if name == "gamma" else 2):
        values = typical * np.exp(point)
        log_p = plain_log_joint(FOUR, shape, levels, **{name: values.squeeze()[()]})
        exact[bin_of(point[-1])].append(log_p + hyperparameters.log_prior(values, typical))
    tree, rng, samples = state(FOUR, shape, levels), np.random.default_rng(0), []
    for _ in range(10_000):
        getattr(hyperparameters, f"redraw_{name}")(tree, rng)
        samples.append(bin_of(math.log(getattr(tree, name)[-1] / typical)))
    measured = total_variation(samples, {key: logsumexp(values) for key, values in exact.items()})
    record_property("distance", measured)
    assert measured < TOLERANCE


def test_nested_restaurant_matches_its_prior():
    exact = {shape: plain_log_joint(((),) * 3, shape, ()) for shape in trees(3, 3)}
    assert logsumexp(list(exact.values())) == pytest.approx(0)
    draws = (sample_paths(3, gamma=GAMMA, seed=seed) for seed in range(8_000))
    assert total_variation([tuple(map(canonical, paths.T)) for paths in draws], exact) < TOLERANCE


def test_generated_words_follow_their_paths():
    corpus = sample_corpus(20, length=200_000, words=8, alpha=(1, 2, 17), seed=1)
    expected = (corpus.level_shares[:, :, None] * corpus.topics[corpus.paths]).sum(axis=1)
    np.testing.assert_allclose(corpus.counts / 200_000, expected, atol=0.005)
    np.testing.assert_allclose(corpus.level_shares.mean(axis=0), [0.05, 0.1, 0.85], atol=0.05)


def test_score_is_a_close_lower_bound():
    shape = trees(3, 3)[4]
    exact = logsumexp([log_p for key, log_p in posterior().items() if key[0] == shape])
    tree, rng = state(THREE, shape, [0] * 5), np.random.default_rng(0)
    score = np.mean([sweep_and_score(tree, rng) for _ in range(2_000)])
    assert exact - 0.7 < score < exact


@given(
    documents=st.lists(
        st.lists(st.integers(0, WORDS - 1), min_size=1, max_size=6), min_size=1, max_size=7
    ),
    depth=st.integers(2, 4),
    seed=st.integers(0, 1000),
)
def test_counts_stay_true_to_paths_and_levels(documents, depth, seed):
    rng = np.random.default_rng(seed)
    tree = state(documents, [(0,) * len(documents)] * depth, [0] * sum(map(len, documents)))
    for _ in range(8):
        tree = moves.full_sweep(tree, rng)
    fresh = state(documents, shape_of(tree), levels_of(tree))
    np.testing.assert_array_equal(number_nodes(tree.paths), fresh.paths)
    np.testing.assert_array_equal(tree.usage, fresh.usage)
    np.testing.assert_array_equal(tree.parents[tree.paths[:, 1:]], tree.paths[:, :-1])
    for name in ("counts", "totals", "sizes"):
        ours, theirs = getattr(tree, name), getattr(fresh, name)
        np.testing.assert_array_equal(ours[..., tree.paths], theirs[..., fresh.paths])
        assert ours.sum() == theirs.sum()
    expected = plain_log_joint(documents, shape_of(tree), levels_of(tree))
    assert log_joint(tree) == pytest.approx(expected)
