"""Predict a new property from a table or a tree, score arguments, and compare models on ratings."""

from itertools import combinations

import numpy as np
import pandas as pd

import priorscope as ps
from priorscope.induction import score_arguments

things = ps.example_objects()
print(ps.induce(things, has=["dog", "cow"], lacks=["salmon"]), end="\n\n")

tree = ps.discover(things, forms=["tree"], effort="quick", holdout=False, jobs=1).best
print(tree.to_newick())

print(ps.induce(tree, values={"eagle": 1.0, "oak": -0.5}).summary(), end="\n\n")

# Varied premises make a stronger case for a whole category than similar ones do.
animals = [
    n for n, kind in zip(things.objects, things.text["category"], strict=True) if kind != "plant"
]
arguments = pd.DataFrame(
    {"premises": ["cow + horse", "cow + robin", "cow + trout"], "conclusion": "animals"}
)
print(score_arguments(tree, arguments, categories={"animals": animals}), end="\n\n")

# Which model is behind these ratings? They are made up: the tree's strengths, with noise.
pairs = pd.DataFrame(combinations(things.objects, 2), columns=["premises", "conclusion"])
noise = np.random.default_rng(0).normal(0, 0.01, len(pairs))
pairs["rating"] = score_arguments(tree, pairs).predictions + noise
models = ["tree", "correlation", "similarity-coverage"]
print(score_arguments(things, pairs, model=models, effort="quick", jobs=1))
