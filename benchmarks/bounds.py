"""How often each bound fails in simulation, and the certificate on the breast-cancer data."""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer

from priorscope.bounds import certify
from priorscope.tasks.seeds import task_rng

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from bound_trials import TRIALS

DELTA = 0.05
SLOW = ("mcallester-gaussian", "certificate")


def simulations(trials: int) -> None:
    for name, trial in TRIALS.items():
        count = trials // 10 if name in SLOW else trials
        bound, truth = np.transpose([trial(task_rng(0, name, i), DELTA) for i in range(count)])
        print(
            f"{name:20} failed {np.sum(truth > bound)} of {count} (allowed: a share of {DELTA} at "
            f"most); mean bound {bound.mean():.3f}, mean truth {truth.mean():.3f}"
        )


def breast_cancer(seeds: int = 10) -> None:
    inputs, labels = load_breast_cancer(return_X_y=True)
    start = time.process_time()
    bounds = [certify(inputs, labels, seed=seed).seeger_maurer for seed in range(seeds)]
    print(
        f"breast cancer: certificate {bounds[0]:.3f} at seed 0, {min(bounds):.3f} to "
        f"{max(bounds):.3f} over {seeds} seeds; "
        f"{(time.process_time() - start) / seeds:.2f} CPU-seconds each"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["simulations", "cancer"], action="append")
    parser.add_argument("--trials", type=int, default=1000)
    options = parser.parse_args()
    if "cancer" in (options.part or ["cancer"]):
        breast_cancer()
    if "simulations" in (options.part or ["simulations"]):
        simulations(options.trials)
