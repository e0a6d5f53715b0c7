"""The forms of one data set, ranked."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from priorscope.errors import choose
from priorscope.forms.bootstrap import Bootstrap
from priorscope.forms.holdout import NO_FORM_FITS, NO_STRUCTURE, HeldOut
from priorscope.forms.structure import Structure
from priorscope.results import Result

# Odds of 20 to 1. Laplace's method and the search can each be out by a nat or two.
DECISIVE_NATS = 3.0


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Discovery(Result):
    """The best structure of each form, best first. `result["ring"]` picks one.

    `disagreement` is how far independent searches for each form ended apart, in nats.
    """

    kind = "forms"

    structures: dict[str, Structure]
    hypotheses: dict[str, Structure] = field(default_factory=dict)
    held_out: HeldOut | None = None
    bootstrap: Bootstrap | None = None
    labels: tuple[str, ...] | None = None
    disagreement: dict[str, float] = field(default_factory=dict)

    def __getitem__(self, form: str) -> Structure:
        return choose("form", form, self.structures)

    def __iter__(self) -> Iterator[Structure]:
        return iter(self.structures.values())

    def __len__(self) -> int:
        return len(self.structures)

    @property
    def best(self) -> Structure:
        return next(iter(self))

    @property
    def objects(self) -> tuple[str, ...]:
        return self.best.objects

    @property
    def too_close(self) -> tuple[str, ...]:
        """The other forms whose own, different structures are within `margin` of the best."""
        leads = {found.form: self.best.log_score - found.log_score for found in self._rivals()}
        return tuple(form for form, lead in leads.items() if lead < self.margin(form))

    def margin(self, form: str) -> float:
        """The least decisive lead over a form: three nats, or more if either's searches differ."""
        doubts = (self.disagreement.get(name, 0.0) for name in (self.best.form, form))
        return max(DECISIVE_NATS, *doubts)

    @property
    def verdict(self) -> str | None:
        """One of "a form fits", "no form fits" and "no structure", or None if not checked."""
        if self.held_out is not None:
            return self.held_out.verdict
        distinct = len(self.objects) - sum(len(group) - 1 for group in self.best.identical)
        apart = self.best.form == "partition" and self.best.size == distinct
        return NO_STRUCTURE if apart or self.best.size == 1 else None

    def summary(self) -> str:
        return " ".join([self._finding(), *map(self._standing, self.hypotheses)])

    def to_frame(self) -> pd.DataFrame:
        own = {f"yours: {name}": found for name, found in self.hypotheses.items()}
        rows: dict[str, dict[str, Any]] = {
            name: {
                "structure": self._described(found),
                "log score": found.log_score,
                "behind the best": self.best.log_score - found.log_score,
            }
            for name, found in {**self.structures, **own}.items()
        }
        for name, nats in self.disagreement.items():
            rows[name]["restarts differ by"] = nats
        for name, value in self.held_out.log_likelihood.items() if self.held_out else ():
            rows.setdefault(name, {"structure": "baseline"})["held-out nats per feature"] = value
        for name, share in self.bootstrap.forms.items() if self.bootstrap else ():
            rows[name]["bootstrap wins"] = share
        return pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="form"))

    def to_dict(self) -> dict[str, Any]:
        return {
            "objects": self.objects,
            "best": self.best.form,
            "too_close": self.too_close,
            "disagreement": self.disagreement,
            "verdict": self.verdict,
            "forms": {name: found.to_dict() for name, found in self.structures.items()},
            "hypotheses": {name: found.to_dict() for name, found in self.hypotheses.items()},
            "identical": [[self.objects[i] for i in group] for group in self.best.identical],
            "held_out": self.held_out,
            "bootstrap": self.bootstrap,
        }

    def _first_like(self, found: Structure) -> Structure:
        """The highest-ranked structure with the same graph, as a chain is for a one-row grid."""
        return next(filter(found.is_same_graph, self), found)

    def _rivals(self) -> list[Structure]:
        return [found for found in self if self._first_like(found) is found][1:]

    def _described(self, found: Structure) -> str:
        first = self._first_like(found)
        return found.description + ("" if first is found else f", the same as the {first.form}")

    def _finding(self) -> str:
        best, others = self.best, self._rivals()
        if self.verdict == NO_STRUCTURE:
            why = (
                "nothing predicts held-out features clearly better than unrelated objects do"
                if self.held_out
                else f"they are best left {'in one cluster' if best.size == 1 else 'unlinked'}"
            )
            return f"These {len(self.objects)} objects show no structure: {why}."
        if self.verdict == NO_FORM_FITS:
            return (
                f"These {len(self.objects)} objects are related, but no form fits: a shrinkage "
                "covariance predicts held-out features clearly better than every form tried. "
                f"The nearest is {best.description}."
            )
        opening = f"The best structure for these {len(self.objects)} objects is {best.description}"
        if not others:
            why = "gave another graph" if len(self) > 1 else "was tried"
            return f"{opening}. No other form {why}."
        if self.too_close:
            verb = "is" if len(self.too_close) == 1 else "are"
            margin = max(map(self.margin, self.too_close))
            why = ", which is how far repeated searches differ," if margin > DECISIVE_NATS else ""
            return (
                f"{opening}, but the form is too close to call: within {round(margin, 1):,g} nats "
                f"of it{why} {verb} the {_and(self.too_close)}."
            )
        lead = best.log_score - others[0].log_score
        return f"{opening}, {lead:,.1f} nats ahead of the nearest rival, {others[0].description}."

    def _standing(self, name: str) -> str:
        lead = self.hypotheses[name].log_score - self.best.log_score
        if abs(lead) < 0.05:
            return f"Your hypothesis “{name}” scores the same."
        side = "higher" if lead > 0 else "lower"
        return f"Your hypothesis “{name}” scores {abs(lead):,.1f} nats {side}."


def _and(names: tuple[str, ...]) -> str:
    return " and the ".join(filter(None, [", the ".join(names[:-1]), names[-1]]))
