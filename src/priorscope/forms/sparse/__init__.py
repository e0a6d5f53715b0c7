"""Graphs of no fixed form (Lake, Lawrence and Tenenbaum, 2018)."""
