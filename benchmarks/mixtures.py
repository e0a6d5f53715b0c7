"""Speed and accuracy of the infinite mixture, at its default settings.

Run: python benchmarks/mixtures.py [PART ...]
Times are processor seconds on one thread, once the kernels are compiled.
"""

import argparse
import resource
import sys
import time
import warnings
import zlib
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context

import numpy as np
from cluster_tables import NULLS, PLANTED
from scipy.spatial.distance import pdist
from scipy.stats import invwishart
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import BayesianGaussianMixture
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from priorscope.mixtures import FiniteMixture, InfiniteMixture, sample_mixture
from priorscope.mixtures.chain import Chain, Model, State
from priorscope.mixtures.components import COMPONENTS
from priorscope.mixtures.hyperparameters import hyperprior_for


def ten_blobs(rows, seed=0):
    return make_blobs(rows, 10, centers=10, random_state=seed)


def timed(model, X, truth):
    """Seconds to fit and label, and the adjusted Rand index."""
    began = time.process_time()
    labels = model.fit_predict(X)
    return time.process_time() - began, adjusted_rand_score(truth, labels)


def warm_up():
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    InfiniteMixture(n_sweeps=8).fit(ten_blobs(50)[0])


def race():
    print("10,000 rows, 10 columns, 10 clusters; medians of five turns each")
    for seed in range(5):
        X, truth = ten_blobs(10_000, seed)
        rival = BayesianGaussianMixture(n_components=20, random_state=seed)
        models = InfiniteMixture(random_state=seed), rival
        turns = [[timed(model, X, truth) for model in models] for _ in range(5)]
        (ours, our_ari), (theirs, their_ari) = np.median(turns, axis=0)
        print(
            f"  seed {seed}: {ours:.2f} s, ARI {our_ari:.3f}; BayesianGaussianMixture "
            f"{theirs:.2f} s, ARI {their_ari:.3f}; {theirs / ours:.1f} times faster"
        )


def large():
    print("100,000 rows")
    for start in (None, 1, 50):
        # A new process for each, so that peak memory is its own.
        with ProcessPoolExecutor(1, get_context("spawn"), warm_up) as pool:
            seconds, ari, megabytes = pool.submit(fit_large, start).result()
        print(f"  initial_clusters={start}: {seconds:.1f} s, ARI {ari:.4f}, {megabytes:.0f} MB")


def fit_large(start):
    seconds, ari = timed(InfiniteMixture(initial_clusters=start), *ten_blobs(100_000))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, ari, peak / (2**20 if sys.platform == "darwin" else 2**10)


def wine():
    print("Standardised wine")
    X, truth = load_wine(return_X_y=True)
    for seed in range(5):
        model = InfiniteMixture(random_state=seed)
        seconds, ari = timed(model, scale(X), truth)
        print(f"  seed {seed}: ARI {ari:.3f}, {model.n_clusters_} clusters, {seconds:.1f} s")


def correlated(shape, rng):
    dof = shape[1] + 8
    covariance = invwishart.rvs(dof, 7 * np.eye(shape[1]), random_state=rng)
    return rng.multivariate_normal(np.zeros(shape[1]), covariance, shape[0])


NOISE = {
    "round": lambda shape, rng: rng.normal(size=shape),
    "correlated": correlated,
    "heavy-tailed": lambda shape, rng: rng.standard_t(6, shape) / np.sqrt(1.5),
    "skewed": lambda shape, rng: (rng.gamma(5, size=shape) - 5) / np.sqrt(5),
}


def shapes():
    print("Mean ARI on overlapping clusters: clusters, last draw, EM by BIC")
    rng = np.random.default_rng(0)
    for name, noise in NOISE.items():
        scores = []
        for each, columns, clusters in ((100, 2, 3), (50, 4, 3), (100, 8, 4), (50, 12, 4)):
            centres = rng.normal(size=(clusters, columns))
            centres *= 5.5 / pdist(centres).mean()
            X = np.concatenate([centre + noise((each, columns), rng) for centre in centres])
            model = InfiniteMixture().fit(X)
            finite = FiniteMixture(criterion="bic", max_clusters=6).fit(X)
            found = model.labels_, model.result_.posterior.partitions[-1], finite.labels_
            scores.append([adjusted_rand_score(np.arange(len(X)) // each, f) for f in found])
        print(f"  {name}: " + ", ".join(f"{score:.2f}" for score in np.mean(scores, axis=0)))


BLOBS = {
    "normal": lambda shape, rng: rng.normal(size=shape),
    "lognormal": lambda shape, rng: rng.lognormal(size=shape),
    "exponential": lambda shape, rng: rng.exponential(size=shape),
    "Student": lambda shape, rng: rng.standard_t(3, shape),
    "uniform": lambda shape, rng: rng.random(shape),
}


def blobs():
    print("Twenty single groups of each shape, with 100 to 500 rows and 1 to 5 columns")
    rng = np.random.default_rng(1)
    for name, draw in BLOBS.items():
        model = InfiniteMixture(n_sweeps=100, n_chains=2)
        sizes = product((100, 200, 300, 500), (1, 2, 2, 3, 5))
        results = [model.fit(draw(size, rng)).result_ for size in sizes]
        print(
            f"  {name}: {sum(each.separated for each in results)} separated, "
            f"{sum(each.num_clusters > 1 for each in results)} with more than one cluster"
        )


EXTRAS = {
    "coin": lambda rng: rng.integers(2, size=150),
    "six categories": lambda rng: rng.choice(list("uvwxyz"), 150),
    "overdispersed counts": lambda rng: rng.negative_binomial(1, 0.1, 150),
    "lognormal amounts": lambda rng: rng.lognormal(size=150),
    "amounts that are mostly zero": lambda rng: rng.exponential(size=150) * (rng.random(150) < 0.4),
}


def mixed():
    print("Iris with one unrelated column, in ten draws")
    rng = np.random.default_rng(0)
    X, truth = load_iris(return_X_y=True, as_frame=True)
    for name, draw in EXTRAS.items():
        runs = [timed(InfiniteMixture(), X.assign(extra=draw(rng)), truth) for _ in range(10)]
        seconds, aris = np.transpose(runs)
        print(f"  {name}: ARI {np.sort(aris).round(2)}, {np.median(seconds):.1f} s")


def wide():
    print("Five groups of 60 rows")
    rng, truth = np.random.default_rng(0), np.arange(300) % 5
    InfiniteMixture(component="diagonal", n_sweeps=8).fit(ten_blobs(50)[0])
    for columns, factors in ((256, 0), (256, 5), (40, 3)):
        X = rng.normal(size=(300, factors)) @ rng.normal(size=(factors, columns))
        X += rng.normal(size=(5, columns))[truth] + rng.normal(size=X.shape)
        seconds, ari = timed(InfiniteMixture(), X, truth)
        print(f"  {columns} columns, {factors} shared factors: ARI {ari:.2f}, {seconds:.1f} s")
    X = rng.normal(size=(300, 200))
    X[:, :6] += 3 * rng.normal(size=(5, 6))[truth]
    seconds, ari = timed(InfiniteMixture(), X, truth)
    print(f"  groups in 6 of 200 columns: ARI {ari:.2f}, {seconds:.1f} s")


def skewed():
    print("Three lognormal groups of 100 rows: mean ARI of five tables, auto and mixed components")
    rng, truth = np.random.default_rng(2), np.arange(300) % 3
    for columns in (3, 6, 12, 24):
        scores = []
        for _ in range(5):
            centres = rng.normal(size=(3, columns))
            X = np.exp(rng.normal(centres[truth] * 7 / pdist(centres).mean()))
            models = (InfiniteMixture(component=c, n_sweeps=60) for c in ("auto", "mixed"))
            scores.append([timed(model, X, truth)[1] for model in models])
        print(f"  {columns} columns: " + ", ".join(f"{s:.2f}" for s in np.mean(scores, axis=0)))


def verdicts(first_seed=8000, nulls=7, planted=7):
    """A planted answer is found if the number is right and the adjusted Rand index is over 0.8."""
    print("Verdicts, with two chains of 100 sweeps")

    def drawn(tables, count):
        for name, draw in tables.items():
            seeds = range(first_seed, first_seed + count)
            yield name, [draw(np.random.default_rng([s, zlib.crc32(name.encode())])) for s in seeds]

    def found(table, truth):
        labels = model.fit_predict(table)
        return model.n_clusters_ == truth.max() + 1 and adjusted_rand_score(truth, labels) > 0.8

    model = InfiniteMixture(n_sweeps=100, n_chains=2)
    for name, tables in drawn(NULLS, nulls):
        claims = sum(model.fit(table).n_clusters_ > 1 for table in tables)
        print(f"  one group, {name}: groups claimed in {claims} of {nulls}", flush=True)
    for name, tables in drawn(PLANTED, planted):
        right = sum(found(*table) for table in tables)
        print(f"  planted, {name}: found in {right} of {planted}", flush=True)


def sweep():
    print("A plain Gibbs sweep of 10,000 rows in 10 columns")
    rng = np.random.default_rng(0)
    for name, family in COMPONENTS.items():
        X, labels = sample_mixture(10_000, columns=10, component=name)
        hyperprior = hyperprior_for(family, X)
        chain = Chain(
            Model(family, X, hyperprior, 1.0), State(labels, hyperprior.medians, 1.0), rng
        )
        chain.gibbs(np.arange(len(X)))
        began = time.process_time()
        chain.gibbs(np.tile(np.arange(len(X)), 20))
        rate = 20 * len(X) / (time.process_time() - began) / 1e6
        print(f"  {name}: {rate:.1f} million rows a second, {len(chain.sizes)} clusters")


PARTS = {
    part.__name__: part
    for part in (race, large, wine, shapes, blobs, mixed, wide, skewed, verdicts, sweep)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    chosen = parser.parse_args().parts or list(PARTS)
    if unknown := set(chosen) - set(PARTS):
        parser.error(f"unknown part: {', '.join(unknown)}")
    warm_up()
    for part in chosen:
        PARTS[part]()
