"""What each threshold of `cluster`, `topics` and `relations` earns: the suite without it.

    python benchmarks/thresholds.py PART [--seeds S] [--first F] [--only WORD] [--kinds WORD]

Fits that a threshold can't change are made once. Keep a `--cache` only while the samplers
stay the same.
"""

import argparse
import runpy
import sys
import tempfile
import time
import warnings
import zlib
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from unittest.mock import patch

import cluster_tables
import numpy as np
import relation_cases
import topic_corpora
from joblib import Memory
from relations import answer_to
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from priorscope.mixtures import InfiniteMixture, infinite, posterior
from priorscope.topics import TopicHierarchy, chain, fit, search, verdict
from priorscope.topics.branching import separate_unrelated

NEVER = 10**9
# Each constant, with the value that turns it off.
VALLEYS = {
    "valleys.CLEAR_VALLEY": 0.0,
    "discriminant._SPREAD_COLUMNS": 1,
    "merging._CHAIN_ALLOWANCE": 0.0,
    "merging._FEWEST_TO_SHOW_SHAPE": 0,
    "linkage._ABOUT_AS_SHORT": 0.0,
    "linkage._MOST_STRAYS_TOGETHER": NEVER,
    "linkage._ROWS_PER_STRAY": 1,
    "strays.MINOR_ROWS": NEVER,
    "strays.FRINGE_SHARE": 0.0,
}
COLUMNS = {
    "screening._WEAK_P": 1.0,
    "screening._STRONG_P": NEVER,
    "modes.STRONG_VALLEY": 0.0,
    "modes.FEWEST_IN_MODE": 1,
    "arcsinh._LEAST_SKEW": 0.0,
    "arcsinh._COLUMN_NATS": 0.0,
    "arcsinh._COLUMN_NATS_PER_ROW": 0.0,
    "ties._FINEST_ROUNDING": NEVER,
    "ties._MASS_RATIO": NEVER,
    "columns._NEAR_ZERO": NEVER,
}
TOPICS = {
    "branching.LEAST_SHARED": -NEVER,
    "copies.LARGEST_DIFFERENCE": NEVER,
    "bursts._LARGEST_EXCESS": NEVER,
    "bursts._MOST_USES": NEVER,
    "consensus._MAJORITY": 0.0,
    "consensus._LEAF_CUTS": [0.5],
}
RELATIONS = {
    "verdict._REPEATS": 1,
    "candidates._HEDGE": 0.0,
    "candidates._TIER_COST": 1.0,
    "candidates._SPACE_TEMPERATURE": 1.0,
    "candidates._LEAST_SLOPE": 0.0,
    "regression._LEAST_DISPERSION": 1.0,
}


def turned_off(package, constant, value):
    """In the module that is named and, if it is public, wherever else the package imports it."""
    module, name = constant.split(".")
    prefix, stack = f"priorscope.{package}.", ExitStack()
    for key, own in list(sys.modules.items()):
        imports_it = key.startswith(prefix) and not name.startswith("_") and hasattr(own, name)
        if key == prefix + module or imports_it:
            stack.enter_context(patch.object(own, name, value))
    return stack


def ablate(package, constants, cases, options):
    """`cases` are (kind, is a null, a function that says whether the answer is right)."""
    cases = [case for case in cases if any(word in case[0] for word in options.kinds)]

    def run():
        return np.array([is_right() for _, _, is_right in cases])

    kinds, null = (np.array([case[n] for case in cases]) for n in (0, 1))

    def report(name, right):
        lost, gained = (Counter(kinds[own].tolist()) for own in (usual & ~right, right & ~usual))
        print(
            f"{name}: {np.sum(null & ~right)} false claims, {np.sum(~null & ~right)} misses; "
            f"lost {dict(lost)}, gained {dict(gained)}; at {time.process_time():.0f} s",
            flush=True,
        )

    usual = run()
    print(f"{null.sum()} nulls, {np.sum(~null)} planted; wrong: {Counter(kinds[~usual].tolist())}")
    report("as it is", usual)
    chosen = [name for name in constants if any(word in name for word in options.only)]
    for names in [chosen] if options.together else [[name] for name in chosen]:
        with ExitStack() as stack:
            for name in names:
                stack.enter_context(turned_off(package, name, constants[name]))
            report(", ".join(names), run())


def drawn(kinds, options):
    for name, draw in kinds.items():
        for seed in options.range:
            yield name, seed, draw(np.random.default_rng([seed, zlib.crc32(name.encode())]))


def cluster_cases(options):
    def is_right(seed, table, truth=None):
        try:
            model = InfiniteMixture(n_sweeps=100, n_chains=2, random_state=seed).fit(table)
        except (ArithmeticError, ValueError):  # Some thresholds are what keeps a fit possible.
            return False
        if truth is None:
            return model.n_clusters_ == 1
        agrees = adjusted_rand_score(truth, model.labels_) > 0.8
        return agrees and model.n_clusters_ == truth.max() + 1

    remember = options.memory.cache
    infinite.sample_rows = remember(infinite.sample_rows, ignore=["runner"])
    posterior.summary_partition = remember(posterior.summary_partition)
    infinite._fold_components = remember(infinite._fold_components)
    planted = cluster_tables.PLANTED | {
        "iris": lambda _: load_iris(return_X_y=True),
        "wine": lambda _: load_wine(return_X_y=True),
    }
    return [
        (name, True, partial(is_right, seed, table))
        for name, seed, table in drawn(cluster_tables.NULLS, options)
    ] + [
        (name, False, partial(is_right, seed, *own)) for name, seed, own in drawn(planted, options)
    ]


def valleys(options):
    ablate("mixtures", VALLEYS, cluster_cases(options), options)


def columns(options):
    judge, known = infinite.judge_groups, {}

    def judge_once(data, *others):
        key = data.rows.tobytes(), data.kinds, data.component, others[-1]
        if key not in known:
            known[key] = judge(data, *others)
        return known[key]

    infinite.judge_groups = judge_once
    ablate("mixtures", COLUMNS, cluster_cases(options), options)


def topics(options):
    def is_right(seed, counts, labels=None):
        model = TopicHierarchy(random_state=seed).fit(counts)
        if labels is None:
            return model.result_.answer == "nothing"
        scores = map(adjusted_rand_score, labels.T, model.paths_.T[1:])
        return model.result_.answer == verdict.CANDIDATES[labels.shape[1]] and min(scores) >= 0.8

    sample = options.memory.cache(chain.run_chain)

    def run_chain(counts, *others):
        with patch.object(chain, "separate_unrelated", lambda paths, _: paths):
            run = sample(counts, *others)
        return chain.Chain(scores=run.scores, paths=separate_unrelated(run.paths, counts))

    search.run_chain = verdict.run_chain = run_chain
    fit.estimate_topics = options.memory.cache(fit.estimate_topics)
    nulls, planted = (drawn(own, options) for own in (topic_corpora.NULLS, topic_corpora.PLANTED))
    cases = [(name, True, partial(is_right, seed, counts)) for name, seed, counts in nulls]
    cases += [(name, False, partial(is_right, seed, *own)) for name, seed, own in planted]
    ablate("topics", TOPICS, cases, options)


def relations(options):
    def is_right(case, seed, truth):
        return answer_to(relation_cases.draw(case, seed), seed) == truth

    nulls = {name: (case, "nothing") for name, case in relation_cases.NULLS.items()}
    cases = [
        (name, name in nulls, partial(is_right, case, seed, truth))
        for name, (case, truth) in (nulls | relation_cases.PLANTED).items()
        for seed in options.range
    ]
    ablate("relations", RELATIONS, cases, options)


def contests(options):
    def is_right(wins, seed, forms):
        return answer_to(wins, seed) in (forms or {"nothing"})

    suite = runpy.run_path(str(options.shared / "suites" / "contests.py"))
    truths = suite["TRUTHS"]
    cases = [
        (truth.__name__, not truths[truth], partial(is_right, wins, seed, truths[truth]))
        for truth, seed, wins in suite["cases"](options.range)
    ]
    ablate("relations", RELATIONS, cases, options)


def main():
    parts = {part.__name__: part for part in (valleys, columns, topics, relations, contests)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--first", type=int, default=7000, help="the first seed")
    parser.add_argument("--only", nargs="*", default=[""], help="words in the constants' names")
    parser.add_argument("--kinds", nargs="*", default=[""], help="words in the cases' names")
    parser.add_argument("--together", action="store_true", help="turn them all off at once")
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    parser.add_argument("--cache", help="a folder that keeps the fits between runs")
    options = parser.parse_args()
    options.range = range(options.first, options.first + options.seeds)
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        options.memory = Memory(options.cache or folder, verbose=0)
        parts[options.part](options)


if __name__ == "__main__":
    main()
