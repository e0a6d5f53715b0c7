"""A covariance to predict from, and the settings with which one is fitted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from priorscope.arrays import Floats
from priorscope.forms.structure import Structure
from priorscope.induction.wording import Argument
from priorscope.tasks.progress import Progress

BEST, RAW, SHRUNK, PRIOR_PREFIX = "best", "raw", "shrunk-correlation", "prior:"


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """A covariance over objects. `description` completes the words "according to".

    A model with a `rule` gives arguments their strengths by that, and has no probabilities.
    """

    name: str
    description: str
    covariance: Floats
    structure: Structure | None = None
    notes: tuple[str, ...] = ()
    rule: Callable[[Sequence[Argument]], Floats] | None = None


@dataclass(frozen=True)
class Fitting:
    """The settings that a model may need. `holdout` checks that the data support a form."""

    effort: str
    seed: int
    jobs: int | None
    progress: Progress
    holdout: bool
