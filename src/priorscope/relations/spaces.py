"""Latent spaces (Hoff, Raftery and Handcock, 2002): a link's log odds fall with distance."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist

from priorscope.arrays import Floats, Integers
from priorscope.numerics.jit import kernel
from priorscope.relations.cells import Cells

MOST_DIMENSIONS = 3


class Space(NamedTuple):
    """`form` is the one that the space counts as, if there is one."""

    dimensions: int
    noun: str
    form: str | None = None
    circular: bool = False


SPACES = {
    "line": Space(1, "a line", "chain"),
    "circle": Space(2, "a circle", "ring", circular=True),
    "plane": Space(2, "a plane"),
    "space": Space(MOST_DIMENSIONS, "a space of three or more dimensions"),
}


def correspondence_axes(values: Floats) -> Floats:
    """The first axes of a correspondence analysis, with a little of every link added."""
    strengths = np.log1p(values)
    usual = np.nansum(strengths) / max(np.isfinite(strengths).sum(), 1)
    strengths = np.nan_to_num(strengths, nan=usual) + 0.1 * usual + 1e-9
    strengths += strengths.T
    roots = np.sqrt(strengths.sum(axis=1))
    last = len(values) - 1
    wanted = max(last - MOST_DIMENSIONS, 0), last
    axes = eigh(strengths / np.outer(roots, roots), subset_by_index=wanted)[1]
    return axes[:, -2::-1] / roots[:, None]


def first_coordinates(
    space: Space, axes: Floats, orders: list[np.ndarray], maps: list[Floats]
) -> list[Floats]:
    """Starts that are evenly spread along the axes, or that follow what earlier fits found."""
    if space.circular:
        turns = (_ranks(own) for own in (np.arctan2(axes[:, 1], axes[:, 0]), *orders))
        return [
            np.column_stack([np.cos(2 * np.pi * own), np.sin(2 * np.pi * own)]) for own in turns
        ]
    if space.dimensions == 1:
        return [
            _standardized(_ranks(own)[:, None])
            for own in (axes[:, 0], *orders, *(own[:, 0] for own in maps))
        ]
    return [_standardized(own[:, : space.dimensions]) for own in (_ranks(axes), *maps)]


def _standardized(coordinates: Floats) -> Floats:
    centred = coordinates - coordinates.mean(axis=0)
    return np.ascontiguousarray(centred / centred.std())


def principal_axes(coordinates: Floats) -> Floats:
    """Rotated so that the first axis is the longest."""
    centred = coordinates - coordinates.mean(axis=0)
    return coordinates @ np.linalg.svd(centred, full_matrices=False)[2].T


def places_along(space: Space, coordinates: Floats) -> Integers:
    """Each object's place along a line, or around a circle from its widest gap."""
    if not space.circular:
        return coordinates[:, 0].argsort().argsort()
    angles = np.arctan2(*coordinates.T)
    gaps = np.diff(np.sort(angles), prepend=angles.max() - 2 * np.pi)
    return (angles.argsort().argsort() - gaps.argmax()) % len(angles)


def closeness(coordinates: Floats, reach: float) -> Floats:
    """From 1 down to 0, as a wiring is, and one half at a distance of `reach`."""
    ratios = cdist(coordinates, coordinates) / reach
    return 1 / (1 + ratios * ratios * ratios)


def better_reach(reach: float, near: Floats, slope: float, cells: Cells, chances: Floats) -> float:
    """A Gauss–Newton step in the log of the reach, allowing for the level and the slope."""
    change = 3 * slope * near * (1 - near)
    design = np.array([change, near, np.ones_like(near)]).reshape(3, -1)
    weights = (cells.trials * chances * (1 - chances)).ravel()
    residuals = (cells.successes - cells.trials * chances).ravel()
    steps = np.linalg.solve(design * weights @ design.T + np.eye(3), design @ residuals)
    return reach * math.exp(min(max(steps[0], -0.3), 0.3))


def move(
    space: Space,
    coordinates: Floats,
    cells: Cells,
    offsets: Floats,
    slope: float,
    reach: float,
    temperatures: Floats,
    rng: np.random.Generator,
) -> Floats:
    """At each temperature, offer each object one Metropolis step, under a standard normal prior."""
    sweeps, size = len(temperatures), len(coordinates)
    # Steps of many lengths suit both sharp and vague positions.
    lengths = np.exp(rng.uniform(-2.3, 0.5, (sweeps, size, 1)))
    steps = lengths * rng.standard_normal((sweeps, *coordinates.shape))
    thresholds = temperatures[:, None] * np.log1p(-rng.random((sweeps, size)))
    data = cells.successes + cells.successes.T, cells.trials, np.exp(offsets), cells.symmetric
    moved = coordinates.copy()
    _move(moved, space.circular, *data, slope, reach, steps, thresholds)
    return moved


@kernel
def _move(
    coordinates: Floats,
    circular: bool,
    successes: Floats,
    trials: Floats,
    odds: Floats,
    symmetric: bool,
    slope: float,
    reach: float,
    steps: Floats,
    thresholds: Floats,
) -> None:
    """`terms` holds each pair's log likelihood. A first pass, with no step, fills it."""
    size, dimensions = coordinates.shape
    terms, offered, spot = np.zeros((size, size)), np.zeros(size), np.zeros(dimensions)
    for sweep in range(-1, len(steps)):
        for i in range(size):
            before = after = 0.0
            for axis in range(dimensions):
                spot[axis] = coordinates[i, axis] + (steps[sweep, i, axis] if sweep >= 0 else 0.0)
                before, after = before + coordinates[i, axis] ** 2, after + spot[axis] ** 2
            change = 0.0 if circular else (before - after) / 2
            for axis in range(dimensions * circular):
                spot[axis] /= math.sqrt(after)
            for j in range(size):
                squares = 0.0
                for axis in range(dimensions):
                    squares += (spot[axis] - coordinates[j, axis]) ** 2
                rise = slope / (1 + squares * math.sqrt(squares) / reach**3)
                factor = math.exp(rise)
                there = trials[i, j] * math.log(1 + odds[i, j] * factor)
                back = there if symmetric else trials[j, i] * math.log(1 + odds[j, i] * factor)
                offered[j] = successes[i, j] * rise - there - back
                change += offered[j] - terms[i, j]
            if sweep < 0 or change >= thresholds[sweep, i]:
                for axis in range(dimensions):
                    coordinates[i, axis] = spot[axis]
                for j in range(size):
                    terms[i, j] = terms[j, i] = offered[j]


def _ranks(values: Floats) -> Floats:
    return values.argsort(axis=0).argsort(axis=0) / len(values)
