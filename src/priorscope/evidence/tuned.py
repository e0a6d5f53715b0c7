"""The usual alternatives, with their complexity set by cross-validation."""

from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.svm import SVC, SVR

_NETWORK_STEPS = 500
_DECAYS = (0.001, 0.01, 0.1, 1.0, 10.0)


def tuned_network(task: str, seed: int) -> GridSearchCV:
    """One tanh layer, with its width and weight decay searched. For standardised data."""
    kind = MLPRegressor if task == "regression" else MLPClassifier
    network = kind(
        activation="tanh", solver="lbfgs", max_iter=_NETWORK_STEPS, random_state=seed % 2**32
    )
    grid = {"hidden_layer_sizes": [(10,), (30,)], "alpha": _DECAYS}
    return _search(network, grid, task, seed)


def tuned_svm(task: str, inputs: int, seed: int) -> GridSearchCV:
    """A Gaussian kernel, with its width and the cost of errors searched. For standardised data."""
    grid: dict[str, Any] = {"C": [0.3, 3, 30, 300], "gamma": np.array([0.03, 0.2, 1, 4]) / inputs}
    if task == "regression":
        return _search(SVR(max_iter=200_000), {**grid, "epsilon": [0.02, 0.2]}, task, seed)
    return _search(SVC(max_iter=200_000), grid, task, seed)


def _search(model: Any, grid: dict[str, Any], task: str, seed: int) -> GridSearchCV:
    scoring = "neg_mean_squared_error" if task == "regression" else "accuracy"
    folds = GroupKFold(3, shuffle=True, random_state=seed % 2**32)
    return GridSearchCV(model, grid, scoring=scoring, cv=folds)
