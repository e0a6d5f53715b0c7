"""How often learners of known bias get the right verdict, and how long a verdict takes.

Usage: python benchmarks/bias.py [--seeds S] [--first F] [--objects N] [--only TEXT] [--jobs J]
"""

import argparse
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from bias_learners import OTHERS

import priorscope as ps
from priorscope.learners.controls import CONTROLS, Control

# These commute with rotations by construction.
UNSTRUCTURED = ("linear", "tanh", "sklearn.covariance:LedoitWolf")
LEARNERS = {name: Control(name, False) for name in UNSTRUCTURED} | CONTROLS | OTHERS


def error_rates(names, seeds, **options):
    print("| Learner | Called structured | Right | Answers | Most probes | CPU seconds |")
    for name in names:
        known, start = LEARNERS[name], time.process_time()
        found = [ps.measure_bias(known.function, seed=seed, **options).bias() for seed in seeds]
        cells = (
            name,
            sum(bias.structured for bias in found),
            sum(bias.agrees_with(known) for bias in found),
            dict(Counter("unclear" if bias.inconclusive else bias.answer for bias in found)),
            max(len(bias.rotated) for bias in found),
            round((time.process_time() - start) / len(seeds), 1),
        )
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


def held_out(data):
    table = ps.read_objects(data / "leuven/mammals.csv")
    learners = ["relevance", "cascade", "tanh", "linear"]
    found = ps.compare(table, learner=learners, priors=["wishart"], bias=False, jobs=1)
    print(found.to_frame()[["held_out_log_likelihood", "below_best_se"]].round(2))


def seconds():
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "priorscope", "bias"], check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--only", action="append", help="learners with this in their name")
    parser.add_argument("--objects", type=int, help="in each probe")
    parser.add_argument("--jobs", type=int, default=1, help="worker processes")
    parser.add_argument("--data", type=Path, help="also score held-out features of real data")
    arguments = parser.parse_args()
    if arguments.data:
        held_out(arguments.data)
    chosen = [name for name in LEARNERS if any(text in name for text in arguments.only or [""])]
    seeds = range(arguments.first, arguments.first + arguments.seeds)
    error_rates(chosen, seeds, num_objects=arguments.objects, jobs=arguments.jobs)
    if not arguments.only:
        print(f"priorscope bias: {np.median([seconds() for _ in range(5)]):.1f} s")
