"""The study's comparison, on one table of the user's own."""

from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import joblib
import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.distances import (
    RIDGE,
    Route,
    needed_ridge,
    rank,
    shape_distance,
    with_ridge,
)
from priorscope.covariance.folds import NUM_FOLDS
from priorscope.covariance.scatter import Scatter
from priorscope.errors import require_count, require_positive, warn
from priorscope.learners.learner import Learner, Trajectory
from priorscope.learners.lineup import describe_learner, line_up
from priorscope.learners.table import for_objects, learner_identity, make_learner
from priorscope.measure import held_out
from priorscope.measure.baselines import BASELINES, score_baseline
from priorscope.measure.comparison import Comparison, Placement
from priorscope.measure.probes import Probes
from priorscope.measure.probing import assess_if_possible
from priorscope.measure.table_priors import fit_prior, table_prior
from priorscope.measure.training_table import missing_cell_notes, training_values
from priorscope.numerics.spacing import evenly_spaced
from priorscope.priors.table import DEFAULT_PRIORS, gather_priors, own_prior_notes
from priorscope.priors.wishart import implied_wishart
from priorscope.tables.objects import as_objects
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.resuming import opened
from priorscope.tasks.runner import Key, Runner, Store
from priorscope.tasks.seeds import task_rng

_CURVE_POINTS = 60


def compare(
    data: Any,
    *,
    learner: Any = "linear",
    priors: Any = DEFAULT_PRIORS,
    dof: float = 1000,
    effort: str = "default",
    ridge: float | None = None,
    holdout: bool = True,
    bias: bool = True,
    seed: int = 0,
    jobs: int | None = None,
    client: Any = None,
    store: Store | str | PathLike[str] | None = None,
    resume: bool = False,
    progress: Progress = silent,
    **network: Any,
) -> Comparison:
    """Measure each learner's bias on a table of objects by features, and set it against priors.

    The table is standardised first, so its units don't matter.

    Parameters
    ----------
    data : table, DataFrame or array, (objects, features)
    learner : str, callable or array, or a list or dict of these
        Anything that `learners.make_learner` takes.
    priors : sequence
        Names, or objects with `estimate`.
    dof : float
        The Wishart prior's degrees of freedom.
    effort : {"quick", "default", "thorough"}
        Of the search for graphs.
    ridge : float, optional
        The share of its mean variance to add to each covariance before taking distances. By
        default one is added only if some covariance is singular.
    holdout, bias : bool
        Whether to score held-out features, and to measure bias. Each takes more training.
    seed, jobs, client, store, resume, progress
        As in `run_study`.
    **network
        Settings for named networks, such as ``hidden=5``.

    Returns
    -------
    Comparison
        With `estimate_distance`, `closest_prior`, `wishart_dof`, `held_out_log_likelihood`,
        `best_predictor`, `rank`, `bias(learner)`, `covariance(name)` and `placement(learner)`.

    Examples
    --------
    >>> import priorscope as ps
    >>> result = ps.compare(ps.example_objects(), priors=["wishart"], holdout=False, bias=False)
    >>> result.closest_prior
    'wishart'
    """
    seed = require_count("seed", seed, 0)
    ridge = None if ridge is None else require_positive("ridge", ridge)
    table = as_objects(data)
    values, notes = training_values(table, "compare")
    asked = gather_priors(priors)
    names = tuple(asked)
    notes += own_prior_notes(name for name in names if asked[name])
    thorough = [own or table_prior(name, dof, effort, len(values)) for name, own in asked.items()]
    quick = [own or table_prior(name, dof, "quick", len(values)) for name, own in asked.items()]
    learners = line_up(learner, partial(make_learner, **network), taken=names)
    learners = {name: for_objects(one, table.objects) for name, one in learners.items()}
    folds = held_out.split(values, seed) if holdout and values.shape[1] >= NUM_FOLDS else []
    if holdout and not folds:
        notes.append(f"There are no held-out scores: they need at least {NUM_FOLDS} features.")

    # Each task's key names all that it depends on, so one folder can serve any tables.
    with opened(store, resume) as kept:
        runner = Runner(jobs=jobs, client=client, store=kept, progress=progress)
        # Learners go first, so that a broken one is found before the long work.
        tasks: dict[Key, Any] = {(name,): (one, values, seed) for name, one in learners.items()}
        trajectories = replace(runner, store=None).map("Training", _train, tasks).values()
        shared = (joblib.hash(values), seed)
        scatter = Scatter.of_features(values)
        tasks = {("fit", *shared, learner_identity(p)): (p, scatter, seed) for p in thorough}
        estimates = np.array([*runner.map("Fitting the priors", fit_prior, tasks).values()])
        scores = partial(_held_out, runner, shared, folds)
        entrants: list[tuple[str, Any]] = [(learner_identity(prior), prior) for prior in quick]
        prior_scores = scores("priors", held_out.score_prior, entrants)
        baseline_scores = scores("baselines", score_baseline, [(name, name) for name in BASELINES])
        entrants = [(learner_identity(one), one) for one in learners.values()]
        learner_scores = scores("learners", held_out.score_learner, entrants)
        probes = Probes.of_table(values)
        titles = {name: describe_learner(name, one) for name, one in learners.items()}
        biases = {
            name: assess_if_possible(titles[name], one, probes, seed, runner)
            for name, one in learners.items()
            if bias
        }

    filled = np.nan_to_num(values)
    data_rank = rank(filled @ filled.T)
    floor = ridge or (RIDGE if data_rank < len(values) else None)
    placements = {
        name: replace(
            _place(titles[name], run, scatter, estimates, floor, own), bias=biases.get(name)
        )
        for name, run, own in zip(learners, trajectories, learner_scores, strict=True)
    }
    for place in placements.values():
        notes += _cautions(place, data_rank, len(values))
        notes += place.bias.cautions() if place.bias else []
    notes += missing_cell_notes(values) if bias else []
    # A user's model keeps its name, even if a baseline has the same.
    labels = [f"{name} (baseline)" if name in (*names, *learners) else name for name in BASELINES]
    settings = {"priors": names, "dof": dof, "effort": effort, "ridge": ridge, "holdout": holdout}
    return Comparison(
        seed=seed,
        settings={"learners": list(learners), **settings, **network},
        notes=(*table.notes, *notes),
        objects=table.objects,
        num_features=values.shape[1],
        rank=data_rank,
        priors=names,
        estimates=estimates,
        held_out_scores=prior_scores,
        learners=placements,
        baselines=dict(zip(labels, baseline_scores, strict=True)) if folds else {},
    )


def _train(learner: Learner, values: Floats, seed: int) -> Trajectory:
    return learner.train(values, task_rng(seed, "train"))


def _held_out(
    runner: Runner,
    shared: Key,
    folds: list[held_out.Fold],
    who: str,
    score: Any,
    models: list[tuple[str, Any]],
) -> Floats:
    """Log likelihoods, (models, features), for models that each come with their identity."""
    if not folds:
        return np.empty((len(models), 0))
    tasks: dict[Key, Any] = {
        ("fold", *shared, identity, fold.index): (score, model, fold)
        for identity, model in models
        for fold in folds
    }
    done = runner.map(f"Testing the {who} on held-out features", held_out.score_fold, tasks)
    by_fold = ([done["fold", *shared, key, fold.index] for fold in folds] for key, _ in models)
    scores = np.array([np.concatenate(parts) for parts in by_fold])
    scores[np.isnan(scores).any(axis=1)] = np.nan  # Diverging in one fold forfeits them all.
    return scores


def _place(
    title: str,
    trajectory: Trajectory,
    scatter: Scatter,
    estimates: Floats,
    ridge: float | None,
    held_out_scores: Floats,
) -> Placement:
    if trajectory.diverged:
        return Placement.of_divergence(title, len(estimates), len(held_out_scores))
    last = trajectory.covariances[-1]
    ridge = ridge or needed_ridge(last, *estimates)
    path, targets = with_ridge(trajectory.covariances, ridge), with_ridge(estimates, ridge)
    distances, steps = zip(*map(Route(path, shape_distance).nearest, targets), strict=True)
    shown = np.union1d(evenly_spaced(len(path), _CURVE_POINTS), steps)
    return Placement(
        title=title,
        distances=np.array(distances),
        best_epochs=trajectory.epochs[list(steps)],
        epochs=trajectory.epochs[shown],
        curves=np.array([shape_distance(path[shown], target) for target in targets]),
        covariance=last,
        implied=implied_wishart(last, scatter, ridge=ridge),
        held_out_scores=held_out_scores,
        ridge=ridge,
        converged=bool(trajectory.converged),
    )


def _cautions(place: Placement, data_rank: int, size: int) -> list[str]:
    cautions = []
    if place.diverged:
        cautions.append(f"In training, {place.title} diverged. A smaller learning rate may help.")
    elif not place.converged:
        cautions.append(
            f"By its last epoch, {place.epochs[-1]:,}, {place.title} had not converged."
        )
    if not place.diverged and np.isnan(place.held_out_scores).any():
        cautions.append(f"In a fold, {place.title} diverged, so it has no held-out score.")
    for caution in cautions:
        warn(caution)
    if place.ridge and place.covariance is not None:
        cautions.append(
            f"Over {size} objects, the data have rank {data_rank} and {place.title} has rank "
            f"{rank(place.covariance)}. Distances add a ridge to both sides: {place.ridge:g} of "
            "each one's mean variance."
        )
    return cautions
