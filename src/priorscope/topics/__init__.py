"""Topic hierarchies."""
