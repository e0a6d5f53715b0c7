"""Finite and infinite mixtures."""

from priorscope.mixtures.comparison import MixtureComparison, compare_mixtures
from priorscope.mixtures.finite import FiniteMixture
from priorscope.mixtures.finite_result import FiniteClustering
from priorscope.mixtures.generate import sample_mixture, sample_partition
from priorscope.mixtures.infinite import InfiniteMixture
from priorscope.mixtures.result import Clustering

__all__ = [
    "Clustering",
    "FiniteClustering",
    "FiniteMixture",
    "InfiniteMixture",
    "MixtureComparison",
    "compare_mixtures",
    "sample_mixture",
    "sample_partition",
]
