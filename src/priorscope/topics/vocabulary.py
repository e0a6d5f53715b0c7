"""Choosing the words to model, and counting them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from priorscope.arrays import Flags, Integers
from priorscope.errors import InputError, Option, choose, require_count
from priorscope.tables.corpus import Corpus
from priorscope.topics.bursts import is_bursty
from priorscope.topics.tokens import is_filler, tokenize

# scikit-learn's list holds some words that can be a document's subject, and no contractions.
_SUBJECTS = "amount bill cry detail fill fire front interest mill mine move part side system"
_CONTRACTED = "aren didn does doesn don hasn haven isn ll ve wasn weren wouldn couldn shouldn did"
ENGLISH = (ENGLISH_STOP_WORDS - set(_SUBJECTS.split())) | set(_CONTRACTED.split())
_SURELY_ENGLISH = frozenset({"the", "and", "of", "to", "or", "with", "that"})


@dataclass(frozen=True, kw_only=True)
class WordRules:
    """The settings that decide what is counted, to be applied to any set of training documents."""

    raw_text: bool
    stop_words: Any
    min_documents: int | None
    max_words: int
    count_repeats: bool | None

    def choose(
        self, counts: sparse.csr_array, words: tuple[str, ...], among: Integers | None
    ) -> tuple[Integers, str]:
        """The columns to model, from all or from those `among`, and a note on the rest."""
        among = np.arange(len(words)) if among is None else among
        keep, note = select_words(
            counts[:, among],
            tuple(words[column] for column in among),
            raw_text=self.raw_text,
            stop_words=self.stop_words,
            min_documents=self.min_documents,
            max_words=self.max_words,
        )
        return among[keep], note

    def counts_repeats(self, counts: sparse.csr_array) -> bool:
        return not is_bursty(counts) if self.count_repeats is None else bool(self.count_repeats)


def count_words(corpus: Corpus) -> tuple[sparse.csr_array, tuple[str, ...]]:
    """(D, V) counts of every token in a corpus, and the V words."""
    if corpus.counts is not None:
        return corpus.counts, corpus.words or tuple(map(str, range(corpus.counts.shape[1])))
    counter = CountVectorizer(analyzer=tokenize)
    try:
        counts = sparse.csr_array(counter.fit_transform(corpus.texts))
    except ValueError:  # Not one token.
        return sparse.csr_array((len(corpus), 0), dtype=np.int64), ()
    return counts, tuple(counter.get_feature_names_out())


def select_words(
    counts: sparse.csr_array,
    words: tuple[str, ...],
    *,
    raw_text: bool,
    stop_words: Any,
    min_documents: int | None,
    max_words: int,
) -> tuple[Flags, str]:
    """Which of the V words to keep, and a note on those left out.

    Counts that the user made are taken as they are, unless the settings say otherwise.
    """
    frequency, spread = counts.sum(axis=0), (counts > 0).sum(axis=0)
    keep, reasons = np.ones(len(words), bool), []

    def leave_out(unwanted: Flags, reason: str) -> None:
        dropped = np.count_nonzero(keep & unwanted)
        if dropped:
            keep[unwanted] = False
            reasons.append(f"{dropped:,} {reason}")

    def share(marked: Flags) -> float:
        return frequency[marked].sum() / max(frequency.sum(), 1)

    english = raw_text and share(_among(words, _SURELY_ENGLISH)) > 0.03
    leave_out(_among(words, _stop_list(stop_words, english)), "on the stop list")
    fillers = np.array([raw_text and is_filler(word) for word in words], bool)
    if share(fillers) < 0.5:  # Otherwise they are the documents' codes for words.
        leave_out(fillers, "that are numbers or single letters")
    if min_documents is None:
        min_documents = _usual_min_documents(counts.shape[0]) if raw_text else 0
    else:
        require_count("min_documents", min_documents)
    leave_out(spread < min_documents, f"in fewer than {min_documents} documents")
    rank = np.argsort(np.argsort(-frequency * keep, kind="stable"))
    leave_out(rank >= require_count("max_words", max_words), f"past the top {max_words:,}")

    left_out = f"Words left out: {'; '.join(reasons)}." if reasons else ""
    if not frequency[keep].any():
        cure = (
            f" {left_out} Try ",
            Option("min_documents", 1),
            " or ",
            Option("stop_words", "none"),
            ".",
        )
        raise InputError("The documents hold no words to model.", *(cure if reasons else ()))
    kept = f"Kept {frequency[keep].sum():,} tokens of {keep.sum():,} different words."
    return keep, f"{kept} {left_out}".strip()


def align(
    corpus: Corpus, vocabulary: tuple[str, ...], width: int | None = None
) -> sparse.csr_array:
    """(D, V) counts of a fitted vocabulary in new documents. Other words are ignored.

    `width` is the number of columns in the training counts, if those had no names.
    """
    counts, words = count_words(corpus)
    columns = {word: column for column, word in enumerate(vocabulary)}
    unnamed = corpus.counts is not None and not corpus.words
    if unnamed and width and len(words) not in (width, len(vocabulary)):
        raise InputError(
            f"These counts have {len(words):,} unnamed columns, but the model was fitted to "
            f"{width:,}. Give the same columns, in the same order."
        )
    if unnamed and not set(vocabulary) <= set(words):
        if len(words) != len(vocabulary):
            raise InputError(
                f"These counts have {len(words):,} unnamed columns, but the model has "
                f"{len(vocabulary):,} words. Name the columns, or give one for each word."
            )
        return counts
    known = [row for row, word in enumerate(words) if word in columns]
    places = np.array(known, int), np.array([columns[words[row]] for row in known], int)
    selection = sparse.csr_array((np.ones(len(known), int), places), (len(words), len(columns)))
    return counts @ selection


def _usual_min_documents(documents: int) -> int:
    """Five in a corpus of any size; fewer in a small one, where five may be a whole branch."""
    return 1 if documents < 20 else int(np.clip(documents // 40, 2, 5))


def _stop_list(stop_words: Any, english: bool) -> Iterable[str]:
    if isinstance(stop_words, str):
        lists = {"auto": ENGLISH if english else (), "english": ENGLISH, "none": ()}
        return choose("stop-word list", stop_words, lists)
    typed = [] if stop_words is None else [str(word) for word in stop_words]
    return {*map(str.lower, typed), *tokenize(" ".join(typed))}


def _among(words: tuple[str, ...], listed: Iterable[str]) -> Flags:
    listed = set(listed)
    return np.array([word.lower() in listed for word in words], bool)
