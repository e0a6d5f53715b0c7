"""Do nonlinearity, depth or cascade correlation bring a network nearer the structured priors?

Usage: python benchmarks/open_question.py [--datasets T] [--jobs N] [--out DIR]
"""

import argparse
from pathlib import Path

import numpy as np

import priorscope as ps
from priorscope.covariance import Scatter
from priorscope.numerics.statistics import Mean
from priorscope.priors import make_prior

NETWORKS = ("linear", "deep-linear", "tanh", "sigmoid", "relu", "cascade")
GRAMMARS, RANDOM_GRAPHS = slice(1, 5), slice(5, 8)


def wishart_modes(values, rng):
    """A control with no structure in it: Wishart modes, from the strongest prior to the weakest."""
    data = Scatter.of_features(values)
    dofs = np.geomspace(1e4, len(values), 60)
    return [make_prior("wishart", dof=dof).estimate(data, rng) for dof in dofs]


def cell(values, sign=""):
    mean = Mean.of(values)
    return f"{mean.value:{sign}.3f} ± {mean.error:.3f}"


def show(study):
    linear = study.outcome("linear").estimate_distances[..., GRAMMARS].mean(axis=-1)
    print("| Learner | Wishart | Grammars | Erdős–Rényi | Grammars − linear's | On their data |")
    for name, outcome in study.learners.items():
        distances = outcome.estimate_distances
        grammars, random = (
            distances[..., part].mean(axis=-1) for part in (GRAMMARS, RANDOM_GRAPHS)
        )
        cells = [cell(distances[..., 0]), cell(grammars), cell(random)]
        cells += [cell(grammars - linear, "+"), cell((grammars - linear)[GRAMMARS], "+")]
        print(f"| {name} | {' | '.join(cells)} |")
    print("\n| Learner | Degrees of freedom | From that Wishart | From the nearest grammar |")
    for name in NETWORKS:
        outcome = study.outcome(name)
        nearest = outcome.final_distances[..., GRAMMARS].min(axis=-1)
        dof = f"{outcome.wishart_dof():.0f}" if outcome.wishart_dof() else "at the limit"
        print(f"| {name} | {dof} | {cell(outcome.implied_distance)} | {cell(nearest)} |")
    print("", *study.notes, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=40, help="from each prior")
    parser.add_argument("--jobs", type=int, help="worker processes; all cores by default")
    parser.add_argument("--out", type=Path, help="keep the work and the report in this folder")
    options = parser.parse_args()
    result = ps.run_study(
        "matched",
        learner=[*NETWORKS, wishart_modes],
        datasets=options.datasets,
        jobs=options.jobs,
        store=options.out,
    )
    show(result)
    if options.out:
        result.save(options.out)
