"""Fit Bayesian networks with no tuning, rank their inputs, and compare architectures."""

import numpy as np
import pandas as pd

import priorscope as ps
from priorscope.evidence import compare_architectures

# Made-up objects whose typicality depends on their shape, and not on what they are made of.
rng = np.random.default_rng(0)
objects = pd.DataFrame(rng.normal(size=(300, 3)), columns=["width", "height", "gloss"])
objects["stuff"] = rng.choice(["wood", "clay", "felt"], 300)
typicality = np.exp(-((objects["width"] - objects["height"]) ** 2) / 2) + rng.normal(0, 0.05, 300)
typicality.name = "typicality"

groups = {"shape": ["width", "height"], "material": ["gloss", "stuff"]}
model = ps.EvidenceRegressor(groups=groups, committee=3).fit(objects[:200], typicality[:200])
print(model.result_, model.group_relevance_, sep="\n\n")
print("\nOn new objects:", model.evaluate(objects[200:], typicality[200:]), end="\n\n")

print(compare_architectures(objects, typicality, hidden=[0, 1, 2, 8], activations=["tanh"]))
