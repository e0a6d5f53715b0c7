"""The forms of relational data: who dominates whom, who trades with whom."""

from priorscope.relations.hypotheses import score_structure
from priorscope.relations.table import FORM_NAMES

__all__ = ["FORM_NAMES", "score_structure"]
