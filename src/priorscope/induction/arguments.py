"""The strength of inductive arguments, set against people's ratings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import pearsonr, spearmanr

from priorscope.arrays import Floats
from priorscope.errors import naming
from priorscope.induction.columns import argument_columns
from priorscope.induction.gaussian import accuracy_notes, given_signs
from priorscope.induction.models import recipe
from priorscope.induction.wording import Argument, Vocabulary
from priorscope.names import counted
from priorscope.results import Result
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.seeds import task_rng

_FEWEST_RATED = 3


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ArgumentScores(Result):
    """P(conclusion | premises) for each argument, in the table's order.

    `correlation` is Pearson's, over the rated arguments, and `interval` its 95% interval by
    Fisher's transformation. They are None if there is nothing to correlate.
    """

    kind = "arguments"

    model: str
    description: str
    premises: tuple[str, ...]
    conclusions: tuple[str, ...]
    predictions: Floats
    standard_errors: Floats
    ratings: Floats
    correlation: float | None = None
    interval: tuple[float, float] | None = None
    spearman: float | None = None

    def summary(self) -> str:
        if self.correlation is None or self.interval is None:
            return (
                f"According to {self.description}, the strength of "
                f"{counted(len(self.predictions), 'argument')} runs from "
                f"{self.predictions.min():.2f} to {self.predictions.max():.2f}."
            )
        return (
            f"Over {np.isfinite(self.ratings).sum():,} arguments, the predictions of "
            f"{self.description} correlate {self.correlation:.2f} with the ratings "
            f"(95% interval {self.interval[0]:.2f} to {self.interval[1]:.2f})."
        )

    def to_frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(
            {
                "premises": self.premises,
                "conclusion": self.conclusions,
                "prediction": self.predictions,
                "rating": self.ratings,
            }
        )
        return frame.dropna(axis="columns", how="all")

    def to_dict(self) -> dict[str, Any]:
        keys = ("model", "predictions", "correlation", "interval", "spearman", "standard_errors")
        return {key: getattr(self, key) for key in (*keys, "premises", "conclusions", "ratings")}


def score_arguments(
    source: Any,
    arguments: Any,
    *,
    premises: str | Sequence[str] | None = None,
    conclusion: str | None = None,
    rating: str | None = None,
    categories: Mapping[str, Iterable[str]] | None = None,
    aliases: Mapping[str, str] | None = None,
    model: Any = None,
    noise: float = 0.0,
    effort: str = "default",
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> ArgumentScores:
    """Score arguments such as "cows and seals have it, so horses do", and compare with ratings.

    Args:
        source: As for `induce`, like `model`, `noise` and `effort`.
        arguments: A DataFrame, or the result of `read_records`, with one argument in each row.
        premises: The column or columns of premises, as in "cow + seal + not mouse".
        conclusion: The column of conclusions. A category means every one of its members.
        rating: The column of people's ratings, if there is one.
        categories: Each category's members. "all" and the table's text labels are known already.
        aliases: For a name in the arguments, the name of the object or category that it means.
    """
    table = argument_columns(arguments, premises, conclusion, rating)
    plan = recipe(
        source, model, noise=noise, effort=effort, seed=seed, jobs=jobs, progress=progress
    )
    parsed = Vocabulary(plan.objects, plan.text, categories or {}, aliases or {}).parse(table.rows)
    fitted = plan.fit()
    predictions, errors = _strengths(fitted.covariance, plan.objects, parsed, seed, progress)
    agreement, caveats = _agreement(predictions, errors, table.ratings)
    return ArgumentScores(
        model=fitted.name,
        description=fitted.description,
        premises=tuple(" + ".join(cells) for cells, _ in table.rows.values()),
        conclusions=tuple(cell for _, cell in table.rows.values()),
        predictions=predictions,
        standard_errors=errors,
        ratings=table.ratings,
        **agreement,
        seed=seed,
        settings={
            "model": fitted.name,
            "noise": noise,
            "effort": effort,
            **table.chosen,
            "categories": {
                str(name): [members] if isinstance(members, str) else list(members)
                for name, members in (categories or {}).items()
            },
            "aliases": dict(aliases or {}),
        },
        notes=(*fitted.notes, *table.notes, *accuracy_notes(errors), *caveats),
    )


def _strengths(
    covariance: Floats,
    objects: Sequence[str],
    arguments: list[Argument],
    seed: int,
    progress: Progress,
) -> tuple[Floats, Floats]:
    """Arguments with the same premises share their draws."""
    rows_with = defaultdict(list)
    for row, argument in enumerate(arguments):
        rows_with[argument.has, argument.lacks].append(row)
    predictions, errors = np.zeros((2, len(arguments)))
    for done, ((has, lacks), rows) in enumerate(rows_with.items(), start=1):
        rng = task_rng(seed, "argument", *has, "not", *lacks)
        conclusions = [arguments[row].conclusion for row in rows]
        with naming(f"Argument {rows[0] + 1}"):
            found = given_signs(covariance, objects, has, lacks, conclusions, rng)
        predictions[rows], errors[rows] = found.probabilities, found.errors
        progress("Scoring arguments", done, len(rows_with))
    return predictions, errors


def _agreement(
    predictions: Floats, errors: Floats, ratings: Floats
) -> tuple[dict[str, Any], list[str]]:
    rated = np.isfinite(ratings)
    if not rated.any():
        return {}, []
    if rated.sum() < _FEWEST_RATED:
        return {}, [f"A correlation takes at least {_FEWEST_RATED} rated arguments."]
    model, people = predictions[rated], ratings[rated]
    if np.ptp(people) == 0 or model.std() <= 2 * errors.mean() + 1e-12:
        same = "rating" if np.ptp(people) == 0 else "prediction"
        return {}, [f"There is no correlation, because every argument has the same {same}."]
    pearson = pearsonr(model, people)
    statistics = {
        "correlation": float(pearson.statistic),
        "interval": tuple(map(float, pearson.confidence_interval())),
        "spearman": float(spearmanr(model, people).statistic),
    }
    unrated = f"Left out of the correlation: {counted((~rated).sum(), 'argument')} with no rating."
    return statistics, [] if rated.all() else [unrated]
