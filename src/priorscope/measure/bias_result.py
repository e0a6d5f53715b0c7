"""The result of measuring learners' biases."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from priorscope.learners.lineup import pick
from priorscope.measure.verdict import Bias, findings
from priorscope.results import Result
from priorscope.selection.comparison import HeldOutComparison

_WORDS = {True: "yes", False: "no", None: "not measured"}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BiasResult(Result):
    """What each learner assumes. Attributes describe the first, and `learners` holds them all.

    `objects` names the rows of the user's table, and is empty if the probes were generated.
    `controls` says, of each control that was added as a check, whether it got its known answer.
    """

    kind: ClassVar[str] = "bias"

    objects: tuple[str, ...]
    learners: dict[str, Bias]
    controls: dict[str, bool]

    def bias(self, learner: str | None = None) -> Bias:
        """One learner's measurements."""
        return pick(self.learners, learner)

    @property
    def structured(self) -> bool | None:
        return self.bias().structured

    @property
    def excess(self) -> float:
        return self.bias().excess

    @property
    def excess_se(self) -> float:
        return self.bias().excess_se

    @property
    def pull(self) -> dict[str, float]:
        return self.bias().pull

    @property
    def supported(self) -> tuple[str, ...]:
        return self.bias().supported

    @property
    def answer(self) -> str | None:
        return self.bias().answer

    @property
    def comparison(self) -> HeldOutComparison | None:
        return self.bias().comparison

    def summary(self) -> str:
        first, *others = (bias for name, bias in self.learners.items() if name not in self.controls)
        unstructured = first.structured is False and not first.inconclusive
        parts = [findings([first]), first.description() if unstructured else "", findings(others)]
        if missed := [name for name, right in self.controls.items() if not right]:
            parts.append(f"But these probes give the wrong answer for {', '.join(missed)}.")
        elif self.controls:
            parts.append(f"All {len(self.controls)} controls get their known answers.")
        return " ".join(filter(None, parts))

    def to_frame(self) -> pd.DataFrame:
        return bias_table(self.learners)

    def to_dict(self) -> dict[str, Any]:
        learners = {name: bias.to_dict() for name, bias in self.learners.items()}
        name, first = next(iter(self.learners.items()))
        size = {"num_objects": first.num_objects, "num_features": first.num_features}
        about = {"objects": self.objects, **size, "controls": self.controls, "learners": learners}
        return {"learner": name, **learners[name], **about}


def bias_table(biases: Mapping[str, Bias]) -> pd.DataFrame:
    """A line for each learner: its verdict, its excess, and its pull toward each form."""
    rows = {
        name: {
            "structured": "unclear" if bias.inconclusive else _WORDS[bias.structured],
            "excess": round(bias.excess, 3) + 0.0,
            "excess_se": round(bias.excess_se, 3),
            **{form: round(pull, 3) + 0.0 for form, pull in bias.pull.items()},
            "supported": ", ".join(bias.supported),
            "answer": bias.answer or "",
        }
        for name, bias in biases.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("learner")
