"""The search for relational forms against references, and the verdict on known answers.

Usage: python benchmarks/relations.py PART [--seeds S] [--first F] [--only WORD]

Times are CPU seconds on one core, after compiling.
"""

import argparse
import json
import runpy
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from relation_cases import NULLS, PLANTED, draw
from sklearn.metrics import adjusted_rand_score

import priorscope as ps
from priorscope.relations import FORM_NAMES, score_structure
from priorscope.relations.likelihood import Relation
from priorscope.relations.spaces import SPACES
from priorscope.relations.verdict import judge
from priorscope.tables.relations import as_relation

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from planted_relations import planted  # noqa: E402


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


def answer_to(values, seed):
    """The answer's form or name, without the search for top scores, which it does not use."""
    name = judge(Relation.of(as_relation(values)), FORM_NAMES, None, seed).comparison.answer
    return (SPACES[name].form or name) if name in SPACES else name


def tally(cases, arguments):
    right = total = 0
    for name, (case, truth) in cases.items():
        if arguments.only in name:
            answers = Counter(answer_to(draw(case, seed), seed) for seed in seeds(arguments))
            right, total = right + answers[truth], total + answers.total()
            print(f"{name}: {dict(answers.most_common())}", flush=True)
    print(f"{right} of {total} right")


def seeds(arguments):
    return range(arguments.first, arguments.first + arguments.seeds)


def nulls(arguments):
    tally({name: (case, "nothing") for name, case in NULLS.items()}, arguments)


def planted_answers(arguments):
    tally(PLANTED, arguments)


def contests(arguments):
    suite = runpy.run_path(str(arguments.data.parent / "suites" / "contests.py"))
    answers = Counter(
        (truth.__name__, answer_to(wins, seed))
        for truth, seed, wins in suite["cases"](seeds(arguments))
    )
    print(dict(answers))


def published(arguments):
    for path in sorted((arguments.data / "relations").glob(f"{arguments.only}*.csv")):
        table = ps.read_relations(path)
        print(path.stem, dict(Counter(answer_to(table, seed) for seed in seeds(arguments))))


def large(arguments):
    for form, high, low in (("order", 0.6, 0.1), ("partition", 0.3, 0.05)):
        values, labels = planted(form, 500, 10, np.random.default_rng(0), high=high, low=low)
        result, seconds = timed(values)
        agreement = adjusted_rand_score(labels, result.structure.labels)
        print(f"{form}: {seconds:.0f} s, {result.supported}, adjusted Rand {agreement:.3f}")


if __name__ == "__main__":
    parts = {
        "references": references,
        "nulls": nulls,
        "planted": planted_answers,
        "contests": contests,
        "published": published,
        "large": large,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--only", default="", help="only the cases with this in their names")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    chosen = parser.parse_args()
    timed(np.eye(4, k=1), effort="quick")
    parts[chosen.part](chosen)
