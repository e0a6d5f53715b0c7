"""What learners and tasks cost, and how soon Ctrl-C stops them.

python benchmarks/learners_and_tasks.py [networks] [overhead] [interrupt]
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil

from priorscope.learners.table import LEARNERS, make_study_learner
from priorscope.priors.table import DEFAULT_PRIORS
from priorscope.storage.store import open_store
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


def overhead():
    """Wall time for each task that does nothing."""
    tasks = {(index,): (index,) for index in range(20_000)}
    Runner(jobs=2).map("", abs, tasks)
    with tempfile.TemporaryDirectory() as folder, open_store(folder) as store:
        runners = {"one job": Runner(), "two jobs": Runner(jobs=2), "stored": Runner(store=store)}
        for title, runner in runners.items():
            start = time.perf_counter()
            runner.map("", abs, tasks)
            print(f"{title}: {1e6 * (time.perf_counter() - start) / len(tasks):.0f} µs a task")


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


PARTS = {part.__name__: part for part in (networks, overhead, interrupt)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    for part in parser.parse_args().parts or PARTS:
        print(f"\n{PARTS[part].__doc__}")
        PARTS[part]()
