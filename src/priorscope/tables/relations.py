"""Links or counts from each object to each other, however they are given."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from priorscope.arrays import Floats
from priorscope.errors import InputError, Option, choose
from priorscope.names import counted
from priorscope.tables import titles
from priorscope.tables.choices import Choices, ask, ask_absent
from priorscope.tables.codes import require_no_codes
from priorscope.tables.lists.outcomes import is_no_count, not_a_count
from priorscope.tables.networks import network_sheet
from priorscope.tables.objects import ObjectTable, objects_of, sheets_of
from priorscope.tables.sheet import Sheet
from priorscope.tables.typed import typed

MOST_OBJECTS = 1_000
MOST_EVENTS = 1_000_000_000

_KINDS = {"links": "links", "counts": "counts"}
_DIRECTIONS = {
    Option("directed", True): "if links run from the first name to the second",
    Option("undirected", True): "if they have no direction",
}


def as_relation(data: Any, *, kind: str | None = None) -> ObjectTable:
    """A checked table of links or counts, from a square, a list of pairs or a NetworkX graph."""
    if isinstance(data, str | PathLike):
        raise InputError(f"Read the file first: priorscope.read_relations({str(data)!r}).")
    kind = relation_kind(kind)
    if isinstance(data, ObjectTable):
        if data.directed is None:
            raise InputError("The table holds features, not links or counts between its objects.")
        known = kind or _KINDS.get(data.kind)
        return _checked(replace(data, values=data.directed), known, "the table", [*data.notes])
    choices = Choices(kind="counts")
    source = network_sheet(data, choices) if hasattr(data, "adjacency") else data
    try:
        sheets = [typed(sheet, choices) for sheet in sheets_of(source, Choices())]
        return relation_of(sheets, choices, kind=kind)
    except InputError as error:
        remark = [" These are options of read_relations."] if error.options else []
        raise InputError(*error.args, *remark) from None


def relation_kind(kind: str | None) -> str | None:
    return None if kind is None else choose(Option("kind"), kind, _KINDS)


def relation_of(
    sheets: Sequence[Sheet],
    choices: Choices,
    *,
    kind: str | None = None,
    directed: bool | None = None,
    reverse: bool = False,
) -> ObjectTable:
    """The relation in a typed sheet. `directed` is the user's word, if they gave it."""
    if len(sheets) > 1:
        raise InputError(f"There are {len(sheets)} matrices, and a relation is one. Sum them.")
    [sheet] = sheets
    table = objects_of(sheets, replace(choices, roles={}) if sheet.is_network else choices)
    roles, notes = table.choices.roles if table.choices else {}, [*table.notes[1:]]
    values = table.values
    if not roles:
        ticked = any(own.kind == "tick" for own in sheet.types.values())
        values = _with_blanks_read(values, "zero" if ticked else choices.absent, directed, notes)
    table = _checked(
        replace(table, values=values), kind or _KINDS.get(sheet.kind or ""), sheet.name, notes
    )
    values, notes = table.values, [*table.notes]
    if not roles and not sheet.is_network:
        require_no_codes(values.reshape(-1, 1), [sheet.name], choices, alike=False)
    if directed is None and roles and not _has_direction(values, roles, choices):
        doubt = f"No pair in {sheet.name} stands both ways, so its order may mean nothing."
        raise ask(doubt, _DIRECTIONS)
    if directed is False and not np.array_equal(values, values.T, equal_nan=True):
        notes.append("Each pair's two directions were pooled, as asked.")
        summed = np.where(np.isnan(values * values.T), np.fmax(values, values.T), values + values.T)
        values = np.fmax(values, values.T) if table.kind == "links" else summed
    values = np.array(values.T if reverse else values, order="C")
    size, missing = len(values), int(np.isnan(values).sum()) - len(values)
    total = counted(int(np.nansum(values)), "link" if table.kind == "links" else "event")
    read = f"Read {sheet.name}: {total} among {size:,} objects, {counted(missing, 'missing cell')}."
    return replace(table, values=values, directed=values, notes=(read, *notes))


def _has_direction(values: Floats, roles: dict[str, Any], choices: Choices) -> bool:
    """Whether the titles or the links themselves show that the order of a pair is meant."""
    ends, linked = roles["objects"], values > 0 if choices.absent == "missing" else values != 0
    np.fill_diagonal(linked, False)
    stated = roles.keys() & {"choice", "direction"} or len(roles.get("value", ())) == 2
    if stated or titles.titled_ends(ends, titles.DIRECTED) or (linked & linked.T).any():
        return True
    # igraph titles an undirected list "from" and "to", but writes it without a cycle.
    has_cycle = connected_components(linked, connection="strong")[0] < len(values)
    return bool(has_cycle and titles.titled_ends(ends, titles.FROM_TO))


def _with_blanks_read(
    values: Floats, absent: str | None, directed: bool | None, notes: list[str]
) -> Floats:
    """Blank cells are missing, unless the user or the other cells show that they are not."""
    others = ~np.eye(len(values), dtype=bool)
    blank, lower = np.isnan(values) & others, np.tri(len(values), k=-1, dtype=bool)
    given = values[others & ~blank]
    if absent or not blank.any():
        return np.where(blank, 0.0, values) if absent == "zero" else values
    halves = [half for half in (lower, lower.T) if blank[half].all()]
    if halves and not blank[halves[0].T].any() and not directed:
        notes.append("Only a triangle is given, so links were read as having no direction.")
        return np.where(blank, values.T, values)
    if halves and directed is None:
        raise ask("Only one triangle of the square has values.", _DIRECTIONS)
    if (given == 1).all() or (halves and given.all()):
        notes.append("Blank cells were read as 0.")
        return np.where(blank, 0.0, values)
    if given.all() and blank[others].mean() > 0.1:
        blanks = counted(int(blank.sum()), "blank cell")
        raise ask_absent(f"The square has {blanks}, and no cell is 0.")
    return values


def _checked(table: ObjectTable, kind: str | None, name: str, notes: list[str]) -> ObjectTable:
    """Blank the diagonal, refuse what is no count, and settle the kind."""
    values, objects = np.array(table.values, order="C"), table.objects
    if len(objects) > MOST_OBJECTS:
        raise InputError(
            f"There are {len(objects):,} objects in {name}, and the limit for relations is "
            f"{MOST_OBJECTS:,}. Save a part of it."
        )
    if len(objects) < 3:
        raise InputError(f"Finding structure takes three objects, and {name} has {len(objects)}.")
    if np.nan_to_num(values.diagonal()).any():
        notes.append("The diagonal was ignored: an object's link to itself is no data.")
    np.fill_diagonal(values, np.nan)
    for row, column in np.argwhere(is_no_count(values))[:1]:
        place = f"The cell from {objects[row]!r} to {objects[column]!r} in {name}"
        raise not_a_count(values[row, column], place)
    if not np.nansum(values):
        raise InputError(f"There are no links in {name}: every cell off the diagonal is 0.")
    kind = kind or ("links" if np.nanmax(values) == 1 else "counts")
    if kind == "links" and np.nanmax(values) > 1:
        notes.append("Every count above 0 was read as one link.")
        values = np.minimum(values, 1)
    if np.nansum(values) > MOST_EVENTS:
        raise ask(
            f"The counts in {name} sum to {np.nansum(values):,.0f}, and the limit is "
            f"{MOST_EVENTS:,}. Each must count separate events, not an amount such as money.",
            {Option("weight", "none"): "to count each row of a list once"},
        )
    return replace(table, values=values, directed=values, kind=kind, notes=tuple(notes))
