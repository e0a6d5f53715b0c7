import numpy as np
import pytest

from priorscope.numerics.local_search import iterated_local_search


def walk(starts, step, seed=0, most_steps=1000, **options):
    """The best state, and the state that each step began from. A state is its own score."""
    visited = []

    def counted(state):
        visited.append(state)
        return step(state)

    best = iterated_local_search(
        starts,
        counted,
        float,
        np.random.default_rng(seed),
        has_budget=lambda: len(visited) < most_steps,
        **options,
    )
    return best, visited


@pytest.mark.parametrize("seed", range(5))
def test_the_best_state_is_kept_although_the_walk_goes_downhill(seed):
    rng = np.random.default_rng(seed + 100)
    best, visited = walk([0.0], lambda _: rng.normal(), seed, most_steps=50)
    assert len(visited) == 50 and min(np.diff(visited)) < 0
    assert best >= max(visited)


@pytest.mark.parametrize(("persistence", "steps"), [(0, 3 + 5), (2, 3 + 5 + 2 * 3)])
def test_it_stops_once_the_best_has_stood_long_enough(persistence, steps):
    best, visited = walk([0], lambda state: min(state + 1, 3), patience=5, persistence=persistence)
    assert (best, len(visited)) == (3, steps)


def test_a_walk_that_is_stuck_goes_on_from_the_next_start():
    best, visited = walk([1, 2], {2: 2, 1: 9, 9: 9}.get, patience=6, restart_after=2)
    assert (best, visited[:4]) == (9, [2, 2, 2, 1])
