"""Regression with error bars, and no tuning."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from priorscope.arrays import Floats
from priorscope.errors import require_positive
from priorscope.evidence.estimator import EvidenceNetwork
from priorscope.evidence.result import EvidenceResult


class EvidenceRegressor(RegressorMixin, EvidenceNetwork):
    """Bayesian neural networks whose prior and noise precisions maximise the evidence.

    Parameters
    ----------
    hidden : Units in each hidden layer, as 30 or (20, 10). 0 gives Bayesian linear regression.
        "auto" is one layer of 30, or of as few as 8 when there are many inputs.
    activation : "tanh", "softplus" or "relu".
    relevance : Give each input column its own prior precision.
    groups : Named groups of columns that share a precision: `{"shape": ["width", "height"]}`.
    prune : Give each hidden unit its own precision, and remove the units that aren't needed.
    committee : How many networks to fit, from different random weights.
    alpha, beta : Fix the precision of every weight, or of the noise, instead of inferring it.
        Both refer to standardised data.

    Attributes
    ----------
    log_evidence_ : `log_likelihood_` + `log_occam_`, for the member with the most evidence.
    effective_parameters_, hidden_units_, alphas_, beta_ : More about that member.
    relevance_, group_relevance_ : Series in which larger values matter more.
    result_ : All of this as a result, to show, plot or save.

    See MacKay (1992), "A practical Bayesian framework for backpropagation networks".
    """

    task = "regression"

    def __init__(
        self,
        *,
        hidden: int | Sequence[int] | str = "auto",
        activation: str = "tanh",
        relevance: bool = True,
        groups: Mapping[str, Sequence[str | int]] | None = None,
        prune: bool = True,
        committee: int = 15,
        alpha: float | None = None,
        beta: float | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.relevance = relevance
        self.groups = groups
        self.prune = prune
        self.committee = committee
        self.alpha = alpha
        self.beta = beta
        self.random_state = random_state
        self.n_jobs = n_jobs

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The predictive mean, and if asked its standard deviation, noise included."""
        forecast = self._forecast(X)
        return (forecast.mean, forecast.std) if return_std else forecast.mean

    def predict_interval(self, X: Any, *, level: float = 0.95) -> Floats:
        """(N, 2): the central interval that holds a new observation with probability `level`."""
        tail = (1 - require_positive("level", level, below=1)) / 2
        forecast = self._forecast(X)
        return np.column_stack([forecast.quantile(tail), forecast.quantile(1 - tail)])

    def _adopt(self, result: EvidenceResult) -> Self:
        self.beta_ = result.best.beta
        return super()._adopt(result)
