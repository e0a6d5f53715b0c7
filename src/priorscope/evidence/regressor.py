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

    See MacKay (1992), "A practical Bayesian framework for backpropagation networks".

    Parameters
    ----------
    hidden : int, sequence of int or "auto"
        Units in each hidden layer, as 30 or (20, 10). 0 gives Bayesian linear regression. "auto"
        is one layer of 30, or of as few as 8 when there are many inputs.
    activation : {"tanh", "softplus", "relu"}
        The kind of hidden unit.
    relevance : bool
        Give each input column its own prior precision.
    groups : dict, optional
        Named groups of columns that share a precision: `{"shape": ["width", "height"]}`.
    prune : bool
        Give each hidden unit its own precision, and remove the units that aren't needed.
    committee : int
        How many networks to fit, from different random weights.
    alpha, beta : float, optional
        Fix the precision of every weight, or of the noise. Both refer to standardised data.
    random_state : int, Generator or None
        The seed. The result does not depend on `n_jobs`.
    n_jobs : int or None
        Worker processes, as in scikit-learn.

    Attributes
    ----------
    log_evidence_, log_likelihood_, log_occam_ : float
        For the network with the most evidence. The first is the sum of the other two.
    effective_parameters_ : float
        How many of that network's weights the data determine.
    hidden_units_ : tuple of int
        The units that it kept in each layer.
    alphas_ : ndarray, shape (weights,)
        Its prior precisions.
    beta_ : float
        Its noise precision.
    relevance_, group_relevance_ : Series
        By column and by named group. Larger values matter more.
    result_ : EvidenceResult
        All of this as a result, to show, plot or save.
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
        """The predictive mean, and if asked its standard deviation, noise included.

        Parameters
        ----------
        X : DataFrame or array, shape (rows, columns)
            Inputs with the training columns.
        return_std : bool
            Also give the standard deviation.

        Returns
        -------
        mean, std : ndarray, shape (rows,)
            The second only with `return_std`.
        """
        forecast = self._forecast(X)
        return (forecast.mean, forecast.std) if return_std else forecast.mean

    def predict_interval(self, X: Any, *, level: float = 0.95) -> Floats:
        """The central interval for a new observation.

        Parameters
        ----------
        X : DataFrame or array, shape (rows, columns)
            Inputs with the training columns.
        level : float
            The probability that the interval holds it.

        Returns
        -------
        ndarray, shape (rows, 2)
            The lower and upper ends.
        """
        tail = (1 - require_positive("level", level, below=1)) / 2
        forecast = self._forecast(X)
        return np.column_stack([forecast.quantile(tail), forecast.quantile(1 - tail)])

    def _adopt(self, result: EvidenceResult) -> Self:
        self.beta_ = result.best.beta
        return super()._adopt(result)
