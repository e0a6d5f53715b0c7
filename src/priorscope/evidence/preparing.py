"""Checking a user's data and settings, and turning them into a problem to fit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import zscore

from priorscope.arrays import Integers
from priorscope.errors import InputError, Option, choose, require_count, require_positive
from priorscope.evidence.committee import Committee, Target
from priorscope.evidence.laplace import Laplace
from priorscope.evidence.likelihoods import Bernoulli, Categorical, Gaussian, Likelihood
from priorscope.evidence.limits import MAX_INPUTS, MAX_LAYERS, MAX_WEIGHTS, MAX_WORK
from priorscope.evidence.members import Member
from priorscope.evidence.network import UNITS, Network
from priorscope.evidence.problem import Problem
from priorscope.evidence.sample import Sample
from priorscope.evidence.wide_limit import fit_wide_limit
from priorscope.names import locate
from priorscope.tables.design import Design, fit_design
from priorscope.tasks.batches import one_thread

_USUAL_UNITS = 30
_USUAL_WEIGHTS = 600
_FEWEST_UNITS = 8
_FIRST_BETA = 30.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Prepared:
    problem: Problem
    sample: Sample
    design: Design
    groups: dict[str, tuple[str, ...]]
    notes: list[str]


def prepare(sample: Sample, settings: Mapping[str, Any], *, unskew: bool = True) -> Prepared:
    """`settings` are an estimator's parameters. Sizes are checked before anything is built."""
    target, hidden = sample.target, hidden_sizes(settings["hidden"])
    design, notes = fit_design(
        sample.frame,
        sample.encoder,
        most_inputs=MAX_INPUTS,
        unskew=unskew and hidden != (),
        spare_ties=bool(target.classes),
    )
    inputs = design.inputs(sample.frame)
    likelihood = _likelihood(target, sample, settings.get("beta"))
    network = build_network(
        hidden, settings["activation"], inputs.shape[1], likelihood.targets.shape
    )
    groups = _named_groups(settings["groups"] or {}, design.encoder.names)
    alpha, wide_limit = settings["alpha"], None
    # The wide limit takes every row for a case of its own.
    if network.hidden and alpha is None and likelihood.cases is None:
        # It also takes a class's indicator for a number, which is enough to guide a start.
        guide = zscore(likelihood.targets) if target.classes else likelihood.targets
        with one_thread():
            wide_limit = fit_wide_limit(inputs, guide)
    problem = Problem(
        inputs=inputs,
        likelihood=likelihood,
        network=network,
        groups=_input_groups(design, groups, settings["relevance"]),
        alpha=None if alpha is None else require_positive("alpha", alpha),
        prune=bool(settings["prune"] and network.hidden and alpha is None),
        log_units=-sample.num_cases * float(np.log(target.scale)),
        wide_limit=wide_limit,
    )
    return Prepared(
        problem=problem, sample=sample, design=design, groups=groups, notes=[*sample.notes, *notes]
    )


def training_mode(committee: Committee, member: Member, sample: Sample) -> Laplace:
    """A fitted member's posterior, given again the sample that it was fitted to."""
    target = committee.target
    if sample.target.classes == target.classes:
        mode = member.mode(committee.design.inputs(sample.frame), _likelihood(target, sample, None))
        log_likelihood = mode.log_likelihood - sample.num_cases * np.log(target.scale)
        if np.isclose(log_likelihood, member.log_likelihood):
            return mode
    raise InputError("These are not the rows that the model was fitted to. Give those.")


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
    choose(Option("activation"), activation, UNITS)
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


def _likelihood(target: Target, sample: Sample, beta: float | None) -> Likelihood:
    values, grouped = sample.values, sample.num_cases < len(sample.cases)
    weighting: dict[str, Any] = {"cases": sample.cases, "shares": sample.shares} if grouped else {}
    if len(target.classes) == 2:
        return Bernoulli(values[:, None].astype(float), **weighting)
    if target.classes:
        return Categorical(np.eye(len(target.classes))[values], **weighting)
    standardised = (values[:, None] - target.centre) / target.scale
    if beta is None:
        return Gaussian(standardised, _FIRST_BETA, **weighting)
    return Gaussian(standardised, require_positive("beta", beta), fixed=True, **weighting)


def _named_groups(
    groups: Mapping[str, Sequence[str | int]], names: Sequence[str]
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
    design: Design, groups: dict[str, tuple[str, ...]], per_column: bool
) -> Integers | None:
    """Variables outside the named groups have a precision each, or else share one."""
    if not groups and not per_column:
        return None
    owners = np.arange(len(design.terms)) * bool(per_column)
    for number, inside in enumerate(groups.values(), start=len(owners)):
        owners[design.encoder.variables_in(inside)] = number
    return owners[design.sources]
