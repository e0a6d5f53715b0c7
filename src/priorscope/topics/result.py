"""A fitted tree of topics."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse

from priorscope.arrays import Flags, Floats, Integers
from priorscope.names import counted, listing
from priorscope.numerics.diagnostics import LARGEST_R_HAT
from priorscope.results import Result
from priorscope.selection.comparison import HeldOutComparison
from priorscope.tables.corpus import Corpus
from priorscope.topics.consensus import CLOSE_AGREEMENT
from priorscope.topics.copies import copies_of, document_digests
from priorscope.topics.placement import Placement, path_frame, place
from priorscope.topics.vocabulary import align, count_words


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TopicTree(Result):
    """K topics over V words, in a tree of L levels, and a path for each of D documents.

    The tree has only the levels of the `answer`. Nodes are numbered level by level from the root,
    0, with larger siblings first. Documents that were empty, copies or held out are not `fitted`:
    they were placed in the tree afterwards.

    Attributes
    ----------
    answer : str
        "nothing", "flat", "tree", "tree of depth 4" and so on.
    comparison : HeldOutComparison
        The held-out losses that it follows from. Both are None in a result of format 1.
    paths, level_shares : ndarray, (D, L)
    parents, levels, sizes : ndarray, (K,)
    topics : ndarray, (K, V)
    support : ndarray, (K,)
        Each node's mean overlap with its best match in each chain's tree.
    agreement : ndarray, (L − 1,)
        The mean adjusted Rand index with those trees, at each level.
    test : Placement or None
    """

    kind: ClassVar[str] = "topics"

    comparison: HeldOutComparison | None
    documents: tuple[str, ...]
    excerpts: tuple[str, ...]  # How each text opens; none for a matrix of counts.
    digests: Integers  # Of the training documents, by which their copies are known.
    vocabulary: tuple[str, ...]
    count_repeats: bool  # If not, a word counts once in each document that has it.
    paths: Integers  # (D, L)
    level_shares: Floats  # (D, L)
    fitted: Flags  # (D,)
    cells: Integers  # (2, M) the nodes and words of the non-zero `word_counts`
    cell_counts: Floats  # (M,)
    eta: Floats  # (L,)
    alpha: Floats  # (L,)
    gamma: float
    scores: Floats  # (chains, sweeps)
    r_hat: float
    effective_size: float
    agreement: Floats  # (L − 1,) adjusted Rand index with the chains' trees
    support: Floats  # (K,) overlap of each node with its best match in those trees
    test: Placement | None = None

    @cached_property
    def sizes(self) -> Integers:
        """(K,) documents through each node."""
        return np.bincount(self.paths.ravel())

    @cached_property
    def levels(self) -> Integers:
        """(K,) each node's level."""
        return np.searchsorted(self.paths.max(axis=0), np.arange(len(self.sizes)))

    @cached_property
    def parents(self) -> Integers:
        """(K,) each node's parent; −1 for the root."""
        parents = np.full(len(self.sizes), -1)
        parents[self.paths[:, 1:]] = self.paths[:, :-1]
        return parents

    @cached_property
    def word_counts(self) -> Floats:
        """(K, V) mean tokens of each word at each node."""
        counts = np.zeros((len(self.sizes), len(self.vocabulary)))
        counts[self.cells[0], self.cells[1]] = self.cell_counts
        return counts

    @property
    def topics(self) -> Floats:
        """(K, V) each node's posterior mean distribution over words."""
        smoothed = self.word_counts + self.eta[self.levels, None]
        return smoothed / smoothed.sum(axis=1, keepdims=True)

    @property
    def answer(self) -> str | None:
        return self.comparison.answer if self.comparison else None

    @property
    def converged(self) -> bool:
        """Whether the chains settled on one tree. The consensus doesn't need them to."""
        return bool(self.r_hat <= LARGEST_R_HAT and not (self.agreement < CLOSE_AGREEMENT).any())

    def children(self, node: int) -> list[int]:
        return np.flatnonzero(self.parents == node).tolist()

    def top_words(self, node: int, count: int = 10) -> list[str]:
        """A node's likeliest words, without those that it holds only traces of."""
        used = np.flatnonzero(self.word_counts[node] > self.word_counts[node].max() / 50)
        order = np.argsort(-self.word_counts[node, used], kind="stable")
        return [self.vocabulary[word] for word in used[order[:count]]]

    def examples(self, node: int, count: int = 3) -> list[int]:
        """The positions of the documents that draw most on a node's topic."""
        level = self.levels[node]
        members = np.flatnonzero((self.paths[:, level] == node) & self.fitted)
        order = np.argsort(-self.level_shares[members, level], kind="stable")
        return members[order[:count]].tolist()

    def place(self, corpus: Corpus) -> Placement:
        """Paths and held-out likelihoods for unseen documents."""
        counts = self._counts(corpus)
        return place(
            counts if self.count_repeats else counts.sign(),
            corpus.names,
            paths=self.paths[self.fitted],
            word_counts=self.word_counts,
            eta=self.eta,
            alpha=self.alpha,
            gamma=self.gamma,
        )

    def tested_on(self, corpus: Corpus, training: Corpus | None = None) -> Self:
        """This tree, with `corpus` as its unseen documents. Copies of its own are not scored.

        A tree keeps only digests of its documents, so edited copies need the `training` corpus.
        """
        test = self.place(corpus)
        unknown = int(np.sum(test.held_out_tokens == 0))
        copied = np.isin(document_digests(*count_words(corpus)), self.digests)
        if training is not None:
            copied |= copies_of(self._counts(training), self._counts(corpus))
        notes = [*self.notes, *corpus.notes]
        if copied.any():
            test = test.without_scoring(copied)
            notes.append(
                f"{counted(copied.sum(), 'test document')} copied a training document, and went "
                f"unscored: {listing(np.array(corpus.names, object)[copied])}."
            )
        if unknown:
            notes.append(f"{counted(unknown, 'unseen document')} had none of the tree's words.")
        return replace(self, test=test, notes=tuple(dict.fromkeys(notes)))

    def summary(self) -> str:
        text = self._finding()
        if self.test is not None and self.test.held_out_tokens.any():
            text += (
                f" On {counted((~self.test.copied).sum(), 'unseen document')}, the perplexity is "
                f"{np.exp(-self.test.log_likelihood):,.1f}, against "
                f"{np.exp(-self.test.baseline):,.1f} for word frequencies alone."
            )
        return text

    def overview(self) -> pd.DataFrame:
        return self.comparison.to_frame() if self.comparison else self.to_frame()

    def to_frame(self) -> pd.DataFrame:
        """One row for each node."""
        nodes = pd.RangeIndex(len(self.sizes), name="node")
        columns = {
            "level": self.levels,
            "parent": pd.Series(self.parents, dtype="Int64").mask(self.parents < 0),
            "documents": self.sizes,
            "support": self.support.round(2),
            "top words": [", ".join(self.top_words(node, 8)) for node in nodes],
        }
        return pd.DataFrame(columns, nodes)

    def paths_frame(self) -> pd.DataFrame:
        """One row for each document, with its node at each level."""
        return path_frame(self.documents, self.paths)

    def to_dict(self) -> dict[str, Any]:
        return {
            **(self.comparison.to_dict() if self.comparison else {}),
            "documents": self.documents,
            "paths": self.paths,
            "nodes": [self._describe(node) for node in range(len(self.sizes))],
            "vocabulary_size": len(self.vocabulary),
            "eta": self.eta,
            "alpha": self.alpha,
            "gamma": self.gamma,
            "diagnostics": {
                "converged": self.converged,
                "agreement": self.agreement,
                "r_hat": self.r_hat,
                "effective_size": self.effective_size,
            },
            "test": self.test
            and {
                "documents": self.test.documents,
                "paths": self.test.paths,
                "probability": self.test.probability,
                "novelty": self.test.novelty,
                "copied": self.test.copied,
                "held_out_tokens": self.test.held_out_tokens.sum(),
                "log_likelihood": self.test.log_likelihood,
                "baseline_log_likelihood": self.test.baseline,
            },
        }

    def _counts(self, corpus: Corpus) -> sparse.csr_array:
        return align(corpus, self.vocabulary, self.settings.get("unnamed_columns"))

    def _finding(self) -> str:
        documents, widths = counted(len(self.documents), "document"), np.bincount(self.levels)[1:]
        if not len(widths):
            return (
                f"No topics were found in {documents}: none clearly predict held-out documents "
                "better than word frequencies do."
            )
        if len(widths) == 1:
            shape = f"{counted(widths[0], 'topic')} in one level"
        else:
            levels = ", ".join(f"{width:,} at level {n}" for n, width in enumerate(widths, 1))
            shape = f"a tree of {len(self.sizes):,} topics (the root, {levels})"
        if self.comparison is None:
            return f"{documents} gave {shape}. This was saved without a test against no structure."
        text = f"{documents} have {shape}, which held-out documents favour over word frequencies."
        if len(self.scores) == 1:
            return f"{text} One chain can't show which topics would be found again."
        medians = [np.median(self.support[self.levels == n + 1]) for n in range(len(widths))]
        support = ", ".join(f"{own:.2f} at level {n}" for n, own in enumerate(medians, 1))
        return (
            f"{text} They are the consensus of {len(self.scores)} chains, with a median support "
            f"of {support}, out of 1."
        )

    def _describe(self, node: int) -> dict[str, Any]:
        return {
            "id": node,
            "parent": self.parents[node] if node else None,
            "level": self.levels[node],
            "children": self.children(node),
            "num_documents": self.sizes[node],
            "num_tokens": round(self.word_counts[node].sum()),
            "support": self.support[node],
            "top_words": self.top_words(node),
            "examples": [self.documents[row] for row in self.examples(node)],
        }
