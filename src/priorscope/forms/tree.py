"""An unrooted binary tree, with objects only at its leaves."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from priorscope.arrays import Floats
from priorscope.forms.counting import fill_every_group
from priorscope.forms.form import Drawn, Form, one_each
from priorscope.forms.skeleton import Move, Pair, Skeleton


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
        yield one_each(len(gaps), _join_neighbours(gaps))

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
        branch: dict[int, int] = {}
        for other, step in skeleton.paths_to(node).items():
            branch[other] = other if step == node else branch[step]
        for fork in skeleton.neighbours[node]:
            if not skeleton.members[fork]:
                pruned = Move(skeleton)
                rest = [other for other in pruned.remove_node(fork) if other != node]
                pruned.link(*rest)
                outside = [other for other in near if branch[other] == fork and other != fork]
                for link in pruned.links_at(rest + outside):
                    move = pruned.copy()
                    yield move.link(move.add_node_on(link), node)


def _join_neighbours(gaps: Floats) -> list[Pair]:
    """Saitou and Nei's (1987) neighbour joining."""
    nodes, links, gaps = list(range(len(gaps))), [], gaps.copy()
    for fork in range(len(gaps), 2 * len(gaps) - 2):
        remoteness = gaps.sum(axis=0) / (len(gaps) - 2)
        cost = gaps - remoteness - remoteness[:, None]
        np.fill_diagonal(cost, np.inf)
        i, j = sorted(divmod(int(cost.argmin()), len(gaps)))
        links += [(nodes[i], fork), (nodes[j], fork)]
        gaps[i] = gaps[:, i] = (gaps[i] + gaps[j] - gaps[i, j]) / 2
        keep = np.arange(len(gaps)) != j
        gaps = gaps[keep][:, keep]
        nodes[i] = fork
        del nodes[j]
    return [*links, (nodes[0], nodes[1])] if len(nodes) == 2 else links
