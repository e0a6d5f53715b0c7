"""A user's labels as two classes."""

from typing import Any

import pandas as pd

from priorscope.arrays import Flags
from priorscope.errors import InputError, Option
from priorscope.names import listing, locate
from priorscope.tables.encoder import labels as as_text


def two_classes(labels: pd.Series, positive: Any) -> tuple[Flags, Flags, tuple[Any, Any]]:
    """Which cases are labelled, which of those are positive, and the labels (negative, positive).

    With more than two labels, `positive` is set against all the others.
    """
    text = as_text(labels)
    known = (text.notna() & (text != "")).to_numpy()
    names = sorted(set(text[known]))
    if not names:
        raise InputError("No case has a label.")
    if positive is None and len(names) > 2:
        raise InputError(
            f"The bounds are for two classes, and there are {len(names):,}: {listing(names)}. "
            "Set one against the rest with ",
            Option("positive"),
            ".",
        )
    typed = names[-1:] if positive is None else as_text(pd.Series([positive]))
    chosen = names.pop(locate(typed, names, "class")[0])
    # Labels keep their own types, so that predictions can be compared with them.
    given = dict(zip(text[known], labels[known].infer_objects().tolist(), strict=True))
    other = given[names[0]] if len(names) == 1 else f"not {chosen}"
    return known, (text[known] == chosen).to_numpy(), (other, given[chosen])
