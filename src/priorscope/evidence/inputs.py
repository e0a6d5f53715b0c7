"""A user's inputs and target, as a table and a column."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from priorscope.errors import InputError, Option, choose
from priorscope.evidence.committee import Target
from priorscope.names import counted, distinct
from priorscope.tables.encoder import numbers
from priorscope.tables.scaling import moments
from priorscope.tables.sheet import as_pandas

MAX_CLASSES = 50
TASKS = {"regression": "regression", "classification": "classification"}


@contextmanager
def as_input_errors() -> Iterator[None]:
    """Give scikit-learn's complaints about data the package's own type."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(str(error)) from error


def input_table(X: Any) -> pd.DataFrame:
    """A DataFrame keeps its names and its categories. An array's columns become x0, x1, ..."""
    if not isinstance(X := as_pandas(X), pd.DataFrame):
        with as_input_errors():
            return pd.DataFrame(check_array(X, ensure_all_finite=False)).add_prefix("x")
    if X.empty:
        raise InputError(f"The inputs are empty: {len(X)} rows and {X.shape[1]} columns.")
    return X.set_axis(distinct(list(map(str, X.columns))), axis=1).infer_objects()


def target_column(y: Any, frame: pd.DataFrame) -> pd.Series:
    """One value for each row of `frame`, with none missing."""
    y = as_pandas(y)
    name = y.columns[0] if isinstance(y, pd.DataFrame) else getattr(y, "name", None)
    with as_input_errors():
        values = y.to_numpy() if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
        check_consistent_length(frame, values)
    cells = pd.Series(values, frame.index, name="y" if name is None else str(name)).infer_objects()
    if cells.isna().any():
        row = cells.index[cells.isna()][0]
        raise InputError(f"Row {row} has no value for {cells.name!r} (NaN). Leave that row out.")
    if cells.dtype.kind == "f":
        numbers(cells, str(cells.name))
    return cells


def infer_task(cells: pd.Series, task: str | None) -> tuple[str, str]:
    """Regression or classification, with a sentence that says why."""
    if task is not None:
        task = choose(Option("task"), task, TASKS)
        return task, f"Took the task as {task}, as asked."
    count = cells.nunique()
    if not pd.api.types.is_numeric_dtype(cells):
        task, reason = "classification", f"holds {count} categories"
    elif count == 2:
        task, reason = "classification", "has two values"
    elif 2 < count <= min(10, len(cells) / 5) and _are_codes(cells):
        task, reason = "classification", f"holds only {count} whole numbers in a row"
    else:
        task, reason = "regression", f"holds {counted(count, 'different number')}"
    return task, f"Took the task as {task}, since {cells.name!r} {reason}."


def describe_target(cells: pd.Series, task: str) -> Target:
    """The classes, or else the centre and scale, of a target."""
    name = str(cells.name)
    if len(cells) < 2:
        raise InputError("There is only 1 sample, and fitting needs at least 2 rows.")
    if task == "regression":
        values = numbers(cells, name)
        # Sums that should be equal, as 0.1 + 0.2 and 0.3, differ in their last digit.
        if np.ptp(values) <= 4 * np.spacing(np.abs(values).max()):
            raise InputError(f"{name!r} is {values[0]:g} in every row: there is nothing to learn.")
        centre, scale = moments(values)
        return Target(name=name, centre=centre, scale=scale)
    classes = tuple(pd.Series(pd.factorize(cells.to_numpy(), sort=True)[1]).tolist())
    if len(classes) < 2:
        raise InputError(f"{name!r} has only one class, so there is nothing to tell apart.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"{name!r} has {len(classes):,} classes, past the limit of {MAX_CLASSES}. If it holds "
            "quantities, use ",
            Option("task", "regression"),
            " or EvidenceRegressor.",
        )
    return Target(name=name, classes=classes)


def _are_codes(cells: pd.Series) -> bool:
    values = np.unique(cells)
    return bool(values[0] % 1 == 0 and np.all(np.diff(values) == 1))
