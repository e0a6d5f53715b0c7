"""A spanning tree over a mixture's components, with the valley along each of its links.

A link joins two neighbours, and looks at their rows alone. So a curved group is a chain of links
with no valley, though a straight line through all of it would show one.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.mixtures.coordinates import Coordinates
from priorscope.mixtures.discriminant import Discriminant, fit_discriminant, least_variances
from priorscope.mixtures.strays import FRINGE_SHARE, MINOR_ROWS, moments
from priorscope.mixtures.valleys import CLEAR_VALLEY, Valley, fit_valley
from priorscope.numerics.spacing import evenly_spaced

_MOST_STRAYS_TOGETHER, _ROWS_PER_STRAY = 4, 25
_ABOUT_AS_SHORT = 1.3
# The draws of a long table differ little, and each takes longer.
_DRAWN_ROWS, _FEWEST_DRAWS, MOST_DRAWS = 20_000, 4, 20


@dataclass(frozen=True, eq=False)
class Link:
    """Two sets of parts, each with its largest first, and the line between their rows."""

    one: tuple[int, ...]
    other: tuple[int, ...]
    line: Discriminant

    @cached_property
    def valley(self) -> Valley:
        return fit_valley(self.line.low, self.line.high)

    @cached_property
    def clarity(self) -> float:
        return self.valley.clarity(np.concatenate([self.line.low, self.line.high]))

    @property
    def clear(self) -> bool:
        return self.clarity > CLEAR_VALLEY

    @property
    def fringe(self) -> bool:
        """Whether the `other` side is far the smaller, and not clearly apart."""
        return len(self.line.high) < FRINGE_SHARE * len(self.line.low) and not self.clear

    @property
    def one_hump(self) -> bool:
        return self.fringe or not self.valley.depths.any()


class Tree(NamedTuple):
    """`parts` holds the rows of each sizeable component. The clearest of the `links` is first."""

    parts: list[Integers]
    links: list[Link]
    num_rows: int

    @property
    def humps(self) -> list[Link]:
        """The links between two humps, which are the only ones that may be cut."""
        return [link for link in self.links if not link.one_hump]


def link_components(coordinates: Coordinates, components: Integers) -> Tree:
    """Of a partition of the rows."""
    sizes = np.bincount(components)
    few = min(_MOST_STRAYS_TOGETHER, max(1, len(components) // _ROWS_PER_STRAY))
    parts: list[Integers] = [np.flatnonzero(components == k) for k in np.flatnonzero(sizes > few)]
    if not parts:
        return Tree([np.arange(len(components))], [], len(components))
    links = _single_linkage(coordinates, parts)

    # In many columns, a group that is far wider than the rest can be left as single rows.
    scattered = np.flatnonzero(sizes[components] <= few)
    if len(scattered) >= MINOR_ROWS:
        lines = [fit_discriminant(coordinates, part, scattered) for part in parts]
        own = [Link((k,), (len(parts),), line) for k, line in enumerate(lines)]
        if all(link.clear for link in own):
            parts.append(scattered)
            links.append(min(own, key=lambda link: link.clarity))
    return Tree(parts, sorted(links, key=lambda link: -link.clarity), len(components))


def link_draws(coordinates: Coordinates, draws: Integers) -> list[Tree]:
    """The trees of some evenly spaced ones of (M, N) drawn partitions."""
    count = int(np.clip(_DRAWN_ROWS // draws.shape[1], _FEWEST_DRAWS, MOST_DRAWS))
    return [link_components(coordinates, draw) for draw in draws[evenly_spaced(len(draws), count)]]


def links_alongside(coordinates: Coordinates, tree: Tree, cut: Link, piece: Integers) -> list[Link]:
    """Other links between the two pieces that `cut` parts, each about as short as the shortest.

    Two curves face each other in many places. No part is in two of these links, or in `cut`.
    """
    ones, others = (np.flatnonzero(piece == piece[end[0]]).tolist() for end in (cut.one, cut.other))
    if len(ones) == len(cut.one) or len(others) == len(cut.other):
        return []
    sizes = np.array([len(part) for part in tree.parts])
    means, covariances = moments(coordinates.points, tree.parts)
    apart: dict[tuple[int, int], float] = {}
    for one in ones:
        both = np.append(one, others)
        found = _separations(sizes[both], means[both], covariances[both], coordinates.sources)
        apart |= {(one, other): each for other, each in zip(others, found, strict=True)}
    links, taken, longest = [], {*cut.one, *cut.other}, _ABOUT_AS_SHORT * min(apart.values())
    for one, other in sorted(apart, key=apart.__getitem__):
        if apart[one, other] <= longest and taken.isdisjoint((one, other)):
            taken |= {one, other}
            line = fit_discriminant(coordinates, tree.parts[one], tree.parts[other])
            links.append(Link((one,), (other,), line))
    return links


def _single_linkage(coordinates: Coordinates, parts: list[Integers]) -> list[Link]:
    """Link the nearest two that are not yet connected. If they are one hump, they go on as one."""
    count, points = len(parts), coordinates.points
    rows = list(parts)
    members: list[tuple[int, ...]] = [(k,) for k in range(count)]
    sizes = np.array([len(part) for part in parts])
    means, covariances = moments(points, parts)
    branch, distances = np.arange(count), np.full((count, count), np.inf)

    def measure(k: int, others: Integers) -> None:
        both = np.append(k, others)
        apart = _separations(sizes[both], means[both], covariances[both], coordinates.sources)
        distances[k, others] = distances[others, k] = apart

    for k in range(1, count):
        measure(k, np.arange(k))
    links: list[Link] = []
    while len(links) < count - 1:
        nearest = divmod(int(distances.argmin()), count)
        a, b = sorted(nearest, key=lambda k: -sizes[k])
        link = Link(members[a], members[b], fit_discriminant(coordinates, rows[a], rows[b]))
        # One group's fringe has too few rows to show the valley between that group and another.
        larger_kin = (branch == branch[b]) & (sizes > sizes[b]) & np.isfinite(distances[a])
        if link.fringe and larger_kin.any():
            distances[a, b] = distances[b, a] = np.inf
            continue
        links.append(link)
        branch[branch == branch[b]] = branch[a]
        distances[np.ix_(branch == branch[a], branch == branch[a])] = np.inf
        if link.one_hump:
            rows[a], members[a] = np.concatenate([rows[a], rows[b]]), members[a] + members[b]
            sizes[a] = len(rows[a])
            means[[a]], covariances[[a]] = moments(points, [rows[a]])
            distances[b] = distances[:, b] = np.inf
            measure(a, np.flatnonzero(np.isfinite(distances[a])))
    return links


def _separations(sizes: Integers, means: Floats, covariances: Floats, sources: Integers) -> Floats:
    """From the first group to each other, along their discriminant, in their summed deviations."""
    totals = (sizes[0] + sizes[1:])[:, None, None]
    within = (sizes[0] * covariances[0] + sizes[1:, None, None] * covariances[1:]) / totals
    ridge = (len(sources) / totals * within + least_variances(sources)) * np.eye(len(sources))
    offsets = (means[1:] - means[0])[:, :, None]
    weights = np.linalg.solve(within + ridge, offsets)
    first, others = (
        np.sqrt(np.abs((weights * ((own + ridge) @ weights)).sum(axis=(1, 2))))
        for own in (covariances[0], covariances[1:])
    )
    return (weights * offsets).sum(axis=(1, 2)) / (first + others + 1e-300)
