"""A weighted graph, its covariance and its score, and every way of fitting its lengths.

=================  ==============================================================================
`fit`              The posterior mode and Laplace's integral, by Newton's method: the forms' score
`patch`            The same for the few edges beside a move, to screen it
`sparse_fit`       The same mode for a large forest or ring, by L-BFGS, in linear time
`fisher_scoring`   Maximum likelihood, where a link's weight may reach 0: the sparse graph's score
`baseline_fit`     The verdict's losses, which ignore a similarity that all objects share
=================  ==============================================================================
"""

from priorscope.graphs.graph import equivalent_network, graph_covariance

__all__ = ["equivalent_network", "graph_covariance"]
