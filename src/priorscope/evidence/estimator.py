"""What the regressor and the classifier share."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted, validate_data

from priorscope.errors import InputError, require_count, warn
from priorscope.estimators import SavedEstimator
from priorscope.evidence.fitting import build_result, fit_committee
from priorscope.evidence.hmc import MAX_CHAINS, require_draws, require_sampler
from priorscope.evidence.inputs import as_input_errors, input_table, target_column
from priorscope.evidence.posterior_check import compare_with_draws
from priorscope.evidence.preparing import hidden_sizes, prepare, training_mode
from priorscope.evidence.result import EvidenceResult
from priorscope.evidence.sample import training_sample
from priorscope.tables.cases import split_units
from priorscope.tasks.progress import Progress, silent


class EvidenceNetwork(SavedEstimator):
    """A committee of networks, each at a mode of its posterior and a peak of its evidence."""

    result_type = EvidenceResult
    task: ClassVar[str]
    result_: EvidenceResult
    committee: int

    def fit(self, X: Any, y: Any, *, unit: Any = None, progress: Progress = silent) -> Self:
        """Fit the committee.

        Parameters
        ----------
        X : DataFrame or array, shape (rows, columns)
            Text columns are categories, and NaN is a missing cell.
        y : array-like, shape (rows,)
            The target, with none missing.
        unit : str or array-like, optional
            A column of `X`, or a label for each row: rows that share a value are one case. By
            default a case is a row with its copies. "row" makes every row a case of its own.
        progress : callable, optional
            Called with a stage's name, the tasks done and their total.

        Returns
        -------
        self
        """
        frame = input_table(X)
        with as_input_errors():
            validate_data(self, X, y, skip_check_array=True)
        cells = target_column(y, frame)
        self._check_target(cells)
        sample, seed = training_sample(frame, cells, self.task, unit), self._seed()
        settings = self.get_params()
        prepared = prepare(sample, settings)
        restarts = fit_committee(prepared.problem, settings, seed, self._runner(progress))

        # What is saved must be plain data, and the same for any number of workers.
        hidden = hidden_sizes(settings["hidden"])
        settings["hidden"] = "auto" if hidden is None else hidden
        settings |= {"groups": prepared.groups or None, "random_state": seed}
        del settings["n_jobs"]
        named = hasattr(self, "feature_names_in_")
        result = build_result(prepared, restarts, seed=seed, settings=settings, named_columns=named)
        if not result.best.converged:
            warn(result.notes[-1])
        return self._adopt(result)

    def evaluate(self, X: Any, y: Any) -> dict[str, float]:
        """Mean log likelihood on new rows; with RMSE and 95% coverage, or with accuracy.

        Copies of training rows, and rows of training units, are left out with a warning.

        Parameters
        ----------
        X : DataFrame or array, shape (rows, columns)
            Inputs with the training columns.
        y : array-like, shape (rows,)
            The true targets.

        Returns
        -------
        dict
            `log_likelihood`, and either `rmse` and `coverage`, or `accuracy`.
        """
        frame, units = self._inputs_and_units(X)
        assessment, notes = self.result_.assess(frame, target_column(y, frame), units)
        if assessment is None:
            raise InputError(
                "Every one of these cases was in the training table, so none can test the model. "
                "For the training rows, see result_.left_out.scores."
            )
        for note in notes:
            warn(note)
        return assessment.scores

    def check_posterior(
        self,
        X: Any,
        y: Any,
        *,
        unit: Any = None,
        new: Any = None,
        chains: int = 4,
        draws: int = 400,
        progress: Progress = silent,
    ) -> EvidenceResult:
        """Check Laplace's approximation against Hamiltonian Monte Carlo. Needs the `hmc` extra.

        The network of most evidence is sampled, with its precisions held at their fitted values.

        Parameters
        ----------
        X, y : array-like, shapes (rows, columns) and (rows,)
            The data that the model was fitted to.
        unit : str or array-like, optional
            As it was given to `fit`.
        new : DataFrame or array, optional
            Inputs at which to compare, in place of `X`. At most 100 rows are used.
        chains, draws : int
            Chains to run, and draws to keep from each.
        progress : callable, optional
            As for `fit`.

        Returns
        -------
        EvidenceResult
            A copy of `result_`, with the differences and the chains' diagnostics in `hmc`.
        """
        require_sampler()
        self._inputs(X)
        result = self.result_
        committee, best = result.committee, result.best
        sample = training_sample(X, y, self.task, result.seen.unit if unit is None else unit)
        mode = training_mode(committee, best, sample)
        check = compare_with_draws(
            committee,
            best,
            mode,
            mode.inputs if new is None else committee.design.inputs(self._inputs(new)),
            chains=require_count("The number of chains", chains, 2, MAX_CHAINS),
            draws=require_draws(draws),
            seed=result.seed,
            runner=self._runner(progress),
        )
        return replace(result, hmc=check)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _check_target(self, cells: pd.Series) -> None:
        """Refuse targets that are the wrong kind for the task."""

    def _adopt(self, result: EvidenceResult) -> Self:
        if (task := result.committee.target.task) != self.task:
            raise InputError(f"This is a model for {task}, not for {type(self).__name__}.")
        names, best = result.committee.design.encoder.names, result.best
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
        frame = self._inputs(X)
        return self.result_.committee.forecast(frame)

    def _inputs(self, X: Any) -> pd.DataFrame:
        return self._inputs_and_units(X)[0]

    def _inputs_and_units(self, X: Any) -> tuple[pd.DataFrame, pd.Series | None]:
        check_is_fitted(self)
        frame, unit, units = input_table(X), self.result_.seen.unit, None
        if unit in frame:
            frame, units = split_units(frame, unit)
            X = frame if self.result_.named_columns else frame.to_numpy()
        with as_input_errors():
            validate_data(self, X, skip_check_array=True, reset=False)
        return frame, units
