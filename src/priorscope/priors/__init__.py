"""Priors over covariances: each can draw one, and estimate one from data."""

from priorscope.priors.prior import Prior
from priorscope.priors.table import PRIOR_NAMES, make_prior

__all__ = ["PRIOR_NAMES", "Prior", "make_prior"]
