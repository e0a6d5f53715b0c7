"""Drawing a network's weights from their posterior, by Mici's no-U-turn sampler."""

from collections.abc import Iterator
from types import ModuleType

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError, require_count
from priorscope.evidence.laplace import Laplace

MAX_CHAINS = 32

_DEPTH = 8  # a trajectory has at most 2⁸ steps
_ACCEPTANCE = 0.9
_SCATTER = 0.5  # of the chains' starts, in the Gaussian's standard deviations


def require_sampler() -> ModuleType:
    """Mici, or an error that says how to get it."""
    try:
        import mici
    except ImportError:
        raise InputError(
            "Hamiltonian Monte Carlo needs Mici. Install priorscope with its `hmc` extra, or run: "
            "pip install mici"
        ) from None
    return mici


def require_draws(draws: int) -> int:
    return require_count("The number of draws", draws, 10, 20_000)


def posterior_draws(
    mode: Laplace, draws: int, rng: np.random.Generator
) -> Iterator[tuple[Floats, bool]]:
    """One chain's weights (P,), each with whether its trajectory diverged.

    The chain moves in coordinates that make the mode's Gaussian round. It first spends half as many
    draws again on tuning its step.
    """
    mici, curvature = require_sampler(), mode.curvature
    energy_at = mode.energy_function()

    def gradient_and_energy(position: Floats) -> tuple[Floats, float]:
        energy, gradient = energy_at(mode.weights + curvature.root_times(position))
        return curvature.times_root(gradient), energy

    system = mici.systems.EuclideanMetricSystem(
        lambda position: gradient_and_energy(position)[1], grad_neg_log_dens=gradient_and_energy
    )
    transition = mici.transitions.MultinomialDynamicIntegrationTransition(
        system,
        mici.integrators.LeapfrogIntegrator(system),
        max_tree_depth=_DEPTH,
        termination_criterion=mici.transitions.euclidean_no_u_turn_criterion,
    )
    start, momentum = rng.normal(size=(2, len(mode.weights)))
    state = mici.states.ChainState(pos=_SCATTER * start, mom=momentum, dir=1)
    adapter = mici.adapters.DualAveragingStepSizeAdapter(_ACCEPTANCE)
    tuning = adapter.initialize(state, transition)
    # Mici's own loop would catch Ctrl-C, and return half a chain.
    for step in range(-(draws // 2), draws):
        if step == 0:
            adapter.finalize(tuning, state, transition, rng)
        state.mom = system.sample_momentum(state, rng)
        with np.errstate(over="ignore", invalid="ignore"):
            state, statistics = transition.sample(state, rng)
        if step < 0:
            adapter.update(tuning, state, statistics, transition)
        else:
            yield mode.weights + curvature.root_times(state.pos), bool(statistics["diverging"])
