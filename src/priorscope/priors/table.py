"""The priors, by name."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from priorscope.errors import InputError, choose
from priorscope.forms.table import FORMS
from priorscope.priors.custom import CustomPrior
from priorscope.priors.erdos_renyi import ErdosRenyiPrior
from priorscope.priors.grammar import GrammarPrior
from priorscope.priors.places import DISTANCES, PlacePrior
from priorscope.priors.prior import Prior
from priorscope.priors.sparse_graph import SparseGraphPrior
from priorscope.priors.wishart import WishartPrior

WISHART, GRAMMAR, RANDOM_GRAPH = "Wishart", "graph grammar", "Erdős–Rényi"
OTHER = "other"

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
    "graph": _Entry(OTHER, SparseGraphPrior),
    **{f"random-{form}": _Entry(OTHER, partial(PlacePrior, form)) for form in DISTANCES},
}

PRIOR_NAMES = tuple(_ENTRIES)


def make_prior(name: str, **settings: Any) -> Prior:
    """The prior called `name`: one of `PRIOR_NAMES`, or "erdos-renyi-P" for any probability P.

    With no settings it suits a standardised table: σ is inferred, the Wishart's mean is the data's
    mean variance, and missing cells are integrated out.

    Parameters
    ----------
    name : str
    **settings
        For the Wishart: `dof`, `mean_variance` and `anneal_steps`. For graph priors:
        `sigma_squared` and `mean_length`, with `anneal_steps` (Erdős–Rényi) or `size_rule`,
        `theta` and `effort` (grammars).

    Returns
    -------
    Prior

    Examples
    --------
    >>> import numpy as np
    >>> from priorscope.priors import make_prior
    >>> make_prior("tree").sample(5, 2, np.random.default_rng(0)).shape
    (2, 5, 5)
    """
    return _entry(name).build(**settings)


@cache
def prior_settings(name: str) -> frozenset[str]:
    """The names of the settings that a prior takes."""
    return frozenset(inspect.signature(_entry(name).build).parameters)


def family(name: str) -> str:
    """`WISHART`, `GRAMMAR` or `RANDOM_GRAPH`; or `OTHER`, as for a name that a user gave."""
    try:
        return _entry(name).family
    except InputError:
        return OTHER


def gather_priors(asked: Any) -> dict[str, CustomPrior | None]:
    """Each prior's name as results spell it, with the prior itself if it is the user's own.

    `asked` is a prior, a list of them, or a mapping from names to the user's own. Names may be
    joined by commas. A user's prior with one of our names takes that prior's place.
    """
    found: dict[str, CustomPrior | None] = {}
    for label, spec in _labelled(asked):
        if isinstance(spec, str) and ":" not in spec:
            name, own = make_prior(spec).name, None
        else:
            own = CustomPrior.of(spec, label)
            name = own.name
        if found.setdefault(name, own) is not own:
            raise InputError(f"Two priors are called {name!r}. Give yours a name of its own.")
    if not found:
        raise InputError(f"Name at least one prior. Choose from: {', '.join(PRIOR_NAMES)}.")
    return found


def prior_names(names: str | Iterable[str]) -> tuple[str, ...]:
    """As `gather_priors`, where only our own priors will do."""
    found = gather_priors(names)
    if any(found.values()):
        raise InputError("A prior of your own can join only a study, a sweep or a comparison.")
    return tuple(found)


def own_prior_notes(own: Iterable[str]) -> list[str]:
    """So that a prior that takes the place of one of ours is never mistaken for it."""
    names = ", ".join(name for name in own if family(name) != OTHER)
    return [f"Priors of your own take the place of priorscope's {names}."] if names else []


def _labelled(asked: Any) -> Iterator[tuple[str | None, Any]]:
    if isinstance(asked, Mapping) and any(hasattr(spec, "estimate") for spec in asked.values()):
        yield from ((str(label), spec) for label, spec in asked.items())
        return
    several = isinstance(asked, Iterable) and not isinstance(asked, str)
    for spec in asked if several else [asked]:
        if isinstance(spec, str):
            yield from ((None, word.strip()) for word in spec.split(",") if word.strip())
        else:
            yield None, spec


def _entry(name: str) -> _Entry:
    match = re.fullmatch(r"erdos-renyi-(\d*\.?\d+(e-\d+)?)", str(name).strip().lower())
    if match:
        return _Entry(RANDOM_GRAPH, partial(ErdosRenyiPrior, float(match[1])))
    return choose("prior", name, _ENTRIES)
