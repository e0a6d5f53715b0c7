"""How often the answer, and each part of it, survives resampling the data."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from priorscope.arrays import Flags, Floats
from priorscope.forms.data import Prepared
from priorscope.forms.parts import Part, arrangement_of, kept_by, parts_of
from priorscope.forms.regions import aligned, regions_from
from priorscope.forms.verdict.candidates import CANDIDATES, candidates_for
from priorscope.forms.verdict.findings import Findings
from priorscope.forms.verdict.fitting import Dissimilarities, Fit
from priorscope.forms.verdict.judge import compare
from priorscope.forms.verdict.units import Units, units_of
from priorscope.results import freeze_arrays
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng

T = TypeVar("T")

_AXES_ON_A_MAP = 3


@dataclass(frozen=True, kw_only=True)
class GroupSupport:
    """The share of resamples that keep some objects of the answer together.

    Attributes
    ----------
    kind : {"branch", "neighbours", "cluster"}
        They are the smaller side of a tree's branch, the objects of two linked nodes, or of one.
    link : tuple of int or None
        The two nodes of the answer's structure that the branch or link joins.
    """

    objects: tuple[str, ...]
    support: float
    kind: str
    link: tuple[int, ...] | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Bootstrap:
    """What resampling says of the answer.

    Attributes
    ----------
    unit : str
        What was resampled, such as "features" or "raters".
    forms : dict
        The share of resamples that give each answer.
    groups : tuple of GroupSupport
        If the answer is a form, its parts, with the best supported first.
    regions : ndarray or None
        If it is a plane or a space, a matrix for each object over the first two or three axes.
        With S its part for any two of them, the 95% region is the ellipse xᵀS⁻¹x ≤ 1 around the
        object's coordinates.
    """

    resamples: int
    unit: str
    forms: dict[str, float]
    groups: tuple[GroupSupport, ...]
    regions: Floats | None

    def __post_init__(self) -> None:
        freeze_arrays(self)


def resample(
    data: Prepared, forms: list[str], findings: Findings, resamples: int, seed: int, runner: Runner
) -> Bootstrap:
    """Judge each resample afresh, and fit the answer's own model to it."""
    unit, _ = _resampled(data)
    answers = _each(f"Resampling the {unit}", _answer, (data, forms), resamples, seed, runner)
    wins = Counter(answers)
    return Bootstrap(
        resamples=resamples,
        unit=unit,
        forms={name: wins[name] / resamples for name in [*forms, *sorted(wins)]},
        groups=group_support(data, findings, resamples, seed, runner),
        regions=map_regions(data, findings, resamples, seed, runner),
    )


def group_support(
    data: Prepared, findings: Findings, resamples: int, seed: int, runner: Runner
) -> tuple[GroupSupport, ...]:
    if findings.structure is None:
        return ()
    parts = parts_of(findings.structure, data.firsts)
    arguments = (data, _candidate(findings), parts)
    kept = _each("Fitting the answer again", _kept, arguments, resamples, seed, runner)
    groups = (
        GroupSupport(
            objects=tuple(
                name for name, row in zip(data.objects, data.rows, strict=True) if row in part.rows
            ),
            support=share,
            kind=part.kind,
            link=part.link,
        )
        for part, share in zip(parts, np.mean(kept, axis=0).tolist(), strict=True)
    )
    return tuple(sorted(groups, key=lambda group: -group.support))


def map_regions(
    data: Prepared, findings: Findings, resamples: int, seed: int, runner: Runner
) -> Floats | None:
    if findings.structure or findings.coordinates is None:
        return None
    arguments = (data, _candidate(findings), findings.coordinates)
    shifts = _each("Fitting the answer again", _shifts, arguments, resamples, seed, runner)
    return regions_from(np.array(shifts), _resampled(data)[1])


def _resampled(data: Prepared) -> tuple[str, int]:
    """What is resampled, and how many there are. A few raters are, though pairs are held out."""
    units = units_of(data)
    if units.independent:
        return f"{units.name}s", len(units.origins)
    return "raters", len(data.ratings)


def _candidate(findings: Findings) -> str:
    """The one that was chosen, which the comparison calls by its answer's name."""
    assert findings.comparison is not None
    chosen = (findings.answer, findings.comparison.rows[0].complexity)
    return next(name for name, own in CANDIDATES.items() if (own.answer, own.complexity) == chosen)


def _each(
    stage: str, task: Callable[..., T], arguments: tuple, resamples: int, seed: int, runner: Runner
) -> list[T]:
    tasks: dict[Key, tuple] = {
        (index,): (*arguments, task_rng(seed, "resample", index)) for index in range(resamples)
    }
    return list(runner.map(stage, task, tasks).values())


def _answer(data: Prepared, forms: list[str], rng: np.random.Generator) -> str:
    units, seed = units_of(data, resample=rng), int(rng.integers(2**31))
    comparison = compare(units, candidates_for(forms, units.size), seed, Runner(jobs=1))
    return CANDIDATES[comparison.answer].answer


def _kept(data: Prepared, candidate: str, parts: list[Part], rng: np.random.Generator) -> Flags:
    fit = _fit(units_of(data, resample=rng), candidate, rng)
    return kept_by(arrangement_of(CANDIDATES[candidate].answer, fit, data.firsts), parts)


def _shifts(
    data: Prepared, candidate: str, coordinates: Floats, rng: np.random.Generator
) -> Floats:
    fit = _fit(units_of(data, resample=rng), candidate, rng)
    return (aligned(fit.positions, coordinates) - coordinates)[:, :_AXES_ON_A_MAP]


def _fit(units: Units, candidate: str, rng: np.random.Generator) -> Fit:
    observed = units.dissimilarities(units.every)
    return CANDIDATES[candidate].fit(Dissimilarities(observed, rng, units.unrelated))
