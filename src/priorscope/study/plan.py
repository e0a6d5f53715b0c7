"""A sweep's plan: which settings are fixed, which vary, and the study at each combination."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from priorscope.errors import InputError, choose, require_count
from priorscope.learners.learner import Learner
from priorscope.learners.lineup import line_up
from priorscope.learners.table import make_study_learner
from priorscope.study.protocols import SETTING_NAMES, Settings, make_settings, protocol_name

MOST_POINTS = 10_000

_SPELLINGS = {name: name for name in ("protocol", "seed", "learner", *SETTING_NAMES)} | {
    "learners": "learner",
    "prior": "priors",
}
_OWN = "learner."


@dataclass(frozen=True, eq=False)
class Point:
    """One study of a sweep. `place` holds its value of each setting that varies."""

    place: dict[str, Any]
    protocol: str
    seed: int
    settings: Settings
    learners: dict[str, Learner]


def expand(plan: Mapping[str, Any], seed: int) -> list[Point]:
    """Every combination of the plan's lists, each checked before any is run."""
    entries = _entries(plan)
    asked, priors = entries.pop("learner", "linear"), entries.pop("priors", None)
    axes = {name: value for name, value in entries.items() if isinstance(value, list | tuple)}
    for name, values in axes.items():
        if not values or not all(isinstance(value, str | int | float) for value in values):
            raise InputError(f"In the sweep, {name} must be a value or a list of values.")
        if len(set(values)) < len(values):
            raise InputError(f"In the sweep, {name} has the same value twice.")
    if (count := math.prod(map(len, axes.values()))) > MOST_POINTS:
        raise InputError(f"The sweep has {count:,} combinations, and the limit is {MOST_POINTS:,}.")
    places = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    return [_point(place, {"seed": seed, "priors": priors} | entries, asked) for place in places]


def _entries(plan: Mapping[str, Any]) -> dict[str, Any]:
    """Settings by name. A `learner` table holds the learners' own; other tables only group."""
    entries: dict[str, Any] = {}
    for key, value in plan.items():
        if not isinstance(value, Mapping):
            found = {choose("sweep setting", str(key).replace("-", "_"), _SPELLINGS): value}
        elif _SPELLINGS.get(key) == "learner":
            found = {"learner" if k == "name" else _OWN + k: v for k, v in value.items()}
        else:
            found = _entries(value)
        if repeated := found.keys() & entries.keys():
            raise InputError(f"The sweep sets {', '.join(sorted(repeated))} twice.")
        entries |= found
    return entries


def _point(place: dict[str, Any], entries: dict[str, Any], asked: Any) -> Point:
    values = entries | place
    protocol = protocol_name(values.pop("protocol", "published"))
    seed = require_count("seed", values.pop("seed"), 0)
    own = {k.removeprefix(_OWN): values.pop(k) for k in list(values) if k.startswith(_OWN)}
    settings = make_settings(protocol, **values)

    def make(spec: Any) -> Learner:
        return make_study_learner(spec, **settings.for_networks())

    learners = line_up(asked, make)
    if own:
        specs = asked if isinstance(asked, list | tuple) else [asked]
        if not all(isinstance(spec, str) for spec in specs):
            raise InputError("A sweep's learner table needs learners that are given by name.")
        suffix = "".join(f",{name}={value!r}" for name, value in own.items())
        learners = {name: make(spec + suffix) for name, spec in zip(learners, specs, strict=True)}
    return Point(place, protocol, seed, settings, learners)
