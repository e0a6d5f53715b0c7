"""Tiny made-up files of each sort that the commands read."""

from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pandas as pd

ANIMALS = ["dog", "cow", "horse", "mouse", "salmon", "trout", "oak", "pine"]


def walk(rng, names=ANIMALS, features=60):
    """Objects along a chain, by their features."""
    values = rng.normal(size=(len(names), features)).cumsum(axis=0).round(2)
    columns = [f"f{number}" for number in range(features)]
    return pd.DataFrame(values, pd.Index(names, name="object"), columns)


def ratings(rng, names=ANIMALS):
    """One rater's similarities of objects along a chain."""
    places = np.arange(len(names))
    noise = rng.normal(0, 0.3, (len(names), len(names)))
    values = 9 - np.abs(places[:, None] - places) + noise + noise.T
    np.fill_diagonal(values, 10)
    return pd.DataFrame(values.round(2), names, names)


def fights(rng, names=ANIMALS):
    """Contests that the earlier name nearly always wins."""
    pairs = [pair for pair in combinations(names, 2) for _ in range(3)]
    rows = [pair if rng.random() < 0.95 else pair[::-1] for pair in pairs]
    return pd.DataFrame(rows, columns=["winner", "loser"])


def arguments(rng, names=ANIMALS[:6]):
    """Rated arguments, specific and general, with an outside model's ratings."""
    rows = [(a, b, -abs(names.index(a) - names.index(b))) for a, b in permutations(names, 2)][::2]
    rows += [
        (f"{a}+{b}", "all", names.index(b) - names.index(a)) for a, b in combinations(names, 2)
    ]
    table = pd.DataFrame(rows, columns=["premises", "conclusion", "rating"])
    table["rating"] = (table["rating"] + rng.normal(0, 0.5, len(table))).round(2)
    return table.assign(gpt4_rating=(table["rating"] + rng.normal(size=len(table))).round(2))


def houses(rng, rows):
    """Numbers, a skewed column, text and missing cells, with three things to predict."""
    area, age = rng.normal(100, 20, rows), rng.lognormal(2, 1, rows)
    district = rng.choice(["north", "south", "centre"], rows)
    price = area + 40 * np.sin(area / 15) + 30 * (district == "centre") + rng.normal(0, 5, rows)
    table = pd.DataFrame({"area": area, "age": age, "district": district}).round(2)
    table["garden"] = rng.choice(["yes", "no"], rows)
    table.loc[1::9, "age"] = np.nan
    table.loc[2::11, "district"] = None
    return table.assign(
        price=price.round(1),
        sold=(area + rng.normal(0, 8, rows) > 100).astype(int),
        band=pd.cut(price, [-np.inf, 95, 125, np.inf], labels=["low", "middle", "top"]),
    )


def measurements(rng, rows):
    """Two groups in columns of every type, then columns that are unrelated to them."""
    group = np.arange(rows) % 2
    table = pd.DataFrame(
        {
            "length": rng.normal(6 * group, 1),
            "mass": rng.lognormal(3 * group, 0.8),
            "eggs": rng.poisson(2 + 9 * group),
            "colour": np.where(rng.random(rows) < 0.9, np.array(["red", "blue"])[group], "grey"),
            "ringed": np.where((rng.random(rows) < 0.9) == group, "yes", "no"),
            "wind": rng.lognormal(0, 1, rows),
            "visits": rng.poisson(3, rows),
            "observer": rng.choice(["ann", "bo", "cy"], rows),
        }
    ).round(3)
    table.loc[1::17, "length"] = np.nan
    table.loc[2::19, "colour"] = None
    return table


def blobs(rng, rows, columns):
    """Two groups of rows of numbers."""
    values = rng.normal(size=(rows, columns)) + 5 * (np.arange(rows) % 2)[:, None]
    return pd.DataFrame(values.round(2), columns=[f"x{number}" for number in range(columns)])


def abstracts(rng, rows):
    """Short texts on two subjects."""
    subjects = ["neuron cortex spike synapse axon", "planet orbit comet galaxy star"]
    words = [f"{own} study result method".split() for own in subjects]
    return pd.DataFrame({"text": [" ".join(rng.choice(words[n % 2], 25)) for n in range(rows)]})


def write(name, table):
    """Save a table as CSV, with its rows' names if it has any."""
    Path(name).parent.mkdir(exist_ok=True)
    table.to_csv(name, index=not isinstance(table.index, pd.RangeIndex))
