"""Which form does this relation have?"""

from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Any

import numpy as np

from priorscope.errors import InputError, choose, naming
from priorscope.relations.chance import structure_p_value
from priorscope.relations.explained import ceiling
from priorscope.relations.hypotheses import readings, tested
from priorscope.relations.likelihood import Relation
from priorscope.relations.result import RelationalDiscovery
from priorscope.relations.search import search
from priorscope.relations.structure import describe
from priorscope.relations.table import FORMS
from priorscope.relations.verdict import judge
from priorscope.tables.relations import as_relation
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Key, Runner
from priorscope.tasks.seeds import task_rng

EFFORTS = {"quick": 0.1, "default": 1.0, "thorough": 6.0}

# Independent searches. How far they end apart shows the search's own error.
_RESTARTS = 2

_log_score = attrgetter("log_score")


def discover_relations(
    data: Any,
    *,
    forms: Iterable[str] | None = None,
    kind: str | None = None,
    effort: str = "default",
    hypotheses: Mapping[str, Any] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> RelationalDiscovery:
    """Find the best structure of each form for links or counts (Kemp and Tenenbaum, 2008).

    Parameters
    ----------
    data : table, DataFrame, array, list of pairs or NetworkX graph
        A square from row to column, with NaN for a missing cell; or a list of links or of events,
        such as winner and loser. `read_relations` reads files, and has more options.
    forms : iterable of str, optional
        The forms to try; all 18 by default.
    kind : {"links", "counts"}, optional
        By default, links if no value is above 1.
    effort : {"quick", "default", "thorough"}
        How long to search.
    hypotheses : mapping, optional
        Your own structures by name. Each is a list of the objects or of groups in order, a mapping
        from objects to groups or ranks, a NetworkX graph, or a mapping with `labels` and `links`.
    seed : int
        The same seed gives the same result, whatever `jobs` is.
    jobs : int, optional
        Worker processes; all cores by default.
    progress : callable
        Called with a stage's name, the steps done and the steps in all.

    Returns
    -------
    RelationalDiscovery
        The verdict, and each form's best structure.

    Examples
    --------
    >>> import numpy as np
    >>> import priorscope as ps
    >>> wins = 6 * np.triu(np.ones((8, 8)), 1)
    >>> ps.discover_relations(wins, jobs=1).supported
    ('order',)
    """
    asked = [forms] if isinstance(forms, str) else list(forms or FORMS)
    chosen = {choose("form", name, FORMS).name for name in asked}
    names, level = [name for name in FORMS if name in chosen], choose("effort", effort, EFFORTS)
    if hypotheses is not None and not isinstance(hypotheses, Mapping):
        raise InputError("Give hypotheses by name, as in hypotheses={'mine': ...}.")
    runner = Runner(jobs=jobs, progress=progress)
    table = as_relation(data, kind=kind)
    relation, options = Relation.of(table), {}
    for name, hypothesis in (hypotheses or {}).items():
        with naming(f"Hypothesis {name!r}"):
            options[str(name)] = readings(hypothesis, table.objects)

    tasks: dict[Key, tuple] = {
        (restart,): (relation, names, level, task_rng(seed, "relations", restart))
        for restart in range(_RESTARTS)
    }
    searches = list(runner.map("Searching the forms", search, tasks).values())
    best = {name: max((own[name] for own in searches), key=_log_score) for name in names}
    worst = {name: min((own[name] for own in searches), key=_log_score) for name in names}
    # Rounding lets the simpler of two forms win a tie.
    ranked = sorted(names, key=lambda name: -round(best[name].log_score, 4))
    most = ceiling(relation, best[ranked[0]].labels)
    structures = {
        name: describe(relation, table.objects, FORMS[name], best[name], most) for name in ranked
    }
    disagreement = {name: round(best[name].log_score - worst[name].log_score, 3) for name in ranked}
    p_value = structure_p_value(relation, structures.values(), task_rng(seed, "shuffle"))
    verdict, supported = judge(structures, disagreement, p_value, relation)
    own = {
        name: tested(found, relation, table.objects, most, task_rng(seed, "hypothesis"))
        for name, found in options.items()
    }
    notes = list(table.notes)
    if relation.symmetric:
        notes.append("The relation is symmetric, so the log scores count each pair twice.")
    return RelationalDiscovery(
        values=np.array(table.values),
        counts=relation.counts,
        structures=structures,
        disagreement=disagreement,
        p_value=p_value,
        verdict=verdict,
        supported=supported,
        hypotheses=own,
        seed=seed,
        notes=tuple(notes),
        settings={"forms": names, "kind": table.kind, "effort": effort},
    )
