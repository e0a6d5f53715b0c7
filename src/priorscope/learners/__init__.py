"""Learners: data in, covariances over training out."""
