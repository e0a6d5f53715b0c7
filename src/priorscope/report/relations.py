"""The report of `discover_relations`."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from priorscope.relations.likelihood import Relation, unpacked
from priorscope.relations.result import RelationalDiscovery
from priorscope.relations.structure import RelationalStructure
from priorscope.relations.verdict import (
    DECISIVE_NATS,
    LEAST_EXPLAINED,
    LEAST_GAIN_PER_OBJECT,
    SIGNIFICANCE,
)
from priorscope.relations.wording import as_p
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.relation_structure import draw_matrix
from priorscope.report.style import INK, MUTED, PALETTE, house_style, new_figure

_MOST_RIVALS_DRAWN = 3


def plot(result: RelationalDiscovery) -> Figure:
    return result.structure.plot()


def page(result: RelationalDiscovery) -> Page:
    shown = result.structure
    fit = Picture(
        "fit",
        _plot_fit(result),
        "Each block's mean, with larger marks for larger blocks. The bars are the two levels that "
        "the wiring predicts.",
    )
    title = "The structure" if result.supported else "The highest score, which is not supported"
    sections = [Section(title, [*_pictures(shown.form, shown, result), fit]), _ranking(result)]
    # File names come from our own words, never from the user's.
    own = {f"hypothesis-{i}": item for i, item in enumerate(result.hypotheses.items(), 1)}
    if own:
        pictures = [_pictures(at, found, result, f"{name}: ") for at, (name, found) in own.items()]
        sections.append(Section("Your hypotheses", [one for pair in pictures for one in pair]))
    rivals = dict.fromkeys([result.best.form, *result.supported])
    others = [form for form in rivals if form != shown.form][:_MOST_RIVALS_DRAWN]
    if others:
        pictures = [_pictures(form, result[form], result) for form in others]
        sections.append(Section("Its closest rivals", [one for pair in pictures for one in pair]))
    missing = result.missing_links()
    if len(missing):
        caption = f"The chance of a link in each missing cell, if the {shown.form} is right."
        sections.append(Section("Missing links", [Table("missing-links", missing, caption)]))
    clusters = pd.DataFrame({found.form: found.labels + 1 for found in result}, result.objects)
    caption = "Each object's cluster, numbered along the form or from its root down."
    table = Table("clusters", clusters.rename_axis("object"), caption)
    sections.append(Section("Clusters", [table]))

    structures = result.structures | {stem: found for stem, (_, found) in own.items()}
    files = {f"{stem}.graphml": found.to_graphml() for stem, found in structures.items()}
    return Page("Which form does this relation have?", sections, files)


def _pictures(
    stem: str, found: RelationalStructure, result: RelationalDiscovery, prefix: str = ""
) -> list[Picture]:
    words = prefix + found.description if prefix else found.description.capitalize()
    sorted_by = "The data, sorted by it. Links are expected inside the outline. Grey is no data."
    return [
        Picture(stem, found.plot(), f"{words}, with log score {found.log_score:,.2f}."),
        Picture(f"{stem}-matrix", draw_matrix(found, result.values), sorted_by),
    ]


def _ranking(result: RelationalDiscovery) -> Section:
    words = [
        "A log score is the probability of the data and the structure together. A ranking has a "
        "winner even for random data, and a form can win with wiring that the data contradict. So "
        "a form is supported only if it passes three checks.",
        f"First, the data must differ from their own pairs, shuffled, at p ≤ {SIGNIFICANCE}; here "
        f"{as_p(result.p_value)}. Second, the form's wiring must explain {LEAST_EXPLAINED:.0%} "
        "of what a free wiring of the clusters does, and not far less than another form's. It must "
        f"also gain {LEAST_GAIN_PER_OBJECT:g} nats for each object over a model in which objects "
        "differ only in how much they send and receive. Third, "
        f"it must score within {DECISIVE_NATS:g} nats of the best such form (twice that for "
        "symmetric data), or within the difference between two searches. A form that only repeats "
        "a simpler one's structure is not named.",
    ]
    return Section("The forms, ranked", [*words, Table("forms", result.to_frame())])


@house_style()
def _plot_fit(result: RelationalDiscovery) -> Figure:
    found = result.structure
    cells, totals = unpacked(Relation(result.values, result.counts).blocks(found.labels))
    figure = new_figure(6, 2.1)
    axes = figure.subplots()
    for level, colour in enumerate((MUTED, PALETTE[1])):
        own = (found.wired == level) & (cells > 0)
        if own.any():
            heights = level + 0.5 * (np.arange(own.sum()) * 0.618 + 0.5) % 0.5 - 0.25
            sizes = 4 + 50 * cells[own] / cells.max()
            marks = axes.scatter(totals[own] / cells[own], heights, sizes, colour, alpha=0.6, lw=0)
            marks.set_rasterized(own.sum() > 2000)
            axes.vlines(totals[own].sum() / cells[own].sum(), level - 0.35, level + 0.35, INK)
    if result.counts:
        axes.set_xscale("function", functions=(np.arcsinh, np.sinh))
        ticks = [0, *(step * 10**power for power in range(10) for step in (1, 3))]
        axes.set_xticks([tick for tick in ticks if tick <= np.nanmax(result.values)])
    axes.set_yticks([0, 1], ["No links expected", "Links expected"])
    axes.set(ylim=(-0.5, 1.5), xlabel="Mean count" if result.counts else "Share of cells linked")
    return figure
