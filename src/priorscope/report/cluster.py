"""The report on an infinite mixture."""

from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes

from priorscope.mixtures import Clustering
from priorscope.mixtures.fitted import FittedMixture
from priorscope.numerics.diagnostics import LARGEST_R_HAT
from priorscope.report import cluster_figures as figures
from priorscope.report.cells import to_csv
from priorscope.report.held_out import comparison_section
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import (
    DOUBLE,
    house_style,
    panels,
)
from priorscope.selection.comparison import NOTHING

_MOST_ROWS_IN_MATRIX = 500


@house_style()
def plot(result: Clustering, ax: Axes | None = None) -> Axes:
    if result.answer == NOTHING:
        return figures.rows_figure(result, ax)
    left, right = panels(ax, DOUBLE, 3.0, columns=2, width_ratios=(3, 2))
    figures.draw_rows(left, result)
    figures.draw_count_posterior(right, result)
    return left


def page(result: Clustering) -> Page:
    return Page("Clusters", sections(result), files(result))


def files(result: Clustering) -> dict[str, str]:
    """The co-clustering matrix, unless it is too large to be worth writing out."""
    small = len(result.data.rows) <= _MOST_ROWS_IN_MATRIX
    return {"coclustering.csv": to_csv(result.coclustering().round(4))} if small else {}


def sections(result: Clustering, verdict_name: str = "comparison") -> list[Section]:
    caption = (
        f"{figures.rows_caption(result)} "
        "A cluster is one or more of the mixture's components, merged where the density has no "
        "valley between them. Stray rows lie outside every cluster, and are not counted as one."
    )
    pairs = (
        "How often two rows share a component. Pale patches show where the draws differ, or where "
        "a cluster takes several components."
    )
    matrix = figures.coclustering_figure(result)
    return [
        Section("Clusters", [Picture("clusters", plot(result), caption), profile_table(result)]),
        *verdict_sections(result, verdict_name),
        Section("Rows", [*row_tables(result), Picture("coclustering", matrix, pairs)]),
        _prior_section(result),
        _chains_section(result),
    ]


def verdict_sections(result: FittedMixture, name: str = "comparison") -> list[Section]:
    if not result.comparison:
        return []
    section = comparison_section(result.comparison, "depth of valley", name)
    meaning = (
        "A case on a peak of the density has a depth of 0, and one in an empty valley 1. The loss "
        "of 'groups' is the depth at which held-out cases fell, and that of 'nothing' the depth to "
        "expect if the valleys were filled in. Both are 0 where no valley was found."
    )
    return [replace(section, blocks=[*section.blocks, meaning])]


def profile_table(result: FittedMixture) -> Table:
    caption = f"Each cluster's size and typical values. Component: {result.data.component}."
    return Table("clusters", result.profiles(), caption)


def row_tables(result: FittedMixture) -> list[Table]:
    caption = "Each row's cluster, and its probability."
    if result.membership.shape[1] > result.num_clusters:
        caption += f" Stray rows have the label {result.num_clusters}."
    tables = [Table("labels", result.assignments(), caption, 10)]
    if result.new_rows is not None:
        tables.append(Table("predictions", result.predictions(), "Rows that were not fitted.", 10))
    return tables


def _prior_section(result: Clustering) -> Section:
    caption = "Hyperparameters, with 90% intervals. Scales refer to standardised columns."
    blocks: list[str | Table] = [Table("hyperparameters", result.hyperparameters(), caption)]
    if result.variants:
        caption = (
            "Reruns with one hyperparameter moved from its inferred value and the others held. "
            "A Rand index of 1 means the partition reported above. The mean counts components."
        )
        blocks += filter(None, [result.sensitivity_finding()])
        blocks.append(Table("sensitivity", result.sensitivity(), caption))
    return Section("How much the prior matters", blocks)


def _chains_section(result: Clustering) -> Section:
    posterior = result.posterior
    if posterior.r_hat <= LARGEST_R_HAT:
        verdict = "The chains agree."
    elif posterior.converged:
        verdict = (
            "The chains found the same components, but their traces differ. Run more sweeps if you "
            "need precise probabilities for their number."
        )
    else:
        verdict = "The chains have not been shown to agree, so treat these clusters as provisional."
    frame = pd.DataFrame(
        posterior.agreement.values(), index=pd.Index(posterior.agreement, name="trace")
    )
    counts = result.num_clusters_posterior().to_frame()
    components = result.num_components_posterior().to_frame()
    return Section(
        "Whether the chains agree",
        [
            verdict,
            Picture("traces", figures.traces_figure(result), "One line for each chain."),
            Table("diagnostics", frame, f"R-hat should be under {LARGEST_R_HAT}."),
            Table("num_clusters", counts, "The number of clusters, given the verdict.", 12),
            Table("num_components", components, "The same for components, however small.", 12),
        ],
    )
