"""How often each bound fails in simulation, and the certificate on public tables."""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

from priorscope.bounds import certify
from priorscope.tasks.seeds import task_rng

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from bound_trials import TRIALS

DELTA = 0.05
SLOW = ("mcallester-gaussian", "certificate", "certificate-copies", "certificate-units")


def simulations(trials: int) -> None:
    for name, trial in TRIALS.items():
        count = trials // 5 if name in SLOW else trials
        bound, truth = np.transpose([trial(task_rng(0, name, i), DELTA) for i in range(count)])
        print(
            f"{name:20} failed {np.sum(truth > bound)} of {count} (allowed: a share of {DELTA} at "
            f"most); mean bound {bound.mean():.3f}, mean truth {truth.mean():.3f}"
        )


def public_tables(seeds: int = 10) -> None:
    """The last class of each of scikit-learn's tables, against the rest."""
    for name in ("breast_cancer", "wine", "iris", "digits"):
        inputs, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        start = time.process_time()
        found = [certify(inputs, labels, positive=labels.max(), seed=seed) for seed in range(seeds)]
        medians = pd.DataFrame([each.error_rates for each in found]).median().round(3).to_dict()
        print(f"{name}: {medians}; {(time.process_time() - start) / seeds:.2f} CPU-seconds each")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["simulations", "tables"], action="append")
    parser.add_argument("--trials", type=int, default=1000)
    options = parser.parse_args()
    if "tables" in (options.part or ["tables"]):
        public_tables()
    if "simulations" in (options.part or ["simulations"]):
        simulations(options.trials)
