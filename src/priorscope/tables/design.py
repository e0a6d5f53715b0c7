"""The design matrix: an encoder's variables as complete, centred inputs to a model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import optimize, stats

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError
from priorscope.names import listing
from priorscope.tables.encoder import UNKNOWN, Encoder, Variable, fit_encoder, labels
from priorscope.tables.scaling import moments

_CLEAR_SKEW = 5.0  # nats: bending a column for a chance skew would only bend the function
_MANY_TIES = 0.1
_FURTHEST = 1e6  # standard deviations: keeps wild new values from overflowing


@dataclass(frozen=True, kw_only=True)
class Term:
    """How one variable enters the design.

    Numbers are standardised, then bent by a Yeo–Johnson `power` (1 leaves them alone). Categories
    give one indicator for each level. `marks_missing` adds an indicator of missing cells.
    """

    centre: float = 0.0
    scale: float = 1.0
    power: float = 1.0
    marks_missing: bool = False

    def width(self, variable: Variable) -> int:
        return (1 if variable.levels is None else len(variable.levels)) + self.marks_missing

    def inputs(self, variable: Variable, values: Floats) -> Floats:
        """(N, width), with NaN where a number is missing or a category is unknown."""
        if variable.levels is None:
            inputs = stats.yeojohnson(self.scores(values), self.power)[:, None]
        else:
            codes = values[:, None]
            inputs = np.where(codes >= 0, codes == np.arange(len(variable.levels)), np.nan)
        return np.column_stack([inputs, np.isnan(values)]) if self.marks_missing else inputs

    def scores(self, values: Floats) -> Floats:
        return np.clip((values - self.centre) / self.scale, -_FURTHEST, _FURTHEST)

    def slope(self, values: Floats) -> Floats:
        """The slope of the bend at each of `values`."""
        scores = self.scores(values)
        return (1 + np.abs(scores)) ** (np.sign(scores) * (self.power - 1))


@dataclass(frozen=True, kw_only=True, eq=False)
class Design:
    """One of `terms` for each of the `encoder`'s variables, and those of their inputs `used`."""

    encoder: Encoder
    terms: tuple[Term, ...]
    used: Integers
    centres: Floats
    scales: Floats

    @property
    def sources(self) -> Integers:
        """(D,): the variable behind each input."""
        widths = list(map(Term.width, self.terms, self.encoder.variables))
        return np.repeat(np.arange(len(widths)), widths)[self.used]

    def inputs(self, frame: pd.DataFrame) -> Floats:
        """(N, D). Whatever is missing or unknown takes its training mean, which is zero."""
        every = _all_inputs(self.encoder, self.terms, self.encoder.values(frame))
        return np.nan_to_num((every[:, self.used] - self.centres) / self.scales, nan=0.0)

    def by_variable(self, amounts: Floats) -> Floats:
        """`amounts` (D,), summed over each variable's inputs."""
        return np.bincount(self.sources, amounts, len(self.terms)).astype(float)

    def select(self, table: pd.DataFrame) -> pd.DataFrame:
        """The training columns of `table`, found by name. Those not in use are left blank."""
        return self.encoder.select(table, np.unique(self.sources))

    def quantities(self, frame: pd.DataFrame) -> Floats:
        """(N, variables): the numbers as given, with NaN for categories and unused columns."""
        in_use = np.isin(np.arange(len(self.terms)), self.sources)
        return np.where(in_use & ~self.encoder.categorical, self.encoder.values(frame), np.nan)

    def unknown(self, frame: pd.DataFrame) -> list[str]:
        """A note for each variable in use that holds what the training rows did not."""
        notes, values = [], self.encoder.values(frame)
        for at in np.unique(self.sources):
            variable, new = self.encoder.variables[at], values[:, at] == UNKNOWN
            if variable.levels and new.any():
                if variable.marks:
                    which = f"in rows {listing(frame.index[new])}"
                else:
                    which = listing(sorted(set(labels(frame.iloc[new, variable.columns[0]]))))
                notes.append(
                    f"{variable.name!r} has categories that the model does not know ({which}): "
                    "each counts as an average of the known ones."
                )
            if not self.terms[at].marks_missing and np.isnan(values[:, at]).any():
                notes.append(f"New missing cells in {variable.name!r} take the column's mean.")
        return notes


def fit_design(
    frame: pd.DataFrame,
    encoder: Encoder | None = None,
    *,
    most_inputs: int,
    unskew: bool = False,
    spare_ties: bool = False,
) -> tuple[Design, list[str]]:
    """Numbers get variance 1. Indicators are only centred, so rare ones stay small.

    `spare_ties` leaves a column unbent if many rows share one value, as blank pixels do. Bending
    it would stretch the step from that value to the next, and squeeze all the others. An
    `encoder` that has been fitted to this frame is used as it is, and its notes are the caller's.
    """
    encoder, notes = (encoder, []) if encoder else fit_encoder(frame)
    values = encoder.values(frame)
    terms = []
    for variable, column in zip(encoder.variables, values.T, strict=True):
        known = column[~np.isnan(column)]
        term = Term(marks_missing=len(known) < len(column))
        if variable.levels is None:
            centre, scale = moments(known)
            term = replace(term, centre=centre, scale=scale)
            term = _unskewed(term, known, spare_ties) if unskew else term
        terms.append(term)
    width = sum(map(Term.width, terms, encoder.variables))
    if width > most_inputs:
        raise InputError(
            f"{width:,} inputs are past the limit of {most_inputs:,}, counting each category as "
            "one. Leave out some columns."
        )

    every = pd.DataFrame(_all_inputs(encoder, tuple(terms), values))
    used = np.flatnonzero((every.nunique() > 1).to_numpy() & ~_complements(encoder, terms))
    if not len(used):
        raise InputError(_nothing_to_predict_from(encoder))
    indicators = every.isin([0, 1, np.nan]).all().to_numpy()
    design = Design(
        encoder=encoder,
        terms=tuple(terms),
        used=used,
        centres=every.mean().to_numpy()[used],
        scales=np.where(indicators, 0.5, every.std(ddof=0))[used],
    )
    return design, [*notes, *_notes(design)]


def _nothing_to_predict_from(encoder: Encoder) -> str:
    if not encoder.unread:
        return "No input column varies, so there is nothing to predict from."
    return (
        f"There is nothing to predict from: {listing(encoder.unread)} was left as text, of which "
        "nearly every row has its own. If it holds dates, write them as 2024-01-31."
    )


def _all_inputs(encoder: Encoder, terms: tuple[Term, ...], values: Floats) -> Floats:
    parts = map(Term.inputs, terms, encoder.variables, values.T)
    return np.hstack([np.empty((len(values), 0)), *parts])


def _complements(encoder: Encoder, terms: list[Term]) -> np.ndarray:
    """The first indicator of two levels, which adds nothing: so they enter as 0 and 1 would."""
    flags = [
        at == 0 and len(variable.levels or ()) == 2
        for term, variable in zip(terms, encoder.variables, strict=True)
        for at in range(term.width(variable))
    ]
    return np.array(flags, dtype=bool)


def _unskewed(term: Term, known: Floats, spare_ties: bool) -> Term:
    _, counts = np.unique(known, return_counts=True)
    if len(counts) < 3 or (spare_ties and counts.max() / len(known) > _MANY_TIES):
        return term
    scores = term.scores(known)
    best = optimize.minimize_scalar(lambda p: -stats.yeojohnson_llf(p, scores), bounds=(-1, 3))
    gain = -best.fun - stats.yeojohnson_llf(1.0, scores)
    return replace(term, power=float(best.x)) if gain > _CLEAR_SKEW else term


def _notes(design: Design) -> list[str]:
    names, notes = np.array(design.encoder.variable_names, dtype=object), []
    incomplete = names[[term.marks_missing for term in design.terms]]
    if len(incomplete):
        notes.append(
            f"Missing cells in {listing(incomplete)} take the column's mean, and an extra input "
            "marks where they were."
        )
    constant = np.delete(names, design.sources)
    if len(constant):
        notes.append(f"Left out as constant: {listing(constant)}.")
    return notes
