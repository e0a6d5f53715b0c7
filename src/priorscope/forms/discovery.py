"""Which form do these data have?"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from priorscope.errors import InputError, choose, require_count
from priorscope.forms.bootstrap import resample
from priorscope.forms.data import prepare
from priorscope.forms.holdout import LEAST_FEATURES, hold_out
from priorscope.forms.hypotheses import object_labels, score_hypothesis
from priorscope.forms.landscape import Landscape
from priorscope.forms.result import Discovery
from priorscope.forms.search import EFFORTS
from priorscope.forms.search.repeats import search_forms
from priorscope.forms.structure import Structure
from priorscope.forms.table import FORMS
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.newton import LENGTH_FLOOR
from priorscope.tables.objects import as_objects
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Runner


def discover(
    data: Any,
    *,
    forms: Iterable[str] | None = None,
    kind: str | None = None,
    effort: str = "default",
    holdout: bool = True,
    bootstrap: int = 0,
    hypotheses: Mapping[str, Any] | None = None,
    labels: Any = None,
    num_features: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Discovery:
    """Find the best structure of each form, and rank the forms (Kemp and Tenenbaum, 2008).

    Args:
        data: Objects by features, or similarities or distances: a table, DataFrame or array.
        forms: The forms to try; all seven by default.
        kind: "features", "similarity" or "distance", where the table leaves it open.
        effort: "quick", "default" or "thorough".
        holdout: Also check on held-out features whether any form fits.
        bootstrap: How many resamples of the features to search, for support values.
        hypotheses: Your own structures by name, each as Newick text, pairs of names, a NetworkX
            graph, or labels.
        labels: What to colour pictures by: a text column's name, a mapping, or one per object.
        num_features: How many features a similarity matrix is worth; 1,000 by default.
    """
    asked = [forms] if isinstance(forms, str) else list(forms or FORMS)
    names = list(dict.fromkeys(choose("form", name, FORMS).name for name in asked))
    level = choose("effort", effort, EFFORTS)
    require_count("bootstrap", bootstrap, 0, 10_000)
    if hypotheses is not None and not isinstance(hypotheses, Mapping):
        raise InputError("Give hypotheses by name, as in hypotheses={'mine': ...}.")
    runner = Runner(jobs=jobs, progress=progress)
    table = as_objects(data, kind=kind)
    prepared = prepare(table, num_features=num_features)
    size, left_out = prepared.distinct.num_objects, []
    if not forms:
        left_out = [name for name in names if size > FORMS[name].most_objects]
        names = [name for name in names if name not in left_out]
    for name in names:
        FORMS[name].require_room(size)
    if bootstrap and prepared.values is None:
        raise InputError(f"The bootstrap resamples features, and a {table.kind} matrix has none.")
    colours = None if labels is None else tuple(object_labels(labels, table))
    landscape = Landscape(FORMS[names[0]], prepared.distinct, GraphModel())
    scored = {
        str(name): score_hypothesis(name, hypothesis, table, prepared, landscape)
        for name, hypothesis in (hypotheses or {}).items()
    }
    own = {name: structure for name, (structure, _) in scored.items()}

    found, disagreement = search_forms(names, prepared.distinct, level, seed, runner)
    structures = {state.landscape.form.name: prepared.describe(state) for state in found}
    notes = [*table.notes, *prepared.notes, *_floor_notes({**structures, **own})]
    notes += [
        f"The {name} was left out: it takes up to {FORMS[name].most_objects:,} objects."
        for name in left_out
    ]
    notes += [note for _, pruning in scored.values() for note in pruning]

    held_out = support = None
    if holdout and prepared.values is None:
        notes.append("Whether any form fits was not checked: that takes features to hold out.")
    elif holdout and prepared.distinct.count < LEAST_FEATURES:
        notes.append(
            f"Whether any form fits was not checked: that takes {LEAST_FEATURES} features."
        )
    elif holdout and prepared.values is not None:
        held_out = hold_out(prepared.values, list(structures), seed, runner)
    if bootstrap:
        support = resample(prepared, list(structures), found[0].skeleton, bootstrap, seed, runner)
    return Discovery(
        structures=structures,
        disagreement=disagreement,
        hypotheses=own,
        held_out=held_out,
        bootstrap=support,
        labels=colours,
        seed=seed,
        notes=tuple(notes),
        settings={
            "forms": names,
            "kind": table.kind,
            "effort": effort,
            "holdout": holdout,
            "bootstrap": bootstrap,
            "num_features": prepared.distinct.count,
        },
    )


def _floor_notes(structures: dict[str, Structure]) -> Iterator[str]:
    floored = [name for name, s in structures.items() if s.lengths.min() < 1.001 * LENGTH_FLOOR]
    if floored:
        yield (
            f"Warning: a length reached its floor of {LENGTH_FLOOR:g} in: {', '.join(floored)}. "
            "Some objects are almost identical, and these scores depend on the floor."
        )
