"""What the probes say about one learner, in numbers and in words."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import stats

from priorscope.arrays import Floats
from priorscope.forms.verdict.candidates import SPACE
from priorscope.learners.controls import Control
from priorscope.measure.pull import LEAST_OBJECTS, OTHER
from priorscope.numerics.statistics import Mean, lower_median
from priorscope.priors.wishart import MAX_DOF
from priorscope.results import freeze_arrays
from priorscope.selection.comparison import NOTHING, HeldOutComparison
from priorscope.selection.wording import p_words

# A typical direction's variance is then out by more than a quarter.
_POOR_FIT = 0.25
_NEGLIGIBLE = 1e-9


def _no_probes() -> Floats:
    return np.empty(0)


@dataclass(frozen=True, kw_only=True, eq=False)
class Bias:
    """What one learner assumes. If that could not be measured, `failure` says why.

    Arrays have a row for each probe on which training did not diverge. `repeated`, `rotated` and
    `reordered` are shape distances from the learner's covariance to its covariance when trained
    again: on the same probe, on a rotation, and (if it has no noise) on the rows in another order.
    `data_variances` and `learned_variances`, (probes, N), are along the probe's principal axes,
    and have a mean of one.

    `structured` is whether plain and rotated runs differ, by a test with this `p_value`. If it is
    `inconclusive`, the probes neither show structure nor rule it out. The `comparison` of forms is
    by the `pulls`, after this many `generations` of learning from the learner's own covariance.
    """

    title: str
    num_objects: int
    num_features: int
    structured: bool | None = None
    inconclusive: bool = False
    p_value: float = math.nan
    rotated: Floats = field(default_factory=_no_probes)
    repeated: Floats = field(default_factory=_no_probes)
    reordered: Floats = field(default_factory=_no_probes)
    pulls: dict[str, Floats] = field(default_factory=dict)
    comparison: HeldOutComparison | None = None
    generations: int = 1
    uncompared_forms: tuple[str, ...] = ()  # Named by a release that made no comparison.
    data_variances: Floats = field(default_factory=_no_probes)
    learned_variances: Floats = field(default_factory=_no_probes)
    implied_dof: Floats = field(default_factory=_no_probes)
    implied_distance: Floats = field(default_factory=_no_probes)
    diverged: int = 0
    unconverged: int = 0
    failure: str | None = None

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @property
    def excess(self) -> float:
        """How much more a rotation changes the covariance than training again does."""
        return self._excess.value

    @property
    def excess_se(self) -> float:
        return self._excess.error

    @property
    def excess_margin(self) -> float:
        """Half the width of the excess's 95% interval."""
        return float(stats.t.ppf(0.975, len(self.rotated) - 1)) * self.excess_se

    @property
    def pull(self) -> dict[str, float]:
        """For each form, from 0 (no pull) to 1 (the covariance has that form exactly)."""
        return {form: self._pull(form).value for form in self.pulls}

    @property
    def pull_se(self) -> dict[str, float]:
        return {form: self._pull(form).error for form in self.pulls}

    @property
    def answer(self) -> str | None:
        """A form, "plane", "space", "other" for structure of none of these, or "nothing".

        It is None if the forms were not compared, as with too few objects.
        """
        if self.comparison:
            return self.comparison.answer
        return NOTHING if self.structured is False else None

    @property
    def supported(self) -> tuple[str, ...]:
        """The form or plane that it favours, if there is one."""
        if self.comparison is None:
            return self.uncompared_forms
        return () if self.answer in (NOTHING, SPACE, OTHER) else (self.comparison.answer,)

    @property
    def depends_on_order(self) -> bool:
        """Whether reordering the objects does most of what a rotation does."""
        return bool(self.structured and np.nansum(self.reordered) > self.rotated.sum() / 2)

    @property
    def eigenvalue_power(self) -> float | None:
        """The p for which learned variances go as the data's to the power p, if there is one."""
        seen = self.data_variances > _NEGLIGIBLE
        if not seen.any() or (seen.sum(axis=1) < 3).any():
            return None
        both = np.maximum([self.data_variances, self.learned_variances], _NEGLIGIBLE)
        logs = np.ma.array(np.log(both), mask=[~seen, ~seen])
        given, learned = ((part - part.mean(axis=1, keepdims=True)).compressed() for part in logs)
        (power,), *_ = np.linalg.lstsq(given[:, None], learned)
        return float(power) if np.std(learned - power * given) < _POOR_FIT / 2 else None

    @property
    def wishart_dof(self) -> float | None:
        """The median degrees of freedom that it implies; None at a limit of the search."""
        median = lower_median(self.implied_dof)
        return median if self.num_objects < median < MAX_DOF else None

    @property
    def wishart_distance(self) -> float:
        """The median shape distance that those degrees of freedom leave unexplained."""
        return lower_median(self.implied_distance)

    def agrees_with(self, control: Control) -> bool:
        """Whether this is the control's known answer."""
        if self.structured != control.structured:
            return False
        if control.form is None or self.num_objects < LEAST_OBJECTS:
            return not self.supported
        return self.supported == (control.form,)

    def finding(self) -> str:
        """The verdict as a clause, with its error bar."""
        if self.failure:
            return f"the bias of {self.title} could not be measured"
        figure = f"excess {round(self.excess, 2) + 0.0:.2f} ± {self.excess_se:.2f}"
        tested = [p_words(self.p_value)] if self.structured else []
        excess = f"({'; '.join([*tested, figure, *self._training_faults()])})"
        if self.inconclusive:
            return f"these probes can't tell whether {self.title} assumes structure {excess}"
        if not self.structured:
            return f"{self.title} shows no sign of assuming structure among the objects {excess}"
        verdict = f"{self.title} assumes structure among the objects {excess}"
        if self.depends_on_order:
            verdict = f"{self.title} assumes structure among particular objects {excess}"
            verdict += ", or else fixes its own random seed,"
        if self.supported:
            return f"{verdict} and pulls toward {_either(self.supported)}"
        if self.num_objects < LEAST_OBJECTS:
            return verdict.rstrip(",")
        if self.answer == SPACE:
            return f"{verdict} and pulls toward a space of a few dimensions, but toward no form"
        forms = (form for form in self.pulls if form != SPACE)
        return f"{verdict} but has no clear pull toward {_either(forms)}"

    def description(self) -> str:
        """For an unstructured learner, what it does to eigenvalues, and the Wishart like it."""
        power = self.eigenvalue_power
        if power is None:
            text = "It changes the data's eigenvalues, though not by any one power"
        else:
            text = f"It raises the data's eigenvalues to the power {round(power, 2) + 0.0:.2f}"
        if wishart_fits_poorly(self.wishart_distance, self.num_objects):
            return f"{text}, and no Wishart prior describes it well."
        if self.wishart_dof is None:
            return f"{text}."
        text += f", and is like a Wishart prior with {self.wishart_dof:,.0f} degrees of freedom"
        if abs(self.wishart_dof / (self.num_features + self.num_objects + 1) - 1) < 0.05:
            text += " (features + objects + 1, as any square root gives on a table of this size)"
        return f"{text}."

    def cautions(self) -> list[str]:
        """What a reader of the verdict should also know."""
        if self.failure:
            return [f"The bias of {self.title} was not measured. {self.failure}"]
        notes = []
        if self.inconclusive:
            notes.append(f"It takes more probes to tell what {self.title} assumes.")
        if self.depends_on_order:
            notes.append(
                f"The order of the objects matters to {self.title}. If it is not meant to, have "
                "it draw its random numbers from the generator that it is given."
            )
        if self.structured and self.num_objects < LEAST_OBJECTS:
            notes.append(f"Forms can be told apart only with at least {LEAST_OBJECTS} objects.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        uncompared = {"answer": self.answer, "comparison": None, "comparison_p_value": None}
        return {
            "structured": self.structured,
            "inconclusive": self.inconclusive,
            "p_value": self.p_value,
            **(self.comparison.to_dict() if self.comparison else uncompared),
            "excess": self.excess,
            "excess_se": self.excess_se,
            "pull": self.pull,
            "pull_se": self.pull_se,
            "supported": self.supported,
            "generations": self.generations,
            "eigenvalue_power": self.eigenvalue_power,
            "wishart_dof": self.wishart_dof,
            "wishart_dof_distance": self.wishart_distance,
            "depends_on_order": self.depends_on_order,
            "probes": len(self.rotated),
            "failure": self.failure,
        }

    def _training_faults(self) -> list[str]:
        """On how many probes training went wrong, since the verdict holds only for the rest."""
        total, faults = len(self.rotated) + self.diverged, []
        if self.diverged:
            faults.append(f"it diverged on {self.diverged} of {total} probes, which are left out")
        if self.unconverged:
            faults.append(f"it had not converged on {self.unconverged} of {total} probes")
        return faults

    @property
    def _excess(self) -> Mean:
        return Mean.of(self.rotated - self.repeated)

    def _pull(self, form: str) -> Mean:
        if len(self.pulls[form]) or self.num_objects < LEAST_OBJECTS:
            return Mean.of(self.pulls[form])
        # The learner was its own twin, or added nothing to the probes' own similarities.
        return Mean(0.0, 0.0, math.inf)


def wishart_fits_poorly(distance: float, num_objects: int) -> bool:
    return not distance <= _POOR_FIT * math.sqrt(num_objects)


def findings(biases: Iterable[Bias]) -> str:
    """A sentence for each learner."""
    return " ".join(sentence(bias.finding()) for bias in biases)


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def finding_of(title: str, bias: Bias | None) -> str:
    """A learner's verdict as a clause. If none was measured, it says so."""
    return bias.finding() if bias else f"the bias of {title} was not measured"


def _either(forms: Iterable[str]) -> str:
    *first, last = forms
    return f"a {', '.join(first)} or {last}" if first else f"a {last}"
