"""This checkout's speed and scores beside an earlier commit's, each in a process of its own.

Usage: python benchmarks/side_by_side.py COMMIT [PART...] [--data DIR]
"""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def timed(function, *arguments, **options):
    began = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - began


def study(ps, data):
    """The full study with its report, on all cores."""
    ps.run_study(datasets=2, sets=1)
    with tempfile.TemporaryDirectory() as folder:
        _, seconds = timed(lambda: ps.run_study(store=folder).save(folder))
    return f"{seconds:.1f} s"


def fits(ps, data, datasets=40):
    """The mean log score of the study's grammar fits, on the first data sets of each prior."""
    import numpy as np

    from priorscope.covariance import Scatter
    from priorscope.forms.search import EFFORTS, search
    from priorscope.forms.table import FORMS
    from priorscope.graphs.graph import GraphModel
    from priorscope.study import stages
    from priorscope.study.protocols import make_settings

    settings = make_settings("published", sets=1, datasets=datasets)
    scores = {form: [] for form in ("grid", "chain", "tree", "partition")}
    for name in settings.priors:
        for index, covariance in enumerate(stages.draw(settings, 0, name)["covariances"]):
            dataset = stages.Dataset(0, name, index, covariance, settings.features)
            scatter = Scatter.of_features(dataset.features())
            for form, found in scores.items():
                prior = settings.prior(form)
                model = GraphModel(
                    mean_length=prior.mean_length,
                    sigma=prior.sigma_squared**0.5,
                    latent_leak=True,
                    size_cost=-np.log1p(-prior.theta),
                )
                effort, rng = EFFORTS[prior.effort], dataset.rng("fit", form)
                found.append(search(FORMS[form], scatter, model, effort, rng).log_score)
    scores["all"] = list(scores.values())
    return ", ".join(f"{form} {np.mean(found):.3f}" for form, found in scores.items())


def searches(ps, file, seeds, **options):
    table = ps.read_objects(file)
    ps.discover(ps.example_objects(), **options)
    runs = [timed(ps.discover, table, seed=seed, **options) for seed in range(seeds)]
    return ", ".join(f"{seconds:.1f} s ({run.best.log_score:.1f})" for run, seconds in runs)


def animals(ps, data):
    """All seven forms, without the check of fit."""
    return searches(ps, data / "forms" / "animals.csv", 3, holdout=False)


def checked(ps, data):
    """The same, with every check."""
    return searches(ps, data / "forms" / "animals.csv", 2)


def things(ps, data):
    """The tree of 600 objects. The first seed's time includes loading the kernels for sweeps."""
    return searches(ps, data / "things" / "things600.csv", 2, forms="tree", holdout=False)


PARTS = {part.__name__: part for part in (study, fits, animals, checked, things)}


def compare(commit, parts, data):
    archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        for part in parts:
            print(f"{part}: {PARTS[part].__doc__}")
            for name, home in ((commit, Path(folder)), ("now", ROOT)):
                command = [sys.executable, __file__, "--here", commit, part, "--data", data]
                environment = os.environ | {"PYTHONPATH": str(home / "src")}
                figures = subprocess.check_output(command, env=environment, text=True)
                print(f"  {name:10}{figures}", end="", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.here:
        import priorscope

        print(PARTS[arguments.parts[0]](priorscope, arguments.data))
    else:
        compare(arguments.commit, arguments.parts or PARTS, arguments.data)
