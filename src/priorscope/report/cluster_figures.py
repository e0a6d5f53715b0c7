"""Panels for the reports on mixtures."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from priorscope.arrays import Floats, Integers
from priorscope.mixtures import Clustering, FiniteClustering
from priorscope.mixtures.consensus import coclustering
from priorscope.mixtures.coordinates import principal_axes
from priorscope.mixtures.finite_result import CRITERIA
from priorscope.mixtures.fitted import FittedMixture
from priorscope.numerics.spacing import evenly_spaced
from priorscope.report.column_axis import ColumnAxis, column_axes
from priorscope.report.style import (
    DOUBLE,
    INK,
    MUTED,
    PALETTE,
    SINGLE,
    panel,
    panels,
    shortened,
)

_MOST_POINTS = 4000
_MOST_COCLUSTERED = 400
_MOST_NAMED = 40
_MOST_CLUSTERS_SHOWN = 30


def draw_rows(axes: Axes, result: FittedMixture) -> None:
    """The rows by cluster, with the predictive density if there are one or two columns."""
    data = result.data
    values, labels = data.values[data.fitted], result.labels[data.fitted]
    columns = column_axes(data)
    if len(data.used) == 1:
        _draw_histogram(axes, result, columns[0].places(values[:, data.used[0]]), labels)
        columns[0].label(axes.xaxis)
        return
    if _has_contours(result):
        points = np.column_stack([columns[k].places(values[:, j]) for k, j in enumerate(data.used)])
        _draw_contours(axes, result, points)
    else:
        points = _principal_plane(data.coordinates().points)
        columns = [ColumnAxis("First component"), ColumnAxis("Second component")]
    if (stray := labels == result.num_clusters).any():
        x, y = points[stray].T
        axes.scatter(x, y, c=INK, s=22, marker="x", linewidths=0.9, label="stray")
        axes.legend(frameon=True)
    points, labels = points[~stray], labels[~stray]
    shown = evenly_spaced(len(points), _MOST_POINTS)
    axes.scatter(
        points[shown, 0],
        points[shown, 1],
        c=[_colour(k) for k in labels[shown]],
        s=np.clip(2500 / len(shown), 2, 12),
        alpha=0.75,
        linewidths=0,
        rasterized=len(shown) > 1000,
    )
    spans = np.maximum(np.ptp(points, axis=0), 1e-300)
    for k in np.unique(labels)[:_MOST_CLUSTERS_SHOWN]:
        badge = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": _colour(k), "alpha": 0.85}
        # The middle of a curved cluster lies outside it.
        own = points[labels == k]
        x, y = own[np.square((own - np.median(own, axis=0)) / spans).sum(axis=1).argmin()]
        axes.text(x, y, str(k), ha="center", va="center", bbox=badge)
    columns[0].label(axes.xaxis)
    columns[1].label(axes.yaxis)


def rows_figure(result: FittedMixture, ax: Axes | None) -> Axes:
    axes = panel(ax, SINGLE, 2.8)
    draw_rows(axes, result)
    return axes


def rows_caption(result: FittedMixture) -> str:
    if len(result.data.used) == 1 or _has_contours(result):
        return "The rows by cluster, with the predictive density."
    return "The rows by cluster, on their principal components."


def _has_contours(result: FittedMixture) -> bool:
    return len(result.data.used) == 2 and result.data.family.continuous


def draw_count_posterior(axes: Axes, result: Clustering) -> None:
    chances = result.num_clusters_posterior()
    axes.bar(chances.index, chances.to_numpy(), color=PALETTE[5])
    axes.axvline(result.num_clusters, color=INK, ls=":", lw=1.2, label="reported")
    low = min(chances.index.min(), result.num_clusters)
    high = max(chances.index.max(), result.num_clusters)
    axes.set(xlim=(max(low - 1.5, 0.3), high + 1.5), ylim=(0, 1.18 * chances.max()))
    axes.set(title="How many clusters", xlabel="Clusters in a draw", ylabel="Posterior probability")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="upper right")


def draw_scores(axes: Axes, result: FiniteClustering) -> None:
    scores = result.scores()
    for colour, (criterion, size) in zip(PALETTE, result.choices().items(), strict=False):
        behind = scores[criterion] - scores[criterion].max()
        axes.plot(behind, marker=".", color=colour, label=f"{CRITERIA[criterion]}: {size}")
        axes.plot(size, 0, marker="o", ms=7, mfc="none", color=colour)
    axes.set_yscale("symlog", linthresh=10)
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:g}")
    axes.set(title="Choosing a size", xlabel="Components", ylabel="Nats behind the best size")
    axes.set_ylim(top=2)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()


def restarts_figure(result: FiniteClustering) -> Axes:
    axes = panel(None, SINGLE, 2.2)
    for candidate in result.candidates:
        behind = np.array(candidate.restarts) - max(candidate.restarts)
        places = candidate.size + np.linspace(-0.15, 0.15, len(behind) + 2)[1:-1]
        axes.scatter(places, behind, s=14, color=PALETTE[0], alpha=0.6, linewidths=0)
    axes.set(xlabel="Components", ylabel="Nats behind the likeliest")
    # Runs that differ only by where EM stopped should look level.
    smallest, largest = result.candidates[0].size, result.candidates[-1].size
    axes.update_datalim([(smallest - 0.4, -1), (largest + 0.4, 0)])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return axes


def coclustering_figure(result: Clustering) -> Axes:
    fitted = result.assignments()[result.data.fitted]
    order = np.lexsort((-fitted["probability"], fitted["cluster"]))
    shown = order[evenly_spaced(len(order), _MOST_COCLUSTERED)]
    axes = panel(None, *((DOUBLE, 6.0) if 15 < len(shown) <= _MOST_NAMED else (SINGLE, 2.8)))
    shares = coclustering(result.posterior.partitions[:, shown])
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    axes.figure.colorbar(image, ax=axes, label="Probability of sharing a component", shrink=0.8)
    if len(shown) <= _MOST_NAMED:
        ticks, names = np.arange(len(shown)), [_short(name) for name in fitted.index[shown]]
    else:
        clusters, first, sizes = np.unique(
            fitted["cluster"].iloc[shown], return_index=True, return_counts=True
        )
        wide = sizes >= len(shown) / 15
        ticks = (first + sizes // 2)[wide]
        names = [str(k) if k < result.num_clusters else "stray" for k in clusters[wide]]
        axes.set(xlabel="Rows, by cluster")
    axes.set_xticks(ticks, names, rotation=90 if len(shown) <= _MOST_NAMED else 0)
    axes.set_yticks(ticks, names)
    return axes


def traces_figure(result: Clustering) -> Axes:
    left, right = panels(None, DOUBLE, 2.2, columns=2)
    left.plot(result.posterior.log_probability.T, lw=0.7, alpha=0.8)
    right.plot(result.posterior.cluster_counts.T, lw=0.7, alpha=0.8, drawstyle="steps-mid")
    left.set(title="Log probability of rows and partition", xlabel="Sweep")
    left.ticklabel_format(axis="y", useOffset=False, style="plain")
    right.set(title="Number of components", xlabel="Sweep")
    right.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return left


def _draw_histogram(axes: Axes, result: FittedMixture, values: Floats, labels: Integers) -> None:
    bins = int(np.clip(3 * np.sqrt(len(values)), 10, 80))
    if result.data.family.continuous:
        grid = _span(values, 400)
        edges = np.linspace(grid[0], grid[-1], bins + 1)
    else:
        step = 1 + np.ptp(values) // bins
        edges = np.arange(values.min(), values.max() + step + 1, step) - 0.5
        grid = np.unique(np.linspace(values.min(), values.max(), 400).round())
    clusters = np.unique(labels)
    groups = [values[labels == k] for k in clusters]
    colours = [_colour(k) if k < result.num_clusters else INK for k in clusters]
    axes.hist(groups, edges.tolist(), stacked=True, density=True, color=colours, alpha=0.7)
    axes.plot(grid, np.exp(_log_density(result, grid[:, None])), color=INK, lw=1.2)
    axes.set_ylabel("Density")


def _draw_contours(axes: Axes, result: FittedMixture, points: Floats) -> None:
    x, y = np.meshgrid(_span(points[:, 0], 70), _span(points[:, 1], 70))
    heights = _log_density(result, np.c_[x.ravel(), y.ravel()]).reshape(x.shape)
    levels = heights.max() - np.array([5.0, 3.5, 2.0, 0.7])
    axes.contour(x, y, heights, levels, colors=MUTED, linewidths=0.6, linestyles="solid")


def _log_density(result: FittedMixture, points: Floats) -> Floats:
    """The predictive density at points of the figure, per unit of its axes."""
    data = result.data
    values = np.full((len(points), len(data.column_names)), np.nan)
    log_jacobian = np.zeros(len(points))
    for j, column, places in zip(data.used, column_axes(data), points.T, strict=True):
        values[:, j] = column.values(places)
        log_jacobian += column.log_jacobian(places)
    return result.log_density(values) + log_jacobian


def _principal_plane(points: Floats) -> Floats:
    return (points - points.mean(axis=0)) @ principal_axes(points, 2)[0][:, [0, -1]]


def _span(values: Floats, points: int) -> Floats:
    margin = 0.12 * (np.ptp(values) or abs(values[0]) or 1.0)
    return np.linspace(values.min() - margin, values.max() + margin, points)


def _colour(cluster: int) -> str:
    return PALETTE[cluster % len(PALETTE)]


def _short(name: object) -> str:
    return shortened(str(name), 30)
