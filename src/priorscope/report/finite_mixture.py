"""The report on a finite mixture."""

from matplotlib.figure import Figure

from priorscope.mixtures import FiniteClustering
from priorscope.report import cluster_figures as figures
from priorscope.report.cluster import profile_table, row_tables, verdict_sections
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import house_style, new_figure


@house_style()
def plot(result: FiniteClustering) -> Figure:
    if len(result.candidates) == 1:
        return figures.rows_figure(result)
    figure = new_figure(9, 3.9)
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    figures.draw_rows(left, result)
    figures.draw_scores(right, result)
    return figure


def page(result: FiniteClustering) -> Page:
    clusters = Section("Clusters", [Picture("clusters", plot(result)), profile_table(result)])
    rows = Section("Rows", row_tables(result))
    return Page(
        "A finite mixture", [clusters, *verdict_sections(result), sizes_section(result), rows]
    )


def sizes_section(result: FiniteClustering) -> Section:
    scores = (
        "Scores are in nats, and larger is better. The last two columns give the range of the "
        "restarts' log likelihoods, and the share of them that reached the best."
    )
    restarts = "Each dot is one run of EM. Dots below zero are local optima."
    return Section(
        "EM at each size",
        [
            Table("scores", result.scores(), scores),
            Picture("restarts", figures.restarts_figure(result), restarts),
        ],
    )
