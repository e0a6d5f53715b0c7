"""A weighted graph, its covariance, its score, and fitting its lengths."""

from priorscope.graphs.graph import equivalent_network, graph_covariance

__all__ = ["equivalent_network", "graph_covariance"]
