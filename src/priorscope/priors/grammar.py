"""Priors from graph grammars (Kemp and Tenenbaum, 2008)."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.scatter import Scatter
from priorscope.errors import InputError, choose, require_positive
from priorscope.forms.duplicates import merge_duplicates
from priorscope.forms.form import Drawn
from priorscope.forms.search import EFFORTS, search
from priorscope.forms.table import FORMS
from priorscope.graphs.graph import GraphModel, leaky_covariance

_LEAST_THETA_FOR_SPLITS = 0.25


@dataclass(frozen=True)
class GrammarPrior:
    """Covariances of the graphs of one form.

    A number for `sigma_squared` fixes σ² and adds 1/σ² to every node, as in the 2012 study. With
    None, σ is inferred and 1/σ² goes on the objects alone, as in `discover`.

    Draws have K nodes with P(K) ∝ θᴷ if `size_rule` is "nodes", or J splits with
    P(J) = θ(1 − θ)ᴶ if it is "splits". Estimates weigh a structure of size k by (1 − θ)ᵏ.
    """

    form: str
    _: KW_ONLY
    sigma_squared: float | None = None
    mean_length: float = 0.4
    size_rule: str = "nodes"
    theta: float = 1 - math.exp(-3)
    effort: str = "default"

    def __post_init__(self) -> None:
        choose("form", self.form, FORMS)
        choose("effort", self.effort, EFFORTS)
        choose("size rule", self.size_rule, dict.fromkeys(("nodes", "splits")))
        require_positive("mean_length", self.mean_length)
        require_positive("theta", self.theta, below=1)
        if self.size_rule == "splits" and self.theta < _LEAST_THETA_FOR_SPLITS:
            raise InputError(
                f"Under the size rule 'splits', theta must be at least {_LEAST_THETA_FOR_SPLITS}: "
                "a smaller one draws graphs with too many nodes."
            )
        if self.sigma_squared is not None:
            require_positive("sigma_squared", self.sigma_squared)

    @property
    def name(self) -> str:
        return self.form

    def sample(self, num_objects: int, count: int, rng: np.random.Generator) -> Floats:
        form = FORMS[self.form]
        draw: Callable[[int, int, np.random.Generator], Drawn]
        if self.size_rule == "splits":
            draw, sizes = form.draw_by_splits, rng.geometric(self.theta, count) - 1
        else:
            choices = np.array(form.node_counts(num_objects))
            odds = self.theta ** (choices - choices[0])
            draw, sizes = form.draw, rng.choice(choices, count, p=odds / odds.sum())
        covariances = np.empty((count, num_objects, num_objects))
        for index, size in enumerate(sizes.tolist()):
            covariances[index] = self._with_lengths(draw(num_objects, size, rng), rng)
        return (covariances + covariances.transpose(0, 2, 1)) / 2

    def estimate(self, data: Scatter, rng: np.random.Generator) -> Floats:
        fixed = self.sigma_squared
        model = GraphModel(
            mean_length=self.mean_length,
            sigma=None if fixed is None else math.sqrt(fixed),
            latent_leak=fixed is not None,
            size_cost=-math.log1p(-self.theta),
        )
        distinct, rows = merge_duplicates(data)
        found = search(FORMS[self.form], distinct, model, EFFORTS[self.effort], rng)
        return found.fit.covariance()[np.ix_(rows, rows)]

    def _with_lengths(self, graph: Drawn, rng: np.random.Generator) -> Floats:
        objects = len(graph.assignments)
        pairs = [*zip(range(-objects, 0), graph.assignments, strict=True), *graph.links]
        lengths = rng.exponential(self.mean_length, len(pairs))
        leak = np.zeros(objects + graph.num_nodes)
        if self.sigma_squared is None:
            leak[:objects] = rng.exponential(self.mean_length) ** 2
        else:
            leak[:] = 1 / self.sigma_squared
        return leaky_covariance(np.array(pairs) + objects, 1 / lengths, leak)[:objects, :objects]
