"""The learners that a user asked for, each under a name of its own."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from priorscope.errors import InputError
from priorscope.learners.custom import FixedLearner
from priorscope.learners.learner import Learner
from priorscope.learners.training import Network
from priorscope.names import distinct, locate

T = TypeVar("T")

FIXED_TITLE = "the fixed covariance"


def line_up(
    asked: Any, make: Callable[[Any], Learner], taken: Sequence[str] = ()
) -> dict[str, Learner]:
    """One learner, a list of them, or a mapping from names to them, each built by `make`."""
    if isinstance(asked, Mapping):
        names, learners = [str(name) for name in asked], [make(spec) for spec in asked.values()]
    else:
        learners = [make(spec) for spec in listed(asked)]
        names = [learner.name for learner in learners]
    if not learners:
        raise InputError("Name at least one learner, such as 'linear'.")
    names = [f"{name} (learner)" if name in taken else name for name in names]
    return dict(zip(distinct(names), learners, strict=True))


def listed(asked: Any) -> list[Any]:
    """One thing or several, as a list. A covariance written as nested lists is one thing."""
    several = isinstance(asked, list | tuple) and not (asked and _is_row(asked[0]))
    return list(asked) if several else [asked]


def pick(named: Mapping[str, T], name: str | None, what: str = "learner") -> T:
    """The entry with this name, in any letter case, or else the first."""
    return list(named.values())[0 if name is None else locate([name], list(named), what)[0]]


def describe_learner(name: str, learner: Learner) -> str:
    """What a sentence calls it: "the tanh network (hidden=20)", or "the learner 'mine'"."""
    if isinstance(learner, Network) and learner.name.startswith(name):
        head, _, settings = name.partition(",")
        return f"the {head} network" + (f" ({settings.replace(',', ', ')})" if settings else "")
    if isinstance(learner, FixedLearner):
        return FIXED_TITLE + ("" if name == "fixed covariance" else f" {name!r}")
    return f"the learner {name!r}"


def _is_row(item: Any) -> bool:
    """Whether a list that starts with `item` is one covariance, written as nested lists."""
    return isinstance(item, list | tuple | np.ndarray) and np.ndim(item) == 1
