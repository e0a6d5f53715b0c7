"""Columns of cells with notes: what every file, array or DataFrame first becomes."""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers, Texts
from priorscope.errors import InputError
from priorscope.names import distinct, listing, tidy
from priorscope.tables.cells import as_cell, written
from priorscope.tables.choices import ColumnType

MAX_CELLS = 100_000_000

_SIMPLE_WORDS = re.compile("[-0-9A-Za-z_]*")


@dataclass(kw_only=True, eq=False)
class Sheet:
    """Each column of `cells` is an array of numbers, or of Python's strings and floats.

    They are plain arrays since, on a small table, pandas' overhead would be most of the work.
    `type_columns` fills in the last six fields. Columns that are not in `numbers` are text. What
    is wrong with a column waits in `unread` and `doubts`, since the column may never be used.
    """

    name: str
    cells: dict[str, Any]
    lines: Integers  # Each row's number in the source.
    notes: list[str] = field(default_factory=list)
    headed: bool = True  # Whether the columns' names are the user's, not our numbering.
    untitled: Collection[str] = ()  # Columns whose header cell was blank.
    captions: dict[str, str] = field(default_factory=dict)  # The words just below the header.
    names: Texts | None = None  # The rows' names.
    title: str = ""  # What the source calls the names, or the values.
    labels: Sequence[str] = ()  # Columns that are text, whatever they hold.
    saved_beside: Sequence[str] = ()  # Those of them that were vectors beside a matrix.
    is_array: bool = False  # If so, no column holds names.
    is_network: bool = False  # If so, it is a square with no margins.
    objects_in_columns: bool = False
    kind: str | None = None  # What the format is for, if it is for pairs of objects.
    sparse: Any = None  # A sparse matrix in place of `cells`, for a reader that asks for one.
    folder: str = ""  # Its group's, if each group has a folder.
    row_word: str = "row"
    separator: str | None = None
    decimal: str = ""  # The marks that the table's numbers prove.

    values: Floats = field(default_factory=lambda: np.empty((0, 0)))  # Rows by `numbers`.
    numbers: dict[str, Floats] = field(default_factory=dict)
    types: dict[str, ColumnType] = field(default_factory=dict)
    unread: dict[str, Flags] = field(default_factory=dict)  # Rows with a word among numbers.
    doubts: dict[str, InputError] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return list(self.cells)

    @property
    def text_columns(self) -> list[str]:
        return [column for column in self.cells if column not in self.numbers]

    @property
    def height(self) -> int:
        return len(self.lines)

    def copy(self) -> "Sheet":
        return replace(self, notes=[*self.notes])

    def place(self, row: int | np.integer, column: str) -> str:
        """Where a cell is, for a message."""
        named = f" ({self.names[row]!r})" if self.names is not None and self.names[row] else ""
        return f"{self.row_word} {self.lines[row]}{named}, column {column!r} of {self.name}"

    def text(self, column: str) -> Texts:
        """A column as tidy text."""
        cells = self.cells[column]
        is_text = pd.api.types.infer_dtype(cells, skipna=False) == "string"
        if is_text and _SIMPLE_WORDS.fullmatch("".join(cells.tolist())):
            return cells
        codes, found = pd.factorize(cells, use_na_sentinel=False)
        # A column of whole numbers with a gap is often saved as floats.
        texts = [tidy(written(cell)) for cell in found.astype(object)]
        texts = [t[:-2] if t.endswith(".0") and t[:-2].isdecimal() else t for t in texts]
        return np.array(texts, object)[codes]

    def row_names(self) -> list[str]:
        """The rows' names, or their numbers where they have none."""
        names = [""] * self.height if self.names is None else self.names.tolist()
        first = min(self.lines[0], 1)
        return names if all(names) else [name or str(at) for at, name in enumerate(names, first)]

    def name_rows(self, names: Sequence[str] | Texts, title: str = "") -> None:
        self.names, self.title = np.asarray(names, object), title

    def name_rows_by(self, column: str) -> None:
        self.name_rows(self.text(column), "" if column in self.untitled else column)
        self.drop_columns([column])

    def set_numbers(self, columns: Iterable[str], values: Floats) -> None:
        self.values, self.numbers = values, dict(zip(columns, values.T, strict=True))

    def drop_numbers(self, columns: Collection[str]) -> None:
        """Make these columns text."""
        if any(column in self.numbers for column in columns):
            kept = ~is_among(self.numbers, set(columns))
            self.set_numbers(compress(self.numbers, kept), self.values[:, kept])

    def drop_columns(self, columns: Collection[str]) -> None:
        self.cells = self.cells.copy()
        for column in columns:
            del self.cells[column]
        self.drop_numbers(columns)

    def transposed(self) -> "Sheet":
        """Rows as columns, with their cells as they were written."""
        if not self.cells:
            raise InputError(f"{self.name} has names but no data.")
        columns = numbered_apart(self.row_names(), self.notes)
        cells = dict(zip(columns, np.array([*self.cells.values()]).T, strict=True))
        turned = replace(self, cells=cells, lines=np.arange(len(self.cells)) + 1, names=None)
        turned.labels, turned.untitled, turned.row_word = (), (), "case"
        turned.headed = self.names is not None
        if self.headed:
            turned.name_rows(self.columns, self.title)
        return turned


def is_among(cells: Iterable[Any], words: Container[Any]) -> Flags:
    return np.fromiter(map(words.__contains__, cells), bool)


def numbered_apart(names: Sequence[str], notes: list[str]) -> list[str]:
    """A repeated name may be a mistake, or two kinds of frog, so each use of it is kept."""
    apart = list(distinct(names))
    if apart != list(names):
        numbered = [new for old, new in zip(names, apart, strict=True) if old != new]
        notes.append(f"Repeated names were kept apart and numbered: {listing(numbered)}.")
    return apart


def require_cells(count: float, name: str, most: int | None = None) -> None:
    """Refuse a table of more than `MAX_CELLS`, before it is built."""
    most = most or MAX_CELLS
    if count > most:
        raise InputError(
            f"{name} has {count:,.0f} cells, and the limit is {most:,}. Save a part of it."
        )


def as_pandas(data: Any) -> Any:
    """A polars or Arrow table or column as the pandas one. Anything else is returned as it is."""
    if type(data).__module__.partition(".")[0] != "polars":
        return data.to_pandas() if hasattr(data, "to_pandas") else data
    # Their own to_pandas needs pyarrow, which polars does not install.
    if hasattr(data, "to_list"):
        return pd.Series(data.to_numpy(), name=data.name or None)
    return pd.DataFrame({column.name: column.to_numpy() for column in data.lazy().collect()})


def as_array(data: Any, name: str) -> Any:
    """A dense array of a size that can be read, from a sparse matrix, a tensor or lists."""
    if hasattr(data, "toarray"):
        require_cells(np.prod(data.shape, dtype=float), name)
        return data.toarray()
    data = data.detach().cpu() if hasattr(data, "detach") else data
    try:
        array = data if np.ma.isMaskedArray(data) else np.asarray(data)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length. Use NaN for missing.") from None
    if array.ndim == 0:
        raise InputError(f"Expected a table, a DataFrame or an array, not {type(data).__name__}.")
    require_cells(array.size, name)
    return array


def as_sheet(data: Any, name: str | None = None, first: int = 0) -> Sheet:
    """A DataFrame, or anything that NumPy can make an array of. Rows count from `first`."""
    data = as_pandas(data)
    if isinstance(data, dict | pd.Series) or getattr(getattr(data, "dtype", 0), "names", None):
        try:
            data = pd.DataFrame(data)
        except ValueError as error:
            raise InputError(f"The data are not a table: {error}.") from None
    name = name or ("the table" if isinstance(data, pd.DataFrame) else "the array")
    if not isinstance(data, pd.DataFrame):
        data = as_array(data, name)
    if data.ndim > 2 or not data.size:
        raise InputError(f"Expected rows and columns, but {name} has the shape {data.shape}.")
    require_cells(data.size, name)
    if type(data) is np.ndarray and data.dtype.kind in "biuf":
        columns = {str(at): own for at, own in enumerate(data.reshape(len(data), -1).T)}
        lines = first + np.arange(len(data))
        return Sheet(name=name, cells=columns, lines=lines, headed=False, is_array=True)
    return _of_frame(pd.DataFrame(data, copy=False), name, first)


def _of_frame(frame: pd.DataFrame, name: str, first: int) -> Sheet:
    sheet = Sheet(name=name, cells={}, lines=first + np.arange(len(frame)))
    titles = [label or str(place) for place, label in enumerate(_labels(frame.columns))]
    sheet.headed, named = (
        axis.name is not None or not axis.equals(pd.RangeIndex(len(axis)))
        for axis in (frame.columns, frame.index)
    )
    sheet.is_array = not sheet.headed
    for title, cells in zip(numbered_apart(titles, sheet.notes), columns_of(frame), strict=True):
        if cells.dtype.kind == "c":
            raise InputError(f"There are complex numbers in {name}. Take their real part or size.")
        if cells.dtype == object:
            sheet.is_array = False
            cells = np.array([*map(as_cell, np.where(pd.isna(cells), "", cells))], object)
        sheet.cells[title] = cells
    if named:
        sheet.name_rows(_labels(frame.index), str(frame.index.name or ""))
    return sheet


def columns_of(frame: pd.DataFrame) -> list[Any]:
    """An array for each column. Short ones are taken by type, as there may be thousands."""
    if len(frame) > 100 * frame.shape[1]:
        return [_values(column, column.dtype) for _, column in frame.items()]
    by_type, columns = defaultdict(list), dict[int, Any]()
    for place, dtype in enumerate(frame.dtypes.tolist()):
        by_type[dtype].append(place)
    for dtype, places in by_type.items():
        columns.update(zip(places, _values(frame.take(places, axis=1), dtype).T, strict=True))
    return [columns[place] for place in range(len(columns))]


def _values(data: Any, dtype: Any) -> Any:
    if dtype.kind not in "biufc":
        return data.to_numpy(object)
    # pandas' own types of numbers have another mark for missing.
    return data.to_numpy() if isinstance(dtype, np.dtype) else data.to_numpy(float, na_value=np.nan)


def _labels(index: pd.Index) -> list[str]:
    parts = (label if isinstance(label, tuple) else (label,) for label in index.tolist())
    return [tidy(" ".join(map(written, part))) for part in parts]
