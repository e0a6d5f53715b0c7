"""What learners and tasks cost, and whether the study scales.

python benchmarks/learners_and_tasks.py [networks] [dof] [overhead] [scaling] [interrupt]
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import numpy as np
import psutil

from priorscope.covariance.scatter import Scatter
from priorscope.io.store import open_store
from priorscope.learners.table import LEARNERS, make_learner, make_study_learner
from priorscope.priors.table import DEFAULT_PRIORS
from priorscope.priors.wishart import WishartPrior, implied_wishart
from priorscope.study.protocols import make_settings
from priorscope.tasks.runner import Runner

STUDY = [sys.executable, "-m", "priorscope", "study", "--jobs", "2"]


def features(covariance, count, rng):
    return np.linalg.cholesky(covariance) @ rng.normal(size=(len(covariance), count))


def networks():
    """CPU time and convergence on five of the study's data sets from each prior."""
    rng, settings = np.random.default_rng(0), make_settings("matched")
    draws = [settings.prior(name, drawing=True).sample(10, 5, rng) for name in DEFAULT_PRIORS]
    tables = [features(c / c.diagonal().mean(), 100, rng) for c in np.concatenate(draws)]
    for name in LEARNERS:
        learner = make_study_learner(name, **settings.for_networks())
        learner.train(tables[0], rng)
        start = time.process_time()
        converged = sum(learner.train(table, rng).converged for table in tables)
        each = 1000 * (time.process_time() - start) / len(tables)
        print(f"{name:12} {each:4.0f} ms each; {converged} of {len(tables)} converged")


def dof():
    """How far the linear network's implied degrees of freedom are from M + N + 1."""
    rng = np.random.default_rng(0)
    sizes = [(n, m) for n in (3, 5, 10, 20, 30) for m in (2 * n, 100, 400)] * 3
    paper = make_study_learner("linear", epochs=20_000)
    for title, learner in {"adaptive": make_learner("linear"), "the paper's": paper}.items():
        errors = []
        for objects, count in sizes:
            table = features(WishartPrior().sample(objects, 1, rng)[0], count, rng)
            last = learner.train(table, rng).covariances[-1]
            found = implied_wishart(last, Scatter.of_features(table)).best
            errors.append(abs(found / (count + objects + 1) - 1))
        print(f"{title}: at most {max(errors):.2%} off, over {len(errors)} tables")


def overhead():
    """Wall time for each task that does nothing."""
    tasks = {(index,): (index,) for index in range(20_000)}
    Runner(jobs=2).map("", abs, tasks)
    with tempfile.TemporaryDirectory() as folder, open_store(folder, {}) as store:
        runners = {"one job": Runner(), "two jobs": Runner(jobs=2), "stored": Runner(store=store)}
        for title, runner in runners.items():
            start = time.perf_counter()
            runner.map("", abs, tasks)
            print(f"{title}: {1e6 * (time.perf_counter() - start) / len(tasks):.0f} µs a task")


def scaling():
    """Time, and the peak memory of a worker, at ten times the data sets."""
    subprocess.run([*STUDY, "--datasets", "2"], capture_output=True, check=True)
    for datasets in (2, 20):
        start, peak, seconds = time.perf_counter(), 0, {}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with psutil.Popen([*STUDY, "--datasets", str(datasets)], **quiet) as study:
            while study.poll() is None:
                with suppress(psutil.Error):
                    for process in (study, *study.children()):
                        seconds[process.pid] = sum(process.cpu_times()[:2])
                        peak = max(peak, process.memory_info().rss if process != study else 0)
                time.sleep(0.2)
        print(
            f"{datasets} data sets a prior: {time.perf_counter() - start:.1f} s, "
            f"{sum(seconds.values()):.1f} CPU-s, {peak / 1e6:.0f} MB a worker"
        )


def interrupt():
    """How long the study takes to stop after Ctrl-C, at several points in its run."""
    for delay in (0, 0.2, 1, 4, 12):
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        with psutil.Popen(STUDY, start_new_session=True, **pipes) as study:
            study.stderr.readline()  # The first stage has begun, and workers are starting.
            time.sleep(delay)
            start = time.perf_counter()
            os.killpg(study.pid, signal.SIGINT)
            said = study.communicate()[1]  # It returns once every worker has closed the pipe.
        print(
            f"after {delay} s: stopped in {time.perf_counter() - start:.2f} s with code "
            f"{study.returncode}; traceback: {'Traceback' in said}"
        )


PARTS = {part.__name__: part for part in (networks, dof, overhead, scaling, interrupt)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    for part in parser.parse_args().parts or PARTS:
        print(f"\n{PARTS[part].__doc__}")
        PARTS[part]()
