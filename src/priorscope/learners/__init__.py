"""Learners: data in, covariances over training out."""

from priorscope.learners.learner import Learner, Trajectory
from priorscope.learners.table import make_learner

__all__ = ["Learner", "Trajectory", "make_learner"]
