"""Similarities and distances as the second moments XXᵀ/M of features that nobody listed."""

import numpy as np
from scipy.sparse.csgraph import csgraph_from_dense, shortest_path

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError
from priorscope.names import counted
from priorscope.tables.objects import ObjectTable

# A matrix whose largest entry lies in this range is on the scale that the priors expect.
_USUAL_SCALE = (0.25, 2.0)
_TOPS_OF_RATING_SCALES = (4, 5, 6, 7, 9, 10, 20, 100)
_EIGENVALUE_FLOOR = 1e-3
_ROUNDING = 1e-9


def as_moments(table: ObjectTable) -> tuple[Floats, tuple[str, ...]]:
    """The matrix to take as XXᵀ/M, (N, N), and notes on how it was made.

    A positive-definite similarity matrix on the usual scale is returned as it stands. Distances d
    become exp(−d / mean d), after Shepard (1987). Identical objects keep identical rows, so the
    result is positive definite over the distinct objects.
    """
    if table.kind not in ("similarity", "distance"):
        raise InputError("Only similarities and distances can be taken as second moments.")
    notes: list[str] = []
    values = _symmetric(table.values, notes)
    if np.isnan(values[np.triu_indices(len(values), 1)]).all():
        raise InputError("No pair of different objects has a value.")
    convert = _from_distances if table.kind == "distance" else _from_similarities
    moments = convert(values, notes)
    distinct, original_of = _distinct_rows(moments)
    repaired = _positive_definite(moments[np.ix_(distinct, distinct)], notes)
    return repaired[np.ix_(original_of, original_of)], tuple(notes)


def rating_stack(table: ObjectTable, moments: Floats) -> Floats:
    """Each rater's matrix, or else the table's own, as similarities, (R, N, N).

    One linear map serves all raters: the one that gives their mean the centre and spread of
    `moments`, whose diagonal they take. Missing pairs stay missing.
    """
    given = list(table.raters.values()) if table.raters else [table.values]
    stack = np.array([_symmetric(own, []) for own in given])
    mean, apart = _symmetric(table.values, []), ~np.eye(len(moments), dtype=bool)
    pairs = apart & ~np.isnan(mean)
    if not pairs.any():
        return moments[None]
    sign = -1 if table.kind == "distance" else 1
    slope = sign * moments[pairs].std() / (mean[pairs].std() or 1)
    return np.where(apart, (stack - mean[pairs].mean()) * slope + moments[pairs].mean(), moments)


def _symmetric(values: Floats, notes: list[str]) -> Floats:
    values = np.where(np.isnan(values), values.T, values)
    gap = np.nanmax(np.abs(values - values.T), initial=0)
    if gap > _ROUNDING * np.nanmax(np.abs(values), initial=0):
        notes.append(
            f"The two orders of each pair, which differ by up to {gap:.3g}, were averaged."
        )
    return values / 2 + values.T / 2


def _from_distances(distances: Floats, notes: list[str]) -> Floats:
    apart = ~np.eye(len(distances), dtype=bool)
    diagonal = np.nan_to_num(distances.diagonal())
    least = np.nanmin(distances[apart])
    # On a scale such as 1 to 9, the diagonal shows which rating means no difference.
    zero = min(diagonal.min(), least)
    if zero != 0:
        notes.append(f"Distances were measured from {zero:g}, the lowest value.")
    if (diagonal - zero).max() > _ROUNDING * np.nanmax(np.abs(distances)):
        notes.append("Each object's distance from itself was set to zero.")
    distances = np.where(apart, distances - zero, 0)
    distances = _completed(distances / (np.nanmax(distances) or 1), notes)
    notes.append("Distances d were turned into similarities exp(−d / mean d).")
    return np.exp(-distances / (distances[apart].mean() or 1))


def _from_similarities(values: Floats, notes: list[str]) -> Floats:
    values = _with_diagonal(values, notes)
    top, least = np.nanmax(values), np.nanmin(values)
    if not _USUAL_SCALE[0] <= top <= _USUAL_SCALE[1]:
        # Ratings from 1 to 7 start at 1. Ratings out of 100, counts and covariances start at 0.
        bottom = least if top <= 0 else 1 if 1 <= least < top <= 11 else 0
        values = (values - bottom) / (top - bottom or 1)
        notes.append(f"Similarities from {bottom:g} to {top:g} were rescaled to run from 0 to 1.")
    if not np.isnan(values).any():
        return values
    own = (values.diagonal()[:, None] + values.diagonal()) / 2
    estimates = own - _completed(np.maximum(own - values, 0), notes)
    return np.where(np.isnan(values), np.maximum(estimates, np.nanmin(values)), values)


def _with_diagonal(values: Floats, notes: list[str]) -> Floats:
    """Where an object's similarity to itself is absent or zeroed, use the top of the scale."""
    diagonal = values.diagonal()
    highest = np.nanmax(values[~np.eye(len(values), dtype=bool)])
    absent = np.isnan(diagonal) | ((diagonal <= 0) & (highest > diagonal))
    if not absent.any():
        return values
    top = _top_of_scale(highest) if absent.all() else max(diagonal[~absent].max(), highest)
    notes.append(
        f"The similarity of {counted(int(absent.sum()), 'object')} to itself was set to {top:g}."
    )
    return np.where(np.diag(absent), top, values)


def _top_of_scale(highest: float) -> float:
    if highest <= 1:
        return float(highest > 0)
    tops = (top for top in _TOPS_OF_RATING_SCALES if 0.6 * top <= highest <= top)
    return float(next(tops, 1.1 * highest))


def _completed(distances: Floats, notes: list[str]) -> Floats:
    """Estimate each missing distance from the triangles that it would close.

    The shortest path bounds it above, and max |d(i, k) − d(j, k)| below. Where most pairs are
    given it is put midway. A sparse list is more likely a graph's edges, and gets the path.
    """
    missing = np.isnan(distances)
    if not missing.any():
        return distances
    graph = csgraph_from_dense(np.where(missing, np.inf, distances), null_value=np.inf)
    estimates = shortest_path(graph, directed=False)
    unlinked = np.isinf(estimates)
    estimates[unlinked] = estimates[~unlinked].max()
    mostly_given = missing.sum() < missing.size * 0.3
    for row in np.flatnonzero(missing.any(axis=1)) if mostly_given else ():
        gaps = np.abs(distances[missing[row]] - distances[row])
        estimates[row, missing[row]] += np.nanmax(gaps, axis=1, initial=0)
        estimates[row, missing[row]] /= 2
    pairs = counted(int(missing.sum()) // 2, "missing pair")
    notes.append(f"Estimated {pairs} from the paths through other objects.")
    if unlinked.any():
        notes.append("Objects that no path links were put as far apart as any others.")
    return np.where(missing, estimates, distances)


def _distinct_rows(moments: Floats) -> tuple[Integers, Integers]:
    """The first of each set of equal rows, and each row's place among those."""
    seen: dict[bytes, int] = {}
    original_of = np.array(
        [seen.setdefault(row.tobytes(), len(seen)) for row in moments.round(12) + 0.0]
    )
    return np.unique(original_of, return_index=True)[1], original_of


def _positive_definite(moments: Floats, notes: list[str]) -> Floats:
    """Raise the eigenvalues to a floor if any is not positive, keeping the diagonal."""
    scale = moments.diagonal().mean()
    if scale <= 0:
        raise InputError("All the similarities are zero, so there is no structure to look for.")
    eigenvalues, vectors = np.linalg.eigh(moments)
    if eigenvalues[0] > _ROUNDING * scale:
        return moments
    floor = _EIGENVALUE_FLOOR * scale
    raised = (vectors * np.maximum(eigenvalues, floor)) @ vectors.T
    shrink = np.sqrt(np.maximum(moments.diagonal(), floor) / raised.diagonal())
    repaired = (raised + raised.T) / 2 * np.outer(shrink, shrink)
    notes.append(
        f"The matrix was not positive definite, so its eigenvalues were raised to {floor:.2g}, "
        f"which moved no entry by more than {np.abs(repaired - moments).max():.2g}."
    )
    return repaired
