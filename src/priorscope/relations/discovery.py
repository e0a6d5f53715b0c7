"""Which form does this relation have?"""

from collections.abc import Iterable, Mapping
from operator import attrgetter, call
from typing import Any

import numpy as np

from priorscope.errors import InputError, choose, naming
from priorscope.relations.answer import find_answer
from priorscope.relations.hypotheses import readings, tested
from priorscope.relations.likelihood import Relation
from priorscope.relations.result import RelationalDiscovery
from priorscope.relations.search import search
from priorscope.relations.structure import describe
from priorscope.relations.table import FORMS
from priorscope.results import FITS, NO_FORM_FITS, NO_STRUCTURE
from priorscope.tables import titles
from priorscope.tables.objects import ObjectTable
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
    contests: bool | None = None,
    effort: str = "default",
    hypotheses: Mapping[str, Any] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> RelationalDiscovery:
    """Find the simplest account of links or counts that predicts held-out pairs.

    It also finds the top-scoring structure of each of Kemp and Tenenbaum's (2008) forms.

    Parameters
    ----------
    data : table, DataFrame, array, list of pairs or NetworkX graph
        A square from row to column, with NaN for a missing cell; or a list of links or of events,
        such as winner and loser. `read_relations` reads files, and has more options.
    forms : iterable of str, optional
        The forms to try; all 18 by default.
    kind : {"links", "counts"}, optional
        By default, links if no value is above 1.
    contests : bool, optional
        Whether to judge only who wins, given who meets. By default the data decide.
    effort : {"quick", "default", "thorough"}
        How long to search for the top scores. The answer does not depend on it.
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
    runner = Runner(jobs=jobs, progress=progress, joins=True)
    table = as_relation(data, kind=kind)
    relation, options = Relation.of(table), {}
    for name, hypothesis in (hypotheses or {}).items():
        with naming(f"Hypothesis {name!r}"):
            options[str(name)] = readings(hypothesis, table.objects)

    if contests is None and _names_winners(table):
        contests = True
    tasks: dict[Key, tuple] = {
        (restart,): (search, relation, names, level, task_rng(seed, "relations", restart))
        for restart in range(_RESTARTS)
    }
    tasks["answer",] = find_answer, relation, table.objects, names, contests, seed
    *searches, answer = runner.map("Searching the forms", call, tasks).values()
    best = {name: max((own[name] for own in searches), key=_log_score) for name in names}
    worst = {name: min((own[name] for own in searches), key=_log_score) for name in names}
    # Rounding lets the simpler of two forms win a tie.
    ranked = sorted(names, key=lambda name: -round(best[name].log_score, 4))
    structures = {
        name: describe(relation, table.objects, FORMS[name], best[name]) for name in ranked
    }
    disagreement = {name: round(best[name].log_score - worst[name].log_score, 3) for name in ranked}
    unsupported = NO_FORM_FITS if answer.comparison.structured else NO_STRUCTURE
    own = {
        name: tested(found, relation, table.objects, task_rng(seed, "hypothesis"))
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
        p_value=answer.comparison.p_value,
        verdict=FITS if answer.fitted else unsupported,
        supported=(answer.fitted.form,) if answer.fitted else (),
        **answer._asdict(),
        hypotheses=own,
        seed=seed,
        notes=tuple(notes),
        settings={"forms": names, "kind": table.kind, "contests": contests, "effort": effort},
    )


def _names_winners(table: ObjectTable) -> bool:
    """Whether it was read from a list whose titles say who won, and has kept its direction."""
    roles = table.choices.roles if table.choices else {}
    titled = "choice" in roles or titles.titled_ends(roles.get("objects", ()), titles.CONTESTS)
    return bool(titled) and not Relation.of(table).symmetric
