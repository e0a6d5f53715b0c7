"""Checking a user's data and settings, and turning them into a problem to fit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import zscore

from priorscope.arrays import Flags, Integers
from priorscope.errors import InputError, choose, require_count, require_positive
from priorscope.evidence.cases import dominant_cells
from priorscope.evidence.committee import Committee, Target
from priorscope.evidence.features import Encoder, describe_columns, fit_encoder
from priorscope.evidence.laplace import Laplace
from priorscope.evidence.likelihoods import Bernoulli, Categorical, Gaussian, Likelihood
from priorscope.evidence.members import Member
from priorscope.evidence.network import UNITS, Network
from priorscope.evidence.problem import Problem
from priorscope.evidence.wide_limit import fit_wide_limit
from priorscope.names import locate
from priorscope.tasks.batches import one_thread

MAX_ROWS = 100_000
MAX_INPUTS = 2_000
MAX_LAYERS = 5
MAX_WEIGHTS = 20_000
MAX_WORK = 5e10  # multiplications in one Hessian

_USUAL_UNITS = 30
_USUAL_WEIGHTS = 600
_FEWEST_UNITS = 8
_FIRST_BETA = 30.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Prepared:
    problem: Problem
    frame: pd.DataFrame
    encoder: Encoder
    groups: dict[str, tuple[str, ...]]
    values: Any  # the targets of the rows that are fitted
    notes: list[str]


def prepare(
    frame: pd.DataFrame,
    cells: pd.Series,
    target: Target,
    settings: Mapping[str, Any],
    *,
    unskew: bool = True,
) -> Prepared:
    """`settings` are an estimator's parameters. Sizes are checked before anything is built."""
    require_size(len(frame), frame.shape[1])
    columns, notes = describe_columns(frame)
    require_size(len(frame), sum(column.width for column in columns))
    notes += dominant_cells(frame, cells, target)
    hidden = hidden_sizes(settings["hidden"])
    encoder, constant = fit_encoder(
        columns, frame, unskew=unskew and hidden != (), spare_ties=bool(target.classes)
    )
    inputs, values = encoder.encode(frame), target.values(cells)
    if hidden != () and not target.classes and (copies := _copies(inputs, values)).any():
        inputs, values = inputs[~copies], values[~copies]
        notes.append(
            f"{copies.sum():,} rows are exact copies of others, and count once: as repeated "
            "measurements, they would say that there is no noise."
        )

    likelihood = _likelihood(target, values, settings.get("beta"))
    network = build_network(
        hidden, settings["activation"], inputs.shape[1], likelihood.targets.shape
    )
    groups = _named_groups(settings["groups"] or {}, encoder.names)
    alpha = settings["alpha"]
    # The wide limit takes a class's indicator for a number, which is enough to guide a start.
    guide = zscore(likelihood.targets) if target.classes else likelihood.targets
    with one_thread():
        wide_limit = fit_wide_limit(inputs, guide) if network.hidden and alpha is None else None
    problem = Problem(
        inputs=inputs,
        likelihood=likelihood,
        network=network,
        groups=_input_groups(encoder, groups, settings["relevance"]),
        alpha=None if alpha is None else require_positive("alpha", alpha),
        prune=bool(settings["prune"] and network.hidden and alpha is None),
        log_units=-len(inputs) * float(np.log(target.scale)),
        wide_limit=wide_limit,
    )
    return Prepared(
        problem=problem,
        frame=frame,
        encoder=encoder,
        groups=groups,
        values=values,
        notes=notes + constant,
    )


def training_mode(
    committee: Committee, member: Member, frame: pd.DataFrame, cells: pd.Series, rows: int
) -> Laplace:
    """A fitted member's posterior, given again the data of which it was fitted to `rows` rows."""
    target = committee.target
    inputs, values = committee.encoder.encode(frame), target.values(cells)
    if len(inputs) > rows:
        kept = ~_copies(inputs, values)
        inputs, values = inputs[kept], values[kept]
    mode = member.mode(inputs, _likelihood(target, values, None))
    log_likelihood = mode.log_likelihood - rows * np.log(target.scale)
    if len(inputs) != rows or not np.isclose(log_likelihood, member.log_likelihood):
        raise InputError("These are not the rows that the model was fitted to. Give those.")
    return mode


def require_size(rows: int, inputs: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{rows:,} rows are past the limit of {MAX_ROWS:,}. Fit a random sample.")
    if inputs > MAX_INPUTS:
        raise InputError(
            f"{inputs:,} inputs are past the limit of {MAX_INPUTS:,}, counting each category as "
            "one. Leave out some columns."
        )


def hidden_sizes(hidden: Any) -> tuple[int, ...] | None:
    """Units per layer, from 20, (20, 10) or "20,10". 0 and () mean no layer; "auto" gives None."""
    if isinstance(hidden, str):
        if hidden.strip().lower() == "auto":
            return None
        hidden = [int(part) if part.strip().isdecimal() else part for part in hidden.split(",")]
    sizes = list(hidden) if isinstance(hidden, Iterable) else [hidden]
    if len(sizes) > MAX_LAYERS:
        raise InputError(f"{len(sizes)} hidden layers are past the limit of {MAX_LAYERS}.")
    if sizes == [0]:
        return ()
    return tuple(require_count("The number of hidden units", size) for size in sizes)


def build_network(
    hidden: tuple[int, ...] | None, activation: str, inputs: int, shape: tuple[int, ...]
) -> Network:
    """A network for targets of this `shape`. Unless told, many inputs get fewer units."""
    choose("activation", activation, UNITS)
    rows, outputs = shape
    if hidden is None:
        affordable = _USUAL_WEIGHTS // (inputs + 1 + outputs)
        hidden = (min(max(affordable, _FEWEST_UNITS), _USUAL_UNITS),)
    network = Network((inputs, *hidden, outputs), activation.strip().lower())
    fewer, more = sorted([rows * outputs, network.num_weights])
    if network.num_weights > MAX_WEIGHTS or fewer**2 * more > MAX_WORK:
        raise InputError(
            f"A network of {network.num_weights:,} weights on {rows:,} rows is past the limit "
            f"({MAX_WEIGHTS:,} weights, and {MAX_WORK:.0e} multiplications for its Hessian). "
            "Use fewer hidden units, columns or rows."
        )
    return network


def _likelihood(target: Target, values: Any, beta: float | None) -> Likelihood:
    if len(target.classes) == 2:
        return Bernoulli(values[:, None].astype(float))
    if target.classes:
        return Categorical(np.eye(len(target.classes))[values])
    standardised = (values[:, None] - target.centre) / target.scale
    if beta is None:
        return Gaussian(standardised, _FIRST_BETA)
    return Gaussian(standardised, require_positive("beta", beta), fixed=True)


def _copies(inputs: np.ndarray, values: np.ndarray) -> Flags:
    """Repeated rows, unless repeated inputs often differ in their targets, as replicates do."""
    copies = pd.DataFrame(np.column_stack([inputs, values])).duplicated().to_numpy()
    replicates = pd.DataFrame(inputs).duplicated().sum() - copies.sum()
    return copies & (replicates < 0.1 * copies.sum())


def _named_groups(
    groups: Mapping[str, Sequence[str | int]], names: list[str]
) -> dict[str, tuple[str, ...]]:
    """Each group's columns, given by name or by position from 0."""
    if not isinstance(groups, Mapping):
        raise InputError(
            "groups must map each name to its columns: {'shape': ['width', 'height']}."
        )

    def find(column: str | int) -> str:
        if isinstance(column, str):
            return names[locate([column], names, "input column")[0]]
        return names[require_count("A column's position", column, 0, len(names) - 1)]

    found = {
        str(group): tuple(map(find, [inside] if isinstance(inside, str) else inside))
        for group, inside in groups.items()
    }
    listed = pd.Series([name for inside in found.values() for name in inside], dtype=object)
    if listed.duplicated().any():
        raise InputError(f"{listed[listed.duplicated()].iloc[0]!r} can be in only one group.")
    return found


def _input_groups(
    encoder: Encoder, groups: dict[str, tuple[str, ...]], per_column: bool
) -> Integers | None:
    """Columns outside the named groups have a precision each, or else share one."""
    if not groups and not per_column:
        return None
    owners = np.arange(len(encoder.names)) * bool(per_column)
    for number, inside in enumerate(groups.values(), start=len(owners)):
        owners[np.isin(encoder.names, inside)] = number
    return owners[encoder.sources]
