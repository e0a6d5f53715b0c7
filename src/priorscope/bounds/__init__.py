"""Guarantees on a classifier's error that hold with probability 1 − δ over the sample."""

from priorscope.bounds.certificate import certify
from priorscope.bounds.classifier import StochasticClassifier
from priorscope.bounds.formulas import mcallester, pac_mdl, seeger_maurer
from priorscope.bounds.given import from_numbers
from priorscope.bounds.labels import from_covariance, from_hypotheses
from priorscope.bounds.result import Bounds

__all__ = [
    "Bounds",
    "StochasticClassifier",
    "certify",
    "from_covariance",
    "from_hypotheses",
    "from_numbers",
    "mcallester",
    "pac_mdl",
    "seeger_maurer",
]
