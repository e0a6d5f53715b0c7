"""Structures of every form with random lengths, for tests that need no search."""

import networkx as nx
import numpy as np

from priorscope.forms.structure import Structure

FORMS = ("partition", "chain", "ring", "hierarchy", "tree", "grid", "cylinder", "graph")


def structure_of(form, names, edges, lengths, *, sigma=2.0, **more):
    edges, lengths, count = np.array(edges).reshape(-1, 2), np.array(lengths, float), len(names)
    graph = nx.empty_graph(max(count, edges.max(initial=0) + 1))
    graph.add_weighted_edges_from((*edge, 1 / x) for edge, x in zip(edges, lengths, strict=True))
    precision = nx.laplacian_matrix(graph).toarray().astype(float)
    precision[range(count), range(count)] += sigma**-2
    return Structure(
        form=form,
        objects=tuple(names),
        edges=edges,
        lengths=lengths,
        sigma=sigma,
        covariance=np.linalg.inv(precision)[:count, :count],
        size=len(graph) - count,
        log_score=-1.0,
        **more,
    )


def planted(form, count, size, seed=0, names=None, twins=0):
    """`count` objects on about `size` nodes. The last `twins` objects copy the first."""
    rng = np.random.default_rng(seed)
    names = names or [f"{'Wombat quoll'[: rng.integers(2, 13)].strip()} {i}" for i in range(count)]
    identical = ((0, *range(count - twins, count)),) if twins else ()
    if form == "graph":
        edges = list(nx.gnm_random_graph(count, count + size // 2, seed=seed).edges)
        return structure_of(
            form, names, edges, rng.uniform(0.1, 1, len(edges)), identical=identical
        )

    skeleton, shape = _skeleton(form, size, rng)
    hosts = [node for node in skeleton if form != "tree" or skeleton.degree[node] <= 1]
    homes = np.concatenate([rng.permutation(hosts), rng.choice(hosts, count)])[:count]
    edges = np.array([*enumerate(count + homes), *(count + np.array(e) for e in skeleton.edges)])
    lengths = 0.02 + rng.exponential(0.3, len(edges))
    edges[count - twins : count, 1], lengths[count - twins : count] = edges[0, 1], lengths[0]
    return structure_of(form, names, edges, lengths, shape=shape, identical=identical)


def _skeleton(form, size, rng):
    if form in ("grid", "cylinder"):
        rows = max(1, int(np.sqrt(size / 1.5)))
        graph = nx.grid_2d_graph(rows, size // rows, periodic=(False, form == "cylinder"))
        return nx.convert_node_labels_to_integers(graph, ordering="sorted"), (rows, size // rows)
    if form == "tree":
        graph = nx.path_graph(min(size, 2))
        for _ in range(size - 2):
            one, other = list(graph.edges)[rng.integers(len(graph.edges))]
            fork = len(graph)
            graph.remove_edge(one, other)
            graph.add_edges_from([(one, fork), (other, fork), (fork, fork + 1)])
        return graph, None
    if form == "hierarchy":
        return nx.random_labeled_tree(size, seed=int(rng.integers(1000))), None
    if form == "partition":
        return nx.empty_graph(size), None
    return (nx.cycle_graph if form == "ring" and size > 2 else nx.path_graph)(size), None
