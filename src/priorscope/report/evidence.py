"""The report of a fitted committee: relevance, the evidence against α, and calibration."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from priorscope.evidence.posterior_check import PosteriorCheck
from priorscope.evidence.result import EvidenceResult
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import (
    INK,
    MUTED,
    PALETTE,
    SINGLE,
    house_style,
    log_scale,
    panel,
    shortened,
)

_MOST_BARS = 30
_LONGEST_LABEL = 24


def page(result: EvidenceResult) -> Page:
    sections = [_relevance(result), _evidence(result), _calibration(result)]
    if result.hmc is not None:
        sections.append(_posterior(result.hmc, result.committee.design.encoder.names))
    if result.test is not None:
        table = Table("predictions", result.predictions, max_rows=20)
        sections.append(Section("Predictions", [table]))
    return Page("Evidence and relevance", sections)


@house_style()
def plot(result: EvidenceResult, ax: Axes | None = None) -> Axes:
    """Each column's relevance, with its range over the committee."""
    table = result.relevance_frame().head(_MOST_BARS)
    axes = panel(ax, SINGLE, 0.7 + 0.17 * len(table))
    places = np.arange(len(table))
    axes.barh(places, table["relevance"], height=0.65)
    axes.hlines(places, table["lowest"], table["highest"], color=INK, linewidth=1)
    axes.set_yticks(places, [shortened(name, _LONGEST_LABEL) for name in table.index])
    axes.invert_yaxis()
    unit = "log odds" if result.committee.target.classes else "SDs of the target"
    axes.set_xlabel(f"Relevance ({unit})")
    return axes


def _relevance(result: EvidenceResult) -> Section:
    caption = (
        "How much the prediction typically changes for one standard deviation of each column. "
        "Lines span the committee's networks."
    )
    blocks: list[Picture | Table] = [
        Picture("relevance", plot(result), caption),
        Table(
            "relevance",
            result.relevance_frame(),
            "Prior width is 1/√α for a column's weights: the evidence narrows it to ignore one.",
        ),
    ]
    if result.groups:
        groups = result.group_relevance.sort_values(ascending=False).to_frame()
        blocks.append(Table("group_relevance", groups, "Each group's columns share one α."))
    return Section("Which inputs matter", blocks)


def _evidence(result: EvidenceResult) -> Section:
    best, restarts = result.best, result.members_frame()
    text = (
        f"Log evidence {best.log_evidence:.1f} = log best-fit likelihood "
        f"{best.log_likelihood:.1f} + log Occam factor {best.log_occam:.1f}. The data determine "
        f"{best.effective_parameters:.1f} of the {len(best.weights):,} weights."
    )
    if best.network.hidden:
        text += (
            f" This is for one mode; its symmetric copies would add up to "
            f"{best.network.log_symmetry:.1f}. Restarts span "
            f"{np.ptp(restarts['log evidence']):.1f} nats, and all of them predict."
        )
    profile = result.profile
    curve = pd.DataFrame(
        {
            "log evidence": profile.log_likelihood + profile.log_occam,
            "log best-fit likelihood": profile.log_likelihood,
            "log Occam factor": profile.log_occam,
        },
        pd.Index(profile.scales, name="α, relative to the fitted values"),
    )
    caption = "A looser prior (left) fits better but pays a larger Occam penalty."
    blocks: list[str | Picture | Table] = [
        text,
        Picture("evidence_against_alpha", _profile_figure(curve), caption),
        Table("evidence_against_alpha", curve),
        Table("restarts", restarts),
    ]
    return Section("Evidence = best-fit likelihood × Occam factor", blocks)


def _profile_figure(curve: pd.DataFrame) -> Axes:
    axes = panel(None, SINGLE, 2.6)
    for (name, values), colour in zip(curve.items(), (INK, *PALETTE), strict=False):
        axes.plot(values, "o-", color=colour, markersize=3, label=name)
    axes.axvline(1, color=MUTED, linestyle=":", linewidth=1)
    log_scale(axes, "x")
    axes.set(xlabel=curve.index.name, ylabel="nats")
    axes.legend()
    return axes


def _calibration(result: EvidenceResult) -> Section:
    assessments = {"training rows, each left out": result.left_out}
    if result.test is not None and result.test.assessment is not None:
        assessments["new rows"] = result.test.assessment
    axes = panel(None, SINGLE, 3.1)
    axes.plot([0, 1], [0, 1], color=MUTED, linestyle=":", linewidth=1)
    for name, assessment in assessments.items():
        axes.plot(assessment.promised, assessment.delivered, "o-", markersize=4, label=name)
    if result.committee.target.classes:
        axes.set(xlabel="Confidence in the predicted class", ylabel="Share that were right")
    else:
        axes.set(xlabel="Probability of the interval", ylabel="Share of rows inside it")
    axes.legend(loc="lower right")
    scores = pd.DataFrame({name: each.scores for name, each in assessments.items()}).T
    caption = (
        "Honest uncertainty follows the diagonal. Leaving rows out is approximate and somewhat "
        "optimistic, so trust new rows more."
    )
    table = Table("scores", scores.rename(columns=lambda name: name.replace("_", " ")))
    return Section("Calibration", [Picture("calibration", axes, caption), table])


def _posterior(check: PosteriorCheck, names: tuple[str, ...]) -> Section:
    text = (
        f"The best network was sampled with its precisions fixed, by {check.chains} chains of "
        f"{check.draws:,} draws, and compared on {check.rows} rows. The worst R-hat is "
        f"{check.r_hat:.2f}, the fewest effective draws are {check.effective_size:.0f}, and "
        f"{check.divergences} trajectories diverged. Chains start near the mode, and may miss "
        "distant ones."
    )
    relevance = check.relevance_frame(names).sort_values("laplace", ascending=False)
    relevance = relevance.rename(columns={"laplace": "Laplace", "hmc": "sampled"})
    table = Table("hmc_relevance", relevance, "That network's relevance, on those rows.")
    return Section("Against the sampled posterior", [text, table])
