"""The table among a file's named arrays, with the names that were saved beside it."""

import math
from typing import Any

import numpy as np

from priorscope.errors import InputError, Option
from priorscope.io.layout import find_layout, rows_of
from priorscope.names import distinct, fold, listing, locate, tidy
from priorscope.tables.cells import written
from priorscope.tables.choices import Choices, ask
from priorscope.tables.sheet import Sheet, as_array, as_sheet, numbered_apart
from priorscope.tables.squares import from_condensed, unstacked

# Arrays by name, with a struct's fields as "struct.field"; None for one that can't be read.
Arrays = dict[str, Any]

_DATA = ("data", "x", "rdm", "rdms", "dissimilarities")
_NAMES_OR_CLASSES = ("stimuli", "conditions", "conds", "labels")
_ROW_NAMES = ("names", "objects", "objectnames", "rownames", "rows", "items", "index")
_COLUMN_NAMES = ("features", "featurenames", "columns", "colnames", "columnnames", "variables")
_RATER_NAMES = ("raters", "subjects", "subj", "participants", "name")
# What Kemp and Tenenbaum's files give as the `type` of a relation.
_RELATIONS = {"relfreq": "counts", "relbin": "links"}
_UNREADABLE = (
    "is stored as Python or MATLAB objects, which are not read. Save numbers with .astype(float), "
    "and names with .astype(str) or MATLAB's cellstr"
)


def sheets_among(arrays: Arrays, name: str, choices: Choices, sparse: bool = False) -> list[Sheet]:
    """One sheet, or one for each rater if the table is a stack of matrices."""
    key = _choose(arrays, name, choices.sheet_among(list(arrays)))
    if sparse and hasattr(arrays[key], "toarray") and len(arrays) == 1:
        return [Sheet(name=name, cells={}, lines=np.arange(0), sparse=arrays[key])]
    array = as_array(arrays[key], name)
    if array.dtype.kind in "OUS" and array.ndim == 2:
        return [find_layout(rows_of(array.tolist()), name, choices, []).sheet()]
    others = {other: value for other, value in arrays.items() if other != key}
    notes = [
        f"Left out {other!r}, which {_UNREADABLE}." for other in others if others[other] is None
    ]
    vectors = {
        other: [tidy(written(item)) for item in value.ravel().tolist()]
        for other, value in others.items()
        if isinstance(value, np.ndarray) and (np.squeeze(value).ndim < 2 or _role(other) == "name")
        # The RSA toolbox numbers its conditions and its raters beside their names.
        if not other.endswith("_descriptors.index")
    }
    relation = vectors.get(_find(vectors, ("type",)), [""])[:1]
    is_rdm = _role(key).startswith(("rdm", "dissim"))
    kind = "distance" if is_rdm else _RELATIONS.get("".join(relation))
    vectors = {other: words for other, words in vectors.items() if len(words) > 1}
    count = len(vectors.get(_find(vectors, _ROW_NAMES + _NAMES_OR_CLASSES), ()))
    pairs = math.comb(count, 2)
    paired = (choices.kind or kind) not in (None, "features", "sorts", "triplets")
    if paired and count and array.ndim < 3 and count not in array.shape and pairs in array.shape:
        # The names settle which way round the condensed vectors are.
        array = from_condensed(array if array.shape[-1] == pairs else array.T)
    stack = unstacked(array, f"{key!r} in {name}", paired=paired and not count)
    if stack is None or len(stack) == 1:
        named = {name: array if stack is None else stack[0]}
    else:
        raters = vectors.pop(_find(vectors, _RATER_NAMES), [])
        numbered = [f"rater {number}" for number in range(1, len(stack) + 1)]
        named = dict(
            zip(distinct(raters) if len(raters) == len(stack) else numbered, stack, strict=True)
        )
    sheets = [_labelled(matrix, {**vectors}, own, key) for own, matrix in named.items()]
    for sheet in sheets:
        square = abs(sheet.height - len(sheet.columns)) < 2 or len(sheet.columns) == 1
        sheet.kind, sheet.notes = kind if square else None, [*notes, *sheet.notes]
    return sheets


def _choose(arrays: Arrays, name: str, wanted: str | None) -> str:
    if wanted is not None:
        keys = [list(arrays)[locate([wanted], list(arrays), "array")[0]]]
    else:
        usable = {key: value for key, value in arrays.items() if value is not None}
        sides = {key: sum(size > 1 for size in value.shape) for key, value in usable.items()}
        tables = [key for key, value in usable.items() if sides[key] > 1 or value.dtype.names]
        vectors = [
            key for key, value in usable.items() if sides[key] and value.dtype.kind in "biuf"
        ]
        unreadable = [key for key in arrays if key not in usable]
        keys = [*filter(None, [_find(arrays, _DATA)])] or tables or vectors or unreadable[:1]
    if len(keys) > 1:
        raise ask(
            f"{name} holds several arrays: {listing(keys, 12)}.", {Option("sheet"): "to choose"}
        )
    if not keys:
        raise InputError(f"{name} holds no array of numbers.")
    if arrays[keys[0]] is None:
        raise InputError(f"The array {keys[0]!r} in {name} {_UNREADABLE}.")
    return keys[0]


def _role(key: str) -> str:
    return fold(key.rpartition(".")[2])


def _find(arrays: Arrays, roles: tuple[str, ...]) -> str:
    return next((key for role in roles for key in arrays if _role(key) == role), "")


def _labelled(array: Any, vectors: dict[str, list[str]], name: str, key: str) -> Sheet:
    """Give a matrix the names saved beside it. Other vectors of its length become its labels."""
    sheet = as_sheet(array.T if array.ndim == 2 and len(array) == 1 else array, name, first=1)
    count, width, sheet.title = sheet.height, len(sheet.cells), key
    titles = sheet.columns if sheet.headed else [f"f{column}" for column in range(1, width + 1)]
    rows, columns = _find(vectors, _ROW_NAMES + _NAMES_OR_CLASSES), _find(vectors, _COLUMN_NAMES)
    if _role(rows) in _NAMES_OR_CLASSES:
        rows = rows if len(set(vectors[rows])) == len(vectors[rows]) in (count, width) else ""
    if rows and len(vectors[rows]) == width != count:
        sheet.notes.append(f"{rows!r} has a name for each column, so the columns are the objects.")
        rows, columns, sheet.objects_in_columns = columns, rows, True
    for side, size in ((rows, count), (columns, width)):
        if side and len(vectors[side]) != size:
            raise InputError(
                f"{side!r} in {name} has {len(vectors[side]):,} names, but {key!r} has "
                f"{count:,} rows and {width:,} columns."
            )
    if rows:
        sheet.name_rows(vectors.pop(rows), key)
    if columns:
        titles, sheet.headed = numbered_apart(vectors.pop(columns), sheet.notes), True
    sheet.cells = dict(zip(titles, sheet.cells.values(), strict=True))
    beside = [k for k, words in vectors.items() if len(words) == count and k not in sheet.cells]
    sheet.cells |= {label: np.array(vectors[label], object) for label in beside}
    sheet.labels = sheet.saved_beside = beside
    return sheet
