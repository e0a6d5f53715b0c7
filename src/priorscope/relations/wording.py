"""The verdict on a relation, in sentences."""

from typing import TYPE_CHECKING

from priorscope.names import counted
from priorscope.relations.spaces import SPACES
from priorscope.relations.table import FORMS
from priorscope.selection.comparison import HeldOutComparison
from priorscope.selection.wording import p_words

if TYPE_CHECKING:
    from priorscope.relations.result import RelationalDiscovery

_FEW = 12


def finding(result: "RelationalDiscovery") -> str:
    """The answer, what it was judged on, and any equally simple form that does about as well."""
    comparison, size = result.comparison, len(result.objects)
    kind = "contests" if result.contests else "counts" if result.counts else "links"
    subject = f"The {kind} among these {size} objects"
    if comparison is None:
        found = f": {result.structure.description}" if result.supported else ""
        return f"{subject} were saved with the verdict “{result.verdict}”{found}."
    test = (
        "who wins in held-out pairs better than a coin does"
        if result.contests
        else "held-out pairs better than each object's activity does"
    )
    if not comparison.structured:
        text = f"{subject} show no clear structure: nothing clearly predicts {test}"
        few = " Among so few, even a true form can be missed." * (size < _FEW)
        return f"{text} ({p_words(result.p_value)}).{few}"
    among = "" if len(result) == len(FORMS) else ", among the forms tried"
    text = f"{subject} are best described by {_described(result)}{among}"
    rivals = _equals(comparison)
    if rivals:
        text += f", though {' or '.join(rivals)} does about as well"
    return f"{text}. It predicts {test} ({p_words(result.p_value)})."


def standing(result: "RelationalDiscovery", name: str) -> str:
    """How a user's hypothesis fares against chance, and against the highest score."""
    found, rival = result.hypotheses[name], result.best
    lead, p_value = found.log_score - rival.log_score, found.p_value or 1.0
    gap = f"{abs(lead):,.1f} nats {'higher' if lead > 0 else 'lower'} than"
    beats = p_value <= 0.05
    text = (
        f"Your hypothesis “{name}”, read as {found.description}, does {'' if beats else 'no '}"
        f"better than with the objects shuffled ({p_words(p_value)}), and scores "
        f"{'the same as' if abs(lead) < 0.05 else gap} the top-scoring {rival.form}."
    )
    if beats and not found.deviance_explained:
        text += " But the data contradict its wiring."
    return text


def _described(result: "RelationalDiscovery") -> str:
    if result.answer in SPACES:
        space = SPACES[result.answer]
        counts_as = f" (a {space.form} without clusters)" if space.form else ""
        return f"nearness {'on' if space.form else 'in'} {space.noun}{counts_as}"
    if result.blocks is not None:
        return f"{counted(result.blocks.max() + 1, 'cluster')} whose wiring is that of no form"
    return result.structure.description


def _equals(comparison: HeldOutComparison) -> list[str]:
    """The other forms that are as simple as the answer, and within the margin."""
    answer, *others = comparison.rows
    close = [
        _noun(row.name)
        for row in others
        if row.complexity == answer.complexity and row.share >= 1 - comparison.margin
    ]
    return [noun for noun in dict.fromkeys(close) if noun != _noun(answer.name)]


def _noun(name: str) -> str:
    form = SPACES[name].form if name in SPACES else name
    return FORMS[form].noun if form in FORMS else name
