"""The noise ceiling (Nili et al., 2014), and how well each model fits each rater."""

from collections.abc import Mapping, Sequence

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.verdict.findings import RaterFits
from priorscope.numerics.statistics import correlations
from priorscope.tables.raters import mean_of


def rater_fits(names: Sequence[str], ratings: Floats, fitted: Mapping[str, Floats]) -> RaterFits:
    """`ratings` is (R, N, N), and each model's `fitted` matrix is for their mean."""
    mean, upper = mean_of(ratings), np.triu_indices(ratings.shape[1], 1)
    models = {name: matrix[upper] for name, matrix in fitted.items()}
    cells = dict(zip(names, ratings[:, *upper], strict=True))
    counts = (~np.isnan(ratings)).sum(axis=0)[upper]
    with_others = {
        name: _pearson(own, (counts * mean[upper] - own) / np.where(counts > 1, counts - 1, np.nan))
        for name, own in cells.items()
    }
    with_all = {name: _pearson(own, mean[upper]) for name, own in cells.items()}
    return RaterFits(
        with_others=with_others,
        with_all=with_all,
        with_models={
            name: {model: _pearson(own, fitted) for model, fitted in models.items()}
            for name, own in cells.items()
        },
        noise_ceiling={"lower": _mean(with_others), "upper": _mean(with_all)},
    )


def _pearson(first: Floats, second: Floats) -> float:
    return correlations(first, second)["pearson"]


def _mean(by_rater: dict[str, float]) -> float:
    """Over the raters who have a correlation: one who gave every pair the same rating has none."""
    known = [value for value in by_rater.values() if np.isfinite(value)]
    return float(np.mean(known)) if known else np.nan
