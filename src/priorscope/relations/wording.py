"""The verdict on a relation, in sentences."""

from typing import TYPE_CHECKING

from priorscope.relations.chance import LEAST_P_VALUE
from priorscope.relations.table import FORMS
from priorscope.relations.verdict import LEAST_EXPLAINED, SIGNIFICANCE, could_be_activity
from priorscope.results import NO_FORM_FITS, NO_STRUCTURE

if TYPE_CHECKING:
    from priorscope.relations.result import RelationalDiscovery

_FEW = 12
_ACTIVITY = "some objects sending or receiving more than others"


def finding(result: "RelationalDiscovery") -> str:
    """Whether there is structure, which forms are supported, and how much they explain."""
    kind = "counts" if result.counts else "links"
    subject = f"The {kind} among these {len(result.objects)} objects"
    chance = f"{as_p(result.p_value)} against their own pairs, shuffled"
    all_tried = len(result) == len(FORMS)
    if result.verdict == NO_STRUCTURE:
        text = f"{subject} show no clear structure ({chance}; it takes {SIGNIFICANCE})."
        if len(result.objects) < _FEW:
            text += " Among so few, even a perfect form can be chance."
        return text
    if result.verdict == NO_FORM_FITS:
        most = max(found.explained for found in result)
        reason = (
            f"the closest wiring explains {most:.0%} of what a free one does, and it takes "
            f"{LEAST_EXPLAINED:.0%}"
            if most < LEAST_EXPLAINED
            else f"the closest wirings add little to {_ACTIVITY}"
        )
        form = "no form" if all_tried else "no form that was tried"
        return f"{subject} are not random ({chance}), but {form} fits: {reason}."

    found, others = result.structure, result.supported[1:]
    among = "" if all_tried else ", among the forms tried"
    tie = f", but it can't be told from the {' or the '.join(others)}" if others else ""
    parts = [
        f"{subject} are best described by {found.description}{among}{tie}.",
        f"They are not random ({chance}), and its wiring explains {found.deviance_explained:.0%} "
        f"of their deviance, which is {found.explained:.0%} of what a free wiring does.",
    ]
    if could_be_activity(found):
        parts.append(f"That fit could also come from {_ACTIVITY}.")
    if result.best.log_score - found.log_score > 1e-3:
        parts.append(f"The {result.best.form} scores higher, but fails the checks of its wiring.")
    return " ".join(parts)


def standing(result: "RelationalDiscovery", name: str) -> str:
    """How a user's hypothesis fares against chance, and against the structure found."""
    found, rival = result.hypotheses[name], result.structure
    lead, p_value = found.log_score - rival.log_score, found.p_value or 1.0
    gap = f"{abs(lead):,.1f} nats {'higher' if lead > 0 else 'lower'} than"
    beats = p_value <= 0.05
    text = (
        f"Your hypothesis “{name}”, read as {found.description}, does {'' if beats else 'no '}"
        f"better than with the objects shuffled ({as_p(p_value)}), and scores "
        f"{'the same as' if abs(lead) < 0.05 else gap} the {rival.form} found."
    )
    if beats and not found.explained:
        text += " But the data contradict its wiring."
    return text


def as_p(value: float) -> str:
    return f"p {'≤' if value <= LEAST_P_VALUE else '='} {value:.2g}"
