"""The search for the best structure of a form."""

from priorscope.forms.search.effort import EFFORTS, Effort
from priorscope.forms.search.strategy import FINE_TOLERANCE, ranked, search

__all__ = ["EFFORTS", "FINE_TOLERANCE", "Effort", "ranked", "search"]
