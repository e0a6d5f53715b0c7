"""Sampling a Gaussian inside a polytope of any shape, by multilevel splitting (Au and Beck 2001).

The walls start far out and close in. At each level the worse half of a population is replaced by
copies of the better half, and all are then moved by slice sampling along lines.
"""

import numpy as np
from scipy.optimize import linprog

from priorscope.arrays import Floats

_POPULATION = 512
_SWEEPS_PER_LEVEL = 3
_FINAL_SWEEPS = 64
_FARTHEST, _NARROWEST = 100, 1e-5  # In standard deviations.


class Splitting:
    """Draws of x = `root` z given x > `lower`, for standard normal z. `root` is (d, rank)."""

    def __init__(self, root: Floats, lower: Floats) -> None:
        self._root, self._lower = root, lower[:, None]
        levels = min(len(root), 3 * root.shape[1])  # A guess, needed only for the cost.
        sweeps = _SWEEPS_PER_LEVEL * levels + _FINAL_SWEEPS
        self.cost = _POPULATION * sweeps * root.shape[1] * (1 + len(root) / 30)

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Draws, (d, count), from one population. Each log weight is its estimate of log p."""
        points = rng.standard_normal((self._root.shape[1], _POPULATION))
        log_probability, relief = 0.0, np.inf
        while relief > 0:
            shortfall = (self._lower - self._root @ points).max(axis=0)
            relief = max(np.sort(shortfall)[_POPULATION // 2], 0)
            inside = rng.permutation(np.flatnonzero(shortfall < relief))
            log_probability += np.log(len(inside) / _POPULATION)
            points = points[:, np.resize(inside, _POPULATION)]
            for _ in range(_SWEEPS_PER_LEVEL):
                points = self._sweep(points, relief, rng)
        kept = []
        for _ in range(_FINAL_SWEEPS):
            points = self._sweep(points, 0, rng)
            kept.append(self._root @ points)
        return np.hstack(kept), np.full(_POPULATION * _FINAL_SWEEPS, log_probability)

    def _sweep(self, points: Floats, relief: float, rng: np.random.Generator) -> Floats:
        """Move every point along each of a set of directions shaped to the polytope."""
        slack = self._root @ points - self._lower + relief
        walls = self._root / slack.mean(axis=1, keepdims=True)
        curvatures, axes = np.linalg.eigh(np.eye(len(points)) + walls.T @ walls)
        rotation = np.linalg.qr(rng.standard_normal(axes.shape))[0]
        for direction in ((axes / np.sqrt(curvatures)) @ rotation).T:
            direction = direction / np.linalg.norm(direction)
            approach = (self._root @ direction)[:, None]
            rates = approach / np.maximum(slack, 1e-300)
            position = direction @ points
            reach = np.sqrt(position**2 + 2 * rng.standard_exponential(_POPULATION))
            back = np.minimum(reach + position, 1 / np.maximum(rates.max(axis=0), 1e-300))
            ahead = np.minimum(reach - position, 1 / np.maximum(-rates.min(axis=0), 1e-300))
            step = (back + ahead) * rng.random(_POPULATION) - back
            points = points + direction[:, None] * step
            slack += approach * step
        return points


def has_interior(root: Floats, lower: Floats) -> bool:
    """Whether some z has `root` z > `lower`: a linear program finds the widest margin."""
    size, rank = root.shape
    widest = linprog(
        c=[0] * rank + [-1],
        A_ub=np.column_stack([-root, np.ones(size)]),
        b_ub=-lower,
        bounds=[(-_FARTHEST, _FARTHEST)] * rank + [(None, 1)],
    )
    return bool(widest.success and -widest.fun > _NARROWEST)
