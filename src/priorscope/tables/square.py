"""Recognising objects by objects: a square, or a triangle with or without its diagonal."""

import re
from dataclasses import replace

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.names import distinct, fold, listing
from priorscope.tables.matrix import Matrix, require_pairable


def paired_if_square(matrix: Matrix, kind: str | None) -> Matrix:
    """The matrix as objects by objects, if its labels or numbers show that or `kind` says so."""
    if kind == "features":
        return matrix
    square = matrix if matrix.paired else _by_names(matrix) or _by_numbers(matrix, kind)
    if square is None and kind:
        rows, columns = matrix.values.shape
        raise InputError(
            f"--kind {kind} needs a square matrix, a triangle or a list of pairs, but "
            f"{matrix.name} has {rows:,} rows and {columns:,} columns of numbers. "
            "Use --names or --drop for columns that are not objects."
        )
    if square is None:
        return matrix
    require_pairable(len(square.rows), matrix.name)
    return replace(square, values=_mirrored(square.values, square.notes), paired=True)


def _keys(names: list[str]) -> tuple[str, ...]:
    """Names in a form that both sides share: R heads "434" as "X434", and "a b" as "a.b"."""
    return distinct([re.sub(r"^x(?=\d)|\.0$|\W", "", fold(name)) or name for name in names])


def _by_names(matrix: Matrix) -> Matrix | None:
    """Align columns with rows of the same name."""
    count, width = matrix.values.shape
    if not (
        matrix.rows_named and matrix.columns_named and 2 <= count <= width + 1 <= 2 * count + 1
    ):
        return None
    if _is_flush_left(_core(matrix.values)):
        return None
    rows, columns = _keys(matrix.rows), _keys(matrix.columns)
    column_of = {key: column for column, key in enumerate(columns)}
    if all(key in column_of for key in rows) and not _is_staircase(rows, columns, matrix.values):
        aligned = matrix.with_columns([column_of[key] for key in rows])
        if width > count:
            if not _is_symmetric(aligned.values) or _off_diagonal(aligned.values).std() == 0:
                return None
            extra = [matrix.columns[c] for key, c in column_of.items() if key not in set(rows)]
            matrix.notes.append(f"Left out columns that name no row: {listing(extra)}.")
        return replace(aligned, columns=matrix.rows)
    if not _is_staircase(rows, columns, matrix.values):
        return None
    keys = dict(zip(columns, matrix.columns, strict=True))
    own = dict(zip(rows, matrix.rows, strict=True))
    names = own | keys | own if rows[0] not in columns else keys | own
    position = {key: index for index, key in enumerate(names)}
    values = np.full((len(names), len(names)), np.nan)
    values[np.ix_([position[k] for k in rows], [position[k] for k in columns])] = matrix.values
    labels = list(names.values())
    return replace(matrix, values=values, rows=labels, columns=labels, text={})


def _is_staircase(rows: tuple[str, ...], columns: tuple[str, ...], values: Floats) -> bool:
    """Whether a triangle omits its empty row or column, as R does: rows B–E, columns A–D."""
    shapes = (rows[:-1], rows[1:], rows), (columns[:-1], columns[1:], columns)
    overlap = any(len(a) > 1 and a == b for a in shapes[0] for b in shapes[1])
    return (
        overlap and rows != columns and np.isnan(values).sum() >= (min(values.shape) - 1) ** 2 / 2
    )


def _by_numbers(matrix: Matrix, kind: str | None) -> Matrix | None:
    """Take columns to be the rows in the same order, if the numbers look it."""
    values = _restored_triangle(matrix, kind)
    if values is None:
        values = matrix.values
        if values.shape[0] != values.shape[1]:
            return None
        _require_matching_names(matrix)
        if not (kind or _looks_paired(matrix)):
            return None
    named = [(matrix.rows, matrix.rows_named), (matrix.columns, matrix.columns_named)]
    fitting = [names for names, real in named if real and len(names) == len(values)]
    first = int(matrix.rows[0] != "0")
    numbered = [str(index + first) for index in range(len(values))]
    if not fitting and matrix.rows_named:
        return None
    names = fitting[0] if fitting else numbered
    if len(fitting) == 2:
        matrix.notes.append("The columns were taken to be the rows, in the same order.")
    text = matrix.text if len(values) == len(matrix.rows) else {}
    return replace(matrix, values=values, rows=names, columns=names, text=text)


def _looks_paired(matrix: Matrix) -> bool:
    values = matrix.values
    if len(values) < 3:
        return False
    labelled_apart = matrix.rows_named and matrix.columns_named
    few_values = len(np.unique(values[:50][np.isfinite(values[:50])])) <= 2
    if _is_symmetric(values):
        return not (few_values and (labelled_apart or len(values) < 5))
    others = _off_diagonal(values)
    if (values.diagonal() == 0).all() and (others > 0).mean() > 0.9:
        return True
    zero_half = not (np.triu(values, 1).any() and np.tril(values, -1).any())
    return zero_half and not few_values and not labelled_apart and len(values) > 3


def _require_matching_names(matrix: Matrix) -> None:
    """Refuse a square whose two sides mostly have the same names, but in another order."""
    if not (matrix.rows_named and matrix.columns_named):
        return
    rows, columns = _keys(matrix.rows), _keys(matrix.columns)
    shared = set(rows) & set(columns)
    in_order = all(
        row == column for row, column in zip(rows, columns, strict=True) if row in shared
    )
    if len(shared) > len(rows) / 2 and not (in_order and _is_symmetric(matrix.values)):
        odd_rows = [name for name, key in zip(matrix.rows, rows, strict=True) if key not in shared]
        odd = [name for name, key in zip(matrix.columns, columns, strict=True) if key not in shared]
        raise InputError(
            f"The rows and columns of {matrix.name} mostly have the same names, but only rows have "
            f"{listing(odd_rows)} and only columns have {listing(odd)}. Make them agree, or use "
            "--kind features if the columns are not the objects."
        )


def _restored_triangle(matrix: Matrix, kind: str | None) -> Floats | None:
    """The square that an unlabelled triangle, or a vector from `pdist`, is a part of."""
    values = matrix.values
    if kind and min(values.shape) == 1 and not (matrix.rows_named and len(values) > 1):
        return _from_condensed(values.ravel())
    if abs(values.shape[0] - values.shape[1]) > 1:
        return None
    core = _core(values)
    size = len(core)
    if core.shape != (size, size) or size < (2 if kind else 3):
        return None
    lower = np.tri(size, dtype=bool)
    if _is_flush_left(core):
        core = np.array([np.roll(row, shift) for shift, row in enumerate(core)])
    if not any((~np.isnan(core) == half).all() for half in (lower, lower.T)):
        return None
    if max(values.shape) == size:
        named = matrix.rows_named or matrix.columns_named
        own = named or _has_own_diagonal(core)
        if not named:
            matrix.notes.append(
                f"The triangle was read as {'having' if own else 'lacking'} a diagonal. "
                "Name its rows to settle that."
            )
        if own:
            return core
    is_lower = np.isnan(core[0, -1])
    return np.pad(core, ((1, 0), (0, 1)) if is_lower else ((0, 1), (1, 0)), constant_values=np.nan)


def _core(values: Floats) -> Floats:
    seen = ~np.isnan(values)
    return values[np.ix_(seen.any(axis=1), seen.any(axis=0))]


def _is_flush_left(core: Floats) -> bool:
    """Whether this is an upper triangle whose rows were written without their leading blanks."""
    shape = np.tri(len(core), dtype=bool)[::-1]
    return len(core) > 2 and np.array_equal(~np.isnan(core), shape)


def _has_own_diagonal(triangle: Floats) -> bool:
    """The long edge is the diagonal if it is all zero or all the top value, or like variances."""
    edge = triangle.diagonal()
    bound = np.sqrt(np.abs(np.outer(edge, edge))) * (1 + 1e-9)
    variances = edge.max() > 1 and not (np.abs(triangle) > bound).any()
    constant = np.ptp(edge) == 0 and edge[0] in (0, np.nanmax(triangle))
    return bool(constant or variances)


def _from_condensed(pairs: Floats) -> Floats | None:
    count = round((1 + np.sqrt(1 + 8 * len(pairs))) / 2)
    if count * (count - 1) // 2 != len(pairs):
        return None
    values = np.full((count, count), np.nan)
    values[np.triu_indices(count, 1)] = pairs
    return values


def _off_diagonal(values: Floats) -> Floats:
    return values[~np.eye(len(values), dtype=bool) & np.isfinite(values)]


def _is_symmetric(values: Floats) -> bool:
    """Exactly so, or, with enough pairs to rule out chance, nearly so."""
    upper = np.triu_indices(len(values), 1)
    above, below = values[upper], values.T[upper]
    both = np.isfinite(above) & np.isfinite(below)
    if both.sum() < 3:
        fewer, more = sorted(np.isfinite(half).sum() for half in (above, below))
        return len(values) > 3 and fewer == 0 and more > 0.8 * len(above)
    scale = np.abs(above[both]).max() or 1.0
    gaps, above = (above[both] - below[both]) / scale, above[both] / scale
    return bool(
        np.abs(gaps).max() < 1e-6 or (len(gaps) >= 15 and (gaps**2).mean() < above.var() / 5)
    )


def _mirrored(values: Floats, notes: list[str]) -> Floats:
    """Fill each missing cell from across the diagonal. A half that is all zeros is missing."""
    values = np.where(np.isinf(values) & np.isfinite(values.T), np.nan, values)
    lower = np.tri(len(values), k=-1, dtype=bool)
    for half in (lower, lower.T):
        if len(values) > 2 and not values[half].any() and values.T[half].any():
            values[half] = np.nan
    gaps = np.isnan(values) & ~np.isnan(values.T)
    if gaps.any():
        notes.append("Pairs given on one side of the diagonal were copied to the other.")
    return np.where(gaps, values.T, values)
