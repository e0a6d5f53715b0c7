"""The rows that a model is fitted to: each case once, and no wild cells."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats, Integers
from priorscope.evidence.committee import Target
from priorscope.evidence.inputs import describe_target, infer_task, input_table, target_column
from priorscope.evidence.limits import require_size
from priorscope.tables.cases import find_cases, require_no_units, split_units
from priorscope.tables.encoder import Encoder, Variable, fit_encoder, holds_numbers
from priorscope.tables.scaling import wild_cell_notes, wild_cells


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """Inputs in `frame`, with their `encoder` and the `values` of their `target`.

    `cases` numbers each row's case, and `shares` say how much of it the row stands for.
    """

    frame: pd.DataFrame
    encoder: Encoder
    values: Any
    target: Target
    cases: Integers
    shares: Floats
    units: pd.Series | None
    notes: tuple[str, ...]

    @property
    def num_cases(self) -> int:
        return int(self.cases.max()) + 1


def training_sample(X: Any, y: Any, task: str | None, unit: Any) -> Sample:
    """Check a user's inputs and target, and find the cases among their rows."""
    frame, units = split_units(input_table(X), unit)
    require_size(*frame.shape)
    cells = target_column(y, frame)
    task = infer_task(cells, task)[0]
    values = describe_target(cells, task).values(cells).astype(float)
    encoder, encoding = fit_encoder(frame)
    cases = find_cases(frame, values, units, encoder)
    kept, of_row, shares = cases.kept, cases.of_kept, cases.shares
    if unit is None:
        require_no_units(frame.iloc[kept])

    frame, notes = _without_wild_inputs(frame.iloc[kept])
    if task == "regression":
        targets = values[kept, None]
        wild = wild_cells(targets)
        treatment = "It would swamp them, so that row was left out."
        notes += wild_cell_notes(targets, wild, frame.index, [str(cells.name)], treatment)
        tame = ~wild[:, 0]
        frame, kept, of_row, shares = frame[tame], kept[tame], of_row[tame], shares[tame]
    if notes or len(kept) < len(cells):
        encoder, encoding = fit_encoder(frame)
    target = describe_target(cells.iloc[kept], task)
    return Sample(
        frame=frame,
        encoder=encoder,
        values=target.values(cells.iloc[kept]),
        target=target,
        cases=pd.factorize(of_row)[0],
        shares=shares / np.bincount(of_row, shares)[of_row],
        units=None if units is None else units.iloc[kept],
        notes=(*cases.notes, *notes, *encoding),
    )


def _without_wild_inputs(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    columns = enumerate(frame.dtypes.items())
    variables = tuple(
        Variable(name=str(name), columns=(at,))
        for at, (name, dtype) in columns
        if holds_numbers(dtype)
    )
    numeric = Encoder(names=tuple(map(str, frame)), variables=variables)
    values = numeric.values(frame)
    wild = wild_cells(values)
    blanked = np.zeros(frame.shape, dtype=bool)
    blanked[:, [variable.columns[0] for variable in numeric.variables]] = wild
    treatment = "It would swamp them, so it counts as missing."
    notes = wild_cell_notes(values, wild, frame.index, numeric.variable_names, treatment)
    return frame.mask(blanked) if notes else frame, notes
