"""What a small change to a fitted graph would gain, at a cost that ignores the graph's size.

Only the lengths beside the change are fitted, and only their part of Laplace's volume is counted.
A change is a run of integers: how many edges it cuts, then the ends of those, then the ends of the
edges that it joins. Nodes past the graph's last are new, and a node left with no edge is gone.
"""

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.graphs.newton import LENGTH_FLOOR
from priorscope.graphs.patch import cut_out, fit_patch
from priorscope.graphs.posterior import (
    across,
)
from priorscope.graphs.surroundings import Surroundings
from priorscope.numerics.jit import kernel

WIDEST_NODE = 6


@kernel
def screen(
    around: Surroundings, changes: Integers, stops: Integers, log_priors: Floats, wide: bool
) -> tuple[Floats, Floats]:
    """Each change's gain in log score, and the log weights after it: old edges', then new ones'.

    Change i is `changes[stops[i]:stops[i + 1]]`. `log_priors` is indexed by the number of nodes.
    New edges are fitted, and if `wide` is set so are the old edges that meet them.
    """
    most_new = 0
    for index in range(len(stops) - 1):
        most_new = max(most_new, (stops[index + 1] - stops[index]) // 2)
    old = len(around.edges)
    gains, points = np.empty(len(stops) - 1), np.empty((len(stops) - 1, old + most_new))
    best = -np.inf
    for index in range(len(gains)):
        change = changes[stops[index] : stops[index + 1]]
        released, pairs = _edges_to_fit(around, change, wide)
        patch, offset, num_nodes = cut_out(around, released, pairs)
        offset += log_priors[num_nodes] - log_priors[len(around.degree)]
        start = _first_guess(around, released, pairs)
        # A move this far behind the best so far, or behind staying put, is not worth refining.
        point, gain = fit_patch(around, patch, start, min(best, 0.0) - offset - 10)
        gains[index] = -np.inf if np.isnan(gain + offset) else gain + offset
        best = max(best, gains[index])

        kept = len(released) - change[0]
        for edge in range(old):
            points[index, edge] = around.point[edge]
        for i in range(len(point)):
            points[index, released[change[0] + i] if i < kept else old + i - kept] = point[i]
    return gains, points


@kernel
def _edges_to_fit(around: Surroundings, change: Integers, wide: bool) -> tuple[Integers, Integers]:
    """The old edges that are cut or refitted, and the ends of those refitted or new."""
    size, cuts, listed = len(around.degree), change[0], len(change) // 2
    released = np.zeros(len(around.edges), np.int64)
    taken = np.zeros(len(around.edges), np.bool_)
    for i in range(cuts):
        released[i] = around.edge_between[change[1 + 2 * i], change[2 + 2 * i]]
        taken[released[i]] = True
    count = cuts
    for i in range(1, len(change) if wide else 1):
        if change[i] < size and around.degree[change[i]] <= WIDEST_NODE:
            for other in range(size):
                edge = around.edge_between[change[i], other]
                if edge >= 0 and not taken[edge]:
                    released[count], taken[edge] = edge, True
                    count += 1
    pairs = np.zeros((count - 2 * cuts + listed, 2), np.int64)
    for side in range(2):
        for i in range(cuts, count):
            pairs[i - cuts, side] = around.edges[released[i], side]
        for i in range(cuts, listed):
            pairs[count - 2 * cuts + i, side] = change[1 + 2 * i + side]
    return released[:count], pairs


@kernel
def _first_guess(around: Surroundings, released: Integers, pairs: Integers) -> Floats:
    size = len(around.degree)
    typical = 0.0 if len(released) else -np.log(around.mean_length)
    for edge in released:
        typical += around.point[edge] / len(released)
    point = np.empty(len(pairs))
    for i in range(len(pairs)):
        a, b = pairs[i, 0], pairs[i, 1]
        if b >= size:
            # Object i's edge is edge i.
            point[i] = (around.point[a] if a < around.num_objects else typical) + 0.5
        elif around.edge_between[a, b] >= 0:
            point[i] = around.point[around.edge_between[a, b]]
        else:
            gap = across(around.means, a, b) / around.num_features + across(around.given, a, b)
            point[i] = -np.log(max(gap, LENGTH_FLOOR))
    return point
