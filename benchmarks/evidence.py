"""Accuracy, speed and relevance of the evidence networks, with their default settings.

python benchmarks/evidence.py [PART ...] [--data DIR]
"""

import argparse
import json
import resource
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, make_friedman1
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from priorscope import EvidenceClassifier, EvidenceRegressor

SETS = ("concrete", "yacht", "energy")


def splits(data, name, count):
    """Training inputs and targets, then test inputs and targets, for each standard split."""
    table = pd.read_csv(data / "regression" / f"{name}.csv")
    inputs, targets = table.drop(columns="y"), table["y"]
    for rows in json.loads((data / "regression" / f"{name}_test_rows.json").read_text())[:count]:
        test = table.index.isin(rows)
        yield inputs[~test], targets[~test], inputs[test], targets[test]


def timed_fit(model, inputs, targets):
    started = time.process_time()
    model.fit(inputs, targets)
    return time.process_time() - started


def accuracy(options):
    for name in options.sets:
        rows = []
        for inputs, targets, *test in splits(options.data, name, options.splits):
            model = EvidenceRegressor(committee=options.committee)
            seconds = timed_fit(model, inputs, targets)
            rows.append({**model.evaluate(*test), "seconds": seconds})
            print(f"  {name} {len(rows)}:", *(f"{v:.3f}" for v in rows[-1].values()), flush=True)
        print(f"{name}, {len(rows)} splits")
        print(pd.DataFrame(rows).agg(["mean", "sem"]).round(3), flush=True)


def speed(options):
    inputs, targets, *_ = next(splits(options.data, "concrete", 1))
    one = timed_fit(EvidenceRegressor(committee=1), inputs, targets)
    committee = timed_fit(EvidenceRegressor(), inputs, targets)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"concrete: one network {one:.1f} CPU-s, committee {committee:.1f}")
    print(f"peak memory {peak:.0f} MB")


def scaling(options):
    small, large = (
        timed_fit(EvidenceRegressor(committee=2), *make_friedman1(n, 8, noise=1, random_state=0))
        for n in (1_000, 10_000)
    )
    print(f"1,000 rows {small:.1f} CPU-s, 10,000 rows {large:.1f}: {large / small:.1f}x")


def relevance(options):
    table = pd.read_csv(options.data / "regression" / "concrete.csv")
    real = table.drop(columns="y")
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(len(real), 8))).add_prefix("noise")
    found = EvidenceRegressor().fit(real.join(noise), table["y"]).relevance_
    weakest, strongest = found[real.columns].min(), found[noise.columns].max()
    print(f"relevance: weakest real input {weakest:.3f}, strongest noise column {strongest:.3f}")


def bottleneck(options):
    survivors = []
    for seed in range(10):
        rng = np.random.default_rng([seed, 1])
        inputs = rng.normal(size=(300, 4))
        units = np.tanh(inputs @ rng.normal(size=(4, 3)) + rng.normal(0, 0.5, 3))
        targets = units @ rng.normal(size=3) + rng.normal(0, 0.1, 300)
        survivors += EvidenceRegressor(random_state=seed).fit(inputs, targets).hidden_units_
    few = sum(count <= 6 for count in survivors)
    print(f"of 30 units, for a 3-unit teacher: {survivors}; at most 6 in {few} seeds")


def digits(options):
    X, y = load_digits(return_X_y=True)
    search = GridSearchCV(
        LogisticRegression(max_iter=1000), {"C": np.logspace(-1, 2, 7)}, scoring="neg_log_loss"
    )
    models = {
        "network": EvidenceClassifier(committee=options.committee),
        "no hidden layer": EvidenceClassifier(hidden=0),
        "tuned logistic": make_pipeline(StandardScaler(), search),
    }
    for seed in (5, 6, 7):
        train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [300])
        for name, model in models.items():
            seconds = timed_fit(model, X[train], y[train])
            chances = model.predict_proba(X[test])
            print(
                f"digits, {name}: accuracy {np.mean(chances.argmax(axis=1) == y[test]):.3f}, "
                f"confidence {chances.max(axis=1).mean():.3f}, log likelihood "
                f"{np.log(chances[np.arange(len(test)), y[test]]).mean():.3f}, {seconds:.0f} CPU-s"
            )


def verdict(options):
    """How often the columns are called predictive, with no effect and with a plain one."""
    noises = {
        "normal": lambda rng, rows: rng.normal(size=rows),
        "Student": lambda rng, rows: rng.standard_t(3, rows),
        "lognormal": lambda rng, rows: rng.lognormal(size=rows),
        "labels": lambda rng, rows: rng.logistic(size=rows),
    }
    for (name, noise), slope in product(noises.items(), (0.0, 2.0)):
        rng, called = np.random.default_rng(1), 0
        for rows, columns in product((40, 60, 100, 200), (1, 2, 5, 10, 20)):
            X = rng.normal(size=(rows, columns))
            y = slope * X[:, 0] + noise(rng, rows)
            kind, y = (EvidenceClassifier, y > 0) if name == "labels" else (EvidenceRegressor, y)
            called += kind(committee=options.committee).fit(X, y).result_.predictive
        print(f"{name}, slope {slope:g}: predictive in {called} of 20", flush=True)


def parser(description, parts, splits):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    arguments.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    arguments.add_argument("--committee", type=int, default=15, help="networks in each fit")
    arguments.add_argument("--splits", type=int, default=splits)
    return arguments


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (speed, accuracy, scaling, relevance, bottleneck, digits, verdict)
    }
    options = parser(__doc__, parts, splits=20).parse_args()
    with threadpool_limits(1):
        for part in options.parts or parts:
            parts[part](options)
