"""What makes a network assume structure: its design, or the tasks that it was trained on?

Usage: python benchmarks/open_question.py designs [--probes P] [--jobs N] [--out DIR]
       python benchmarks/open_question.py trained [--seeds S] [--first F] [--jobs N] [--out DIR]
"""

import argparse
import time
from pathlib import Path

import numpy as np

import priorscope as ps
from priorscope.learners import make_learner
from priorscope.learners.controls import shrinkage
from priorscope.priors import make_prior

DESIGNS = (
    "linear",
    "deep-linear",
    "deep-linear,depth=3",
    "tanh",
    "tanh,depth=2",
    "sigmoid",
    "relu",
    "cascade",
    "relevance",
    "linear,optimizer=adam",
    "linear,nonnegative=true",
    "linear,l1=0.5",
    "rumelhart",
    "relevance,by=weight",
)
PRIORS = (make_prior("random-tree"), make_prior("random-ring"), make_prior("wishart", dof=32))
OBJECTS, FEATURES, TABLES = 16, 48, 200


def designs(options):
    result = ps.measure_bias(DESIGNS, probes=options.probes, jobs=options.jobs, store=options.out)
    print("| Learner | Excess | p | Probes | Answer | Greatest pull | Eigenvalue power |")
    for name, bias in result.learners.items():
        power = "" if bias.eigenvalue_power is None else f"{bias.eigenvalue_power:.2f}"
        excess = f"{bias.excess:.3f} ± {bias.excess_se:.3f}"
        test = f"{bias.p_value:.2g} | {len(bias.rotated)} | {bias.answer}"
        print(f"| `{name}` | {excess} | {test} | {max(bias.pull.values()):.2f} | {power} |")
    print("", result.summary(), *result.notes, sep="\n")
    if options.out:
        result.save(options.out)


def network_for(prior, seed, folder):
    """One that is in the `folder` is not trained again."""
    path = folder and folder / f"{prior.name}-{seed}.npz"
    if path and path.exists():
        return make_learner(path)
    start = time.process_time()
    network = ps.train_network(prior, seed=seed)
    print(f"Trained {network.name} in {time.process_time() - start:.0f} CPU seconds")
    if path:
        network.save(path)
    return network


def divergence(truths, estimates):
    """The mean Kullback–Leibler divergence from each true Gaussian to its estimate, in nats."""
    ratios = np.linalg.solve(estimates, truths)
    return np.mean(np.trace(ratios, axis1=1, axis2=2) - np.linalg.slogdet(ratios)[1] - OBJECTS) / 2


def divergences(network, prior, rng):
    """The network's on new tables, and that of shrinkage with the share that suits them best."""
    truths = prior.sample(OBJECTS, TABLES, rng)
    tables = np.linalg.cholesky(truths) @ rng.standard_normal((TABLES, OBJECTS, FEATURES))
    shrunk = ([shrinkage(x, rng, share) for x in tables] for share in np.geomspace(0.02, 0.9, 20))
    tuned = min(divergence(truths, own) for own in shrunk)
    return divergence(truths, [network.covariance(x) for x in tables]), tuned


def trained(options):
    print("| Trained on | Seed | Divergence | Shrinkage's | Answer | Generations | Pulls |")
    for prior in PRIORS:
        for seed in range(options.first, options.first + options.seeds):
            network = network_for(prior, seed, options.out)
            own, tuned = divergences(network, prior, np.random.default_rng(seed))
            bias = ps.measure_bias(network, seed=seed, jobs=options.jobs).bias()
            pulls = ", ".join(f"{form} {pull:.2f}" for form, pull in bias.pull.items())
            found = f"{bias.answer} | {bias.generations} | {pulls}"
            print(f"| {prior.name} | {seed} | {own:.3f} | {tuned:.3f} | {found} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["designs", "trained"])
    parser.add_argument("--probes", type=int, help="by default, as many as it takes")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--jobs", type=int, help="worker processes; all cores by default")
    parser.add_argument("--out", type=Path, help="keep the work, or the networks, in this folder")
    arguments = parser.parse_args()
    {"designs": designs, "trained": trained}[arguments.part](arguments)
