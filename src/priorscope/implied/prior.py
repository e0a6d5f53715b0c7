"""One learner's implied prior, in numbers and in words."""

from dataclasses import dataclass
from typing import Any

from priorscope.arrays import Floats
from priorscope.forms.verdict.findings import Findings
from priorscope.forms.verdict.wording import description
from priorscope.names import counted
from priorscope.results import freeze_arrays
from priorscope.selection.comparison import NOTHING, HeldOutComparison
from priorscope.selection.wording import p_words


@dataclass(frozen=True, kw_only=True, eq=False)
class ImpliedPrior:
    """The Gaussian prior whose answers come nearest to one learner's.

    Attributes
    ----------
    name : str
    objects : tuple of str
    covariance : ndarray
        That of the answer, (N, N), with a mean variance of one.
    findings : Findings
        The answer's structure or coordinates.
    ceiling : float or None
        The share of the answers' variance that stays the same when a question is repeated.
    num_answers, more_needed : int
        How many answers there are, and about how many more the verdict takes; 0 if none.
    given, predicted : ndarray
        A sample of the answers, and what the prior predicted for them when they were held out.
    """

    name: str
    objects: tuple[str, ...]
    covariance: Floats
    findings: Findings
    ceiling: float | None
    num_answers: int
    more_needed: int
    given: Floats
    predicted: Floats

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @property
    def comparison(self) -> HeldOutComparison:
        assert self.findings.comparison is not None
        return self.findings.comparison

    @property
    def structured(self) -> bool:
        """Whether it was shown to treat some objects as going together."""
        return self.comparison.structured

    @property
    def answer(self) -> str:
        """A form's name, "plane", "space" or "nothing"."""
        return self.comparison.answer

    @property
    def supported(self) -> tuple[str, ...]:
        """The answer, if it is a form."""
        return self.findings.supported

    @property
    def explained(self) -> float:
        """The share of the variance of held-out answers that the prior explains."""
        return self.findings.explained or 0.0

    @property
    def explained_without_structure(self) -> float:
        """The same, for the prior in which all pairs are alike."""
        return max(1 - self.comparison[NOTHING].loss, 0.0)

    def finding(self) -> str:
        """The verdict, in a sentence or two."""
        learner, objects = f"The learner {self.name!r}", f"these {len(self.objects)} objects"
        too_few = f"{counted(self.num_answers, 'answer')} are too few to tell"
        more = f"about {self.more_needed:,} more are needed"
        if self.structured and self.more_needed:
            verdict = (
                f"{learner} treats some of {objects} as going together, but {too_few} the form of "
                f"its prior: {more}. The nearest so far, {description(self.findings)},"
            )
        elif self.structured:
            verdict = (
                f"{learner} treats some of {objects} as going together. Its implied prior, "
                f"{description(self.findings)},"
            )
        elif self.more_needed:
            return (
                f"{too_few} whether the learner {self.name!r} treats some of {objects} as going "
                f"together ({p_words(self.comparison.p_value)}): {more}."
            )
        else:
            verdict = (
                f"{learner} shows no sign of treating some of {objects} as going together "
                f"({p_words(self.comparison.p_value)}). A prior in which all pairs are alike"
            )
        return f"{verdict} explains {self.explained:.0%} of the variance of {self._yardsticks()}."

    def _yardsticks(self) -> str:
        words = "its held-out answers"
        if self.structured:
            words += f", against {self.explained_without_structure:.0%} with all pairs alike"
        if self.ceiling is not None:
            words += f"; about {self.ceiling:.0%} stays the same when a question is repeated"
        return words

    def to_dict(self) -> dict[str, Any]:
        structure = self.findings.structure
        return {
            "structured": self.structured,
            "supported": self.supported,
            **self.comparison.to_dict(),
            "explained": self.explained,
            "explained_without_structure": self.explained_without_structure,
            "ceiling": self.ceiling,
            "answers": self.num_answers,
            "questions": self.comparison.num_units,
            "inconclusive": self.more_needed > 0,
            "more_needed": self.more_needed,
            "objects": self.objects,
            "covariance": self.covariance,
            "dimensions": self.findings.dimensions,
            "coordinates": self.findings.coordinates,
            "structure": structure and structure.to_dict(),
        }
