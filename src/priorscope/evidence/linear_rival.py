"""Logistic regression as a part of the default classifier.

With many inputs and noisy labels, the units of even a small network follow the noise, and no
leave-one-out approximation shows it. The evidence does.
"""

from dataclasses import dataclass, replace

from scipy.special import expit

from priorscope.arrays import Floats, Integers
from priorscope.evidence.forecasts import ClassForecast, fit_sharpening
from priorscope.evidence.members import Member, Restart
from priorscope.evidence.problem import Problem

_HANDICAP = 3.0  # nats: one mode understates a network's evidence
_LARGEST_SHARE = 0.75
_SMALLEST_SHARE = 0.05


@dataclass(frozen=True, kw_only=True, eq=False)
class LinearRival:
    """A network with no hidden layer, that has this `share` of a committee's prediction."""

    member: Member
    sharpening: float
    share: float

    def joined(self, forecast: ClassForecast, means: Floats, variances: Floats) -> ClassForecast:
        """The networks' `forecast`, mixed with that of our own outputs, each (N, C)."""
        own = ClassForecast.moderated(means[None], variances[None], (), self.sharpening)
        mixed = self.share * own.probabilities + (1 - self.share) * forecast.probabilities
        return replace(forecast, probabilities=mixed)


def without_hidden_layers(problem: Problem) -> Problem:
    sizes = problem.network.sizes
    network = replace(problem.network, sizes=(sizes[0], sizes[-1]))
    return replace(problem, network=network, prune=False, wide_limit=None)


def linear_rival(linear: Restart, networks: list[Restart], codes: Integers) -> LinearRival | None:
    """With a share that follows its odds against the best network; None if that is negligible."""
    lead = linear.log_marginal - max(each.log_marginal for each in networks)
    if (share := _LARGEST_SHARE * float(expit(lead - _HANDICAP))) < _SMALLEST_SHARE:
        return None
    sharpening = fit_sharpening(linear.means[None], linear.variances[None], codes)
    return LinearRival(member=linear.member, sharpening=sharpening, share=share)
