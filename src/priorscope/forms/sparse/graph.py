"""The sparse graph's name in results, and the cost of its edges."""

from numbers import Real

from priorscope.errors import InputError

GRAPH = "graph"
EDGE_COST = 6.0
_MOST_EDGE_COST = 1e6


def require_edge_cost(cost: object) -> float:
    """Return `cost` if an edge can have it."""
    if (
        isinstance(cost, Real)
        and not isinstance(cost, bool)
        and 0 <= float(cost) <= _MOST_EDGE_COST
    ):
        return float(cost)
    raise InputError(
        f"The cost of an edge must be a number from 0 to {_MOST_EDGE_COST:,.0f}, not {cost!r}."
    )
