"""A DataFrame of cells with notes: what every file, array or DataFrame first becomes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from priorscope.errors import InputError
from priorscope.names import distinct, listing, tidy
from priorscope.tables.cells import as_cell, written
from priorscope.tables.choices import ColumnType

MAX_CELLS = 100_000_000

_SIMPLE_WORD = "[-0-9A-Za-z_]*"


@dataclass(kw_only=True, eq=False)
class Sheet:
    """The columns of `frame` hold numbers or cells, and its index is each row's line in the source.

    `type_columns` fills in the last five fields. Columns that are not in `numbers` are text. What
    is wrong with a column waits in `unread` and `doubts`, since the column may never be used.
    """

    name: str
    frame: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    headed: bool = True  # Whether the columns' names are the user's, not our numbering.
    untitled: Collection[str] = ()  # Columns whose header cell was blank.
    captions: dict[str, str] = field(default_factory=dict)  # The words just below the header.
    names: pd.Series | None = None  # The rows' names.
    title: str = ""  # What the source calls the names, or the values.
    labels: Sequence[str] = ()  # Columns that are text, whatever they hold.
    saved_beside: Sequence[str] = ()  # Those of them that were vectors beside a matrix.
    is_array: bool = False  # If so, no column holds names.
    is_network: bool = False  # If so, it is a square with no margins.
    objects_in_columns: bool = False
    kind: str | None = None  # What the format is for, if it is for pairs of objects.
    sparse: Any = None  # A sparse matrix in place of `frame`, for a reader that asks for one.
    row_word: str = "row"
    separator: str | None = None
    decimal: str = ""  # The marks that the table's numbers prove.

    numbers: pd.DataFrame = field(default_factory=pd.DataFrame)
    types: dict[str, ColumnType] = field(default_factory=dict)
    unread: dict[str, pd.Series] = field(default_factory=dict)  # Words among a column's numbers.
    doubts: dict[str, InputError] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return self.frame.columns.tolist()

    @property
    def text_columns(self) -> list[str]:
        numeric = set(self.numbers.columns.tolist())
        return [column for column in self.columns if column not in numeric]

    def copy(self) -> "Sheet":
        return replace(self, notes=[*self.notes], unread={**self.unread})

    def place(self, line: int, column: str) -> str:
        """Where a cell is, for a message."""
        named = f" ({self.names[line]!r})" if self.names is not None and self.names[line] else ""
        return f"{self.row_word} {line}{named}, column {column!r} of {self.name}"

    def text(self, column: str) -> pd.Series:
        """A column as tidy text."""
        cells = self.frame[column]
        # Long columns of names that pandas parsed are checked at once, and others cell by cell.
        words = cells.str if isinstance(cells.dtype, pd.StringDtype) and not cells.hasnans else None
        if words is not None and (words.isalnum().all() or words.fullmatch(_SIMPLE_WORD).all()):
            return cells
        codes, found = pd.factorize(cells.to_numpy(object), use_na_sentinel=False)
        # A column of whole numbers with a gap is often saved as floats.
        texts = [tidy(written(cell)) for cell in found]
        texts = [t[:-2] if t.endswith(".0") and t[:-2].isdecimal() else t for t in texts]
        return pd.Series(np.array(texts, object)[codes], cells.index, dtype=object)

    def row_names(self) -> list[str]:
        """The rows' names, or their numbers where they have none."""
        names = [""] * len(self.frame) if self.names is None else self.names.tolist()
        first = min(self.frame.index[0], 1)
        return names if all(names) else [name or str(at) for at, name in enumerate(names, first)]

    def name_rows(self, names: Sequence[str], title: str = "") -> None:
        self.names, self.title = cell_column(names, self.frame.index), title

    def name_rows_by(self, column: str) -> None:
        self.names, self.title = self.text(column), "" if column in self.untitled else column
        self.drop_columns([column])

    def drop_columns(self, columns: Collection[str]) -> None:
        if len(columns):
            self.frame = self.frame.drop(columns=columns)
        present = [name for name in columns if name in self.numbers]
        if present:
            self.numbers = self.numbers.drop(columns=present)

    def drop_rows(self, lines: Any) -> None:
        if len(lines) == len(self.frame):
            raise InputError(f"No rows of {self.name} are left to read.")
        self.frame, self.numbers = self.frame.drop(lines), self.numbers.drop(lines)
        self.names = None if self.names is None else self.names.drop(lines)

    def transposed(self) -> "Sheet":
        """Rows as columns, with their cells as they were written."""
        if not self.columns:
            raise InputError(f"{self.name} has names but no data.")
        cells = self.frame.to_numpy().T
        lines, columns = np.arange(len(cells)) + 1, numbered_apart(self.row_names(), self.notes)
        frame = pd.DataFrame(cells, lines, columns, dtype=cells.dtype)
        turned = replace(self, frame=frame, headed=self.names is not None, names=None)
        turned.labels, turned.untitled, turned.row_word = (), (), "case"
        if self.headed:
            turned.name_rows(self.columns, self.title)
        return turned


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
    given = pd.DataFrame(data, copy=False)
    kinds = [dtype.kind for dtype in given.dtypes.tolist()]
    if "c" in kinds:
        raise InputError(f"There are complex numbers in {name}. Take their real part or size.")
    notes: list[str] = []
    titles = [label or str(place) for place, label in enumerate(_labels(given.columns))]
    frame = given.set_axis(numbered_apart(titles, notes), axis=1)
    frame.index = pd.RangeIndex(first, first + len(frame))
    textual = [
        title
        for title, kind in zip(frame.columns.tolist(), kinds, strict=True)
        if kind not in "biuf"
    ]
    for title in textual:
        values = frame[title].astype(object)
        frame[title] = cell_column(map(as_cell, values.where(values.notna(), None)), frame.index)
    headed, named = (
        axis.name is not None or not axis.equals(pd.RangeIndex(len(axis)))
        for axis in (given.columns, given.index)
    )
    sheet = Sheet(name=name, frame=frame, notes=notes, headed=headed)
    sheet.is_array = not headed and not textual
    if named:
        sheet.name_rows(_labels(given.index), str(given.index.name or ""))
    return sheet


def cell_column(cells: Iterable[Any], lines: pd.Index) -> pd.Series:
    return pd.Series(list(cells), lines, dtype=object)


def _labels(index: pd.Index) -> list[str]:
    if index.dtype.kind in "iu":
        return list(map(str, index.tolist()))
    parts = (label if isinstance(label, tuple) else (label,) for label in index.tolist())
    return [tidy(" ".join(map(written, part))) for part in parts]
