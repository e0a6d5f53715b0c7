"""The test of groups: python benchmarks/groups.py [PART ...] [--first S] [--runs N]"""

import argparse
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import planted_shapes
import planted_tasks as tasks
from scipy.spatial.distance import squareform

import priorscope as ps
from priorscope.forms.groups.difference import ALPHA, GroupTest

SHAPES = (planted_shapes.ring, planted_shapes.plane, planted_shapes.tree, planted_shapes.space)
SIZES = ((10, 4), (6, 20), (30, 10), (8, 24))
rate, sort, choose = tasks.ratings, tasks.sorts_by_properties, tasks.odd_by_luce
# How each of two groups answers, and whether they are the same people.
DESIGNS = {
    "alike": (rate, rate, False),
    "narrow scale": (rate, partial(rate, scale=(3, 6)), False),
    "bent scale": (partial(rate, power=0.5), partial(rate, power=2), False),
    "three levels": (partial(rate, scale=(1, 9)), partial(rate, scale=(1, 3)), False),
    "noisier": (rate, partial(rate, noise=0.25), False),
    "all at once": (
        partial(rate, share=0.6),
        partial(rate, scale=(2, 5), power=0.6, noise=0.2, share=0.6),
        False,
    ),
    "within people": (
        partial(rate, quirks=0.3),
        partial(rate, scale=(2, 6), power=1.5, noise=0.15, quirks=0.3),
        True,
    ),
    "fewer piles": (partial(sort, piles=(4, 8)), partial(sort, piles=(2, 5)), False),
    "less careful choices": (partial(choose, sharpness=4), partial(choose, sharpness=2), False),
}


def _test(design, seed, moves):
    """In the second group, the first two objects trade places if it `moves`."""
    rng = np.random.default_rng([seed, *design.encode()])
    *methods, within = DESIGNS[design]
    distances = SHAPES[seed % len(SHAPES)](rng)
    kept = rng.permutation(len(distances))[: rng.integers(10, 17)]
    distances = distances[np.ix_(kept, kept)] * 1.2 / squareform(distances).mean()
    order = np.arange(len(distances))
    traded = [0, distances[0].argmax()]
    order[traded] = traded[::-1] if moves else traded
    sizes = (12, 12) if within else SIZES[seed // len(SHAPES) % len(SIZES)]
    frames = []
    truths = (distances, distances[np.ix_(order, order)])
    for name, method, size, truth in zip("AB", methods, sizes, truths, strict=True):
        frame = method(truth, rng, people=size).assign(group=name)
        frames.append(frame if within else frame.assign(subject=name + frame["subject"]))
    kind = "similarity" if "similarity" in frames[0] else None
    table = ps.read_objects(pd.concat(frames), kind=kind, group_by="group")
    return GroupTest(table, "group", seed), {*tasks.names_for(distances)[traded]}


def alike(options):
    for design in DESIGNS:
        called = [_test(design, seed, False)[0].p_values()[0] <= ALPHA for seed in options.range]
        print(f"{design}: called different in {sum(called)} of {len(called)}", flush=True)


def moved(options):
    """Two objects that are far apart trade places."""
    for design in DESIGNS:
        counts = Counter()
        for seed in options.range[: len(options.range) // 5]:
            test, traded = _test(design, seed, True)
            found = test.difference()
            counts.update(runs=1, different=int(found.significant))
            counts.update({"named only those": int(found.significant and {*found.moved} <= traded)})
        print(f"{design}: {dict(counts)}", flush=True)


PARTS = {own.__name__: own for own in (alike, moved)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--first", type=int, default=6000)
    parser.add_argument("--runs", type=int, default=200)
    arguments = parser.parse_args()
    arguments.range = range(arguments.first, arguments.first + arguments.runs)
    for part in arguments.parts:
        PARTS[part](arguments)
