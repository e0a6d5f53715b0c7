"""The verdict in words, for `forms` and `layers` alike."""

from collections.abc import Sequence

from priorscope.forms.table import FORMS
from priorscope.forms.verdict.findings import Findings
from priorscope.forms.verdict.fitting import MOST_DIMENSIONS
from priorscope.forms.verdict.permutation import HypothesisTest
from priorscope.results import FITS, NO_STRUCTURE
from priorscope.selection.wording import p_words


def headline(findings: Findings, num_objects: int, searched: Sequence[str]) -> str:
    """The answer among the forms `searched`, with its size and what it explains."""
    subject = f"These {num_objects:,} objects"
    if findings.comparison is None:
        forms = "".join(f", the {form}" for form in findings.supported)
        return f"An earlier release's verdict on {subject.lower()}: {findings.verdict}{forms}."
    if findings.verdict == NO_STRUCTURE:
        return (
            f"{subject} show no structure: no form or space predicts held-out "
            f"{findings.comparison.unit}s clearly better than unrelated objects do "
            f"({p_words(findings.comparison.p_value)})."
        )
    if findings.verdict == FITS:
        return f"{subject} fit {description(findings)}{among(searched)}, {share_words(findings)}."
    return (
        f"{subject} are related, but no form fits{among(searched)}: they are better described as "
        f"{description(findings)}, {share_words(findings)}."
    )


def among(searched: Sequence[str]) -> str:
    """A verdict says nothing of a form that was not searched for."""
    if set(searched) >= set(FORMS):
        return ""
    names = [name for name in FORMS if name in searched]
    return f" (only the {and_the(names)} {'was' if len(names) == 1 else 'were'} searched for)"


def description(findings: Findings) -> str:
    """The answer, such as "a ring of 12 clusters" or "points in a plane"."""
    if findings.structure:
        return findings.structure.description
    if findings.dimensions == 2:
        return "points in a plane"
    count = "many" if findings.dimensions == MOST_DIMENSIONS else findings.dimensions
    return f"points in a space of {count} dimensions"


def share_words(findings: Findings) -> str:
    accuracy = findings.accuracy
    if accuracy is None:
        # Rounding should not claim a perfect fit.
        digits = int(0.995 <= (findings.explained or 0) < 0.9995)
        return f"which explains {findings.explained:.{digits}%} of the variance in similarity"
    yardsticks = f"chance is {accuracy.chance:.0%}"
    if accuracy.ceiling:
        yardsticks += ", and the noise ceiling {lower:.0%} to {upper:.0%}".format(
            **accuracy.ceiling
        )
    return f"which predicts {accuracy.held_out:.0%} of held-out choices ({yardsticks})"


def hypothesis_words(name: str, test: HypothesisTest, where: str = "") -> str:
    verb = "fits" if test.p_value <= 0.05 else "does not fit clearly"
    return (
        f"Your hypothesis “{name}” {verb} better than with the objects shuffled{where} "
        f"({p_words(test.p_value)}), and explains {test.explained:.0%}."
    )


def and_the(names: Sequence[str]) -> str:
    return " and the ".join(filter(None, [", the ".join(names[:-1]), names[-1]]))
