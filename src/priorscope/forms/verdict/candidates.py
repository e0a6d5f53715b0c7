"""The accounts of the data that a verdict compares, by name, with the simplest first.

With free terms for its objects, a chain can imitate a tree, and a ring a plane. So the simplest
forms stand twice: even, with those terms held together, and further down uneven, with them free.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from priorscope.forms.verdict import lattices, spaces, trees
from priorscope.forms.verdict.fitting import MOST_DIMENSIONS, Dissimilarities, Fit
from priorscope.selection.comparison import NOTHING

PLANE, SPACE = "plane", "space"


@dataclass(frozen=True)
class Candidate:
    """`answer` names it if it is chosen. It takes `least_objects` to differ from simpler ones."""

    answer: str
    complexity: int
    fit: Callable[[Dissimilarities], Fit]
    least_objects: int = 4


def _space(dimensions: int) -> Candidate:
    answer = PLANE if dimensions == 2 else SPACE
    return Candidate(answer, 4 + dimensions, partial(spaces.fit_space, dimensions), dimensions + 3)


CANDIDATES = {
    NOTHING: Candidate(NOTHING, 0, trees.fit_nothing, 3),
    "partition": Candidate("partition", 1, trees.fit_partition, 3),
    "tree": Candidate("tree", 2, trees.fit_tree),
    "uneven partition": Candidate("partition", 3, trees.fit_uneven_partition),
    "chain": Candidate("chain", 4, spaces.fit_line),
    "ring": Candidate("ring", 4, spaces.fit_circle),
    "hierarchy": Candidate("hierarchy", 5, trees.fit_hierarchy),
    "uneven tree": Candidate("tree", 5, trees.fit_uneven_tree),
    "uneven chain": Candidate("chain", 6, spaces.fit_uneven_line),
    "uneven ring": Candidate("ring", 6, spaces.fit_uneven_circle),
    "grid": Candidate("grid", 6, lattices.fit_grid, 6),
    "cylinder": Candidate("cylinder", 6, lattices.fit_cylinder, 6),
    PLANE: _space(2),
    **{f"{count} dimensions": _space(count) for count in (3, 4, 5, 6, MOST_DIMENSIONS)},
}


def candidates_for(forms: Collection[str], num_objects: int) -> list[str]:
    """The `forms` and the spaces, with any partition or chain that those forms could imitate."""
    answers = {NOTHING, "partition", PLANE, SPACE, *forms}
    if set(forms) != {"partition"}:
        answers.add("chain")
    return [
        name
        for name, own in CANDIDATES.items()
        if own.answer in answers and num_objects >= own.least_objects
    ]
