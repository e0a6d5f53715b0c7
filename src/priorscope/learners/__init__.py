"""Learners: data in, covariances over training out."""

from priorscope.learners.early_stopping import equivalent_prior, posterior_weights, stopped_weights
from priorscope.learners.learner import Learner, Trajectory
from priorscope.learners.relevance import find_factors
from priorscope.learners.table import make_learner

__all__ = [
    "Learner",
    "Trajectory",
    "equivalent_prior",
    "find_factors",
    "make_learner",
    "posterior_weights",
    "stopped_weights",
]
