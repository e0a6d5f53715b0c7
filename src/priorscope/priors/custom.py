"""Priors that users bring: any object with `estimate`, and with `sample` if it is to make data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.checks import require_covariances
from priorscope.covariance.distances import rank
from priorscope.covariance.scatter import Scatter
from priorscope.errors import InputError
from priorscope.learners.custom import describe, printing_to_stderr
from priorscope.learners.imported import Imported, Portable


@dataclass(frozen=True, kw_only=True, eq=False)
class CustomPrior:
    """A user's prior, in a form that can travel to workers. All that it returns is checked."""

    name: str
    source: Imported | Portable

    @classmethod
    def of(cls, spec: Any, name: str | None = None) -> "CustomPrior":
        """From an object, a class that needs no arguments, or "module:name" for either."""
        if isinstance(spec, CustomPrior):
            return cls(name=name or spec.name, source=spec.source)
        source = Imported.find(spec, "prior") if isinstance(spec, str) else Portable(spec)
        label = spec if isinstance(spec, str) else getattr(spec, "__name__", type(spec).__name__)
        own = cls(name=label, source=source)._use(lambda prior: prior)
        if not callable(getattr(own, "estimate", None)):
            raise InputError(f"The prior {label!r} has no method estimate(data, rng).")
        given = getattr(own, "name", None)
        return cls(
            name=name or (given if given and isinstance(given, str) else label), source=source
        )

    def sample(self, num_objects: int, count: int, rng: np.random.Generator) -> Floats:
        if not self._use(lambda prior: hasattr(prior, "sample")):
            raise InputError(
                f"A study draws data from each prior, and {self.name!r} has no method "
                "sample(num_objects, count, rng)."
            )
        draws = self._use(lambda prior: prior.sample(num_objects, count, rng))
        return self._checked(draws, "drew", num_objects, count)

    def estimate(self, data: Scatter, rng: np.random.Generator) -> Floats:
        found = self._use(lambda prior: prior.estimate(data, rng))
        return self._checked(found, "estimated", data.num_objects, 1)[0]

    def _use(self, action: Callable[[Any], Any]) -> Any:
        try:
            with printing_to_stderr():
                prior = self.source.load()
                return action(prior() if isinstance(prior, type) else prior)
        except (Exception, SystemExit) as error:
            raise InputError(f"The prior {self.name!r} raised {describe(error)}.") from error

    def _checked(self, answer: Any, verb: str, size: int, count: int) -> Floats:
        subject = f"What the prior {self.name!r} {verb}"
        covariances = require_covariances(answer, subject, size)
        if len(covariances) != count:
            raise InputError(f"{subject} holds {len(covariances)} covariances, not {count}.")
        if any(rank(covariance) < size for covariance in covariances):
            raise InputError(f"{subject} is singular, so data have no density under it.")
        return covariances
