"""Whether the bootstrap's support and regions mean what they say.

python benchmarks/support.py [links] [regions] [--first S] [--seeds N] [--resamples B]

Each table is judged once. Support does not depend on judging its resamples, so that is skipped.
The tables are small and noisy, so that many of an answer's branches and neighbours are wrong.
"""

import argparse
from collections import defaultdict
from itertools import combinations, pairwise, product

import networkx as nx
import numpy as np
import planted_shapes as shapes
from scipy.spatial.distance import pdist, squareform

import priorscope as ps
from priorscope.forms.bootstrap import group_support, map_regions
from priorscope.forms.data import prepare
from priorscope.forms.regions import aligned
from priorscope.forms.verdict.judge import judge
from priorscope.tasks.runner import Runner

BANDS = (0, 0.5, 0.7, 0.9, 0.95, 1.01)


def features(count):
    def observe(distances, rng):
        variances, axes = np.linalg.eigh(np.exp(-distances))
        shared = (axes * np.sqrt(variances.clip(0))) @ rng.normal(size=(len(distances), count))
        return shared + 0.5 * rng.normal(size=shared.shape), "features"

    return observe


def raters(count, noise):
    """On a scale of 1 to 7, which each rater uses in their own way."""

    def observe(distances, rng):
        likeness = np.exp(-squareform(distances))
        cells = rng.normal(1.5, 0.4, (count, 1)) + rng.normal(5, 0.8, (count, 1)) * likeness
        cells = np.round(cells + noise * rng.normal(size=cells.shape)).clip(1, 7)
        return np.array(
            [squareform(own) + 7 * np.eye(len(distances)) for own in cells]
        ), "similarity"

    return observe


METHODS = {
    "60 features": features(60),
    "300 features": features(300),
    "4 raters": raters(4, 1.0),
    "15 raters": raters(15, 1.5),
    "10 noisy raters": raters(10, 2.5),
}


def random_tree(rng):
    """Random joins, whose branches are often short."""
    count = int(rng.integers(10, 25))
    open_sides = [frozenset([index]) for index in range(count)]
    sides = list(open_sides)
    while len(open_sides) > 2:
        one, other = (open_sides.pop(rng.integers(len(open_sides))) for _ in range(2))
        open_sides.append(one | other)
        sides.append(one | other)
    under = np.array([[index in side for side in sides] for index in range(count)])
    return squareform(pdist(under * rng.exponential(1, len(sides)), "cityblock"))


def is_branch(group, distances):
    """Whether a branch of some length parts these objects from the rest: the four-point rule."""
    rest = [index for index in range(len(distances)) if index not in group]
    a, b = np.array(list(combinations(group, 2))).T[:, :, None]
    c, d = np.array(list(combinations(rest, 2))).T[:, None]
    return (distances[a, b] + distances[c, d] < distances[a, c] + distances[b, d] - 1e-6).all()


def are_neighbours(group, distances):
    """Whether they are connected by pairs that have no object nearer to both (Toussaint, 1980)."""
    between = np.maximum(distances[:, None], distances[None]).min(axis=2) < distances - 1e-6
    return nx.is_connected(nx.from_numpy_array(~between).subgraph(group))


def judged(distances, observe, rng, forms):
    """The prepared table, with its objects shuffled and named by their true places."""
    order = rng.permutation(len(distances))
    scaled = 1.2 * distances[np.ix_(order, order)] / squareform(distances).mean()
    values, kind = observe(scaled, rng)
    data = prepare(ps.read_objects(values, kind=kind), scale=None, for_search=True)
    return data, judge(data, forms, 0, Runner(jobs=1)), order


def links(seeds, resamples):
    planted = [
        (random_tree, "tree"),
        (shapes.tree, "tree"),
        (shapes.hierarchy, "hierarchy"),
        (shapes.chain, "chain"),
        (shapes.ring, "ring"),
        (shapes.grid, "grid"),
    ]
    rows, tables = defaultdict(list), defaultdict(list)
    for seed, (shape, form), (method, observe) in product(seeds, planted, METHODS.items()):
        rng = np.random.default_rng([seed, *(shape.__name__ + method).encode()])
        distances = shape(rng)
        forms = ["tree", "hierarchy"] if form in ("tree", "hierarchy") else [form]
        data, findings, order = judged(distances, observe, rng, forms)
        keys = [(forms[0], method), (forms[0], "all")]
        for key in keys:
            tables[key].append(findings.answer in forms)
        if findings.answer not in forms:
            continue
        place = dict(zip(data.objects, order.tolist(), strict=True))
        for group in group_support(data, findings, resamples, seed, Runner(jobs=1)):
            members = [place[name] for name in group.objects]
            if group.kind == "branch":
                true = is_branch(members, distances)
            elif group.kind == "neighbours":
                true = are_neighbours(members, distances)
            else:
                continue
            for key in keys:
                rows[key].append((group.support, true))
    print("True of all, for support from", *BANDS[:-1], "and then from 0.9 up")
    for key in sorted(rows):
        support, true = np.array(rows[key]).T
        bands = [(low <= support) & (support < high) for low, high in pairwise(BANDS)]
        counts = (f"{true[own].sum():.0f}/{own.sum()}" for own in [*bands, support >= 0.9])
        print(*key, f"({sum(tables[key])} of {len(tables[key])} tables):", *counts)


def regions(seeds, resamples):
    """The planted map is aligned to the answer's, as each resample's is."""
    inside = defaultdict(list)
    for seed, dimensions, (method, observe) in product(seeds, (2, 3), METHODS.items()):
        rng = np.random.default_rng([seed, dimensions, *method.encode()])
        points = rng.uniform(size=(rng.integers(12, 31), dimensions))
        data, findings, order = judged(squareform(pdist(points)), observe, rng, ["tree", "ring"])
        if findings.structure or findings.dimensions != dimensions:
            continue
        ellipses = map_regions(data, findings, resamples, seed, Runner(jobs=1))[:, :2, :2]
        errors = (aligned(points[order], findings.coordinates) - findings.coordinates)[:, :2]
        covered = np.einsum("ni,nij,nj->n", errors, np.linalg.inv(ellipses), errors) <= 1
        for key in ((dimensions, method), (dimensions, "all")):
            inside[key].append(covered)
    for (dimensions, method), own in sorted(inside.items()):
        covered = np.concatenate(own)
        print(
            f"{dimensions} dimensions, {method}: {covered.mean():.1%} of {len(covered)} objects "
            f"in {len(own)} tables"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["links", "regions"])
    parser.add_argument("--first", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--resamples", type=int, default=100)
    options = parser.parse_args()
    for part in options.parts:
        run = {"links": links, "regions": regions}[part]
        run(range(options.first, options.first + options.seeds), options.resamples)
