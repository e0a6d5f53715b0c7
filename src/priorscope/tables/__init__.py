"""Labelled, validated data, and the reader's last two steps: typing columns and building tables."""
