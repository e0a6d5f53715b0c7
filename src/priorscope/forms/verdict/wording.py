"""The verdict in words, for `forms` and `layers` alike."""

from collections.abc import Sequence

from priorscope.forms.table import FORMS
from priorscope.forms.verdict.chance import SHUFFLES
from priorscope.forms.verdict.findings import Findings
from priorscope.forms.verdict.permutation import HypothesisTest
from priorscope.forms.verdict.rivals import RIVALS
from priorscope.results import FITS, NO_FORM_FITS, NO_STRUCTURE

_WHY_NO_STRUCTURE = {
    "features": "no model tried predicts held-out features clearly better than one cluster does",
    "raters": "the raters agree on pairs no more than chance allows",
    "cells": "the matrix can't be told from its own cells shuffled",
}


def headline(findings: Findings, num_objects: int, searched: Sequence[str]) -> str:
    """The finding among the forms `searched`, with the structure's size and what it explains."""
    subject = f"These {num_objects:,} objects"
    if findings.sampled:
        subject = f"A random {len(findings.objects)} of these {num_objects:,} objects"
    if findings.verdict == NO_STRUCTURE:
        chance = "" if findings.p_value is None else f" ({p_words(findings.p_value)})"
        return f"{subject} show no structure: {_WHY_NO_STRUCTURE[findings.source]}{chance}."
    share = f"explains {share_words(findings)}"
    if findings.verdict == FITS:
        fit = f"{subject} fit {answer(findings)}{among(searched)}, which {share}."
        return " ".join([fit, *_choice_of_form(findings)])
    opening = f"{subject} are related, but no form fits{among(searched)}"
    if findings.rival:
        return f"{opening}: they are better described as {answer(findings)}, which {share}."
    return f"{opening}. The nearest, {answer(findings)}, {share}."


def among(searched: Sequence[str]) -> str:
    """A verdict says nothing of a form that was not searched for."""
    if set(searched) >= set(FORMS):
        return ""
    names = [name for name in FORMS if name in searched]
    return f" (only the {and_the(names)} {'was' if len(names) == 1 else 'were'} searched for)"


def answer(findings: Findings) -> str:
    """The rival or structure that the findings describe, such as "a ring of 12 clusters"."""
    structure, rival = findings.structure, RIVALS.get(findings.rival or "")
    assert structure is not None
    if rival is None:
        return structure.description
    if findings.verdict == NO_FORM_FITS:
        return rival.description
    return f"a {structure.form} of {structure.size} {rival.description}"


def share_words(findings: Findings) -> str:
    words = f"{findings.explained:.0%} of the variance in similarity"
    if findings.explainable is None:
        return words
    if round(findings.explained or 0, 2) >= round(findings.explainable, 2):
        return f"{words} (all that the noise allows)"
    return f"{words} (the noise allows about {findings.explainable:.0%})"


def hypothesis_words(name: str, test: HypothesisTest, where: str = "") -> str:
    verb = "fits" if test.p_value <= 0.05 else "does not fit clearly"
    return (
        f"Your hypothesis “{name}” {verb} better than with the objects shuffled{where} "
        f"({p_words(test.p_value)}), and explains {test.explained:.0%}."
    )


def p_words(p_value: float) -> str:
    return f"p {'≤' if p_value <= 1 / (SHUFFLES + 1) else '='} {p_value:.2g}"


def and_the(names: Sequence[str]) -> str:
    return " and the ".join(filter(None, [", the ".join(names[:-1]), names[-1]]))


def _choice_of_form(findings: Findings) -> list[str]:
    """Sentences on which forms are supported. Only that is decided again at other weights."""
    first, *others = findings.supported
    choice = []
    if others:
        choice = [
            f"The form is too close to call: the evidence also supports the {and_the(others)}."
        ]
    if not findings.weights:
        return choice
    changed = [
        f"at {other.num_features:,g} it is a {' or a '.join(other.supported)}"
        for other in findings.weights
        if set(other.supported) != set(findings.supported)
    ]
    if changed:
        depends = "The form depends on how many features the matrix is worth"
        return [*choice, f"{depends}: {', and '.join(changed)}."]
    least, *_, most = (other.num_features for other in findings.weights)
    holds = f"That holds whether the matrix is worth {least:,g} features or {most:,g}."
    return [*(choice or [f"Only the {first} is supported."]), holds]
