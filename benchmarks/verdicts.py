"""Error rates of the verdict: python benchmarks/verdicts.py [PART ...] [--draws N] [--data DIR]"""

import argparse
import sys
import time
from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

import priorscope as ps
from priorscope.io.layers import read_layers

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from verdict_cases import (
    distances_in,
    features_from,
    noise_raters,
    planted_covariance,
    raters_of,
    shuffled_cells,
    smooth_ring,
)

OBJECTS, FEATURES, RATERS = 16, 200, 12
PLANTED = ("partition", "chain", "ring", "tree")


def five_dimensions(rng):
    distances = distances_in(5, 20, rng)
    return np.exp(-distances / distances.mean())


def from_features(covariance, rng):
    return features_from(covariance(rng), FEATURES, rng), "features"


def from_raters(covariance, rng):
    return raters_of(covariance(rng), RATERS, rng), "similarity"


# Each case is the form that was planted, if any, and what draws the data and gives their kind.
CASES = {
    "noise features": (None, lambda rng: (1.0 * (rng.random((OBJECTS, 100)) < 0.3), "features")),
    "noise raters": (None, lambda rng: (noise_raters(OBJECTS, RATERS, rng), "similarity")),
    "shuffled matrix": (
        None,
        lambda rng: (shuffled_cells(distances_in(3, OBJECTS, rng), rng), "distance"),
    ),
    "Gaussian embeddings": (None, lambda rng: (rng.normal(size=(12, 384)), "features")),
    "five dimensions, distances": (None, lambda rng: (distances_in(5, 20, rng), "distance")),
    "smooth ring": ("ring", lambda rng: (features_from(smooth_ring(), 384, rng), "features")),
}
for source, draw in (("raters", from_raters), ("features", from_features)):
    CASES[f"five dimensions, {source}"] = None, partial(draw, five_dimensions)
    for form in PLANTED:
        CASES[f"{form}, {source}"] = form, partial(draw, partial(planted_covariance, form, OBJECTS))


def rates(options):
    """Right is no form where none was planted, and else the planted one with at most one other."""
    for name, (form, draw) in CASES.items():
        if options.only not in name:
            continue
        right, answers = 0, Counter()
        for seed in range(options.first, options.first + options.draws):
            data, kind = draw(np.random.default_rng([seed, *name.encode()]))
            result = ps.discover(data, kind=kind, jobs=options.jobs)
            found = result.supported
            right += form in found and len(found) <= 2 if form else not found
            answers[" or ".join(found) or result.findings.rival or result.verdict] += 1
        print(f"{name:28}{right:3}/{options.draws}  {dict(answers.most_common())}", flush=True)


def in_mixed_units(values, rng):
    return values * rng.lognormal(0, 1.5, values.shape[1])


# What a table of features has been through, and the options that it is analysed with.
HABITS = {
    "as drawn": (lambda values, rng: values, {}),
    "mixed units": (in_mixed_units, {}),
    "mixed units, unscaled": (in_mixed_units, {"scale": False}),
    "z-scored": (lambda values, rng: (values - values.mean(axis=0)) / values.std(axis=0), {}),
    "each column four times": (lambda values, rng: np.tile(values, 4), {}),
}


def habits(options):
    """The same planted forms and noise, as tables are often kept. Four forms, at quick effort."""
    for name, (change, settings) in HABITS.items():
        right, won, claims = 0, 0, 0
        for seed, form in product(
            range(options.first, options.first + options.draws), (*PLANTED, None)
        ):
            rng = np.random.default_rng([seed, *f"habits {form}".encode()])
            covariance = planted_covariance(form, OBJECTS, rng) if form else np.eye(OBJECTS)
            values = change(features_from(covariance, FEATURES, rng), rng)
            result = ps.discover(
                values, forms=PLANTED, effort="quick", jobs=options.jobs, **settings
            )
            right += result.supported[:1] == (form,)
            won += result.best.form == form
            claims += form is None and result.verdict != "no structure"
        print(
            f"{name:24} named first {right}, highest score {won}, noise related {claims}",
            flush=True,
        )


def files(options):
    """The verdict on each reference table."""
    folder = options.data / "forms"
    paths = [folder / f"{name}.csv" for name in ("colors", "faces", "judges", "animals")]
    for path in [*paths, *sorted(folder.glob("[ds]*.csv"))]:
        table, began = ps.read_objects(path), time.process_time()
        result = ps.discover(table, jobs=1)
        print(f"{path.stem:15}{time.process_time() - began:5.1f} s  {result.summary()}", flush=True)


def embeddings(options):
    """Each layer's verdict, and the p values of its names' cycle and of 200 shuffled cycles."""
    rng = np.random.default_rng(0)
    for path in sorted((options.data / "embeddings").glob("*.npz")):
        for name, table in read_layers([path]).items():
            result = ps.discover(table, jobs=options.jobs)
            line = f"{path.stem:25}{name}  {' or '.join(result.supported) or result.verdict}"
            if "months" in path.stem:
                cycles = [table.objects, *(rng.permutation(table.objects) for _ in range(200))]
                own = {str(i): {"cycle": cycle} for i, cycle in enumerate(cycles)}
                tests = ps.discover(
                    table, forms="ring", holdout=False, hypotheses=own, jobs=1
                ).tests
                true, *shuffled = (test.p_value for test in tests.values())
                line += (
                    f"; calendar p = {true:g}; p ≤ 0.05 for {np.sum(np.array(shuffled) <= 0.05)}"
                )
            print(line, flush=True)


PARTS = {part.__name__: part for part in (rates, habits, files, embeddings)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--first", type=int, default=0, help="the first draw's seed")
    parser.add_argument("--only", default="", help="keep the cases whose names have this in them")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments)
