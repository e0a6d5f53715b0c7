"""Find a pecking order in a list of fights, test a guess at it, and predict an unseen pair."""

import numpy as np

import priorscope as ps

hens = ["Ada", "Bea", "Cleo", "Dot", "Edie", "Flo", "Gert", "Hattie"]
rng = np.random.default_rng(0)
fights = []
for _ in range(200):
    higher, lower = np.sort(rng.choice(len(hens), 2, replace=False))
    upset = rng.random() < 0.05
    fights.append((hens[lower], hens[higher]) if upset else (hens[higher], hens[lower]))

wins = ps.read_relations(fights).to_frame()
wins.loc["Bea", "Gert"] = wins.loc["Gert", "Bea"] = np.nan  # These two were kept apart.
result = ps.discover_relations(wins, hypotheses={"by age": hens}, effort="quick", jobs=1)
print(result.summary())
print(result.overview())
print(result.structure.clusters)
print(result.missing_links())
