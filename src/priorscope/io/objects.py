"""Reading a table of objects."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from priorscope.errors import InputError
from priorscope.io.sources import open_sheets
from priorscope.names import listing, matches
from priorscope.tables.arranging import arranged
from priorscope.tables.objects import ObjectTable, finished
from priorscope.tables.options import Options
from priorscope.tables.raters import averaged
from priorscope.tables.sheet import Sheet

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".dat", ".xlsx", ".xlsm", ".mat", ".npy", ".npz"}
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
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
) -> ObjectTable:
    """Read objects by features, or similarities or distances between objects.

    `source` is a file, a folder with one file per rater, a DataFrame or an array. The result's
    `notes` say what was read. The keywords settle what the source leaves unclear:

    kind: "features", "similarity" or "distance".
    transpose: the objects are in columns.
    sheet: the sheet of a workbook, or the array in a .mat or .npz file.
    names: the column that names the rows, or "none".
    objects: keep only these objects, in this order.
    drop: columns, rows or raters' files to leave out.
    labels: columns to keep in `.text` and out of the data, such as a class code.
    missing: further values that mean missing, such as -1.
    standardize: give each feature mean 0 and variance 1.
    decimal: "." or ",".
    header: the number, from 1, of the row that names the columns; 0 if none does.
    encoding: the encoding of a text file.
    """
    options = Options(
        kind=kind,
        transpose=transpose,
        sheet=sheet,
        names=names,
        objects=objects,
        drop=drop,
        labels=labels,
        missing=missing,
        standardize=standardize,
        decimal=decimal,
        header=header,
        encoding=encoding,
    )
    if isinstance(source, ObjectTable):
        source, options.kind = source.to_frame(), options.kind or source.kind
    path = Path(source).expanduser() if isinstance(source, str | PathLike) else None
    if path and path.is_dir():
        files, notes, options = _raters_files(path, options)
        sheets = [sheet for file in files for sheet in open_sheets(file, options)]
        return _of_raters(sheets, path.resolve().name, options, notes)
    sheets = open_sheets(source, options)
    if len(sheets) > 1:
        found = matches(options.drop, [sheet.name for sheet in sheets])
        sheets, notes, options = _without_dropped(sheets, found, options)
        return _of_raters(sheets, path.name if path else "the file", options, notes)
    return finished(*arranged(sheets[0], options), options)


def _raters_files(folder: Path, options: Options) -> tuple[list[Path], list[str], Options]:
    try:
        entries = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    except OSError as error:
        raise InputError(f"Can't read {folder}: {error.strerror}.") from None
    files = [
        path
        for path in entries
        if path.suffix.lower() in _TABLE_SUFFIXES and path.stem.lower() not in _NOT_RATERS
    ]
    by_name = matches(options.drop, [file.name for file in files])
    by_stem = matches(options.drop, [file.stem for file in files])
    skipped = [path.name for path in entries if path not in files]
    found = [name or stem for name, stem in zip(by_name, by_stem, strict=True)]
    files, notes, options = _without_dropped(files, found, options)
    if skipped:
        notes.append(f"Skipped what is not a rater's table: {listing(skipped)}.")
    return files, notes, options


def _without_dropped(
    raters: list[Any], found: list[list[int]], options: Options
) -> tuple[list[Any], list[str], Options]:
    """The raters that --drop leaves, a note on the others, and the rest of --drop."""
    dropped = sorted(set().union(*found))
    names = listing(raters[index].name for index in dropped)
    rest = [name for name, places in zip(options.drop, found, strict=True) if not places]
    return (
        [rater for index, rater in enumerate(raters) if index not in dropped],
        [f"Left out, as asked: {names}."] if dropped else [],
        replace(options, drop=rest),
    )


def _of_raters(sheets: list[Sheet], name: str, options: Options, notes: list[str]) -> ObjectTable:
    if not sheets:
        raise InputError(
            f"There are no tables in {name}. Give a file, or a folder of raters' files."
        )
    matrices, unmatched = zip(*(arranged(sheet, options) for sheet in sheets), strict=True)
    mean = averaged(matrices, name)
    mean.notes += notes
    nowhere = [typed for typed in unmatched[0] if all(typed in names for names in unmatched)]
    return finished(mean, nowhere, options)
