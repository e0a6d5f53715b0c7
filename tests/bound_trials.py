"""Worlds in which the true error is known, to see how often each bound fails.

Each trial draws a fresh sample, and returns the bound and the quantity that it bounds.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from priorscope.bounds.certificate import certify
from priorscope.bounds.formulas import mcallester, pac_mdl, seeger_maurer
from priorscope.bounds.labels import from_hypotheses
from priorscope.numerics.orthant import conditional

Trial = Callable[[np.random.Generator, float], tuple[float, float]]

_CANDIDATES = 1024


def finite_class(rng: np.random.Generator, delta: float) -> tuple[float, float]:
    """The truth has little prior mass, among many rivals that are each wrong on 5% of cases."""
    rivals = rng.random((_CANDIDATES, 400)) < 0.05
    rivals[0] = False
    prior = np.append(0.01, np.ones(_CANDIDATES - 1))
    seen = rivals[:, rng.integers(400, size=100)]
    found = from_hypotheses(seen, np.zeros(100, dtype=bool), prior=prior, delta=delta)
    error = np.average(rivals.mean(axis=1), weights=prior * ~seen.any(axis=1))
    return found.error_rates["mcallester"], float(error)


def gaussian_prior(rng: np.random.Generator, delta: float) -> tuple[float, float]:
    """A smooth prior over points on a line, whose true labels change sign three times."""
    places = np.linspace(0, 1, 200)
    covariance = np.exp(-np.abs(places[:, None] - places))
    truth = np.sin(4 * np.pi * places + 0.1) > 0
    seen = np.unique(rng.integers(200, size=60))
    each = [[index] for index in range(200)]
    found = conditional(covariance, seen, truth[seen], each, rng, tolerance=0.01)
    bound = mcallester(rows=60, nats=-found.log_evidence.value, delta=delta)
    return bound, float(np.abs(found.probabilities - truth).mean())


def luckiest_hypothesis(rng: np.random.Generator, delta: float) -> tuple[float, float]:
    """Q picks the luckiest of many equally poor hypotheses: the hardest case for Seeger–Maurer."""
    luckiest = rng.binomial(200, 0.3, _CANDIDATES).min() / 200
    return seeger_maurer(rows=200, sample_error=luckiest, kl=np.log(_CANDIDATES), delta=delta), 0.3


def luckiest_description(rng: np.random.Generator, delta: float) -> tuple[float, float]:
    """Every description errs on 60 of 200 cases, and the best on the training half is chosen."""
    errors = int(rng.hypergeometric(60, 140, 100, _CANDIDATES).min())
    bits = np.log2(_CANDIDATES)
    return pac_mdl(rows=100, test_rows=100, errors=errors, bits=bits, delta=delta), 60 - errors


def fitted_classifier(
    rng: np.random.Generator, delta: float, repeated: str = ""
) -> tuple[float, float]:
    """One useful input among twenty, so that overfitting is easy. Fresh cases give the truth.

    Cases may be `repeated` unevenly, as "copies" or as noisy measures of "units". The easy ones
    stand most often, which flatters any score that counts rows. Of the certificate's two bounds,
    this gives the one that comes nearer to failing.
    """
    inputs = rng.standard_normal((10_150, 20))
    labels = inputs[:, 0] + 0.5 * rng.standard_normal(len(inputs)) > 0
    rows = np.arange(150)
    if repeated:
        rows = np.repeat(rows, rng.geometric(np.where(np.abs(inputs[:150, 0]) > 0.7, 0.1, 0.7)))
    seen, unit = inputs[rows], None
    if repeated == "units":
        seen, unit = seen + rng.normal(0, 0.05, seen.shape), rows
        inputs = inputs + rng.normal(0, 0.05, inputs.shape)
    found = certify(
        seen, labels[rows], unit=unit, hidden=8, delta=delta, seed=int(rng.integers(2**31))
    )
    classifiers = {"seeger_maurer": found.classifier, "binomial": found.holdout.classifier}
    pairs = [
        (
            found.error_rates[name],
            float(np.abs(own.probability(inputs[150:]) - labels[150:]).mean()),
        )
        for name, own in classifiers.items()
    ]
    return min(pairs, key=lambda pair: pair[0] - pair[1])


TRIALS: dict[str, Trial] = {
    "mcallester-finite": finite_class,
    "mcallester-gaussian": gaussian_prior,
    "seeger-maurer": luckiest_hypothesis,
    "pac-mdl": luckiest_description,
    "certificate": fitted_classifier,
    "certificate-copies": partial(fitted_classifier, repeated="copies"),
    "certificate-units": partial(fitted_classifier, repeated="units"),
}
