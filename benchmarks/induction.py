"""Agreement with people's ratings, its tests' error rates, and the probabilities' accuracy."""

import argparse
import math
import time
from itertools import product
from pathlib import Path

import numpy as np
from scipy.integrate import simpson
from scipy.spatial.distance import pdist, squareform
from scipy.special import log_ndtr, ndtr

import priorscope as ps
from priorscope.induction import score_arguments
from priorscope.induction.comparison import compare_models
from priorscope.induction.groups import Subset
from priorscope.io.arguments import read_aliases
from priorscope.numerics.orthant import log_orthant
from priorscope.tables.objects import as_objects

CANDIDATES = [
    "shrunk-correlation",
    "correlation",
    "raw",
    "similarity-coverage",
    "wishart",
    "linear",
]


def people(data: Path) -> None:
    """Each model's rank correlation with people's ratings, by kind of argument."""
    leuven = {
        "aliases": read_aliases(data / "leuven/mammal_aliases.csv"),
        "predictions": "gpt4_rating",
    }
    experiments = [
        ("leuven/mammals.csv", "leuven/mammal_arguments.csv", leuven),
        ("induction/mammals10.csv", "induction/osherson_horses.csv", {}),
        ("induction/mammals10.csv", "induction/osherson_mammals.csv", {}),
    ]
    for features, ratings, options in experiments:
        table, arguments = ps.read_objects(data / features), ps.read_records(data / ratings)
        forms = ps.discover(table, holdout=False, jobs=1)
        for general in ("share", "every"):
            for source, models in ((table, CANDIDATES), (forms, ["best", "tree"])):
                found = score_arguments(source, arguments, model=models, general=general, **options)
                print(f"{ratings}, {general}: {found.summary()}")
                figures = found.by_group().pivot(index="group", columns="model", values="spearman")
                print(figures.round(2).to_string())


def calibration(data: Path, runs: int = 40) -> None:
    """The log loss on new properties of 20 objects, given 10 values. Guessing scores 0.69."""
    print("Truth, features: shrunk correlations; correlations with 1% noise")
    for truth, width in product(("plane", "unrelated"), (3, 10, 25, 100)):
        losses = []
        for seed in range(runs):
            rng = np.random.default_rng(seed)
            plane = np.exp(-squareform(pdist(rng.normal(size=(20, 2)))) / 2)
            root = np.linalg.cholesky(plane) if truth == "plane" else np.eye(20)
            table = as_objects(root @ rng.normal(size=(20, width)), kind="features")
            new = root @ rng.normal(size=20)
            values = dict(zip(table.objects[:10], new[:10], strict=True))
            for options in ({}, {"model": "correlation", "noise": 0.01}):
                chances = ps.induce(table, values=values, **options).probability[10:]
                right = np.where(new[10:] > 0, chances, 1 - chances)
                losses.append(-np.log(np.maximum(right, 1e-6)).mean())
        print(f"  {truth}, {width}: {np.mean(losses[::2]):.2f}; {np.mean(losses[1::2]):.2f}")


def error_rates(data: Path, runs: int = 400) -> None:
    """How often the bootstrap finds what is not there, and what is."""
    print("Groups × arguments: equal models differ; random ratings are predicted; 0.8 beats 0.6")
    for groups, size in ((1, 10), (1, 30), (1, 100), (5, 10)):
        subsets = [Subset(str(g), "specific", g * size + np.arange(size)) for g in range(groups)]
        rates = np.zeros(3)
        for seed in range(runs):
            ratings, *noise = np.random.default_rng(seed).normal(size=(3, groups * size))
            equal, unrelated, unequal = (
                compare_models(
                    {
                        name: (r * ratings + math.sqrt(1 - r**2) * own, np.zeros_like(own))
                        for name, r, own in zip("ab", pair, noise, strict=True)
                    },
                    ratings,
                    subsets,
                    seed,
                )[0]
                for pair in ((0.6, 0.6), (0, 0), (0.8, 0.6))
            )
            rates += len(equal.leaders) == 1, bool(unrelated.above_zero), unequal.leaders == ["a"]
        print(f"  {groups} × {size:3}: " + "; ".join(f"{rate / runs:.1%}" for rate in rates))


def simulation(data: Path, draws: int = 4_000_000) -> None:
    """Against keeping only those draws of the property that fit the premises."""
    mammals = ps.read_objects(data / "induction/mammals10.csv")
    tree = ps.discover(mammals, forms=["tree"], holdout=False, jobs=1).best
    rng = np.random.default_rng(0)
    signs = rng.multivariate_normal(np.zeros(10), tree.covariance, draws) > 0
    names, misses = np.array(tree.objects), []
    for count in [1, 2, 3, 4, 5] * 4:
        given, said = rng.permutation(10)[:count], signs[rng.integers(draws)]
        found = ps.induce(tree, has=names[given[said[given]]], lacks=names[given[~said[given]]])
        kept = signs[(signs[:, given] == said[given]).all(axis=1)]
        misses.append(np.abs(found.probability - kept.mean(axis=0)).max())
    print(f"Largest miss against {draws:,} simulated properties: {max(misses):.4f}")


def many_premises(data: Path) -> None:
    mammals = ps.read_objects(data / "induction/mammals50.csv")
    names = np.random.default_rng(0).permutation(mammals.objects)
    tree = ps.discover(mammals, forms=["tree"], effort="quick", holdout=False, jobs=1).best
    for source, model in ((tree, "tree"), (mammals, "raw")):
        start = time.process_time()
        premises = {"has": names[:15], "lacks": names[15:30]}
        runs = [ps.induce(source, model=model, **premises, seed=s).probability for s in range(5)]
        print(
            f"30 premises, {model}: five seeds differ by at most {np.ptp(runs, axis=0).max():.4f}; "
            f"{(time.process_time() - start) / 5:.2f} CPU-seconds each"
        )

    # With one shared factor, the exact answer is an integral over that factor.
    loadings, factor = np.linspace(0.5, 3, 50), np.linspace(-8, 8, 4001)
    signs = np.where(np.arange(30) % 3, 1, -1)
    weights = np.exp(log_ndtr(np.outer(factor, loadings[:30] * signs)).sum(axis=1) - factor**2 / 2)
    exact = simpson(ndtr(np.outer(loadings[30:], factor)) * weights) / simpson(weights)
    covariance = np.outer(loadings, loadings) + np.eye(50)
    found = ps.induce(covariance, has=np.flatnonzero(signs > 0), lacks=np.flatnonzero(signs < 0))
    miss = np.abs(found.probability[30:] - exact).max()
    print(f"30 premises against quadrature: largest miss {miss:.5f}")


def tails(data: Path) -> None:
    """With all correlations ½, k positive signs of d have probability 1/((d + 1) C(d, k))."""
    for size in (30, 300, 1000):
        start = time.process_time()
        signs = np.arange(size) < size // 2
        found = log_orthant(np.eye(size) + 1, signs, np.random.default_rng(0))
        exact = -math.log((size + 1) * math.comb(size, size // 2))
        print(
            f"{size} dimensions: log probability {found.value:.3f} ± {found.error:.3f}, exact "
            f"{exact:.3f}; {time.process_time() - start:.1f} CPU-seconds"
        )


PARTS = {
    part.__name__: part
    for part in (people, calibration, error_rates, simulation, many_premises, tails)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--part", choices=PARTS, action="append")
    options = parser.parse_args()
    for part in options.part or PARTS:
        PARTS[part](options.data)
