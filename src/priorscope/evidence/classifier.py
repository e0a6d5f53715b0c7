"""Classification with moderated probabilities, and no tuning."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from priorscope.arrays import Floats
from priorscope.evidence.estimator import EvidenceNetwork
from priorscope.evidence.inputs import as_input_errors
from priorscope.evidence.result import EvidenceResult


class EvidenceClassifier(ClassifierMixin, EvidenceNetwork):
    """Bayesian neural networks for two or more classes, whose priors maximise the evidence.

    See MacKay (1992), "The evidence framework applied to classification networks".

    Parameters
    ----------
    hidden : int, sequence of int or "auto"
        Units in each hidden layer, as 30 or (20, 10). 0 gives Bayesian logistic regression. "auto"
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
    alpha : float, optional
        Fix the precision of every weight, for standardised inputs.
    random_state : int, Generator or None
        The seed. The result does not depend on `n_jobs`.
    n_jobs : int or None
        Worker processes, as in scikit-learn.

    Attributes
    ----------
    classes_ : ndarray, shape (classes,)
        The labels, in order.
    log_evidence_, log_likelihood_, log_occam_ : float
        For the network with the most evidence. The first is the sum of the other two.
    effective_parameters_ : float
        How many of that network's weights the data determine.
    hidden_units_ : tuple of int
        The units that it kept in each layer.
    alphas_ : ndarray, shape (weights,)
        Its prior precisions.
    relevance_, group_relevance_ : Series
        By column and by named group. Larger values matter more.
    result_ : EvidenceResult
        All of this as a result, to show, plot or save.
    """

    task = "classification"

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
        self.random_state = random_state
        self.n_jobs = n_jobs

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, nearer even odds where the weights are uncertain.

        Parameters
        ----------
        X : DataFrame or array, shape (rows, columns)
            Inputs with the training columns.

        Returns
        -------
        ndarray, shape (rows, classes)
            In the order of `classes_`.
        """
        return self._forecast(X).probabilities

    def predict(self, X: Any) -> Any:
        """The most probable class.

        Parameters
        ----------
        X : DataFrame or array, shape (rows, columns)
            Inputs with the training columns.

        Returns
        -------
        ndarray, shape (rows,)
        """
        chosen = self.predict_proba(X).argmax(axis=1)
        return self.classes_[chosen]

    def _check_target(self, cells: pd.Series) -> None:
        with as_input_errors(), warnings.catch_warnings():
            # Too many classes are refused later, with advice.
            warnings.filterwarnings("ignore", "The number of unique classes")
            check_classification_targets(cells.to_numpy())

    def _adopt(self, result: EvidenceResult) -> Self:
        self.classes_ = np.array(result.committee.target.classes)
        return super()._adopt(result)
