"""Many studies, over sizes and learners' settings, gathered in one tidy table."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, ClassVar

import pandas as pd

from priorscope.names import counted
from priorscope.results import Result
from priorscope.study.plan import Point, expand
from priorscope.study.result import Study
from priorscope.study.run import conduct
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.resuming import opened
from priorscope.tasks.runner import Key, Runner, Store

_CAUTIONS = {
    "diverged": "the learner diverged, and is left out of the means",
    "unconverged": "the learner had not converged by its last epoch",
    "ridged": "distances add a ridge, to keep those between singular covariances finite",
}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Sweep(Result):
    """One of `rows` for each combination of `axes`, each learner and each prior.

    `titles` says what a sentence calls each learner.
    """

    kind: ClassVar[str] = "sweep"

    axes: tuple[str, ...]
    titles: dict[str, str]
    rows: tuple[dict[str, Any], ...]

    def summary(self) -> str:
        studies = len({tuple(row[axis] for axis in self.axes) for row in self.rows})
        over = f" of {', '.join(self.axes)}" if self.axes else ""
        findings = "; ".join(map(self._finding, self.titles))
        return f"Over {counted(studies, 'setting')}{over}, {findings}."

    def _finding(self, learner: str) -> str:
        measured = {
            tuple(row[axis] for axis in self.axes): row
            for row in self.rows
            if row["learner"] == learner and row.get("structured") is not None
        }
        title, rows = self.titles[learner], measured.values()
        if not rows:
            return f"the bias of {title} was not measured"
        structured = sum(row["structured"] for row in rows)
        unclear = sum(row.get("inconclusive", False) for row in rows)
        found = f"{title} is found to assume structure in {structured or 'none'} of {len(rows)}"
        return f"{found}, and the probes can't tell in {unclear}" if unclear else found

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.rows))

    def overview(self) -> pd.DataFrame:
        """The settings, distances and verdicts: few enough columns for a terminal."""
        main = ["learner", "prior", "truth_distance", "estimate_distance", "structured"]
        return self.to_frame().filter(dict.fromkeys([*self.axes, *main]))

    def to_dict(self) -> dict[str, Any]:
        return {"axes": self.axes, "rows": self.rows}


def run_sweep(
    plan: Mapping[str, Any],
    *,
    seed: int = 0,
    jobs: int | None = None,
    client: Any = None,
    store: Store | str | PathLike[str] | None = None,
    resume: bool = False,
    progress: Progress = silent,
) -> Sweep:
    """Run a study at every combination of the lists in `plan`, such as `{"objects": [5, 10]}`.

    Studies that differ only in learners' settings share their Bayesian fits.

    Parameters
    ----------
    plan : mapping
        What `run_study` takes. Its `learners` and `priors` all join each study.
    seed, jobs, client, store, resume, progress
        As in `run_study`. A store also serves a plan that has grown since it was last run.

    Returns
    -------
    Sweep
        Its `to_frame()` is the tidy table.
    """
    points = expand(plan, seed)
    sharing_fits = defaultdict(list)
    for number, point in enumerate(points):
        sharing_fits[point.settings.fingerprint(point.seed)].append(number)

    rows = {}
    titles: dict[str, str] = {}
    with opened(store, resume) as kept:
        progress("Studies", 0, len(points))
        for numbers in sharing_fits.values():
            runner = Runner(jobs=jobs, client=client, store=kept or _Memory(), progress=progress)
            for number in numbers:
                point = points[number]
                study = conduct(point.protocol, point.settings, point.learners, point.seed, runner)
                rows[number] = list(_rows(point, study))
                titles = {name: outcome.title for name, outcome in study.learners.items()}
                progress("Studies", len(rows), len(points))
    table = tuple(row for number in sorted(rows) for row in rows[number])
    return Sweep(
        seed=points[0].seed,
        settings={"plan": _shown(plan)},
        notes=tuple(_cautions(table)),
        axes=tuple(points[0].place),
        titles=titles,
        rows=table,
    )


@dataclass
class _Memory:
    """A store that lasts only as long as the studies that share it."""

    values: dict[Key, Any] = field(default_factory=dict)

    def get(self, key: Key) -> Any | None:
        return self.values.get(key)

    def put(self, key: Key, value: Any) -> None:
        self.values[key] = value


def _rows(point: Point, study: Study) -> Iterator[dict[str, Any]]:
    for name, outcome in study.learners.items():
        assert outcome.bias is not None
        found, bias = study.correlations(name), outcome.bias.to_dict()
        for index, prior in enumerate(study.priors):
            truth, estimate = outcome.truth_row.means[prior], outcome.estimate_row.means[prior]
            yield point.place | {
                "learner": name,
                "prior": prior,
                "wishartiness": study.wishartiness[prior],
                "truth_distance": truth.value,
                "truth_se": truth.error,
                "estimate_distance": estimate.value,
                "estimate_se": estimate.error,
                "closest": prior == outcome.estimate_row.least,
                "wishart_dof": outcome.wishart_dof(prior) or math.nan,
                "pearson": found["pearson"],
                "spearman": found["spearman"],
                "diverged": int(outcome.diverged[index].sum()),
                "unconverged": int(outcome.unconverged[index].sum()),
                "ridged": int((outcome.ridges[index] > 0).sum()),
                **{key: bias[key] for key in ("structured", "inconclusive", "excess", "excess_se")},
                "supported": ", ".join(bias["supported"]),
            }


def _cautions(rows: tuple[dict[str, Any], ...]) -> Iterator[str]:
    for column, meaning in _CAUTIONS.items():
        total = sum(row[column] for row in rows)
        if total:
            yield f"In {counted(total, 'training run')}, {meaning}: see the {column} column."


def _shown(value: Any) -> Any:
    """A plan as it can be saved: a learner that is a function or an array goes by its name."""
    if isinstance(value, Mapping):
        return {key: _shown(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_shown(item) for item in value]
    plain = value is None or isinstance(value, str | int | float)
    return value if plain else getattr(value, "__name__", type(value).__name__)
