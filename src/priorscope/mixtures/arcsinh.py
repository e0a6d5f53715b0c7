"""Skewed or heavy-tailed columns, put on a scale where normal components suit them.

Components that tile such a shape cut across the groups. With many such columns, nearly every row is
far out in one of them, and takes a component of its own.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from priorscope.arrays import Flags, Floats, Integers
from priorscope.mixtures.modes import STRONG_VALLEY, deepest_valley
from priorscope.numerics.spacing import evenly_spaced
from priorscope.results import freeze_arrays

_MOST_ROWS = 1000
# In interquartile ranges:
_WIDTHS = 0.75 * 2.0 ** np.arange(-10, 4)
_LINEAR_WIDTH = 1e6
# These spare the search on most normal columns.
_LEAST_SKEW, _LEAST_KURTOSIS = 0.5, 1.0
_COLUMN_NATS = 2.0  # Akaike's price of an origin and a width.
_COLUMN_NATS_PER_ROW = 0.1
_SIZES = (1, 2, 4, 8)


@dataclass(frozen=True, kw_only=True, eq=False)
class Arcsinh:
    """Johnson's (1949) transform, (asinh((x − `origins`) / `widths`) − `means`) / `deviations`.

    It applies to these `columns` of a table. With its origin at a column's edge it acts as a
    logarithm, and with its origin in the middle it draws in both tails.
    """

    columns: Integers
    origins: Floats
    widths: Floats
    means: Floats
    deviations: Floats

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def __call__(self, cells: Floats) -> Floats:
        """(N, D) cells, with the transform's own columns replaced."""
        cells = cells.copy()
        cells[:, self.columns] = (np.arcsinh(self._ratios(cells)) - self.means) / self.deviations
        return cells

    def log_jacobian(self, cells: Floats) -> Floats:
        """(N,), over the cells that are present."""
        slopes = np.hypot(1, self._ratios(cells)) * self.widths * self.deviations
        return -np.nansum(np.log(slopes), axis=1)

    def _ratios(self, cells: Floats) -> Floats:
        return (cells[:, self.columns] - self.origins) / self.widths


def fit_arcsinh(rows: Floats, columns: Integers) -> tuple[Arcsinh, Floats]:
    """The transform that makes these standardised columns most nearly normal, each on its own.

    Also gives each column's gain in nats per row. One that gains too little is left linear.
    """
    cells = np.sort(rows[:, columns], axis=0)[evenly_spaced(len(rows), _MOST_ROWS)]
    origins, widths = np.zeros(len(columns)), np.full(len(columns), _LINEAR_WIDTH)
    gains = np.zeros(len(columns))
    tried = np.flatnonzero(_is_misshapen(cells))
    if len(tried):
        origin, width, gain = _grid_search(cells[:, tried])
        pays = gain * len(cells) > _COLUMN_NATS
        kept = tried[pays]
        origins[kept], widths[kept], gains[kept] = origin[pays], width[pays], gain[pays]
    bent = np.arcsinh((rows[:, columns] - origins) / widths)
    transform = Arcsinh(
        columns=columns,
        origins=origins,
        widths=widths,
        means=bent.mean(axis=0),
        deviations=np.where(np.ptp(bent, axis=0) > 0, bent.std(axis=0), 1 / widths),
    )
    return transform, gains


def needed_arcsinh(rows: Floats) -> Arcsinh | None:
    """A transform of the standardised rows, if their groups are far from normal without one."""
    sample = rows[evenly_spaced(len(rows), _MOST_ROWS)]
    gains = fit_arcsinh(sample, np.arange(rows.shape[1]))[1]
    gains[gains < _COLUMN_NATS_PER_ROW] = 0
    # A column whose groups already stand apart has nothing to gain.
    for j in np.flatnonzero(gains):
        gains[j] *= deepest_valley(np.sort(sample[:, j])) < STRONG_VALLEY
    if not gains.any():
        return None
    transform = fit_arcsinh(rows, np.flatnonzero(gains))[0]
    # Normal groups of unequal size also skew a column, so the two scales compete as mixtures.
    before, after = (cells[:, transform.columns] for cells in (sample, transform(sample)))
    gain = _mixture_score(after) + transform.log_jacobian(sample).sum() - _mixture_score(before)
    return transform if gain > _COLUMN_NATS * len(transform.columns) else None


def _is_misshapen(cells: Floats) -> Flags:
    scores = (cells - cells.mean(axis=0)) / np.maximum(cells.std(axis=0), 1e-12)
    cubes = scores * scores * scores
    skew, kurtosis = cubes.mean(axis=0), (cubes * scores).mean(axis=0) - 3
    return (np.abs(skew) > _LEAST_SKEW) | (kurtosis > _LEAST_KURTOSIS)


def _grid_search(ordered: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's likeliest origin and width, and its gain over a normal in nats per row."""
    low, first, median, third, high = np.quantile(ordered, np.linspace(0, 1, 5), axis=0)
    found = []
    for share in _WIDTHS:
        width = share * np.maximum(third - first, 1e-9)
        for origin in (low - width, first, median, third, high + width):
            offsets = ordered - origin
            spread = np.arcsinh(offsets / width).std(axis=0) / ordered.std(axis=0)
            stretch = np.log(offsets * offsets + width * width).mean(axis=0) / 2
            found.append((origin, width, -np.log(spread) - stretch))
    origins, widths, gains = np.swapaxes(found, 0, 1)
    best = gains.argmax(axis=0), np.arange(ordered.shape[1])
    return origins[best], widths[best], gains[best]


def _mixture_score(cells: Floats) -> float:
    """The best BIC of a few mixtures of diagonal normals, on the scale of a log likelihood."""
    mixtures = (
        GaussianMixture(size, covariance_type="diag", reg_covar=1e-4, random_state=0)
        for size in _SIZES
        if size <= len(cells)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return float(max(-mixture.fit(cells).bic(cells) / 2 for mixture in mixtures))
