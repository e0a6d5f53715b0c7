"""The strength of inductive arguments, set against people's ratings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import choose
from priorscope.induction.columns import ArgumentColumns, argument_columns
from priorscope.induction.comparison import FEWEST_RESAMPLED, compare_models
from priorscope.induction.gaussian import accuracy_notes
from priorscope.induction.groups import (
    FEWEST_RATED,
    GENERAL,
    Group,
    Subset,
    agreement,
    split,
)
from priorscope.induction.lineup import fit_models, gathered_notes, recipes
from priorscope.induction.scores import ArgumentScores
from priorscope.induction.strengths import READINGS, strengths
from priorscope.induction.wording import Vocabulary
from priorscope.names import counted, distinct, listing
from priorscope.tasks.progress import Progress, silent


def score_arguments(
    source: Any,
    arguments: Any,
    *,
    premises: str | Sequence[str] | None = None,
    conclusion: str | None = None,
    rating: str | None = None,
    predictions: str | Sequence[str] = (),
    group_by: str | Sequence[str] = (),
    categories: Mapping[str, Iterable[str]] | None = None,
    aliases: Mapping[str, str] | None = None,
    general: str = "share",
    model: Any = None,
    noise: float = 0.0,
    effort: str = "default",
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> ArgumentScores:
    """Score arguments such as "cows and seals have it, so horses do", and compare with ratings.

    Parameters
    ----------
    source, model, noise, effort
        As for `induce`. A model may also be "similarity-coverage".
    arguments : DataFrame or Records
        One argument in each row.
    premises : str or sequence of str, optional
        The columns of premises, as in "cow + seal + not mouse".
    conclusion, rating : str, optional
        The columns of conclusions and of people's ratings. Like `premises`, they are otherwise
        found by their headings.
    predictions : str or sequence of str
        Columns of outside predictions, such as a language model's, to set beside the models.
    group_by : str or sequence of str
        Columns whose values divide the arguments further than into general and specific.
        "premise_count" needs no column.
    categories : mapping, optional
        Each category's members. "all" and the table's text labels are known already.
    aliases : mapping, optional
        For a name in the arguments, the name of the object or category that it means.
    general : {"share", "every"}
        A conclusion about several objects is as strong as the expected share of them that have
        the property, or as the chance that every one does.
    seed, jobs, progress
        As in `discover`.

    Returns
    -------
    ArgumentScores
        The first model's scores. Its `models` has them all, and `comparisons` the tests.
    """
    reading = choose("reading of general conclusions:", general, READINGS)
    general = general.strip().lower()
    table = argument_columns(arguments, premises, conclusion, rating, predictions, group_by)
    fitting: dict[str, Any] = {"noise": noise, "effort": effort, "seed": seed, "jobs": jobs}
    plans = recipes(source, model, **fitting, progress=progress, rules=True)
    objects, text = plans[0].objects, plans[0].text
    parsed = Vocabulary(objects, text, categories or {}, aliases or {}).parse(table.rows)
    subsets = split(parsed, table.grouping)
    fitted = fit_models(plans)

    scored = []
    for own in fitted.values():
        found = strengths(own, objects, parsed, reading, seed, progress)
        scored.append(_scored(own.name, own.description, *found, table, subsets))
    for name, values in table.predictions.items():
        exact = np.where(np.isnan(values), np.nan, 0)
        scored.append(_scored(name, f"the column {name!r}", values, exact, table, subsets))
    counts = tuple(argument.premise_count for argument in parsed)
    models = {
        label: replace(own, label=label, general=general, premise_counts=counts, seed=seed)
        for label, own in zip(distinct([*fitted, *table.predictions]), scored, strict=True)
    }

    notes = [*gathered_notes({label: own.notes for label, own in fitted.items()}), *table.notes]
    kinds = {subset.kind for subset in subsets}
    if GENERAL in kinds and any(own.rule is None for own in fitted.values()):
        notes.append(reading.note)
    first, *others = models.values()
    if np.isfinite(table.ratings).any() and (others or len(subsets) > len(kinds)):
        numbers = {label: (own.predictions, own.standard_errors) for label, own in models.items()}
        first = replace(first, comparisons=compare_models(numbers, table.ratings, subsets, seed))
        notes += _untested(first)
    return replace(
        first,
        others={own.label: own for own in others},
        settings={
            "model": first.model,
            "models": list(fitted),
            "general": general,
            "noise": noise,
            "effort": effort,
            **table.chosen,
            "categories": {
                str(name): [members] if isinstance(members, str) else list(members)
                for name, members in (categories or {}).items()
            },
            "aliases": dict(aliases or {}),
        },
        notes=(*notes, *gathered_notes({label: own.notes for label, own in models.items()})),
    )


def _scored(
    name: str,
    description: str,
    predictions: Floats,
    errors: Floats,
    table: ArgumentColumns,
    subsets: list[Subset],
) -> ArgumentScores:
    """One model's result."""
    overall, why_not = agreement(predictions, errors, table.ratings)
    if len({subset.kind for subset in subsets}) > 1:
        overall = {}  # The two kinds are on different scales.
    notes = accuracy_notes(np.nan_to_num(errors))
    blank = int(np.isnan(predictions).sum())
    if blank:
        notes.append(
            f"There is no prediction for {counted(blank, 'argument')}. Tests between models use "
            "only the arguments that all of them predict."
        )
    unrated = int(np.isnan(table.ratings).sum())
    if why_not and unrated < len(predictions):
        notes.append(why_not)
    elif unrated and not why_not:
        notes.append(f"Left out of the correlation: {counted(unrated, 'argument')} with no rating.")
    groups = tuple(Group.of(subset, predictions, errors, table.ratings) for subset in subsets)
    flat = [g.name for g in groups if g.correlation is None and g.rated >= FEWEST_RATED]
    if flat and not why_not:
        notes.append(
            f"There is no correlation in {listing(flat)}, where the predictions or the ratings "
            "don't vary. In a mean or a test, predictions that don't vary count as 0."
        )
    group_of = {row: subset.name for subset in subsets for row in subset.rows}
    return ArgumentScores(
        model=name,
        description=description,
        premises=tuple(" + ".join(cells) for cells, _ in table.rows.values()),
        conclusions=tuple(cell for _, cell in table.rows.values()),
        predictions=predictions,
        standard_errors=errors,
        ratings=table.ratings,
        **overall,
        groups=groups,
        group_of=tuple(group_of[row] for row in range(len(predictions))),
        notes=tuple(notes),
    )


def _untested(result: ArgumentScores) -> list[str]:
    tested = {name for comparison in result.comparisons for name in comparison.groups}
    small = [group.name for group in result.groups if group.name not in tested]
    if small:
        return [
            f"Left out of the means and tests, which take {FEWEST_RESAMPLED} varied ratings in a "
            f"group: {listing(small)}."
        ]
    return []
