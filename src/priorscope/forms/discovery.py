"""Which form do these data have?"""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from priorscope.errors import InputError, Option, choose, require_count
from priorscope.forms.bootstrap import resample
from priorscope.forms.compiling import compile_kernels
from priorscope.forms.data import prepare
from priorscope.forms.groups.comparing import compare_groups, pooled_columns
from priorscope.forms.groups.result import GroupComparison
from priorscope.forms.hypotheses import object_labels, score_hypothesis
from priorscope.forms.result import Discovery
from priorscope.forms.search import EFFORTS
from priorscope.forms.search.repeats import search_forms
from priorscope.forms.structure import Structure
from priorscope.forms.table import FORMS
from priorscope.forms.verdict.judge import judge
from priorscope.forms.verdict.units import too_few, units_of
from priorscope.graphs.newton import LENGTH_FLOOR
from priorscope.tables.objects import ObjectTable, as_objects
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Runner
from priorscope.version import __version__

_FEW_OBJECTS = 18


def discover(
    data: Any,
    *,
    forms: Iterable[str] | None = None,
    kind: str | None = None,
    group_by: str | None = None,
    effort: str = "default",
    holdout: bool = True,
    bootstrap: int = 0,
    hypotheses: Mapping[str, Any] | None = None,
    labels: Any = None,
    num_features: float | None = None,
    scale: bool | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Discovery | GroupComparison:
    """Find which form (Kemp and Tenenbaum, 2008) or space describes the objects, if any does.

    Parameters
    ----------
    data : table, DataFrame or array
        Objects by features, or similarities or distances, or a stack of them for several raters.
        Or a list of ratings, card sorts or triplets.
    forms : iterable of str, optional
        The forms to try; all seven by default.
    kind : {"features", "similarity", "distance", "sorts", "triplets"}, optional
        For a table that leaves it open.
    group_by : str, optional
        A list's column of groups or conditions. Each gets its answer, and their difference a test.
        A table that was read with one, or from a folder for each group, needs none.
    effort : {"quick", "default", "thorough"}
    holdout : bool
        Choose the answer on held-out data. Without this, the forms are only ranked by score.
    bootstrap : int
        How many resamples of the features or raters to judge, for the answer's support. There is
        then an answer even without `holdout`.
    hypotheses : mapping, optional
        Your own structures by name, each as Newick text, pairs of names, a NetworkX graph,
        labels, ``{"order": names}`` or ``{"cycle": names}``. Each gets a permutation test.
    labels : str, mapping or sequence, optional
        What to colour pictures by: a text column's name, or a label for each object.
    num_features : float, optional
        How many features a matrix is worth in the log scores. By default raters' disagreement sets
        it, and a single matrix has 1,000. The answer does not depend on it.
    scale : bool, optional
        Divide each feature by its root mean square, without centring it. By default that is done
        if a few features are so large that they would decide the result.
    seed, jobs, progress
        The random seed, the number of workers, and a function to report progress to.

    Returns
    -------
    Discovery
        The `answer` with its structure or coordinates, and each form's highest-scoring structure.
    GroupComparison
        If there are groups.

    Examples
    --------
    >>> import numpy as np
    >>> import priorscope as ps
    >>> noise = np.random.default_rng(0).normal(size=(8, 100))
    >>> ps.discover(noise, forms=["chain", "ring"], jobs=1).verdict
    'no structure'
    """
    table = as_objects(data, kind=kind, group_by=group_by)
    answer_for = partial(
        discover_pooled,
        forms=[forms] if isinstance(forms, str) else list(forms or ()),
        effort=effort,
        holdout=holdout,
        bootstrap=bootstrap,
        hypotheses=hypotheses,
        labels=labels,
        num_features=num_features,
        scale=scale,
        seed=seed,
        jobs=jobs,
        progress=progress,
    )
    column = group_by or (table.choices and table.choices.group_by)
    return compare_groups(table, str(column), answer_for, seed) if column else answer_for(table)


def discover_pooled(
    table: ObjectTable,
    *,
    forms: Iterable[str] | None = None,
    effort: str = "default",
    holdout: bool = True,
    bootstrap: int = 0,
    hypotheses: Mapping[str, Any] | None = None,
    labels: Any = None,
    num_features: float | None = None,
    scale: bool | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Discovery:
    """What `discover` finds in all of a table's raters together."""
    asked = [forms] if isinstance(forms, str) else list(forms or FORMS)
    names = list(dict.fromkeys(choose("form", name, FORMS).name for name in asked))
    level = choose("effort", effort, EFFORTS)
    require_count(Option("bootstrap"), bootstrap, 0, 10_000)
    if hypotheses is not None and not isinstance(hypotheses, Mapping):
        raise InputError("Give hypotheses by name, as in hypotheses={'mine': ...}.")
    runner = Runner(jobs=jobs, progress=progress)
    prepared = prepare(table, num_features=num_features, scale=scale, for_search=True)
    size, left_out = prepared.distinct.num_objects, []
    if not forms:
        left_out = [name for name in names if size > FORMS[name].most_objects]
        names = [name for name in names if name not in left_out]
    for name in names:
        FORMS[name].require_room(size)
    if bootstrap and not (
        table.kind == "features" or table.task == "triplets" or prepared.has_raters
    ):
        raise InputError(
            f"The bootstrap resamples features or raters, and one {table.kind} matrix has none."
        )
    colours = None if labels is None else tuple(object_labels(labels, table))
    compile_kernels(names, runner)
    runner = runner.for_work(brief=size <= _FEW_OBJECTS and not bootstrap and effort != "thorough")
    scored = {
        str(name): score_hypothesis(name, hypothesis, table, prepared, seed)
        for name, hypothesis in (hypotheses or {}).items()
    }
    own = {name: structure for name, (structure, _, _) in scored.items()}

    found, disagreement = search_forms(names, prepared.distinct, level, seed, runner)
    structures = {state.scorer.form.name: prepared.describe(state) for state in found}
    notes = [*table.notes, *prepared.notes, *_floor_notes({**structures, **own})]
    notes += [
        f"The {name} was left out: it takes up to {FORMS[name].most_objects:,} objects."
        for name in left_out
    ]
    notes += [note for _, _, pruning in scored.values() for note in pruning]

    findings = support = None
    unchecked = too_few(units_of(prepared)) if holdout or bootstrap else []
    notes += unchecked
    if (holdout or bootstrap) and not unchecked:
        findings = judge(prepared, names, seed, runner)
    if bootstrap and findings:
        support = resample(prepared, list(structures), findings, bootstrap, seed, runner)
    return Discovery(
        structures=structures,
        disagreement=disagreement,
        hypotheses=own,
        tests={name: test for name, (_, test, _) in scored.items()},
        findings=findings,
        bootstrap=support,
        labels=colours,
        pooled=pooled_columns(table, seed),
        seed=seed,
        notes=tuple(notes),
        settings={
            "forms": names,
            "kind": table.task or table.kind,
            "effort": effort,
            "holdout": holdout,
            "bootstrap": bootstrap,
            "num_features": prepared.distinct.count,
            "scale": prepared.scaled,
            "version": __version__,
        },
    )


def _floor_notes(structures: dict[str, Structure]) -> Iterator[str]:
    floored = [name for name, s in structures.items() if s.lengths.min() < 1.001 * LENGTH_FLOOR]
    if floored:
        yield (
            f"Warning: a length reached its floor of {LENGTH_FLOOR:g} in: {', '.join(floored)}. "
            "Some objects are almost identical, and these scores depend on the floor."
        )
