"""The study's settings, and the three named sets of them."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from priorscope.covariance.distances import DISTANCES
from priorscope.errors import InputError, choose, require_count, require_positive
from priorscope.forms.search import EFFORTS
from priorscope.learners.identity import learner_identity
from priorscope.priors.custom import CustomPrior
from priorscope.priors.prior import Prior
from priorscope.priors.table import (
    DEFAULT_PRIORS,
    WISHART,
    family,
    gather_priors,
    make_prior,
    prior_settings,
)
from priorscope.tasks.user_code import UserCode

MOST_OBJECTS = 100
MOST_FEATURES = 100_000
MOST_DATASETS = 100_000
MOST_BYTES = 4e9

NETWORK_SETTINGS = ("hidden", "learning_rate", "epochs", "initial_sd", "weight_decay")

_COUNTS = {
    "objects": (3, MOST_OBJECTS),
    "features": (2, MOST_FEATURES),
    "datasets": (1, MOST_DATASETS),
    "sets": (1, 10_001),
    "scale_draws": (1, 10**8),
    "anneal_steps": (1, 10**8),
}
# Beyond these, the covariances that are drawn are singular to working precision.
_RANGES = {
    "dof": (1, 1e9),
    "sigma_squared": (1e-4, 1e4),
    "mean_length": (1e-3, 1e3),
    "wishartiness_dof": (1, 1e9),
    "centre_dof": (1, 1e9),
    "centre_scale": (1e-12, 1e12),
}
_CHOICES = {
    "wishart_draws": ("unit-mean", "unit-scale"),
    "wishart_inference": ("mode", "anneal"),
    "size_rule": ("nodes", "splits"),
    "effort": tuple(EFFORTS),
    "distance": tuple(DISTANCES),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All that a study depends on but its seed and learners. The defaults are `published`."""

    priors: tuple[str, ...] = DEFAULT_PRIORS
    objects: int = 10
    features: int = 100
    datasets: int = 100
    sets: int = 101

    dof: float = 1000.0
    wishart_draws: str = "unit-scale"
    sigma_squared: float = 1.0
    mean_length: float = 0.4
    size_rule: str = "nodes"
    theta: float = 1 - math.exp(-3)
    equal_scales: bool = False
    scale_draws: int = 100_000

    wishartiness_dof: float = 1000.0
    centre_dof: float = 1000.0
    centre_scale: float = 1.0

    wishart_inference: str = "mode"
    anneal_steps: int = 20_000
    effort: str = "quick"

    hidden: int | None = None
    learning_rate: float = 0.0025
    epochs: int = 2000
    initial_sd: float = 0.05
    weight_decay: float = 0.0

    distance: str = "squared"
    ridge: float | None = None

    # Those of `priors` that were given as objects, which keeps only their names.
    own_priors: dict[str, CustomPrior] = field(init=False, compare=False)

    def __post_init__(self) -> None:
        for name, value in self._checked().items():
            object.__setattr__(self, name, value)
        for name in ("dof", "wishartiness_dof", "centre_dof"):
            if getattr(self, name) < self.objects:
                raise InputError(f"{name} must be at least the number of objects, {self.objects}.")
        for name in self.priors:
            self.prior(name)  # Each prior checks its own settings.
        needed = 8 * self.datasets * len(self.priors) ** 2 * (self.objects**2 + 50)
        if needed > MOST_BYTES:
            raise InputError(
                f"This study's estimates would take {needed / 1e9:.0f} GB, and the limit is "
                f"{MOST_BYTES / 1e9:.0f} GB. Use fewer data sets, objects or priors."
            )

    def _checked(self) -> dict[str, Any]:
        """Each setting in its standard type and spelling, so that equal settings look equal."""
        priors = gather_priors(self.priors)
        checked: dict[str, Any] = {
            "priors": tuple(priors),
            "own_priors": {name: prior for name, prior in priors.items() if prior},
            "theta": require_positive("theta", self.theta, below=1),
            "ridge": None if self.ridge is None else require_positive("ridge", self.ridge),
        }
        for name, (least, most) in _COUNTS.items():
            checked[name] = require_count(name, getattr(self, name), least, most)
        for name, (low, high) in _RANGES.items():
            checked[name] = require_positive(name, getattr(self, name))
            if not low <= checked[name] <= high:
                raise InputError(f"{name} must be from {low:g} to {high:g}, not {checked[name]:g}.")
        for name, options in _CHOICES.items():
            checked[name] = choose(name, getattr(self, name), {word: word for word in options})
        if not isinstance(self.equal_scales, bool):
            raise InputError(f"equal_scales must be true or false, not {self.equal_scales!r}.")
        return checked

    def to_dict(self) -> dict[str, Any]:
        """As results record them. A user's prior counts with its settings and its code."""
        own = {name: learner_identity(prior) for name, prior in self.own_priors.items()}
        plain = {name: getattr(self, name) for name in SETTING_NAMES}
        return plain | {"own_priors": own} if own else plain

    def for_networks(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in NETWORK_SETTINGS}

    def for_fits(self, seed: int) -> dict[str, Any]:
        """What determines the data sets and the Bayesian fits, which all learners share."""
        apart = (*NETWORK_SETTINGS, "distance", "ridge")
        return {"seed": seed} | {k: v for k, v in self.to_dict().items() if k not in apart}

    def fingerprint(self, seed: int) -> str:
        digest = hashlib.sha256(json.dumps(self.for_fits(seed)).encode()).hexdigest()[:12]
        return UserCode(digest) if self.own_priors else digest

    def prior(self, name: str, *, drawing: bool = False) -> Prior:
        """The prior that estimates, or that draws the data, before any equalising of scales."""
        if name in self.own_priors:
            return self.own_priors[name]
        if family(name) == WISHART:
            inflated = drawing and self.wishart_draws == "unit-scale" and not self.equal_scales
            return make_prior(
                name,
                dof=self.dof,
                mean_variance=self.dof if inflated else 1.0,
                anneal_steps=self.anneal_steps if self.wishart_inference == "anneal" else None,
            )
        shared = prior_settings(name).intersection(SETTING_NAMES)
        return make_prior(name, **{setting: getattr(self, setting) for setting in shared})


SETTING_NAMES = tuple(part.name for part in fields(Settings) if part.init)

PROTOCOLS: dict[str, dict[str, Any]] = {
    "published": {},
    "as-written": {
        "wishart_draws": "unit-mean",
        "wishart_inference": "anneal",
        "sigma_squared": 0.4,
        "size_rule": "splits",
        "initial_sd": math.sqrt(0.05),
        "distance": "geodesic",
    },
    "matched": {"wishart_draws": "unit-mean", "equal_scales": True, "distance": "shape"},
}


# These set how much is measured and how precisely, and leave the experiment what it is.
_PRECISION = ("priors", "datasets", "sets", "scale_draws", "anneal_steps", "effort")


def departures(protocol: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that make a study another experiment than its protocol's."""
    usual = make_settings(protocol).to_dict()
    return {
        name: settings[name]
        for name, value in usual.items()
        if name not in _PRECISION and settings.get(name, value) != value
    }


def protocol_name(typed: str) -> str:
    return choose("protocol", str(typed).replace("_", "-"), {name: name for name in PROTOCOLS})


def make_settings(protocol: str, **overrides: Any) -> Settings:
    """A protocol's settings, with `overrides` in their place. None leaves a setting as it is."""
    known = {name: name for name in SETTING_NAMES}
    named = {choose("setting", name, known): value for name, value in overrides.items()}
    given = {name: value for name, value in named.items() if value is not None}
    return Settings(**PROTOCOLS[protocol_name(protocol)] | given)
