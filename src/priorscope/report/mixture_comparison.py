"""The report that sets finite mixtures beside the infinite one."""

from matplotlib.axes import Axes

from priorscope.mixtures import MixtureComparison
from priorscope.report import cluster, finite_mixture
from priorscope.report.cluster_figures import draw_scores
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import (
    DOUBLE,
    MUTED,
    PALETTE,
    house_style,
    panels,
)


@house_style()
def plot(result: MixtureComparison, ax: Axes | None = None) -> Axes:
    sizes, density, seconds = panels(ax, DOUBLE, 2.6, columns=3, width_ratios=(3, 2, 1.6))
    draw_scores(sizes, result.finite)
    frame = result.to_frame()
    for place, (_, trial) in enumerate(frame.iterrows()):
        colour = PALETTE[place - 1] if place else MUTED
        error = trial["standard_error"]
        density.errorbar(trial["held_out_log_density"], place, xerr=error, fmt="o", color=colour)
        seconds.barh(place, trial["seconds"], height=0.5, color=colour)
    density.set_yticks(range(len(frame)), frame.index)
    density.set(title="Held-out density", xlabel="Nats per row")
    density.locator_params(axis="x", nbins=4)
    seconds.set(title="Time", xlabel="Seconds", yticks=[])
    for axes in (density, seconds):
        axes.set_ylim(len(frame) - 0.5, -0.5)
    return sizes


def page(result: MixtureComparison) -> Page:
    caption = (
        "Sizes are chosen on all the rows. For density and time, each method chose and fitted "
        "again on three quarters of them. Standard errors are for the difference from the "
        "infinite mixture, and the spread is that of EM's log likelihood over its restarts."
    )
    table = Table("comparison", result.to_frame(), caption)
    sections = [
        Section("Finite against infinite", [Picture("comparison", plot(result)), table]),
        finite_mixture.sizes_section(result.finite),
        *cluster.sections(result.infinite, "group_comparison"),
    ]
    return Page("Finite and infinite mixtures", sections, cluster.files(result.infinite))
