"""What each network of a committee is fitted to."""

from dataclasses import dataclass

from priorscope.arrays import Floats, Integers
from priorscope.evidence.likelihoods import Gaussian, Likelihood
from priorscope.evidence.network import Network
from priorscope.evidence.wide_limit import WideLimit


@dataclass(frozen=True, kw_only=True, eq=False)
class Problem:
    """Encoded data and a model for them. `groups` (D,) numbers the inputs that share a precision.

    `log_units` turns a density of standardised targets into one in the user's units.
    `wide_limit` guides a network away from the trivial mode.
    """

    inputs: Floats
    likelihood: Likelihood
    network: Network
    groups: Integers | None
    alpha: float | None
    prune: bool
    log_units: float = 0.0
    wide_limit: WideLimit | None = None

    @property
    def infers_noise(self) -> bool:
        """Whether this is a regression whose noise level was not given."""
        return isinstance(self.likelihood, Gaussian) and not self.likelihood.fixed
