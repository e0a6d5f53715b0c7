"""A weighted graph, its covariance, its score, and fitting its lengths."""
