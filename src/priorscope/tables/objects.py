"""A labelled table whose rows are objects."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import InputError, Option
from priorscope.names import counted, fold, listing, locate, split_lists
from priorscope.tables.choices import DIRECTED, TASKS, USE_RELATIONS, Choices, ask, ask_absent
from priorscope.tables.confusions import require_confusions, similarities
from priorscope.tables.kinds import PAIRED_KINDS, kind_of
from priorscope.tables.matrices import matrices_of
from priorscope.tables.naming import to_drop
from priorscope.tables.oddities import check_dominance
from priorscope.tables.panel import FOLDER, Panel, dividing_columns, members
from priorscope.tables.raters import Matrix, averaged, mean_of
from priorscope.tables.sheet import Sheet, as_array, as_pandas, as_sheet
from priorscope.tables.squares import mirrored, unstacked
from priorscope.tables.triplets import Trials
from priorscope.tables.typed import typed

_PLURALS = {"similarity": "similarities", "distance": "distances"} | {k: k for k in DIRECTED}


@dataclass(frozen=True, kw_only=True, eq=False)
class ObjectTable:
    """Objects by features, or objects by objects, with NaN for a missing cell.

    `kind` is "features", "similarity", "distance", or the directed "counts" or "links". Names are
    distinct. `notes` say what was read and left out. `text` holds columns of words, such as a
    category, with one entry per object. If `values` is a mean over raters, `raters` has each one's
    own matrix by name. Between objects, `directed` has each pair only in the order that was given,
    from row to column, whereas similarities and distances in `values` are copied to the other.
    If the source was a list or card sorts, `answers` has its rows, with columns named by role.
    `panel` has what the source says of each rater, such as their group.
    `choices` say how it was read.
    """

    values: Floats
    objects: tuple[str, ...]
    features: tuple[str, ...]
    kind: str = "features"
    notes: tuple[str, ...] = ()
    text: dict[str, tuple[str, ...]] | None = None
    raters: dict[str, Floats] | None = None
    directed: Floats | None = None
    answers: pd.DataFrame | None = None
    panel: Panel | None = None
    choices: Choices | None = None

    @property
    def task(self) -> str | None:
        """If the similarities were worked out from "sorts" or "triplets", which."""
        roles = () if self.answers is None else self.answers.columns
        return "sorts" if "pile" in roles else "triplets" if "odd" in roles else None

    def trials(self) -> Trials | None:
        """The triplets, if the table has them."""
        return Trials.of_names(self.answers, self.objects) if self.task == "triplets" else None

    def of_raters(self, names: Sequence[str]) -> "ObjectTable":
        """Only these raters' answers."""
        answers = self.answers
        table = replace(
            self,
            answers=None if answers is None else answers[answers["rater"].isin(names)],
            panel=self.panel and {name: self.panel[name] for name in names},
            directed=None,
        )
        if (trials := table.trials()) is not None:
            return replace(table, values=trials.shares())
        if self.raters is None:
            raise InputError("The raters are too many to keep apart, for this many objects.")
        raters = {name: self.raters[name] for name in names}
        return replace(table, values=mean_of(np.array([*raters.values()])), raters=raters)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, index=list(self.objects), columns=list(self.features))

    def take(self, rows: Any, columns: Any = None) -> "ObjectTable":
        """Only the objects, and perhaps the features, at these positions."""
        if self.kind != "features":
            columns = rows
        columns = range(len(self.features)) if columns is None else columns
        cells, objects = np.ix_(rows, columns), tuple(self.objects[row] for row in rows)
        answers = self.answers
        if answers is not None:
            named = answers.filter(["object", "first", "second", "third"])
            answers = answers[named.isin(objects).all(axis=1)]
        return replace(
            self,
            values=self.values[cells],
            objects=objects,
            features=tuple(self.features[column] for column in columns),
            text=self.text and {k: tuple(v[row] for row in rows) for k, v in self.text.items()},
            raters=self.raters and {name: own[cells] for name, own in self.raters.items()},
            directed=None if self.directed is None else self.directed[cells],
            answers=answers,
        )

    def __repr__(self) -> str:
        return f"<ObjectTable of {_described(self)}>"

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return notes + self.to_frame().to_html(max_rows=12, max_cols=12)


def as_objects(data: Any, *, kind: str | None = None, group_by: str | None = None) -> ObjectTable:
    """An `ObjectTable` from a table, DataFrame or array, cleaned by the same rules as a file.

    Directed counts or links are refused unless `kind` asks for them. Confusions, sorts and
    triplets are turned into similarities.
    """
    choices = Choices(kind=kind, group_by=group_by)
    if isinstance(data, str | PathLike):
        raise InputError(f"Read the file first: priorscope.read_objects({str(data)!r}).")
    is_table = isinstance(data, ObjectTable)
    if is_table and choices.kind in (
        None,
        data.kind,
        data.task,
        data.choices and data.choices.kind,
    ):
        table = data
    else:
        choices = replace(choices, keep=data.choices.keep) if is_table and data.choices else choices
        try:
            table = objects_of([typed(own, choices) for own in sheets_of(data, choices)], choices)
        except InputError as error:
            if set(error.options) <= {"kind"}:
                raise
            raise InputError(*error.args, " These are options of read_objects.") from None
        if is_table and table.objects == data.objects:
            table = replace(table, text=data.text)
    if table.kind in DIRECTED and choices.kind is None:
        raise ask(
            f"The table holds {table.kind} between objects, which have a direction, and this model "
            "takes features, similarities or distances. It can average each pair's two directions.",
            PAIRED_KINDS,
            USE_RELATIONS,
        )
    return table


def sheets_of(data: Any, choices: Choices) -> list[Sheet]:
    """A DataFrame or an array as a sheet, or a stack as one for each rater."""
    if isinstance(data, Sheet):
        return [data]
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
        stack = unstacked(data, "The array", paired=choices.kind not in (None, "features", *TASKS))
    if stack is None:
        return [as_sheet(data)]
    return [as_sheet(own, f"rater {number}") for number, own in enumerate(stack, 1)]


def objects_of(
    sheets: Sequence[Sheet], choices: Choices, name: str = "", notes: Sequence[str] = ()
) -> ObjectTable:
    """The table in typed sheets: one, or the mean of several raters', which `name` is for."""
    notes, name = [*notes], sheets[0].name if len(sheets) == 1 else name or "the stack"
    if len(sheets) > 1:
        names = [sheet.name for sheet in sheets]
        gone, rest = to_drop(split_lists(choices.drop, names), names, notes)
        sheets = [sheet for at, sheet in enumerate(sheets) if at not in gone]
        choices = replace(choices, drop=rest)
    if not sheets:
        raise InputError(f"No rater of {name} is left to read.")
    raters = [matrix for sheet in sheets for matrix in matrices_of(sheet, choices)]
    notes += _notes_of([*dict.fromkeys(own.sheet for own in raters)])
    matrix = averaged(raters, choices, notes) if len(raters) > 1 else raters[0]
    table = _as_asked(_as_table(matrix, choices, notes), matrix.drop, choices.objects, notes)
    if table.kind == "confusion":
        table = _from_confusions(table, name, notes)
    if table.kind == "features":
        table = _as_features(table, matrix.sheet, choices, notes)
    elif choices.standardize:
        held = f" is for features, and {name} holds {_PLURALS[table.kind]}."
        raise InputError(Option("standardize"), held)
    else:
        table = _without_empty(table, name, notes)
    settled = replace(
        choices,
        kind=choices.kind or table.kind,
        roles=matrix.roles,
        group_by=choices.group_by or (FOLDER if matrix.sheet.folder else None),
        separator=matrix.sheet.separator,
        names=None if matrix.roles else matrix.sheet.title or None,
    )
    for column in dividing_columns(matrix.panel):
        if not settled.group_by or fold(column) != fold(settled.group_by):
            levels = listing(members(matrix.panel, column))
            notes.append(f"Column {column!r} divides the raters into {levels}.")
    notes = [f"Read {name}: {_described(table)}.", *dict.fromkeys(notes)]
    return replace(
        table, values=np.ascontiguousarray(table.values), notes=(*notes,), choices=settled
    )


def _notes_of(sheets: list[Sheet]) -> list[str]:
    """Each note once, with the files that it concerns if those are not all."""
    if len(sheets) == 1:
        return sheets[0].notes
    concerned = defaultdict(list)
    for sheet in sheets:
        for note in dict.fromkeys(sheet.notes):
            concerned[note.replace(sheet.name, "the file")].append(sheet.name)
    return [
        note if len(names) == len(sheets) else f"In {listing(names, most=3)}: {note}"
        for note, names in concerned.items()
    ]


def _as_table(matrix: Matrix, choices: Choices, notes: list[str]) -> ObjectTable:
    """Settle the kind, and complete a triangle of similarities or distances."""
    values, rows, kind = matrix.values, matrix.rows, choices.kind
    directed = values if matrix.directed is None else matrix.directed
    if not matrix.paired:
        kind = "features"
    elif "pile" in matrix.roles or len(matrix.roles.get("objects", ())) == 3:
        kind = "similarity"
        notes.append("The similarity of two objects is how often they were put together.")
    elif not kind:
        kind, reason = kind_of(values, matrix.sheet)
        notes.append(f"Taken as {_PLURALS[kind]} because {reason}.")
    if kind in DIRECTED:
        values = directed
    elif matrix.paired:
        values = mirrored(values)
        if not np.array_equal(values, directed, equal_nan=True):
            notes.append("Pairs given on one side of the diagonal were copied to the other.")
            # One triangle of zeros is also what a perfect pecking order looks like.
            if not choices.kind and (directed % 1 == 0).all():
                notes.append(USE_RELATIONS)
    return ObjectTable(
        values=values,
        objects=tuple(rows),
        features=tuple(matrix.columns),
        kind=kind,
        text={c: tuple(own.get(row, "") for row in rows) for c, own in matrix.text.items()} or None,
        raters=matrix.raters or None,
        directed=directed if matrix.paired else None,
        answers=matrix.answers,
        panel=matrix.panel or None,
    )


def _as_asked(
    table: ObjectTable, drop: Sequence[str], objects: Sequence[str], notes: list[str]
) -> ObjectTable:
    """Apply what is left of `drop`, and `objects`."""
    if drop:
        known = list(dict.fromkeys([*table.features, *table.objects]))
        gone = [known[place] for place in locate(drop, known, "column or row to drop")]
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
    values = similarities(pooled, notes)
    return replace(table, values=values, kind="similarity", raters=raters, directed=pooled)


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


def _as_features(
    table: ObjectTable, sheet: Sheet, choices: Choices, notes: list[str]
) -> ObjectTable:
    """Settle what blank cells mean, then standardise, or check that no column dominates."""
    table = _without_empty(table, sheet.name, notes)
    values, blank = table.values, np.isnan(table.values)
    if blank.any() and table.answers is None and choices.absent != "missing":
        given = values[~blank]
        if choices.absent or (given == 1).all():
            notes.append("Blank cells were read as 0.")
            values = np.nan_to_num(values)
        elif blank.mean() > 0.5 and given.min() == 1 and not sheet.is_array:
            raise ask_absent(f"Most cells of {sheet.name} are blank, and none is 0.")
    if not choices.standardize:
        notes += check_dominance(values, table.objects, table.features, choices, not sheet.is_array)
        return replace(table, values=values)
    constant = np.nanmin(values, axis=0) == np.nanmax(values, axis=0)
    values = values / np.where(constant, np.inf, np.nanmax(np.abs(values), axis=0))
    values -= np.nanmean(values, axis=0)
    values /= np.where(constant, 1, np.nanstd(values, axis=0))
    notes.append("Each feature was given mean 0 and variance 1.")
    return replace(table, values=values)


def _described(table: ObjectTable) -> str:
    objects, absent = counted(len(table.values), "object"), np.isnan(table.values)
    if table.kind == "features":
        missing = counted(int(absent.sum()), "missing cell")
        return f"{objects}, {counted(absent.shape[1], 'feature')}, {missing}"
    missing = counted(int(np.triu(absent & absent.T, 1).sum()), "missing pair")
    return f"{_PLURALS[table.kind]} between {objects}, {missing}"
