"""Confidence regions for a map, from the maps of resampled data."""

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.special import fdtri

from priorscope.arrays import Floats

LEVEL = 0.95


def aligned(points: Floats, target: Floats) -> Floats:
    """`points`, moved, turned, mirrored and resized to lie nearest to `target` (Procrustes)."""
    centre = target.mean(axis=0)
    points = points - points.mean(axis=0)
    turn, overlap = orthogonal_procrustes(points, target - centre)
    return centre + points @ turn * overlap / ((points**2).sum() or 1)


def regions_from(shifts: Floats, num_units: int) -> Floats:
    """Each object's ellipse, from how far each resample moved it, (resamples, N, axes).

    The spread is itself estimated, from few units and few resamples, so the radius is Hotelling's.
    """
    resamples, others = len(shifts), max(num_units - 1, 1)
    spread = np.einsum("rni,rnj->nij", shifts, shifts) / resamples * num_units / others
    freedom = max(1 / (1 / others + 1 / resamples), 3)
    return spread * 2 * freedom / (freedom - 1) * fdtri(2, freedom - 1, LEVEL)
