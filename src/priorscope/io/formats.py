"""Telling a file's format by its signature. Each format's module has `recognises` and `read`."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from types import ModuleType
from typing import Any

from priorscope.errors import InputError
from priorscope.io import (
    delimited,
    json_rows,
    market,
    matlab,
    networks,
    nexus,
    npy,
    octave,
    parquet,
    phylip,
    workbook,
)
from priorscope.io.text import File, open_file
from priorscope.io.variables import Variables, sheets_among
from priorscope.tables.choices import Choices
from priorscope.tables.objects import sheets_of
from priorscope.tables.sheet import Sheet

# Binary formats come first, since the others decode the file to look at it.
FORMATS = (
    workbook,
    npy,
    matlab,
    parquet,
    market,
    networks,
    octave,
    nexus,
    phylip,
    json_rows,
    delimited,
)

_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"ARROW1": "a Feather file",
    b"$FL2": "an SPSS file",
    b"<stata_dta>": "a Stata file",
    b"\x89HDF": "an HDF5 file",
    b"X\n\0\0": "an R data file",
    b"RDX2\n": "an R data file",
    b"RDX3\n": "an R data file",
    b"Octave-1-": "in Octave's binary format",
    b"%PDF": "a PDF, not a text file",
    b"{\\rtf": "rich text",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML file",
    b"version https://git-lfs": "a Git LFS pointer, not the file that it stands for",
    **{bytes([0x80, protocol]): "a pickle, which could run code" for protocol in range(2, 6)},
}


def open_sheets(source: Any, choices: Choices) -> list[Sheet]:
    """The table in a file, DataFrame or array. A stack of matrices gives one for each rater."""
    if not isinstance(source, str | PathLike) and not hasattr(type(source), "read"):
        return sheets_of(source, choices)
    file = open_file(source, choices.encoding, choices.like.encoding if choices.like else None)
    return sheets_in(file, parse(file, choices), choices)


def parse(file: File, choices: Choices) -> Sheet | Variables:
    """What the file's format gives: a table, or named arrays."""
    with undamaged(file.name):
        module = format_of(file)
        content = module.read(file, choices)
    if choices.sheet is not None and isinstance(content, Sheet) and module is not workbook:
        raise InputError(f"--sheet is for workbooks and archives, and {file.name} has one table.")
    return content


def sheets_in(file: File, content: Sheet | Variables, choices: Choices) -> list[Sheet]:
    with undamaged(file.name):
        sheets = (
            sheets_among(content, file.name, choices) if isinstance(content, dict) else [content]
        )
    for sheet in sheets:
        sheet.notes[:0] = file.notes
    return sheets


def format_of(file: File) -> ModuleType:
    foreign = next((what for mark, what in _FOREIGN.items() if file.content.startswith(mark)), "")
    if file.members and not (workbook.recognises(file) or npy.recognises(file)):
        foreign = "an OpenDocument file" if "mimetype" in file.members else "a zip archive"
    if foreign and not networks.recognises(file):
        raise InputError(f"{file.name} is {foreign}. Save the table as CSV, .xlsx, .mat or .npz.")
    return next(module for module in FORMATS if module.recognises(file))


@contextmanager
def undamaged(name: str) -> Iterator[None]:
    """The libraries that parse files raise errors of many types on a broken one."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{name} is damaged or incomplete ({error}). Save it again.") from error
