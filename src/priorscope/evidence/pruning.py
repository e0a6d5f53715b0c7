"""Taking hidden units out of a network."""

from dataclasses import replace

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.evidence.laplace import Laplace
from priorscope.evidence.precisions import unit_weights

_IDLE = 0.1  # effective parameters in a whole unit
_HARMLESS = 3.0  # nats of log posterior


def without_idle_units(state: Laplace) -> Laplace:
    """Without the units whose weights the data leave at their prior.

    Units that share one job each look idle, so a batch is halved until the fit survives its loss.
    """
    sides = unit_weights(state.network)
    used = np.array([state.determined[np.concatenate(both)].sum() for both in sides])
    spare = _spare(state, used)
    idle = spare[used[spare] < _IDLE]
    while len(idle):
        smaller = without(state, idle)
        if smaller.energy(smaller.weights)[0] < state.energy(state.weights)[0] + _HARMLESS:
            return smaller
        idle = idle[: len(idle) // 2]
    return state


def weakest_units(state: Laplace) -> Integers:
    """Units in order of wᵀΣ⁻¹w over their outgoing weights: twice the cost of silencing each."""
    costs = []
    for _, outgoing in unit_weights(state.network):
        weights = state.weights[outgoing]
        covariance = _covariance_rows(state, outgoing)[:, outgoing]
        costs.append(weights @ np.linalg.lstsq(covariance, weights)[0])
    return _spare(state, np.array(costs))


def without(state: Laplace, units: Integers) -> Laplace:
    """The smaller network, with the other weights making up for the loss.

    They move to the Gaussian's mean given that the units' outgoing weights are zero (Hassibi and
    Stork, 1993), unless that leads somewhere worse than staying put.
    """
    sides = unit_weights(state.network)
    outgoing = np.concatenate([sides[unit][1] for unit in units])
    gone = np.concatenate([outgoing, *(sides[unit][0] for unit in units)])
    kept = np.setdiff1d(np.arange(len(state.weights)), gone)

    prior, hidden = state.prior, state.network.hidden
    factors = np.delete(np.arange(len(prior.factors)), len(prior.factors) - len(sides) + units)
    lost = np.bincount(_depths(state)[units], minlength=len(hidden))
    sizes = state.network.sizes
    smaller = replace(
        state,
        network=replace(state.network, sizes=(sizes[0], *(hidden - lost).tolist(), sizes[-1])),
        weights=state.weights[kept],
        prior=replace(
            prior,
            base=prior.base[kept],
            design=prior.design[kept][:, factors],
            factors=prior.factors[factors],
            spreads=prior.spreads[factors],
        ),
    )
    rows = _covariance_rows(state, outgoing)
    shift = np.linalg.lstsq(rows[:, outgoing], state.weights[outgoing])[0] @ rows
    starts = (smaller.weights, smaller.weights - shift[kept])
    return replace(smaller, weights=min(starts, key=lambda start: smaller.energy(start)[0]))


def _depths(state: Laplace) -> Integers:
    return np.repeat(np.arange(len(state.network.hidden)), state.network.hidden)


def _spare(state: Laplace, worth: Floats) -> Integers:
    """Units from the least `worth` up, except each layer's best: a layer keeps one unit."""
    order = np.argsort(-worth, kind="stable")
    _, best = np.unique(_depths(state)[order], return_index=True)
    return np.delete(order, best)[::-1]


def _covariance_rows(state: Laplace, positions: Integers) -> Floats:
    return state.curvature.solve(1.0 * (positions[:, None] == np.arange(len(state.weights))))
