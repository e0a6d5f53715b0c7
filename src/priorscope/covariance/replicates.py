"""What several noisy copies of one matrix, such as raters', say about the noise in their mean."""

import numpy as np

from priorscope.arrays import Floats

# Raters who agree exactly would be worth any number of features.
MOST_FEATURES = 100_000


def errors_of_mean(stack: Floats) -> Floats:
    """Each copy's deviation from the mean, scaled so that their squares sum to its variance.

    `stack` is (R, N, N), with NaN for a missing cell. Cells with a single value show no noise, so
    the other cells stand in for them. The diagonal is left out.
    """
    seen = ~np.isnan(stack) & ~np.eye(stack.shape[1], dtype=bool)
    counts, cells = seen.sum(axis=0), np.where(seen, stack, 0)
    deviations = (cells - cells.sum(axis=0) / np.maximum(counts, 1)) * seen
    errors = deviations / np.sqrt(np.maximum(counts * (counts - 1), 1))
    return errors * np.sqrt((counts > 0).sum() / max((counts > 1).sum(), 1))


def equivalent_features(stack: Floats, mean: Floats) -> float:
    """The number of features M whose second moments would be as noisy as the raters' mean.

    With R matrices S_r of mean S̄, M = N(N − 1)(R − 1) / mean_r ‖Wᵀ(S_r − S̄)W‖². W whitens the
    average of `mean`, which must be positive definite, and that matrix with all pairs alike.
    """
    size = len(mean)
    apart = ~np.eye(size, dtype=bool)
    variances, axes = np.linalg.eigh((mean + np.where(apart, mean[apart].mean(), mean)) / 2)
    whitener = axes / np.sqrt(np.maximum(variances, 1e-3 * variances.mean()))
    noise = np.square(whitener.T @ errors_of_mean(stack) @ whitener).sum()
    return float(size * (size - 1) / max(noise, size * (size - 1) / MOST_FEATURES))
