"""The study's time and memory, and how near its inference comes to exact answers.

Usage: python benchmarks/study.py [PART...] [--jobs N] [--out DIR] [--data DIR]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import psutil

import priorscope as ps
from priorscope.covariance import Scatter, geodesic_distance
from priorscope.learners.table import make_learner, make_study_learner
from priorscope.priors import make_prior
from priorscope.priors.wishart import implied_wishart
from priorscope.study.paper import TABLE_1

TINY = {"datasets": 1, "sets": 1}


class Meter:
    """A progress callback that times each stage, and watches the workers' memory."""

    def __init__(self):
        self.seconds, self.peak_bytes = {}, 0
        self._stage, self._began, self._looked = None, self._clocks(), 0.0

    def __call__(self, stage, done=0, total=0):
        if stage != self._stage:
            now = self._clocks()
            if self._stage:
                self.seconds[self._stage] = now - self._began
            self._stage, self._began = stage, now
        if time.monotonic() - self._looked > 0.5 or done == total:
            workers = psutil.Process().children() or [psutil.Process()]
            self.peak_bytes = max(self.peak_bytes, *(w.memory_info().rss for w in workers))
            self._looked = time.monotonic()

    def _clocks(self):
        """Wall seconds, and the CPU seconds of this process and its workers."""
        family = [psutil.Process(), *psutil.Process().children()]
        return np.array([time.monotonic(), sum(sum(p.cpu_times()[:4]) for p in family)])


@cache
def metered(datasets, jobs, out=None):
    ps.run_study(**TINY, jobs=jobs)  # Compile, and start the workers.
    meter = Meter()
    with tempfile.TemporaryDirectory() as scratch:
        study = ps.run_study(datasets=datasets, jobs=jobs, store=out or scratch, progress=meter)
        meter("Writing the report")
        study.save(out or scratch)
        meter(None)
    return study, meter


def stages(options):
    study, meter = metered(100, options.jobs, options.out)
    print("The default study")
    for stage, (wall, cpu) in {**meter.seconds, "All": sum(meter.seconds.values())}.items():
        print(f"  {stage:22} {wall:7.1f} s {cpu:7.1f} CPU s")
    print(f"  Peak memory of a worker: {meter.peak_bytes / 1e6:.0f} MB")
    print(study)
    misses = {
        p: f"{abs(w / TABLE_1['wishartiness'][p] - 1):.1%}" for p, w in study.wishartiness.items()
    }
    print(f"Row 1 against the paper's: {misses}")
    print(f"Pearson {study.pearson:.2f}, Spearman {study.spearman:.2f}")


def scaling(options):
    small, large = metered(10, options.jobs, None)[1], metered(100, options.jobs, options.out)[1]
    wall, cpu = sum(large.seconds.values()) / sum(small.seconds.values())
    print(f"Ten times the data sets: {wall:.1f} times as long, {cpu:.1f} in CPU time")
    print(f"  A worker's peak: {small.peak_bytes / 1e6:.0f}, then {large.peak_bytes / 1e6:.0f} MB")


def compiling(options):
    def seconds(cache_folder):
        began = time.monotonic()
        command = [sys.executable, "-m", "priorscope", "study", "--datasets=1", "--sets=1"]
        environment = os.environ | {"NUMBA_CACHE_DIR": cache_folder}
        subprocess.run(command, env=environment, check=True, capture_output=True)
        return time.monotonic() - began

    with tempfile.TemporaryDirectory() as folder:
        print(f"First-run compilation: {seconds(folder) - seconds(folder):.0f} s")


def implied_dof(options):
    """The linear network at convergence should imply M + N + 1 degrees of freedom."""
    rng = np.random.default_rng(0)
    sizes = [(n, m) for n in (3, 5, 10, 20, 30) for m in (2 * n, 100, 400)]
    networks = {"compare": make_learner("linear"), "study": make_study_learner("linear")}
    for name, network in networks.items():
        misses = []
        for objects, features in sizes:
            for covariance in make_prior("wishart").sample(objects, 5, rng):
                values = np.linalg.cholesky(covariance) @ rng.normal(size=(objects, features))
                run = network.train(values, rng)
                implied = implied_wishart(run.covariances[-1], Scatter.of_features(values))
                if run.converged:
                    misses.append(abs(implied.best / (objects + features + 1) - 1))
        print(
            f"wishart_dof of {name}'s linear network against M + N + 1: at worst "
            f"{max(misses):.1%}, over the {len(misses)} of {5 * len(sizes)} runs that converged"
        )


def annealers(options):
    rng = np.random.default_rng(0)
    gaps, shortfalls = [], []
    for source in ("wishart", "tree", "erdos-renyi-0.1", "erdos-renyi-0.9"):
        for covariance in make_prior(source, **_fixed_sigma(source)).sample(10, 5, rng):
            data = Scatter.of_features(np.linalg.cholesky(covariance) @ rng.normal(size=(10, 100)))
            exact = make_prior("wishart", mean_variance=1).estimate(data, rng)
            annealed = make_prior("wishart", mean_variance=1, anneal_steps=20_000)
            gaps.append(geodesic_distance(annealed.estimate(data, rng), exact))
            for name in ("erdos-renyi-0.1", "erdos-renyi-0.5", "erdos-renyi-0.9"):
                priors = (
                    make_prior(name, sigma_squared=1, anneal_steps=n) for n in (20_000, 10**6)
                )
                brief, long = (prior.log_score(*prior.fit(data, rng), data) for prior in priors)
                shortfalls.append(max(long - brief, 0))
    print(f"Wishart annealer's distance from the exact mode: at worst {max(gaps):.4f}")
    print(
        "Erdős–Rényi annealer at 10 objects, short of 50 times the steps: "
        f"{np.mean(shortfalls):.2f} nats on average, {max(shortfalls):.2f} at worst"
    )


def tables(options):
    for file in ("forms/animals.csv", "induction/mammals50.csv", "forms/judges.csv"):
        meter = Meter()
        result = ps.compare(ps.read_objects(options.data / file), jobs=options.jobs, progress=meter)
        meter(None)
        wall, cpu = sum(meter.seconds.values())
        print(f"compare {file}: {wall:.1f} s, {cpu:.1f} CPU s. {result.summary()}")


def _fixed_sigma(name):
    return {} if name == "wishart" else {"sigma_squared": 1}


PARTS = {f.__name__: f for f in (scaling, stages, compiling, implied_dof, annealers, tables)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--jobs", type=int, help="worker processes; all cores by default")
    parser.add_argument("--out", type=Path, help="keep the full study in this new folder")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    for part in arguments.parts or PARTS:
        PARTS[part](arguments)
