"""Saved results and finished tasks."""
