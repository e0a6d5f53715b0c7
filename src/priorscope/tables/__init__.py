"""Labelled, validated data."""
