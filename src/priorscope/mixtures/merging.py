"""From components to clusters: a skewed, flat or curved group takes several components."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Flags, Integers
from priorscope.mixtures.coordinates import Coordinates
from priorscope.mixtures.linkage import Link, Tree
from priorscope.mixtures.seating import UNSEATED, renumbered
from priorscope.mixtures.strays import label_rows
from priorscope.mixtures.valleys import CLEAR_VALLEY, two_normal_gain

# Standard errors for each factor of e in the number of links that show no clear valley.
_CHAIN_ALLOWANCE = 0.8
_FEWEST_TO_SHOW_SHAPE = 15


class Clusters(NamedTuple):
    """`labels` (N,) number `size` clusters from 0, largest first. Stray rows have `size`.

    The pairs of clusters that are `touching` have no clear valley between them.
    """

    labels: Integers
    size: int
    touching: tuple[tuple[int, ...], ...]


def choose_cuts(tree: Tree, drawn: Sequence[Tree] = ()) -> list[Link]:
    """The links that part clusters: those whose ends a clear valley parts in most trees.

    `drawn` holds the trees of other likely partitions of the same rows. A piece that is then left
    with just two sizeable humps is cut too, if two normals fit them better than one mode does.
    A longer chain is no such evidence: it is how normals follow any other shape.
    """
    humps = tree.humps
    if not humps:
        return []
    votes = np.mean([_parted(tree, humps, voter) for voter in (tree, *drawn)], axis=0)
    cuts = [link for link, share in zip(humps, votes, strict=True) if share > 0.5]
    piece = pieces(tree, cuts)
    faint = [link for link in humps if link not in cuts and _shows_shape(link)]
    homes = [piece[link.one[0]] for link in faint]
    lone = [link for link, home in zip(faint, homes, strict=True) if homes.count(home) == 1]
    return cuts + [link for link in lone if two_normal_gain(link.line.low, link.line.high) > 0]


def cut_into_clusters(coordinates: Coordinates, tree: Tree, cuts: list[Link]) -> Clusters:
    """The pieces that are left of the tree, with stray rows set aside."""
    piece = pieces(tree, cuts)
    size = len(cuts) + 1
    clusters = [[tree.parts[j] for j in np.flatnonzero(piece == k)] for k in range(size)]
    by_piece = label_rows(coordinates, clusters)
    labels = renumbered(by_piece)
    label_of = [int(labels[np.argmax(by_piece == k)]) for k in piece]
    ends = [(label_of[link.one[0]], label_of[link.other[0]]) for link in cuts if not link.clear]
    touching = sorted(tuple(sorted(pair)) for pair in ends)
    return Clusters(np.where(labels == UNSEATED, size, labels), size, tuple(touching))


def _clear_cuts(tree: Tree) -> list[Link]:
    """A long chain has gaps by chance, so each valley after the clearest must be clearer there."""
    clear = [link for link in tree.humps if link.clear]
    chain = max(len(tree.humps) - len(clear), 1)
    least = CLEAR_VALLEY + _CHAIN_ALLOWANCE * math.log(chain)
    return clear[:1] + [link for link in clear[1:] if link.clarity > least]


def _parted(tree: Tree, links: list[Link], voter: Tree) -> Flags:
    """For some links of `tree`, whether the clear cuts of `voter` part the bulk of their ends."""
    piece_of_row = np.full(tree.num_rows, UNSEATED)
    for part, piece in zip(voter.parts, pieces(voter, _clear_cuts(voter)), strict=True):
        piece_of_row[part] = piece
    seen = [piece_of_row[part] for part in tree.parts]
    homes = [np.bincount(own[own != UNSEATED], minlength=1).argmax() for own in seen]
    return np.array([homes[link.one[0]] != homes[link.other[0]] for link in links])


def _shows_shape(link: Link) -> bool:
    return min(len(link.line.low), len(link.line.high)) >= _FEWEST_TO_SHOW_SHAPE


def pieces(tree: Tree, cuts: list[Link]) -> Integers:
    """For each part, the piece of the tree that it is in once these links are cut."""
    piece = np.arange(len(tree.parts))
    for link in set(tree.links) - set(cuts):
        piece[piece == piece[link.one[0]]] = piece[link.other[0]]
    return np.unique(piece, return_inverse=True)[1]
