"""Columns that have one distribution in every cluster, and so count only in a row's density."""

import math
from dataclasses import dataclass

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.arcsinh import Arcsinh, fit_arcsinh
from priorscope.mixtures.components.mixed import COUNT, NUMBER, fitted_negative_binomial
from priorscope.tables.scaling import standardised


@dataclass(frozen=True, kw_only=True, eq=False)
class Marginal:
    """The distribution of the table's column at this `place`.

    A number, less `centre` and over `spread`, is standard normal after `transform`. A count is
    negative binomial, and a category has its observed shares.
    """

    place: int
    kind: int
    centre: float = 0.0
    spread: float = 1.0
    transform: Arcsinh | None = None

    def log_density(self, fitted: Floats, values: Floats) -> Floats:
        """Of each row of `values`, given the `fitted` table; zero for a missing or unknown cell."""
        cells, new = _present(fitted[:, self.place]), values[:, self.place]
        if self.transform:
            # The cap keeps the transform finite.
            scores = np.clip((new[:, None] - self.centre) / self.spread, -1e100, 1e100)
            normal = -(self.transform(scores)[:, 0] ** 2 + math.log(2 * math.pi)) / 2
            return self.transform.log_jacobian(scores) + np.nan_to_num(normal - np.log(self.spread))
        if self.kind == COUNT:
            density = fitted_negative_binomial(cells, np.ones(len(cells)), np.fmax(new, 0))
            return np.where(new >= 0, density, 0.0)
        levels, times = np.unique(cells, return_counts=True)
        return (new[:, None] == levels) @ np.log(times / len(cells))


def fit_marginals(values: Floats, places: Integers, kinds: Integers) -> tuple[Marginal, ...]:
    """For the columns at these `places`, given the `kinds` of all the table's columns."""
    return tuple(_fit(_present(values[:, j]), int(j), int(kinds[j])) for j in places)


def _fit(cells: Floats, place: int, kind: int) -> Marginal:
    if kind != NUMBER:
        return Marginal(place=place, kind=kind)
    scores, centre, spread = standardised(cells[:, None])
    transform, _ = fit_arcsinh(scores, np.array([0]))
    return Marginal(
        place=place, kind=kind, centre=centre.item(), spread=spread.item(), transform=transform
    )


def _present(cells: Floats) -> Floats:
    return cells[~np.isnan(cells)]
