"""From counts of words to a tree: run the chains, keep the best, and compare it with the rest."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from priorscope.arrays import Flags
from priorscope.names import counted, listing
from priorscope.numerics.diagnostics import chain_agreement
from priorscope.tables.corpus import Corpus
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng
from priorscope.topics.agreement import level_agreement, node_support
from priorscope.topics.bursts import is_bursty
from priorscope.topics.chain import run_chain
from priorscope.topics.model import Model
from priorscope.topics.placement import Placement, place
from priorscope.topics.result import TopicTree

_EXCERPT = 140
_COUNTED_ONCE = (
    "Documents repeat their own words in bursts, which would split the tree into tiny leaves, so a "
    "word counts once in each."
)


def usual_sweeps(tokens: int) -> int:
    """120, falling to 40 for a large corpus."""
    return int(np.clip(50_000_000 // tokens, 40, 120))


def fit_tree(
    corpus: Corpus,
    counts: sparse.csr_array,
    vocabulary: tuple[str, ...],
    *,
    model: Model,
    count_repeats: bool | None,
    chains: int,
    sweeps: int | None,
    held_out: Flags,
    seed: int,
    runner: Runner,
) -> TopicTree:
    """The tree for a corpus whose modelled words have these (D, V) `counts`.

    The documents that are `held_out` affect nothing, and are placed in it afterwards.
    """
    names = np.array(corpus.names, object)
    empty = (counts.sum(axis=1) == 0) & ~held_out
    fitted = ~empty & ~held_out
    notes = []
    if count_repeats is None:
        count_repeats = not is_bursty(counts[fitted])
        notes += [] if count_repeats else [_COUNTED_ONCE]
    counts = counts if count_repeats else counts.sign()
    training = counts[fitted]
    sweeps = sweeps or usual_sweeps(training.sum())
    tasks: dict[Key, tuple[Any, ...]] = {
        ("topics", n): (training, model, sweeps, task_rng(seed, "topics", n)) for n in range(chains)
    }
    runs = list(runner.map("Sampling trees", run_chain, tasks).values())
    runs.sort(key=lambda chain: -chain.scores[sweeps // 2 :].mean())
    best, others = runs[0], [chain.paths for chain in runs[1:]]

    def place_rows(rows: Flags) -> Placement:
        return place(
            counts[rows],
            tuple(names[rows]),
            paths=best.paths,
            word_counts=best.word_counts.toarray(),
            eta=best.eta,
            alpha=best.alpha,
            gamma=best.gamma,
        )

    paths = np.zeros((len(corpus), model.depth), np.int64)
    shares = np.zeros(paths.shape)
    paths[fitted], shares[fitted] = best.paths, normalize(best.usage + best.alpha, "l1")
    test = None
    if empty.any():
        placed = place_rows(empty)
        paths[empty], shares[empty] = placed.paths, placed.level_shares
        notes.append(
            f"{counted(empty.sum(), 'document')} had no words to model, and took the most "
            f"popular path: {listing(names[empty])}."
        )
    if held_out.any():
        test = place_rows(held_out)
        paths[held_out], shares[held_out] = test.paths, test.level_shares

    scores = np.array([chain.scores for chain in runs])
    mixing = chain_agreement(scores[:, sweeps // 2 :])
    return TopicTree(
        documents=corpus.names,
        excerpts=tuple(map(_excerpt, corpus.texts)),
        vocabulary=vocabulary,
        count_repeats=bool(count_repeats),
        paths=paths,
        level_shares=shares,
        fitted=fitted,
        cells=np.array(best.word_counts.coords),
        cell_counts=best.word_counts.data,
        eta=best.eta,
        alpha=best.alpha,
        gamma=best.gamma,
        scores=scores,
        r_hat=mixing.r_hat,
        effective_size=mixing.effective_size,
        agreement=level_agreement(best.paths, others),
        support=node_support(best.paths, others),
        test=test,
        seed=seed,
        notes=tuple(notes),
    )


def _excerpt(text: str) -> str:
    opening = " ".join(text[: 4 * _EXCERPT].split())
    return opening if len(opening) <= _EXCERPT else f"{opening[: _EXCERPT - 1].rstrip()}…"
