"""Relations drawn from known structures, and the score written plainly from its definition."""

import math
from itertools import permutations, product

import networkx as nx
import numpy as np
from scipy.special import betaln, gammaln, logsumexp, stirling2

STRENGTHS = [2.0**power for power in range(-4, 6)]
MEANS = [0.05 + 0.1 * step for step in range(10)]
NOISE = ("links", "mutual", "tournament", "bursty")
FORMLESS = ("activity", "senders", "hubs", "blocks")


def wiring(form, order, parents=None):
    """Which blocks are wired, for clusters in this order, or with these parents."""
    base, count = form.removesuffix("-noself"), len(order)
    wired = np.zeros((count, count), bool)
    if base.endswith("hierarchy"):
        parents = parents or [None, *((child - 1) // 2 for child in range(1, count))]
        pairs = [(above, child) for child, above in enumerate(parents) if above is not None]
    elif base in ("order", "connected"):
        pairs = [(a, b) for at, a in enumerate(order) for b in order[at + 1 :]]
    else:
        steps = {"partition": 0, "chain": count - 1, "ring": count}[base.split("-")[-1]]
        pairs = [(order[at], order[(at + 1) % count]) for at in range(steps)]
    for pair in pairs:
        wired[pair] = True
    if base in ("connected", "chain", "ring", "hierarchy"):
        wired |= wired.T
    np.fill_diagonal(wired, base == form)
    return wired


def every_wiring(form, count):
    if "hierarchy" not in form:
        found = [wiring(form, order) for order in permutations(range(count))]
    else:
        choices = product([None, *range(count)], repeat=count)
        found = [wiring(form, range(count), own) for own in choices if _is_tree(own)]
    return np.unique(found, axis=0)


def _is_tree(parents):
    nodes = range(len(parents))
    for _ in parents:
        nodes = [parents[node] for node in nodes if parents[node] is not None]
    return not nodes and parents.count(None) == 1


def planted(form, size, clusters, rng, *, high=0.8, low=0.05, counts=False):
    """Links with these chances, or counts with these means, and each object's cluster."""
    labels = rng.permutation(size) % clusters
    rates = np.where(wiring(form, range(clusters))[np.ix_(labels, labels)], high, low)
    values = (rng.poisson(rates) if counts else rng.random(rates.shape) < rates).astype(float)
    np.fill_diagonal(values, np.nan)
    return values, labels


def noise(kind, rng, size=16):
    """Networks whose pairs are independent, in ways that the log score takes for structure."""
    upper = np.triu(np.ones((size, size)), 1)
    half = upper * (rng.random(upper.shape) < 0.4)
    values = {
        "links": 1.0 * (rng.random(upper.shape) < 0.3),
        "mutual": half + half.T,
        "tournament": half + (upper - half).T,
        "bursty": rng.negative_binomial(0.5, 0.05, upper.shape).astype(float),
    }[kind]
    np.fill_diagonal(values, np.nan)
    return values


def formless(kind, rng, size=28):
    """Networks that are far from random, and were drawn from none of the forms."""
    activity, labels = rng.lognormal(0, 1, size), rng.permutation(size) % 7
    chances = np.where(rng.random((7, 7)) < 0.4, 0.8, 0.1)[np.ix_(labels, labels)]
    values = {
        "activity": rng.poisson(np.outer(activity, activity)),
        "senders": rng.poisson(np.outer(activity, np.ones(size))),
        "hubs": nx.to_numpy_array(nx.barabasi_albert_graph(size, 2, seed=rng)),
        "blocks": rng.random(chances.shape) < chances,
    }[kind].astype(float)
    np.fill_diagonal(values, np.nan)
    return values


def plain_log_likelihood(values, counts, labels, wired):
    blocks = []
    for (a, b), on in np.ndenumerate(wired):
        cells = values[np.ix_(labels == a, labels == b)]
        if seen := np.isfinite(cells).sum():
            blocks.append((seen, np.nansum(cells), on))
    m, y, on = np.array(blocks).T
    if counts:
        terms = []
        for s, share in product(STRENGTHS, MEANS[5:]):
            alpha = m * s * np.where(on, share, 1 - share)
            whole = gammaln(alpha.sum()) - gammaln(alpha.sum() + y.sum())
            terms.append(whole + (gammaln(alpha + y) - gammaln(alpha) - y * np.log(m)).sum())
        return logsumexp(terms) - math.log(len(terms))

    def side(mean, own):
        shapes = ((mean * s, (1 - mean) * s) for s in STRENGTHS)
        each = [(betaln(a + y, b + m - y) - betaln(a, b))[own].sum() for a, b in shapes]
        return np.logaddexp.reduce(each) - math.log(len(each))

    unwired, linked = ([side(mean, on == v) for mean in MEANS] for v in (0, 1))
    terms = [unwired[i] + linked[j] for i in range(10) for j in range(i, 10)]
    return logsumexp(terms) - math.log(len(terms))


def plain_log_prior(form, size, count):
    """With the wirings counted by listing them."""
    weights = (
        stirling2(size, k) * len(every_wiring(form, k)) * math.exp(-3 * k)
        for k in range(1, size + 1)
    )
    return -3 * count - math.log(sum(weights))
