"""Lists of people's ratings, sorts and triplet choices, from known distances."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

NAMES = np.array(["oak", "elm", "ash", "cod", "eel", "ray", "owl", "jay", "tit"])
KINDS = np.arange(9) // 3
_ANGLES = 2 * np.pi * np.arange(9) / 9
RING = squareform(pdist(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])))
BLOCKS = 1.5 * (KINDS[:, None] != KINDS)
NOTHING = 1 - np.eye(9)


def ratings(distances, rng, people=8, prefix="P", noise=0.1, scale=lambda felt: 1 + 6 * felt):
    rows = [
        (f"{prefix}{who}", NAMES[a], NAMES[b], np.exp(-distances[a, b]) + noise * rng.normal())
        for who in range(people)
        for a, b in combinations(range(9), 2)
    ]
    frame = pd.DataFrame(rows, columns=["subject", "word1", "word2", "similarity"])
    return frame.assign(similarity=scale(frame["similarity"].clip(0, 1)).round())


def sorts(distances, rng, people=20, prefix="P"):
    """Each sorter adds the cards to the nearest of three, names the piles, and skips one card."""
    rows = []
    for who in range(people):
        firsts = rng.choice(9, 3, replace=False)
        piles = (distances[:, firsts] + 0.1 * rng.normal(size=(9, 3))).argmin(axis=1)
        for card in np.delete(np.arange(9), who % 9):
            rows.append((f"{prefix}{who}", NAMES[card], f"like {NAMES[firsts[piles[card]]]}"))
    return pd.DataFrame(rows, columns=["subject", "card", "pile"])


def triplets(distances, rng, people=12, trials=60, prefix="P", anchored=False):
    """By Luce's rule. If `anchored`, the choice is of the closer to the first."""
    rows = []
    for who in np.repeat(range(people), trials):
        shown = rng.choice(9, 3, replace=False)
        left = distances[shown[[1, 0, 0]], shown[[2, 2, 1]]]
        pulls = rng.gumbel(size=3) - 2.5 * left
        chosen = 1 + (pulls[1] > pulls[2]) if anchored else pulls.argmax()
        rows.append((f"{prefix}{who}", *NAMES[shown], NAMES[shown[chosen]]))
    titles = ["reference", "left", "right", "response"] if anchored else ["a", "b", "c", "odd"]
    return pd.DataFrame(rows, columns=["subject", *titles])


def best_accuracy(distances, frame, anchored):
    """How often the true distances predict these choices, with ties shared."""
    *shown, chosen = (pd.Index(NAMES).get_indexer(frame[own]) for own in frame.columns[1:])
    shown = np.array(shown)
    if anchored:
        left, shown = distances[shown[0], shown[1:]].round(9), shown[1:]
    else:
        left = distances[shown[[1, 0, 0]], shown[[2, 2, 1]]].round(9)
    best = left == left.min(axis=0)
    return np.mean((best * (shown == chosen)).sum(axis=0) / best.sum(axis=0))


def in_groups(**frames):
    named = (frame.assign(group=name) for name, frame in frames.items())
    return pd.concat(named, ignore_index=True)
