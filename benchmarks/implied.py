"""The implied prior: python benchmarks/implied.py [PART ...] [--first S] [--seeds N]"""

import argparse
import time
from collections import Counter
from dataclasses import replace

import known_predictors as known
import numpy as np

import priorscope as ps
from priorscope.implied.asking import ask
from priorscope.implied.predictors import Predictor
from priorscope.implied.verdict import answers_needed
from priorscope.tasks.runner import Runner

PROCESSES = {
    "tree": known.tree_covariance,
    "partition": known.block_covariance,
    "chain": lambda rng, size: known.decaying(known.line(rng, size)),
    "ring": lambda rng, size: known.decaying(known.circle(rng, size)),
}
# The noise in an answer, and about how many times the gain of structure that leaves unexplained.
NOISES = {0.1: 0.1, 0.4: 1.0}


def _sheet(draw, name, seed, size=12, questions=None):
    learner, objects, options = draw(np.random.default_rng([seed, *name.encode()]), size)
    yes_or_no = options.get("yes_or_no", False)
    return ask(Predictor.of(learner), objects, questions, yes_or_no, seed, Runner(jobs=1))


def forms(options):
    """Each predictor of known bias, on twelve objects."""
    _rates(known.STRUCTURED, options)


def nulls(options):
    """Each predictor that links no objects."""
    _rates({name: (draw, {"nothing"}) for name, draw in known.UNSTRUCTURED.items()}, options)


def _rates(predictors, options):
    for name, (draw, right) in predictors.items():
        sheets = {seed: _sheet(draw, name, seed) for seed in options.range}
        found = [ps.implied_prior(own, seed=seed, jobs=1).prior() for seed, own in sheets.items()]
        answers = Counter(own.answer for own in found)
        print(
            f"{name}: {sum(answers[own] for own in right)} of {len(found)} {dict(answers)}, "
            f"explained {np.mean([own.explained for own in found]):.2f}, "
            f"too few in {sum(own.more_needed > 0 for own in found)}",
            flush=True,
        )


def needed(options):
    """Gaussian processes, given the answers that are said to be needed, and a third as many."""
    for size in (10, 20, 50):
        for noise, odds in NOISES.items():
            for share in (1, 1 / 3):
                count = round(share * answers_needed(size, odds))
                found = [
                    (form, _from_few(form, size, noise, count, seed))
                    for form in PROCESSES
                    for seed in options.range
                ]
                right = sum(own.answer == form for form, own in found)
                unwarned = sum(own.answer != form and not own.more_needed for form, own in found)
                print(
                    f"{size} objects, noise {noise}, {count} answers: {right} of {len(found)} "
                    f"right, and {unwarned} wrong without saying that they are too few",
                    flush=True,
                )


def _from_few(form, size, noise, count, seed):
    """From the first `count` answers, with ten to a question at most, as in a file."""

    def draw(rng, size):
        return known.gaussian_process(PROCESSES[form](rng, size), noise)

    sheet = _sheet(draw, form, seed, size, questions=count // 4)
    order = np.lexsort([np.random.default_rng(seed).random(len(sheet.which)), sheet.which])
    kept = order[np.arange(len(order)) - np.searchsorted(sheet.which, sheet.which) < 10][:count]
    given = np.full(len(order), np.nan)
    given[kept] = sheet.given[kept]
    return ps.implied_prior(replace(sheet, given=given), seed=seed, jobs=1).prior()


def speed(options):
    """Beyond the learner's own time, on one core, once compiled."""
    for size in (12, 12, 100):
        for name in ("noisy tree", "neighbour on a circle"):
            sheet = _sheet(known.STRUCTURED[name][0], name, options.first, size)
            began = time.process_time()
            answer = ps.implied_prior(sheet, jobs=1).answer
            print(f"{size} objects, {name}: {answer}, in {time.process_time() - began:.1f} s")


PARTS = {own.__name__: own for own in (forms, nulls, needed, speed)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--first", type=int, default=5000)
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    arguments.range = range(arguments.first, arguments.first + arguments.seeds)
    for part in arguments.parts:
        PARTS[part](arguments)
