"""People who sort cards, choose among triplets or rate pairs, given the objects' true distances."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform


def names_for(distances):
    return np.array([f"thing{number:03}" for number in range(len(distances))])


def _impressions(distances, rng, count):
    """Properties that vary smoothly over the objects."""
    variances, axes = np.linalg.eigh(np.exp(-distances))
    return (axes * np.sqrt(variances.clip(0))) @ rng.normal(size=(len(distances), count))


def _sorts(distances, rng, people, piles_of):
    """Each sorter skips about one card in twenty."""
    rows = []
    for person in range(people):
        placed = zip(names_for(distances), piles_of(), strict=True)
        rows += [(f"P{person}", card, f"pile {own}") for card, own in placed if rng.random() > 0.05]
    return pd.DataFrame(rows, columns=["subject", "card", "pile"])


def sorts_by_properties(distances, rng, people=30, piles=(2, 7)):
    """Each sorter thinks of eight properties, and clusters the cards by them."""

    def piles_of():
        merges = linkage(_impressions(distances, rng, 8), "ward")
        return fcluster(merges, rng.integers(*piles), "maxclust")

    return _sorts(distances, rng, people, piles_of)


def sorts_by_distances(distances, rng, people=30, piles=(3, 7)):
    """Each sorter clusters the distances as they seem to them."""

    def piles_of():
        seen = squareform(distances) + 0.3 * rng.normal(size=len(squareform(distances)))
        return fcluster(linkage(seen - seen.min(), "average"), rng.integers(*piles), "maxclust")

    return _sorts(distances, rng, people, piles_of)


def sorts_by_prototypes(distances, rng, people=30, piles=(3, 7)):
    """Each sorter starts a pile with a few cards, and adds the others to the nearest."""

    def piles_of():
        firsts = rng.choice(len(distances), rng.integers(*piles), replace=False)
        seen = distances[:, firsts]
        return (seen + 0.15 * rng.normal(size=seen.shape)).argmin(axis=1)

    return _sorts(distances, rng, people, piles_of)


def _triplets(distances, rng, people, trials):
    """Each trial's person and objects, and the distance between the two that each one leaves."""
    size, count = len(distances), people * trials
    first, step, skip = (rng.integers(size - k, size=count) for k in range(3))
    offsets = np.array([0 * step, 1 + step, 1 + skip + (skip >= step)])
    shown = (first + offsets) % size
    left = distances[shown[[1, 0, 0]], shown[[2, 2, 1]]]
    return np.arange(count) // trials, shown, left


def _listed(distances, who, shown, chosen, titles):
    names = names_for(distances)
    cells = [np.char.add("P", who.astype(str)), *names[shown], names[np.choose(chosen, shown)]]
    return pd.DataFrame(dict(zip(["subject", *titles], cells, strict=True)))


_ODD = ["item1", "item2", "item3", "odd"]


def odd_by_luce(distances, rng, people=30, trials=100, sharpness=3.0):
    """The odds of a pair fall exponentially with its distance, more sharply for some people."""
    who, shown, left = _triplets(distances, rng, people, trials)
    own = sharpness * rng.lognormal(0, 0.3, people)[who]
    return _listed(
        distances, who, shown, (rng.gumbel(size=left.shape) - own * left).argmax(0), _ODD
    )


def odd_by_thurstone(distances, rng, people=30, trials=100):
    """Distances are seen with noise in proportion to them, and one choice in ten is careless."""
    who, shown, left = _triplets(distances, rng, people, trials)
    chosen = (left * rng.lognormal(0, 0.3, left.shape)).argmin(axis=0)
    chosen = np.where(rng.random(len(who)) < 0.1, rng.integers(3, size=len(who)), chosen)
    return _listed(distances, who, shown, chosen, _ODD)


def odd_by_properties(distances, rng, people=30, trials=100):
    """Each person compares twelve properties of their own."""
    who, shown, _ = _triplets(distances, rng, people, trials)
    seen = np.array([_impressions(distances, rng, 12) for _ in range(people)])
    left = np.linalg.norm(seen[who, shown[[1, 0, 0]]] - seen[who, shown[[2, 2, 1]]], axis=2)
    return _listed(distances, who, shown, left.argmin(axis=0), _ODD)


def closer_of_two(distances, rng, people=30, trials=100):
    """Which is more like the reference, by the ratio of their similarities to it."""
    who, shown, left = _triplets(distances, rng, people, trials)
    chosen = 1 + (rng.gumbel(size=(2, len(who))) - 3 * left[[2, 1]]).argmax(axis=0)
    return _listed(distances, who, shown, chosen, ["reference", "left", "right", "response"])


def ratings(distances, rng, people=12, scale=(1, 7), power=1.0, noise=0.1, share=1.0, quirks=0.0):
    """Whole numbers on a `scale`, for a `share` of the pairs. `quirks` are lasting, by position."""
    names, (low, high), rows = names_for(distances), scale, []
    first, second = np.triu_indices(len(names), 1)
    for person in range(people):
        own = quirks * np.random.default_rng(person).normal(size=len(first))
        felt = np.exp(-squareform(distances) - own) ** (power * rng.uniform(0.8, 1.25))
        felt = felt / 0.8 + noise * rng.normal(size=len(felt))
        given = (low + (high - low) * felt).round().clip(low, high)
        for pair in np.flatnonzero(rng.random(len(given)) < share):
            rows.append((f"P{person}", names[first[pair]], names[second[pair]], given[pair]))
    return pd.DataFrame(rows, columns=["subject", "first", "second", "similarity"])


SORTS = [sorts_by_properties, sorts_by_distances, sorts_by_prototypes]
TRIPLETS = [odd_by_luce, odd_by_thurstone, odd_by_properties, closer_of_two]
