"""Finite and infinite mixtures."""
