"""The evidence networks beside a tuned Gaussian process, on small samples of simple functions.

python benchmarks/evidence_curves.py [--seed N] [--first N] [--count N] [--committee N]
"""

import argparse
import time
import warnings

import numpy as np
import pandas as pd
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from threadpoolctl import threadpool_limits

from priorscope import EvidenceRegressor


def sine(rng, inputs):
    cycles, phase = rng.uniform(1, 4 if inputs == 1 else 2), rng.uniform(0, 2 * np.pi)
    if inputs == 1:
        return lambda x: np.sin(2 * np.pi * cycles * x[:, 0] + phase)
    join = rng.choice([np.add, np.multiply])
    return lambda x: join(np.sin(2 * np.pi * cycles * x[:, 0] + phase), np.cos(5 * x[:, 1]))


def bumps(rng, inputs):
    centres = rng.uniform(0.1, 0.9, (rng.integers(1, 4), 1, inputs))
    width, heights = inputs * rng.uniform(0.05, 0.12), rng.choice([-1.5, 1.5], len(centres))
    return lambda x: heights @ np.exp(-np.sum((x - centres) ** 2, axis=2) / (2 * width**2))


def steps(rng, inputs):
    edges, direction = rng.uniform(0.2, 0.8, rng.integers(1, 3)), rng.dirichlet(np.ones(inputs))
    heights = rng.choice([-1.5, 1.5], len(edges))
    return lambda x: ((x @ direction)[:, None] > edges) @ heights


def sample(seed, number):
    """A name, training inputs and targets; then targets, inputs and true values for new rows."""
    rng = np.random.default_rng([seed, number])
    kind, gap, inputs = (sine, bumps, sine, steps)[number % 4], number // 4 % 2, 1 + number % 5 // 3
    function, rows = kind(rng, inputs), rng.choice([30, 40, 60, 100])
    x = rng.uniform(size=(rows + 500, inputs))
    if gap:
        start, width = rng.uniform(0.25, 0.45), rng.uniform(0.15, 0.35)
        x[:, 0] *= 1 - width
        x[:, 0] += width * (x[:, 0] > start)
    y = function(x) + rng.normal(0, rng.choice([0.05, 0.1, 0.2, 0.3]), len(x))
    name = f"{kind.__name__}, {inputs} in, {rows} rows{', gap' * gap}"
    return name, x[:rows], y[:rows], y[rows:], x[rows:], function(x[rows:])


def gaussian_process(x, y):
    """A squared-exponential kernel with a length for each input, chosen by the evidence."""
    kernel = 1.0 * kernels.RBF(np.full(x.shape[1], 0.2), (1e-2, 1e2)) + kernels.WhiteKernel(0.1)
    model = GaussianProcessRegressor(kernel, normalize_y=True, n_restarts_optimizer=3)
    return model.set_params(random_state=0).fit(x, y)


def rmse(model, x, truth):
    return float(np.sqrt(np.mean((model.predict(x) - truth) ** 2)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--committee", type=int, default=15)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    ratios, coverages, started = [], [], time.process_time()
    for number in range(options.first, options.first + options.count):
        name, x, y, noisy, *new = sample(options.seed, number)
        model = EvidenceRegressor(committee=options.committee).fit(x, y)
        ours = rmse(model, *new)
        coverages.append(model.evaluate(new[0], noisy)["coverage"])
        theirs = rmse(gaussian_process(x, y), *new)
        ratios.append(ours / theirs)
        print(f"{number} {name}: RMSE {ours:.3f} against {theirs:.3f}", flush=True)
    ratio = pd.Series(ratios)
    print(
        f"Within 1.5 times in {(ratio <= 1.5).sum()} of {len(ratio)}; median {ratio.median():.2f}, "
        f"worst {ratio.max():.2f}; 95% intervals cover {np.mean(coverages):.1%}; "
        f"{time.process_time() - started:.0f} CPU s"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
