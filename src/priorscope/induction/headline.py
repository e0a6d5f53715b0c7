"""The sentences that say how models agree with ratings. None pools the two kinds of argument."""

from collections.abc import Mapping, Sequence

import pandas as pd

from priorscope.induction.comparison import FEWEST_RESAMPLED, Comparison
from priorscope.induction.groups import Group
from priorscope.names import counted, with_and
from priorscope.numerics.statistics import ALPHA, correlations


def with_interval(interval: tuple[float, float]) -> str:
    """As in "(95% interval 0.10 to 0.50)"."""
    return f"(95% interval {interval[0]:.2f} to {interval[1]:.2f})"


def by_kind(description: str, groups: Sequence[Group]) -> str:
    """One model's correlation with the ratings, where each kind is one group."""
    sentences = []
    for group in sorted(groups, key=lambda group: group.correlation is None):
        arguments = counted(group.rated, f"{group.kind} argument")
        if group.correlation is None or group.interval is None:
            sentences.append(f"The {group.kind} arguments are too few or too alike to correlate.")
        else:
            subject = "they" if sentences else f"the predictions of {description}"
            sentences.append(
                f"Over {arguments}, {subject} correlate {group.correlation:.2f} with the ratings "
                f"{with_interval(group.interval)}."
            )
    return " ".join(sentences)


def compared(description: str, groups: Sequence[Group], comparisons: Sequence[Comparison]) -> str:
    """Each kind's mean rank correlation, and which models lead in it."""
    means = {found.kind: found for found in reversed(comparisons)}
    kinds = sorted(dict.fromkeys(group.kind for group in groups), key=lambda k: k not in means)
    return " ".join(
        _standing(description, means[kind])
        if kind in means
        else f"No group of {kind} arguments has the {FEWEST_RESAMPLED} varied ratings that a "
        "test takes."
        for kind in kinds
    )


def premise_count_effect(
    kind: str, rows: pd.DataFrame, predictions: Mapping[str, pd.Series]
) -> str:
    """What is left of each model's correlation, if counting premises predicts the ratings.

    Strengths rise with the number of premises under almost any model, which then flatters them
    all. `rows` are one kind's rated arguments, with their `group`, `count` and `rating`.
    """

    def correlation(values: pd.Series, fixed: list[str]) -> dict[str, float]:
        pair = pd.DataFrame({"values": values, "rating": rows["rating"]}).dropna()
        residuals = pair - pair.groupby([rows[column] for column in fixed]).transform("mean")
        return correlations(*residuals.round(12).to_numpy().T)

    counting = correlation(rows["count"], ["group"])
    if not (counting["pearson"] > 0 and counting["pearson_p"] < ALPHA):
        return ""
    left = pd.Series(
        {
            label: correlation(own, ["group", "count"])["pearson"]
            for label, own in predictions.items()
        }
    ).fillna(0)
    if len(left) == 1:
        figures = f"the model’s correlation is {left.iloc[0]:.2f}"
    else:
        figures = f"the models correlate as follows: {_scores(left.to_dict(), list(left.index))}"
    return (
        f"Among the {kind} arguments, the number of premises alone correlates "
        f"{counting['pearson']:.2f} with the ratings; with that held fixed, {figures}."
    )


def _standing(description: str, found: Comparison) -> str:
    several = len(found.groups) > 1
    where = f"Over {counted(found.size, f'{found.kind} argument')}"
    where += f" in {len(found.groups)} groups" * several
    measure = f"{'mean ' * several}rank correlation with the ratings"
    best, *tied = found.leaders
    top = f"{found.spearman[best]:.2f}"
    if len(found.spearman) == 1:
        interval = with_interval(found.intervals[best])
        return f"{where}, the predictions of {description} have a {measure} of {top} {interval}."
    if best not in found.above_zero:
        return f"{where}, the highest {measure} ({top}) is not clearly above zero."
    beaten = [model for model in found.spearman if model not in found.leaders]
    behind = _scores(found.spearman, beaten)
    text = f"{where}, “{best}” has the highest {measure} ({top})"
    if not tied:
        return f"{text}, clearly above {behind}."
    text += f", but can’t be told from {_scores(found.spearman, tied)}"
    return f"{text}; it is clearly above {behind}." if behind else f"{text}."


def _scores(figures: Mapping[str, float], models: list[str]) -> str:
    ranked = sorted(models, key=lambda model: -figures[model])
    parts = [f"“{model}” ({figures[model]:.2f})" for model in ranked]
    return with_and(parts)
