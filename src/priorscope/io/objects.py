"""Reading a table of objects."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from priorscope.errors import InputError
from priorscope.io.reader import read
from priorscope.io.text import suffix_of
from priorscope.names import distinct, fold, listing, split_lists
from priorscope.tables.choices import Choices
from priorscope.tables.naming import to_drop
from priorscope.tables.objects import ObjectTable, objects_of
from priorscope.tables.sheet import Sheet

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".dat", ".xlsx", ".xlsm", ".xls", ".ods"}
_TABLE_SUFFIXES |= {".mat", ".npy", ".npz", ".json", ".jsonl"}
_TABLE_SUFFIXES |= {".parquet", ".phy", ".phylip", ".dist", ".nex", ".nexus", ".mtx", ".mm"}
_NOT_RATERS = ("readme", "license", "licence", "notes", "codebook")


def read_objects(
    source: Any,
    *,
    kind: str | None = None,
    transpose: bool = False,
    sheet: str | None = None,
    names: str | None = None,
    roles: Any = None,
    group_by: str | None = None,
    objects: Sequence[str] = (),
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    labels: Sequence[str] = (),
    missing: Sequence[str] = (),
    absent: str | None = None,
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
        Also a folder with one file for each rater, or a stack of raters' arrays, (R, N, N). Or a
        folder for each group of raters: a list of them, or the folder that holds them.
    kind : str, optional
        "features", "similarity" or "distance"; "confusion", "sorts" or "triplets", which are
        turned into similarities; or "counts" or "links", which have a direction.
    transpose : bool
        The objects are in columns.
    sheet : str, optional
        The sheet of a workbook, or the array in a .mat or .npz file.
    names : str, optional
        The column that names the rows, or "none".
    roles : mapping, optional
        For a long list, the columns of any of "objects", "rater", "feature", "pile",
        "value" and "choice", as in ``{"objects": ["left", "right"], "value": "slider"}``.
    group_by : str, optional
        A list's column of groups or conditions, which `discover` then compares.
    objects : sequence of str
        Keep only these objects, in this order.
    drop : sequence of str
        Columns, rows, raters or files to leave out.
    keep : sequence of str
        Values, columns, rows or raters that are data as they stand, though they look like a
        code, an identifier, a total or another scale; or "all".
    labels : sequence of str
        Columns to keep in `text` and out of the data, such as a class code.
    missing : sequence of str
        Further values that mean missing, such as -1.
    absent : {"zero", "missing"}, optional
        What a blank cell, or what a list leaves out, means.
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
        `directed`, `answers`, `panel`, `choices` and `to_frame()`; and `notes` that say what
        was read.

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
        roles=roles,
        group_by=group_by,
        objects=objects,
        drop=drop,
        keep=keep,
        labels=labels,
        missing=missing,
        absent=absent,
        standardize=standardize,
        separator=separator,
        decimal=decimal,
        header=header,
        encoding=encoding,
    )
    if isinstance(source, ObjectTable):
        choices.kind = choices.kind or source.kind
        choices.keep = (*choices.keep, *(source.choices.keep if source.choices else ()))
    if isinstance(source, list | tuple) and source and isinstance(source[0], str | PathLike):
        return _read_groups([Path(own).expanduser() for own in source], choices)
    if not isinstance(source, str | PathLike):
        return read([source], choices, objects_of)
    path = Path(source).expanduser()
    if path.is_dir() and not _tables_in(path):
        folders = [own for own in _entries(path) if own.is_dir() and _tables_in(own)]
        if folders:
            return _read_groups(folders, choices)
    files, notes, choices = raters_files(path, choices) if path.is_dir() else ([path], [], choices)
    return read(files, choices, partial(objects_of, name=path.resolve().name, notes=notes))


def _read_groups(folders: list[Path], choices: Choices) -> ObjectTable:
    """Each folder holds one group's raters."""
    sheets, notes, rests = list[Sheet](), list[str](), []
    for name, folder in zip(distinct([f.resolve().name for f in folders]), folders, strict=True):
        if not folder.is_dir():
            raise InputError(
                f"{folder} is not a folder. Give one table, one folder of raters' files, or such "
                "a folder for each group."
            )
        files, skipped, rest = raters_files(folder, choices)
        sheets += [replace(own, folder=name) for own in read(files, rest, lambda found, _: found)]
        notes += [f"In {name}: {note}" for note in skipped]
        rests.append(rest)
    # A rater who is dropped may be in only one of the folders.
    drop = [name for name in rests[0].drop if all(name in rest.drop for rest in rests)]
    choices = replace(choices, drop=drop, keep=[name for rest in rests for name in rest.keep])
    return objects_of(sheets, choices, listing({own.folder: 0 for own in sheets}), notes)


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    except OSError as error:
        raise InputError(f"Can't read {folder}: {error.strerror}.") from None


def _tables_in(folder: Path) -> list[Path]:
    return [
        path
        for path in _entries(folder)
        if suffix_of(path.name) in _TABLE_SUFFIXES and path.stem.lower() not in _NOT_RATERS
    ]


def raters_files(folder: Path, choices: Choices) -> tuple[list[Path], list[str], Choices]:
    """A folder's tables, notes on its other files, and the choices that are left for the tables."""
    entries, tables = _entries(folder), _tables_in(folder)
    # A file may be named without its suffix.
    by_stem = {fold(path.stem): path.name for path in tables}
    typed = [by_stem.get(fold(name), name) for name in split_lists(choices.drop, [*by_stem])]
    keep, notes = [by_stem.get(fold(name), name) for name in choices.keep], list[str]()
    gone, rest = to_drop(typed, [path.name for path in tables], notes)
    skipped = [path.name for path in entries if path not in tables]
    if skipped:
        notes.append(f"Skipped what is not a rater's table: {listing(skipped)}.")
    kept = [path for at, path in enumerate(tables) if at not in gone]
    if not kept:
        raise InputError(
            f"There are no tables in {folder}. Give a file, or a folder of raters' files."
        )
    return kept, notes, replace(choices, drop=rest, keep=keep)
