"""Covariances over objects: their likelihood, distances and Wishartiness."""

from priorscope.covariance.distances import geodesic_distance, shape_distance
from priorscope.covariance.marginal import wishartiness
from priorscope.covariance.scatter import Scatter

__all__ = ["Scatter", "geodesic_distance", "shape_distance", "wishartiness"]
