"""`priorscope study`."""

from typing import Annotated, Any

import typer

from priorscope.cli.experiment import Learners, Priors, Resume, Ridge, Scheduler, client_for
from priorscope.cli.options import Jobs, Json, Out, Seed
from priorscope.cli.progress import progress_bars
from priorscope.cli.terminal import begin, finish

_SIZE, _PRIORS, _NETWORK = "Size", "Priors and inference", "Networks"
_MEASURES = "Measures"


def _in(panel: str, help_text: str, *flags: str) -> Any:
    return typer.Option(*flags, help=help_text, rich_help_panel=panel, show_default=False)


def command(
    protocol: Annotated[str, typer.Option(help="published, as-written or matched.")] = "published",
    learner: Learners = None,
    prior: Priors = None,
    datasets: Annotated[int | None, _in(_SIZE, "Data sets from each prior (100).")] = None,
    objects: Annotated[int | None, _in(_SIZE, "Objects in a data set (10).")] = None,
    features: Annotated[int | None, _in(_SIZE, "Features in a data set (100).")] = None,
    sets: Annotated[int | None, _in(_SIZE, "Sets drawn, to keep the median one (101).")] = None,
    dof: Annotated[float | None, _in(_PRIORS, "The Wishart's degrees of freedom (1000).")] = None,
    wishart_draws: Annotated[str | None, _in(_PRIORS, "unit-mean or unit-scale.")] = None,
    wishart_inference: Annotated[str | None, _in(_PRIORS, "mode or anneal.")] = None,
    sigma_squared: Annotated[float | None, _in(_PRIORS, "The graphs' σ².")] = None,
    mean_length: Annotated[float | None, _in(_PRIORS, "The mean length of an edge (0.4).")] = None,
    size_rule: Annotated[str | None, _in(_PRIORS, "Draw a grammar's nodes, or splits.")] = None,
    theta: Annotated[float | None, _in(_PRIORS, "The size rule's θ (1 − exp(−3)).")] = None,
    equal_scales: Annotated[
        bool | None, _in(_PRIORS, "Give each prior variance 1.", "--equal-scales/--own-scales")
    ] = None,
    scale_draws: Annotated[int | None, _in(_PRIORS, "Draws to find each scale (100000).")] = None,
    anneal_steps: Annotated[int | None, _in(_PRIORS, "Steps of each annealer (20000).")] = None,
    effort: Annotated[str | None, _in(_PRIORS, "Graph search: quick, default, thorough.")] = None,
    hidden: Annotated[int | None, _in(_NETWORK, "Hidden units (rank + 1).")] = None,
    epochs: Annotated[int | None, _in(_NETWORK, "Epochs of training (2000).")] = None,
    weight_decay: Annotated[float | None, _in(_NETWORK, "The penalty on weights (0).")] = None,
    learning_rate: Annotated[float | None, _in(_NETWORK, "For 'linear' only (0.0025).")] = None,
    initial_sd: Annotated[float | None, _in(_NETWORK, "Initial weights, 'linear' only.")] = None,
    distance: Annotated[str | None, _in(_MEASURES, "geodesic, squared or shape.")] = None,
    ridge: Ridge = None,
    wishartiness_dof: Annotated[float | None, _in(_MEASURES, "Wishartiness's b (1000).")] = None,
    centre_dof: Annotated[float | None, _in(_MEASURES, "Wishartiness's a (1000).")] = None,
    centre_scale: Annotated[float | None, _in(_MEASURES, "Wishartiness's Ψ over I (1).")] = None,
    resume: Resume = False,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Run the 2012 study for any learner, and say what that learner assumes.

    A protocol is a named set of settings, and each option overrides one. With --out, finished work
    is kept: the same command goes on from there, and another learner reuses the Bayesian fits.

    Example: priorscope study --protocol matched --datasets 10 --learner tanh --out results
    """
    options = dict(locals())
    begin(out, jobs)

    from priorscope.study.protocols import SETTING_NAMES
    from priorscope.study.run import run_study

    overrides = {name: value for name, value in options.items() if name in SETTING_NAMES}
    with client_for(scheduler) as client, progress_bars() as progress:
        result = run_study(
            protocol,
            learner=learner or "linear",
            priors=prior or None,
            seed=seed,
            jobs=jobs,
            client=client,
            store=out,
            resume=resume,
            progress=progress,
            **overrides,
        )
    finish(result, out, as_json)
