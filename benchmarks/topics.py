"""Topic hierarchies: verdicts on known corpora, O*NET's occupations, and speed beside tomotopy.

    python benchmarks/topics.py [nulls] [answers] [planted] [onet] [bursts] [speed]

tomotopy 0.13.0 needs NumPy < 2, so it runs in an interpreter of its own. Times are CPU-seconds.
"""

import argparse
import json
import subprocess
import time
from itertools import combinations, product
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from threadpoolctl import threadpool_limits
from topic_corpora import NULLS, PLANTED

from priorscope.tables.corpus import as_corpus
from priorscope.topics import TopicHierarchy, sample_corpus, sample_paths
from priorscope.topics.moves import level_pass, plain_sweep
from priorscope.topics.tree import build_tree, list_tokens
from priorscope.topics.verdict import CANDIDATES
from priorscope.topics.vocabulary import align

PEER = """
import json, sys, time, tomotopy
job = json.load(sys.stdin)
model = tomotopy.HLDAModel(depth=3, seed=job["seed"], **job["settings"])
for words in job["documents"]:
    model.add_doc(words)
model.train(job["warm_up"], workers=1)
start = time.process_time()
model.train(job["sweeps"], workers=1)
seconds = time.process_time() - start
paths = [[int(node) for node in document.path] for document in model.docs]
print(json.dumps({"paths": paths, "seconds": seconds}))
"""
FIXED_SETTINGS = [{"alpha": 10.0, "eta": eta, "gamma": 1.0} for eta in (0.5, 0.1)]


def fit(documents, **settings):
    start = time.process_time()
    model = TopicHierarchy(**settings).fit(documents)
    return model, time.process_time() - start


def by_level(metric, truths, paths):
    return [metric(truth, nodes) for truth, nodes in zip(truths, paths.T[1:], strict=True)]


def describe(paths, scores):
    widths = [len(np.unique(nodes)) for nodes in paths.T[1:]]
    return f"{scores[0]:.3f} and {scores[1]:.3f} with {widths[0]} and {widths[1]} topics"


def run_peer(python, counts, settings, warm_up, sweeps, seed=0):
    documents = [np.repeat(row.indices, row.data).astype(str).tolist() for row in counts]
    job = {"documents": documents, "settings": settings, "seed": seed}
    job |= {"warm_up": warm_up, "sweeps": sweeps}
    done = subprocess.run(
        [python, "-c", PEER], input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True
    )
    answer = json.loads(done.stdout)
    return np.array(answer["paths"]), answer["seconds"]


def read_onet(folder):
    lines = (folder / "text" / "onet.jsonl").read_text(encoding="utf-8").splitlines()
    records = [json.loads(line) for line in lines]
    return [record["text"] for record in records], [record["major"] for record in records]


def corpora(kinds, options):
    for (number, (name, make)), draw in product(enumerate(kinds.items()), range(options.draws)):
        seed = options.seed + draw
        yield name, seed, make(np.random.default_rng([seed, number]))


def nulls(options):
    claims = []
    for name, seed, counts in corpora(NULLS, options):
        comparison = fit(counts, random_state=seed)[0].result_.comparison
        claims.append(comparison.structured)
        print(f"null, {name} {seed}: {comparison.answer}, p = {comparison.p_value:.3f}", flush=True)
    print(f"nulls: structure claimed in {sum(claims)} of {len(claims)}")


def answers(options):
    """Found means the right depth, and an adjusted Rand index of 0.8 at every level."""
    found = []
    for name, seed, (counts, labels) in corpora(PLANTED, options):
        model, _ = fit(counts, random_state=seed)
        tree, scores = model.result_, list(map(adjusted_rand_score, labels.T, model.paths_.T[1:]))
        found.append(tree.answer == CANDIDATES[labels.shape[1]] and min(scores) >= 0.8)
        print(
            f"{name} {seed}: {tree.answer}, ARI {np.round(scores, 2)}, one level has "
            f"{tree.comparison['flat'].share:.3f} of the gain{'' if found[-1] else ', missed'}",
            flush=True,
        )
    print(f"answers: {sum(found)} of {len(found)} found")


def planted(options):
    recovered, slowest = 0, 0.0
    for seed in range(10):
        corpus = sample_corpus(100, length=1000, words=100, gamma=1, eta=0.1, alpha=10, seed=seed)
        model, seconds = fit(corpus.counts)
        scores = by_level(adjusted_rand_score, corpus.paths.T[1:], model.paths_)
        recovered, slowest = recovered + (min(scores) >= 0.95), max(slowest, seconds)
        tree = model.result_
        print(
            f"planted {seed}: ARI {describe(model.paths_, scores)}, {seconds:.1f} s, "
            f"one level has {tree.comparison['flat'].share:.3f} of the gain",
            flush=True,
        )
    print(f"planted: {recovered} of 10 recovered, slowest {slowest:.1f} s")


def onet(options):
    texts, major = read_onet(options.data)
    trees = []
    for seed in range(options.seed, options.seed + 4):
        model, seconds = fit(texts, random_state=seed)
        trees.append(model.paths_)
        scores = by_level(adjusted_mutual_info_score, [major] * 2, model.paths_)
        print(f"onet {seed}: AMI {describe(model.paths_, scores)}, {seconds:.0f} s", flush=True)
    for first, second in combinations(trees, 2):
        agreement = by_level(adjusted_rand_score, first.T[1:], second)
        print(f"onet: two seeds agree at an ARI of {np.round(agreement, 3)}")
    counts = align(as_corpus(texts), model.vocabulary_)
    if not options.tomotopy:
        return
    # The peer gets the same vocabulary, with and without repeats, at each of its settings.
    for settings, once in product([{}, *FIXED_SETTINGS], (False, True)):
        given = counts.sign() if once else counts
        paths, seconds = run_peer(options.tomotopy, given, settings, 0, options.peer_sweeps)
        scores = by_level(adjusted_mutual_info_score, [major] * 2, paths)
        name = f"tomotopy {settings or 'defaults'}{', words once' * once}"
        print(f"onet, {name}: AMI {describe(paths, scores)}, {seconds:.0f} s")


def bursts(options):
    """Why repeats are ignored: planted trees whose documents repeat their own words, or don't."""
    for seed, bursty in product(range(100, 103), (False, True)):
        corpus = sample_corpus(
            300, length=150, words=2000, eta=(0.1, 0.05, 0.02), alpha=5, seed=seed
        )
        counts, rng = corpus.counts, np.random.default_rng(seed)
        if bursty:
            means = np.einsum("dl,dlv->dv", corpus.level_shares, corpus.topics[corpus.paths])
            counts = rng.multinomial(150, [rng.dirichlet(300 * mean + 1e-12) for mean in means])
        for repeats in (True, False):
            model, _ = fit(counts, count_repeats=repeats, n_chains=1, n_sweeps=60)
            scores = by_level(adjusted_rand_score, corpus.paths.T[1:], model.paths_)
            print(f"bursts {seed}, {bursty=}, {repeats=}: ARI {describe(model.paths_, scores)}")


def speed(options):
    """Plain sweeps at fixed hyperparameters, from the very tree that tomotopy reached."""
    texts, _ = read_onet(options.data)
    vocabulary = TopicHierarchy(n_chains=1, n_sweeps=1).fit(texts).vocabulary_
    counts, sweeps = align(as_corpus(texts), vocabulary), 50
    for settings in FIXED_SETTINGS:
        runs, paths = {}, sample_paths(len(texts))
        if options.tomotopy:
            runs["tomotopy"] = run_peer(options.tomotopy, counts, settings, 2 * sweeps, sweeps)
            paths = runs["tomotopy"][0]
        runs["priorscope"] = time_plain_sweeps(counts, paths, sweeps, **settings)
        for name, (paths, seconds) in runs.items():
            rate, topics = counts.sum() * sweeps / seconds / 1e6, len(np.unique(paths))
            print(f"speed, {name} {settings}: {rate:.1f} million tokens a second, {topics} topics")


def time_plain_sweeps(counts, paths, sweeps, alpha, eta, gamma):
    rng = np.random.default_rng(0)
    words, starts = list_tokens(counts, rng)
    tree = build_tree(
        words,
        starts,
        num_words=counts.shape[1],
        labels=paths,
        token_levels=rng.integers(3, size=len(words)),
        eta=np.full(3, eta),
        alpha=np.full(3, alpha),
        gamma=gamma,
    )
    for _ in range(sweeps):
        level_pass(tree, rng)
    start = time.process_time()
    for _ in range(sweeps):
        tree = plain_sweep(tree, rng)
    return tree.paths, time.process_time() - start


def main():
    parts = {part.__name__: part for part in (nulls, answers, planted, onet, bursts, speed)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--seed", type=int, default=5000, help="the first of those used")
    parser.add_argument("--draws", type=int, default=10, help="of each kind of corpus")
    parser.add_argument("--tomotopy", metavar="PYTHON", help="an interpreter that has tomotopy")
    parser.add_argument("--peer-sweeps", type=int, default=300)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    if not options.tomotopy:
        print("No --tomotopy interpreter was given, so the comparisons are left out.")
    threadpool_limits(1)
    fit(sample_corpus(10, length=50).counts)  # Compile.
    for name in options.parts or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
