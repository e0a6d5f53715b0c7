"""Hierarchical LDA as a scikit-learn estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from priorscope.arrays import Floats, Integers
from priorscope.errors import Option, require_count, require_positive
from priorscope.estimators import SavedEstimator
from priorscope.tables.corpus import as_corpus
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.seeds import task_rng
from priorscope.topics.fit import fit_tree
from priorscope.topics.holdout import choose_held_out
from priorscope.topics.model import Model
from priorscope.topics.placement import Placement
from priorscope.topics.result import TopicTree
from priorscope.topics.vocabulary import WordRules, count_words

MAX_CHAINS = 64
MAX_SWEEPS = 1_000_000


class TopicHierarchy(ClassNamePrefixFeaturesOutMixin, TransformerMixin, SavedEstimator):
    """A tree of topics, general at the root and specific at the leaves, of unbounded width.

    Each document takes a path through a nested Chinese restaurant process, and each of its tokens
    comes from one topic on that path (Blei, Griffiths, Jordan and Tenenbaum, 2003). Documents are
    texts, lists of tokens, a matrix or DataFrame of counts, or a corpus from `read_documents`.

    Held-out documents decide how many levels are kept: with no structure, only the root. The tree
    is the consensus of many chains.

    Parameters
    ----------
    depth : int
        The most levels in the tree, counting the root.
    eta, alpha : float or array, (depth,), optional
        Dirichlet parameters of the topics and of a document's level shares. None infers them.
    gamma : float, optional
        The concentration; larger gives more branches. None infers it.
    n_chains, n_sweeps : int, optional
        Independent chains, and the sweeps of each. None suits the corpus's size.
    holdout : float
        The share of documents to test on. They affect neither the vocabulary nor the tree.
    stop_words : {"auto", "english", "none"} or list of str
        "auto" takes the English ones if the text is English.
    min_documents : int, optional
        Leave out words in fewer documents. None means up to 5 for raw text.
    max_words : int
        Keep at most this many of the commonest words.
    count_repeats : bool, optional
        Whether a word counts more than once in a document. None counts repeats unless they come
        in bursts, as in most natural text.
    random_state, n_jobs : int
        The seed, and the worker processes, counted as in scikit-learn.

    Attributes
    ----------
    result_ : TopicTree
    paths_ : ndarray, (documents, depth)
        Node ids from the root down. If the tree has fewer levels, the last id is repeated.
    components_ : ndarray, (nodes, words)
        Each node's distribution over `vocabulary_`.
    """

    result_type = TopicTree
    result_: TopicTree

    def __init__(
        self,
        *,
        depth: int = 3,
        eta: Any = None,
        alpha: Any = None,
        gamma: float | None = None,
        n_chains: int | None = None,
        n_sweeps: int | None = None,
        holdout: float = 0.0,
        stop_words: Any = "auto",
        min_documents: int | None = None,
        max_words: int = 20_000,
        count_repeats: bool | None = None,
        random_state: Any = 0,
        n_jobs: int | None = 1,
    ) -> None:
        self.depth = depth
        self.eta = eta
        self.alpha = alpha
        self.gamma = gamma
        self.n_chains = n_chains
        self.n_sweeps = n_sweeps
        self.holdout = holdout
        self.stop_words = stop_words
        self.min_documents = min_documents
        self.max_words = max_words
        self.count_repeats = count_repeats
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, *, progress: Progress = silent) -> Self:
        """Find the tree."""
        model = Model.checked(self.depth, self.eta, self.alpha, self.gamma)
        if self.n_chains is not None:
            require_count(Option("n_chains"), self.n_chains, 1, MAX_CHAINS)
        if self.n_sweeps is not None:
            require_count(Option("n_sweeps"), self.n_sweeps, 1, MAX_SWEEPS)
        holdout = self.holdout and require_positive(Option("holdout"), self.holdout, below=1)
        seed = self._seed()

        corpus = as_corpus(X)
        counts, words = count_words(corpus)
        rules = WordRules(
            raw_text=corpus.counts is None,
            stop_words=self.stop_words,
            min_documents=self.min_documents,
            max_words=self.max_words,
            count_repeats=self.count_repeats,
        )
        tree = fit_tree(
            corpus,
            counts,
            words,
            rules=rules,
            model=model,
            chains=self.n_chains,
            sweeps=self.n_sweeps,
            held_out=choose_held_out(counts, holdout, task_rng(seed, "holdout")),
            seed=seed,
            runner=self._runner(progress),
        )
        read: dict[str, Any] = {"reading": corpus.choices.to_dict()} if corpus.choices else {}
        if corpus.counts is not None and not corpus.words:
            read["unnamed_columns"] = len(words)
        return self._adopt(replace(tree, settings=self._settings(seed) | read))

    def fit_predict(self, X: Any, y: Any = None) -> Integers:
        """Fit, and return `paths_`."""
        return self.fit(X).paths_

    def place(self, X: Any) -> Placement:
        """Unseen documents' paths, with their probability, novelty and held-out likelihood."""
        check_is_fitted(self)
        return self.result_.place(as_corpus(X))

    def predict(self, X: Any) -> Integers:
        """(D, depth) the likeliest existing path for each unseen document, as in `paths_`."""
        return _padded(self.place(X).paths, self.paths_.shape[1])

    def transform(self, X: Any) -> Floats:
        """(D, K) the share of each document that comes from each node on its likeliest path."""
        placed = self.place(X)
        shares = np.zeros((len(placed.paths), len(self.components_)))
        np.put_along_axis(shares, placed.paths, placed.level_shares, axis=1)
        return shares

    def score(self, X: Any, y: Any = None) -> float:
        """Log likelihood per token of half of each unseen document, given its other half."""
        return self.place(X).log_likelihood

    def _settings(self, seed: int) -> dict[str, Any]:
        settings = self.get_params() | {"random_state": seed}
        del settings["n_jobs"]
        if not isinstance(self.stop_words, str | None):
            settings["stop_words"] = sorted(map(str, self.stop_words))
        for name in ("eta", "alpha"):
            settings[name] = np.array(settings[name]).tolist()
        return settings

    def _adopt(self, result: TopicTree) -> Self:
        self.paths_ = _padded(result.paths, result.settings["depth"])
        self.components_ = result.topics
        self.vocabulary_ = result.vocabulary
        self._n_features_out = len(result.topics)
        return super()._adopt(result)


def _padded(paths: Integers, depth: int) -> Integers:
    """With `depth` columns whatever the answer, so that a pipeline's shapes stay the same."""
    return np.pad(paths, ((0, 0), (0, depth - paths.shape[1])), "edge")
