"""Bayesian neural networks that choose their own complexity by the evidence."""

from priorscope.evidence.architectures import compare_architectures
from priorscope.evidence.classifier import EvidenceClassifier
from priorscope.evidence.regressor import EvidenceRegressor
from priorscope.evidence.rivals import compare_rivals

__all__ = ["EvidenceClassifier", "EvidenceRegressor", "compare_architectures", "compare_rivals"]
