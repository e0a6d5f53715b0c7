"""Priors over covariances: each can draw one, and estimate one from data."""
