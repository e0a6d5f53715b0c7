"""Telling a file's format by its signature. Each format's module has `recognises` and `parse`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from priorscope.errors import InputError
from priorscope.io import (
    bags,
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
from priorscope.io.text import File

# Binary formats come first, since the others decode the file to look at it.
FORMATS = (
    workbook,
    npy,
    matlab,
    parquet,
    market,
    bags,
    networks,
    octave,
    nexus,
    phylip,
    json_rows,
    delimited,
)

_FOREIGN = {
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


def recognise(file: File) -> ModuleType:
    """The module of the file's format. One that is known and not read is refused by name."""
    foreign = next((what for mark, what in _FOREIGN.items() if file.content.startswith(mark)), "")
    if file.members and not (workbook.recognises(file) or npy.recognises(file)):
        foreign = "a zip archive, but no workbook"
    if re.match(rb"(?i)\W{0,3}dl[\s,]+n[rcm]?\s*=", file.content[:100]):
        foreign = "in UCINET's DL format, which is not read"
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
