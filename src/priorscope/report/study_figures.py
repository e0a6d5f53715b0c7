"""The study's figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from priorscope.covariance.distances import DISTANCES
from priorscope.numerics.statistics import Mean
from priorscope.priors.table import GRAMMAR, OTHER, RANDOM_GRAPH, WISHART, family
from priorscope.priors.wishart import MAX_DOF
from priorscope.report.labels import name_points
from priorscope.report.style import (
    BESIDE,
    DOUBLE,
    INK,
    MUTED,
    PALETTE,
    log_scale,
    panel,
    panels,
    shortened,
)
from priorscope.study.outcome import Outcome
from priorscope.study.result import Study

FAMILY_COLOURS = {
    WISHART: PALETTE[0],
    GRAMMAR: PALETTE[2],
    RANDOM_GRAPH: PALETTE[1],
    OTHER: PALETTE[3],
}

_MARKERS = "os^DvPX"
_DASHES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3)), (0, (1, 3)))


def prior_styles(priors: Sequence[str], **changes: Any) -> dict[str, dict[str, Any]]:
    """A colour for each family, and a marker and a dash for each of its members."""
    styles = {}
    for index, name in enumerate(priors):
        place = [family(other) for other in priors[:index]].count(family(name)) % len(_MARKERS)
        colour = FAMILY_COLOURS[family(name)]
        styles[name] = {"color": colour, "marker": _MARKERS[place], "linestyle": _DASHES[place]}
    return {name: style | changes for name, style in styles.items()}


def whose_prior(titles: dict[str, str]) -> str:
    """A report's headline, from each learner's name and title."""
    if len(titles) == 1:
        return f"The prior of {next(iter(titles.values()))}"
    *first, last = titles.values()
    return f"The priors of {', '.join(first)} and {last}"


def distance_name(study: Study) -> str:
    return DISTANCES[study.settings["distance"]].description


def learning_curves(study: Study, outcome: Outcome) -> Axes:
    """The paper's Figure 1, for each data prior and for all together."""
    axes = panel(None, DOUBLE, 3.2)
    marker = "o" if len(outcome.epochs) == 1 else ""
    styles = prior_styles(study.priors, marker=marker, linewidth=1.2)
    for name, curves, lost in zip(study.priors, outcome.curves, outcome.diverged, strict=True):
        if not lost.all():
            axes.plot(outcome.epochs, curves[~lost].mean(axis=0), label=name, **styles[name])
    overall = outcome.curves[~outcome.diverged].mean(axis=0)
    axes.plot(outcome.epochs, overall, color=INK, linewidth=2.4, marker=marker, label="all")
    log_scale(axes, "x")
    axes.set(xlabel="Epoch", ylabel=f"Mean {distance_name(study)} from the true covariance")
    if axes.dataLim.y1 > 30 * axes.dataLim.y0 > 0:
        log_scale(axes, "y")
    else:
        axes.set_ylim(bottom=0)
    axes.legend(title="Data from", alignment="left", **BESIDE)
    return axes


def wishartiness_scatter(study: Study, learner: str | None = None, ax: Axes | None = None) -> Axes:
    """The paper's Figure 2."""
    axes = panel(ax, DOUBLE, 3.2)
    row = study.outcome(learner).estimate_row
    for name, style in prior_styles(study.priors, linestyle="", elinewidth=0.8).items():
        across, up = study.wishartiness_row.means[name], row.means[name]
        axes.errorbar(across.value, up.value, yerr=up.error, xerr=across.error, label=name, **style)
    axes.set(xlabel="Wishartiness", ylabel=f"Mean {distance_name(study)} from the estimate")
    axes.legend(title="Inference with", alignment="left", **BESIDE)
    return axes


def learners_among_priors(study: Study, ax: Axes | None = None) -> Axes:
    """Each learner's distance from each prior's estimates, and the Wishart that it implies."""
    rows_height = 0.8 + 0.32 * len(study.learners)
    graphs = [
        index for index, name in enumerate(study.priors) if family(name) in (GRAMMAR, RANDOM_GRAPH)
    ]
    has_plane = WISHART in map(family, study.priors) and bool(graphs)
    heights = [3.0, rows_height] if has_plane else [max(rows_height, 0.14 * len(study.priors))]
    drawn = panels(
        ax,
        DOUBLE,
        sum(heights) + 0.3,
        rows=len(heights),
        columns=2,
        width_ratios=[3, 2],
        height_ratios=heights,
    )
    distances, dofs = drawn[-2:]
    _distance_rows(distances, study)
    _dof_rows(dofs, study)
    dofs.set(ylim=distances.get_ylim(), yticks=[])
    if has_plane:
        plane, key = drawn[:2]
        _plane(plane, study, graphs)
        key.set_axis_off()
        key.legend(*plane.get_legend_handles_labels(), loc="center left")
    else:
        dofs.legend(*distances.get_legend_handles_labels(), **BESIDE)
    return drawn[0]


def _plane(axes: Axes, study: Study, graphs: list[int]) -> None:
    """Priors and learners by two measured distances, so nothing is distorted by an embedding."""
    grammars = [index for index in graphs if family(study.priors[index]) == GRAMMAR]
    structured, wishart = grammars or graphs, [*map(family, study.priors)].index(WISHART)
    styles = prior_styles(study.priors, linestyle="", alpha=0.85, clip_on=False, zorder=3)
    for (name, style), row in zip(styles.items(), study.prior_distances, strict=True):
        axes.plot(row[wishart], row[structured].mean(), label=name, **style)
    distances = [outcome.estimate_distances for outcome in study.learners.values()]
    across = [Mean.of(each[..., wishart]).value for each in distances]
    up = [Mean.of(each[..., structured].mean(axis=-1)).value for each in distances]
    axes.plot(across, up, "*", color=INK, markersize=7, clip_on=False, label="learners")
    name_points(axes, list(map(shortened, study.learners)), np.column_stack([across, up]))
    group = "grammars" if grammars else "random graphs"
    axes.set_title(f"Mean {distance_name(study)}")
    axes.set(xlabel="From the Wishart's estimate", ylabel=f"From the {group}' estimates")
    axes.set(xlim=(0, None), ylim=(0, None))


def _distance_rows(axes: Axes, study: Study) -> None:
    places = np.arange(len(study.learners))
    offsets = np.linspace(-0.28, 0.28, len(study.priors) + 2)[1:-1]
    styles = prior_styles(study.priors, linestyle="", markersize=3.5, elinewidth=0.8)
    for (name, style), offset in zip(styles.items(), offsets, strict=True):
        means = [outcome.estimate_row.means[name] for outcome in study.learners.values()]
        values, errors = [mean.value for mean in means], [mean.error for mean in means]
        axes.errorbar(values, places + offset, xerr=errors, label=name, **style)
    axes.set_yticks(places, list(map(shortened, study.learners)))
    axes.set_ylim(len(places) - 0.5, -0.5)
    axes.set_xlabel(f"Mean {distance_name(study)} from each estimate")
    for place in places[1:]:
        axes.axhline(place - 0.5, color=MUTED, linewidth=0.4)


def _dof_rows(axes: Axes, study: Study) -> None:
    objects, features = study.settings["objects"], study.settings["features"]
    for place, outcome in enumerate(study.learners.values()):
        dofs = outcome.implied_dof[np.isfinite(outcome.implied_dof)]
        if len(dofs):
            low, middle, high = np.quantile(dofs, [0.25, 0.5, 0.75], method="lower")
            spread = [[middle - low], [high - middle]]
            axes.errorbar(middle, place, xerr=spread, color=INK, marker="o", markersize=3.5)
    axes.axvline(objects + features + 1, color=MUTED, linestyle="--", linewidth=1)
    log_scale(axes, "x")
    widest = axes.dataLim.x1 if np.isfinite(axes.dataLim.x1) else features
    axes.set_xlim(objects / 1.3, min(max(4 * widest, 4 * features), 1.3 * MAX_DOF))
    axes.set_xlabel("Implied Wishart degrees of freedom")
