"""How often learners of known bias get the right verdict, and how long a verdict takes.

Usage: python benchmarks/bias.py [--seeds S] [--objects N] [--jobs J]
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import priorscope as ps
from priorscope.learners.controls import CONTROLS, Control

# Networks that commute with rotations by construction.
UNSTRUCTURED = ("linear", "tanh")


def error_rates(seeds, **options):
    print("| Learner | Excess | Called structured | Right forms | Exactly so |")
    for name in (*UNSTRUCTURED, *CONTROLS):
        control = CONTROLS.get(name, Control(None, False))
        found = [ps.measure_bias(name, seed=seed, **options).bias() for seed in range(seeds)]
        exact = (control.form,) if control.form else ()
        counts = (
            sum(bias.structured for bias in found),
            sum(bias.agrees_with(control) for bias in found),
            sum(bias.supported == exact for bias in found),
        )
        excess = np.mean([bias.excess for bias in found])
        print(f"| {name} | {excess:.2f} | {' | '.join(map(str, counts))} |", flush=True)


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
    parser.add_argument("--objects", type=int, help="in each probe")
    parser.add_argument("--jobs", type=int, help="worker processes; all cores by default")
    parser.add_argument("--data", type=Path, help="also score held-out features of real data")
    arguments = parser.parse_args()
    if arguments.data:
        held_out(arguments.data)
    error_rates(arguments.seeds, num_objects=arguments.objects, jobs=arguments.jobs)
    print(f"priorscope bias: {np.median([seconds() for _ in range(5)]):.1f} s")
