"""Predict a new property from a tree, score a few arguments, and export the tree."""

import pandas as pd

import priorscope as ps
from priorscope.induction import score_arguments

things = ps.example_objects()
tree = ps.discover(things, forms=["tree"], effort="quick", holdout=False, jobs=1).best
print(tree.to_newick())

print(ps.induce(tree, has=["dog", "cow"], lacks=["salmon"]), end="\n\n")
print(ps.induce(tree, values={"eagle": 1.0, "oak": -0.5}).summary(), end="\n\n")

# Varied premises make a stronger case for a whole category than similar ones do.
animals = [
    n for n, kind in zip(things.objects, things.text["category"], strict=True) if kind != "plant"
]
arguments = pd.DataFrame(
    {"premises": ["cow + horse", "cow + robin", "cow + trout"], "conclusion": "animals"}
)
print(score_arguments(tree, arguments, categories={"animals": animals}))
