"""Each group's answer, and the test of their difference."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from priorscope.arrays import Floats
from priorscope.forms.groups.difference import Difference
from priorscope.forms.result import Discovery
from priorscope.names import locate, with_and
from priorscope.results import Result
from priorscope.selection.wording import p_words


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GroupComparison(Result):
    """What `discover` finds in each group of raters. `result["normal"]` picks one.

    Attributes
    ----------
    column : str
        What divides the raters.
    groups : dict of Discovery
    sizes : dict
        Each group's number of raters.
    difference : Difference
        With `p_value`, and the objects that `moved`.
    maps : ndarray
        Each group's objects in a plane, (groups, N, 2), turned and scaled to match.
    """

    kind = "groups"

    column: str
    groups: dict[str, Discovery]
    sizes: dict[str, int]
    difference: Difference
    maps: Floats

    def __getitem__(self, group: str) -> Discovery:
        [place] = locate([group], list(self.groups), "group")
        return list(self.groups.values())[place]

    @property
    def objects(self) -> tuple[str, ...]:
        return next(iter(self.groups.values())).objects

    def summary(self) -> str:
        answers = (f"For “{name}”, t{own.summary()[1:]}" for name, own in self.groups.items())
        return " ".join([self.finding(), *answers])

    def finding(self) -> str:
        """Whether the groups differ, and where."""
        test, groups = self.difference, f"The groups {_quoted(self.groups)}"
        subject = "in which objects they find alike"
        if not test.is_possible:
            return (
                f"{groups} have too few people to show a difference: p could not be under "
                f"{test.least_p_value:.2g}."
            )
        how = "permuting within people" if test.within else "permuting people"
        evidence = f"({p_words(test.p_value)}, by {how})"
        if not test.significant:
            return f"{groups} show no clear difference {subject} {evidence}."
        moved = _quoted(test.moved)
        where = "without those, no difference shows" if test.confined else "others moved too"
        where = where.replace("those", "it") if len(test.moved) == 1 else where
        return f"{groups} differ {subject} {evidence}. {moved} moved most; {where}."

    def to_frame(self) -> pd.DataFrame:
        rows = {
            name: {"raters": self.sizes[name], "answer": own.answer, "explained": own.explained}
            for name, own in self.groups.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis(self.column)

    def to_dict(self) -> dict[str, Any]:
        groups = {
            name: {**own.to_dict(), "raters": self.sizes[name], "map": points.tolist()}
            for (name, own), points in zip(self.groups.items(), self.maps, strict=True)
        }
        return {
            "objects": self.objects,
            "group_by": self.column,
            "groups": groups,
            "difference": asdict(self.difference) | {"significant": self.difference.significant},
        }


def _quoted(names: Iterable[str]) -> str:
    return with_and([f"“{name}”" for name in names])
