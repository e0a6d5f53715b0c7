"""Predictions for a new property, and their match to people's."""

from priorscope.induction.arguments import score_arguments
from priorscope.induction.predict import induce
from priorscope.induction.result import Induction
from priorscope.induction.scores import ArgumentScores

__all__ = ["ArgumentScores", "Induction", "induce", "score_arguments"]
