"""Where searches start: clusters of objects that relate alike, and a first wiring of them."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import pdist

from priorscope.arrays import Floats, Integers
from priorscope.relations.annealing import Objects
from priorscope.relations.likelihood import Relation, unpacked
from priorscope.relations.moves import ROOT
from priorscope.relations.table import Rule
from priorscope.relations.wiring import line_of

_AXES = 16
_NEIGHBOURS = 8


def describe_objects(relation: Relation, rng: np.random.Generator) -> Objects:
    """Place each object by its row and column, and list those most like it or most linked to it."""
    centred = relation.centred
    variances, axes = np.linalg.eigh(centred @ centred.T + centred.T @ centred)
    # Weighting by the variance, and not its root, quietens the axes that are only noise.
    profiles = np.ascontiguousarray((axes * variances)[:, -_AXES:])
    squares = (profiles**2).sum(axis=1)
    likeness = 2 * profiles @ profiles.T - squares
    contact = centred + centred.T + 1e-6 * rng.random(centred.shape)
    lists = []
    for closeness in (likeness, contact):
        np.fill_diagonal(closeness, -np.inf)
        lists.append(np.argsort(-closeness)[:, : min(_NEIGHBOURS, len(relation) // 3)])
    return Objects(np.array([relation.packed, relation.packed.T]), profiles, np.hstack(lists))


def first_clusters(relation: Relation, profiles: Floats) -> list[Integers]:
    """Ward's clusters, and equal bands of what objects give less what they get, at many sizes."""
    size, tree = len(relation), ward(pdist(profiles))
    centred = relation.centred
    standing = np.argsort(np.argsort(centred.sum(axis=0) - centred.sum(axis=1), kind="stable"))
    counts = np.unique(np.geomspace(1, size, 16).round().astype(int))
    found = [fcluster(tree, count, "maxclust") - 1 for count in counts]
    if not relation.symmetric:
        found += [standing * count // size for count in counts[1:]]
    return [np.unique(labels, return_inverse=True)[1] for labels in found]


def first_wiring(
    relation: Relation, rule: Rule, labels: Integers, weakest: bool = False
) -> tuple[Integers, Integers]:
    """The labels renumbered, and the parents, of a greedy wiring of these clusters.

    Wired blocks need be no denser than the rest, only more alike. So some of the best structures
    join the clusters whose links are `weakest`.
    """
    cells, totals = unpacked(relation.blocks(labels))
    usual = totals.sum() / cells.sum()
    rates = np.log1p((totals + usual) / (cells + 1))
    flow = (rates - rates.T) @ np.bincount(labels)
    order: Integers = np.argsort(-flow, kind="stable")
    parent = line_of(len(rates))
    if rule.reach == 1:
        rates = -rates if weakest else rates
        order, parent = _grown(rates + rates.T if rule.both_ways else rates, order[0], rule)
    return np.argsort(order)[labels], parent


def _grown(rates: Floats, first: int, rule: Rule) -> tuple[Integers, Integers]:
    """Add the most strongly linked cluster in turn: to any cluster of a tree, or a line's end."""
    order, parent = [first], [ROOT]
    strongest, source = np.full(len(rates), -np.inf), np.zeros(len(rates), np.int64)
    free = np.arange(len(rates)) != first
    while free.any():
        better = rates[order[-1]] > strongest if rule.branching else free
        strongest[better], source[better] = rates[order[-1], better], len(order) - 1
        order.append(int(np.where(free, strongest, -np.inf).argmax()))
        parent.append(source[order[-1]])
        free[order[-1]] = False
    return np.array(order), np.array(parent)
