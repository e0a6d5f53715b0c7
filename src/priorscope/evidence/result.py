"""A fitted committee, with what it found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from priorscope.errors import InputError
from priorscope.evidence.bayes_factor import DECISIVE
from priorscope.evidence.committee import Committee
from priorscope.evidence.forecasts import Assessment
from priorscope.evidence.members import Member, Profile
from priorscope.evidence.posterior_check import PosteriorCheck
from priorscope.names import counted, listing, locate, matches
from priorscope.results import Result
from priorscope.tables.seen import SeenCases
from priorscope.tables.sheet import as_pandas

_CLOSE = 0.8  # of the largest relevance


@dataclass(frozen=True, kw_only=True, eq=False)
class NewRows:
    """Predictions for a second table, assessed on those rows that give the target.

    `notes` are those of the result's notes that are about this table.
    """

    rows: tuple[str, ...]
    columns: dict[str, Any]
    assessment: Assessment | None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class EvidenceResult(Result):
    """Evidence, relevance and calibration. Single figures describe the member of most evidence.

    Attributes
    ----------
    committee : Committee
        The fitted networks, with how columns are encoded for them.
    num_rows, num_cases : int
        The rows that were fitted, without copies, and the independent cases among them.
    first_hidden : tuple of int
        Units in each hidden layer, before pruning.
    groups : dict
        The columns of each named group.
    left_out : Assessment
        Scores and calibration of approximate leave-one-out predictions for the training rows.
    log_bayes_factor : float or None
        In nats, against a model that ignores every column.
    test : NewRows or None
        What `predicting` found.
    hmc : PosteriorCheck or None
        What the estimator's `check_posterior` found.
    """

    kind: ClassVar[str] = "evidence"

    committee: Committee
    num_rows: int
    num_cases: int
    seen: SeenCases
    first_hidden: tuple[int, ...]
    groups: dict[str, tuple[str, ...]]
    named_columns: bool
    profile: Profile
    left_out: Assessment
    log_bayes_factor: float | None = None
    test: NewRows | None = None
    hmc: PosteriorCheck | None = None

    @property
    def best(self) -> Member:
        """The network with the most evidence."""
        return max(self.committee.members, key=lambda member: member.log_evidence)

    @property
    def log_evidence(self) -> float:
        """The log evidence of `best`, in the target's own units."""
        return self.best.log_evidence

    @property
    def predictive(self) -> bool | None:
        """Whether the columns clearly predict the target: a `log_bayes_factor` of 3 or more."""
        return None if self.log_bayes_factor is None else self.log_bayes_factor >= DECISIVE

    @property
    def relevance(self) -> pd.Series:
        """The output's root mean square change for one standard deviation of each column.

        Columns that hold one category, or repeat each other, each have their joint value.
        """
        encoder = self.committee.design.encoder
        amounts = encoder.by_column(self._member_relevance().mean(axis=0))
        return pd.Series(amounts, pd.Index(encoder.names, name="column"), name="relevance")

    @property
    def group_relevance(self) -> pd.Series:
        """The root sum of squares of `relevance`, over each named group."""
        encoder, amounts = self.committee.design.encoder, self._member_relevance().mean(axis=0)
        totals = {
            name: np.linalg.norm(amounts[encoder.variables_in(inside)])
            for name, inside in self.groups.items()
        }
        return pd.Series(totals, name="relevance", dtype=float).rename_axis("group")

    @property
    def predictions(self) -> pd.DataFrame:
        """The predictions made by `predicting`."""
        if self.test is None:
            raise InputError("This result holds no predictions: call predicting(table) first.")
        return pd.DataFrame(self.test.columns, pd.Index(self.test.rows, name="row"))

    def predicting(self, table: pd.DataFrame, *, notes: Sequence[str] = ()) -> Self:
        """Predict for new rows.

        Parameters
        ----------
        table : DataFrame
            Its columns are found by name. If it holds the target too, the predictions are scored,
            apart from those for cases that were in the training table.
        notes : sequence of str
            Remarks on how the table was read, to keep with the result.

        Returns
        -------
        EvidenceResult
            A copy with `predictions`, and with notes on cells unlike those seen in training.
        """
        target, table = self.committee.target, as_pandas(table)
        frame, units = self.committee.design.select(table), _column(table, self.seen.unit)
        columns, assessment = self.committee.forecast(frame).columns(), None
        notes = (*notes, *self.committee.notes(frame))
        cells = _column(table, target.name)
        if cells is not None and cells.notna().any():
            columns["observed"] = tuple(cells.astype(object).where(cells.notna(), None).tolist())
            assessment, remarks = self.assess(frame, cells, units)
            notes += remarks
        rows = tuple(map(str, table.index))
        test = NewRows(rows=rows, columns=columns, assessment=assessment, notes=notes)
        kept = list(self.notes)
        for stale in self.test.notes if self.test else ():
            if stale in kept:
                kept.remove(stale)
        return replace(self, test=test, notes=(*kept, *notes))

    def assess(
        self, frame: pd.DataFrame, cells: pd.Series, units: pd.Series | None
    ) -> tuple[Assessment | None, tuple[str, ...]]:
        """Scores on the new cases that have a target, with a note on rows that are not new."""
        known = cells.notna().to_numpy()
        frame, values = frame[known], self.committee.target.values(cells[known])
        compared, _ = self.committee.compared(frame, values)
        seen = self.seen.among(compared, None if units is None else units[known])
        notes: tuple[str, ...] = ()
        if seen.any():
            known_as = "copies of training rows" if units is None else "cases seen in training"
            count = counted(int(seen.sum()), "new row")
            notes = (
                f"Left {count} out of the score, as {known_as}: {listing(frame.index[seen])}.",
            )
        if seen.all():
            return None, notes
        return self.committee.forecast(frame[~seen]).assess(values[~seen]), notes

    def members_frame(self) -> pd.DataFrame:
        """One row for each restart."""
        rows = [
            {
                "log evidence": member.log_evidence,
                "log best-fit likelihood": member.log_likelihood,
                "log Occam factor": member.log_occam,
                "effective parameters": member.effective_parameters,
                "weights": len(member.weights),
                "hidden units": describe_layers(member.network.hidden),
                "converged": member.converged,
            }
            for member in self.committee.members
        ]
        return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="restart"))

    def relevance_frame(self) -> pd.DataFrame:
        """Relevance, its range over members, and the prior's width on each column's weights."""
        each, design = self._member_relevance(), self.committee.design
        names = pd.Index(design.encoder.variable_names, name="column")
        columns = {
            "relevance": each.mean(axis=0),
            "lowest": each.min(axis=0),
            "highest": each.max(axis=0),
        }
        frame = pd.DataFrame(columns, names)
        variances = 1 / self.best.network.layers(self.best.alphas)[0][:-1]
        widths = pd.Series(variances.mean(axis=1)).groupby(design.sources).mean() ** 0.5
        frame["prior width"] = widths.reindex(range(len(frame))).to_numpy()
        return frame.sort_values("relevance", ascending=False, kind="stable")

    def to_frame(self) -> pd.DataFrame:
        """The relevance table; or the predictions, where there was nothing to score them on."""
        unscored = self.test is not None and self.test.assessment is None
        return self.predictions if unscored else self.relevance_frame()

    def summary(self) -> str:
        return f"{self._finding()} {self.hmc.summary()}" if self.hmc else self._finding()

    def _finding(self) -> str:
        target, best = self.committee.target, self.best
        cases = f" of {counted(self.num_cases, 'case')}" if self.num_cases < self.num_rows else ""
        text = (
            f"{target.task.capitalize()} of {target.name!r} on {self.num_rows:,} rows{cases}: "
            f"{self._leaders()}. The log evidence is "
            f"{best.log_evidence:.1f}, with {best.effective_parameters:.1f} effective parameters"
        )
        if self.first_hidden:
            text += f" and {sum(best.network.hidden)} of {sum(self.first_hidden)} hidden units"
        if self.test is None:
            return f"{text}."
        if self.test.assessment is None:
            return f"{text}. Predicted {len(self.test.rows):,} new rows."
        scores = self.test.assessment.scores
        if target.classes:
            return f"{text}. On the new rows, accuracy is {scores['accuracy']:.1%}."
        return (
            f"{text}. On the new rows, RMSE is {scores['rmse']:.4g} and the 95% intervals "
            f"cover {scores['coverage']:.0%}."
        )

    def _leaders(self) -> str:
        if self.predictive is False:
            return (
                "there is no clear evidence that the columns predict it (log Bayes factor "
                f"{self.log_bayes_factor:z.1f} against ignoring them), so their order may be chance"
            )
        ranked = self.relevance_frame()["relevance"]
        first, *close = ranked.index[ranked >= _CLOSE * ranked.iloc[0]]
        text = f"{first!r} matters most"
        return f"{text}, but hardly more than {listing(close, 3)}" if close else text

    def to_dict(self) -> dict[str, Any]:
        target, best = self.committee.target, self.best
        assessment = self.test and self.test.assessment
        return {
            "task": target.task,
            "target": target.name,
            "classes": target.classes or None,
            "num_rows": self.num_rows,
            "num_cases": self.num_cases,
            "log_evidence": best.log_evidence,
            "predictive": self.predictive,
            "log_bayes_factor": self.log_bayes_factor,
            "log_likelihood": best.log_likelihood,
            "log_occam": best.log_occam,
            "log_symmetry": best.network.log_symmetry,
            "restart_log_evidence": [member.log_evidence for member in self.committee.members],
            "effective_parameters": best.effective_parameters,
            "wide_limit_share": wide.share if (wide := self.committee.wide_limit) else 0.0,
            "linear_share": linear.share if (linear := self.committee.linear) else 0.0,
            "hidden_units": best.network.hidden,
            "noise_std": target.scale / best.beta**0.5 if best.beta else None,
            "relevance": self.relevance.to_dict(),
            "group_relevance": self.group_relevance.to_dict(),
            "leave_one_out": self.left_out.scores,
            "test": assessment.scores if assessment else None,
            "predictions": self.test and {"row": self.test.rows, **self.test.columns},
            "hmc": self.hmc and self.hmc.to_dict(self.committee.design.encoder.names),
        }

    def _member_relevance(self) -> np.ndarray:
        design, members = self.committee.design, self.committee.members
        return np.sqrt([design.by_variable(member.sensitivity) for member in members])


def _column(table: pd.DataFrame, name: str | None) -> pd.Series | None:
    names = list(map(str, table.columns))
    if name is None or not matches([name], names)[0]:
        return None
    return table.iloc[:, locate([name], names, "column")[0]]


def describe_layers(hidden: tuple[int, ...]) -> str:
    return ", ".join(map(str, hidden)) or "none"
