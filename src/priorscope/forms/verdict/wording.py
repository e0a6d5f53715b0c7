"""The verdict in words, for `forms` and `layers` alike."""

from collections.abc import Sequence

from priorscope.forms.verdict.chance import SHUFFLES
from priorscope.forms.verdict.findings import Findings
from priorscope.forms.verdict.permutation import HypothesisTest
from priorscope.forms.verdict.rivals import RIVALS
from priorscope.results import FITS, NO_FORM_FITS, NO_STRUCTURE

_WHY_NO_STRUCTURE = {
    "features": "nothing predicts held-out features clearly better than one cluster does",
    "raters": "the raters agree on pairs no more than chance allows",
    "cells": "the matrix can't be told from its own cells shuffled",
}


def headline(findings: Findings, num_objects: int) -> str:
    """The finding, with the structure's size and how much it explains."""
    subject = f"These {num_objects:,} objects"
    if findings.sampled:
        subject = f"A random {len(findings.objects)} of these {num_objects:,} objects"
    if findings.verdict == NO_STRUCTURE:
        chance = "" if findings.p_value is None else f" ({p_words(findings.p_value)})"
        return f"{subject} show no structure: {_WHY_NO_STRUCTURE[findings.source]}{chance}."
    share = f"explains {share_words(findings)}"
    if findings.verdict == FITS:
        text = f"{subject} fit {answer(findings)}, which {share}."
        others = findings.supported[1:]
        if others:
            text += (
                f" The form is too close to call: the evidence also supports the {and_the(others)}."
            )
    elif findings.rival:
        text = (
            f"{subject} are related, but no form fits: they are better described as "
            f"{answer(findings)}, which {share}."
        )
    else:
        text = f"{subject} are related, but no form fits. The nearest, {answer(findings)}, {share}."
    return text + _dependence(findings)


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


def _dependence(findings: Findings) -> str:
    """Whether another number of features gives a single matrix another answer."""
    if not findings.weights:
        return ""
    changed = [
        f"at {other.num_features:,g} it is a {other.supported[0]}"
        for other in findings.weights
        if findings.supported and findings.supported[0] not in other.supported
    ]
    if changed:
        return f" That depends on how many features the matrix is worth: {', and '.join(changed)}."
    least, *_, most = (other.num_features for other in findings.weights)
    return f" That holds whether the matrix is worth {least:,g} features or {most:,g}."
