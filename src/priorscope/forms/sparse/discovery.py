"""Which graph do these data have, if it need not have a form?"""

from dataclasses import replace
from typing import Any

import numpy as np

from priorscope.errors import choose
from priorscope.forms.data import Prepared, prepare
from priorscope.forms.hypotheses import object_labels
from priorscope.forms.sparse.check import check_graph
from priorscope.forms.sparse.graph import EDGE_COST, GRAPH, require_edge_cost
from priorscope.forms.sparse.path import Found, best_at, search_path, search_repeatedly
from priorscope.forms.sparse.result import AtCost, SparseGraph
from priorscope.forms.sparse.search import EFFORTS, MOST_OBJECTS
from priorscope.forms.structure import Structure
from priorscope.forms.verdict.units import too_few, units_of
from priorscope.graphs.cluster_graph import Graph
from priorscope.graphs.newton import LENGTH_FLOOR
from priorscope.tables.objects import as_objects
from priorscope.tasks.batches import one_thread
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Runner


def discover_graph(
    data: Any,
    *,
    edge_cost: float = EDGE_COST,
    kind: str | None = None,
    effort: str = "default",
    holdout: bool = True,
    path: bool = True,
    labels: Any = None,
    num_features: float | None = None,
    scale: bool | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> SparseGraph:
    """Find a sparse graph of no fixed form (Lake, Lawrence and Tenenbaum, 2018).

    Each object hangs from a cluster node, and the clusters may be linked in any way. The score is
    the log likelihood at the best lengths and σ, less `edge_cost` for each edge.

    Parameters
    ----------
    data : table, DataFrame or array
        Up to 100 objects by features, which may have missing cells; or similarities or distances,
        or a stack of them for several raters.
    edge_cost : float
        Nats for each edge. A higher cost gives a sparser graph.
    kind : {"features", "similarity", "distance"}, optional
        For a table that leaves it open.
    effort : {"quick", "default", "thorough"}
    holdout : bool
        Check whether there is structure at all, and how much the graph explains.
    path : bool
        Also search at other costs of an edge.
    labels : str, mapping or sequence, optional
        What to colour pictures by: a text column's name, or a label for each object.
    num_features : float, optional
        How many features a matrix is worth. By default raters' disagreement sets it, and a single
        matrix has 1,000.
    scale : bool, optional
        Divide each feature by its root mean square, without centring it. By default that is done
        if a few features are so large that they would decide the result.
    seed, jobs, progress
        The random seed, the number of workers, and a function to report progress to.

    Returns
    -------
    SparseGraph
        The graph with its `score`, the `verdict`, and the `path` over costs.

    Examples
    --------
    >>> import priorscope as ps
    >>> found = ps.discover_graph(ps.example_objects(), effort="quick", path=False, jobs=1)
    >>> found.verdict, "Horse" in found.to_networkx()
    ('structure', True)
    """
    edge_cost = require_edge_cost(edge_cost)
    level = choose("effort", effort, EFFORTS)
    runner = Runner(jobs=jobs, progress=progress)
    table = as_objects(data, kind=kind)
    prepared = prepare(
        table, num_features=num_features, scale=scale, for_search=True, most_objects=MOST_OBJECTS
    )
    colours = None if labels is None else tuple(object_labels(labels, table))
    notes = [*table.notes, *prepared.notes]

    with one_thread():
        found = search_repeatedly(prepared.distinct, edge_cost, level, seed, runner)
        disagreement = float(np.ptp([one.score(edge_cost) for one in found]))
        steps = {edge_cost: best_at(edge_cost, found)}
        if path:
            steps = search_path(prepared.distinct, edge_cost, steps[edge_cost], seed, runner)
        units, check = units_of(prepared), None
        notes += too_few(units) if holdout else []
        if holdout and not too_few(units):
            covariance = steps[edge_cost].graph.covariances()[0]
            check = check_graph(prepared, units, covariance, edge_cost, seed, runner)
    chosen = steps[edge_cost].graph
    if np.bincount(chosen.assignments, chosen.lengths < 1.001 * LENGTH_FLOOR).max() > 1:
        notes.append(
            "Warning: some objects are almost identical. Their lengths reached the floor of "
            f"{LENGTH_FLOOR:g}, and the score depends on it."
        )
    return SparseGraph(
        edge_cost=edge_cost,
        path=tuple(_describe(prepared, one, cost) for cost, one in steps.items()),
        check=check,
        disagreement=disagreement,
        labels=colours,
        seed=seed,
        notes=tuple(notes),
        settings={
            "edge_cost": edge_cost,
            "kind": table.kind,
            "effort": effort,
            "holdout": holdout,
            "path": path,
            "num_features": prepared.distinct.count,
            "scale": prepared.scaled,
        },
    )


def _describe(data: Prepared, found: Found, edge_cost: float) -> AtCost:
    """A graph of the distinct objects, as a graph of them all."""
    graph, rows = _in_order(found.graph), data.rows
    hanging = np.column_stack([np.arange(len(rows)), len(rows) + graph.assignments[rows]])
    covariance = graph.covariances()[0][np.ix_(rows, rows)]
    structure = Structure(
        form=GRAPH,
        objects=data.objects,
        edges=np.concatenate([hanging, len(rows) + graph.links]),
        lengths=np.concatenate([graph.lengths[rows], 1 / graph.weights]),
        sigma=graph.leak**-0.5,
        covariance=(covariance + covariance.T) / 2,
        size=graph.size,
        log_score=found.score(edge_cost),
        identical=data.identical,
    )
    return AtCost(edge_cost=edge_cost, log_likelihood=found.log_likelihood, structure=structure)


def _in_order(graph: Graph) -> Graph:
    """With the clusters numbered by their first objects."""
    number = np.unique(graph.assignments, return_index=True)[1].argsort().argsort()
    links = np.sort(number[graph.links], axis=1)
    order = np.lexsort(links.T[::-1])
    return replace(
        graph,
        assignments=number[graph.assignments],
        links=links[order],
        weights=graph.weights[order],
    )
