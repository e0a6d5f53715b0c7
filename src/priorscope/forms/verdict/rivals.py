"""The accounts of the data that stand beside the forms, by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from priorscope.covariance.objectives import Objective
from priorscope.forms.sparse.rival import rival_graph
from priorscope.forms.verdict.candidate import Candidate
from priorscope.forms.verdict.graphs import refit
from priorscope.forms.verdict.spaces import Space, circle, line
from priorscope.graphs.skeleton import Skeleton


@dataclass(frozen=True)
class Rival:
    """`fit` takes the rival's name, the data, and the structure that the search found for each
    form. It gives None if it does not suit the data."""

    description: str
    fit: Callable[[str, Objective, Mapping[str, Skeleton]], Candidate | None]


# The simplest come first: where no form fits, the first that does is named.
RIVALS = {
    "line": Rival("points on a line", partial(line, "chain")),
    "circle": Rival("points on a circle", partial(circle, "ring")),
    "plane": Rival("points in a plane, or in more dimensions", Space(2)),
    "graph": Rival("a sparse graph of no fixed form", rival_graph),
    "3 dimensions": Rival("a space of three or more dimensions", Space(3)),
    "5 dimensions": Rival("a space of five or more dimensions", Space(5)),
    "8 dimensions": Rival("a space of more than five dimensions", Space(8)),
}


def fit_candidates(data: Objective, found: Mapping[str, Skeleton]) -> list[Candidate]:
    """The forms' structures and every rival, all with a shared baseline."""
    rivals = (rival.fit(name, data, found) for name, rival in RIVALS.items())
    return [*refit(data, found), *filter(None, rivals)]
