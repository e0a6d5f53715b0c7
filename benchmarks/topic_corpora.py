"""Corpora with a known answer. Those with topics give counts and (documents, levels) labels."""

import numpy as np

from priorscope.topics import sample_corpus


def zipf(words):
    weights = 1 / np.arange(2, words + 2)
    return weights / weights.sum()


def draw(rng, means, lengths, burst=None):
    """With `burst`, each document has word frequencies of its own. Smaller is burstier."""
    if burst:
        means = rng.gamma(burst * means) + 1e-300
    return rng.multinomial(lengths, means / means.sum(axis=1, keepdims=True))


def unequal(rng, documents, median):
    return np.ceil(median * rng.lognormal(0, 1.2, documents)).astype(int)


# No topics


def independent(rng, documents=50, words=300, length=60, burst=None):
    return draw(rng, np.tile(zipf(words), (documents, 1)), length, burst)


def pet_words(rng):
    """Each document harps on three words."""
    counts = independent(rng, words=80)
    for row in counts:
        row[rng.choice(80, 3)] += rng.geometric(0.15, 3)
    return counts


def copied(rng, edited=0.0):
    counts = np.repeat(independent(rng, 25), rng.geometric(0.3, 25), axis=0)
    lost = rng.binomial(counts, edited)
    return counts - lost + rng.multinomial(lost.sum(axis=1), zipf(300))


NULLS = {
    "independent": independent,
    "uniform": lambda rng: rng.multinomial(100, np.full(40, 1 / 40), 40),
    "short": lambda rng: independent(rng, 100, length=6),
    "few": lambda rng: independent(rng, 12, length=150),
    "bursty": lambda rng: independent(rng, length=100, burst=40),
    "pet words": pet_words,
    "unequal": lambda rng: independent(rng, length=unequal(rng, 50, 40)),
    "unequal, bursty": lambda rng: independent(rng, length=unequal(rng, 50, 40), burst=150),
    "copies": copied,
    "edited copies": lambda rng: copied(rng, 0.1),
}


# Topics


def leaf_labels(rng, children, sizes):
    """Branch b has `children[b]` leaves, and the leaves have `sizes` documents."""
    branch_of = np.repeat(np.arange(len(children)), children)
    leaves = rng.permutation(np.repeat(np.arange(len(branch_of)), sizes))
    return np.column_stack([branch_of[leaves], leaves])


def keywords(rng, labels, length, burst=None, share=0.5):
    """Common words, and a `share` from lists of twelve that belong to the document's nodes."""
    parts = [(1 - share) * np.tile(zipf(150), (len(labels), 1))]
    for nodes in labels.T:
        own = np.kron(np.eye(nodes.max() + 1), np.full(12, 1 / 12))
        parts.append(share / labels.shape[1] * own[nodes])
    return draw(rng, np.hstack(parts), length, burst), labels


def tilted(rng, labels, length, burst=None, spread=1.0, words=300):
    """No word belongs to a topic: each node multiplies every word's frequency by some factor."""
    tilts = sum(rng.normal(0, spread, (nodes.max() + 1, words))[nodes] for nodes in labels.T)
    means = zipf(words) ** 0.7 * np.exp(tilts)
    return draw(rng, means / means.sum(axis=1, keepdims=True), length, burst), labels


def flat(rng, sizes):
    return leaf_labels(rng, [1] * len(sizes), sizes)[:, :1]


def sparse_topics(rng):
    labels = flat(rng, [12] * 6)
    return draw(rng, rng.dirichlet(np.full(200, 0.1), 6)[labels[:, 0]], 50), labels


def letters(rng):
    """Each has the same letterhead, which is longer than its own text."""
    counts, labels = keywords(rng, flat(rng, [15] * 3), 30, share=0.7)
    return np.hstack([counts, np.tile(rng.integers(1, 3, 60), (len(counts), 1))]), labels


def own_model(rng):
    """Drawn again until it branches at both levels, into more than a few stray documents."""
    while True:
        corpus = sample_corpus(60, length=200, seed=int(rng.integers(2**31)))
        widths = [(np.bincount(nodes) >= 6).sum() for nodes in corpus.paths.T]
        if widths[0] < widths[1] < widths[2]:
            return corpus.counts, corpus.paths[:, 1:]


def large(rng, documents, length=100, words=20_000):
    """Texts, from ten branches of eight unequal leaves. Half of their words are common to all."""
    leaves = rng.choice(80, documents, p=rng.dirichlet(np.full(80, 4.0)))
    labels = np.column_stack([leaves // 8, leaves])
    own = [np.array([rng.choice(words, 400, False) for _ in range(count)]) for count in (10, 80)]
    ranks = rng.choice(400, (documents, length), p=zipf(400) / zipf(400).sum())
    common = rng.choice(words, (documents, length), p=zipf(words))
    options = [
        common,
        *(lists[nodes[:, None], ranks] for lists, nodes in zip(own, labels.T, strict=True)),
    ]
    tokens = np.choose(rng.choice(3, common.shape, p=[0.5, 0.25, 0.25]), options)
    spelt = np.array([f"w{word}" for word in range(words)])
    return [" ".join(row) for row in spelt[tokens]], labels


PLANTED = {
    "flat, two": lambda rng: keywords(rng, flat(rng, [20, 20]), 40, share=0.3),
    "flat, short": lambda rng: keywords(rng, flat(rng, [30] * 4), 12),
    "flat, unequal": lambda rng: keywords(rng, flat(rng, [40, 20, 10, 6]), 80, burst=150),
    "flat, sparse": sparse_topics,
    "flat, tilted": lambda rng: tilted(rng, flat(rng, [12] * 5), 150),
    "flat, letterhead": letters,
    "flat, long": lambda rng: tilted(rng, flat(rng, [12] * 4), 500, 60, words=50),
    "tree, own model": own_model,
    "tree, short": lambda rng: keywords(rng, leaf_labels(rng, [2, 2, 2], 20), 20, share=0.6),
    "tree, unequal": lambda rng: keywords(rng, leaf_labels(rng, [3, 2, 1], [25, 12, 8] * 2), 80),
    "tree, bursty": lambda rng: keywords(rng, leaf_labels(rng, [3, 3], 12), 100, burst=100),
    "tree, tilted": lambda rng: tilted(rng, leaf_labels(rng, [2, 2, 2], 10), 200, spread=0.8),
}
