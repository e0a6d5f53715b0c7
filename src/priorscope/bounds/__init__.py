"""Bounds on generalisation error."""
