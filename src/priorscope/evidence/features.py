"""From a user's columns to a network's inputs."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import optimize, stats

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError
from priorscope.names import listing, locate

MAX_LEVELS = 50
_CLEAR_SKEW = 5.0  # nats: bending a column for a chance skew would only bend the function
_MANY_TIES = 0.1
_FURTHEST = 1e6  # standard deviations: keeps wild new values from overflowing


@dataclass(frozen=True, kw_only=True, eq=False)
class Column:
    """How one column is read.

    Numbers are standardised, then bent by a Yeo–Johnson `power` (1 leaves them alone). Categories
    give one indicator for each of `levels`. `gaps` adds an indicator of missing cells.
    """

    name: str
    levels: tuple[str, ...] | None = None
    centre: float = 0.0
    scale: float = 1.0
    power: float = 1.0
    gaps: bool = False

    @property
    def width(self) -> int:
        return (1 if self.levels is None else len(self.levels)) + self.gaps

    def encode(self, cells: pd.Series) -> Floats:
        """(N, width), with NaN where a number is missing or a category is unknown."""
        if self.levels is None:
            scores = (numbers(cells, self.name) - self.centre) / self.scale
            values = stats.yeojohnson(np.clip(scores, -_FURTHEST, _FURTHEST), self.power)[:, None]
        else:
            codes = pd.Index(self.levels).get_indexer(labels(cells))[:, None]
            values = np.where(codes < 0, np.nan, codes == np.arange(len(self.levels)))
        return np.column_stack([values, cells.isna()]) if self.gaps else values

    def slope(self, values: Floats) -> Floats:
        """The slope of the bend at each of `values`."""
        scores = (values - self.centre) / self.scale
        return (1 + np.abs(scores)) ** (np.sign(scores) * (self.power - 1))


@dataclass(frozen=True, kw_only=True, eq=False)
class Encoder:
    """Centred inputs from a table. `sources` (D,) gives the column behind each input."""

    columns: tuple[Column, ...]
    used: Integers
    centres: Floats
    scales: Floats

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def sources(self) -> Integers:
        widths = [column.width for column in self.columns]
        return np.repeat(np.arange(len(widths)), widths)[self.used]

    def encode(self, frame: pd.DataFrame) -> Floats:
        """(N, D). Whatever is missing or unknown takes its training mean, which is zero."""
        inputs = (_spread_out(self.columns, frame)[:, self.used] - self.centres) / self.scales
        return np.nan_to_num(inputs, nan=0.0)

    def by_column(self, amounts: Floats) -> Floats:
        """`amounts` (D,), summed over each column's inputs."""
        return np.bincount(self.sources, amounts, len(self.columns)).astype(float)

    def select(self, table: pd.DataFrame) -> pd.DataFrame:
        """The training columns of `table`, found by name. Those not in use are left blank."""
        needed, names = np.unique(self.sources), list(map(str, table.columns))
        found = locate([self.names[at] for at in needed], names, "column in the new rows")
        if not len(table):
            raise InputError("The table to predict for has no rows.")
        frame = table.iloc[:, found].set_axis(needed, axis=1)
        return frame.reindex(columns=range(len(self.columns)))

    def quantities(self, frame: pd.DataFrame) -> Floats:
        """(N, columns): the numbers as given, with NaN for categories and unused columns."""
        values = np.full(frame.shape, np.nan)
        for at in np.unique(self.sources):
            if (column := self.columns[at]).levels is None:
                values[:, at] = numbers(frame.iloc[:, at], column.name)
        return values

    def unknown(self, frame: pd.DataFrame) -> list[str]:
        """A note for each column in use that holds what the training rows did not."""
        notes = []
        for at in np.unique(self.sources):
            column, cells = self.columns[at], frame.iloc[:, at]
            if column.levels:
                new = sorted(set(labels(cells).dropna()) - set(column.levels))
                if new:
                    notes.append(
                        f"{column.name!r} has categories that the model does not know "
                        f"({listing(new)}): each counts as an average of the known ones."
                    )
            if not column.gaps and cells.isna().any():
                notes.append(f"New missing cells in {column.name!r} take the column's mean.")
        return notes


def describe_columns(frame: pd.DataFrame) -> tuple[tuple[Column, ...], list[str]]:
    """Decide how to read each column, and say what is worth knowing about that."""
    columns, notes = [], []
    for name, cells in frame.items():
        gaps = bool(cells.isna().any())
        if pd.api.types.is_numeric_dtype(cells):
            centre, scale = moments(numbers(cells, str(name))[cells.notna().to_numpy()])
            columns.append(Column(name=str(name), centre=centre, scale=scale, gaps=gaps))
            continue
        counts = (
            labels(cells).value_counts().sort_index().sort_values(ascending=False, kind="stable")
        )
        if len(counts) > 10 and len(counts) > 0.9 * counts.sum():
            notes.append(f"Left out {name!r}: nearly every row has its own text, like a name.")
            columns.append(Column(name=str(name), levels=()))
            continue
        if len(counts) > MAX_LEVELS:
            notes.append(f"{name!r} has {len(counts)} categories: kept the {MAX_LEVELS} commonest.")
        levels = tuple(sorted(counts.index[:MAX_LEVELS]))
        columns.append(Column(name=str(name), levels=levels, gaps=gaps))
    if gappy := [column.name for column in columns if column.gaps]:
        notes.append(
            f"Missing cells in {listing(gappy)} take the column's mean, and an extra input marks "
            "where they were."
        )
    return tuple(columns), notes


def fit_encoder(
    columns: tuple[Column, ...], frame: pd.DataFrame, *, unskew: bool, spare_ties: bool = False
) -> tuple[Encoder, list[str]]:
    """Numbers get variance 1. Indicators are only centred, so rare ones stay small.

    `spare_ties` leaves a column unbent if many rows share one value, as blank pixels do. Bending
    it would stretch the step from that value to the next, and squeeze all the others.
    """
    if unskew:
        pairs = zip(columns, frame.items(), strict=True)
        columns = tuple(_unskewed(column, cells, spare_ties) for column, (_, cells) in pairs)
    raw = pd.DataFrame(_spread_out(columns, frame))
    counts = raw.nunique().to_numpy()
    used = np.flatnonzero(counts > 1)
    if not len(used):
        if texts := [column.name for column in columns if column.levels == ()]:
            raise InputError(
                f"There is nothing to predict from: {listing(texts)} was left as text, of which "
                "nearly every row has its own. If it holds dates, write them as 2024-01-31."
            )
        raise InputError("No input column varies, so there is nothing to predict from.")
    indicators = raw.isin([0, 1, np.nan]).all().to_numpy()
    scales = np.where(indicators, 0.5, raw.std(ddof=0))
    encoder = Encoder(
        columns=columns, used=used, centres=raw.mean().to_numpy()[used], scales=scales[used]
    )
    varying = set(encoder.sources)
    constant = [c.name for at, c in enumerate(columns) if c.width and at not in varying]
    return encoder, [f"Left out as constant: {listing(constant)}."] if constant else []


def moments(values: Floats) -> tuple[float, float]:
    """The mean, and the standard deviation or else 1, at any magnitude."""
    if not len(values) or values.min() == values.max():
        return float(values[:1].sum()), 1.0
    size = np.abs(values).max()
    return float(size * np.mean(values / size)), float(size * np.std(values / size))


def numbers(cells: pd.Series, name: str) -> Floats:
    """Floats with NaN for missing cells. Anything else is refused by row and column."""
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


def _unskewed(column: Column, cells: pd.Series, spare_ties: bool) -> Column:
    if column.levels is not None or cells.nunique() < 3:
        return column
    if spare_ties and cells.value_counts(normalize=True).max() > _MANY_TIES:
        return column
    scores = column.encode(cells.dropna())[:, 0]
    best = optimize.minimize_scalar(lambda p: -stats.yeojohnson_llf(p, scores), bounds=(-1, 3))
    gain = -best.fun - stats.yeojohnson_llf(1.0, scores)
    return replace(column, power=float(best.x)) if gain > _CLEAR_SKEW else column


def _spread_out(columns: tuple[Column, ...], frame: pd.DataFrame) -> Floats:
    pairs = zip(columns, frame.items(), strict=True)
    return np.hstack([column.encode(cells) for column, (_, cells) in pairs])
