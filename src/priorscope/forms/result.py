"""The answer for one data set, and its forms ranked by score."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from priorscope.arrays import Floats
from priorscope.errors import choose
from priorscope.forms.bootstrap import Bootstrap
from priorscope.forms.groups.difference import ALPHA
from priorscope.forms.structure import Structure
from priorscope.forms.verdict.findings import Findings
from priorscope.forms.verdict.permutation import HypothesisTest
from priorscope.forms.verdict.wording import headline, hypothesis_words
from priorscope.results import NO_FORM_FITS, NO_STRUCTURE, Result
from priorscope.selection.comparison import HeldOutComparison
from priorscope.selection.wording import p_words

# A smaller lead in log score is not worth a mention.
DECISIVE_NATS = 3.0


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Discovery(Result):
    """The `answer`, and the highest-scoring structure of each form. `result["ring"]` picks one.

    Attributes
    ----------
    structures, hypotheses : dict of Structure
        By form, and by the user's names.
    findings : Findings or None
        The verdict and its evidence, unless fit was not checked.
    tests : dict of HypothesisTest
        Each hypothesis against the same graph with the objects shuffled.
    disagreement : dict
        How far independent searches for each form ended apart, in nats.
    pooled : dict
        For each column that divides the raters into groups, the p value of their difference.
    retired : dict
        For a result that an earlier release saved, the JSON keys that are no longer computed.
    """

    kind = "forms"

    structures: dict[str, Structure]
    hypotheses: dict[str, Structure] = field(default_factory=dict)
    bootstrap: Bootstrap | None = None
    labels: tuple[str, ...] | None = None
    disagreement: dict[str, float] = field(default_factory=dict)
    findings: Findings | None = None
    tests: dict[str, HypothesisTest] = field(default_factory=dict)
    pooled: dict[str, float] = field(default_factory=dict)
    retired: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.findings or self.verdict in (NO_STRUCTURE, NO_FORM_FITS):
            for structure in self:
                structure.record_verdict(self.supported)
        if self.bootstrap and self.supported_structure:
            links = {group.link: group.support for group in self.bootstrap.groups if group.link}
            self.supported_structure.record_support(links)

    def __getitem__(self, form: str) -> Structure:
        return choose("form", form, self.structures)

    def __iter__(self) -> Iterator[Structure]:
        return iter(self.structures.values())

    def __len__(self) -> int:
        return len(self.structures)

    @property
    def best(self) -> Structure:
        """The structure with the highest log score. Even noise has one: see `answer`."""
        return next(iter(self))

    @property
    def objects(self) -> tuple[str, ...]:
        return self.best.objects

    @property
    def runner_up(self) -> Structure | None:
        """The highest-scoring structure whose graph is not the best one's."""
        return next((found for found in self if not found.is_same_graph(self.best)), None)

    @property
    def verdict(self) -> str | None:
        """One of "a form fits", "no form fits" and "no structure", or None if not checked."""
        if self.findings:
            return self.findings.verdict
        distinct = len(self.objects) - sum(len(group) - 1 for group in self.best.identical)
        apart = len(self.best.edges) == len(self.objects) and self.best.size == distinct
        by_score = NO_STRUCTURE if apart or self.best.size == 1 else None
        return self.retired.get("verdict", by_score)

    @property
    def answer(self) -> str | None:
        """A form's name, "plane", "space" or "nothing", or None if fit was not checked."""
        return self.findings.answer if self.findings else None

    @property
    def comparison(self) -> HeldOutComparison | None:
        """Each candidate's held-out loss, with the answer first."""
        return self.findings.comparison if self.findings else None

    @property
    def coordinates(self) -> Floats | None:
        """For a chain, ring, plane or space: each object's, (N, dimensions), on principal axes."""
        return self.findings.coordinates if self.findings else None

    @property
    def dimensions(self) -> int | None:
        return self.findings.dimensions if self.findings else None

    @property
    def supported(self) -> tuple[str, ...]:
        """The answer if it is a form, and otherwise empty."""
        return self.findings.supported if self.findings else ()

    @property
    def supported_structure(self) -> Structure | None:
        """The structure that the headline names, if a form fits. It need not be `best`."""
        return self.findings.structure if self.findings else None

    @property
    def explained(self) -> float | None:
        """The answer's share of the variance in similarity, beyond the baseline."""
        return self.findings.explained if self.findings else None

    @property
    def noise_ceiling(self) -> dict[str, float] | None:
        """Raters' mean correlation with the others' mean ("lower"), and with all's ("upper").

        For triplets, the same bounds on `accuracy`.
        """
        return self.findings.noise_ceiling if self.findings else None

    @property
    def accuracy(self) -> float | None:
        """The share of held-out triplet choices that the answer predicts."""
        accuracy = self.findings and self.findings.accuracy
        return accuracy.held_out if accuracy else None

    @property
    def num_features(self) -> float | None:
        """How many features the data have, or are taken to be worth."""
        return self.settings.get("num_features")

    def summary(self) -> str:
        return " ".join([self._finding(), *self._pooling(), *map(self._standing, self.hypotheses)])

    def to_frame(self) -> pd.DataFrame:
        """The comparison, with the answer first, and each form's highest log score."""
        ranking = self.ranking()
        if self.comparison is None:
            return ranking
        frame = self.comparison.to_frame().astype({"complexity": object})
        scores = ranking[["log score", "p"] if self.tests else ["log score"]]
        frame = pd.concat([frame, scores], axis=1).rename_axis("candidate")
        if self.bootstrap:
            frame["bootstrap wins"] = pd.Series(self.bootstrap.forms)
        return frame

    def ranking(self) -> pd.DataFrame:
        """The forms by their highest log scores, and then the hypotheses."""
        own = {f"yours: {name}": found for name, found in self.hypotheses.items()}
        rows: dict[str, dict[str, Any]] = {
            name: {
                "structure": self._described(found),
                "log score": found.log_score,
                "behind the best": round(self.best.log_score - found.log_score, 4),
            }
            for name, found in {**self.structures, **own}.items()
        }
        for name, test in self.tests.items():
            rows[f"yours: {name}"] |= {"p": test.p_value, "gain over one cluster": test.gain}
        for name, nats in self.disagreement.items():
            rows[name]["restarts differ by"] = nats
        for name in self.structures if self.findings else ():
            rows[name]["supported"] = name in self.supported
        for name in self.structures if self.bootstrap else ():
            rows[name]["bootstrap wins"] = self.bootstrap and self.bootstrap.forms[name]
        return pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="form"))

    def to_dict(self) -> dict[str, Any]:
        return {
            "objects": self.objects,
            "best": self.best.form,
            "disagreement": self.disagreement,
            "verdict": self.verdict,
            **verdict_keys(self.findings, self.num_features),
            "forms": {name: found.to_dict() for name, found in self.structures.items()},
            "hypotheses": hypothesis_keys(self.hypotheses, self.tests),
            "identical": [[self.objects[i] for i in group] for group in self.best.identical],
            "bootstrap": self.bootstrap,
            "pooled": self.pooled,
            **self.retired,
        }

    def _first_like(self, found: Structure) -> Structure:
        """The highest-ranked structure with the same graph, as a chain is for a one-row grid."""
        return next(filter(found.is_same_graph, self), found)

    def _described(self, found: Structure) -> str:
        first = self._first_like(found)
        return found.description + ("" if first is found else f", the same as the {first.form}")

    def _finding(self) -> str:
        if self.findings:
            return headline(self.findings, len(self.objects), list(self.structures))
        if "verdict" in self.retired:
            return f"An earlier release's verdict: {self.verdict}. The {self._ranking()}"
        if self.verdict == NO_STRUCTURE:
            left = "in one cluster" if self.best.size == 1 else "unlinked"
            return (
                f"Fit was not checked, but by score these {len(self.objects)} objects show no "
                f"structure: they are best left {left}."
            )
        return f"Fit was not checked, and even noise has a winner: the {self._ranking()}"

    def _pooling(self) -> list[str]:
        return [
            f"But the raters differ by “{column}” ({p_words(p_value)}), and this pools them."
            for column, p_value in self.pooled.items()
            if p_value <= ALPHA
        ]

    def _ranking(self) -> str:
        best, second = self.best, self.runner_up
        opening = (
            f"best structure found for these {len(self.objects)} objects is {best.description}"
        )
        if second is None:
            why = "gave another graph" if len(self) > 1 else "was tried"
            return f"{opening}. No other form {why}."
        lead = best.log_score - second.log_score
        text = f"{opening}, {lead:,.1f} nats ahead of the nearest rival, {second.description}."
        if lead < max(self.disagreement.get(found.form, 0.0) for found in (best, second)):
            text += " Repeated searches differ by more than that."
        return text

    def _standing(self, name: str) -> str:
        if name in self.tests:
            return hypothesis_words(name, self.tests[name])
        lead = self.hypotheses[name].log_score - self.best.log_score
        if abs(lead) < 0.05:
            return f"Your hypothesis “{name}” scores the same."
        side = "higher" if lead > 0 else "lower"
        return f"Your hypothesis “{name}” scores {abs(lead):,.1f} nats {side}."


def verdict_keys(findings: Findings | None, num_features: float | None) -> dict[str, Any]:
    """What `forms`, and each layer of `layers`, add to `result.json` beside the verdict."""
    accuracy = findings.accuracy if findings else None
    comparison = findings.comparison if findings else None
    coordinates = findings.coordinates if findings else None
    return {
        "answer": findings.answer if findings else None,
        **(comparison.to_dict() if comparison else {"comparison": None}),
        "dimensions": findings.dimensions if findings else None,
        "coordinates": None if coordinates is None else coordinates.tolist(),
        "supported": findings.supported if findings else (),
        "explained": findings.explained if findings else None,
        "num_features": num_features,
        "noise_ceiling": findings.noise_ceiling if findings else None,
        "accuracy": accuracy.held_out if accuracy else None,
        "findings": findings and findings.to_dict(),
    }


def hypothesis_keys(
    hypotheses: dict[str, Structure], tests: dict[str, HypothesisTest]
) -> dict[str, Any]:
    return {
        name: found.to_dict() | (asdict(tests[name]) if name in tests else {})
        for name, found in hypotheses.items()
    }
