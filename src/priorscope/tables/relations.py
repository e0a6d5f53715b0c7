"""Links or counts from each object to each other, however they are given."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError, choose
from priorscope.names import counted
from priorscope.tables.choices import Choices
from priorscope.tables.columns import require_numbers, type_columns
from priorscope.tables.edge_lists import is_no_count, not_a_count, of_edges, require_few_objects
from priorscope.tables.link_columns import end_columns
from priorscope.tables.naming import set_aside
from priorscope.tables.networks import network_sheet
from priorscope.tables.objects import ObjectTable, objects_of, sheets_of
from priorscope.tables.sheet import Sheet, as_sheet
from priorscope.tables.sociomatrix import of_square

MOST_EVENTS = 1_000_000_000

_KINDS = {"links": "links", "counts": "counts"}
_ABSENT = {"zero": 0.0, "missing": np.nan}


def as_relation(data: Any, *, kind: str | None = None) -> ObjectTable:
    """A checked table of links or counts, from a square, a list of pairs or a NetworkX graph."""
    if isinstance(data, str | PathLike):
        raise InputError(f"Read the file first: priorscope.read_relations({str(data)!r}).")
    choices = relation_choices(kind=kind)
    if not isinstance(data, ObjectTable):
        return relation_of(relation_sheets(data), choices)
    if data.directed is None:
        raise InputError("The table holds features, and not links or counts between its objects.")
    known = choices.kind or _KINDS.get(data.kind)
    return _checked(replace(data, values=data.directed), known, "the table", [*data.notes])


def relation_choices(*, kind: str | None, **others: Any) -> Choices:
    return Choices(kind=None if kind is None else choose("--kind", kind, _KINDS), **others)


def relation_sheets(data: Any) -> list[Sheet]:
    """A NetworkX graph as its square, or any table."""
    return [network_sheet(data)] if hasattr(data, "adjacency") else sheets_of(data, Choices())


def relation_of(
    sheets: Sequence[Sheet],
    choices: Choices,
    *,
    weight: str | None = None,
    absent: str | None = None,
    undirected: bool = False,
) -> ObjectTable:
    """The relation in a sheet. `absent` is what a blank cell or an unlisted pair means."""
    if len(sheets) > 1:
        raise InputError(f"There are {len(sheets)} matrices, and a relation is one. Sum them.")
    meaning = None if absent is None else choose("--absent", absent, _ABSENT)
    sheet, typed = sheets[0], sheets[0].copy()
    drop = set_aside(typed, choices)
    type_columns(typed, choices)
    if ends := end_columns(typed):
        square = of_edges(typed, ends, weight, meaning or 0.0)
        require_numbers(typed, choices)
        sheet = as_sheet(square, sheet.name)
        sheet.notes = typed.notes
        table = objects_of([sheet], Choices(kind="counts", objects=choices.objects, drop=drop))
    elif weight is not None:
        raise InputError(f"--weight is for a list of links, and {sheet.name} is not one.")
    else:
        table = of_square(sheet, replace(choices, kind="counts", transpose=False), meaning)
    values, notes = table.values.T if choices.transpose else table.values, [*table.notes[1:]]
    if not ends:
        ticked = any(own.kind == "tick" for own in typed.types.values())
        values = _with_blanks_read(values, 0.0 if ticked else meaning, notes)
    if undirected:
        values = _undirected(values, notes)
    elif ends and not (np.triu(values, 1) * values.T > 0).any():
        notes.append("No pair is linked both ways. If links have no direction, use --undirected.")
    kind = choices.kind or _KINDS.get(sheet.kind or "")
    table = _checked(replace(table, values=values), kind, sheet.name, notes)
    size, missing = len(values), int(np.isnan(table.values).sum()) - len(values)
    total = counted(int(np.nansum(table.values)), "link" if table.kind == "links" else "event")
    read = f"Read {sheet.name}: {total} among {size:,} objects, {counted(missing, 'missing cell')}."
    return replace(table, notes=(read, *table.notes))


def _with_blanks_read(values: Floats, meaning: float | None, notes: list[str]) -> Floats:
    """Blank cells are missing, unless the user or the other cells show that they are not."""
    others = ~np.eye(len(values), dtype=bool)
    blank, lower = np.isnan(values) & others, np.tri(len(values), k=-1, dtype=bool)
    if meaning is not None or not blank.any():
        return np.where(blank, meaning or 0.0, values)
    given = values[others & ~blank]
    if (given == 1).all():
        notes.append("Every value is 1, so blank cells were read as 0.")
        return np.where(blank, 0.0, values)
    if blank[lower].all() or blank[lower.T].all():
        notes.append(
            "Only a triangle is given, so links were read as having no direction. If the blank "
            "cells mean 0, use --absent zero."
        )
        return np.where(blank, values.T, values)
    if given.all():
        notes.append("Warning: no cell is 0. If the blank cells mean 0, use --absent zero.")
    return values


def _undirected(values: Floats, notes: list[str]) -> Floats:
    if np.array_equal(values, values.T, equal_nan=True):
        return values
    notes.append("Each pair's two directions were pooled, as asked.")
    if np.nanmax(values) <= 1:
        return np.fmax(values, values.T)
    return np.where(np.isnan(values * values.T), np.fmax(values, values.T), values + values.T)


def _checked(table: ObjectTable, kind: str | None, name: str, notes: list[str]) -> ObjectTable:
    """Blank the diagonal, refuse what is no count, and settle the kind."""
    values, objects = np.array(table.values, order="C"), table.objects
    require_few_objects(len(objects), name)
    if len(objects) < 3:
        raise InputError(f"Finding structure takes three objects, and {name} has {len(objects)}.")
    if np.nan_to_num(values.diagonal()).any():
        notes.append("The diagonal was ignored: an object's link to itself is no data.")
    np.fill_diagonal(values, np.nan)
    if (odd := np.argwhere(is_no_count(values))).size:
        row, column = odd[0]
        place = f"The cell from {objects[row]!r} to {objects[column]!r} in {name}"
        raise not_a_count(values[row, column], place, "For similarities or distances, use `forms`.")
    if not np.nansum(values):
        raise InputError(f"There are no links in {name}: every cell off the diagonal is 0.")
    kind = kind or ("links" if np.nanmax(values) == 1 else "counts")
    if kind == "links" and np.nanmax(values) > 1:
        notes.append("Every count above 0 was read as one link.")
        values = np.minimum(values, 1)
    if np.nansum(values) > MOST_EVENTS:
        raise InputError(
            f"The counts in {name} sum to {np.nansum(values):,.0f}, and the limit is "
            f"{MOST_EVENTS:,}. Each must count separate events, and not an amount such as money "
            "or a time. To count each row of a list once, use --weight none."
        )
    return replace(table, values=values, directed=values, kind=kind, notes=tuple(notes))
