"""Predictions for a new property, and their match to people's."""

from priorscope.induction.arguments import ArgumentScores, score_arguments
from priorscope.induction.predict import induce
from priorscope.induction.result import Induction

__all__ = ["ArgumentScores", "Induction", "induce", "score_arguments"]
