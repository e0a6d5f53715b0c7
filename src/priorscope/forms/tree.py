"""An unrooted binary tree, with objects only at its leaves."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.forms.counting import fill_every_group
from priorscope.forms.form import Drawn, Form, one_each
from priorscope.forms.skeleton import Move, Pair, Skeleton
from priorscope.numerics.jit import kernel


class Tree(Form):
    name = "tree"

    def size(self, num_nodes: int) -> int:
        return num_nodes // 2 + 1

    def log_arrangements(self, size: int) -> float:
        return sum(map(math.log, range(1, 2 * size - 4, 2)))

    def grow(self, num_nodes: int, rng: np.random.Generator) -> list[Pair]:
        """Give a random leaf two children, again and again. The first node stays, as a root."""
        leaves, links = [0], []
        for child in range(1, num_nodes, 2):
            parent = leaves.pop(int(rng.random() * len(leaves)))
            leaves += [child, child + 1]
            links += [(parent, child), (parent, child + 1)]
        return links

    def node_counts(self, num_objects: int) -> range:
        return range(3, max(num_objects, 3) + 1, 2)

    def draw(self, num_objects: int, num_nodes: int, rng: np.random.Generator) -> Drawn:
        links = self.grow(num_nodes, rng)
        leaves = sorted(set(range(num_nodes)) - {parent for parent, _ in links})
        seats = [leaves[group] for group in fill_every_group(num_objects, len(leaves), rng)]
        return Drawn(num_nodes, links, seats)

    def draw_by_splits(self, num_objects: int, splits: int, rng: np.random.Generator) -> Drawn:
        return self.draw(num_objects, 2 * min(splits, num_objects - 1) + 1, rng)

    def arrange(self, gaps: Floats, rng: np.random.Generator) -> Iterator[Skeleton]:
        yield one_each(len(gaps), _join_neighbours(gaps.copy()).tolist())

    def vacate(self, move: Move, node: int) -> None:
        for fork in move.remove_node(node):
            if not move.before.members[fork]:
                move.link(*move.remove_node(fork))

    def openings(self, move: Move, near: Sequence[int]) -> Iterator[tuple[Move, int]]:
        for opened, fork in super().openings(move, near):
            yield opened, opened.add_node_beside(fork)
        if len(move.before.nodes) - len(move.spare) == 1:
            opened = move.copy()
            yield opened, opened.add_node_beside(*near)

    def rewirings(self, skeleton: Skeleton, node: int, near: Sequence[int]) -> Iterator[Move]:
        """Prune the subtree that `node` heads, and graft it on a link near `node`."""
        if skeleton.members[node]:
            return
        branch = {other: skeleton.step(node, other) for other in near if other != node}
        for fork in skeleton.neighbours[node]:
            if not skeleton.members[fork]:
                pruned = Move(skeleton)
                rest = [other for other in pruned.remove_node(fork) if other != node]
                pruned.link(*rest)
                outside = [other for other in branch if branch[other] == fork and other != fork]
                for link in pruned.links_at(rest + outside):
                    move = pruned.copy()
                    yield move.link(move.add_node_on(link), node)


@kernel
def _join_neighbours(gaps: Floats) -> Integers:
    """Saitou and Nei's (1987) neighbour joining. It overwrites `gaps`."""
    count = len(gaps)
    nodes, totals = np.arange(count), np.zeros(count)
    links = np.zeros((max(2 * count - 3, 0), 2), np.int64)
    for i in range(count):
        for j in range(count):
            totals[i] += gaps[i, j]
    for done in range(count - 2):
        left = count - done
        least, a, b = np.inf, 1, 0
        for i in range(left):
            for j in range(i):
                cost = (left - 2) * gaps[i, j] - totals[i] - totals[j]
                if cost < least:
                    least, a, b = cost, i, j
        apart = gaps[a, b]
        links[2 * done, 0], links[2 * done + 1, 0] = nodes[b], nodes[a]
        links[2 * done, 1] = links[2 * done + 1, 1] = nodes[b] = count + done
        # The fork takes one of the two rows, and the last row fills the other.
        totals[b] = (totals[a] + totals[b] - left * apart) / 2
        for k in range(left):
            if k != a and k != b:
                joined = (gaps[a, k] + gaps[b, k] - apart) / 2
                totals[k] += joined - gaps[a, k] - gaps[b, k]
                gaps[b, k] = gaps[k, b] = joined
        nodes[a], totals[a] = nodes[left - 1], totals[left - 1]
        for k in range(left - 1):
            gaps[a, k] = gaps[k, a] = gaps[left - 1, k] if k != a else 0.0
    if count > 1:
        links[-1, 0], links[-1, 1] = nodes[0], nodes[1]
    return links
