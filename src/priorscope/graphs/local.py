"""What a small change to a fitted graph would gain, at a cost that ignores the graph's size.

Only the lengths beside the change are fitted, and only their part of Laplace's volume is counted.
A change is a run of integers: how many edges it cuts, then the ends of those, then the ends of the
edges that it joins. Nodes past the graph's last are new, and a node left with no edge is gone.
"""

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.graphs.fit_matrices import FitMatrices
from priorscope.graphs.newton import LENGTH_FLOOR
from priorscope.graphs.patch import cut_out, empty_patch, fit_patch
from priorscope.graphs.posterior import across
from priorscope.numerics.jit import kernel, lean_subroutine, subroutine

WIDEST_NODE = 6


@subroutine
def estimate_gains(
    matrices: FitMatrices,
    changes: Integers,
    spans: Integers,
    log_priors: Floats,
    wide: bool,
    least: float,
) -> tuple[Floats, Floats, float]:
    """Each change's gain in log score, the log weights after it, and the work done.

    Change i is `changes[spans[i, 0]:spans[i, 1]]`. `log_priors` is indexed by the number of nodes.
    New edges are fitted, and if `wide` is set so are the old edges that meet them. The log weights
    are the old edges', and then the new ones'. Gains well below `least` are left rough.
    """
    most_listed, old, size = 0, len(matrices.edges), len(matrices.degree)
    for index in range(len(spans)):
        most_listed = max(most_listed, (spans[index, 1] - spans[index, 0]) // 2)
    most_edges = most_listed + wide * min(2 * most_listed * WIDEST_NODE, old)
    patch = empty_patch(size, min(2 * most_edges, size + most_listed), most_edges)
    released, pairs = np.zeros(most_edges, np.int64), np.zeros((most_edges, 2), np.int64)
    gains, points = np.empty(len(spans)), np.empty((len(spans), old + most_listed))
    fitted, work = np.empty(most_edges), 0.0
    for index in range(len(spans)):
        change = changes[spans[index, 0] : spans[index, 1]]
        num_released, num_pairs = _edges_to_fit(matrices, change, wide, released, pairs)
        taken, ends, point = released[:num_released], pairs[:num_pairs], fitted[:num_pairs]
        count, latent, offset, num_nodes = cut_out(matrices, taken, ends, patch)
        offset += log_priors[num_nodes] - log_priors[size]
        _first_guess(matrices, taken, ends, point)
        cutoff, tolerance = least - offset, 0.05 if wide else 0.5
        gain = offset + fit_patch(matrices, patch, count, latent, point, tolerance, cutoff)
        gains[index] = -np.inf if np.isnan(gain) else gain
        work += 1000 + (40 + 2 * count) * count * count

        kept = num_released - change[0]
        for edge in range(old):
            points[index, edge] = matrices.point[edge]
        for i in range(num_pairs):
            points[index, released[change[0] + i] if i < kept else old + i - kept] = point[i]
    return gains, points, work


# For Python's callers. A kernel that called this one would compile it twice.
screen = kernel(estimate_gains)


@lean_subroutine
def _edges_to_fit(
    matrices: FitMatrices, change: Integers, wide: bool, released: Integers, pairs: Integers
) -> tuple[int, int]:
    """List the old edges that are cut or refitted, and the ends of those refitted or new."""
    size, cuts, listed = len(matrices.degree), change[0], len(change) // 2
    for i in range(cuts):
        released[i] = matrices.edge_between[change[1 + 2 * i], change[2 + 2 * i]]
    count = cuts
    for i in range(1, len(change) if wide else 1):
        if change[i] < size and matrices.degree[change[i]] <= WIDEST_NODE:
            for edge in matrices.edge_between[change[i]]:
                if edge >= 0 and position(released[:count], edge) < 0:
                    released[count] = edge
                    count += 1
    for side in range(2):
        for i in range(cuts, count):
            pairs[i - cuts, side] = matrices.edges[released[i], side]
        for i in range(cuts, listed):
            pairs[count - 2 * cuts + i, side] = change[1 + 2 * i + side]
    return count, count - 2 * cuts + listed


@lean_subroutine
def position(items: Integers, item: int) -> int:
    """Where `item` first is, or −1."""
    for index in range(len(items)):
        if items[index] == item:
            return index
    return -1


@lean_subroutine
def _first_guess(matrices: FitMatrices, released: Integers, pairs: Integers, point: Floats) -> None:
    size = len(matrices.degree)
    typical = 0.0 if len(released) else -np.log(matrices.mean_length)
    for edge in released:
        typical += matrices.point[edge] / len(released)
    for i in range(len(pairs)):
        a, b = pairs[i, 0], pairs[i, 1]
        if b >= size:
            # Object i's edge is edge i.
            point[i] = (matrices.point[a] if a < matrices.num_objects else typical) + 0.5
        elif matrices.edge_between[a, b] >= 0:
            point[i] = matrices.point[matrices.edge_between[a, b]]
        else:
            gap = across(matrices.means, a, b) / matrices.num_features + across(
                matrices.given, a, b
            )
            point[i] = -np.log(max(gap, LENGTH_FLOOR))
