"""The posterior over objects' places, by sequential Monte Carlo (Del Moral et al., 2006).

A feature is a Gaussian field over the places. An object has the field's value at its place, plus
noise of its own. Given the other objects, the field is Gaussian still, which gives the chance of
each place for one object. So a Gibbs step costs the same however many objects there are.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import softmax

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import kernel, subroutine

PARTICLES = 12
_TEMPERATURES = 24
_FINAL_SWEEPS = 12
# The first temperature makes the data worth this many features.
_FIRST_WEIGHT = 0.5


def posterior_draws(
    fields: Floats,
    noises: Floats,
    root: Floats,
    count: float,
    rng: np.random.Generator,
    particles: int = PARTICLES,
) -> Iterator[tuple[Integers, Integers]]:
    """The particles' settings, (particles,), and places, (particles, N), after each last sweep.

    Setting k has the covariance `fields[k]` over places and the variance `noises[k]`. All settings
    and places are equally likely at first. The data are `count` features with moments root·rootᵀ.
    """
    settings = rng.integers(len(fields), size=particles)
    places = rng.integers(fields.shape[1], size=(particles, len(root)))

    def sweep(weight: float) -> Floats:
        proposed = rng.integers(len(fields), size=particles)
        uniforms = rng.random((particles, len(root) + 1))
        return _sweep(fields, noises, root, weight, settings, proposed, places, uniforms)

    weight, scores = 0.0, sweep(0.0)
    for heavier in np.geomspace(min(_FIRST_WEIGHT, count), count, _TEMPERATURES):
        # Systematic resampling, which loses fewer particles than independent draws do.
        shares = softmax((heavier - weight) * scores).cumsum()
        kept = np.searchsorted(shares[:-1], (rng.random() + np.arange(particles)) / particles)
        settings, places, weight = settings[kept], places[kept], float(heavier)
        scores = sweep(weight)
    for _ in range(_FINAL_SWEEPS):
        sweep(weight)
        yield settings.copy(), places.copy()


@kernel
def _sweep(
    fields: Floats,
    noises: Floats,
    root: Floats,
    weight: float,
    settings: Integers,
    proposed: Integers,
    places: Integers,
    uniforms: Floats,
) -> Floats:
    """Move each particle's setting and then its places. Return its log likelihood per feature."""
    size, num_places = len(root), fields.shape[1]
    scores, own = np.zeros(len(settings)), np.zeros(num_places)
    for particle in range(len(settings)):
        at, now, rival = places[particle], settings[particle], proposed[particle]
        score, field = _given_objects(fields[now], noises[now], root, at)
        rival_score, rival_field = _given_objects(fields[rival], noises[rival], root, at)
        if math.log(uniforms[particle, size]) < weight * (rival_score - score):
            settings[particle], score, field = rival, rival_score, rival_field
        noise = noises[settings[particle]]
        for i in range(size):
            # Observing a value again with negative noise undoes the observation.
            _observe(field, at[i], root[i], -noise)
            for place in range(num_places):
                own[place] = _log_density(field, place, root[i], noise)
            score -= own[at[i]]
            at[i] = _draw(own, weight, uniforms[particle, i])
            score += own[at[i]]
            _observe(field, at[i], root[i], noise)
        scores[particle] = score
    return scores


@subroutine
def _given_objects(prior: Floats, noise: float, root: Floats, at: Integers) -> tuple[float, Floats]:
    """The log likelihood, and the field: for each place, its means and then its covariances."""
    width = root.shape[1]
    field, score = np.zeros((len(prior), width + len(prior))), 0.0
    for place in range(len(prior)):
        for other in range(len(prior)):
            field[place, width + other] = prior[place, other]
    for i in range(len(root)):
        score += _log_density(field, at[i], root[i], noise)
        _observe(field, at[i], root[i], noise)
    return score, field


@subroutine
def _log_density(field: Floats, place: int, values: Floats, noise: float) -> float:
    variance, error = field[place, len(values) + place] + noise, 0.0
    for k in range(len(values)):
        error += (values[k] - field[place, k]) ** 2
    return -(math.log(variance) + error / variance) / 2


@subroutine
def _observe(field: Floats, place: int, values: Floats, noise: float) -> None:
    """The Kalman update for one object's `values` at a place."""
    width, change = len(values), field[place].copy()
    for k in range(width):
        change[k] -= values[k]
    for other in range(len(field)):
        gain = change[width + other] / (change[width + place] + noise)
        for k in range(len(change)):
            field[other, k] -= gain * change[k]


@subroutine
def _draw(scores: Floats, weight: float, uniform: float) -> int:
    best, totals, total = scores[0], np.zeros(len(scores)), 0.0
    for score in scores:
        best = max(best, score)
    for place in range(len(scores)):
        total += math.exp(weight * (scores[place] - best))
        totals[place] = total
    chosen = 0
    while totals[chosen] < uniform * total:
        chosen += 1
    return chosen
