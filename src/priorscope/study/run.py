"""The simulation study of Griffiths, Austerweil and Berthiaume (2012), for any learners."""

import math
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import require_count, warn
from priorscope.graphs.graph import equivalent_network
from priorscope.learners.learner import Learner
from priorscope.learners.lineup import describe_learner, line_up
from priorscope.learners.table import learner_identity, make_study_learner
from priorscope.measure.probes import Probes
from priorscope.measure.probing import assess_if_possible
from priorscope.measure.verdict import Bias
from priorscope.priors.table import GRAMMAR, RANDOM_GRAPH, family, own_prior_notes
from priorscope.study import stages
from priorscope.study.outcome import Outcome
from priorscope.study.protocols import Settings, make_settings, protocol_name
from priorscope.study.result import Study
from priorscope.study.stages import Dataset
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.resuming import opened
from priorscope.tasks.runner import Key, Runner, Store


def run_study(
    protocol: str = "published",
    *,
    learner: Any = "linear",
    seed: int = 0,
    jobs: int | None = None,
    client: Any = None,
    store: Store | str | PathLike[str] | None = None,
    resume: bool = False,
    progress: Progress = silent,
    **overrides: Any,
) -> Study:
    """Draw data from each prior, fit every prior to every data set, and train each learner.

    Parameters
    ----------
    protocol : {"published", "as-written", "matched"}
    learner : str, callable or array, or a list or dict of these
        Anything that `learners.make_learner` takes.
    seed : int
    jobs : int, optional
        The number of worker processes; all cores by default.
    client : dask.distributed.Client, optional
        Run the tasks there instead.
    store : path, optional
        A folder that keeps finished tasks, so that the same call goes on from them.
    resume : bool
        Also reuse the work of your own learners and priors, which you vouch have not changed.
    progress : callable
        Called with a stage's name, the steps done and the steps in all.
    **overrides
        Any of the protocol's settings, such as ``datasets=20``. `priors` may hold your own, as
        objects with `sample` and `estimate`.

    Returns
    -------
    Study
        With `wishartiness`, `truth_distance`, `estimate_distance`, `pearson`, `spearman` and
        `wishart_dof` for the first learner; and `bias(learner)`, `crossed(learner)`,
        `claims(learner)`, `correlations(learner)` and `outcome(learner)` for any.

    Examples
    --------
    >>> import priorscope as ps
    >>> study = ps.run_study(priors=["wishart", "chain"], objects=5, datasets=2, sets=1, jobs=1)
    >>> study.bias("linear").structured
    False
    """
    seed = require_count("seed", seed, 0)
    settings = make_settings(protocol, **overrides)
    learners = study_learners(learner, settings)
    with opened(store, resume) as kept:
        runner = Runner(jobs=jobs, client=client, store=kept, progress=progress)
        return conduct(protocol_name(protocol), settings, learners, seed, runner)


def study_learners(asked: Any, settings: Settings) -> dict[str, Learner]:
    return line_up(asked, partial(make_study_learner, **settings.for_networks()))


def conduct(
    protocol: str, settings: Settings, learners: dict[str, Learner], seed: int, runner: Runner
) -> Study:
    """Run the stages in turn. A task's key names all that it depends on, so stores never mix."""
    shared = settings.fingerprint(seed)
    identities = {name: learner_identity(learner) for name, learner in learners.items()}

    tasks: dict[Key, Any] = {("draw", shared, p): (settings, seed, p) for p in settings.priors}
    drawn = runner.map("Drawing covariances", stages.draw, tasks).values()
    draws = dict(zip(settings.priors, drawn, strict=True))
    scales = {name: float(draw["scale"]) for name, draw in draws.items()}
    datasets = [
        Dataset(seed, name, index, covariance, settings.features)
        for name, draw in draws.items()
        for index, covariance in enumerate(draw["covariances"])
    ]

    tasks = {("try", shared, identities[n]): (learners[n], datasets[0]) for n in learners}
    runner.map("Trying the learners", stages.try_out, tasks)

    tasks = {("fit", shared, d.prior, d.index): (settings, scales, d) for d in datasets}
    estimates = np.array([*runner.map("Fitting the priors", stages.fit, tasks).values()])

    probes = Probes(num_objects=settings.objects, num_features=settings.features)
    outcomes, notes = {}, own_prior_notes(settings.own_priors)
    for name, learner in learners.items():
        key = ("train", shared, identities[name], settings.distance, str(settings.ridge))
        tasks = {
            (*key, d.prior, d.index): (settings, learner, d, fits)
            for d, fits in zip(datasets, estimates, strict=True)
        }
        runs = list(runner.map(f"Training {name}", stages.train, tasks).values())
        bias = assess_if_possible(describe_learner(name, learner), learner, probes, seed, runner)
        outcomes[name] = _outcome(bias, settings, runs)
        notes += [*_cautions(outcomes[name]), *bias.cautions()]

    tasks = {
        (index,): (settings, np.array([dataset.covariance, *fits]))
        for index, (dataset, fits) in enumerate(zip(datasets, estimates, strict=True))
    }
    unstored = replace(runner, store=None)
    distances = np.array([*unstored.map("Comparing the fits", stages.among, tasks).values()])
    graphs = [d.covariance for d in datasets if family(d.prior) in (GRAMMAR, RANDOM_GRAPH)]
    return Study(
        seed=seed,
        settings={"protocol": protocol, "learners": list(learners), **settings.to_dict()},
        notes=tuple(notes),
        protocol=protocol,
        priors=settings.priors,
        scales=np.array([*scales.values()]),
        set_wishartiness=np.array([draw["wishartiness"] for draw in draws.values()]),
        emulation_error=max(map(_emulation_error, graphs), default=math.nan),
        fit_distances=distances[:, 0].reshape(len(scales), settings.datasets, -1),
        prior_distances=distances[:, 1:].mean(axis=0),
        learners=outcomes,
    )


def _outcome(bias: Bias, settings: Settings, runs: list[dict[str, Any]]) -> Outcome:
    """Gather one learner's runs, which are in order of data prior and then of data set."""
    num_priors = len(settings.priors)

    def gather(field: str, *shape: int) -> Floats:
        values = [run.get(field, np.full(shape, np.nan)) for run in runs]
        return np.array(values, dtype=np.float64).reshape(num_priors, settings.datasets, *shape)

    epochs = stages.curve_epochs(max(run.get("last_epoch", 1) for run in runs))
    # A learner that stopped early stays where it stopped.
    curves = [run.get("curve", [np.nan]) for run in runs]
    padded = [np.pad(curve, (0, len(epochs) - len(curve)), "edge") for curve in curves]
    return Outcome(
        title=bias.title,
        bias=bias,
        priors=settings.priors,
        num_objects=settings.objects,
        diverged=gather("diverged") == 1,
        unconverged=gather("unconverged") == 1,
        ridges=gather("ridges"),
        truth_distances=gather("truth_distances"),
        best_epoch=gather("best_epoch"),
        estimate_distances=gather("estimate_distances", num_priors),
        final_distances=gather("final_distances", num_priors),
        implied_dof=gather("implied_dof"),
        implied_distance=gather("implied_distance"),
        epochs=epochs,
        curves=np.reshape(padded, (num_priors, settings.datasets, -1)),
    )


def _cautions(outcome: Outcome) -> list[str]:
    notes, total = [], outcome.diverged.size
    diverged, unconverged = outcome.diverged.sum(), outcome.unconverged.sum()
    ridges = outcome.ridges[outcome.ridges > 0]
    if diverged:
        counts = zip(outcome.priors, outcome.diverged.sum(axis=1), strict=True)
        where = ", ".join(f"{name} {count}" for name, count in counts if count)
        notes.append(
            f"On {diverged} of {total} data sets ({where}), {outcome.title} diverged. They are "
            "left out of all its means. A smaller learning rate may help."
        )
        warn(notes[-1])
    if unconverged:
        notes.append(
            f"On {unconverged} of {total} data sets, {outcome.title} had not converged by its last "
            "epoch. They are counted, and wishart_dof describes where it stopped."
        )
    if len(ridges):
        notes.append(
            f"On {len(ridges)} of {total} data sets, distances from {outcome.title} add a ridge to "
            f"both sides, {ridges[0]:g} of each one's mean variance, to keep singular ones finite."
        )
    return notes


def _emulation_error(covariance: Floats) -> float:
    """How far the network built from a graph's precision is from the graph's covariance."""
    weights = equivalent_network(covariance)
    return float(np.abs(weights @ weights.T - covariance).max() / covariance.max())
