"""Recognising objects by objects: a square, or a triangle with or without its diagonal."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError, Option
from priorscope.names import distinct, fold, listing
from priorscope.tables.choices import DIRECTED, Choices, ask
from priorscope.tables.sheet import Sheet

MAX_PAIRED_OBJECTS = 5_000


# The values, and the objects that both sides name.
Square = tuple[Floats, list[str]]


def as_square(values: Floats, rows: list[str], sheet: Sheet, choices: Choices) -> Square | None:
    """A sheet's numbers as objects by objects, if they show that or the kind says so."""
    kind, square = choices.kind or sheet.kind, None
    if kind == "features":
        return None
    if sheet.headed and sheet.names is not None and max(values.shape) <= 2 * min(values.shape):
        square = _by_names(values, rows, sheet)
        if square is None and kind in DIRECTED:
            square = _cross_tabulated(values, rows, sheet, choices.absent)
    square = square or _by_numbers(values, rows, sheet, kind)
    if square:
        require_pairable(len(square[1]), sheet.name)
    elif kind:
        raise ask(
            f"{sheet.name} is neither a square, a triangle nor a list of pairs: it has "
            f"{len(values):,} rows and {values.shape[1]:,} columns of numbers.",
            {
                Option("drop"): "for columns that are not objects",
                Option("roles", "objects=A,B"): "to name a list's two columns of objects",
            },
        )
    return square


def require_pairable(count: int, name: str) -> None:
    """Refuse to build a square matrix over too many objects."""
    if count > MAX_PAIRED_OBJECTS:
        raise InputError(
            f"There are {count:,} objects in {name}, and the limit for similarities or distances "
            f"is {MAX_PAIRED_OBJECTS:,}. Save a part of it."
        )


def objects_for(pairs: int) -> int:
    """How many objects make this many pairs; 0 if no number does."""
    count = (1 + math.isqrt(1 + 8 * pairs)) // 2
    return count if math.comb(count, 2) == pairs else 0


def from_condensed(pairs: Floats) -> Floats:
    """(..., N, N) upper triangles from vectors in the order of `pdist`."""
    count = objects_for(pairs.shape[-1])
    values = np.full((*pairs.shape[:-1], count, count), np.nan)
    values[..., *np.triu_indices(count, 1)] = pairs
    return values


def unstacked(array: Any, name: str, *, paired: bool) -> Any:
    """(raters, N, N) from a stack of squares or, if `paired`, from a condensed vector for each."""
    if array.ndim == 3 and array.size:
        first, second, third = array.shape
        if first != second != third:
            raise InputError(
                f"{name} has the shape {array.shape}. Give one matrix, a stack of square "
                "matrices, or a folder with a file for each rater."
            )
        # In a cube, the raters' axis is the one across which the numbers are not symmetric.
        last = second != third or (first == second and _skew(array, 0, 1) < _skew(array, 1, 2))
        return np.moveaxis(array, 2, 0) if last else array
    if paired and array.ndim == 2 and array.dtype.kind in "biuf":
        vectors = array if array.shape[1] > len(array) else array.T
        raters, count = len(vectors), objects_for(vectors.shape[1])
        # Three columns are a list of pairs, and a near square is a triangle.
        if count > 2 and 1 < raters < vectors.shape[1] - 1 and array.shape[1] != 3:
            require_pairable(count, name)
            return from_condensed(vectors)
    return None


def _skew(array: Any, first: int, second: int) -> float:
    return float(np.nansum(np.abs(np.subtract(array, array.swapaxes(first, second), dtype=float))))


def mirrored(values: Floats) -> Floats:
    """Fill each missing cell from across the diagonal. A half that is all zeros is missing."""
    lower = np.tri(len(values), k=-1, dtype=bool)
    for half in (lower, lower.T):
        if len(values) > 2 and not values[half].any() and values.T[half].any():
            values = np.where(half, np.nan, values)
    return np.where(np.isnan(values), values.T, values)


def is_symmetric(values: Floats) -> bool:
    """Exactly so, or, with enough pairs to rule out chance, nearly so."""
    upper = np.triu_indices(len(values), 1)
    above, below = values[upper], values.T[upper]
    both = np.isfinite(above) & np.isfinite(below)
    if both.sum() < 3:
        fewer, more = sorted(np.isfinite(half).sum() for half in (above, below))
        return len(values) > 3 and fewer == 0 and more > 0.8 * len(above)
    scale = np.abs(above[both]).max() or 1.0
    asymmetry, above = (above[both] - below[both]) / scale, above[both] / scale
    nearly = len(asymmetry) >= 15 and (asymmetry**2).mean() < above.var() / 5
    return bool(np.abs(asymmetry).max() < 1e-6 or nearly)


def name_keys(names: Sequence[str]) -> list[str]:
    """Names in a form that both sides share: R heads "434" as "X434", and "a b" as "a.b"."""
    return [*distinct([re.sub(r"^x(?=\d)|\.0$|\W", "", fold(name)) or name for name in names])]


def _by_key(names: Sequence[str]) -> dict[str, str]:
    return dict(zip(name_keys(names), names, strict=True))


def _aligned(values: Floats, sides: Sequence[Any], keys: Any, fill: float = np.nan) -> Floats:
    """The square over these `keys`, of which the two `sides` of `values` may each lack some."""
    padded = np.full(np.add(values.shape, 1), fill)
    padded[:-1, :-1] = values
    places = ({key: at for at, key in enumerate(side)} for side in sides)
    return padded[np.ix_(*([own.get(key, -1) for key in keys] for own in places))]


def _cross_tabulated(
    values: Floats, names: list[str], sheet: Sheet, absent: str | None
) -> Square | None:
    """Counts whose sides differ, as when one who never wins has no row, made square."""
    sides = names, list(sheet.numbers)
    rows, columns = map(_by_key, sides)
    every = rows | columns | rows
    lacking = [name for key, name in every.items() if key not in rows or key not in columns]
    if not lacking or 2 * len(lacking) >= len(every):
        return None
    who = listing(lacking)
    # pandas' crosstab and R's table sort both sides, and leave no row or column empty.
    sortings = (str, str.casefold, lambda name: (len(name), name))
    ordered = any(all(side == sorted(side, key=key) for side in sides) for key in sortings)
    filled = values.any(axis=0).all() and values.any(axis=1).all() and not (values % 1).any()
    if absent is None and not (ordered and filled):
        raise ask(
            f"In {sheet.name}, only the rows or only the columns have {who}. Check the spelling.",
            {Option("drop"): "for what is no object", Option("absent", "zero"): "if the rest is 0"},
        )
    fill = np.nan if absent == "missing" else 0.0
    sheet.notes.append(f"Only one side has {who}, so their other cells are {absent or 'zero'}.")
    return _aligned(values, (rows, columns), every, fill), list(every.values())


def _by_names(values: Floats, names: list[str], sheet: Sheet) -> Square | None:
    """Align columns with rows of the same name."""
    count, width = values.shape
    if not 2 <= count <= width + 1 or _is_flush_left(_core(values)):
        return None
    own, above = _by_key(names), _by_key(list(sheet.numbers))
    rows, columns = list(own), list(above)
    # R leaves out a triangle's empty row and column: rows B to E, columns A to D.
    shapes = (rows[:-1], rows[1:], rows), (columns[:-1], columns[1:], columns)
    overlap = any(len(a) > 1 and a == b for a in shapes[0] for b in shapes[1])
    if overlap and rows != columns and np.isnan(values).sum() >= (min(count, width) - 1) ** 2 / 2:
        own = (own | above if rows[0] not in above else above) | own
    elif not own.keys() <= above.keys():
        return None
    square = _aligned(values, (rows, columns), own)
    extra = [name for key, name in above.items() if key not in own]
    if extra:
        if not is_symmetric(square) or _off_diagonal(square).std() == 0:
            return None
        sheet.notes.append(f"Left out columns that name no row: {listing(extra)}.")
    return square, list(own.values())


def _by_numbers(given: Floats, rows: list[str], sheet: Sheet, kind: str | None) -> Square | None:
    """Take columns to be the rows in the same order, if the numbers look it."""
    named, values = sheet.names is not None, _restored_triangle(given, sheet, kind)
    if values is None:
        values = given
        if len(values) != values.shape[1]:
            return None
        if named and sheet.headed:
            _require_matching_names(values, rows, sheet)
        if not (kind or _looks_paired(values, labelled_apart=named and sheet.headed)):
            return None
    sides = [(rows, named), (list(sheet.numbers), sheet.headed)]
    fitting = [names for names, real in sides if real and len(names) == len(values)]
    if len(fitting) == 2:
        sheet.notes.append("The columns were taken to be the rows, in the same order.")
    if fitting:
        return values, fitting[0]
    first = int(rows[0] != "0")
    return None if named else (values, [str(place + first) for place in range(len(values))])


def _looks_paired(values: Floats, labelled_apart: bool) -> bool:
    if len(values) < 3:
        return False
    few_values = len(np.unique(values[:50][np.isfinite(values[:50])])) <= 2
    if is_symmetric(values):
        return not (few_values and (labelled_apart or len(values) < 5))
    others = _off_diagonal(values)
    if (values.diagonal() == 0).all() and len(others):
        # Among features, the diagonal would be zero about as often as the other cells are.
        by_chance = np.mean(others == 0) ** len(values)
        if (others > 0).mean() > 0.9 or (by_chance < 1e-3 and not labelled_apart):
            return True
    zero_half = not (np.triu(values, 1).any() and np.tril(values, -1).any())
    return zero_half and not few_values and not labelled_apart and len(values) > 3


def _require_matching_names(values: Floats, names: list[str], sheet: Sheet) -> None:
    """Refuse a square whose two sides mostly have the same names, but in another order."""
    rows, columns = _by_key(names), _by_key(list(sheet.numbers))
    only_rows = [name for key, name in rows.items() if key not in columns]
    only_columns = [name for key, name in columns.items() if key not in rows]
    in_order = all(
        row == column for row, column in zip(rows, columns, strict=True) if row in columns
    )
    if len(only_rows) < len(rows) / 2 and not (in_order and is_symmetric(values)):
        raise ask(
            f"The rows and columns of {sheet.name} mostly have the same names, but only rows have "
            f"{listing(only_rows)} and only columns have {listing(only_columns)}. Check the "
            "spelling.",
            {Option("kind", "features"): "if the columns are not the objects"},
        )


def _restored_triangle(values: Floats, sheet: Sheet, kind: str | None) -> Floats | None:
    """The square that a triangle, or a vector from `pdist`, is a part of."""
    if kind and min(values.shape) == 1 and (sheet.names is None or len(values) == 1):
        return from_condensed(values.ravel()) if objects_for(values.size) else None
    if abs(values.shape[0] - values.shape[1]) > 1:
        return None
    core = _core(values)
    size, lower = len(core), np.tri(len(core), dtype=bool)
    if core.shape != (size, size) or size < (2 if kind else 3):
        return None
    if _is_flush_left(core):
        core = np.array([np.roll(row, shift) for shift, row in enumerate(core)])
    if not any((~np.isnan(core) == half).all() for half in (lower, lower.T)):
        return None
    if max(values.shape) == size:
        if sheet.names is not None or sheet.headed:
            return core
        own = _has_own_diagonal(core)
        sheet.notes.append(f"The triangle was read as {'having' if own else 'lacking'} a diagonal.")
        if own:
            return core
    is_lower = np.isnan(core[0, -1])
    return np.pad(core, ((1, 0), (0, 1)) if is_lower else ((0, 1), (1, 0)), constant_values=np.nan)


def _core(values: Floats) -> Floats:
    seen = ~np.isnan(values)
    return values[np.ix_(seen.any(axis=1), seen.any(axis=0))]


def _is_flush_left(core: Floats) -> bool:
    """Whether this is an upper triangle whose rows were written without their leading blanks."""
    return len(core) > 2 and np.array_equal(~np.isnan(core), np.tri(len(core), dtype=bool)[::-1])


def _has_own_diagonal(triangle: Floats) -> bool:
    """The long edge is the diagonal if it is all zero or all the top value, or like variances."""
    edge = triangle.diagonal()
    bound = np.sqrt(np.abs(np.outer(edge, edge))) * (1 + 1e-9)
    variances = edge.max() > 1 and not (np.abs(triangle) > bound).any()
    return bool(variances or (np.ptp(edge) == 0 and edge[0] in (0, np.nanmax(triangle))))


def _off_diagonal(values: Floats) -> Floats:
    return values[~np.eye(len(values), dtype=bool) & np.isfinite(values)]
