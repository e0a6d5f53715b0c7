"""Priors with each object at a random place in a partition, chain, ring, tree, grid or plane."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial.distance import pdist, squareform

from priorscope.arrays import Floats, Integers
from priorscope.covariance.scatter import Scatter
from priorscope.errors import choose
from priorscope.priors.place_sampler import PARTICLES, posterior_draws
from priorscope.priors.wishart import mean_variance

_GROUPS = 4
_PLACES = 32
# The height of each fork in the tree, as a share of the one above it.
_FORK_RATIO = 0.6

RATES = (0.6, 1.2, 2.4)
NOISES = (0.05, 0.15, 0.3)


def _partition() -> Floats:
    return 1 - np.eye(_GROUPS)


def _chain() -> Floats:
    return squareform(pdist(np.arange(_PLACES)[:, None]))


def _ring() -> Floats:
    return np.minimum(_chain(), _PLACES - _chain())


def _tree() -> Floats:
    """The leaves of a binary tree, so that objects are split in two at random, again and again."""
    leaves = np.arange(_PLACES)
    levels_up = np.frexp(leaves[:, None] ^ leaves)[1]
    return np.where(levels_up > 0, _FORK_RATIO**-levels_up, 0.0)


def _square(side: int, metric: str) -> Floats:
    return squareform(pdist(list(np.ndindex(side, side)), metric))


# The distances between the places of each form.
DISTANCES: dict[str, Callable[[], Floats]] = {
    "partition": _partition,
    "chain": _chain,
    "ring": _ring,
    "tree": _tree,
    "grid": lambda: _square(4, "cityblock"),
    "plane": lambda: _square(8, "euclidean"),
}


@dataclass(frozen=True)
class PlacePrior:
    """Each object is at a place of its own choosing, and covariance falls with distance.

    It is (1 − noise)·exp(−rate·distance) + noise·I, where the mean distance between places is 1.
    The rate and the noise are drawn from `RATES` and `NOISES`. The estimate is the posterior mean.
    """

    form: str

    def __post_init__(self) -> None:
        choose("form", self.form, DISTANCES)

    @property
    def name(self) -> str:
        return f"random-{self.form}"

    def sample(self, num_objects: int, count: int, rng: np.random.Generator) -> Floats:
        fields, _ = settings_of(self.form)
        settings = rng.integers(len(fields), size=count)
        return self.covariances(settings, rng.integers(fields.shape[1], size=(count, num_objects)))

    def estimate(
        self, data: Scatter, rng: np.random.Generator, particles: int = PARTICLES
    ) -> Floats:
        """At the data's mean variance. A pair's shared features stand in for missing cells."""
        unit = mean_variance(data) or 1.0
        variances, axes = np.linalg.eigh(data.pairwise_moments() / unit)
        root = np.ascontiguousarray(axes * np.sqrt(variances.clip(0)))
        draws = posterior_draws(*settings_of(self.form), root, data.count, rng, particles)
        return unit * np.mean([self.covariances(*own).mean(axis=0) for own in draws], axis=0)

    def covariances(self, settings: Integers, places: Integers) -> Floats:
        """(count, N, N), from each one's setting, (count,), and its objects' places, (count, N)."""
        fields, noises = settings_of(self.form)
        settings = settings[:, None, None]
        shared = fields[settings, places[:, :, None], places[:, None, :]]
        return shared + noises[settings] * np.eye(places.shape[1])


@cache
def settings_of(form: str) -> tuple[Floats, Floats]:
    """For each rate with each noise: the covariance of the places, and that noise."""
    distances = DISTANCES[form]()
    rates, noises = (own.ravel() for own in np.meshgrid(RATES, NOISES))
    similarities = np.exp(-rates[:, None, None] * distances / distances.mean())
    return (1 - noises[:, None, None]) * similarities, noises
