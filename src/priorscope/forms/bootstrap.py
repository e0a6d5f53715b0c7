"""How often the answer, and each group in its structure, survives resampling the data."""

from collections import Counter
from dataclasses import dataclass

import networkx as nx

from priorscope.forms.data import Prepared
from priorscope.forms.structure import Structure
from priorscope.forms.verdict.candidates import CANDIDATES, candidates_for
from priorscope.forms.verdict.fitting import Dissimilarities
from priorscope.forms.verdict.judge import compare
from priorscope.forms.verdict.skeletons import skeleton_of
from priorscope.forms.verdict.units import units_of
from priorscope.graphs.skeleton import Skeleton
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng

Group = tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class GroupSupport:
    objects: tuple[str, ...]
    support: float


@dataclass(frozen=True, kw_only=True)
class Bootstrap:
    """The share of resamples that give each answer, and that keep each group of the structure.

    `unit` is what was resampled: "features" or "raters".
    """

    resamples: int
    forms: dict[str, float]
    groups: tuple[GroupSupport, ...]
    unit: str = "features"


def resample(
    data: Prepared,
    forms: list[str],
    shown: Structure | None,
    resamples: int,
    seed: int,
    runner: Runner,
) -> Bootstrap:
    """Resample the features, or else the raters. The groups are those of the structure `shown`."""
    unit = "raters" if data.has_raters else "features"
    form = shown.form if shown else None
    tasks: dict[Key, tuple] = {(i,): (data, forms, form, seed, i) for i in range(resamples)}
    done = runner.map(f"Resampling the {unit}", _judge_resample, tasks).values()
    wins = Counter(answer for answer, _ in done)
    kept = Counter(group for _, found in done for group in found)
    own = groups(_over_distinct(shown, data)) if shown else set()
    return Bootstrap(
        resamples=resamples,
        unit=unit,
        forms={name: wins[name] / resamples for name in [*forms, *sorted(wins)]},
        groups=tuple(
            GroupSupport(
                objects=tuple(
                    name for name, row in zip(data.objects, data.rows, strict=True) if row in group
                ),
                support=kept[group] / resamples,
            )
            for group in sorted(own, key=lambda group: (-kept[group], group))
        ),
    )


def groups(skeleton: Skeleton) -> set[Group]:
    """Objects that share a node, or that cutting one link would part from a larger rest."""
    count, graph = len(skeleton.assignments), nx.Graph(skeleton.links)
    found = [set(members) for members in skeleton.members.values()]
    for link in nx.bridges(graph):
        side = nx.node_connected_component(nx.restricted_view(graph, [], [link]), link[0])
        inside = {member for node in side for member in skeleton.members[node]}
        found.append(min(inside, set(range(count)) - inside, key=lambda s: (len(s), sorted(s))))
    return {tuple(sorted(group)) for group in found if 1 < len(group) < count}


def _over_distinct(structure: Structure, data: Prepared) -> Skeleton:
    edges = structure.edges - (len(data.rows) - len(data.firsts))
    return Skeleton(edges[data.firsts, 1].tolist(), edges[len(data.rows) :].tolist())


def _judge_resample(
    data: Prepared, forms: list[str], form: str | None, seed: int, index: int
) -> tuple[str, set[Group]]:
    """The answer, and the groups of the best structure of that `form`."""
    rng = task_rng(seed, "resample", index)
    units, own_seed = units_of(data, resample=rng), int(rng.integers(2**31))
    names = candidates_for(forms, units.size)
    rows = compare(units, names, own_seed, Runner(jobs=1)).rows
    answer = CANDIDATES[rows[0].name].answer
    of_form = [row.name for row in rows if CANDIDATES[row.name].answer == form]
    if form is None or not of_form:
        return answer, set()
    fit = CANDIDATES[of_form[0]].fit(Dissimilarities(units.dissimilarities(units.every), rng))
    return answer, groups(skeleton_of(form, fit, data.firsts))
