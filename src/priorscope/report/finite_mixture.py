"""The report on a finite mixture."""

from matplotlib.axes import Axes

from priorscope.mixtures import FiniteClustering
from priorscope.report import cluster_figures as figures
from priorscope.report.cluster import profile_table, row_tables, verdict_sections
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import (
    DOUBLE,
    house_style,
    panels,
)


@house_style()
def plot(result: FiniteClustering, ax: Axes | None = None) -> Axes:
    if len(result.candidates) == 1:
        return figures.rows_figure(result, ax)
    left, right = panels(ax, DOUBLE, 3.0, columns=2, width_ratios=(3, 2))
    figures.draw_rows(left, result)
    figures.draw_scores(right, result)
    return left


def page(result: FiniteClustering) -> Page:
    picture = Picture("clusters", plot(result), figures.rows_caption(result))
    clusters = Section("Clusters", [picture, profile_table(result)])
    rows = Section("Rows", row_tables(result))
    return Page(
        "A finite mixture", [clusters, *verdict_sections(result), sizes_section(result), rows]
    )


def sizes_section(result: FiniteClustering) -> Section:
    scores = (
        "Scores are in nats, and larger is better. The last two columns give the range of the "
        "restarts' log likelihoods, and the share of them that reached the best."
    )
    restarts = "Each dot is where one run of EM ended. Dots below zero are local optima."
    return Section(
        "EM at each size",
        [
            Table("scores", result.scores(), scores),
            Picture("restarts", figures.restarts_figure(result), restarts),
        ],
    )
