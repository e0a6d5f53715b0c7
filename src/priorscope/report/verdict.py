"""The verdict's part of a report."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from priorscope.forms.table import FORMS
from priorscope.forms.verdict.evidence import TOLERATED_SHORTFALL
from priorscope.forms.verdict.findings import Findings, RaterFits
from priorscope.forms.verdict.holdout import EQUAL_VARIANCES, ONE_CLUSTER
from priorscope.forms.verdict.wording import answer, share_words
from priorscope.report.page import Picture, Section, Table
from priorscope.report.style import INK, MUTED, PALETTE, house_style, new_figure

_HELD_OUT = (
    "A ranking has a winner even when every form is wrong. So each form was searched again on four "
    "fifths of the features and judged on the rest, five times over, beside rivals that assume no "
    "graph. A form fits only if it misses under {:.0%} of what the best model captures, or under "
    "one standard error."
)
_IN_SAMPLE = (
    "A ranking has a winner even when every form is wrong. So each form was fitted to the pairs "
    "beside rivals that assume no graph, and charged for its parameters. A form fits only if it "
    "misses under {:.0%} of what the best model captures."
)


def sections(findings: Findings) -> list[Section]:
    """The evidence for the verdict, and what there is to say of raters or of a matrix's weight."""
    found = []
    if findings.structure is not None:
        found.append(_evidence(findings))
    if findings.weights:
        found.append(_weights(findings))
    if findings.raters:
        found.append(_raters(findings.raters))
    return found


def evidence_picture(name: str, findings: Findings) -> Picture:
    caption = (
        "Each dot is a pair of objects, less the baseline: the similarity that all pairs "
        f"share, and each object's own level. The fit is {answer(findings)}, which explains "
        f"{share_words(findings)}. On the right, forms are blue and rivals grey."
    )
    return Picture(name, plot_evidence(findings), caption)


@house_style()
def plot_evidence(findings: Findings) -> Figure:
    """Fitted against observed similarities, and how much each model captures."""
    figure = new_figure(8.5, max(3.6, 1.0 + 0.22 * len(findings.captured)))
    left, right = figure.subplots(1, 2)
    _draw_pairs(left, findings)
    _draw_models(right, findings)
    return figure


def _evidence(findings: Findings) -> Section:
    rule = _HELD_OUT if findings.source == "features" else _IN_SAMPLE
    words = (
        f"{rule.format(TOLERATED_SHORTFALL)} Here every model may have a baseline that all objects "
        f"share. The verdict: {findings.verdict}."
    )
    choice = (
        "Several forms can capture about as much, so the order of the bars does not choose among "
        "them. Of those that fit, the supported ones are those that do best in the table below, "
        "which also charges each for its size."
    )
    behind = pd.Series(findings.behind, name="nats behind the best").rename_axis("model")
    caption = (
        "With the baseline, and with what no form explains counted as noise. A line stands for the "
        "chain, and a circle for the ring."
    )
    table = Table("with-baseline", behind.to_frame(), caption)
    picture = evidence_picture("fit", findings)
    blocks: list[str | Picture | Table] = [words, picture, table]
    if findings.supported:
        blocks.insert(2, choice)
    return Section("Does any form fit?", blocks)


def _weights(findings: Findings) -> Section:
    rows = [
        (f"{one.num_features:,g}", ", ".join(one.supported) or "none", one.best)
        for one in findings.weights
    ]
    frame = pd.DataFrame(rows, columns=["features", "supported", "highest log score"])
    words = (
        "One matrix does not say how noisy it is. It was searched again as if it were worth fewer "
        "features, and more. With each rater's own matrix, their disagreement would settle this."
    )
    return Section("Does the answer depend on the weight?", [words, Table("weights", frame)])


def _raters(fits: RaterFits) -> Section:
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
        blocks.append(Picture("raters", _plot_raters(models, lower, upper), legend))
    blocks.append(Table("raters", own.join(models).round(3).rename_axis("rater"), caption))
    return Section("The raters", blocks)


def _draw_pairs(axes: Axes, findings: Findings) -> None:
    assert findings.observed is not None and findings.fitted is not None
    upper = np.triu_indices(len(findings.observed), 1)
    fitted, observed = findings.fitted[upper], findings.observed[upper]
    axes.axline((0, 0), slope=1, color=MUTED, linewidth=0.8, linestyle=":")
    crowded = len(fitted) > 1000
    axes.scatter(fitted, observed, s=4 if crowded else 12, alpha=0.5, lw=0, rasterized=crowded)
    axes.set(xlabel="Fitted similarity", ylabel="Observed similarity")
    axes.set_title("Fitted against observed")


def _draw_models(axes: Axes, findings: Findings) -> None:
    captured = pd.Series(findings.captured).drop([ONE_CLUSTER, EQUAL_VARIANCES], errors="ignore")
    captured = captured.sort_values()
    colours = [PALETTE[0] if name in FORMS else MUTED for name in captured.index]
    axes.barh(captured.index, captured.clip(lower=0), color=colours)
    axes.set_title("How much each model captures")
    if findings.source == "features":
        axes.set_xlabel("Nats per held-out feature, over one cluster")
        return
    axes.set(xlabel="Share of the variance explained", xlim=(0, 1.02))
    if findings.explainable is not None:
        axes.axvline(findings.explainable, color=INK, linewidth=0.8, linestyle=":")
        axes.set_xlabel("Share explained (dotted: what the noise allows)")


@house_style()
def _plot_raters(models: pd.DataFrame, lower: float, upper: float) -> Figure:
    figure = new_figure(6.5, 0.9 + 0.26 * models.shape[1])
    axes = figure.subplots()
    axes.axvspan(lower, upper, color=MUTED, alpha=0.25, lw=0)
    for name, mean in models.mean().sort_values().items():
        colour = PALETTE[0] if name in FORMS else MUTED
        axes.scatter(models[name], [name] * len(models), s=12, color=colour, alpha=0.6, lw=0)
        axes.plot([mean], [name], "|", color=INK, markersize=11)
    axes.set_xlabel("Correlation with a rater")
    return figure
