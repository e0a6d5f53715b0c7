"""Several models of one source, each under a label of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from priorscope.errors import InputError
from priorscope.induction.model import Model
from priorscope.induction.models import Recipe, recipe
from priorscope.learners.lineup import listed
from priorscope.names import distinct, listing


def recipes(source: Any, asked: Any, **options: Any) -> list[Recipe]:
    """For one model, a list of them, or a mapping from labels to them. `options` are `recipe`'s."""
    if isinstance(asked, Mapping):
        labelled = [(str(label), model) for label, model in asked.items()]
    else:
        labelled = [(one.strip() if isinstance(one, str) else "", one) for one in listed(asked)]
    if not labelled:
        raise InputError("Name at least one model, such as 'tree'.")
    return [
        replace(recipe(source, model, predicting=True, **options), label=label)
        for label, model in labelled
    ]


def fit_models(plans: Sequence[Recipe]) -> dict[str, Model]:
    """By label. A model that was given as an object goes by its own name."""
    fitted = [plan.fit() for plan in plans]
    labels = [plan.label or model.name for plan, model in zip(plans, fitted, strict=True)]
    return dict(zip(distinct(labels), fitted, strict=True))


def gathered_notes(notes: Mapping[str, Sequence[str]]) -> list[str]:
    """Each model's notes, once each, saying which models a note is about unless it is all."""
    about: dict[str, list[str]] = {}
    for label, own in notes.items():
        for note in dict.fromkeys(own):
            about.setdefault(note, []).append(label)
    return [
        note if len(labels) == len(notes) else f"For {listing(labels)}: {note}"
        for note, labels in about.items()
    ]
