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
from priorscope.names import counted, listing, locate, split_lists
from priorscope.tables.arranging import Arranged, arrange
from priorscope.tables.choices import DIRECTED, USE_RELATIONS, Choices
from priorscope.tables.confusions import could_be_confusions, require_confusions, similarities
from priorscope.tables.kinds import kind_of
from priorscope.tables.matrix import as_square, mirrored, unstacked
from priorscope.tables.naming import to_drop
from priorscope.tables.oddities import dominance_notes, missing_code_notes, without_infinities
from priorscope.tables.raters import averaged
from priorscope.tables.sheet import Sheet, as_array, as_pandas, as_sheet

_PLURALS = {"similarity": "similarities", "distance": "distances"} | {k: k for k in DIRECTED}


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

    Directed counts or links are refused unless `kind` asks for them. Confusions are turned into
    similarities.
    """
    choices = Choices(kind=kind)
    if isinstance(data, str | PathLike):
        raise InputError(f"Read the file first: priorscope.read_objects({str(data)!r}).")
    if isinstance(data, ObjectTable) and choices.kind in (None, data.kind):
        table = data
    elif type(data) is np.ndarray and _is_matrix(data, choices.kind):
        table = _of_matrix(data, choices)
    else:
        table = objects_of(sheets_of(data, choices), choices)
        if isinstance(data, ObjectTable) and table.objects == data.objects:
            table = replace(table, text=data.text)
    if table.kind in DIRECTED and choices.kind is None:
        raise InputError(
            f"The table holds {table.kind} between objects, which have a direction, and this model "
            f"takes features, similarities or distances. {USE_RELATIONS} To average each pair's "
            "two directions, use --kind similarity if more means closer, or --kind distance if it "
            "doesn't. For responses to stimuli, with the right answers on the diagonal, use --kind "
            "confusion."
        )
    return table


def sheets_of(data: Any, choices: Choices) -> list[Sheet]:
    """A DataFrame or an array as a sheet, or a stack as one for each rater."""
    if isinstance(data, ObjectTable):
        kind = choices.kind or data.kind
        if kind in DIRECTED and data.directed is not None and data.kind not in DIRECTED:
            data = replace(data, values=data.directed, raters=None)
        if data.raters and kind != "features":
            frames = {n: replace(data, values=v).to_frame() for n, v in data.raters.items()}
            return [as_sheet(frame, name) for name, frame in frames.items()]
        data = data.to_frame()
    data = as_pandas(data)
    if isinstance(data, pd.DataFrame | pd.Series | dict):
        return [as_sheet(data)]
    if isinstance(data, list | tuple) and data and all(isinstance(d, pd.DataFrame) for d in data):
        stack = data
    else:
        data = as_array(data, "the array")
        stack = unstacked(data, "The array", paired=choices.kind not in (None, "features"))
    if stack is None:
        return [as_sheet(data)]
    return [as_sheet(own, f"rater {number}") for number, own in enumerate(stack, 1)]


def objects_of(
    sheets: Sequence[Sheet], choices: Choices, name: str = "the stack", notes: Sequence[str] = ()
) -> ObjectTable:
    """The table in one sheet, or the mean of several raters' sheets, which `name` is for."""
    notes = [*notes]
    if len(sheets) == 1:
        return _validated(arrange(sheets[0], choices), choices, sheets[0].name, notes)
    gone, rest = to_drop(choices.drop, [sheet.name for sheet in sheets], notes)
    own = replace(choices, drop=rest)
    raters = [arrange(sheet, own) for at, sheet in enumerate(sheets) if at not in gone]
    if not raters:
        raise InputError(f"No rater of {name} is left to read.")
    mean = averaged(raters, choices.kind) if len(raters) > 1 else raters[0]
    return _validated(mean, choices, name, notes)


def _is_matrix(array: Any, kind: str | None) -> bool:
    """Whether an array holds numbers, and can't be a list of pairs or a stack of raters."""
    if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
        return False
    return kind in (None, "features") or len(array) == array.shape[1] > 3


def _of_matrix(array: Any, choices: Choices) -> ObjectTable:
    """A matrix of numbers has no header, names or types to find."""
    name, notes = "the array", list[str]()
    values = without_infinities(np.asarray(as_array(array, name), np.float64), notes)
    rows, columns = (pd.Index(list(map(str, range(size))), object) for size in values.shape)
    frame = pd.DataFrame(values, rows, columns, copy=False)
    sheet = Sheet(name=name, frame=frame, numbers=frame, notes=notes, headed=False)
    square = as_square(frame, sheet, choices.kind)
    paired = square is not None
    arranged = Arranged(frame=square if paired else frame, sheet=sheet, paired=paired)
    return _validated(arranged, choices, name, [])


def _validated(arranged: Arranged, choices: Choices, name: str, notes: list[str]) -> ObjectTable:
    notes += arranged.sheet.notes
    table = _as_table(arranged, choices.kind, notes)
    table = _as_asked(table, arranged.drop, choices.objects, notes)
    if table.kind == "confusion":
        table = _from_confusions(table, name, notes)
    table = _checked(_without_empty(table, name, notes), choices.standardize, name, notes)
    return replace(table, notes=(f"Read {name}: {_described(table)}.", *dict.fromkeys(notes)))


def _as_table(arranged: Arranged, kind: str | None, notes: list[str]) -> ObjectTable:
    """Settle the kind, and complete a triangle of similarities or distances."""
    values, (rows, columns) = arranged.frame.to_numpy(), arranged.frame.axes
    directed = values if arranged.directed is None else arranged.directed
    raters, text = arranged.raters, {} if arranged.text is None else arranged.text
    if guessed := arranged.paired and not kind:
        kind, reason = kind_of(values, arranged.sheet)
        notes.append(f"Taken as {_PLURALS[kind]} because {reason}; --kind says otherwise.")
        if kind == "similarity" and could_be_confusions(values):
            notes.append("If these count the responses to each stimulus, use --kind confusion.")
    if kind in DIRECTED:
        values = directed
    elif arranged.paired:
        values, raters = mirrored(values), {name: mirrored(own) for name, own in raters.items()}
        if not np.array_equal(values, directed, equal_nan=True):
            notes.append("Pairs given on one side of the diagonal were copied to the other.")
            # One triangle of zeros is also what a perfect pecking order looks like.
            if guessed and (directed % 1 == 0).all():
                notes.append(USE_RELATIONS)
    return ObjectTable(
        values=values,
        objects=tuple(rows.tolist()),
        features=tuple(columns.tolist()),
        kind=kind or "features",
        text={c: tuple(text[c].reindex(rows).fillna("")) for c in text} or None,
        raters=raters or None,
        directed=directed if arranged.paired else None,
    )


def _as_asked(
    table: ObjectTable, drop: Sequence[str], objects: Sequence[str], notes: list[str]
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


def _from_confusions(table: ObjectTable, name: str, notes: list[str]) -> ObjectTable:
    """The similarities of all the trials together, and of each rater's own."""
    pooled = np.nansum([*table.raters.values()], axis=0) if table.raters else table.values
    require_confusions(pooled, table.objects, name)
    raters = table.raters and {who: similarities(own, []) for who, own in table.raters.items()}
    return replace(table, values=similarities(pooled, notes), kind="similarity", raters=raters)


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
    objects, absent = counted(len(table.values), "object"), np.isnan(table.values)
    if table.kind == "features":
        missing = counted(int(absent.sum()), "missing cell")
        return f"{objects}, {counted(absent.shape[1], 'feature')}, {missing}"
    missing = counted(int(np.triu(absent & absent.T, 1).sum()), "missing pair")
    return f"{_PLURALS[table.kind]} between {objects}, {missing}"
