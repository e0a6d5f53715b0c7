"""The Gaussian process that one layer of tanh units becomes as it widens (Neal, 1996).

Its evidence is exact and covers every mode at once, so it can tell what scale of weights the data
call for before any network is fitted.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.stats import norm

from priorscope.arrays import Floats
from priorscope.evidence.network import spaced_rows

_MOST_ROWS = 200
_ROWS_PER_INPUT = 5
_SPREAD = 3.0  # of the hyperprior on each log variance
_FIRST_VARIANCES = (1.0, 8.0, 64.0)
_LOG_BOUNDS = (-9.0, 9.0)


@dataclass(frozen=True, kw_only=True, eq=False)
class WideLimit:
    """The variances that maximise the evidence, each relative to the usual starting prior's.

    `inputs` (D,) and `bias` are for the first layer, and `output` for the last. `log_evidence`
    includes their hyperprior, as a network's score does.
    """

    inputs: Floats
    bias: float
    output: float
    noise: float
    log_evidence: float


def fit_wide_limit(inputs: Floats, targets: Floats) -> WideLimit | None:
    """For centred `inputs` (N, D) and standardised `targets` (N,). A long table is thinned.

    With few rows for each input, the variances would be fitted to chance, and there is no answer.
    """
    rows = spaced_rows(len(inputs), _MOST_ROWS)
    count = inputs.shape[1]
    if len(rows) < _ROWS_PER_INPUT * count:
        return None
    design = np.column_stack([inputs[rows] / np.sqrt(count), np.ones(len(rows))])

    def objective(logs: Floats) -> tuple[float, Floats]:
        value, gradient = _log_evidence(logs, design, targets[rows])
        return float(logs @ logs) / (2 * _SPREAD**2) - value, logs / _SPREAD**2 - gradient

    fits = [
        minimize(
            objective,
            np.log([*[first] * (count + 1), 10.0, 0.1]),
            jac=True,
            bounds=[_LOG_BOUNDS] * (count + 3),
            options={"maxiter": 30, "ftol": 1e-4},
        )
        for first in _FIRST_VARIANCES
    ]
    best = min(fits, key=lambda fit: fit.fun)
    *first_layer, bias, output, noise = np.exp(best.x).tolist()
    # The gain over pure noise, row for row, only grows with more rows: so this errs low.
    gain = targets[rows] @ targets[rows] / 2 - best.fun
    gain = max(gain, gain * len(inputs) / len(rows))
    return WideLimit(
        inputs=np.array(first_layer),
        bias=bias,
        output=output,
        noise=noise,
        log_evidence=float(gain + norm.logpdf(targets).sum()),
    )


def _log_evidence(logs: Floats, design: Floats, targets: Floats) -> tuple[float, Floats]:
    """Less its constant, with its gradient by `logs`.

    These are the log variances of the weights from each column of `design`, of the output, and of
    the noise. The kernel is Williams's (1998), with tanh z taken as erf(√π z/2).
    """
    scaled, (output, noise) = design * np.exp(logs[:-2] / 2), np.exp(logs[-2:])
    scaled /= np.sqrt(2 / np.pi + np.sum(scaled**2, axis=1, keepdims=True))
    cosines, identity = scaled @ scaled.T, np.eye(len(design))
    kernel = 2 / np.pi * output * np.arcsin(cosines)
    factor = cho_factor(kernel + 1 + noise * identity, check_finite=False)
    inverse = cho_solve(factor, identity, check_finite=False)
    solved = inverse @ targets
    value = -targets @ solved / 2 - np.log(factor[0].diagonal()).sum()

    by_kernel = (np.outer(solved, solved) - inverse) / 2
    by_cosine = by_kernel * 2 / np.pi * output / np.sqrt(1 - cosines**2)
    by_weights = np.sum(scaled * (by_cosine @ scaled), axis=0)
    by_weights -= np.sum(by_cosine * cosines, axis=1) @ scaled**2
    rest = [np.vdot(by_kernel, kernel), noise * np.trace(by_kernel)]
    return float(value), np.concatenate([by_weights, rest])
