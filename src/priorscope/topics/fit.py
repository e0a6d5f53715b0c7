"""From counts of words to a result: find the tree of the distinct documents, and place the rest."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from priorscope.arrays import Flags
from priorscope.names import counted, listing
from priorscope.numerics.diagnostics import chain_agreement
from priorscope.tables.corpus import Corpus, require_few_tokens
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng
from priorscope.topics.consensus import level_agreement, node_support
from priorscope.topics.copies import document_digests, exact_originals, near_originals
from priorscope.topics.estimates import estimate_topics
from priorscope.topics.model import Model
from priorscope.topics.placement import Placement, place
from priorscope.topics.result import TopicTree
from priorscope.topics.search import SHORT_CHAIN, find_answer, plan_chains
from priorscope.topics.subsample import choose_sample, extended
from priorscope.topics.verdict import held_out_losses
from priorscope.topics.vocabulary import WordRules

_EXCERPT = 140
_LAST_STAGE = "Estimating the topics"
_COUNTED_ONCE = (
    "Documents repeat their own words in bursts, which would split the tree into tiny leaves, so a "
    "word counts once in each."
)


def fit_tree(
    corpus: Corpus,
    all_counts: sparse.csr_array,
    words: tuple[str, ...],
    *,
    rules: WordRules,
    model: Model,
    chains: int | None,
    sweeps: int | None,
    held_out: Flags,
    seed: int,
    runner: Runner,
) -> TopicTree:
    """The tree for a corpus that has these (D, V) counts of all its `words`.

    The documents that are `held_out` affect nothing, and are placed in it afterwards.
    """
    names, training = np.array(corpus.names, object), np.flatnonzero(~held_out)
    # A word that only held-out documents use is not even a candidate.
    used = np.flatnonzero(all_counts[training].sum(axis=0)) if held_out.any() else None
    columns, kept = rules.choose(all_counts[training], words, used)
    counts = all_counts[:, columns].sorted_indices()
    require_few_tokens(counts.sum())

    originals = np.arange(len(corpus))
    originals[training] = training[exact_originals(counts[training])]
    empty = (counts.sum(axis=1) == 0) & ~held_out
    copied = (originals != np.arange(len(corpus))) & ~empty
    fitted = ~(empty | copied | held_out)
    sampled = choose_sample(counts.sum(axis=1), fitted, task_rng(seed, "sample"))
    count_repeats = rules.counts_repeats(counts[sampled])
    # The verdict counts even an edited copy only once.
    units = all_counts[sampled][np.unique(near_originals(counts[sampled]))]
    counts = counts if count_repeats else counts.sign()

    rounds, sweeps = plan_chains(counts[sampled].sum(), chains, sweeps)
    losses = held_out_losses(
        units,
        words,
        rules=rules,
        model=model,
        sweeps=min(sweeps, 2 * SHORT_CHAIN),
        seed=seed,
        runner=runner,
    )
    answer = find_answer(
        counts[sampled], losses, model=model, rounds=rounds, sweeps=sweeps, seed=seed, runner=runner
    )
    runner.progress(_LAST_STAGE, 0, 1)
    found = extended(answer.paths, counts[fitted], sampled[fitted])
    topics = estimate_topics(
        counts[fitted], found, sampled[fitted], model, task_rng(seed, "levels")
    )
    runner.progress(_LAST_STAGE, 1, 1)

    def place_rows(rows: Flags) -> Placement:
        return place(
            counts[rows],
            tuple(names[rows]),
            paths=found,
            word_counts=topics.word_counts,
            eta=topics.eta,
            alpha=topics.alpha,
            gamma=topics.gamma,
        )

    paths = np.zeros((len(corpus), answer.paths.shape[1]), np.int64)
    shares = np.zeros(paths.shape)
    paths[fitted], shares[fitted] = found, normalize(topics.usage + topics.alpha, "l1")
    paths[copied], shares[copied] = paths[originals[copied]], shares[originals[copied]]
    notes, test = [*corpus.notes, kept], None
    if rules.count_repeats is None and not count_repeats:
        notes.append(_COUNTED_ONCE)
    if sampled.sum() < fitted.sum():
        notes.append(
            f"The tree and its verdict are from a random {sampled.sum():,} of the documents. The "
            "rest then took their likeliest paths, and count towards the topics."
        )
    if copied.any():
        notes.append(
            f"{counted(copied.sum(), 'document')} had the same words as an earlier one, and took "
            f"its path without being counted again: {listing(names[copied])}."
        )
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

    trees = [chain.paths for chain in answer.chains]
    scores = np.reshape([chain.scores for chain in answer.chains], (len(trees), sweeps))
    mixing = chain_agreement(scores[:, sweeps // 2 :] if trees else [])
    word_counts = sparse.coo_array(topics.word_counts)
    return TopicTree(
        comparison=answer.comparison,
        documents=corpus.names,
        excerpts=tuple(map(_excerpt, corpus.texts)),
        digests=np.unique(document_digests(all_counts[~held_out & ~empty], words)),
        vocabulary=tuple(words[column] for column in columns),
        count_repeats=count_repeats,
        paths=paths,
        level_shares=shares,
        fitted=fitted,
        cells=np.array(word_counts.coords),
        cell_counts=word_counts.data,
        eta=topics.eta,
        alpha=topics.alpha,
        gamma=topics.gamma,
        scores=scores,
        r_hat=mixing.r_hat,
        effective_size=mixing.effective_size,
        agreement=level_agreement(paths[sampled], trees),
        support=node_support(paths[sampled], trees),
        test=test,
        seed=seed,
        notes=tuple(notes),
    )


def _excerpt(text: str) -> str:
    opening = " ".join(text[: 4 * _EXCERPT].split())
    return opening if len(opening) <= _EXCERPT else f"{opening[: _EXCERPT - 1].rstrip()}…"
