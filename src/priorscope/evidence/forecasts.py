"""What a committee predicts, and how good that turns out to be."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import optimize, special, stats
from sklearn.linear_model import GammaRegressor

from priorscope.arrays import Floats, Integers

_LEVELS = np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
_DEGREES = (4.0, 6.0, 10.0, 20.0, 50.0, 1e6)
_SLOPE_SPREAD = 0.3
_DECISIVE = 3.0  # nats
_SHARED_PRECISIONS = 5  # two layers' weights and biases, and the noise
_CONFIDENCE_BINS = 8


@dataclass(frozen=True, kw_only=True, eq=False)
class Assessment:
    """`scores`, and calibration: what was `promised`, against the share of rows `delivered`."""

    scores: dict[str, float]
    promised: Floats
    delivered: Floats


@dataclass(frozen=True, eq=False)
class NumberForecast:
    """For each row, a mixture of Student's t densities. `means` and `scales` are (K, N).

    The parts count equally, unless they have `shares` (K,).
    """

    means: Floats
    scales: Floats
    degrees: float
    shares: Floats | None = None

    @property
    def mean(self) -> Floats:
        return self._weights @ self.means

    @property
    def std(self) -> Floats:
        deviations = [self.scales * stats.t.std(self.degrees), self.means - self.mean]
        return np.hypot.reduce(np.vstack(np.sqrt(self._weights)[:, None] * deviations))

    def log_density(self, values: Floats) -> Floats:
        logs = stats.t.logpdf(values, self.degrees, self.means, self.scales)
        return special.logsumexp(logs, axis=0, b=self._weights[:, None])

    def cdf(self, values: Floats) -> Floats:
        return self._weights @ special.stdtr(self.degrees, (values - self.means) / self.scales)

    def quantile(self, share: float) -> Floats:
        """By bisection, between the members' own quantiles."""
        own = stats.t.ppf(share, self.degrees) * self.scales + self.means
        low, high = own.min(axis=0), own.max(axis=0)
        for _ in range(24):
            middle = (low + high) / 2
            below = self.cdf(middle) < share
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        return (low + high) / 2

    def columns(self) -> dict[str, Any]:
        bounds = {"lower_95": self.quantile(0.025), "upper_95": self.quantile(0.975)}
        return {"prediction": self.mean, "std": self.std, **bounds}

    def assess(self, values: Floats) -> Assessment:
        narrowest_cover = 2 * np.abs(self.cdf(values) - 0.5)
        scores = {
            "rmse": float(np.hypot.reduce(self.mean - values, initial=0) / np.sqrt(len(values))),
            "log_likelihood": float(self.log_density(values).mean()),
            "coverage": float(np.mean(narrowest_cover <= 0.95)),
        }
        delivered = np.mean(narrowest_cover[:, None] <= _LEVELS, axis=0)
        return Assessment(scores=scores, promised=_LEVELS, delivered=delivered)

    @property
    def _weights(self) -> Floats:
        return np.full(len(self.means), 1 / len(self.means)) if self.shares is None else self.shares


@dataclass(frozen=True, eq=False)
class ClassForecast:
    """`probabilities` (N, C) of each of `classes`."""

    probabilities: Floats
    classes: tuple[Any, ...]

    @classmethod
    def moderated(
        cls, means: Floats, variances: Floats, classes: tuple[Any, ...], sharpening: float = 1.0
    ) -> "ClassForecast":
        """From outputs (K, N, C), each shrunk by its uncertainty (MacKay's probit rule)."""
        logits = sharpening * means / _moderation(variances)
        if logits.shape[-1] == 1:
            logits = np.concatenate([np.zeros_like(logits), logits], axis=-1)
        return cls(special.softmax(logits, axis=-1).mean(axis=0), classes)

    def columns(self) -> dict[str, Any]:
        chosen = tuple(self.classes[code] for code in self.probabilities.argmax(axis=1))
        pairs = zip(self.classes, self.probabilities.T, strict=True)
        return {"prediction": chosen, **{f"p({name})": chances for name, chances in pairs}}

    def assess(self, codes: Integers) -> Assessment:
        """A code of −1 is a class that training never saw: it counts as an error."""
        right = self.probabilities.argmax(axis=1) == codes
        chances = np.where(codes < 0, 0, self.probabilities[np.arange(len(codes)), codes])
        with np.errstate(divide="ignore"):
            log_likelihood = float(np.log(chances).mean())
        confidence = self.probabilities.max(axis=1)
        count = np.clip(len(codes) // 15, 1, _CONFIDENCE_BINS)
        bins = np.array_split(np.argsort(confidence), count)
        return Assessment(
            scores={"accuracy": float(right.mean()), "log_likelihood": log_likelihood},
            promised=np.array([confidence[rows].mean() for rows in bins]),
            delivered=np.array([right[rows].mean() for rows in bins]),
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class ErrorBars:
    """A correction to the members' Gaussian error bars, learned from leave-one-out errors.

    Variances are multiplied by `widening`, and by exp(`level` + features @ `slopes`) within the
    range seen in training. The tails are Student's, with `degrees` of freedom.
    """

    widening: float = 1.0
    slopes: Floats | None = None
    level: float = 0.0
    lowest: float = 0.0
    highest: float = 0.0
    degrees: float = _DEGREES[-1]

    def stretch(self, inputs: Floats, means: Floats) -> Floats:
        """(N,), for inputs (N, D) and the members' standardised predictions (K, N)."""
        if self.slopes is None:
            return np.full(len(inputs), self.widening)
        logs = self.level + _features(inputs, means) @ self.slopes
        return self.widening * np.exp(np.clip(logs, self.lowest, self.highest))


def fit_sharpening(means: Floats, variances: Floats, codes: Integers) -> float:
    """The factor on moderated log odds that best predicts the leave-one-out outputs (K, N, C).

    Where classes barely overlap, the posterior leans away from the boundary, but its Gaussian
    reaches across it, and moderates too much. The factor at most undoes a typical row's
    moderation, so an unusual row is still moderated.
    """

    def loss(sharpening: float) -> float:
        chances = ClassForecast.moderated(means, variances, (), sharpening).probabilities
        return -float(np.log(chances[np.arange(len(codes)), codes] + 1e-12).sum())

    most = float(np.median(_moderation(variances)))
    return float(optimize.minimize_scalar(loss, bounds=(1, most)).x)


def _moderation(variances: Floats) -> Floats:
    return np.sqrt(1 + np.pi * variances / 8)


def fit_error_bars(inputs: Floats, means: Floats, residuals: Floats, freedom: float) -> ErrorBars:
    """`residuals` (K, N) are the committee's leave-one-out errors over each member's error bar.

    `freedom` is N − γ. Leaving a row out does not retune the precisions, so where little freedom
    is left the errors look too small. The bars widen by the precisions' share of it.
    """
    bars = _trend(_features(inputs, means), np.mean(residuals**2, axis=0) + 1e-6)
    standardised = residuals / np.sqrt(bars.stretch(inputs, means))
    degrees = max(_DEGREES, key=lambda degrees: stats.t.logpdf(standardised, degrees).sum())
    freedom = max(freedom, _DEGREES[0])
    widening = 1 + min(inputs.shape[1] + _SHARED_PRECISIONS, len(inputs)) / freedom
    return replace(bars, widening=widening, degrees=min(degrees, freedom))


def _trend(features: Floats, squares: Floats) -> ErrorBars:
    """A log-linear model of the squared errors, if its slopes clearly repay their Occam factor."""
    penalty = 2 / (len(squares) * _SLOPE_SPREAD**2)
    trend = GammaRegressor(alpha=penalty, max_iter=500).fit(features, squares)
    stretch = trend.predict(features)
    gain = len(squares) * (np.log(squares.mean()) + 1) - np.sum(np.log(stretch) + squares / stretch)
    information = np.linalg.svdvals(features) ** 2 / 2
    cost = np.sum((trend.coef_ / _SLOPE_SPREAD) ** 2)
    cost += np.log1p(information * _SLOPE_SPREAD**2).sum()
    if (gain - cost) / 2 < _DECISIVE:
        return ErrorBars()
    lowest, highest = np.log([stretch.min(), stretch.max()]).tolist()
    return ErrorBars(
        slopes=trend.coef_, level=float(trend.intercept_), lowest=lowest, highest=highest
    )


def _features(inputs: Floats, means: Floats) -> Floats:
    return np.column_stack([inputs, means.mean(axis=0)])
