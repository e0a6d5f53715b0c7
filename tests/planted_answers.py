"""Learners of known bias over a few named objects, and tables of their answers."""

import numpy as np
import pandas as pd

NAMES = ["ant", "bee", "cow", "doe", "eel", "fox", "gnu", "hen"]
GROUP = np.arange(8) % 2
BLOCKS = 0.1 + 0.7 * (GROUP[:, None] == GROUP) + 0.2 * np.eye(8)
ALIKE = 0.5 + 0.5 * np.eye(8)
# Pairs within fours, within the whole.
TREE = sum(
    share * (np.arange(8)[:, None] // size == np.arange(8) // size)
    for size, share in ((8, 0.1), (4, 0.35), (2, 0.4), (1, 0.15))
)


def process(covariance, noise=0.0, link=lambda means: means, names=NAMES):
    """It answers with a Gaussian process's posterior mean."""

    def predict(shown, rng):
        seen = [names.index(name) for name in shown]
        weights = np.linalg.solve(covariance[np.ix_(seen, seen)], [*shown.values()])
        return link(covariance[:, seen] @ weights + noise * rng.normal(size=len(names)))

    return predict


def answered(questions, learner, seed=0, names=NAMES):
    """A table that `write_questions` gave, filled in."""
    rng, words, answers = np.random.default_rng(seed), {"yes": 1, "no": -1}, []
    for shown, own in zip(questions["shown"], questions["object"], strict=True):
        pairs = (pair.split("=") for pair in shown.split("; "))
        values = {name: float(words.get(value, value)) for name, value in pairs}
        answers.append(float(learner(values, rng)[names.index(own)]))
    return questions.assign(answer=pd.Series(answers, questions.index).round(2))
