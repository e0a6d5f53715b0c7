"""Relations with known answers, collected in many ways. Each case is a function of a generator."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from planted_relations import formless, noise, wiring


def played(meetings, chances, rng):
    meetings = np.triu(meetings, 1)
    first = rng.binomial(meetings, chances)
    return first + (meetings - first).T


def field_meetings(size, rng, rate, nearness=1.0):
    """Some animals are busier, pairs differ, and those of like rank meet more."""
    busy, rank = rng.lognormal(0, 0.6, size), np.arange(size)
    near = np.exp(-nearness * abs(rank - rank[:, None]) / size)
    return rng.poisson(rate * np.outer(busy, busy) * near * rng.gamma(2, 0.5, (size, size)))


def ranked(size, steepness):
    return expit(steepness * (np.arange(size) - np.arange(size)[:, None]))


def usual_winners(size, rng):
    return rng.choice([0.03, 0.97], (size, size))


def small_dominance(rng, rate=8, coin=False):
    size = rng.integers(6, 11)
    chances = usual_winners(size, rng) if coin else ranked(size, 3).clip(0.02, 0.98)
    return played(field_meetings(size, rng, rate), chances, rng)


def subgroups(rng, coin=False):
    """Contests mostly within three families, which have nothing to do with rank."""
    size = rng.integers(15, 25)
    family = rng.integers(3, size=size)
    meetings = rng.poisson(np.where(family == family[:, None], 10, 1.5))
    return played(meetings, usual_winners(size, rng) if coin else ranked(size, 1.5), rng)


def neighbours_fight(rng, coin=False):
    size = rng.integers(14, 25)
    chances = usual_winners(size, rng) if coin else ranked(size, 2)
    return played(field_meetings(size, rng, 12, nearness=6), chances, rng)


def shallow(rng):
    size = rng.integers(12, 21)
    return played(field_meetings(size, rng, 10), ranked(size, 3 / size), rng)


def league(rng, spread=0.9):
    size = rng.integers(16, 25)
    strength = rng.normal(0, spread, size)
    games = np.full((size, size), rng.choice([2, 4]))
    return played(games, expit(strength[:, None] - strength), rng)


def who_dominates(rng):
    """Only 0 and 1, with a third of the pairs unknown."""
    size = rng.integers(12, 21)
    return played(1 * (rng.random((size, size)) < 0.67), ranked(size, 2), rng)


def cycle(rng):
    size = rng.integers(12, 21)
    step = (np.arange(size) - np.arange(size)[:, None]) % 3
    return played(field_meetings(size, rng, 6), np.choose(step, [0.5, 0.92, 0.08]), rng)


def coins(rng):
    size = rng.integers(8, 21)
    return played(field_meetings(size, rng, 8), 0.5, rng)


def collected(closeness, rng, symmetric):
    """As links, as counts, or as bursty counts among objects of uneven activity."""
    way, size = rng.integers(3), len(closeness)
    if way == 0:
        values = 1 * (rng.random((size, size)) < 0.04 + 0.8 * closeness)
    elif way == 1:
        values = rng.poisson(0.3 + 4 * closeness)
    else:
        busy = rng.lognormal(0, 0.5, size)
        bursts = rng.gamma(3, 1 / 3, (size, size))
        values = rng.poisson((0.3 + 6 * closeness) * np.outer(busy, busy) * bursts)
    return np.triu(values) + np.triu(values).T if symmetric else values


def clustered(form, rng):
    least = 7 if "hierarchy" in form else 3 if form == "partition" else 5
    count = rng.integers(least, least + 3)
    labels = np.arange(count * rng.integers(3, 5) + 6 * (count < 5)) % count
    directed = form.startswith(("directed", "order"))
    name = form + "-noself" * (directed and rng.random() < 0.5)
    wired = wiring(name, range(count))[np.ix_(labels, labels)]
    return collected(wired, rng, not directed and rng.random() < 0.6)


def spatial(shape, rng):
    size = rng.integers(30, 46) if shape == "plane" else rng.integers(20, 31)
    points = rng.random((size, 2 if shape == "plane" else 1))
    if shape == "circle":
        angles = 2 * np.pi * (np.arange(size) + points[:, 0]) / size
        points = np.column_stack([np.cos(angles), np.sin(angles)])
    distances = cdist(points, points)
    reach = np.quantile(distances, 0.25)
    return collected(expit(8 * (1 - distances / reach)), rng, rng.random() < 0.6)


def nearest_neighbours(rng):
    points = rng.random((rng.integers(30, 51), 2))
    distances = cdist(points, points)
    if rng.random() < 0.5:
        return 1 * (distances < 0.3)
    return 1 * (distances.argsort(axis=1).argsort(axis=1) <= 6)


def uneven_degrees(rng, directed):
    size = rng.integers(20, 41)
    sending, receiving = rng.lognormal(0, 0.8, (2, size))
    chances = 0.15 * np.outer(sending, receiving if directed else sending)
    links = 1 * (rng.random((size, size)) < chances)
    return links if directed else np.triu(links) + np.triu(links).T


def sending_and_receiving(rng):
    sending, receiving = rng.lognormal(0, 0.8, (2, rng.integers(12, 25)))
    return rng.poisson(2 * np.outer(sending, receiving))


def reciprocal(rng):
    size = rng.integers(12, 25)
    rates = np.triu(rng.gamma(0.5, 8, (size, size)))
    return rng.poisson(rates + rates.T)


NULLS = {
    "coin for each contest": coins,
    "coin for each pair": partial(small_dominance, coin=True),
    "coins in families": partial(subgroups, coin=True),
    "coins among neighbours": partial(neighbours_fight, coin=True),
    "even league": partial(league, spread=0),
    "random tournament": partial(noise, "tournament"),
    "random directed": partial(noise, "links", size=20),
    "random undirected": partial(noise, "mutual", size=20),
    "bursty counts": partial(noise, "bursty"),
    "reciprocal counts": reciprocal,
    "uneven activity": partial(formless, "activity", size=20),
    "uneven senders": partial(formless, "senders", size=20),
    "uneven senders and receivers": sending_and_receiving,
    "preferential attachment": partial(formless, "hubs"),
    "uneven degrees": partial(uneven_degrees, directed=False),
    "uneven in and out degrees": partial(uneven_degrees, directed=True),
}

_FORMS = "partition order chain ring hierarchy directed-chain directed-ring directed-hierarchy"

# Each with its answer. A line counts as a chain, and a circle as a ring.
PLANTED = {
    "small dominance": (small_dominance, "order"),
    "small sparse dominance": (partial(small_dominance, rate=3), "order"),
    "dominance in families": (subgroups, "order"),
    "dominance among neighbours": (neighbours_fight, "order"),
    "shallow dominance": (shallow, "order"),
    "league": (league, "order"),
    "dominance as 0 and 1": (who_dominates, "order"),
    "cycle of contests": (cycle, "directed-ring"),
    **{form: (partial(clustered, form), form) for form in _FORMS.split()},
    "points on a line": (partial(spatial, "line"), "chain"),
    "points on a circle": (partial(spatial, "circle"), "ring"),
    "points in a plane": (partial(spatial, "plane"), "plane"),
    "nearest neighbours": (nearest_neighbours, "plane"),
    "random blocks": (partial(formless, "blocks"), "blocks"),
}


def draw(case, seed):
    """With the objects in random order."""
    rng = np.random.default_rng(seed)
    values = np.array(case(rng), float)
    order = rng.permutation(len(values))
    return values[np.ix_(order, order)]
