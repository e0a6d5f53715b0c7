"""A labelled table whose rows are objects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.names import counted, listing, locate, matches, split_lists
from priorscope.tables import raters as rating
from priorscope.tables.arranging import Arranged, arrange
from priorscope.tables.choices import Choices
from priorscope.tables.kinds import kind_of
from priorscope.tables.matrix import mirrored
from priorscope.tables.oddities import dominance_notes, missing_code_notes
from priorscope.tables.sheet import Sheet, as_array, as_pandas, as_sheet

_DIRECTED = ("counts", "links")
_PLURALS = {"similarity": "similarities", "distance": "distances"} | {k: k for k in _DIRECTED}


@dataclass(frozen=True, kw_only=True, eq=False)
class ObjectTable:
    """Objects by features, or objects by objects, with NaN for a missing cell.

    `kind` is "features", "similarity", "distance", or the directed "counts" or "links". Names are
    distinct. `notes` say what was read and left out. `text` holds columns of words, such as a
    category, with one entry per object. If `values` is a mean over raters, `raters` has each one's
    own matrix by name. Between objects, `directed` has each pair only in the order that was given,
    from row to column, whereas similarities and distances in `values` are copied to the other.
    """

    values: Floats
    objects: tuple[str, ...]
    features: tuple[str, ...]
    kind: str = "features"
    notes: tuple[str, ...] = ()
    text: dict[str, tuple[str, ...]] | None = None
    raters: dict[str, Floats] | None = None
    directed: Floats | None = None

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, index=list(self.objects), columns=list(self.features))

    def take(self, rows: Any, columns: Any = None) -> "ObjectTable":
        """Only the objects, and perhaps the features, at these positions."""
        if self.kind != "features":
            columns = rows
        columns = range(len(self.features)) if columns is None else columns
        cells = np.ix_(rows, columns)
        return replace(
            self,
            values=self.values[cells],
            objects=tuple(self.objects[row] for row in rows),
            features=tuple(self.features[column] for column in columns),
            text=self.text and {k: tuple(v[row] for row in rows) for k, v in self.text.items()},
            raters=self.raters and {name: own[cells] for name, own in self.raters.items()},
            directed=None if self.directed is None else self.directed[cells],
        )

    def __repr__(self) -> str:
        return f"<ObjectTable of {_described(self)}>"

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return notes + self.to_frame().to_html(max_rows=12, max_cols=12)


def as_objects(data: Any, *, kind: str | None = None) -> ObjectTable:
    """An `ObjectTable` from a table, DataFrame or array, cleaned by the same rules as a file.

    Directed counts or links are refused unless `kind` asks for them.
    """
    choices = Choices(kind=kind)
    if isinstance(data, str | PathLike):
        raise InputError(f"Read the file first: priorscope.read_objects({str(data)!r}).")
    ready = isinstance(data, ObjectTable) and choices.kind in (None, data.kind)
    table = data if ready else objects_of(sheets_of(data, choices), choices)
    if isinstance(data, ObjectTable) and not ready and table.objects == data.objects:
        table = replace(table, text=data.text)
    if table.kind in _DIRECTED and choices.kind is None:
        raise InputError(
            f"The table holds {table.kind} between objects, which have a direction, and this model "
            "takes features, similarities or distances. To average each pair's two directions, "
            "use --kind similarity if more means closer, or --kind distance if it doesn't."
        )
    return table


def sheets_of(data: Any, choices: Choices) -> list[Sheet]:
    """A DataFrame or an array as a sheet, or a stack as one for each rater."""
    if isinstance(data, ObjectTable):
        if data.raters and (choices.kind or data.kind) != "features":
            frames = {n: replace(data, values=v).to_frame() for n, v in data.raters.items()}
            return [as_sheet(frame, name) for name, frame in frames.items()]
        given = data.directed if choices.kind in _DIRECTED else None
        data = (data if given is None else replace(data, values=given)).to_frame()
    data = as_pandas(data)
    if isinstance(data, pd.DataFrame | pd.Series | dict):
        return [as_sheet(data)]
    if isinstance(data, list | tuple) and data and all(isinstance(d, pd.DataFrame) for d in data):
        stack = data
    else:
        data = as_array(data, "the array")
        stack = rating.unstacked(data, "The array", paired=choices.kind not in (None, "features"))
    if stack is None:
        return [as_sheet(data)]
    return [as_sheet(own, f"rater {number}") for number, own in enumerate(stack, 1)]


def objects_of(
    sheets: Sequence[Sheet], choices: Choices, name: str = "the stack", notes: Sequence[str] = ()
) -> ObjectTable:
    """The table in one sheet, or the mean of several raters' sheets, which `name` is for."""
    notes = [*notes]
    if len(sheets) > 1:
        found = matches(choices.drop, [sheet.name for sheet in sheets])
        if gone := set().union(*found):
            notes.append(f"Left out, as asked: {listing(sheets[at].name for at in sorted(gone))}.")
        rest = [typed for typed, places in zip(choices.drop, found, strict=True) if not places]
        kept = [sheet for at, sheet in enumerate(sheets) if at not in gone]
        parts = [arrange(sheet, replace(choices, drop=rest)) for sheet in kept]
    else:
        parts, name = [arrange(sheet, choices) for sheet in sheets], sheets[0].name
    if not parts:
        raise InputError(f"No rater of {name} is left to read.")
    table = _combined(parts, choices.kind, notes)
    drop = [typed for typed in parts[0].drop if all(typed in part.drop for part in parts)]
    table = _without_empty(_as_asked(table, drop, choices.objects, notes), name, notes)
    table = _checked(table, choices.standardize, name, notes)
    return replace(table, notes=(f"Read {name}: {_described(table)}.", *dict.fromkeys(notes)))


def _combined(parts: list[Arranged], kind: str | None, notes: list[str]) -> ObjectTable:
    """Average the raters, and settle the kind."""
    first, sheets = parts[0], [part.sheet for part in parts]
    if len({part.paired for part in parts}) > 1:
        square, other = (next(p.sheet for p in parts if p.paired == is_so) for is_so in (1, 0))
        rating.refuse(f"{square.name} compares objects with each other and {other.name} doesn't")
    values, (rows, columns), raters = first.frame.to_numpy(), first.frame.axes, first.raters
    directed = values
    if len(parts) > 1:
        stack, rows, columns = rating.aligned([part.frame for part in parts], sheets)
        directed = rating.mean_of(stack)
        if first.paired and (kind or first.sheet.kind) not in _DIRECTED:
            # A triangle is only a triangle in its rater's own order.
            own = [pd.DataFrame(mirrored(p.frame.to_numpy()), *p.frame.axes) for p in parts]
            stack = rating.aligned(own, sheets)[0]
        values, raters = (
            rating.mean_of(stack),
            dict(zip((s.name for s in sheets), stack, strict=True)),
        )
        notes += rating.rater_notes(stack, rows, sheets)
    else:
        notes += first.sheet.notes
    if first.paired and not kind:
        kind, reason = kind_of(mirrored(values), first.sheet)
        notes.append(f"Taken as {_PLURALS[kind]} because {reason}; --kind says otherwise.")
    if kind in _DIRECTED:
        values = directed
    elif first.paired:
        values, raters = mirrored(values), {name: mirrored(own) for name, own in raters.items()}
        if not np.array_equal(values, directed, equal_nan=True):
            notes.append("Pairs given on one side of the diagonal were copied to the other.")
    text = pd.concat([part.text for part in parts]).replace("", None).groupby(level=0).first()
    return ObjectTable(
        values=values,
        objects=tuple(rows),
        features=tuple(columns),
        kind=kind or "features",
        text={c: tuple(text[c].reindex(rows).fillna("")) for c in text} or None,
        raters=raters or None,
        directed=directed if first.paired else None,
    )


def _as_asked(
    table: ObjectTable, drop: list[str], objects: Sequence[str], notes: list[str]
) -> ObjectTable:
    """Apply what is left of --drop, and --objects."""
    if drop:
        known = list(dict.fromkeys([*table.features, *table.objects]))
        gone = [known[place] for place in locate(drop, known, "column or row in --drop")]
        notes.append(f"Left out, as asked: {listing(gone)}.")
        sides = (table.objects, table.features)
        table = table.take(*(np.flatnonzero(~np.isin(side, gone)) for side in sides))
    if objects:
        kept = list(dict.fromkeys(locate(split_lists(objects, table.objects), table.objects)))
        notes.append(f"Kept {len(kept):,} of {counted(len(table.objects), 'object')}, as asked.")
        table = table.take(kept)
    return table


def _without_empty(table: ObjectTable, name: str, notes: list[str]) -> ObjectTable:
    seen, paired = ~np.isnan(table.values), table.kind != "features"
    if paired:
        seen = (seen | seen.T) & ~np.eye(len(seen), dtype=bool)
    if not seen.any():
        raise InputError(f"There are no {'pairs with a value' if paired else 'numbers'} in {name}.")
    rows, columns = seen.any(axis=1), seen.any(axis=0)
    for side, used in (("objects", rows), ("features", columns | paired)):
        if not used.all():
            empty = listing(np.array(getattr(table, side))[~used])
            notes.append(f"Left out {side} with no data: {empty}.")
    whole = rows.all() and columns.all()
    return table if whole else table.take(np.flatnonzero(rows), np.flatnonzero(columns))


def _checked(table: ObjectTable, standardize: bool, name: str, notes: list[str]) -> ObjectTable:
    """Point out odd numbers, and standardise if asked."""
    values = np.array(table.values, order="C")
    if table.kind != "features":
        if standardize:
            raise InputError(
                f"--standardize is for features, and {name} holds {_PLURALS[table.kind]}."
            )
        notes += missing_code_notes(values.reshape(-1, 1), [name], alike=True)
        return replace(table, values=values)
    if np.nanmin(values) == 1 == np.nanmax(values) and np.isnan(values).any():
        notes.append("Every value is 1, so blank cells were read as 0.")
        values = np.nan_to_num(values)
    notes += missing_code_notes(values, table.features, alike=True)
    if standardize:
        constant = np.nanmin(values, axis=0) == np.nanmax(values, axis=0)
        values /= np.where(constant, np.inf, np.nanmax(np.abs(values), axis=0))
        values -= np.nanmean(values, axis=0)
        values /= np.where(constant, 1, np.nanstd(values, axis=0))
        notes.append("Each feature was given mean 0 and variance 1.")
    else:
        notes += dominance_notes(values, table.objects, table.features)
    return replace(table, values=values)


def _described(table: ObjectTable) -> str:
    objects, gaps = counted(len(table.values), "object"), np.isnan(table.values)
    if table.kind == "features":
        missing = counted(int(gaps.sum()), "missing cell")
        return f"{objects}, {counted(gaps.shape[1], 'feature')}, {missing}"
    missing = counted(int(np.triu(gaps & gaps.T, 1).sum()), "missing pair")
    return f"{_PLURALS[table.kind]} between {objects}, {missing}"
