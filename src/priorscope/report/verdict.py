"""The verdict's part of a report."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.forms.structure import Structure
from priorscope.forms.verdict.findings import Accuracy, Findings, RaterFits
from priorscope.forms.verdict.wording import description, share_words
from priorscope.report.held_out import comparison_figure, comparison_section
from priorscope.report.maps import draw_map
from priorscope.report.page import Picture, Section, Table
from priorscope.report.structure import structure_picture
from priorscope.report.style import (
    INK,
    MUTED,
    PALETTE,
    SINGLE,
    house_style,
    panel,
)

LOSS = "mean squared error in similarity"
TASK_LOSSES = {
    "triplets": "negative log likelihood of a choice",
    "sorts": "squared error in sharing a pile, averaged with that of the fit to all sorts,",
}


@house_style()
def answer_picture(
    findings: Findings,
    objects: Sequence[str],
    name: str = "answer",
    caption: str = "",
    *,
    labels: Any = None,
    regions: Floats | None = None,
    ax: Axes | None = None,
) -> Picture:
    """The answer's structure or map, or the comparison if there is no structure to draw."""
    structure, coordinates = findings.structure, findings.coordinates
    if structure:
        return structure_picture(
            structure, name, caption, labels=labels, coordinates=coordinates, ax=ax
        )
    if coordinates is not None:
        return Picture(name, draw_map(objects, coordinates, labels, regions, ax), caption)
    assert findings.comparison is not None
    return Picture(name, comparison_figure(findings.comparison, ax), caption)


def exports(stem: str, structure: Structure) -> dict[str, str]:
    files = {f"{stem}.graphml": structure.to_graphml()}
    with suppress(InputError):  # Only a connected graph with no cycle has Newick text.
        files[f"{stem}.nwk"] = structure.to_newick()
    return files


def sections(findings: Findings, loss: str = LOSS) -> list[Section]:
    """The evidence for the answer, and what there is to say of raters."""
    found = []
    if findings.comparison:
        found.append(comparison_section(findings.comparison, loss))
    if findings.observed is not None:
        found.append(Section("How well it fits", [fit_picture("fit", findings)]))
    if findings.raters:
        found.append(_raters(findings.raters, findings.answer))
    if findings.accuracy:
        found.append(_choices(findings.accuracy))
    return found


@house_style()
def fit_picture(name: str, findings: Findings) -> Picture:
    assert findings.observed is not None and findings.fitted is not None
    upper = np.triu_indices(len(findings.observed), 1)
    fitted, observed = findings.fitted[upper], findings.observed[upper]
    axes = panel(None, SINGLE, 3.0)
    axes.axline((0, 0), slope=1, color=MUTED, linewidth=0.8, linestyle=":")
    crowded = len(fitted) > 1000
    axes.scatter(fitted, observed, s=3 if crowded else 8, alpha=0.5, lw=0, rasterized=crowded)
    axes.set(xlabel="Fitted similarity", ylabel="Observed similarity")
    caption = (
        "Each dot is a pair of objects, less the baseline: the similarity that all pairs share, "
        f"and each object's own level. The fit is {description(findings)}, {share_words(findings)}."
    )
    return Picture(name, axes, caption)


def _choices(accuracy: Accuracy) -> Section:
    words = (
        f"The answer predicts {accuracy.held_out:.1%} of {accuracy.num_trials:,} choices when they "
        f"are held out, and a guess {accuracy.chance:.1%}. "
    )
    if accuracy.ceiling:
        words += (
            "Where a triplet recurs, {lower:.1%} of choices are the commonest among the others, "
            "and {upper:.1%} among all. The best possible model would lie between the two: that is "
            "the noise ceiling."
        ).format(**accuracy.ceiling)
    else:
        words += "Too few triplets recur to give a noise ceiling."
    frame = pd.Series(accuracy.by_rater, name="accuracy").round(3).rename_axis("rater").to_frame()
    table = Table("raters", frame, "The share of each person's choices that the others' predict.")
    return Section("The choices", [words, table] if accuracy.by_rater else [words])


def _raters(fits: RaterFits, answer: str | None) -> Section:
    own = pd.DataFrame({"other raters": fits.with_others, "all raters": fits.with_all})
    models = pd.DataFrame.from_dict(fits.with_models, orient="index")
    lower, upper = fits.noise_ceiling["lower"], fits.noise_ceiling["upper"]
    words = (
        f"On average a rater correlates {lower:.2f} with the mean of the others, and {upper:.2f} "
        "with the mean of all. The true model would lie between the two: that is the noise ceiling."
    )
    caption = "Each rater's correlation with the mean ratings, and with each model's fit to them."
    blocks: list[str | Picture | Table] = [words]
    if not models.empty:
        legend = "Each dot is a rater, each bar their mean, and the band the noise ceiling."
        blocks.append(Picture("raters", _plot_raters(models, lower, upper, answer), legend))
    blocks.append(Table("raters", own.join(models).round(3).rename_axis("rater"), caption))
    return Section("The raters", blocks)


@house_style()
def _plot_raters(models: pd.DataFrame, lower: float, upper: float, answer: str | None) -> Axes:
    axes = panel(None, SINGLE, 0.6 + 0.16 * models.shape[1])
    axes.axvspan(lower, upper, color=MUTED, alpha=0.25, lw=0)
    for name, mean in models.mean().sort_values().items():
        colour = PALETTE[1] if name == answer else MUTED
        axes.scatter(models[name], [name] * len(models), s=8, color=colour, alpha=0.6, lw=0)
        axes.plot([mean], [name], "|", color=INK, markersize=8)
    axes.set_xlabel("Correlation with a rater")
    return axes
