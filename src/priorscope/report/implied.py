"""The report of `implied_prior`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from priorscope.covariance.matrices import correlation_of
from priorscope.forms.verdict.wording import description
from priorscope.implied.prior import ImpliedPrior
from priorscope.implied.result import ImpliedPriors
from priorscope.names import fold
from priorscope.report import verdict
from priorscope.report.held_out import comparison_section
from priorscope.report.maps import coordinates_frame
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import (
    DOUBLE,
    MUTED,
    SMALL_PRINT,
    house_style,
    panels,
    shortened,
)

_LOSS = "squared error of an answer, as a share of the answers' variance,"
_MOST_NAMED = 40
_PANELS = (
    "Left, the correlation of each two objects under the implied prior. Right, each answer against "
    "what the prior predicted when its question was held out."
)


@house_style()
def plot(result: ImpliedPriors, ax: Axes | None = None) -> Axes:
    """A row for each learner, with the objects in the order that suits the first."""
    priors = list(result.learners.values())
    side = float(np.clip(1.4 + 0.09 * max(len(own.objects) for own in priors), 2.8, 4.6))
    drawn = panels(
        ax, DOUBLE, side * len(priors), rows=len(priors), columns=2, width_ratios=[side, 6.3 - side]
    )
    order = _order(next((own for own in priors if own.structured), priors[0]))
    for prior, left, right in zip(priors, drawn[::2], drawn[1::2], strict=True):
        _draw_prior(left, prior, order)
        _draw_answers(right, prior)
    return drawn[0]


def page(result: ImpliedPriors) -> Page:
    blocks: list[str | Picture | Table] = [Picture("prior", plot(result), _PANELS)]
    blocks.append(Table("learners", result.to_frame()))
    several = len(result.learners) > 1
    if several:
        caption = "The correlation between two priors, over the pairs of objects that both have."
        blocks.append(Table("agreement", result.agreement().round(3), caption))
    sections, files = [Section("The implied prior", blocks)], dict[str, str]()
    # File names come from our own words, never from the user's.
    for number, prior in enumerate(result.learners.values(), 1):
        suffix, title = (f"-{number}", f"{prior.name}: ") if several else ("", "")
        evidence = comparison_section(prior.comparison, _LOSS, f"comparison{suffix}")
        sections += [Section(f"{title}The answer", _answer(prior, suffix))]
        sections += [Section(title + evidence.title, evidence.blocks)]
        if prior.findings.structure:
            files |= verdict.exports(prior.answer + suffix, prior.findings.structure)
    return Page("What does this learner assume?", sections, files)


def _answer(prior: ImpliedPrior, suffix: str) -> list[str | Picture | Table]:
    blocks: list[str | Picture | Table] = []
    findings, names = prior.findings, list(prior.objects)
    if prior.structured:
        caption = f"The prior as {description(findings)}."
        blocks.append(verdict.answer_picture(findings, names, f"answer{suffix}", caption))
    if findings.coordinates is not None:
        blocks.append(Table(f"coordinates{suffix}", coordinates_frame(names, findings.coordinates)))
    covariance = pd.DataFrame(prior.covariance, names, names).rename_axis("object")
    blocks.append(Table(f"covariance{suffix}", covariance, "Its mean variance is one.", 12))
    return blocks


def _order(prior: ImpliedPrior) -> list[str]:
    """The objects' folded names, with those that go together side by side."""
    distances = squareform(1 - correlation_of(prior.covariance), checks=False).clip(0)
    leaves = leaves_list(linkage(distances, "average", optimal_ordering=True))
    return [fold(prior.objects[leaf]) for leaf in leaves]


def _draw_prior(axes: Axes, prior: ImpliedPrior, order: Sequence[str]) -> None:
    rank = {name: place for place, name in enumerate(order)}
    rows = np.argsort([rank.get(fold(name), len(rank)) for name in prior.objects], kind="stable")
    cells = correlation_of(prior.covariance)[np.ix_(rows, rows)]
    # A learner that follows the mean has correlations near one, so structure sets the range.
    lowest = cells.min() if prior.structured else min(cells.min(), 0)
    highest = cells[np.triu_indices(len(cells), 1)].max() if prior.structured else 1
    image = axes.imshow(cells, cmap="Blues", vmin=lowest, vmax=highest)
    axes.figure.colorbar(image, ax=axes, shrink=0.7)
    names = [shortened(prior.objects[row], 20) for row in rows] if len(rows) <= _MOST_NAMED else []
    axes.set_yticks(range(len(names)), names, fontsize=SMALL_PRINT)
    axes.set_xticks(range(len(names)), names, fontsize=SMALL_PRINT, rotation=90)
    axes.tick_params(length=0)
    axes.set_title(f"{shortened(prior.name.rpartition(':')[2], 40)}: {prior.answer}")


def _draw_answers(axes: Axes, prior: ImpliedPrior) -> None:
    crowded = len(prior.given) > 500
    size, alpha = (3, 0.3) if crowded else (9, 0.6)
    axes.scatter(prior.predicted, prior.given, s=size, alpha=alpha, lw=0, rasterized=crowded)
    middle = float(prior.given.mean())
    axes.axline((middle, middle), slope=1, color=MUTED, linewidth=0.8, linestyle=":")
    axes.set(xlabel="Predicted answer", ylabel="Given answer", box_aspect=1)
    axes.set_title(f"{prior.explained:.0%} explained")
