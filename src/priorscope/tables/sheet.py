"""A table on its way from a file, array or DataFrame to objects or records."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError
from priorscope.names import tidy
from priorscope.tables.cells import sort_of, written

Cells = NDArray[np.object_]

MAX_CELLS = 100_000_000

_SIMPLE_WORDS = re.compile(r"[-\w]*", re.ASCII)


@dataclass(kw_only=True, eq=False)
class Sheet:
    """The body of a table, R rows by C columns, with its labels.

    Columns known to be plain numbers are in `numbers` alone. The others are in `cells` as written,
    until `read_columns` fills in their `numbers`, `words` and `styles`.
    """

    name: str
    numbers: Floats
    cells: dict[int, Cells] = field(default_factory=dict)
    columns: list[str]
    headed: bool = True  # Whether `columns` are the user's names, not our numbering.
    unnamed: frozenset[str] = frozenset()  # Columns whose header cell was blank.
    rows: list[str] | None = None
    row_title: str = ""
    lines: Integers  # Each row's number in its source.
    line_word: str = "row"
    separator: str | None = None
    bare: bool = False  # An array, in which no column holds names.
    objects_in_columns: bool = False
    beside: dict[str, Cells] = field(default_factory=dict)  # Vectors saved with a matrix.
    words: dict[int, Flags] = field(default_factory=dict)  # Cells that are not numbers or missing.
    styles: dict[int, str] = field(default_factory=dict)  # How a column's numbers were spelled.
    notes: list[str] = field(default_factory=list)

    def copy(self) -> "Sheet":
        """A sheet whose columns can be read without changing this one."""
        fresh: dict[str, Any] = {"words": {}, "styles": {}, "notes": [*self.notes]}
        return replace(self, numbers=self.numbers.copy(), cells={**self.cells}, **fresh)

    def place(self, row: int, column: int) -> str:
        """Where a cell is, for a message."""
        named = f" ({self.rows[row]!r})" if self.rows and self.rows[row] else ""
        return (
            f"{self.line_word} {self.lines[row]}{named}, "
            f"column {self.columns[column]!r} of {self.name}"
        )

    def text(self, column: int) -> list[str]:
        """A column as tidy text."""
        if column in self.cells:
            texts = self.cells[column].tolist()
            if _SIMPLE_WORDS.fullmatch("".join(texts)):
                return texts
            texts = map(tidy, texts)
            # A column of whole numbers with a gap is often saved as floats.
            return [t[:-2] if t.endswith(".0") and t[:-2].isdecimal() else t for t in texts]
        return [written(number) for number in self.numbers[:, column].tolist()]

    def row_names(self) -> list[str]:
        """The rows' names, or their numbers where they have none."""
        first = 0 if self.lines[0] == 0 else 1
        names = self.rows or [""] * len(self.lines)
        return [name or str(index) for index, name in enumerate(names, first)]

    def named_by(self, column: int) -> "Sheet":
        """The same table with one column turned into the rows' names."""
        title = "" if self.columns[column] in self.unnamed else self.columns[column]
        return replace(self.without_columns([column]), rows=self.text(column), row_title=title)

    def transposed(self) -> "Sheet":
        """Rows as columns, before cells are read. A first column of words becomes the header."""
        sheet = self
        if (
            self.rows is None
            and 0 in self.cells
            and sort_of(self.cells[0][0]) in ("word", "letter")
        ):
            sheet = self.named_by(0)
        if not sheet.columns:
            raise InputError(f"{self.name} has names but no data.")
        cells = {}
        if sheet.cells:
            by_row = np.array([sheet.text(column) for column in range(len(sheet.columns))], object)
            cells = dict(enumerate(by_row.T))
        return replace(
            sheet,
            numbers=sheet.numbers.T.copy(),
            cells=cells,
            columns=sheet.row_names(),
            headed=sheet.rows is not None,
            rows=sheet.columns if sheet.headed else None,
            lines=np.arange(len(sheet.columns)) + 1,
            line_word="case",
        )

    def joined(self) -> "Sheet":
        """The same table with the vectors `beside` it as its last columns."""
        if not self.beside:
            return self
        return replace(
            self,
            numbers=np.pad(self.numbers, ((0, 0), (0, len(self.beside))), constant_values=np.nan),
            cells=self.cells | dict(enumerate(self.beside.values(), len(self.columns))),
            columns=[*self.columns, *self.beside],
            beside={},
        )

    def without_columns(self, unwanted: Any) -> "Sheet":
        if not len(unwanted):
            return self
        kept = np.delete(np.arange(len(self.columns)), unwanted).tolist()

        def renumbered(by_column: dict[int, Any]) -> dict[int, Any]:
            return {new: by_column[old] for new, old in enumerate(kept) if old in by_column}

        return replace(
            self,
            numbers=self.numbers[:, kept],
            columns=[self.columns[column] for column in kept],
            cells=renumbered(self.cells),
            words=renumbered(self.words),
            styles=renumbered(self.styles),
        )

    def without_rows(self, unwanted: Any) -> "Sheet":
        if not len(unwanted):
            return self
        kept = np.delete(np.arange(len(self.lines)), unwanted)
        if not len(kept):
            raise InputError(f"No rows of {self.name} are left to read.")
        return replace(
            self,
            numbers=self.numbers[kept],
            lines=self.lines[kept],
            rows=None if self.rows is None else [self.rows[row] for row in kept],
            cells={column: cells[kept] for column, cells in self.cells.items()},
            words={column: words[kept] for column, words in self.words.items()},
        )


def require_cells(count: float, name: str, most: int | None = None) -> None:
    """Refuse a table of more than `MAX_CELLS`, before it is built."""
    most = most or MAX_CELLS
    if count > most:
        raise InputError(
            f"{name} has {count:,.0f} cells, and the limit is {most:,}. Save a part of it."
        )


def as_sheet(data: Any, name: str | None = None) -> Sheet:
    """A DataFrame, or anything that NumPy can make an array of. Positions count from 0."""
    if isinstance(data, dict | pd.Series) or getattr(getattr(data, "dtype", 0), "names", None):
        try:
            data = pd.DataFrame(data)
        except ValueError as error:
            raise InputError(f"The data are not a table: {error}.") from None
    elif hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if isinstance(data, pd.DataFrame):
        return _from_frame(data, name or "the table")
    name = name or "the array"
    array = _as_matrix(data, name)
    if array.dtype.kind not in "biuf":
        return _from_frame(pd.DataFrame(array), name)
    return Sheet(
        name=name,
        numbers=np.ma.filled(array.astype(np.float64), np.nan),
        columns=list(map(str, range(array.shape[1]))),
        headed=False,
        lines=np.arange(len(array)),
        bare=True,
    )


def _as_matrix(data: Any, name: str) -> Any:
    if hasattr(data, "toarray"):
        require_cells(np.prod(data.shape, dtype=float), name)
        data = data.toarray()
    if hasattr(data, "detach"):
        data = data.detach().cpu()
    try:
        array = data if np.ma.isMaskedArray(data) else np.asarray(data)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length. Use NaN for missing.") from None
    if array.ndim == 0:
        raise InputError(f"Expected a table, a DataFrame or an array, not {type(data).__name__}.")
    if array.ndim > 2 or not array.size:
        raise InputError(f"Expected rows and columns, but {name} has the shape {array.shape}.")
    require_cells(array.size, name)
    _require_real([array.dtype], name)
    return array.reshape(len(array), -1)


def _from_frame(frame: pd.DataFrame, name: str) -> Sheet:
    if frame.empty:
        raise InputError(f"Expected rows and columns, but {name} has the shape {frame.shape}.")
    require_cells(frame.size, name)
    _require_real(frame.dtypes, name)
    numeric = np.array([dtype.kind in "biuf" for dtype in frame.dtypes])
    numbers = np.full(frame.shape, np.nan)
    numbers[:, numeric] = frame.iloc[:, numeric].to_numpy(np.float64, na_value=np.nan)
    cells = {}
    for column in np.flatnonzero(~numeric).tolist():
        values = frame.iloc[:, column].astype(object)
        cells[column] = as_cells(map(written, values.where(values.notna(), None).tolist()))
    headed, named = (not _counts_from_zero(axis) for axis in (frame.columns, frame.index))
    return Sheet(
        name=name,
        numbers=numbers,
        cells=cells,
        columns=[label or str(index) for index, label in enumerate(_labels(frame.columns))],
        headed=headed,
        rows=_labels(frame.index) if named else None,
        row_title=str(frame.index.name or ""),
        lines=np.arange(len(frame)),
        bare=not headed and not cells,
    )


def as_cells(texts: Any) -> Cells:
    return np.fromiter(texts, dtype=object)


def _require_real(dtypes: Any, name: str) -> None:
    if any(dtype.kind == "c" for dtype in dtypes):
        raise InputError(
            f"There are complex numbers in {name}. Take their real part or their size."
        )


def _counts_from_zero(index: pd.Index) -> bool:
    return index.name is None and index.equals(pd.RangeIndex(len(index)))


def _labels(index: pd.Index) -> list[str]:
    parts = (label if isinstance(label, tuple) else (label,) for label in index.tolist())
    return [tidy(" ".join(map(written, part))) for part in parts]
