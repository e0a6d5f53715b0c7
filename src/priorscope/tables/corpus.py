"""Named documents, as raw text or as counts of words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer

from priorscope.errors import InputError, Option
from priorscope.names import fold, listing, locate, tidy
from priorscope.tables.choices import Choices, ask
from priorscope.tables.sheet import as_pandas

MAX_DOCUMENTS = 1_000_000
MAX_WORDS = 10_000_000
MAX_TOKENS = 100_000_000
_SHORTEST_PROSE = 20  # Characters.
_MOST_METADATA = 20  # Columns of numbers beside a column of texts.


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Corpus:
    """D documents: `texts`, or else (D, V) `counts` whose columns `words` may name."""

    names: tuple[str, ...]
    texts: tuple[str, ...] = ()
    counts: sparse.csr_array | None = None
    words: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    choices: Choices | None = None  # How it was read, if from a table.

    def __post_init__(self) -> None:
        if not self.names:
            raise InputError("There are no documents.")
        _require_at_most(len(self), MAX_DOCUMENTS, "documents")

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return "\n".join([f"A corpus of {len(self):,} documents.", *self.notes])


def as_corpus(documents: Any) -> Corpus:
    """A corpus from texts, texts by name, lists of tokens, a table or a matrix of counts."""
    if isinstance(documents, Corpus):
        return documents
    documents = as_pandas(documents)
    if sparse.issparse(documents):
        return from_counts(documents)
    if isinstance(documents, str | bytes | PathLike) or not isinstance(documents, Iterable):
        raise InputError(
            "Give a list of documents or a matrix of counts. To read a file or folder, "
            "use priorscope.read_documents(path)."
        )
    if isinstance(documents, pd.DataFrame):
        return from_table(documents)
    if isinstance(documents, pd.Series | Mapping):
        return from_items([item for _, item in documents.items()], documents.keys())
    if isinstance(documents, np.ndarray) and documents.dtype.kind in "biuf":
        return from_counts(documents)
    return from_items(list(documents))


def from_items(items: Sequence[Any], names: Iterable[Any] | None = None) -> Corpus:
    """One document for each text, list of tokens or row of counts. A missing text is empty."""
    labels = _labels(names, len(items))
    present = [item for item in items if not (pd.api.types.is_scalar(item) and pd.isna(item))]
    if all(isinstance(item, str) for item in present):
        return Corpus(names=labels, texts=tuple(t if isinstance(t, str) else "" for t in items))
    if not all(pd.api.types.is_list_like(item) for item in present):
        raise InputError("Every document must be a text, a list of tokens, or a row of counts.")
    if not all(isinstance(token, str) for item in present for token in item):
        return from_counts(items, labels)
    counter = DictVectorizer()
    bags = [Counter(item if pd.api.types.is_list_like(item) else ()) for item in items]
    return from_counts(counter.fit_transform(bags), labels, counter.feature_names_)


def from_table(frame: pd.DataFrame, column: str | None = None) -> Corpus:
    """The texts in `column`, in `text` or in the only column of prose; or else counts."""
    headings = [str(name).strip() for name in frame.columns]
    numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in frame.dtypes]
    counts = _table_of_counts(frame, numeric) if column is None else None
    if counts is not None:
        return counts
    place = locate([column], headings, "column")[0] if column else _text_column(frame, numeric)
    if numeric[place] and frame.iloc[:, place].notna().any():
        raise ask(f"Column {headings[place]!r} holds numbers.", {Option("column"): "for the texts"})
    cells = [
        cell if isinstance(cell, list | tuple) or pd.isna(cell) else str(cell)
        for cell in frame.iloc[:, place]
    ]
    corpus = from_items(cells, frame.index)
    return replace(corpus, notes=(f"The documents are in column {headings[place]!r}.",))


def from_counts(
    matrix: Any, names: Iterable[Any] | None = None, words: Iterable[Any] = ()
) -> Corpus:
    """Documents from a (D, V) matrix of whole numbers, dense or sparse."""
    if sparse.issparse(matrix):
        # A few bytes can declare any shape, and each row or column then costs memory.
        _require_at_most(matrix.shape[0], MAX_DOCUMENTS, "documents")
        _require_at_most(matrix.shape[-1], MAX_WORDS, "words")
    try:
        counts = sparse.csr_array(matrix if sparse.issparse(matrix) else np.asarray(matrix, float))
    except (TypeError, ValueError):
        counts = None
    if counts is None or counts.ndim != 2:
        raise InputError("Counts must be a matrix of numbers: documents by words.")
    labels, words = _labels(names, counts.shape[0]), tuple(map(str, words))
    values = counts.data.astype(float)
    wrong = np.flatnonzero(~(values >= 0) | (values != np.floor(values)))
    if len(wrong):
        row = np.searchsorted(counts.indptr, wrong[0], "right") - 1
        column = counts.indices[wrong[0]]
        found = "no value" if np.isnan(values[wrong[0]]) else f"{values[wrong[0]]:g}"
        raise ask(
            f"Counts must be whole numbers from 0, but document {labels[row]} has {found} in "
            f"column {repr(words[column]) if words else column + 1}. Give raw counts, not weights, "
            "and write 0 in empty cells.",
            {Option("drop"): "to leave other columns out"},
        )
    require_few_tokens(values.sum())
    counts = counts.astype(np.int64)
    counts.sum_duplicates()
    counts.eliminate_zeros()
    return Corpus(names=labels, counts=counts, words=words)


def require_few_tokens(tokens: float) -> None:
    _require_at_most(tokens, MAX_TOKENS, "tokens")


def _require_at_most(count: float, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"{count:,.0f} {things} are over the limit of {limit:,}. Use a sample.")


def _table_of_counts(frame: pd.DataFrame, numeric: list[bool]) -> Corpus | None:
    """The counts in a table of numbers, with at most one column of names; None for other tables."""
    numbers, others = frame.loc[:, numeric].astype(float), frame.loc[:, np.logical_not(numeric)]
    words = () if isinstance(frame.columns, pd.RangeIndex) else map(tidy, numbers.columns)
    if others.shape[1] == 0:
        if numbers.shape[1] < 2:
            raise InputError("The table holds neither texts nor counts of several words.")
        return from_counts(numbers, frame.index, words)
    title, names = others.columns[0], others.iloc[:, 0]
    if others.shape[1] > 1 or numbers.shape[1] < 2 or fold(title) == "text":
        return None
    if numbers.shape[1] <= _MOST_METADATA and _mean_length(names) >= _SHORTEST_PROSE:
        return None
    note = f"Column {title!r} names the rows."
    return replace(from_counts(numbers, names, words), notes=(note,))


def _mean_length(cells: pd.Series) -> float:
    return float(np.mean([len(str(cell)) for cell in cells.dropna()] or [0]))


def _text_column(frame: pd.DataFrame, numeric: list[bool]) -> int:
    texts = {place: str(frame.columns[place]) for place in np.flatnonzero(np.logical_not(numeric))}
    lengths = {place: _mean_length(frame.iloc[:, place]) for place in texts}
    called_text = [place for place, name in texts.items() if fold(name) == "text"]
    prose = [p for p in texts if lengths[p] >= max(_SHORTEST_PROSE, max(lengths.values()) / 3)]
    for candidates in (called_text, prose, [0] * (len(numeric) == 1)):
        if len(candidates) == 1:
            return int(candidates[0])
    raise ask(
        f"No column is called 'text', and {listing(texts.values())} hold words.",
        {Option("column"): "to choose one", Option("drop"): "to leave them out of counts"},
    )


def _labels(names: Iterable[Any] | None, count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count) if names is None else names))
