"""Which other objects have this property?"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import InputError, require_count
from priorscope.induction.gaussian import accuracy_notes, given_signs, given_values
from priorscope.induction.lineup import fit_models, gathered_notes, recipes
from priorscope.induction.model import Model
from priorscope.induction.result import Induction
from priorscope.names import listing, locate, split_lists
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.seeds import task_rng

_USUAL_DEVIATIONS = 4


def induce(
    source: Any,
    *,
    has: Iterable[str] = (),
    lacks: Iterable[str] = (),
    values: Mapping[str, float] | None = None,
    model: Any = None,
    noise: float = 0.0,
    effort: str = "default",
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Induction:
    """Predict a new property for every object from a few (Kemp and Tenenbaum, 2009).

    The property is a draw from N(0, covariance), and an object has it where the draw is positive.

    Parameters
    ----------
    source : Structure, Discovery, covariance or table
        A table has `model` fitted to it. A symmetric array or DataFrame is taken as a covariance
        unless `model` is given. A forms result gives the structure that the data support, and is
        refused if they support none, unless `model` names a form.
    has, lacks : iterable of str
        Objects that have the property, and that lack it.
    values : mapping, optional
        Measured values by object, as z scores: zero divides having from lacking.
    model : optional
        "shrunk-correlation" (the default for a table), "correlation", "raw", "best", a form, a
        prior or a learner. Write "prior:tree" for the prior that shares a form's name. For
        several, give a list, or a mapping from labels to them.
    noise : float
        The share of each object's variance to add as independent noise.
    effort : str
        How hard to search for a form.
    seed, jobs, progress
        As in `discover`.

    Returns
    -------
    Induction
        The first model's predictions. Its `models` has them all.

    Examples
    --------
    >>> import priorscope as ps
    >>> found = ps.induce(ps.example_objects(), has=["dog", "cow"])
    >>> found.probabilities["Horse"] > found.probabilities["Salmon"]
    True
    """
    seed = require_count("seed", seed, 0)
    plans = recipes(
        source, model, noise=noise, effort=effort, seed=seed, jobs=jobs, progress=progress
    )
    objects = plans[0].objects
    measurements = _measurements(values)
    yes, no, measured = locate_observed(objects, has, lacks, list(measurements))
    numbers = dict(zip(measured, measurements.values(), strict=True))

    models = {
        label: replace(_predict(fitted, objects, yes, no, numbers, seed), label=label)
        for label, fitted in fit_models(plans).items()
    }
    first, *others = models.values()
    return replace(
        first,
        others={own.label: own for own in others},
        settings={"model": first.model, "models": list(models), "noise": noise, "effort": effort},
        notes=tuple(gathered_notes({label: own.notes for label, own in models.items()})),
    )


def _predict(
    fitted: Model,
    objects: tuple[str, ...],
    yes: list[int],
    no: list[int],
    values: dict[int, float],
    seed: int,
) -> Induction:
    measured, numbers = np.array(list(values), dtype=int), np.array(list(values.values()))
    _require_standard_scale(numbers, fitted.covariance.diagonal()[measured])
    mean, covariance = given_values(fitted.covariance, measured, numbers)
    each = [[index] for index in range(len(objects))]
    found = given_signs(covariance, objects, yes, no, each, task_rng(seed, "induce"), mean)
    only_values = not yes and not no
    return Induction(
        model=fitted.name,
        description=fitted.description,
        structure=fitted.structure,
        objects=objects,
        has=tuple(objects[index] for index in yes),
        lacks=tuple(objects[index] for index in no),
        values={objects[index]: value for index, value in values.items()},
        probability=found.probabilities,
        standard_error=found.errors,
        mean=mean if only_values else None,
        sd=np.sqrt(covariance.diagonal()) if only_values else None,
        seed=seed,
        notes=(*fitted.notes, *accuracy_notes(found.errors)),
    )


def _names(typed: Any) -> list[str]:
    if typed is None:
        return []
    several = isinstance(typed, Iterable) and not isinstance(typed, str)
    return list(map(str, typed)) if several else [str(typed)]


def _measurements(values: Any) -> dict[str, float]:
    if values is None:
        return {}
    if not isinstance(values, Mapping | pd.Series):
        raise InputError("Give values by name, as in values={'horse': 1.5}.")
    numbers = pd.to_numeric(pd.Series(dict(values), dtype=object), errors="coerce").astype(float)
    bad = numbers.index[~np.isfinite(numbers)]
    if len(bad):
        raise InputError(f"A value must be a finite number, and is not for {listing(bad)}.")
    return {str(name): number for name, number in numbers.items()}


def locate_observed(
    objects: tuple[str, ...], has: Any, lacks: Any, measured: list[str]
) -> tuple[list[int], list[int], list[int]]:
    """Look all the names up at once, so that one error lists every unknown one."""
    has, lacks = (split_lists(_names(typed), objects) for typed in (has, lacks))
    if not (has or lacks or measured):
        raise InputError(
            "Name at least one object that has the property, lacks it, or has a value."
        )
    places = iter(locate([*has, *lacks, *measured], objects))
    yes, no = (list(dict.fromkeys(next(places) for _ in names)) for names in (has, lacks))
    valued = list(places)
    twice = [objects[i] for i, uses in Counter(yes + no + valued).items() if uses > 1]
    if twice:
        raise InputError(
            f"An object either has the property, lacks it, or has one value. "
            f"More than one was given for {listing(twice)}."
        )
    return yes, no, valued


def _require_standard_scale(values: Floats, variances: Floats) -> None:
    """Values in their own units would be pulled toward 0, with intervals far too narrow."""
    expected = np.maximum(variances, 1)
    if (values**2).sum() > _USUAL_DEVIATIONS**2 * expected.sum():
        raise InputError(
            "The model expects values near 0, with a standard deviation of about "
            f"{np.sqrt(expected.mean()):.2g}, and these reach {np.abs(values).max():g}. Centre and "
            "scale them: subtract the property's usual value, and divide by its usual spread."
        )
