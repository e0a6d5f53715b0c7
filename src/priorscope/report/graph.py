"""The report of `discover_graph`."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from priorscope.forms.sparse.result import AtCost, SparseGraph
from priorscope.report.held_out import comparison_figure, comparison_section
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.structure import structure_picture
from priorscope.report.style import (
    DOUBLE,
    MUTED,
    PALETTE,
    house_style,
    panels,
)
from priorscope.report.verdict import LOSS

_SCORE = (
    "Each object hangs from a cluster, and clusters may be linked in any way. The score is the log "
    "likelihood less a cost for each edge, and can't be compared with a form's. Similar graphs "
    "often score almost as well, so no single link should be taken as established."
)
_UNSUPPORTED = "Even noise has a best graph. Nothing shows that this one means anything."
_PATH = (
    "The graph was searched again, briefly, at other costs. What survives a higher cost is better "
    "supported. The cost is in nats, so the same cost buys more edges from more features."
)


@house_style()
def plot(result: SparseGraph, ax: Axes | None = None) -> Axes:
    if result.comparison and not result.comparison.structured:
        return comparison_figure(result.comparison, ax)
    return result.structure.plot(result.labels, ax=ax)


def page(result: SparseGraph) -> Page:
    check = result.check
    words = _SCORE if check is None or check.structured else _UNSUPPORTED
    sections = [Section("The graph", [words, _picture("graph", result.chosen, result)])]
    if result.comparison:
        # A graph that means nothing must not lead the page.
        place = 1 if result.comparison.structured else 0
        sections.insert(place, comparison_section(result.comparison, LOSS))
    if len(result.path) > 1:
        sections.append(_path(result))
    tables = [
        Table("clusters", result.clusters(), "Each cluster's objects and neighbours."),
        Table("links", result.links(), "The edges between clusters."),
        Table("objects", result.to_frame(), "Each object's cluster, and the length of its edge."),
    ]
    sections.append(Section("Clusters and links", [t for t in tables if len(t.frame)]))
    return Page("Which graph do these data have?", sections, {"graph.graphml": result.to_graphml()})


def _picture(stem: str, step: AtCost, result: SparseGraph) -> Picture:
    found = step.structure
    caption = (
        f"At {step.edge_cost:g} nats an edge: {step.description}, with score "
        f"{found.log_score:,.2f} and σ = {found.sigma:.3g}."
    )
    return structure_picture(found, stem, caption, labels=result.labels)


def _path(result: SparseGraph) -> Section:
    rows = [
        (s.edge_cost, s.structure.size, s.num_links, s.log_likelihood, s.structure.log_score)
        for s in result.path
    ]
    frame = pd.DataFrame(
        rows, columns=["edge cost", "clusters", "links", "log likelihood", "score"]
    )
    frame = frame.set_index("edge cost")
    figure = Picture(
        "edge-cost", _plot_path(frame, result.edge_cost), "Dotted: the cost you chose."
    )
    blocks: list[str | Table | Picture] = [_PATH, figure, Table("edge-cost", frame)]
    shown = [result.structure]
    for number, step in enumerate(result.path, 1):
        if not any(map(step.structure.is_same_graph, shown)):
            shown.append(step.structure)
            blocks.append(_picture(f"path-{number}", step, result))
    return Section("How the graph changes with the cost of an edge", blocks)


@house_style()
def _plot_path(frame: pd.DataFrame, chosen: float) -> Axes:
    size, fit = panels(None, DOUBLE, 2.3, columns=2)
    # Evenly spaced, since a cost may be 0.
    costs = [f"{cost:.8g}" for cost in frame.index]
    for column, marker in (("clusters", "o"), ("links", "s")):
        size.plot(costs, frame[column], marker=marker, label=column, clip_on=False)
    size.set(title="The size of the graph", ylim=(0, None))
    size.yaxis.set_major_locator(MaxNLocator(integer=True))
    size.legend()
    likelihood = frame["log likelihood"]
    fit.plot(costs, likelihood - likelihood[chosen], marker="o", color=PALETTE[6])
    fit.set(title="Its log likelihood", ylabel="Nats, against the chosen graph")
    for axes in (size, fit):
        axes.axvline(frame.index.get_loc(chosen), color=MUTED, linewidth=0.8, linestyle=":")
        axes.set_xlabel("Cost of an edge, in nats")
    return size
