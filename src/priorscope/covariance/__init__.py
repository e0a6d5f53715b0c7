"""Covariances over objects: their likelihood, distances and Wishartiness."""
