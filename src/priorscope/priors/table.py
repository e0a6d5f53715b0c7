"""The priors, by name."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from priorscope.errors import InputError, choose
from priorscope.forms.table import FORMS
from priorscope.priors.erdos_renyi import ErdosRenyiPrior
from priorscope.priors.grammar import GrammarPrior
from priorscope.priors.prior import Prior
from priorscope.priors.wishart import WishartPrior

WISHART, GRAMMAR, RANDOM_GRAPH = "Wishart", "graph grammar", "Erdős–Rényi"

DEFAULT_PRIORS = (
    "wishart",
    "grid",
    "chain",
    "tree",
    "partition",
    "erdos-renyi-0.1",
    "erdos-renyi-0.5",
    "erdos-renyi-0.9",
)
"""The eight priors of Griffiths, Austerweil and Berthiaume (2012), in their order."""


@dataclass(frozen=True)
class _Entry:
    family: str
    build: Callable[..., Prior]


_ENTRIES = {
    "wishart": _Entry(WISHART, WishartPrior),
    **{form: _Entry(GRAMMAR, partial(GrammarPrior, form)) for form in FORMS},
    **{
        f"erdos-renyi-{p}": _Entry(RANDOM_GRAPH, partial(ErdosRenyiPrior, p))
        for p in (0.1, 0.5, 0.9)
    },
}

PRIOR_NAMES = tuple(_ENTRIES)


def make_prior(name: str, **settings: Any) -> Prior:
    """The prior called `name`: one of `PRIOR_NAMES`, or "erdos-renyi-P" for any probability P.

    With no settings it suits a standardised table: σ is inferred, the Wishart's mean is the data's
    mean variance, and missing cells are integrated out.
    """
    return _entry(name).build(**settings)


def family(name: str) -> str:
    """`WISHART`, `GRAMMAR` or `RANDOM_GRAPH`."""
    return _entry(name).family


def prior_names(names: str | Iterable[str]) -> tuple[str, ...]:
    """Check names as users type them, perhaps joined by commas, and spell them as results do."""
    typed = [names] if isinstance(names, str) else map(str, names)
    words = [word.strip().lower() for text in typed for word in text.split(",") if word.strip()]
    if not words:
        raise InputError(f"Name at least one prior. Choose from: {', '.join(PRIOR_NAMES)}.")
    return tuple(dict.fromkeys(make_prior(word).name for word in words))


def _entry(name: str) -> _Entry:
    if match := re.fullmatch(r"erdos-renyi-(\d*\.?\d+(e-\d+)?)", str(name).strip().lower()):
        return _Entry(RANDOM_GRAPH, partial(ErdosRenyiPrior, float(match[1])))
    return choose("prior", name, _ENTRIES)
