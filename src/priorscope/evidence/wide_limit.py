"""The Gaussian process that one layer of tanh units becomes as it widens (Neal, 1996).

Its evidence is exact and covers every mode at once, so it can tell what scale of weights the data
call for before any network is fitted. On a small table it may also predict better than any mode.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit
from scipy.stats import norm

from priorscope.arrays import Floats
from priorscope.evidence.network import spaced_rows

_MOST_ROWS = 200
_ROWS_PER_INPUT = 5
_LARGEST_SHARE = 0.8  # one mode understates a network's evidence, so networks keep a say
_SMALLEST_SHARE = 0.05
_SPREAD = 3.0  # of the hyperprior on each log variance
_FIRST_VARIANCES = (1.0, 8.0, 64.0)
_LOG_BOUNDS = (-9.0, 9.0)


@dataclass(frozen=True, kw_only=True, eq=False)
class WideLimit:
    """The variances that maximise the evidence, each relative to the usual starting prior's.

    `inputs` (D,) and `bias` are for the first layer, and `output` for the last. `log_evidence`
    includes their hyperprior, as a network's score does, and `log_marginal` integrates out all but
    the noise.
    """

    inputs: Floats
    bias: float
    output: float
    noise: float
    log_evidence: float
    log_marginal: float = -np.inf


@dataclass(frozen=True, kw_only=True, eq=False)
class WidePosterior:
    """The wide limit given its training rows. It has this `share` of a committee's prediction."""

    limit: WideLimit
    inputs: Floats
    targets: Floats
    share: float

    def outputs(self, inputs: Floats) -> tuple[Floats, Floats]:
        """The predictive means and variances (N,), noise included."""
        new, inverse = self._directions(inputs), self._inverse()
        cross = _kernel(new @ self._directions(self.inputs).T, self.limit.output) + 1
        prior = _kernel(np.sum(new**2, axis=1), self.limit.output) + 1
        gains = cross @ inverse
        variances = np.maximum(prior - np.sum(gains * cross, axis=1), 0)
        return gains @ self.targets, variances + self.limit.noise

    def left_out(self) -> tuple[Floats, Floats]:
        """The same for each training row, had it not been seen."""
        inverse = self._inverse()
        return self.targets - inverse @ self.targets / inverse.diagonal(), 1 / inverse.diagonal()

    def _directions(self, inputs: Floats) -> Floats:
        return _directions(_design(inputs), np.append(self.limit.inputs, self.limit.bias))

    def _inverse(self) -> Floats:
        seen, identity = self._directions(self.inputs), np.eye(len(self.inputs))
        kernel = _kernel(seen @ seen.T, self.limit.output) + 1
        return cho_solve(cho_factor(kernel + self.limit.noise * identity), identity)


def wide_posterior(
    limit: WideLimit, inputs: Floats, targets: Floats, rival: float
) -> WidePosterior | None:
    """With a share that follows its odds against a network of log evidence `rival`.

    None if that share is negligible, or if the limit was fitted to only some of the rows.
    """
    share = _LARGEST_SHARE * float(expit(limit.log_evidence - rival))
    if share < _SMALLEST_SHARE or len(inputs) > _MOST_ROWS:
        return None
    return WidePosterior(limit=limit, inputs=inputs, targets=targets, share=share)


def fit_wide_limit(inputs: Floats, targets: Floats) -> WideLimit | None:
    """For centred `inputs` (N, D) and standardised `targets` (N,) or (N, C).

    A long table is thinned. With few rows for each input, the variances would be fitted to chance,
    and there is no answer.
    """
    rows = spaced_rows(len(inputs), _MOST_ROWS)
    count = inputs.shape[1]
    if len(rows) < _ROWS_PER_INPUT * count:
        return None
    design = _design(inputs[rows])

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
    gain = np.vdot(targets[rows], targets[rows]) / 2 - best.fun
    log_evidence = float(max(gain, gain * len(inputs) / len(rows)) + norm.logpdf(targets).sum())
    hessian = approx_fprime(best.x, lambda logs: objective(logs)[1], 1e-4)[:-1, :-1]
    narrowing = np.maximum(np.linalg.eigvalsh(hessian) * _SPREAD**2, 1)
    return WideLimit(
        inputs=np.array(first_layer),
        bias=bias,
        output=output,
        noise=noise,
        log_evidence=log_evidence,
        log_marginal=log_evidence - float(np.log(narrowing).sum()) / 2,
    )


def _log_evidence(logs: Floats, design: Floats, targets: Floats) -> tuple[float, Floats]:
    """Less its constant, with its gradient by `logs`.

    These are the log variances of the weights from each column of `design`, of the output, and of
    the noise.
    """
    scaled, (output, noise) = _directions(design, np.exp(logs[:-2])), np.exp(logs[-2:])
    cosines, identity = scaled @ scaled.T, np.eye(len(design))
    kernel = _kernel(cosines, output)
    factor = cho_factor(kernel + 1 + noise * identity, check_finite=False)
    inverse = cho_solve(factor, identity, check_finite=False)
    solved = inverse @ targets.reshape(len(design), -1)
    outputs = solved.shape[1]
    value = -np.vdot(targets, solved) / 2 - outputs * np.log(factor[0].diagonal()).sum()

    by_kernel = (solved @ solved.T - outputs * inverse) / 2
    by_cosine = by_kernel * 2 / np.pi * output / np.sqrt(1 - cosines**2)
    by_weights = np.sum(scaled * (by_cosine @ scaled), axis=0)
    by_weights -= np.sum(by_cosine * cosines, axis=1) @ scaled**2
    rest = [np.vdot(by_kernel, kernel), noise * np.trace(by_kernel)]
    return float(value), np.concatenate([by_weights, rest])


def _design(inputs: Floats) -> Floats:
    return np.column_stack([inputs / np.sqrt(inputs.shape[1]), np.ones(len(inputs))])


def _directions(design: Floats, variances: Floats) -> Floats:
    scaled = design * np.sqrt(variances)
    return scaled / np.sqrt(2 / np.pi + np.sum(scaled**2, axis=1, keepdims=True))


def _kernel(cosines: Floats, output: float) -> Floats:
    """Williams's (1998), with tanh z taken as erf(√π z/2)."""
    return 2 / np.pi * output * np.arcsin(np.clip(cosines, -1, 1))
