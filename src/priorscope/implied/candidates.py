"""The priors that a verdict compares: those of `forms`, fitted to answers and not to a matrix."""

from dataclasses import replace

import numpy as np

from priorscope.covariance.matrices import correlation_of
from priorscope.forms.table import FORMS
from priorscope.forms.verdict.candidates import CANDIDATES, candidates_for
from priorscope.forms.verdict.fitting import MOST_DIMENSIONS, Dissimilarities, Fit
from priorscope.forms.verdict.spaces import closed_angles
from priorscope.forms.verdict.stress import RADIUS
from priorscope.implied.answers import Answers
from priorscope.implied.fitting import Fitter, Prior
from priorscope.implied.patterns import Distances, Factors, pattern_of
from priorscope.selection.comparison import NOTHING

ANY_PRIOR, EVEN_NOTHING = "any prior", f"even {NOTHING}"

_LARGEST_SPACE = f"{MOST_DIMENSIONS} dimensions"
# A hierarchy's prior is that of an uneven tree, and any prior covers the larger spaces.
_LEFT_OUT = {"hierarchy", "4 dimensions", "6 dimensions", _LARGEST_SPACE}
_GUIDE = "5 dimensions"
_EVEN = {"partition", "tree", "chain", "ring"}


def candidate_names(size: int) -> list[str]:
    return [*(name for name in candidates_for(FORMS, size) if name not in _LEFT_OUT), ANY_PRIOR]


def geometry_of(name: str) -> str:
    """The candidate of `forms` that describes this one."""
    return _LARGEST_SPACE if name == ANY_PRIOR else name


class Candidates:
    """Each geometry is found in the correlations of flexible priors, and then fitted to answers."""

    def __init__(self, answers: Answers, rng: np.random.Generator) -> None:
        self._fitter = Fitter(answers)
        # The free prior has the detail, and a space much less of the noise.
        free = correlation_of(self._fitter.free.covariance)
        self._distances = Dissimilarities(1 - free, rng)
        space, _ = self.described(_GUIDE)
        self._distances = Dissimilarities(1 - (free + correlation_of(space.covariance)) / 2, rng)
        self._fitted = {NOTHING: self._fitter.alike, _GUIDE: space, ANY_PRIOR: self._fitter.free}

    def fit(self, name: str) -> Prior:
        if name == EVEN_NOTHING:
            return self._fitter.fit(Factors(self._fitter.size), np.zeros(0), even=True)
        return self._fitted.get(name) or self.described(name)[0]

    def described(self, name: str) -> tuple[Prior, Fit]:
        """A prior that has structure, and its geometry as `forms` would give it."""
        found, even = CANDIDATES[geometry_of(name)].fit(self._distances), name in _EVEN
        if name == ANY_PRIOR:
            return self._fitter.free, found
        prior = self._fitter.fit(*pattern_of(found, even=even), even=even)
        if isinstance(prior.pattern, Distances):
            if prior.pattern.axes.wraps:
                prior = self._closed(prior, prior.pattern, even)
            found = replace(found, point=found.point.copy())
            found.own[:], found.point[RADIUS] = prior.own[:-2], prior.own[-2]
        return prior, found

    def _closed(self, prior: Prior, circle: Distances, even: bool) -> Prior:
        """A ring or cylinder that is left open only imitates a chain or grid."""
        places = np.unique(circle.axes.places[:, 0])
        angles = closed_angles(prior.own[places])
        if angles is None:
            return prior
        places += len(prior.point) - len(prior.own)
        point = prior.point.copy()
        point[places] = angles
        return self._fitter.descend(circle, point, even=even, fixed=places)
