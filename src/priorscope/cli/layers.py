"""`priorscope layers`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from priorscope.cli.experiment import Dof, Priors, Ridge
from priorscope.cli.options import Effort, Jobs, Json, Out, Seed
from priorscope.cli.progress import progress_bars
from priorscope.cli.reading import PANEL, Reading, announced, load_objects, only, reading_options
from priorscope.cli.terminal import begin, finish
from priorscope.cli.verdict import (
    Cycle,
    Holdout,
    Hypothesis,
    NumFeatures,
    Order,
    Scale,
    load_hypotheses,
)


@reading_options(without=("kind",))
def command(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Embeddings or a covariance, for each layer."),
    ],
    data: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Objects by features, to fit the priors to."),
    ] = None,
    data_transpose: Annotated[
        bool, typer.Option("--data-transpose", help="The objects of --data are in columns.")
    ] = False,
    name: Annotated[
        str | None, typer.Option(help="What to call the model.", show_default="after its files")
    ] = None,
    control: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="The same layers of a control, such as the untrained network; repeat it.",
        ),
    ] = None,
    control_name: Annotated[
        str | None, typer.Option(help="What to call the control.", show_default="after its files")
    ] = None,
    form: Annotated[
        list[str] | None, typer.Option(help="A form to try; repeat it.", show_default="all seven")
    ] = None,
    holdout: Holdout = True,
    hypothesis: Hypothesis = None,
    order: Order = None,
    cycle: Cycle = None,
    num_features: NumFeatures = None,
    scale: Scale = None,
    prior: Priors = None,
    dof: Dof = 1000,
    effort: Effort = "default",
    ridge: Ridge = None,
    kind: Annotated[
        str | None,
        typer.Option(
            help="embeddings, covariance, similarity, distance or confusion.",
            rich_help_panel=PANEL,
        ),
    ] = None,
    *,
    reading: Reading,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Measure the prior of a trained model, in each layer or checkpoint.

    Each file, or each array of an npz file, is one layer: embeddings (objects by units) or a
    covariance. It finds which form fits each layer, if any, its distance from each prior, and how
    the layers resemble each other.

    Example: priorscope layers trained.npz --control untrained.npz --out results
    """
    begin(out, jobs, *files, *(control or ()), *(hypothesis or ()), data)

    from priorscope.errors import InputError, choose
    from priorscope.io.layers import model_name, read_layers
    from priorscope.measure.layer_tables import TABLE_KINDS
    from priorscope.measure.layers import measure_layers
    from priorscope.priors.table import DEFAULT_PRIORS

    if control_name and not control:
        raise InputError("--control-name needs a control. Give its layers with --control FILE.")
    objects = reading.pop("objects")
    table_kind = kind and choose("kind", kind, TABLE_KINDS)
    layers = read_layers(files, kind=table_kind, **reading)
    controls = read_layers(control or (), kind=table_kind, **reading)
    spelling = only(reading, "missing", "separator", "decimal", "encoding")
    for layer in (*layers.values(), *controls.values()):
        announced(layer)
    table = data and load_objects(data, transpose=data_transpose, **spelling)
    with progress_bars() as progress:
        result = measure_layers(
            layers,
            data=table,
            name=name or model_name(files),
            control=controls or None,
            control_name=control_name or (model_name(control) if control else ""),
            kind=kind,
            objects=objects,
            forms=form or None,
            priors=prior or DEFAULT_PRIORS,
            dof=dof,
            effort=effort,
            ridge=ridge,
            holdout=holdout,
            hypotheses=load_hypotheses(hypothesis, order, cycle),
            num_features=num_features,
            scale=scale,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    sources = {"files": list(map(str, files)), "data": data and str(data)}
    if control:
        sources["control"] = list(map(str, control))
    settings = {**sources, "data_transpose": data_transpose, **reading, **result.settings}
    finish(replace(result, settings=settings), out, as_json)
