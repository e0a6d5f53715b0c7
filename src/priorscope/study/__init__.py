"""Learners set beside priors, on simulated data or a user's table."""
