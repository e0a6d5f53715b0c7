"""Every structure of a form on a few objects, listed without the search's own moves."""

from itertools import permutations, product

import networkx as nx
from enumeration import set_partitions

from priorscope.forms.scoring import Scorer
from priorscope.forms.table import FORMS
from priorscope.graphs.skeleton import Skeleton


def every_structure(form, num_objects, most_nodes=25):
    """Each skeleton once. Products with more than `most_nodes` nodes are left out."""
    if form in ("grid", "cylinder"):
        yield from _products(num_objects, form == "cylinder", most_nodes)
        return
    for labels in set_partitions(num_objects):
        for links in _links(form, max(labels) + 1):
            yield _skeleton(labels, links)


def best_score(form, data, model, most_nodes=25):
    scorer = Scorer(FORMS[form], data, model)
    skeletons = every_structure(form, data.num_objects, most_nodes)
    return max(scorer.score(skeleton).log_score for skeleton in skeletons)


def _skeleton(assignments, links):
    first = len(assignments)
    return Skeleton(
        [first + int(s) for s in assignments], [(first + a, first + b) for a, b in links]
    )


def _links(form, size):
    if form == "partition" or size == 1:
        return [[]]
    if size == 2:
        return [[(0, 1)]]
    if form == "hierarchy":
        codes = product(range(size), repeat=size - 2)
        return [list(nx.from_prufer_sequence(code).edges) for code in codes]
    if form == "tree":
        trees = [[(0, 1)]]
        for leaf in range(2, size):
            fork = size + leaf - 2
            trees = [
                [*(e for e in tree if e != (a, b)), (a, fork), (b, fork), (leaf, fork)]
                for tree in trees
                for a, b in tree
            ]
        return trees
    build = nx.path_graph if form == "chain" else nx.cycle_graph
    found = {frozenset(map(frozenset, build(order).edges)) for order in permutations(range(size))}
    return [[tuple(link) for link in links] for links in found]


def _products(num_objects, wraps, most_nodes):
    for rows, columns in product(range(1, num_objects + 1), repeat=2):
        if rows * columns > most_nodes or (rows > columns and not wraps):
            continue
        lattice = nx.grid_2d_graph(rows, columns, periodic=(False, wraps))
        links = [(a[0] * columns + a[1], b[0] * columns + b[1]) for a, b in lattice.edges]
        row_maps = [range(rows), range(rows)[::-1]]
        shifts = range(columns) if wraps else [0]
        column_maps = [
            [(c + s) % columns for c in range(columns)][::d] for s in shifts for d in (1, -1)
        ]
        downs, alongs = _onto(num_objects, row_maps), _onto(num_objects, column_maps)
        for down, along in product(downs, alongs):
            if wraps or rows < columns or down <= along:
                yield _skeleton([r * columns + c for r, c in zip(down, along, strict=True)], links)


def _onto(num_objects, symmetries):
    """Assignments that use every position, one for each set of mirror images."""
    size = len(symmetries[0])
    return [
        assignments
        for assignments in product(range(size), repeat=num_objects)
        if len(set(assignments)) == size
        and all(assignments <= tuple(s[x] for x in assignments) for s in symmetries)
    ]
