"""What the regressor and the classifier share."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted, validate_data

from priorscope.errors import InputError, PriorscopeWarning
from priorscope.estimators import SavedEstimator
from priorscope.evidence.cases import as_input_errors, describe_target, input_table, target_column
from priorscope.evidence.fitting import build_result, restart_tasks
from priorscope.evidence.members import fit_member
from priorscope.evidence.preparing import hidden_sizes, prepare, require_size
from priorscope.evidence.result import EvidenceResult
from priorscope.tasks.progress import Progress, silent


class EvidenceNetwork(SavedEstimator):
    """A committee of networks, each at a mode of its posterior and a peak of its evidence."""

    result_type = EvidenceResult
    task: ClassVar[str]
    result_: EvidenceResult
    committee: int

    def fit(self, X: Any, y: Any, *, progress: Progress = silent) -> Self:
        """Fit to a table or an array. Text columns are categories, and NaN is a missing cell."""
        frame = input_table(X)
        with as_input_errors():
            validate_data(self, X, y, skip_check_array=True)
        require_size(*frame.shape)
        cells = target_column(y, frame)
        self._check_target(cells)
        target, seed = describe_target(cells, self.task), self._seed()
        prepared = prepare(frame, cells, target, settings := self.get_params())
        tasks = restart_tasks(prepared.problem, self.committee, seed)
        runner = self._runner(progress)
        restarts = list(runner.map("Fitting networks", fit_member, tasks).values())

        # What is saved must be plain data, and the same for any number of workers.
        hidden = hidden_sizes(settings["hidden"])
        settings["hidden"] = "auto" if hidden is None else hidden
        settings |= {"groups": prepared.groups or None, "random_state": seed}
        del settings["n_jobs"]
        named = hasattr(self, "feature_names_in_")
        result = build_result(
            prepared, target, restarts, seed=seed, settings=settings, named_columns=named
        )
        if not result.best.converged:
            warnings.warn(result.notes[-1], PriorscopeWarning, stacklevel=2)
        return self._adopt(result)

    def evaluate(self, X: Any, y: Any) -> dict[str, float]:
        """Mean log likelihood on new rows; with RMSE and 95% coverage, or with accuracy."""
        forecast = self._forecast(X)
        cells = target_column(y, input_table(X))
        return forecast.assess(self.result_.committee.target.values(cells)).scores

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _check_target(self, cells: pd.Series) -> None:
        """Refuse targets that are the wrong kind for the task."""

    def _adopt(self, result: EvidenceResult) -> Self:
        if (task := result.committee.target.task) != self.task:
            raise InputError(f"This is a model for {task}, not for {type(self).__name__}.")
        names, best = result.committee.encoder.names, result.best
        self.n_features_in_ = len(names)
        if result.named_columns:
            self.feature_names_in_ = np.array(names, dtype=object)
        self.log_evidence_ = best.log_evidence
        self.log_likelihood_ = best.log_likelihood
        self.log_occam_ = best.log_occam
        self.effective_parameters_ = best.effective_parameters
        self.hidden_units_ = best.network.hidden
        self.alphas_ = best.alphas
        self.relevance_ = result.relevance
        self.group_relevance_ = result.group_relevance
        return super()._adopt(result)

    def _forecast(self, X: Any) -> Any:
        check_is_fitted(self)
        frame = input_table(X)
        with as_input_errors():
            validate_data(self, X, skip_check_array=True, reset=False)
        return self.result_.committee.forecast(frame)
