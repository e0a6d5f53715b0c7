"""The report on a trained model's layers."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from priorscope.forms.verdict.wording import description, headline, hypothesis_words
from priorscope.measure.layers_result import Layer, Layers
from priorscope.numerics.spacing import evenly_spaced
from priorscope.report.cells import to_csv
from priorscope.report.held_out import comparison_figure
from priorscope.report.layer_resemblance import against_control, between_layers
from priorscope.report.maps import coordinates_frame
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.structure import structure_picture
from priorscope.report.study_figures import prior_styles
from priorscope.report.style import (
    BESIDE,
    DOUBLE,
    INK,
    MUTED,
    SMALL_PRINT,
    house_style,
    panels,
    shortened,
)
from priorscope.report.verdict import answer_picture, exports, fit_picture

_MOST_DRAWN = 6
_MOST_LABELS = 24


@house_style()
def plot(result: Layers, ax: Axes | None = None) -> Axes:
    """How each form scores in each layer, and each layer's distance from each prior."""
    scores, distances = _log_scores(result), _distances(result)
    height = 1.4 + 0.18 * max(min(len(scores), _MOST_LABELS), len(distances.columns))
    left, right = panels(ax, DOUBLE, height, columns=2)
    _draw_forms(left, scores)
    _draw_distances(right, distances)
    return left


def page(result: Layers) -> Page:
    source = "the data table" if result.on_data else "the layer itself"
    overview: list[Picture | Table] = [
        Picture(
            "layers",
            plot(result),
            "Left: how far each form's log score is below the best, which is starred. Right: shape "
            f"distance from each prior's estimate from {source}; lower is nearer.",
        ),
        Table(
            "layers",
            result.to_frame(),
            "The verdict is each layer's answer. The best form has the highest log "
            "score whether or not it fits, and its lead over the next grows with a layer's width. "
            "Under each prior is its shape distance.",
        ),
        Table("log_scores", _log_scores(result), "Compare these within a row only."),
    ]
    sections = [Section("Forms and distances", overview)]
    if control := result.control:
        caption = f"The forms and distances of the control, {control.model}, drawn as above."
        own = Picture("control_layers", plot(control), caption)
        sections.append(Section("Beside the control", [*against_control(result), own]))
    if len(result.layers) > 1:
        sections.append(Section("How the layers resemble each other", between_layers(result)))
    if result.on_data:
        sections.append(_implied(result))
    sections.append(_structures(result))
    files: dict[str, str] = {}
    for number, layer in enumerate(result.layers.values(), 1):
        files |= _layer_files(number, layer, result.objects)
    if len(result.layers) > 1:
        files |= {
            "cka.csv": to_csv(result.cka),
            "shape_distance.csv": to_csv(result.shape_distance),
        }
    return Page(f"The prior of {result.model}", sections, files)


def _implied(result: Layers) -> Section:
    rows = [
        (name, layer.implied.dof or np.nan, layer.implied.distance)
        for name, layer in result.layers.items()
        if layer.implied
    ]
    frame = pd.DataFrame(rows, columns=["Layer", "Degrees of freedom", "Shape distance left"])
    caption = (
        "The Wishart prior whose mode on the data is most like each layer. A dash marks a limit of "
        "the search. If much distance is left, no Wishart describes the layer."
    )
    return Section("The Wishart that is implied", [Table("implied_wishart", frame, caption)])


def _structures(result: Layers) -> Section:
    layers = list(result.layers.items())
    drawn = evenly_spaced(len(layers), _MOST_DRAWN)
    blocks: list[str | Picture] = []
    if len(drawn) < len(layers):
        blocks.append(f"{len(drawn)} of the {len(layers)} layers are shown.")
    for index in drawn:
        name, layer = layers[index]
        blocks += _layer(index + 1, name, layer, result.objects)
    return Section("Layer by layer", blocks)


def _layer(
    number: int, name: str, layer: Layer, objects: tuple[str, ...]
) -> Iterator[str | Picture]:
    """Its verdict, its structure or map, and the evidence."""
    findings = layer.findings
    words = [
        headline(findings, len(objects), list(layer.log_scores))
        if findings
        else "Fit was not checked."
    ]
    words += [hypothesis_words(own, test) for own, test in layer.tests.items()]
    yield f"{name}: {' '.join(words)}"
    if findings is None or findings.comparison is None:
        caption = f"The highest-scoring structure of {name}: {layer.best.description}."
        yield structure_picture(layer.best, f"structure_layer{number}", caption)
        return
    if findings.comparison.structured:
        stem = "structure" if findings.structure else "map"
        caption = f"{name}: {description(findings)}."
        yield answer_picture(findings, objects, f"{stem}_layer{number}", caption)
        yield fit_picture(f"fit_layer{number}", findings)
    caption = f"The candidates for {name}, with the answer in colour."
    yield Picture(f"comparison_layer{number}", comparison_figure(findings.comparison), caption)


def _layer_files(number: int, layer: Layer, objects: tuple[str, ...]) -> dict[str, str]:
    covariance = pd.DataFrame(layer.covariance, index=objects, columns=objects)
    frames = {"covariance": covariance}
    if layer.findings and layer.findings.comparison:
        frames["comparison"] = layer.findings.comparison.to_frame()
    if layer.coordinates is not None:
        frames["coordinates"] = coordinates_frame(objects, layer.coordinates)
    files = {f"{stem}_layer{number}.csv": to_csv(frame) for stem, frame in frames.items()}
    if layer.findings and layer.findings.structure:
        files |= exports(f"structure_layer{number}", layer.findings.structure)
    return files


def _draw_forms(axes: Axes, scores: pd.DataFrame) -> None:
    behind = scores.rsub(scores.max(axis=1), axis=0).to_numpy()
    axes.set_title("Forms")
    if len(behind) == 1:
        order = behind[0].argsort()
        axes.barh(scores.columns[order], behind[0, order], color=MUTED)
        axes.plot(0, 0, "*", color=INK, markersize=8, clip_on=False)
        axes.set_xlabel("Log score below the best")
        axes.invert_yaxis()
        return
    shade = np.log1p(behind)
    axes.imshow(shade, cmap="Blues_r", vmin=0, vmax=max(shade.max(), 1), aspect="auto")
    for (row, column), gap in np.ndenumerate(behind):
        if column == behind[row].argmin():
            axes.plot(column, row, "*", color="white", markersize=min(8, 150 / len(behind)))
        elif len(behind) <= _MOST_LABELS:
            colour = "white" if shade[row, column] < 0.45 * max(shade.max(), 1) else INK
            text = f"{gap:.1f}" if gap < 10 else f"{gap:.0f}"
            axes.text(column, row, text, color=colour, ha="center", va="center", size=SMALL_PRINT)
    rows = evenly_spaced(len(scores), _MOST_LABELS)
    axes.set_yticks(rows, [shortened(scores.index[row], 20) for row in rows])
    axes.set_xticks(range(scores.shape[1]), scores.columns, rotation=35, ha="right")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _draw_distances(axes: Axes, distances: pd.DataFrame) -> None:
    styles = prior_styles(list(distances.columns))
    axes.set_title("Priors")
    if len(distances) == 1:
        axes.barh(list(styles), distances.iloc[0], color=[s["color"] for s in styles.values()])
        axes.set_xlabel("Shape distance")
        axes.invert_yaxis()
        return
    for name, style in styles.items():
        axes.plot(distances[name].to_numpy(), label=name, markersize=4, **style)
    ticks = evenly_spaced(len(distances), 8)
    labels = [shortened(distances.index[tick], 16) for tick in ticks]
    axes.set_xticks(ticks, labels, rotation=35, ha="right")
    axes.set(ylabel="Shape distance", ylim=(0, 1.08 * axes.get_ylim()[1]))
    axes.legend(**BESIDE)


def _log_scores(result: Layers) -> pd.DataFrame:
    rows = {name: layer.log_scores for name, layer in result.layers.items()}
    return pd.DataFrame.from_dict(rows, orient="index").sort_index(axis=1).rename_axis("layer")


def _distances(result: Layers) -> pd.DataFrame:
    rows = {name: layer.distances for name, layer in result.layers.items()}
    return pd.DataFrame.from_dict(rows, orient="index")
