"""The report on learners and priors, compared on one table."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from scipy.cluster.hierarchy import leaves_list, linkage

from priorscope.arrays import Floats
from priorscope.covariance.matrices import correlation_of
from priorscope.measure.comparison import Comparison, Placement
from priorscope.names import distinct
from priorscope.report.bias import bias_sections
from priorscope.report.cells import to_csv
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.study_figures import prior_styles, whose_prior
from priorscope.report.style import (
    BESIDE,
    DOUBLE,
    INK,
    SINGLE,
    SMALL_PRINT,
    below,
    house_style,
    log_scale,
    panel,
    panels,
    shortened,
)

_MOST_LABELS = 40


@house_style()
def plot(result: Comparison, ax: Axes | None = None) -> Axes:
    """Distances from each estimate, and beside them the held-out scores."""
    shortfalls, styles = result.shortfalls(), prior_styles(result.priors)
    names = [*result.priors, *((*result.learners, *result.baselines) if shortfalls else ())]
    width, columns = (DOUBLE, 2) if shortfalls else (SINGLE, 1)
    legend_height = 0.15 * len(result.learners) * (len(result.learners) > 1)
    height = 0.9 + 0.2 * len(names) + legend_height
    drawn = panels(ax, width, height, columns=columns, sharey=True)
    colours = [styles[name]["color"] if name in styles else INK for name in names]
    thickness = 0.7 / len(result.learners)
    for number, place in enumerate(result.learners.values()):
        rows = np.arange(len(result.priors)) - 0.35 + (number + 0.5) * thickness
        colour = colours[: len(rows)] if len(result.learners) == 1 else _grey(number, result)
        drawn[0].barh(rows, place.distances, thickness, color=colour)
    if len(result.learners) > 1:
        handles, labels = drawn[0].containers, list(map(shortened, result.learners))
        drawn[0].legend(handles, labels, **below(drawn[0]))
    drawn[0].set_yticks(range(len(names)), list(map(shortened, names)))
    drawn[0].set(title="Distance from each estimate", xlabel="Least shape distance over training")
    drawn[0].set_ylim(len(names) - 0.5, -0.5)
    if shortfalls:
        scores = result.held_out_log_likelihood
        for row, (name, colour) in enumerate(zip(names, colours, strict=True)):
            if np.isfinite(scores[name]):
                drawn[1].errorbar(
                    scores[name], row, xerr=shortfalls[name].error, color=colour, fmt="o"
                )
        drawn[1].set(title="Which predicts best?", xlabel="Held-out nats per feature")
        drawn[1].grid(axis="y", linewidth=0.3)
    return drawn[0]


def page(result: Comparison) -> Page:
    overview: list[str | Table | Picture] = [
        Picture(
            "comparison",
            plot(result),
            "Shorter bars are nearer; higher scores are better. Error bars are one standard error "
            "of the difference from the best, over features.",
        ),
        Table("comparison", result.to_frame()),
        "A shape distance ignores scale: 0 means proportional covariances. It is the least over "
        "training, which is an oracle, since no learner knows when to stop for it. For held-out "
        "scores, a fifth of each fold's training features chose the learner's epoch, scale and "
        "noise. They chose the same for wishart-tuned, with degrees of freedom for the epoch, and "
        "the share of shrinkage. The priors are not tuned. Scores are for the "
        "standardised table, so its units do not matter.",
        "The nearest estimate does not identify a learner's bias: these distances are ruled by how "
        "much each model shrinks, and plain shrinkage can lie nearest a tree's estimate.",
    ]
    sections = bias_sections({name: place.bias for name, place in result.learners.items()})
    sections += [Section("Learners against priors", overview), _implied(result)]
    # A user's prior may have any name.
    stems = distinct([re.sub(r"[^\w.-]+", "_", name)[:60] for name in result.priors])
    files = {
        f"estimate_{stem}.csv": to_csv(result.covariance(name))
        for stem, name in zip(stems, result.priors, strict=True)
    }
    for number, (name, place) in enumerate(result.learners.items(), 1):
        if not place.diverged:
            sections.append(_learner_section(result, place, number))
            files[f"covariance_learner{number}.csv"] = to_csv(result.covariance(name))
    titles = {name: place.title for name, place in result.learners.items()}
    return Page(whose_prior(titles), sections, files)


def _implied(result: Comparison) -> Section:
    rows = [(n, p.wishart_dof or np.nan, p.wishart_distance) for n, p in result.learners.items()]
    frame = pd.DataFrame(rows, columns=["Learner", "Degrees of freedom", "Shape distance left"])
    balanced = result.num_features + len(result.objects) + 1
    caption = (
        "The Wishart prior whose mode is most like the learner's last covariance. More degrees of "
        "freedom mean a stronger pull toward unrelated objects. A linear network trained from "
        f"small weights ends at M + N + 1 = {balanced:,} on any table of this size, so that "
        "number says nothing of these data. A dash marks a limit of the search. If "
        "much distance is left, no Wishart describes the learner."
    )
    return Section("The Wishart that is implied", [Table("implied_wishart", frame, caption)])


def _learner_section(result: Comparison, place: Placement, number: int) -> Section:
    blocks = [
        Picture(
            f"correlations_learner{number}",
            _correlations(result, place),
            "Correlations between objects: the learner's last, and the nearest estimate's.",
        )
    ]
    if len(place.epochs) > 1:
        caption = "Distance from each prior's estimate as training goes on. Markers show the least."
        blocks.insert(0, Picture(f"training_learner{number}", _training(result, place), caption))
    return Section(f"A closer look at {place.title}", blocks)


def _training(result: Comparison, place: Placement) -> Axes:
    axes = panel(None, DOUBLE, 2.8)
    for (name, style), curve in zip(prior_styles(result.priors).items(), place.curves, strict=True):
        axes.plot(place.epochs, curve, label=name, markevery=[int(curve.argmin())], **style)
    if place.epochs[0] > 0 and place.epochs[-1] > 30 * place.epochs[0]:
        log_scale(axes, "x")
    axes.set(xlabel="Epoch", ylabel="Shape distance", ylim=(0, None))
    axes.legend(**BESIDE)
    return axes


def _correlations(result: Comparison, place: Placement) -> Axes:
    assert place.covariance is not None
    nearest = int(place.distances.argmin())
    learned, estimated = correlation_of(place.covariance), correlation_of(result.estimates[nearest])
    order = leaves_list(linkage(learned, "average"))
    labels = [shortened(result.objects[index], 20) for index in order]
    named = len(labels) <= _MOST_LABELS
    height = max(3.2, 0.5 + 0.1 * len(labels) * named)
    left, right = panels(None, DOUBLE, height, columns=2, sharey=True)
    _heat_map(left, learned[np.ix_(order, order)], "Learner")
    image = _heat_map(right, estimated[np.ix_(order, order)], result.priors[nearest])
    if named:
        left.set_yticks(range(len(labels)), labels, fontsize=SMALL_PRINT)
    right.figure.colorbar(image, ax=right, shrink=0.7)
    return left


def _heat_map(axes: Axes, correlations: Floats, title: str) -> AxesImage:
    axes.set(title=title, xticks=[], yticks=[])
    axes.tick_params(length=0)
    return axes.imshow(correlations, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto")


def _grey(number: int, result: Comparison) -> str:
    """Colours stand for priors, so learners are told apart by shade."""
    return str(0.15 + 0.65 * number / (len(result.learners) - 1))
