"""Which forms a learner pulls its covariance toward.

The pull is 1 − misfit(C) / misfit(T). C is the learner's covariance, and its twin T is its
covariance for a rotation of the data, turned back. T has the learner's shrinkage and noise, but not
its view of the objects. So the pull is 1 if C has the form, and 0 for an unstructured learner.
"""

from collections.abc import Iterator

import numpy as np

from priorscope.arrays import Floats
from priorscope.measure.form_fits import FORM_FITS, Pairs
from priorscope.numerics.statistics import Mean

# With fewer objects, every form has nearly as many terms as there are pairs.
LEAST_OBJECTS = 10
# Part of a tree is a tree, and so for each form, so a sample of the objects is enough.
_MOST_OBJECTS = 24

# Learners that assume a sparse graph or a plane, and none of the forms, reach up to 0.6.
LEAST_PULL = 0.65
# A form fits about as well as the best if it leaves no more than 1.3 times as much, plus 0.03.
_NEAR_RATIO, _NEAR_MARGIN = 1.3, 0.03
_LEAST_CORRELATION = 0.01
_NOTHING_LEFT = 1e-4


def form_misfits(
    covariance: Floats, twin: Floats, scatter: Floats, rng: np.random.Generator
) -> Floats:
    """(2, forms): each form's misfit to `covariance`, and to its twin. NaN if it can't be told."""
    size = len(covariance)
    if size < LEAST_OBJECTS:
        return np.full((2, len(FORM_FITS)), np.nan)
    kept = rng.permutation(size)[:_MOST_OBJECTS]
    cells, seed = np.ix_(kept, kept), rng.integers(2**63)
    both = (covariance, twin)
    # Both fits get one stream, so that a covariance that is its own twin has no pull.
    return np.array([_misfits(c[cells], scatter[cells], np.random.default_rng(seed)) for c in both])


def pulls(misfits: Floats) -> Floats:
    """(probes, forms) from (probes, 2, forms). Their mean over the probes is the pull."""
    own, twin = misfits[np.isfinite(misfits[:, 0]).all(axis=1)].transpose(1, 0, 2)
    if not len(own):
        return own
    # A twin with nothing in it to explain has no form.
    twin = np.nan_to_num(twin, nan=1.0)
    typical = np.maximum(twin.mean(axis=0), _NOTHING_LEFT)
    ratio = np.maximum(own.mean(axis=0), _NOTHING_LEFT) / typical
    # Each probe's term in the delta method, so that their spread gives the ratio's error.
    terms = (own - ratio * twin) / typical
    return 1 - ratio - (terms - terms.mean(axis=0))


def supported_forms(by_probe: Floats) -> tuple[str, ...]:
    """The simplest forms that fit about as well as any, and the best if it clearly beats them."""
    if len(by_probe) < 3:
        return ()
    columns = dict(zip(FORM_FITS, by_probe.T, strict=True))
    pull = {form: column.mean() for form, column in columns.items()}
    best = max(pull, key=pull.__getitem__)
    if pull[best] < LEAST_PULL:
        return ()
    near = {
        form for form in pull if 1 - pull[form] <= _NEAR_RATIO * (1 - pull[best]) + _NEAR_MARGIN
    }
    chosen = {form for form in near if near.isdisjoint(FORM_FITS[form].special_cases)}
    leads = (Mean.of(columns[best] - columns[form]) for form in chosen)
    if all(lead.value - 2 * lead.error > _NEAR_MARGIN / 2 for lead in leads):
        chosen.add(best)
    return tuple(form for form in FORM_FITS if form in chosen)


def _misfits(covariance: Floats, scatter: Floats, rng: np.random.Generator) -> Floats:
    """Each form's least misfit over the scales of similarity."""
    scales = zip(_similarities(covariance), _similarities(scatter), strict=True)
    problems = [Pairs(own, data) for own, data in scales]
    for pairs in problems[:2]:
        if np.sqrt(np.mean(pairs.unexplained**2)) < _NOTHING_LEFT:
            return np.full(len(FORM_FITS), np.nan)
    problems = [pairs for pairs in problems if np.abs(pairs.unexplained).max() > _NOTHING_LEFT]
    return np.array([min(form.misfit(p, rng) for p in problems) for form in FORM_FITS.values()])


def _similarities(covariance: Floats) -> Iterator[Floats]:
    """Covariances add along a diffusion's path, and correlations multiply along a Markov one."""
    covariance = covariance / covariance.diagonal().mean()
    yield covariance
    sd = np.sqrt(np.maximum(covariance.diagonal(), _NOTHING_LEFT**2))
    yield (correlation := covariance / sd / sd[:, None])
    yield np.log(np.maximum(correlation, _LEAST_CORRELATION))
