"""Telling a file's format from its content, and opening it as a sheet."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pandas as pd

from priorscope.errors import InputError
from priorscope.io.delimited import read_delimited
from priorscope.io.layout import find_table
from priorscope.io.matlab import read_matlab
from priorscope.io.text import decode, read_bytes
from priorscope.io.variables import read_numpy, sheets_of
from priorscope.io.workbook import read_workbook
from priorscope.tables.options import Options
from priorscope.tables.sheet import Sheet, as_sheet

_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"PAR1": "a Parquet file",
    b"ARROW1": "a Feather file",
    b"$FL2": "an SPSS file",
    b"<stata_dta>": "a Stata file",
    b"\x89HDF": "an HDF5 file",
    b"X\n\0\0": "an R data file",
    b"RDX": "an R data file",
    b"%PDF": "a PDF",
    b"{\\rtf": "rich text",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML file",
    b"version https://git-lfs": "a Git LFS pointer, not the file that it stands for",
    **{bytes([0x80, protocol]): "a pickle, which could run code" for protocol in range(2, 6)},
}


def open_sheets(source: Any, options: Options) -> list[Sheet]:
    """The table in a file, DataFrame or array. A stack of matrices in a file gives several."""
    if isinstance(source, str | PathLike):
        return _open_content(read_bytes(source), Path(source).name, options)
    if hasattr(source, "read"):
        content = source.read()
        return _open_content(
            content.encode() if isinstance(content, str) else content, "the file", options
        )
    return [as_sheet(source)]


def _open_content(content: bytes, name: str, options: Options) -> list[Sheet]:
    for magic, what in _FOREIGN.items():
        if content.startswith(magic):
            raise _unsupported(name, what)
    if content.startswith(b"PK\x03\x04"):
        with _undamaged(name):
            members = ZipFile(BytesIO(content)).namelist()
            is_workbook = "xl/workbook.xml" in members
            grid = read_workbook(content, name, options.sheet) if is_workbook else None
        if grid:
            return [find_table(grid, options.header)]
        if not any(member.endswith(".npy") for member in members):
            what = "an OpenDocument file" if "mimetype" in members else "a zip archive"
            raise _unsupported(name, what)
    is_matlab = content[124:128] in (b"\0\1IM", b"\1\0MI", b"\0\2IM") or (
        name.lower().endswith(".mat") and b"\0" in content[:4]
    )
    if is_matlab or content.startswith((b"\x93NUMPY", b"PK\x03\x04")):
        with _undamaged(name):
            variables = (read_matlab if is_matlab else read_numpy)(content, name)
        return sheets_of(variables, name, options)
    if options.sheet is not None:
        raise InputError(f"--sheet is for workbooks and archives, and {name} is text.")
    text, notes = decode(content, name, options.encoding)
    if name.lower().removesuffix(".gz").endswith((".json", ".jsonl", ".ndjson")):
        sheet = _from_json(text, name)
    else:
        sheet = find_table(read_delimited(text, name, options.decimal), options.header)
    return [replace(sheet, notes=notes + sheet.notes)]


def _from_json(text: str, name: str) -> Sheet:
    """A list of rows, an object of columns, or one object on each line."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        content = []
        for number, line in enumerate(text.split("\n"), 1):
            try:
                content += [json.loads(line)] if line.strip() else []
            except (ValueError, RecursionError):
                raise InputError(f"Line {number} of {name} is not valid JSON.") from None
    with _undamaged(name, "does not hold a list of rows"):
        frame = pd.DataFrame(content)
    sheet = as_sheet(frame, name)
    return replace(sheet, lines=sheet.lines + 1)


def _unsupported(name: str, what: str) -> InputError:
    return InputError(f"{name} is {what}. Save the table as CSV, .xlsx, .mat or .npz.")


@contextmanager
def _undamaged(name: str, problem: str = "is damaged or incomplete") -> Iterator[None]:
    """The libraries that parse binary files raise errors of many types on a broken one."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{name} {problem} ({error}). Save it again.") from error
