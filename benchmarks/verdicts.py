"""Error rates of the verdict: python benchmarks/verdicts.py [PART ...] [--first S] [--seeds N]

The answer does not depend on the search by log score, so most parts skip that search.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from functools import wraps
from importlib import import_module
from pathlib import Path

import numpy as np
import planted_shapes
import planted_tasks

import priorscope as ps
from priorscope.forms.data import prepare
from priorscope.forms.table import FORMS
from priorscope.forms.verdict import fitting, spaces, trees, units
from priorscope.forms.verdict import judge as judging
from priorscope.forms.verdict.candidates import CANDIDATES, candidates_for
from priorscope.forms.verdict.wording import headline
from priorscope.io.layers import read_layers
from priorscope.tasks.runner import Runner

MARGINS = (0, 0.02, 0.035, 0.05, 0.065, 0.08, 0.1)
TREES = ("tree", "uneven tree", "hierarchy")
RINGS = ("ring", "uneven ring")
SPACES = tuple(name for name, own in CANDIDATES.items() if own.answer in ("plane", "space"))
FREED = (*(name for name in CANDIDATES if "uneven" in name), "hierarchy", "grid", *SPACES)
# Each constant, the value that turns it off, the candidates to fit again, and the units it acts on.
ABLATIONS = [
    (fitting, "EVEN_RIDGE", 0.02, ("partition", "tree", "chain"), units.Units),
    (fitting, "FREE_RIDGE", 0.0, FREED, units.Units),
    (fitting, "SHRINKAGE", 0.0, SPACES, units.Units),
    (spaces, "WIDEST_GAP", 1e9, RINGS, units.Units),
    (spaces, "CIRCLE_RIDGE", fitting.EVEN_RIDGE, RINGS, units.Units),
    (trees, "LEAST_STANDARD_ERRORS", 0.0, TREES, units.Units),
    (units.Units, "training_share", 0.0, tuple(CANDIDATES), (units.Features, units.Raters)),
    (judging, "PAIR_MARGINS", (0.05, 0.05), (), units.Cells),
    (judging, "PAIR_MARGINS", (0.1, 0.1), (), units.Cells),
]


def findings_of(table, seed=0):
    return judging.judge(prepare(table, scale=None, for_search=True), FORMS, seed, Runner(jobs=1))


def answer_at(comparison, margin):
    """The answer that another margin would give."""
    if not comparison.structured:
        return comparison.answer
    close = [row for row in comparison.rows if row.share >= 1 - margin]
    name = min(close, key=lambda row: (row.complexity, row.loss)).name
    return CANDIDATES[name].answer if name in CANDIDATES else name.removeprefix("even ")


def score(cases, *, verbose=True):
    tallies, by_margin = defaultdict(list), Counter()
    for method, shape, right, seed, data, kind in cases:
        found = findings_of(ps.read_objects(data, kind=kind), seed)
        for key in ("all", method, shape):
            tallies[key].append(found.answer in right)
        by_margin.update(own for own in MARGINS if answer_at(found.comparison, own) in right)
        if verbose and found.answer not in right:
            print(f"{shape} by {method}, seed {seed}: {found.answer}", flush=True)
    print(", ".join(f"{key} {sum(own)}/{len(own)}" for key, own in tallies.items()))
    print("By margin:", {own: by_margin[own] for own in MARGINS}, flush=True)


def suite_cases(options, methods=None):
    sys.path.append(str(options.shared / "suites"))
    planted = import_module("planted")
    no_form = {"nothing", "plane", "space"}
    for method, shape, seed, data, kind in planted.cases(methods or planted.METHODS, options.range):
        yield method, shape.__name__, planted.SHAPES[shape] or no_form, seed, data, kind


def layers(options):
    """Tables of features, each as the one layer of a model."""

    def answer(data, kind, seed):
        asked = {"forms": ["partition"], "priors": ["wishart"], "effort": "quick", "jobs": 1}
        (layer,) = ps.measure_layers(data, seed=seed, **asked).layers.values()
        return layer.answer

    twice = range(options.first, options.first + 2 * options.seeds)
    for cases in (planted_shapes.nulls(twice), planted_shapes.planted(options.range[:2])):
        _rate(
            (case for case in cases if case[-1] == "features" and np.isfinite(case[-2]).all()),
            answer,
        )


def suite(options):
    score(suite_cases(options))


def _with_kind(task, kind):
    return wraps(task)(lambda distances, rng: (task(distances, rng), kind))


def sorts(options):
    """The suite's shapes, sorted by 30 people."""
    score(suite_cases(options, [_with_kind(own, "sorts") for own in planted_tasks.SORTS]))


def triplets(options):
    """The suite's shapes, in 100 trials for each of 30 people."""
    score(suite_cases(options, [_with_kind(own, "triplets") for own in planted_tasks.TRIPLETS]))


def shapes(options):
    score(planted_shapes.planted(options.range))


def graph_model(options):
    score(planted_shapes.from_graphs(options.range))


def nulls(options):
    score(planted_shapes.nulls(options.range))


def small(options):
    score(planted_shapes.small(options.range))


def ablation(options):
    """On the suite and the small tables. Only the affected candidates are fitted again."""
    cases = []
    for *_, right, seed, data, kind in [
        *suite_cases(options),
        *planted_shapes.small(options.range),
    ]:
        own = units.units_of(prepare(ps.read_objects(data, kind=kind), scale=None, for_search=True))
        cases.append((own, right, seed, _losses(own, CANDIDATES, seed)))
    usually = [_is_right(*case) for case in cases]
    print(f"As it is: {sum(usually)} of {len(cases)}", flush=True)
    for module, name, off, affected, kind in ABLATIONS:
        usual, changes = getattr(module, name), Counter()
        setattr(module, name, off)
        for (own, right, seed, losses), before in zip(cases, usually, strict=True):
            if isinstance(own, kind):
                refitted = losses | _losses(own, affected, seed)
                changes[_is_right(own, right, seed, refitted) - before] += 1
        setattr(module, name, usual)
        print(f"{name} = {off}: {changes[-1]} lost, {changes[1]} gained", flush=True)


def _losses(own, asked, seed):
    names = [name for name in candidates_for(FORMS, own.size) if name in {"nothing", *asked}]
    rows = judging.held_out_losses(own, names, seed, Runner(jobs=1))
    return dict(zip(names, rows.swapaxes(0, 1), strict=True))


def _is_right(own, right, seed, losses):
    complexity = {name: CANDIDATES[name].complexity for name in losses}
    comparison = judging.compared(own, complexity, np.stack([*losses.values()], 1), seed)
    return CANDIDATES[comparison.answer].answer in right


def _rate(cases, answer):
    """How often the answer is "nothing" just when it should be."""
    tallies = defaultdict(list)
    for method, _, right, seed, data, kind in cases:
        right = (answer(data, kind, seed) == "nothing") == (right == {"nothing"})
        tallies["all"].append(right)
        tallies[method].append(right)
    print(", ".join(f"{key} {sum(own)}/{len(own)}" for key, own in tallies.items()), flush=True)


def graph(options):
    def answer(data, kind, seed):
        asked = {"effort": "quick", "path": False, "seed": seed, "jobs": 1}
        return ps.discover_graph(data, kind=kind, **asked).answer

    _rate(planted_shapes.nulls(options.range), answer)
    _rate(planted_shapes.planted(options.range[:1]), answer)


def files(options):
    """The verdict on each reference table, and on each layer of the embeddings."""
    folders = ("cases/verdicts", "data/forms", "data/classics")
    paths = [path for own in folders for path in sorted((options.shared / own).glob("*.csv"))]
    tables = {path.stem: ps.read_objects(path) for path in paths}
    for name, kind in (("mammals.csv", None), ("mammal_raters", "similarity")):
        tables[name] = ps.read_objects(options.shared / "data/leuven" / name, kind=kind)
    for path in sorted((options.shared / "data/embeddings").glob("*.npz")):
        tables |= {f"{path.stem} {name}": own for name, own in read_layers([path]).items()}
    for name, table in tables.items():
        words = headline(findings_of(table), len(table.objects), list(FORMS))
        others = [findings_of(table, seed).answer for seed in options.range]
        print(f"{name}: {words} At other seeds: {dict(Counter(others))}", flush=True)


def large(options):
    """Planted shapes of 200 objects, and real embeddings of 600."""
    rng = np.random.default_rng(options.first)
    places, group = rng.uniform(size=(200, 2)), rng.integers(6, size=200)
    angles = 2 * np.pi * places[:, :1]
    planted = {"chain": places[:, :1], "plane": places, "partition": np.eye(6)[group]}
    planted |= {"ring": np.hstack([np.cos(angles), np.sin(angles)]), "nothing": np.eye(200)}
    tables = {name: planted_shapes.features_at(points, rng) for name, points in planted.items()}
    tables["THINGS"] = options.shared / "data/things/things600.csv"
    for name, table in tables.items():
        began = time.process_time()
        answer = findings_of(ps.read_objects(table)).answer
        print(f"{name}: {answer}, in {time.process_time() - began:.0f} s", flush=True)


_SUITES = (suite, sorts, triplets, shapes, small, graph_model, nulls)
PARTS = {own.__name__: own for own in (*_SUITES, ablation, layers, graph, files, large)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--first", type=int, default=5000)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    arguments = parser.parse_args()
    arguments.range = range(arguments.first, arguments.first + arguments.seeds)
    for part in arguments.parts:
        PARTS[part](arguments)
