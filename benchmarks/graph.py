"""The sparse graph: python benchmarks/graph.py [PART ...] [--data DIR]"""

import argparse
import json
import sys
import time
from pathlib import Path

import numpy as np

import priorscope as ps
from priorscope.covariance.likelihood import Likelihood
from priorscope.forms.data import prepare
from priorscope.forms.sparse.search import converged
from priorscope.induction import score_arguments
from priorscope.tables.objects import as_objects

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from planted_graphs import KINDS, features_of, planted_graph
from verdict_cases import distances_in, noise_raters, raters_of, shuffled_cells

# Objects, clusters, features, and the share of cells that are missing.
SIZES = [(16, 16, 1000, 0), (24, 16, 1000, 0), (36, 25, 200, 0), (20, 10, 200, 0.2)]


def timed(data, **options):
    began = time.perf_counter()
    return ps.discover_graph(data, **options), time.perf_counter() - began


def lead(result, truth, values):
    """Nats over the planted graph with its lengths refitted."""
    data = Likelihood(prepare(as_objects(values)).distinct)
    return result.score - converged(truth, data).score(result.edge_cost)


def references(options):
    """Whole runs, and their nats over Lake's planted graphs."""
    folder = options.data / "sparse"
    for keys in map(json.loads, (folder / "reference_graphs.jsonl").read_text().splitlines()):
        result, seconds = timed(ps.read_objects(folder / keys["data"]), jobs=options.jobs)
        print(f"{keys['data']:30}{result.score - keys['score']:+7.2f}{seconds:6.1f} s", flush=True)


def files(options):
    for name in ("forms/animals", "forms/judges", "forms/colors", "induction/mammals50"):
        result, seconds = timed(ps.read_objects(options.data / f"{name}.csv"), jobs=options.jobs)
        print(f"{name:20}{result.score:10.2f}{seconds:6.1f} s  {result.summary()}", flush=True)


def planted(options):
    """One graph of each kind at each size."""
    for objects, clusters, count, missing in SIZES:
        leads = []
        for kind in KINDS:
            rng = np.random.default_rng([options.seed, objects, *kind.encode()])
            truth = planted_graph(kind, objects, clusters, rng)
            values = features_of(truth, count, rng, missing)
            result = ps.discover_graph(values, holdout=False, path=False, jobs=options.jobs)
            leads.append(lead(result, truth, values))
        reached = f"{np.sum(np.array(leads) > -0.1)}/{len(leads)}, least lead {min(leads):+.2f}"
        print(f"{objects} × {count}, {missing:.0%} missing: reached {reached}", flush=True)


def largest(options):
    rng = np.random.default_rng(options.seed)
    truth = planted_graph("ring with chords", 100, 40, rng)
    values = features_of(truth, 1000, rng)
    result, seconds = timed(values, jobs=options.jobs)
    print(f"100 objects: lead {lead(result, truth, values):+.2f}, {seconds:.0f} s", flush=True)


def _ring(rng):
    return planted_graph("ring with chords", 16, 8, rng)


CASES = {
    "noise, Gaussian": lambda rng: (rng.normal(size=(16, 200)), "features"),
    "noise, binary": lambda rng: (1.0 * (rng.random((16, 100)) < 0.3), "features"),
    "noise, uneven base rates": lambda rng: (
        1.0 * (rng.random((16, 100)) < rng.uniform(0.1, 0.9, 100)),
        "features",
    ),
    "noise, raters": lambda rng: (noise_raters(16, 12, rng), "similarity"),
    "noise, shuffled matrix": lambda rng: (
        shuffled_cells(distances_in(3, 16, rng), rng),
        "distance",
    ),
    "planted, features": lambda rng: (features_of(_ring(rng), 50, rng), "features"),
    "planted, raters": lambda rng: (raters_of(_ring(rng).covariances()[0], 12, rng), "similarity"),
    "planted, matrix": lambda rng: (np.cov(features_of(_ring(rng), 100, rng)), "similarity"),
}


def osherson(options):
    """Correlations with people's ratings of arguments."""
    mammals = ps.read_objects(options.data / "induction/mammals10.csv")
    for path in sorted((options.data / "induction").glob("osherson_*.csv")):
        for model in ("graph", "tree", "raw"):
            found = score_arguments(mammals, ps.read_records(path), model=model, jobs=1)
            low, high = found.interval
            print(f"{path.stem:18}{model:6}{found.correlation:.3f} ({low:.2f} to {high:.2f})")


PARTS = {part.__name__: part for part in (references, files, planted, largest, osherson)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments)
