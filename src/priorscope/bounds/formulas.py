"""Bounds on error. Each fails on at most a share `delta` of samples of m = `rows` cases."""

import math
from bisect import bisect_left
from numbers import Real

import numpy as np
from scipy.special import betaincinv, gammaln, logsumexp, rel_entr

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError, Option, require_count, require_positive

MAX_ROWS = 10**9
MAX_ERRORS = 10**6


def mcallester(*, rows: int, nats: float, delta: float = 0.05) -> float:
    """The error of a hypothesis drawn from those that fit every label (McAllester, 1998).

    It is at most (ln(1/p) + ln(1/δ) + 2 ln m + 1)/m, and never above 1.

    Parameters
    ----------
    rows : int
        m, the number of training cases.
    nats : float
        ln(1/p), where p is those hypotheses' mass under a prior fixed before the labels were seen.
    delta : float
        The chance that the bound fails.

    Returns
    -------
    float
        An error rate.
    """
    rows = require_count("rows", rows, most=MAX_ROWS)
    cost = require_amount("nats", nats) + _confidence_cost(delta) + 2 * math.log(rows) + 1
    return min(cost / rows, 1.0)


def seeger_maurer(*, rows: int, sample_error: float, kl: float, delta: float = 0.05) -> float:
    """The true error of a classifier drawn from Q (Seeger, 2002; Maurer, 2004).

    It is the largest e with kl(`sample_error` ‖ e) ≤ (KL(Q‖P) + ln(2√m/δ))/m.

    Parameters
    ----------
    rows : int
        m, the number of training cases.
    sample_error : float
        The share of them that Q gets wrong.
    kl : float
        KL(Q‖P) in nats. Q may depend on the sample, and P may not.
    delta : float
        The chance that the bound fails.

    Returns
    -------
    float
        An error rate.
    """
    rows = require_count("rows", rows, most=MAX_ROWS)
    error = require_amount("sample_error", sample_error, most=1)
    cost = require_amount("kl", kl) + math.log(2 * math.sqrt(rows)) + _confidence_cost(delta)
    return kl_inverse(error, cost / rows)


def pac_mdl(*, rows: int, test_rows: int, errors: int, bits: float, delta: float = 0.05) -> int:
    """The number of errors on n = `test_rows` test cases (Blum and Langford, 2003).

    It is the largest b with Σ_{t=b}^{a+b} C(n, t) C(m, a+b−t) / C(m+n, a+b) ≥ Pδ.

    Parameters
    ----------
    rows, test_rows, errors : int
        m training cases, n test cases, and a errors in training.
    bits : float
        log₂(1/P), the length of the description.
    delta : float
        The chance that the bound fails.

    Returns
    -------
    int
    """
    rows = require_count("rows", rows, most=MAX_ROWS)
    test_rows = require_count("test_rows", test_rows, most=MAX_ROWS)
    errors = require_count("errors", errors, 0, min(rows, MAX_ERRORS))
    threshold = -require_amount("bits", bits) * math.log(2) - _confidence_cost(delta)

    def too_unlikely(test_errors: int) -> bool:
        total = errors + test_errors
        in_training = np.arange(max(0, total - test_rows), errors + 1)
        ways = _log_choose(rows, in_training) + _log_choose(test_rows, total - in_training)
        # Rounding must not turn a tie into a smaller bound.
        return logsumexp(ways) - _log_choose(rows + test_rows, total) < threshold - 1e-9

    return bisect_left(range(1, test_rows + 1), True, key=too_unlikely)


def binomial_tail(rows: int, sample_error: float, delta: float) -> float:
    """The error of a classifier that saw none of the cases (Clopper and Pearson, 1934)."""
    errors = sample_error * rows
    return 1.0 if errors >= rows else float(betaincinv(errors + 1, rows - errors, 1 - delta))


def chernoff_tail(rows: int, sample_error: float, delta: float) -> float:
    """The same, where a case's error may be anything from 0 to 1 (Hoeffding, 1963)."""
    return kl_inverse(sample_error, _confidence_cost(delta) / rows)


def kl_inverse(error: float, budget: float) -> float:
    """The largest e with kl(`error` ‖ e) ≤ `budget`, by bisection that only ever rounds up."""
    low, high = error, 1.0
    while low < (middle := (low + high) / 2) < high:
        if rel_entr(error, middle) + rel_entr(1 - error, 1 - middle) > budget:
            high = middle
        else:
            low = middle
    return high


def require_amount(what: str, value: object, most: float = math.inf) -> float:
    """Return `value` if it is a number from zero to `most`."""
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= most:
        return float(value)
    span = "zero or a positive number" if most == math.inf else f"from 0 to {most:g}"
    raise InputError(f"{what} must be {span}, not {value!r}.")


def _confidence_cost(delta: float) -> float:
    return -math.log(require_positive(Option("delta"), delta, below=1))


def _log_choose(count: int, chosen: int | Integers) -> Floats:
    return gammaln(count + 1) - gammaln(chosen + 1) - gammaln(count - chosen + 1)
