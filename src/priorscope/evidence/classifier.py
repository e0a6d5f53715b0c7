"""Classification with moderated probabilities, and no tuning."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from priorscope.arrays import Floats
from priorscope.evidence.cases import as_input_errors
from priorscope.evidence.estimator import EvidenceNetwork
from priorscope.evidence.result import EvidenceResult


class EvidenceClassifier(ClassifierMixin, EvidenceNetwork):
    """Bayesian neural networks for two or more classes, whose priors maximise the evidence.

    Parameters and attributes are those of `EvidenceRegressor`, less the noise precision. With
    `hidden=0` this is Bayesian logistic regression.

    See MacKay (1992), "The evidence framework applied to classification networks".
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
        """(N, classes), nearer even odds where the weights are uncertain."""
        return self._forecast(X).probabilities

    def predict(self, X: Any) -> Any:
        """The most probable class."""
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
