"""Reading documents: a folder of texts, a text per line, a column of a table, or counts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, is_zipfile

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import mmread

from priorscope.errors import InputError, choose
from priorscope.io.records import read_records
from priorscope.io.text import decode, read_bytes, require_small
from priorscope.names import counted, listing
from priorscope.tables.corpus import Corpus, as_corpus, from_counts, from_items, from_table

_TEXT_SUFFIXES = {"", ".txt", ".text", ".md", ".rst", ".tex"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".mat", ".npy", ".npz"}
_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
_PACKED_SUFFIXES = {".gz", ".bz2", ".xz"}
_SAMPLE_LINES = 50


def read_documents(
    source: Any,
    *,
    layout: str | None = None,
    column: str | None = None,
    transpose: bool = False,
    sheet: str | None = None,
    names: str | None = None,
    drop: Sequence[str] = (),
    missing: Sequence[str] = (),
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
) -> Corpus:
    """Read documents from a folder, a file, or anything that `TopicHierarchy.fit` takes.

    `layout` is "lines" or "table", where a file's name and content leave that open. A table holds
    texts in `column` (by default, `text`), or else counts with a row for each document, or a
    column if `transpose`. The other options are those of `read_records`.
    """
    if isinstance(source, pd.DataFrame) and column is not None:
        return from_table(source, column)
    if not isinstance(source, str | PathLike):
        return as_corpus(source)
    path = Path(source).expanduser()
    options: dict[str, Any] = {"sheet": sheet, "names": names, "drop": drop, "missing": missing}
    options |= {"decimal": decimal, "header": header}
    for_tables = (
        column is not None or transpose or any(v not in (None, (), []) for v in options.values())
    )
    as_lines = layout and choose("layout", layout, {"lines": True, "table": False})
    if path.is_dir() or as_lines:
        if for_tables:
            raise InputError(f"{path} is read as plain text, so options for tables don't apply.")
        corpus = _read_folder(path, encoding) if path.is_dir() else _read_lines(path, encoding)
    elif (matrix := _read_sparse(path)) is not None:
        corpus = from_counts(matrix, range(1, matrix.shape[0] + 1))
    elif layout or for_tables or _is_table(path, encoding):
        corpus = _read_table(path, column, encoding=encoding, **options)
    else:
        corpus = _read_lines(path, encoding)
    if transpose:
        corpus = _transposed(corpus)
    content = (
        "text" if corpus.counts is None else f"counts of {counted(corpus.counts.shape[1], 'word')}"
    )
    read = f"Read {counted(len(corpus), 'document')} from {path.resolve().name}, as {content}."
    return replace(corpus, notes=(read, *corpus.notes))


def _read_folder(folder: Path, encoding: str | None) -> Corpus:
    files = {
        name: path
        for path in folder.rglob("*")
        if not re.search(r"(^|/)(\.|~\$|__MACOSX)", name := path.relative_to(folder).as_posix())
        and path.is_file()
    }
    texts = {n for n, path in files.items() if _suffix(path) in _TEXT_SUFFIXES or n[-1].isdigit()}
    names, others = sorted(texts, key=_natural_order), sorted(files.keys() - texts)
    if not names:
        found = f" It holds {listing(others)}: name one file, or save them as text." * bool(others)
        raise InputError(f"{folder} holds no text files (.txt, .md).{found}")
    require_small(sum(files[name].stat().st_size for name in names), folder.name)
    decoded = [decode(read_bytes(files[name]), name, encoding) for name in names]
    notes = [note for _, guesses in decoded for note in guesses]
    if len(notes) > 1:
        notes[1:] = [f"The encoding was also inferred for {counted(len(notes) - 1, 'other file')}."]
    if others:
        notes.append(f"Left out {counted(len(others), 'file')} of other types: {listing(others)}.")
    return replace(from_items([text for text, _ in decoded], names), notes=tuple(notes))


def _read_lines(path: Path, encoding: str | None) -> Corpus:
    text, notes = decode(read_bytes(path), path.name, encoding)
    lines = dict(enumerate(text.rstrip().split("\n"), 1))
    kept = {number: line for number, line in lines.items() if line.strip()}
    if not kept:
        raise InputError(f"{path.name} is empty.")
    notes.append("Each line is a document, named by its number.")
    if blank := len(lines) - len(kept):
        notes.append(f"Left out {counted(blank, 'blank line')}.")
    return replace(as_corpus(kept), notes=tuple(notes))


def _read_table(path: Path, column: str | None, **options: Any) -> Corpus:
    records = read_records(path, labels=[column] if column else (), **options)
    notes = records.notes
    if column is None and options["header"] is None and _lacks_header(records.frame):
        options["header"] = 0
        records = read_records(path, **options)
        notes = (*records.notes, "The first row was read as a document; --header 1 says otherwise.")
    corpus = from_table(records.frame, column)
    return replace(corpus, notes=(*notes, *corpus.notes))


def _lacks_header(frame: pd.DataFrame) -> bool:
    """Whether a supposed heading is a sentence, other than a survey's question."""
    headings = [str(name).casefold() for name in frame.columns]
    long = [name for name in headings if name.count(" ") >= 5 or len(name) > 60]
    return "text" not in headings and any(not name.endswith(("?", ":")) for name in long)


def _read_sparse(path: Path) -> Any:
    """The matrix in a Matrix Market file or in SciPy's sparse archive; None for other files."""
    try:
        if _suffix(path) == ".mtx":
            return mmread(BytesIO(read_bytes(path)))
        if _suffix(path) == ".npz" and is_zipfile(path):
            with np.load(path) as archive:
                if {"format", "shape", "data"} <= set(archive):
                    return sparse.load_npz(path)
    except InputError:
        raise
    except (ValueError, KeyError, OverflowError, BadZipFile) as error:
        raise InputError(f"{path.name} is not a readable sparse matrix: {error}") from None
    return None


def _is_table(path: Path, encoding: str | None) -> bool:
    """By its suffix, or by lines that are JSON objects, numbers or under a `text` header."""
    if _suffix(path) in _TABLE_SUFFIXES | _JSON_SUFFIXES:
        return True
    text, _ = decode(read_bytes(path), path.name, encoding)
    lines = [line.strip() for line in text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]]
    lines = [line for line in lines if line]
    if len(lines) < 2:
        return False
    rows = [re.split(r"[\s,;]+", line)[1:] for line in lines[1:]]
    numbers = all(re.fullmatch(r"[-+\d.eE]+", cell) for row in rows for cell in row)
    return (
        all(line.startswith("{") and line.endswith("}") for line in lines)
        or (numbers and len(set(map(len, rows))) == 1 and len(rows[0]) > 0)
        or bool(re.search(r'(?i)(^|[\t,;])"?text"?($|[\t,;])', lines[0]))
    )


def _transposed(corpus: Corpus) -> Corpus:
    if corpus.counts is None:
        raise InputError("--transpose applies only to a table of counts.")
    names = corpus.words or range(1, corpus.counts.shape[1] + 1)
    return replace(from_counts(corpus.counts.T, names, corpus.names), notes=corpus.notes)


def _suffix(path: Path) -> str:
    packed = path.suffix.lower() in _PACKED_SUFFIXES
    return (path.with_suffix("") if packed else path).suffix.lower()


def _natural_order(name: str) -> tuple[list[Any], str]:
    """Puts doc2 before doc10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name
