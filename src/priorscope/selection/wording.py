"""How a headline gives a p value."""

_LEAST_SHOWN = 0.001


def p_words(p_value: float) -> str:
    return f"p ≤ {_LEAST_SHOWN:g}" if p_value <= _LEAST_SHOWN else f"p = {p_value:.2g}"
