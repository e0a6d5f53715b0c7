"""Independent searches for each form, whose disagreement shows the search's own error."""

from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.scatter import Scatter
from priorscope.forms.scoring import Scored, Scorer
from priorscope.forms.search.effort import Effort
from priorscope.forms.search.strategy import FINE_TOLERANCE, ranked, search
from priorscope.forms.table import FORMS
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.skeleton import Skeleton
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng

# Searches are made in pairs, until the best two or three end within this many nats.
_AGREEMENT = 0.5
# A dense form is slow to search, so it is left once it trails by this and by thrice its scatter.
_FAR_BEHIND = 50


class _Found(NamedTuple):
    log_score: float
    work: float
    skeleton: Skeleton
    point: Floats


def search_forms(
    names: list[str], data: Scatter, effort: Effort, seed: int, runner: Runner
) -> tuple[list[Scored], dict[str, float]]:
    """Each form's best structure, best first, and how far its second-best search fell short."""
    found: dict[str, list[_Found]] = {name: [] for name in names}
    # In each half of a round the slowest go first. So workers finish together, and the first half
    # forecasts the second.
    unsettled = sorted(names, key=lambda name: -FORMS[name].difficulty)
    for first in range(0, effort.searches, 2):
        level = effort.redoubled() if first > 2 else effort
        tasks: dict[Key, tuple] = {
            (name, index): (name, data, level, task_rng(seed, "search", name, index))
            for index in (first, first + 1)
            for name in unsettled
        }
        stage = "Searching again where searches differ" if first else "Searching each form"
        done = runner.map(stage, _search_form, tasks)
        for name in unsettled:
            found[name] += done[name, first], done[name, first + 1]
            found[name].sort(key=lambda each: -each.log_score)
        lead = max(each[0].log_score for each in found.values())
        unsettled = [n for n in unsettled if _worth_more(n, found[n], lead, data, effort)]
        if not unsettled:
            break
    scorer = Scorer(FORMS[names[0]], data, GraphModel())
    best = [
        scorer.of_form(FORMS[name]).score(each[0].skeleton, each[0].point, FINE_TOLERANCE)
        for name, each in found.items()
    ]
    gaps = {name: round(each[0].log_score - each[1].log_score, 3) for name, each in found.items()}
    return ranked(best), gaps


def _worth_more(name: str, found: list[_Found], lead: float, data: Scatter, effort: Effort) -> bool:
    """Searches that run out of budget, or that are of a large table, will never agree."""
    form, size = FORMS[name], data.num_objects
    has_room = sum(each.work for each in found) < 0.95 * len(found) * effort.budget(form, size)
    # A lattice has so many near-best layouts that two searches can agree by chance.
    best = found[0].skeleton
    needed = 2 if form.sparse or best.is_path or best.is_cycle else 3
    scores = [each.log_score for each in found[:needed]]
    gap = scores[0] - scores[-1]
    matters = form.sparse or lead - found[0].log_score < _FAR_BEHIND + 3 * gap
    unsettled = gap > _AGREEMENT or len(scores) < needed
    return unsettled and matters and has_room and size < effort.large


def _search_form(name: str, data: Scatter, effort: Effort, rng: np.random.Generator) -> _Found:
    best = search(FORMS[name], data, GraphModel(), effort, rng)
    return _Found(best.log_score, best.scorer.work, best.skeleton, best.fit.point)
