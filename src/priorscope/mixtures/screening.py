"""Finding the columns that have nothing to do with any groups.

Groups either make columns depend on each other, or give a single column several modes. A column
that shows neither can only hide them, or cut them up along its own shape.
"""

import numpy as np
from scipy.special import chdtrc, chdtri
from scipy.stats import rankdata

from priorscope.arrays import Flags, Floats, Integers
from priorscope.mixtures.arcsinh import fit_arcsinh
from priorscope.mixtures.components.mixed import COUNT
from priorscope.mixtures.coordinates import root_counts
from priorscope.mixtures.modes import STRONG_VALLEY, deepest_valley
from priorscope.mixtures.ties import rounding_steps
from priorscope.numerics.spacing import evenly_spaced
from priorscope.tables.scaling import standardised
from priorscope.tasks.seeds import task_rng

_MOST_COLUMNS = 1000
_SAMPLE_ROWS, _MOST_CELLS = 1000, 2_000_000
# A column stays on weak evidence, and none is set aside unless the rest show strong evidence.
_WEAK_P, _STRONG_P = 0.01, 1e-4
_DEGREE = 3


def unrelated_columns(cells: Floats, kinds: Integers) -> Flags:
    """Which columns of (N, D) cells to keep out of the clusters. Only a category may be missing."""
    count, columns = cells.shape
    none = np.zeros(columns, dtype=bool)
    if not 1 < columns <= _MOST_COLUMNS:
        return none
    # A sample clears most tables. Small groups may show only in more rows.
    for most in sorted({min(count, _SAMPLE_ROWS), min(count, _MOST_CELLS // columns)}):
        sample = cells[evenly_spaced(count, most)]
        alone, others_related = _independent_columns(sample, kinds)
        if not alone.any():
            return none
    depths = np.full(columns, -np.inf)
    for j in np.flatnonzero(alone & (kinds <= COUNT)):
        depths[j] = _own_valley(sample[:, j], kinds[j])
    unrelated = alone & (depths < STRONG_VALLEY)
    return unrelated if others_related or depths.max() > STRONG_VALLEY else none


def _independent_columns(cells: Floats, kinds: Integers) -> tuple[Flags, bool]:
    """Those that depend on no other, and whether some of the rest plainly depend on each other."""
    bases = [_basis(column, kind) for column, kind in zip(cells.T, kinds, strict=True)]
    dofs, scores = np.array([basis.shape[1] for basis in bases]), np.hstack(bases)
    starts, count = np.cumsum(dofs) - dofs, len(cells)
    squares = count * np.square(scores.T @ scores)
    # Each pair's statistic is χ² if the two are independent (Kallenberg and Ledwina, 1999).
    pairs = np.add.reduceat(np.add.reduceat(squares, starts), starts, axis=1)
    linear = squares[np.ix_(starts, starts)]
    np.fill_diagonal(pairs, 0)
    np.fill_diagonal(linear, 0)
    closest = (len(dofs) - 1) * chdtrc(np.outer(dofs, dofs), pairs).min(axis=1)
    alone = closest > _WEAK_P
    for statistics, sizes in ((pairs, dofs), (linear, np.ones_like(dofs))):
        alone &= _p_against_all(statistics, sizes, count) > _WEAK_P
    # Faint groups can show in many columns together, though in no one of them.
    if _jointly_related(scores[:, starts[alone]]):
        alone[:] = False
    return alone, bool(len(dofs) * closest.min() < _STRONG_P)


def _basis(cells: Floats, kind: int) -> Floats:
    """Orthonormal contrasts of a category's levels, or else polynomials in a column's ranks."""
    levels, codes = np.unique(cells, return_inverse=True)
    if len(levels) == 1:
        return np.zeros((len(cells), 1))
    if kind > COUNT:
        terms = np.column_stack([np.ones(len(cells)), codes[:, None] == np.arange(1, len(levels))])
    else:
        terms = np.vander(rankdata(cells) / len(cells), min(_DEGREE + 1, len(levels)), True)
    return np.linalg.qr(terms)[0][:, 1:]


def _p_against_all(pairs: Floats, dofs: Integers, count: int) -> Floats:
    """Of each column's sum over the others, by Satterthwaite's χ², as they may be correlated."""
    totals, others = pairs.sum(axis=1), dofs.sum() - dofs
    chance = others**2 - (np.square(dofs).sum() - dofs**2)
    overlap = np.maximum(totals.sum() - 2 * totals - chance, 0) / count
    inflation = 1 + overlap / others
    return chdtrc(dofs * others / inflation, totals / inflation)


def _jointly_related(scores: Floats) -> bool:
    """Whether unit columns have a principal component past the Marchenko–Pastur edge."""
    count, columns = scores.shape
    if columns < 2:
        return False
    edge = (1 + np.sqrt(columns / count)) ** 2
    margin = np.sqrt(chdtri(1, _WEAK_P) / count) / columns ** (1 / 6)
    return bool(np.linalg.norm(scores, 2) ** 2 > edge * (1 + margin))


def _own_valley(cells: Floats, kind: int) -> float:
    """The depth of a column's deepest valley."""
    numbers = root_counts(cells) if kind == COUNT else cells
    scores = np.sort(standardised(numbers[:, None])[0], axis=0)
    noise = task_rng(0, "unround").uniform(-0.5, 0.5, scores.shape)
    scores = np.sort(scores + rounding_steps(scores.T) * noise, axis=0)
    transform, gains = fit_arcsinh(scores, np.array([0]))
    # The transform can blur a small group at one end, which also looks like skew.
    scales = [transform(scores), scores] if gains.any() else [scores]
    return max(deepest_valley(each[:, 0]) for each in scales)
