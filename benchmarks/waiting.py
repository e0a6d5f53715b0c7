"""How long users wait: python benchmarks/waiting.py [PART ...] [--beside FOLDER] [--rounds N]

`--beside` is another checkout of the project. Its runs alternate with ours, since machines drift.
Every figure is the wall time of a whole command, with its kernels compiled unless it says not.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cluster_tables
import numpy as np
import pandas as pd
import planted_tasks
import topic_corpora
from forms import planted
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score

ROOT = Path(__file__).resolve().parents[1]
README = "forms", "--color-by", "category", "--out", "results"


def run(checkout, *arguments, **environment):
    """The seconds, the largest process's MiB, and what the command printed."""
    shutil.rmtree("results", ignore_errors=True)
    command = [sys.executable, "-m", "priorscope", *map(str, arguments)]
    environment = os.environ | environment | {"PYTHONPATH": str(checkout / "src")}
    began = time.perf_counter()
    with open("printed", "w") as printed:
        process = subprocess.Popen(
            command, env=environment, stdout=printed, stderr=subprocess.PIPE, text=True
        )
        notes = [(time.perf_counter(), line) for line in process.stderr]
        _, process.returncode, usage = os.wait4(process.pid, 0)
    ended = time.perf_counter()
    assert not process.returncode, notes
    if checkout == ROOT:
        check_forecasts([*notes, (ended, "")])
    return ended - began, usage.ru_maxrss / 2**10, Path("printed").read_text()


def check_forecasts(notes):
    """A stage has ended by the time that anything else is said."""
    for place, (said, line) in enumerate(notes):
        forecast = re.match(r"(.*): .* done, about (\d+) (seconds|minutes) left", line)
        if forecast:
            ended = next(at for at, later in notes[place:] if not later.startswith(forecast[1]))
            seconds = int(forecast[2]) * (60 if forecast[3] == "minutes" else 1)
            print(f"  {forecast[1]}: {seconds} s were forecast, and it took {ended - said:.0f}")


def compare(name, options, timed, rounds=None):
    """`timed` takes a checkout and the round, and gives the seconds and any remark."""
    found = {checkout: [] for checkout in options.checkouts}
    for number in range(rounds or options.rounds):
        for checkout, own in found.items():
            own.append(timed(checkout, number))
    ours = sum(seconds for seconds, _ in found[ROOT])
    for checkout, own in found.items():
        times, remarks = zip(*own, strict=True)
        side = "ours" if checkout == ROOT else f"beside, {sum(times) / ours:.2f} times as long"
        print(
            f"{name}, {side}: {np.round(times, 1).tolist()} s", *filter(None, remarks), flush=True
        )


def compile_with(options, *arguments):
    for checkout in options.checkouts:
        run(checkout, *arguments)


def cold(options):
    def timed(checkout, _):
        with tempfile.TemporaryDirectory() as empty:
            return run(checkout, *README, NUMBA_CACHE_DIR=empty)[0], ""

    compare("The README's command, with nothing compiled", options, timed)


def warm(options):
    compile_with(options, "forms")
    compare("The README's command", options, lambda own, _: (run(own, *README)[0], ""), 5)


def animals(options):
    path = options.data / "forms" / "animals.csv"
    compile_with(options, "forms")
    compare("forms, 33 animals", options, lambda own, _: (run(own, "forms", path)[0], ""), 3)


def quick(options):
    values = planted("tree", 150, 200, per_node=3)[1]
    pd.DataFrame(values).add_prefix("f").add_prefix("o", axis=0).to_csv("objects.csv")
    arguments = "forms", "objects.csv", "--effort", "quick", "--jobs", 1

    def timed(checkout, _):
        seconds, _, printed = run(checkout, *arguments, "--json")
        scores = {
            form: round(own["log_score"]) for form, own in json.loads(printed)["forms"].items()
        }
        return seconds, scores

    compile_with(options, *arguments, "--form", "ring", "--no-holdout")
    compare("forms --effort quick, 150 objects, one core", options, timed)


def evidence(options):
    tables = [("yacht", 200), ("concrete", 100), ("concrete", 300), ("energy", 500)]

    def timed(checkout, number):
        name, rows = tables[number]
        table = pd.read_csv(options.data / "regression" / f"{name}.csv")
        table = table.drop_duplicates().sample(frac=1, random_state=options.seed)
        table[:rows].to_csv("train.csv", index=False)
        table[rows:].to_csv("test.csv", index=False)
        arguments = "train.csv", "--target", "y", "--test", "test.csv", "--jobs", 1, "--json"
        seconds, _, printed = run(checkout, "evidence", *arguments)
        return seconds, f"{json.loads(printed)['test']['log_likelihood']:.2f}"

    timed(ROOT, 1)
    compare("evidence, one core, with held-out log likelihoods", options, timed, len(tables))


def cluster(options):
    """Ours alone, as are the next two: the release does not finish in reasonable time."""
    for seed in range(options.seed, options.seed + options.rounds):
        table = pd.DataFrame(cluster_tables.tight_and_scattered(np.random.default_rng(seed)))
        table.add_prefix("x").to_csv("rows.csv", index=False)
        if seed == options.seed:
            run(ROOT, "cluster", "rows.csv", "--sweeps", 2, "--chains", 1)
        seconds, _, printed = run(ROOT, "cluster", "rows.csv", "--json")
        found = json.loads(printed)["diagnostics"]
        r_hat = max(found[trace]["r_hat"] for trace in ("log_probability", "num_clusters"))
        outcome = "agree" if found["converged"] else "disagree"
        print(f"cluster, 351 × 34: {seconds:.1f} s. The chains {outcome}, with R-hat {r_hat:.2f}")


def topics(options):
    texts, truth = topic_corpora.large(np.random.default_rng(options.seed), 100_000)
    Path("few.txt").write_text("\n".join(texts[:60]))
    Path("texts.txt").write_text("\n".join(texts))
    run(ROOT, "topics", "few.txt", "--chains", 1)
    seconds, memory, _ = run(ROOT, "topics", "texts.txt", "--jobs", 1, "--out", "results")
    paths = pd.read_csv("results/paths.csv").filter(regex="^level [12]$").to_numpy()
    agreement = np.round([*map(adjusted_rand_score, truth.T, paths.T)], 2)
    print(f"topics, 100,000 texts, one core: {seconds:.0f} s, {memory:.0f} MiB, ARI {agreement}")


def triplets(options):
    rng = np.random.default_rng(options.seed)
    distances = pdist(rng.normal(size=(300, 4)))
    trials = planted_tasks.odd_by_luce(squareform(distances / distances.mean()), rng, 2000, 500)
    trials.to_csv("trials.csv", index=False)
    seconds, memory, printed = run(ROOT, "forms", "trials.csv", "--out", "results")
    print(f"A million triplets: {seconds:.0f} s, {memory:.0f} MiB. {printed.splitlines()[0]}")


def relations(options):
    folder = options.data / "relations"
    lines = [*map(json.loads, (folder / "reference_structures.jsonl").read_text().splitlines())]

    def timed(checkout, seed):
        seconds, _, printed = run(checkout, "relations", folder / name, "--seed", seed, "--json")
        found = {form: own["log_score"] for form, own in json.loads(printed)["forms"].items()}
        own = [line for line in lines if line["data"] == name]
        short = [line["form"] for line in own if found[line["form"]] < line["log_score"] - 0.05]
        return seconds, short and f"seed {seed} misses {', '.join(short)};"

    compile_with(options, "relations", folder / "demo_ring.csv")
    for name in ("kula.csv", "mangabeys.csv", "cabinet.csv"):
        compare(f"relations, {name}", options, timed)


def study(options):
    compile_with(options, "study", "--datasets", 2, "--out", "results")
    compare("The study", options, lambda own, _: (run(own, "study", "--out", "results")[0], ""))


PARTS = cold, warm, animals, quick, evidence, cluster, topics, triplets, relations, study

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[part.__name__ for part in PARTS])
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    chosen = parser.parse_args()
    chosen.data = chosen.data.resolve()
    chosen.checkouts = [ROOT, chosen.beside.resolve()] if chosen.beside else [ROOT]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in chosen.parts:
            {part.__name__: part for part in PARTS}[name](chosen)
