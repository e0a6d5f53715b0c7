"""A fitted tree of topics."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers
from priorscope.names import counted
from priorscope.results import Result
from priorscope.tables.corpus import Corpus
from priorscope.topics.agreement import LEAST_AGREEMENT, convergence_warnings
from priorscope.topics.placement import Placement, path_frame, place
from priorscope.topics.vocabulary import align


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TopicTree(Result):
    """K topics over V words, in a tree of L levels, and a path for each of D documents.

    Nodes are numbered level by level from the root, 0, with larger siblings first. Documents that
    were empty or held out are not `fitted`: they were placed in the tree afterwards.

    Attributes
    ----------
    paths, level_shares : ndarray, (D, L)
    parents, levels, sizes : ndarray, (K,)
    topics : ndarray, (K, V)
    support : ndarray, (K,)
        Each node's overlap with its best match in the other chains' trees.
    agreement : ndarray, (L − 1,)
        The adjusted Rand index with those trees, at each level.
    converged : bool
    test : Placement or None
    """

    kind: ClassVar[str] = "topics"

    documents: tuple[str, ...]
    excerpts: tuple[str, ...]  # How each text opens; none for a matrix of counts.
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
    scores: Floats  # (chains, sweeps), best chain first
    r_hat: float
    effective_size: float
    agreement: Floats  # (L − 1,) adjusted Rand index with the other chains' trees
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
    def converged(self) -> bool:
        return not convergence_warnings(self.agreement, self.r_hat)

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
        counts = align(corpus, self.vocabulary, self.settings.get("unnamed_columns"))
        return place(
            counts if self.count_repeats else counts.sign(),
            corpus.names,
            paths=self.paths[self.fitted],
            word_counts=self.word_counts,
            eta=self.eta,
            alpha=self.alpha,
            gamma=self.gamma,
        )

    def tested_on(self, corpus: Corpus) -> Self:
        """This tree, with `corpus` as the unseen documents in its report."""
        test = self.place(corpus)
        notes = [*self.notes, *corpus.notes]
        unknown = int(np.sum(test.held_out_tokens == 0))
        if unknown:
            notes.append(f"{counted(unknown, 'unseen document')} had none of the tree's words.")
        return replace(self, test=test, notes=tuple(dict.fromkeys(notes)))

    def summary(self) -> str:
        widths = np.bincount(self.levels)
        shape = ", ".join(f"{width:,} at level {n}" for n, width in enumerate(widths[1:], 1))
        documents = counted(len(self.documents), "document")
        tree = f"{len(self.sizes):,} topics: the root, {shape}"
        chains = len(self.scores)
        if chains == 1:
            text = f"One chain can't establish a tree. For {documents}, it found {tree}."
        elif self.agreement.min() < LEAST_AGREEMENT:
            text = (
                f"No one tree is established for {documents}: the {chains} chains differ over it "
                f"(adjusted Rand index {self.agreement.min():.2f} at level "
                f"{self.agreement.argmin() + 1}). The best found has {tree}."
            )
        else:
            doubt = "" if self.converged else ", though their scores had not settled"
            text = f"{documents} gave a tree of {tree}. The {chains} chains agree on it{doubt}."
        if self.test is not None and self.test.held_out_tokens.any():
            text += (
                f" On {counted(len(self.test.documents), 'unseen document')}, its perplexity is "
                f"{np.exp(-self.test.log_likelihood):,.1f}, against "
                f"{np.exp(-self.test.baseline):,.1f} for word frequencies alone."
            )
        return text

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
                "held_out_tokens": self.test.held_out_tokens.sum(),
                "log_likelihood": self.test.log_likelihood,
                "baseline_log_likelihood": self.test.baseline,
            },
        }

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
