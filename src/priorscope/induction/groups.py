"""Groups of arguments, and how well predictions agree with the ratings in each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import pearsonr, spearmanr

from priorscope.arrays import Floats, Integers
from priorscope.errors import InputError
from priorscope.induction.wording import Argument
from priorscope.names import distinct, listing

SPECIFIC, GENERAL = "specific", "general"
FEWEST_RATED = 3
MOST_GROUPS = 100


@dataclass(frozen=True, eq=False)
class Subset:
    """The rows of a group, which are all of one kind."""

    name: str
    kind: str
    rows: Integers


@dataclass(frozen=True, kw_only=True)
class Group:
    """One model's agreement with the ratings, over some arguments of one kind.

    Attributes
    ----------
    name : str
        From the kind, and the values of the columns that were grouped by.
    kind : {"specific", "general"}
        Whether the conclusions are about one object, or about several.
    size, rated : int
        The number of arguments, and of those with both a rating and a prediction.
    correlation, spearman : float or None
        Pearson's and Spearman's coefficients. None if there is nothing to correlate.
    interval : (float, float) or None
        The 95% interval of `correlation`, by Fisher's transformation.
    """

    name: str
    kind: str
    size: int
    rated: int
    correlation: float | None = None
    interval: tuple[float, float] | None = None
    spearman: float | None = None

    @classmethod
    def of(cls, subset: Subset, predictions: Floats, errors: Floats, ratings: Floats) -> "Group":
        """From the whole table's predictions, their standard errors, and ratings."""
        own = predictions[subset.rows], errors[subset.rows], ratings[subset.rows]
        rated = int(np.isfinite(own[0] + own[2]).sum())
        figures, _ = agreement(*own)
        return cls(name=subset.name, kind=subset.kind, size=len(own[0]), rated=rated, **figures)


def split(arguments: Sequence[Argument], columns: Mapping[str, list[str] | None]) -> list[Subset]:
    """A group for each kind and each combination of the columns' values, specific ones first.

    People and models put the two kinds on different scales, so pooling can reverse a correlation.
    """
    counts = [str(argument.premise_count) for argument in arguments]
    filled = {heading: values or counts for heading, values in columns.items()}
    labels = [", ".join(parts) for parts in zip(*_labels(filled), strict=True)]
    rows_of: dict[tuple[str, str], list[int]] = {}
    for row, argument in enumerate(arguments):
        kind = GENERAL if len(argument.conclusion) > 1 else SPECIFIC
        rows_of.setdefault((kind, labels[row] if columns else ""), []).append(row)
    if len(rows_of) > MOST_GROUPS:
        raise InputError(
            f"Grouping by {listing(columns)} gives {len(rows_of):,} groups, and the limit is "
            f"{MOST_GROUPS}. Group by columns with fewer values."
        )
    keys = sorted(rows_of, key=lambda key: (key[0] == GENERAL, rows_of[key][0]))
    # Where the columns already tell the kinds apart, their labels are enough.
    enough = len({label for _, label in keys if label}) == len(keys)
    names = [label if enough else ", ".join(filter(None, (kind, label))) for kind, label in keys]
    return [
        Subset(name, key[0], np.array(rows_of[key]))
        for name, key in zip(distinct(names), keys, strict=True)
    ]


def agreement(predictions: Floats, errors: Floats, ratings: Floats) -> tuple[dict[str, Any], str]:
    """`correlation`, `interval` and `spearman` where both numbers are given, or else why not."""
    rated = np.isfinite(ratings + predictions)
    model, people = predictions[rated], ratings[rated]
    if len(people) < FEWEST_RATED:
        return {}, f"A correlation takes at least {FEWEST_RATED} rated arguments."
    if np.ptp(people) == 0 or is_constant(model, errors[rated]):
        same = "rating" if np.ptp(people) == 0 else "prediction"
        return {}, f"There is no correlation, because every argument has the same {same}."
    pearson = pearsonr(model, people)
    return {
        "correlation": float(pearson.statistic),
        "interval": tuple(map(float, pearson.confidence_interval())),
        "spearman": float(spearmanr(model, people).statistic),
    }, ""


def is_constant(predictions: Floats, errors: Floats) -> bool:
    """Whether predictions differ by no more than their own sampling and rounding errors."""
    return bool(predictions.std() <= 2 * errors.mean() + 1e-12 * np.abs(predictions).max())


def _labels(columns: Mapping[str, Sequence[str]]) -> list[list[str]]:
    """A word stands alone. A number, a blank or a word that two columns use gets its heading."""
    uses = Counter(value for values in columns.values() for value in set(values))
    return [
        [
            value if uses[value] == 1 and _is_word(value) else f"{heading}={value or '(empty)'}"
            for value in values
        ]
        for heading, values in columns.items()
    ]


def _is_word(value: str) -> bool:
    return len(value) > 1 and value[0].isalpha() and value not in ("True", "False")
