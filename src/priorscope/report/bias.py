"""The report on what learners assume, and the section with which other reports open."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from priorscope.measure.bias_result import BiasResult, bias_table
from priorscope.measure.misfits import FORMS
from priorscope.measure.pull import OTHER_PULL
from priorscope.measure.verdict import Bias
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import (
    DOUBLE,
    INK,
    MUTED,
    PALETTE,
    house_style,
    log_scale,
    panels,
    shortened,
)

_MARKERS = "os^DvPX<>"
_LEAST_SHOWN = 1e-4


@house_style()
def plot(result: BiasResult, ax: Axes | None = None) -> Axes:
    return bias_figure(result.learners, ax)


def page(result: BiasResult) -> Page:
    first = result.bias()
    source = "resampled from the table" if result.objects else "generated with no form in them"
    method = [
        f"Each learner was trained on probes of {first.num_objects} objects by "
        f"{first.num_features:,} features, {source}: twice on each, and once on a random rotation "
        "of its objects. A learner with no view of which objects go together gives the same "
        "covariance for the rotation, once that is turned back, up to its own noise. It is "
        "structured if the two kinds of run differ: in the excess, which is how much further the "
        "rotated run lies than the repeated one, in a pull, or in how even the variances are.",
        "The pull toward a form is the share of that form's misfit that the learner removes, "
        "against the rotated run, which has its shrinkage and noise but no form. The answer is "
        "the simplest form with nearly the greatest pull: any form can imitate a partition.",
        *_generations(result.learners),
        "Only the last covariance of training is measured. No sign of structure is not proof of "
        "none: a bias smaller than the error bar would be missed.",
    ]
    titles = [bias.title for bias in result.learners.values()]
    title = f"What {titles[0]} assumes" if len(titles) == 1 else "What each learner assumes"
    sections = [*bias_sections(result.learners), *_comparison(first)]
    return Page(title, [*sections, Section("What was done", method)])


def _generations(biases: Mapping[str, Bias]) -> list[str]:
    iterated = {name: bias.generations for name, bias in biases.items() if bias.generations > 1}
    if not iterated:
        return []
    return [
        "An average over structures has no form itself. So these learners were given tables made "
        f"from their own covariance, and their pulls are those of generation "
        f"{max(iterated.values())}: {', '.join(iterated)}."
    ]


def _comparison(bias: Bias) -> list[Section]:
    if not (bias.comparison and bias.structured):
        return []
    caption = (
        f"For {bias.title}. The loss is 1 − pull, over {bias.comparison.num_units} probes. The "
        f"answer is first: the simplest row with a share of {1 - bias.comparison.margin:g} or more "
        "of the best gain. The row for other structure is fixed."
    )
    table = Table("comparison", bias.comparison.to_frame(), caption)
    return [Section("How the form was chosen", [table])]


def bias_sections(biases: Mapping[str, Bias | None]) -> list[Section]:
    """The verdicts, if any were measured."""
    measured = {name: bias for name, bias in biases.items() if bias and not bias.failure}
    if not measured:
        return []
    blocks: list[str | Table | Picture] = [
        Picture(
            "bias",
            bias_figure(measured),
            "(a) The excess over a repeated run when the objects are rotated, with a 95% "
            "interval; it is 0 for a learner that assumes no structure. Filled marks are "
            "structured. (b) The pull toward each form: 1 if the learner's covariance has it "
            "exactly. The answer is outlined. (c) The learner's variance along each "
            "principal axis of the data, against the data's own, as medians over probes, each "
            "with a mean of one. The dashed line is the sample covariance. This map is all that an "
            "unstructured learner does, so structured ones are left out if there are both.",
        ),
        Table(
            "bias",
            bias_table(measured),
            "excess_se is one standard error over probes. A column named for a form holds the "
            f"pull toward it. Structure of none of the forms counts as a pull of {OTHER_PULL}.",
        ),
    ]
    plain = {name: b for name, b in measured.items() if not (b.structured or b.inconclusive)}
    if plain:
        frame = pd.DataFrame(
            [(n, b.eigenvalue_power, b.wishart_dof, b.wishart_distance) for n, b in plain.items()],
            columns=["Learner", "Eigenvalue power", "Degrees of freedom", "Shape distance left"],
        ).astype({"Eigenvalue power": float, "Degrees of freedom": float})
        caption = (
            "The unstructured learners: the power to which each raises the data's eigenvalues, if "
            "one fits, and the Wishart prior whose mode is most like it. A power of ½ always "
            "gives features + objects + 1 degrees of freedom, which says nothing of the data."
        )
        blocks.append(Table("unstructured", frame, caption))
    return [Section("Does it assume structure among the objects?", blocks)]


def bias_figure(biases: Mapping[str, Bias], ax: Axes | None = None) -> Axes:
    """A row for each learner with its excess and its pulls, and beside them the eigenvalue maps."""
    names = [shortened(name, 22) for name in biases]
    height = max(2.0, 0.9 + 0.22 * len(biases))
    excess, pull, variances = panels(ax, DOUBLE, height, columns=3, width_ratios=[2.6, 5.0, 3.0])
    all_structured = all(bias.structured for bias in biases.values())
    for row, bias in enumerate(biases.values()):
        if not bias.failure:
            colour = PALETTE[row % len(PALETTE)]
            style: dict[str, Any] = {"color": colour, "marker": _MARKERS[row % len(_MARKERS)]}
            style["markerfacecolor"] = colour if bias.structured else "white"
            excess.errorbar(bias.excess, row, xerr=bias.excess_margin, **style)
            _pulls(pull, bias, row)
            if all_structured or not bias.structured:
                _eigenvalue_map(variances, bias, style)
    excess.axvline(0, color=MUTED, linewidth=0.8, zorder=0)
    reach = max(1.0, excess.get_xlim()[1])
    excess.set_xlim(min(-0.07 * reach, excess.get_xlim()[0]), reach)
    excess.set(title="(a) Structure?", xlabel="Excess shape distance")
    excess.set_yticks(range(len(biases)), names)
    pull.set(title="(b) Toward which form?", xlabel="Pull", xlim=(-0.5, len(FORMS) - 0.5))
    pull.set_xticks(range(len(FORMS)), list(FORMS), rotation=35, ha="right", rotation_mode="anchor")
    pull.set_yticks([])
    pull.tick_params(length=0)
    pull.spines[:].set_visible(False)
    # A few rows keep the height that they would have among more.
    margin = 0.5 + max(0, 4 - len(biases)) / 2
    for axes in (excess, pull):
        axes.set_ylim(len(biases) - 1 + margin, -margin)
    ends = np.array([min(0.1, variances.dataLim.x0), max(10, variances.dataLim.x1)])
    variances.plot(ends, ends, color=MUTED, linewidth=0.8, linestyle="--", zorder=0)
    log_scale(variances, "x")
    log_scale(variances, "y")
    variances.set(title="(c) Eigenvalue map", xlabel="Data's variance", ylabel="Learner's variance")
    return excess


def _pulls(axes: Axes, bias: Bias, row: int) -> None:
    for column, form in enumerate(FORMS):
        pull = bias.pull.get(form, np.nan)
        chosen = form in (bias.answer, *bias.supported)
        shade = 0.03 + 0.4 * np.clip(np.nan_to_num(pull), 0, 1)
        edge = INK if chosen else "none"
        axes.barh(row, 0.92, 0.84, column - 0.46, color=(PALETTE[0], shade), edgecolor=edge)
        text = f"{round(pull, 2) + 0.0:.2f}".replace("-", "−") if np.isfinite(pull) else "–"
        axes.text(column, row, text, ha="center", va="center", weight="bold" if chosen else None)


def _eigenvalue_map(axes: Axes, bias: Bias, style: dict[str, Any]) -> None:
    given, learned = np.median([bias.data_variances, bias.learned_variances], axis=1)
    shown = np.minimum(given, learned) > _LEAST_SHOWN
    axes.plot(given[shown], learned[shown], linewidth=1, markersize=2.5, **style)
