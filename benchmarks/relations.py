"""The search for relational forms against references, and the verdict on known answers.

Usage: python benchmarks/relations.py {references,noise,formless,planted,large} [--seeds S]

Times are CPU seconds on one core, after compiling.
"""

import argparse
import json
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

import priorscope as ps
from priorscope.relations import FORM_NAMES, score_structure

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from planted_relations import FORMLESS, NOISE, formless, noise, planted  # noqa: E402


def timed(data, **options):
    start = time.process_time()
    return ps.discover_relations(data, jobs=1, **options), time.process_time() - start


def references(arguments):
    folder = arguments.data / "relations"
    lines = list(map(json.loads, (folder / "reference_structures.jsonl").read_text().splitlines()))
    for name in dict.fromkeys(line["data"] for line in lines):
        table, own = ps.read_relations(folder / name), [x for x in lines if x["data"] == name]
        scores = [score_structure(table, x["form"], x["labels"], x["links"]) for x in own]
        error = max(abs(score - x["log_score"]) for score, x in zip(scores, own, strict=True))
        print(f"{name}: scores match to {error:.1e}")
        for seed in range(arguments.seeds):
            result, seconds = timed(table, seed=seed)
            gaps = {x["form"]: result[x["form"]].log_score - x["log_score"] for x in own}
            short = {form: round(gap, 2) for form, gap in gaps.items() if gap < -0.05}
            print(f"  {seconds:.1f} s, {result.supported}, short of: {short}", flush=True)
        print(f"  {result.summary()}")


def random_networks(arguments):
    for kind in NOISE:
        draws = (noise(kind, np.random.default_rng(seed), 20) for seed in range(arguments.seeds))
        verdicts = Counter(timed(values, effort=arguments.effort)[0].verdict for values in draws)
        print(kind, dict(verdicts), flush=True)


def formless_networks(arguments):
    for kind in FORMLESS:
        draws = (formless(kind, np.random.default_rng(seed)) for seed in range(arguments.seeds))
        results = [timed(values, effort=arguments.effort)[0] for values in draws]
        most = max(found.explained for result in results for found in result)
        verdicts = dict(Counter(result.verdict for result in results))
        print(f"{kind} {verdicts}, at most {most:.0%} explained", flush=True)


def planted_forms(arguments):
    # A fully connected set, and a partition with no links within, expect the same of every cell.
    for form in (name for name in FORM_NAMES if name not in ("connected", "partition-noself")):
        if arguments.form not in (None, form):
            continue
        # Without self-links, sibling leaves are one cluster, and a tree of seven is a chain.
        tally, clusters = Counter(), 11 if form == "hierarchy-noself" else 7
        for seed in range(arguments.seeds):
            rates = {"high": 3, "low": 0.3, "counts": True} if seed % 2 else {"low": 0.1}
            values = planted(form, 4 * clusters, clusters, np.random.default_rng(seed), **rates)[0]
            supported = timed(values, effort=arguments.effort)[0].supported
            tally.update(first=supported[:1] == (form,), among=form in supported)
        print(form, dict(tally), flush=True)


def large(arguments):
    for form, high, low in (("order", 0.6, 0.1), ("partition", 0.3, 0.05)):
        values, labels = planted(form, 500, 10, np.random.default_rng(0), high=high, low=low)
        result, seconds = timed(values)
        agreement = adjusted_rand_score(labels, result.structure.labels)
        print(f"{form}: {seconds:.0f} s, {result.supported}, adjusted Rand {agreement:.3f}")


if __name__ == "__main__":
    parts = {
        "references": references,
        "noise": random_networks,
        "formless": formless_networks,
        "planted": planted_forms,
        "large": large,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--effort", default="quick", help="for the rates of verdicts")
    parser.add_argument("--form", help="plant only this form")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    chosen = parser.parse_args()
    timed(np.eye(4, k=1))
    parts[chosen.part](chosen)
