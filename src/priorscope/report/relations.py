"""The report of `discover_relations`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from priorscope.relations.likelihood import Relation, unpacked
from priorscope.relations.result import RelationalDiscovery
from priorscope.relations.structure import RelationalStructure
from priorscope.report.held_out import comparison_figure, comparison_section
from priorscope.report.maps import coordinates_frame
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.relation_map import draw_map
from priorscope.report.relation_structure import draw_matrix, structure_picture
from priorscope.report.style import (
    INK,
    MUTED,
    PALETTE,
    SINGLE,
    house_style,
    panel,
)

_TOP = "top-score"


@house_style()
def plot(result: RelationalDiscovery, ax: Axes | None = None) -> Axes:
    if result.coordinates is not None:
        return draw_map(result.coordinates, result.objects, result.values, ax)
    if result.blocks is not None:
        return result.plot_matrix(ax=ax)
    if result.comparison and not result.fitted:
        return comparison_figure(result.comparison, ax)
    return result.structure.plot(ax)


def page(result: RelationalDiscovery) -> Page:
    answer = _answer(result)
    sections = [Section("The answer", answer)] if answer else []
    if result.comparison:
        judged = "who wins, given who meets" if result.contests else "both directions' cells"
        sections.append(comparison_section(result.comparison, f"log loss of {judged},"))
    # File names come from our own words, never from the user's.
    own = {f"hypothesis-{i}": item for i, item in enumerate(result.hypotheses.items(), 1)}
    if own:
        pictures = [_pictures(at, found, result, f"{name}: ") for at, (name, found) in own.items()]
        sections.append(Section("Your hypotheses", [one for pair in pictures for one in pair]))
    missing = result.missing_links()
    if len(missing):
        caption = "The chance of a link in each missing cell, if the answer is right."
        sections.append(Section("Missing links", [Table("missing-links", missing, caption)]))

    # Under the answer's form goes the structure that was judged.
    judged_forms = {result.fitted.form: result.fitted} if result.fitted else {}
    structures = judged_forms | result.structures | judged_forms
    sections += [_scores(result), _clusters(result, structures)]
    structures |= {_TOP: result.best} | {stem: found for stem, (_, found) in own.items()}
    files = {f"{stem}.graphml": found.to_graphml() for stem, found in structures.items()}
    return Page("Which form does this relation have?", sections, files)


def _answer(result: RelationalDiscovery) -> list[Picture | Table]:
    if result.coordinates is not None:
        frame = coordinates_frame(result.objects, result.coordinates)
        unit = "At a distance of 1, half of what nearness adds to a link's log odds is gone."
        return [
            Picture("map", plot(result), "The objects on their principal axes, with their links."),
            Table("coordinates", frame, unit),
        ]
    if result.blocks is not None:
        return [Picture("blocks-matrix", plot(result), "The data, sorted by cluster.")]
    if result.fitted is None:
        return []
    fit = (
        "Each block's mean, with larger marks for larger blocks. The bars are the two levels that "
        "the wiring predicts."
    )
    pictures = _pictures(result.fitted.form, result.fitted, result)
    return [*pictures, Picture("fit", _plot_fit(result), fit)]


def _pictures(
    stem: str, found: RelationalStructure, result: RelationalDiscovery, prefix: str = ""
) -> list[Picture]:
    words = prefix + found.description if prefix else found.description.capitalize()
    sorted_by = "The data, sorted by it. Links are expected inside the outline. Grey is no data."
    return [
        structure_picture(found, stem, f"{words}, with log score {found.log_score:,.2f}."),
        Picture(f"{stem}-matrix", draw_matrix(found, result.values), sorted_by),
    ]


def _scores(result: RelationalDiscovery) -> Section:
    words = (
        "Kemp and Tenenbaum's log score is the probability of the data and a structure together. "
        "It has a winner even for random data, and makes no allowance for activity, so it does not "
        "decide the answer."
    )
    top = _pictures(_TOP, result.best, result, "The top score: ")
    return Section("The forms by log score", [words, Table("forms", result.to_frame()), *top])


def _clusters(result: RelationalDiscovery, structures: dict[str, RelationalStructure]) -> Section:
    labels = {} if result.blocks is None else {"blocks": result.blocks}
    labels |= {form: found.labels for form, found in structures.items()}
    frame = pd.DataFrame(labels, result.objects).rename_axis("object") + 1
    caption = "Each object's cluster, numbered along the form or from its root down."
    if result.fitted or result.blocks is not None:
        caption += " The first column is the answer, and the rest are the other forms' top scores."
    return Section("Clusters", [Table("clusters", frame, caption)])


@house_style()
def _plot_fit(result: RelationalDiscovery) -> Axes:
    found = result.structure
    cells, totals = unpacked(Relation(result.values, result.counts).blocks(found.labels))
    axes = panel(None, SINGLE, 1.5)
    for level, colour in enumerate((MUTED, PALETTE[1])):
        own = (found.wired == level) & (cells > 0)
        if own.any():
            heights = level + 0.5 * (np.arange(own.sum()) * 0.618 + 0.5) % 0.5 - 0.25
            sizes = 3 + 30 * cells[own] / cells.max()
            marks = axes.scatter(totals[own] / cells[own], heights, sizes, colour, alpha=0.6, lw=0)
            marks.set_rasterized(own.sum() > 2000)
            axes.vlines(totals[own].sum() / cells[own].sum(), level - 0.35, level + 0.35, INK)
    if result.counts:
        axes.set_xscale("function", functions=(np.arcsinh, np.sinh))
        ticks = [0, *(step * 10**power for power in range(10) for step in (1, 3))]
        axes.set_xticks([tick for tick in ticks if tick <= np.nanmax(result.values)])
    axes.set_yticks([0, 1], ["No links\nexpected", "Links\nexpected"])
    axes.set(ylim=(-0.5, 1.5), xlabel="Mean count" if result.counts else "Share of cells linked")
    return axes
