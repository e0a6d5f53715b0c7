"""Speed and quality of the form search: python benchmarks/forms.py [PART ...] [--data DIR]"""

import argparse
import json
import resource
import sys
import time
from pathlib import Path

import numpy as np

import priorscope as ps
from priorscope.covariance.scatter import Scatter
from priorscope.forms.data import prepare
from priorscope.forms.scoring import Scorer
from priorscope.forms.search import EFFORTS, search
from priorscope.forms.table import FORMS
from priorscope.forms.tours import path_links
from priorscope.graphs import graph_covariance
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.skeleton import Skeleton
from priorscope.priors.table import DEFAULT_PRIORS, make_prior
from priorscope.tables.objects import as_objects

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from every_structure import best_score


def timed(data, **options):
    began = time.perf_counter()
    result = ps.discover(data, holdout=False, **options)
    return result, time.perf_counter() - began


def references(folder):
    """Our score less the reference's, on three seeds, and the slowest of the three on one core."""
    for line in (folder / "reference_structures.jsonl").read_text().splitlines():
        entry = json.loads(line)
        table = ps.read_objects(folder / entry["data"])
        runs = [timed(table, forms=entry["form"], seed=seed, jobs=1) for seed in range(3)]
        gains = " ".join(f"{run.best.log_score - entry['log_score']:+7.2f}" for run, _ in runs)
        print(f"{entry['data']:15} {entry['form']:10} {gains}  {max(t for _, t in runs):.2f} s")


def winners(folder):
    """All seven forms, on two cores."""
    names = ["animals", "judges", "colors", "faces"]
    for path in [*(folder / f"{name}.csv" for name in names), *sorted(folder.glob("[sd]*.csv"))]:
        result, seconds = timed(ps.read_objects(path), jobs=2)
        scores = ", ".join(f"{found.form} {found.log_score:.2f}" for found in result)
        print(f"{path.stem:15} {seconds:5.1f} s  {result.best.description}: {scores}")


def planted(form, num_objects, num_features, missing=0.0, per_node=1):
    """A random tree or chain, and features drawn from it."""
    rng, size = np.random.default_rng(0), num_objects // per_node
    links = path_links(range(size if form == "chain" else 2))
    for leaf in range(2, size if form == "tree" else 0):
        a, b = links.pop(rng.integers(len(links)))
        links += [(end, size + leaf - 2) for end in (a, b, leaf)]
    assignments = rng.permutation(num_objects) % size + num_objects
    skeleton = Skeleton(assignments.tolist(), np.add(links, num_objects).tolist())
    lengths = rng.exponential(0.4, len(skeleton.edges)) + 0.02
    covariance = graph_covariance(skeleton.edges, lengths, num_objects, sigma=3.0)
    values = np.linalg.cholesky(covariance) @ rng.normal(size=(num_objects, num_features))
    return skeleton, np.where(rng.random(values.shape) < missing, np.nan, values)


def things(folder):
    """The tree of 600 and of 1,854 objects, on two cores."""
    for name, seeds in (("things600", 3), ("things", 1)):
        table = ps.read_objects(folder.parent / "things" / f"{name}.csv")
        for seed in range(seeds):
            result, seconds = timed(table, forms="tree", seed=seed, jobs=2)
            print(f"{name:10} {seconds:6.1f} s  {result.best.log_score:.1f}")


def agreement(folder):
    """The range of five seeds' scores on the Leuven mammals."""
    table = ps.read_objects(folder.parent / "leuven" / "mammals.csv")
    runs = [timed(table, seed=seed, jobs=2)[0] for seed in range(5)]
    for form in FORMS:
        print(f"{form:10} {np.ptp([run[form].log_score for run in runs]):.2f}")


def growth(folder):
    """Time on one core, and our score less the planted structure's."""
    cases = [(form, n, 1000, 0.0) for form in ("tree", "chain") for n in (10, 25, 50, 100)]
    against_the_truth([*cases, ("chain", 100, 700, 0.2)])


def large(folder):
    """The same for large tables, with one object to a node and with ten."""
    sizes = [(n, 200, 0.0, per_node) for per_node in (10, 1) for n in (200, 2000)]
    against_the_truth([(form, *size) for size in sizes for form in ("tree", "chain")])


def against_the_truth(cases):
    for form, *size in cases:
        skeleton, values = planted(form, *size)
        scorer = Scorer(FORMS[form], prepare(as_objects(values)).distinct, GraphModel())
        result, seconds = timed(values, forms=form, jobs=1)
        gain = result.best.log_score - scorer.score(skeleton).log_score
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{form:6} {size!s:22} {seconds:6.1f} s  {gain:+8.1f} nats  peak {peak} MB")


def enumeration(folder, datasets=40):
    """How often the study's search finds the best of every structure on five objects."""
    model = GraphModel(sigma=1.0, latent_leak=True)
    for form in ("partition", "chain", "tree", "grid"):
        hits = 0
        for index in range(datasets):
            rng = np.random.default_rng(index)
            name = DEFAULT_PRIORS[index % len(DEFAULT_PRIORS)]
            root = np.linalg.cholesky(make_prior(name).sample(5, 1, rng)[0])
            values = root @ rng.normal(size=(5, 100))
            data = Scatter.of_features(values / values.std())
            found = search(FORMS[form], data, model, EFFORTS["quick"], rng)
            hits += found.log_score > best_score(form, data, model) - 0.01
        print(f"{form:10} {hits} of {datasets}")


PARTS = {
    part.__name__: part
    for part in (references, winners, agreement, growth, things, large, enumeration)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    timed(planted("tree", 6, 50, 0.1)[1], effort="quick", jobs=1)  # Compile or load the kernels.
    for name in arguments.parts or PARTS:
        print(f"\n{name}: {PARTS[name].__doc__}")
        PARTS[name](arguments.data / "forms")
