"""Reading a table of objects."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from priorscope.errors import InputError
from priorscope.io.formats import open_sheets
from priorscope.io.text import suffix_of
from priorscope.names import fold, listing
from priorscope.tables.choices import Choices
from priorscope.tables.naming import to_drop
from priorscope.tables.objects import ObjectTable, objects_of

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".dat", ".xlsx", ".xlsm", ".mat", ".npy", ".npz"}
_TABLE_SUFFIXES |= {".parquet", ".phy", ".phylip", ".dist", ".nex", ".nexus", ".mtx", ".mm"}
_NOT_RATERS = ("readme", "license", "licence", "notes", "codebook")


def read_objects(
    source: Any,
    *,
    kind: str | None = None,
    transpose: bool = False,
    sheet: str | None = None,
    names: str | None = None,
    objects: Sequence[str] = (),
    drop: Sequence[str] = (),
    labels: Sequence[str] = (),
    missing: Sequence[str] = (),
    standardize: bool = False,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
) -> ObjectTable:
    """Read objects by features, or similarities or distances between objects.

    Parameters
    ----------
    source : path, DataFrame or array
        Also a folder with one file for each rater, or a stack of raters' arrays, (R, N, N).
    kind : {"features", "similarity", "distance", "confusion", "counts", "links"}, optional
        Confusions count the responses to stimuli, and are turned into similarities. Counts and
        links have a direction.
    transpose : bool
        The objects are in columns.
    sheet : str, optional
        The sheet of a workbook, or the array in a .mat or .npz file.
    names : str, optional
        The column that names the rows, or "none".
    objects : sequence of str
        Keep only these objects, in this order.
    drop : sequence of str
        Columns, rows or raters' files to leave out.
    labels : sequence of str
        Columns to keep in `text` and out of the data, such as a class code.
    missing : sequence of str
        Further values that mean missing, such as -1.
    standardize : bool
        Give each feature mean 0 and variance 1.
    separator : str, optional
        The character between cells, or "tab", "space" or "none".
    decimal : {".", ","}, optional
    header : int, optional
        The number, from 1, of the row that names the columns; 0 if none does.
    encoding : str, optional
        Of a text file.

    Returns
    -------
    ObjectTable
        With `values`, (N, M) or (N, N); `objects`, `features`, `kind`, `text`, `raters`,
        `directed` and `to_frame()`; and `notes` that say what was read.

    Examples
    --------
    >>> import pandas as pd
    >>> import priorscope as ps
    >>> frame = pd.DataFrame({"animal": ["cat", "owl", "cod"], "fur": [1, 0, 0], "legs": [4, 2, 0]})
    >>> ps.read_objects(frame).objects
    ('cat', 'owl', 'cod')
    """
    choices = Choices(
        kind=kind,
        transpose=transpose,
        sheet=sheet,
        names=names,
        objects=objects,
        drop=drop,
        labels=labels,
        missing=missing,
        standardize=standardize,
        separator=separator,
        decimal=decimal,
        header=header,
        encoding=encoding,
    )
    if isinstance(source, ObjectTable):
        choices.kind = choices.kind or source.kind
    if not isinstance(source, str | PathLike):
        return objects_of(open_sheets(source, choices), choices)
    path = Path(source).expanduser()
    if not path.is_dir():
        return objects_of(open_sheets(source, choices), choices, path.name)
    files, notes, choices = _raters_files(path, choices)
    sheets = [sheet for file in files for sheet in open_sheets(file, choices)]
    return objects_of(sheets, choices, path.resolve().name, notes)


def _raters_files(folder: Path, choices: Choices) -> tuple[list[Path], list[str], Choices]:
    """The tables that --drop leaves in a folder, notes on the rest, and what --drop has left."""
    try:
        entries = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    except OSError as error:
        raise InputError(f"Can't read {folder}: {error.strerror}.") from None
    tables = [
        path
        for path in entries
        if suffix_of(path.name) in _TABLE_SUFFIXES and path.stem.lower() not in _NOT_RATERS
    ]
    # A file may be named without its suffix.
    by_stem = {fold(path.stem): path.name for path in tables}
    typed, notes = [by_stem.get(fold(name), name) for name in choices.drop], list[str]()
    gone, rest = to_drop(typed, [path.name for path in tables], notes)
    if skipped := [path.name for path in entries if path not in tables]:
        notes.append(f"Skipped what is not a rater's table: {listing(skipped)}.")
    if not (kept := [path for at, path in enumerate(tables) if at not in gone]):
        raise InputError(
            f"There are no tables in {folder}. Give a file, or a folder of raters' files."
        )
    return kept, notes, replace(choices, drop=rest)
