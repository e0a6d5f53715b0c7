"""Predictions for a new property."""
