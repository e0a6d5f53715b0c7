"""The one way from records to numbers. It is fitted on training rows, and applied to new ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError
from priorscope.names import distinct, listing, locate, matches
from priorscope.tables.codings import one_hot_sets, repeated_columns

MAX_LEVELS = 50
UNKNOWN = -1.0

_FEWEST_NAMES, _SHARE_OF_NAMES = 10, 0.9


@dataclass(frozen=True, kw_only=True)
class Variable:
    """A number, or a category with `levels`, held in the table's `columns` at these places.

    One-hot columns hold one category between them. Each has the value in `marks` where its level
    applies, and a last level stands for the rows in which none does.
    """

    name: str
    columns: tuple[int, ...]
    levels: tuple[str, ...] | None = None
    marks: tuple[Any, ...] = ()

    def values(self, frame: pd.DataFrame) -> Floats:
        """Each row's number, or its level's position, or `UNKNOWN`. NaN is a missing cell."""
        cells = frame.iloc[:, list(self.columns)]
        if self.levels is None:
            return numbers(cells.iloc[:, 0], self.name)
        if self.marks:
            marked = cells.eq(list(self.marks)).to_numpy(dtype=bool, na_value=False)
            count = marked.sum(axis=1)
            none = len(self.marks) if len(self.levels) > len(self.marks) else UNKNOWN
            codes = np.where(count == 1, marked.argmax(axis=1), np.where(count, UNKNOWN, none))
        else:
            codes = pd.Index(self.levels).get_indexer(labels(cells.iloc[:, 0]))
        return np.where(cells.isna().any(axis=1), np.nan, codes)


@dataclass(frozen=True, kw_only=True, eq=False)
class Encoder:
    """The `variables` that a table with columns of these `names` holds.

    `repeats` pairs the place of each column that repeats another with that other's place.
    """

    names: tuple[str, ...]
    variables: tuple[Variable, ...]
    repeats: tuple[tuple[int, int], ...] = ()

    @property
    def variable_names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def categorical(self) -> Flags:
        return np.array([variable.levels is not None for variable in self.variables], dtype=bool)

    @property
    def unread(self) -> list[str]:
        """The columns that hold no variable, and repeat none."""
        return [self.names[place] for place in np.flatnonzero(self.owners() < 0)]

    def values(self, frame: pd.DataFrame) -> Floats:
        """(rows, variables), from a table with the training columns in their order."""
        values = np.empty((len(frame), len(self.variables)))
        places = np.array([variable.columns[0] for variable in self.variables], dtype=int)
        numeric = np.array([dtype.kind in "biuf" for dtype in frame.dtypes], dtype=bool)[places]
        # Plain numbers are taken all at once, since a table may have thousands of columns.
        plain = numeric & ~self.categorical
        values[:, plain] = frame.iloc[:, places[plain]].to_numpy(dtype=float, na_value=np.nan)
        for at in np.flatnonzero(~plain | (plain & np.isinf(values).any(axis=0))):
            values[:, at] = self.variables[at].values(frame)
        return values

    def select(self, table: pd.DataFrame, needed: Any, optional: Any = ()) -> pd.DataFrame:
        """The training columns of new rows, found by name, for variables at these places.

        The other columns are left blank, and so are `optional` ones that the table lacks.
        """
        if not len(table):
            raise InputError("The table to predict for has no rows.")
        given = list(map(str, table.columns))
        places = self._places(needed)
        for place in self._places(optional):
            if matches([self.names[place]], given)[0]:
                places.append(place)
        names = [self.names[place] for place in places or self._places(optional)]
        frame = table.iloc[:, locate(names, given, "column in the new rows")]
        blank_filled = frame.set_axis(places, axis=1).reindex(columns=range(len(self.names)))
        return blank_filled.set_axis(self.names, axis=1)

    def by_column(self, amounts: Floats) -> Floats:
        """Each variable's amount, given to every column that holds or repeats it, and else 0."""
        return np.append(amounts, 0.0)[self.owners()]

    def variables_in(self, columns: Sequence[str]) -> Integers:
        """The places of the variables that these columns hold or repeat."""
        owners = self.owners()[np.isin(self.names, columns)]
        return np.unique(owners[owners >= 0])

    def keeping(self, kept: Any) -> "Encoder":
        """With only the variables that are flagged."""
        variables = tuple(self.variables[at] for at in np.flatnonzero(kept))
        return replace(self, variables=variables)

    def owners(self) -> Integers:
        """Each column's variable, or −1."""
        owners = np.full(len(self.names), -1)
        for at, variable in enumerate(self.variables):
            owners[list(variable.columns)] = at
        for place, original in self.repeats:
            owners[place] = owners[original]
        return owners

    def _places(self, variables: Any) -> list[int]:
        return [place for at in variables for place in self.variables[at].columns]


def fit_encoder(frame: pd.DataFrame, *, recode: bool = True) -> tuple[Encoder, list[str]]:
    """Decide what each column holds, with notes on what is worth knowing about that.

    With `recode`, one-hot columns become one category, and a column that stands twice counts once.
    """
    variables, notes = [], []
    for place, (name, dtype) in enumerate(frame.dtypes.items()):
        variable = Variable(name=str(name), columns=(place,))
        if holds_numbers(dtype):
            variables.append(variable)
            continue
        counts = labels(frame.iloc[:, place]).value_counts().sort_index()
        if len(counts) > max(_FEWEST_NAMES, _SHARE_OF_NAMES * counts.sum()):
            notes.append(f"Left out {name!r}: nearly every row has its own text, like a name.")
            continue
        if len(counts) > MAX_LEVELS:
            notes.append(f"{name!r} has {len(counts)} categories: kept the {MAX_LEVELS} commonest.")
        variables.append(replace(variable, levels=tuple(sorted(counts.nlargest(MAX_LEVELS).index))))
    encoder = Encoder(names=tuple(map(str, frame.columns)), variables=tuple(variables))
    if recode:
        # A column that stands twice would spoil a one-hot set, and a set may repeat a category.
        encoder = _without_repeats(encoder, frame, notes)
        merged = _with_one_hot_sets(encoder, frame, notes)
        encoder = encoder if merged is encoder else _without_repeats(merged, frame, notes)
    return encoder, notes


def holds_numbers(dtype: Any) -> bool:
    """Dates and durations count, as days."""
    return pd.api.types.is_numeric_dtype(dtype) or dtype.kind in "mM"


def numbers(cells: pd.Series, name: str) -> Floats:
    """Floats with NaN for missing cells, and dates as days. Anything else is refused by place."""
    if cells.dtype.kind == "M":
        cells = pd.to_datetime(cells, utc=True) - pd.Timestamp(0, tz="UTC")
    if cells.dtype.kind == "m":
        cells = cells / pd.Timedelta(days=1)
    values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    wrong = np.flatnonzero(~np.isfinite(values) & cells.notna().to_numpy())
    if len(wrong):
        raise InputError(
            f"Row {cells.index[wrong[0]]}, column {name!r} holds {str(cells.iloc[wrong[0]])!r}, "
            "where a finite number is needed. Correct it, or mark it as missing."
        )
    return values


def labels(cells: pd.Series) -> pd.Series:
    """Categories as text, so that 2, 2.0 and "2" agree from one file to the next."""

    def label(cell: object) -> str:
        return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)

    return cells.astype(object).map(label, na_action="ignore")


def _joint_name(names: list[str]) -> str:
    """`colour`, for `colour_red` and `colour_blue`."""
    stems = {re.split(r"[_=.: -](?=[^_=.: -]*$)", name)[0] for name in names}
    return stems.pop() if len(stems) == 1 else f"{names[0]} … {names[-1]}"


def _without_repeats(encoder: Encoder, frame: pd.DataFrame, notes: list[str]) -> Encoder:
    originals = repeated_columns(encoder.values(frame), encoder.categorical)
    moved: dict[int, int] = {}
    pairs = []
    for at, original in originals.items():
        repeat, kept = encoder.variables[at], encoder.variables[original]
        moved |= dict.fromkeys(repeat.columns, kept.columns[0])
        pairs.append(f"{repeat.name} = {kept.name}")
    if pairs:
        notes.append(f"Columns that say the same thing count once: {listing(pairs)}.")
    earlier = {place: moved.get(kept, kept) for place, kept in encoder.repeats}
    once = encoder.keeping([at not in originals for at in range(len(encoder.variables))])
    return replace(once, repeats=tuple((earlier | moved).items()))


def _with_one_hot_sets(encoder: Encoder, frame: pd.DataFrame, notes: list[str]) -> Encoder:
    values = encoder.values(frame)
    sets = one_hot_sets(values, MAX_LEVELS)
    if not sets:
        return encoder
    variables = dict(enumerate(encoder.variables))
    for members in sets:
        parts = [variables.pop(at) for at in members]
        highest = np.nanmax(values[:, members], axis=0).tolist()
        names = [part.name for part in parts]
        exhaustive = not (values[:, members] < highest).all(axis=1).any()
        variables[members[0]] = Variable(
            name=_joint_name(names),
            columns=tuple(part.columns[0] for part in parts),
            levels=distinct(names if exhaustive else [*names, "none"]),
            marks=tuple(
                part.levels[-1] if part.levels else mark
                for part, mark in zip(parts, highest, strict=True)
            ),
        )
        notes.append(f"These columns exclude each other, so are one category: {listing(names)}.")
    # The table's own columns keep their names.
    order = sorted(variables, key=lambda at: bool(variables[at].marks))
    for at, name in zip(order, distinct([variables[at].name for at in order]), strict=True):
        variables[at] = replace(variables[at], name=name)
    return replace(encoder, variables=tuple(variables[at] for at in sorted(variables)))
