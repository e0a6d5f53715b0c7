"""Draw data from an infinite mixture, find its clusters again, and compare with EM."""

from sklearn.metrics import adjusted_rand_score

from priorscope.mixtures import InfiniteMixture, compare_mixtures, sample_mixture

values, truth = sample_mixture(240, columns=4, prior={"shrinkage": 0.05}, seed=1)
seen, new = values[:200], values[200:]

model = InfiniteMixture(n_sweeps=200, sensitivity=True).fit(seen)
print(model.result_, model.result_.sensitivity(), sep="\n\n")
print(f"\nRand index on new rows: {adjusted_rand_score(truth[200:], model.predict(new)):.2f}")
print(f"Their mean log density: {model.score(new):.2f}\n")

print(compare_mixtures(seen, infinite=InfiniteMixture(n_sweeps=200), restarts=3))
