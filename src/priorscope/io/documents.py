"""Reading documents: a folder of texts, a text per line, a column of a table, or counts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from priorscope.errors import InputError, Option, choose
from priorscope.io import delimited, phylip
from priorscope.io.formats import recognise, undamaged
from priorscope.io.reader import read
from priorscope.io.text import File, open_file, suffix_of
from priorscope.io.unpacking import require_small
from priorscope.names import counted, listing, tidy
from priorscope.tables.choices import Choices
from priorscope.tables.corpus import Corpus, as_corpus, from_counts, from_items, from_table
from priorscope.tables.documents import corpus_of
from priorscope.tables.sheet import as_pandas

_TEXT_SUFFIXES = {"", ".txt", ".text", ".md", ".rst", ".tex"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".xls"}
_HIDDEN = re.compile(r"(^|/)(\.|~\$|__MACOSX)")
_SAMPLE_LINES = 50


def read_documents(
    source: Any,
    *,
    layout: str | None = None,
    column: str | None = None,
    transpose: bool = False,
    sheet: str | None = None,
    names: str | None = None,
    roles: Any = None,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    missing: Sequence[str] = (),
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    like: Any = None,
) -> Corpus:
    """Read documents from a folder, a file, or anything that `TopicHierarchy.fit` takes.

    Parameters
    ----------
    source : path, list of str, DataFrame or array
    layout : {"lines", "table"}, optional
        Where a file's name and content leave that open.
    column : str, optional
        The column of a table that holds the texts; by default, "text". A table without one holds
        counts, with a row for each document.
    transpose : bool
        The documents' counts are in columns.
    roles : mapping, optional
        For a list of counts, the columns of the "objects", the "feature" and the "value": that is,
        of the documents, the words and the counts.
    sheet, names, drop, keep, missing, separator, decimal, header, encoding, like
        As in `read_records`.

    Returns
    -------
    Corpus
        With `names`, `notes`, and `texts` or else `counts`, (documents, words), and `words`.
    """
    source = as_pandas(source)
    if isinstance(source, pd.DataFrame) and column is not None:
        return from_table(source, column)
    if not isinstance(source, str | PathLike):
        return as_corpus(source)
    path = Path(source).expanduser()
    choices = Choices(
        sheet=sheet,
        names=names,
        roles=roles,
        drop=drop,
        keep=keep,
        labels=[column] if column else (),
        missing=missing,
        separator=separator,
        decimal=decimal,
        header=header,
    )
    for_tables = transpose or choices != Choices()
    as_lines = layout and choose("layout", layout, {"lines": True, "table": False})
    if (path.is_dir() or as_lines) and for_tables:
        raise InputError(f"{path} is read as plain text, so options for tables don't apply.")
    choices = replace(choices, encoding=encoding, like=like)
    if path.is_dir():
        corpus = _read_folder(path, choices)
    else:
        file = open_file(path, choices)
        is_table = not as_lines and (layout or for_tables or _is_table(file, choices))
        corpus = _read_table(file, choices) if is_table else _read_lines(file)
    if transpose or (choices.like and choices.like.transpose and corpus.counts is not None):
        corpus = _transposed(corpus)
    if corpus.choices:
        corpus = replace(corpus, choices=replace(corpus.choices, transpose=transpose))
    content = (
        "text" if corpus.counts is None else f"counts of {counted(corpus.counts.shape[1], 'word')}"
    )
    summary = f"Read {counted(len(corpus), 'document')} from {path.resolve().name}, as {content}."
    return replace(corpus, notes=(summary, *corpus.notes))


def _read_folder(folder: Path, choices: Choices) -> Corpus:
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    files = {
        name: path for name, path in paths.items() if not _HIDDEN.search(name) and path.is_file()
    }
    texts = {n for n in files if suffix_of(n) in _TEXT_SUFFIXES or n[-1].isdigit()}
    names, others = sorted(texts, key=_natural_order), sorted(files.keys() - texts)
    if not names:
        found = f" It holds {listing(others)}: name one file, or save them as text." * bool(others)
        raise InputError(f"{folder} holds no text files (.txt, .md).{found}")
    require_small(sum(files[name].stat().st_size for name in names), folder.name)
    opened = [open_file(files[name], choices) for name in names]
    corpus = from_items([file.text for file in opened], names)
    notes = [note for file in opened for note in file.notes]
    if len(notes) > 1:
        notes[1:] = [f"The encoding was also inferred for {counted(len(notes) - 1, 'other file')}."]
    if others:
        notes.append(f"Left out {counted(len(others), 'file')} of other types: {listing(others)}.")
    return replace(corpus, notes=tuple(notes))


def _read_lines(file: File) -> Corpus:
    lines = dict(enumerate(file.text.rstrip().split("\n"), 1))
    kept = {number: tidy(line) for number, line in lines.items() if line.strip()}
    if not kept:
        raise InputError(f"{file.name} is empty.")
    notes = [*file.notes, "Each line is a document, named by its number."]
    if len(kept) < len(lines):
        notes.append(f"Left out {counted(len(lines) - len(kept), 'blank line')}.")
    return replace(as_corpus(kept), notes=tuple(notes))


def _read_table(file: File, choices: Choices) -> Corpus:
    # Counts are turned once they are sparse.
    like = choices.like and replace(choices.like, transpose=False)
    return read([file], replace(choices, like=like), corpus_of, sparse=True)


def _is_table(file: File, choices: Choices) -> bool:
    """By its format or suffix, or by lines that are numbers or are under a `text` header."""
    with undamaged(file.name):
        if recognise(file) not in (delimited, phylip) or file.suffix in _TABLE_SUFFIXES:
            return True
    lines = [line.strip() for line in file.opening.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]]
    lines = [line for line in lines if line]
    if len(lines) < 2:
        return False
    rows = [re.split(r"[\s,;]+", line)[1:] for line in lines[1:]]
    numbers = all(re.fullmatch(r"[-+\d.eE]+", cell) for row in rows for cell in row)
    titles = "|".join(map(re.escape, ["text", *(choices.like.labels if choices.like else ())]))
    headed = re.search(rf'(?i)(^|[\t,;])"?({titles})"?($|[\t,;])', lines[0])
    return bool(headed) or (numbers and len(set(map(len, rows))) == 1 and len(rows[0]) > 0)


def _transposed(corpus: Corpus) -> Corpus:
    if corpus.counts is None:
        raise InputError(Option("transpose"), " applies only to a table of counts.")
    names = corpus.words or range(1, corpus.counts.shape[1] + 1)
    return replace(
        from_counts(corpus.counts.T, names, corpus.names),
        notes=corpus.notes,
        choices=corpus.choices,
    )


def _natural_order(name: str) -> tuple[list[Any], str]:
    """Puts doc2 before doc10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name
