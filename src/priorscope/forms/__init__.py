"""Structural forms, and the one search that serves them all."""
