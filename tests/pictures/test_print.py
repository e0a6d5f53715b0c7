"""Figures as a journal takes them, and on the caller's own axes."""

import io
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from planted_structures import FORMS, planted

from priorscope import InputError
from priorscope.report.layouts.paths import chain, ring
from priorscope.report.layouts.sketch import Subject
from priorscope.report.maps import draw_map
from priorscope.report.relation_structure import draw_sorted
from priorscope.report.structure import structure_picture
from priorscope.report.style import DOUBLE, SINGLE, panels, render

NAMES = [f"{'Wombat quoll'[: 3 + index % 10].strip()} {index}" for index in range(40)]


def assert_clear(axes, texts, least_size=5):
    axes.figure.draw_without_rendering()
    assert all(text.get_visible() and text.get_fontsize() >= least_size for text in texts)
    boxes = [text.get_window_extent() for text in texts]
    assert not [pair for pair in combinations(boxes, 2) if pair[0].overlaps(pair[1])]
    assert all(axes.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def supported(form, count):
    structure = planted(form, count, count, names=NAMES[:count])
    structure.record_support(dict.fromkeys(map(tuple, structure.edges[count:].tolist()), 1.0))
    return structure


@pytest.mark.printed
def test_files_keep_their_text_and_are_the_same_every_time():
    first, second = (render(planted("ring", 5, 5, names=NAMES[:5]).plot().figure) for _ in range(2))
    assert first == second
    image = Image.open(io.BytesIO(first["png"]))
    assert image.width == 300 * SINGLE and image.info["dpi"] == pytest.approx((300, 300), abs=0.1)
    svg = ElementTree.fromstring(first["svg"])
    assert {text.text for text in svg.iterfind(".//{*}text")} == set(NAMES[:5])
    assert b"/FontFile2" in first["pdf"] and b"/Type3" not in first["pdf"]


@pytest.mark.printed
def test_a_figure_that_the_user_saves_is_fit_for_print_too(tmp_path):
    axes = planted("chain", 3, 3, names=list("abc")).plot()
    axes.figure.savefig(tmp_path / "mine.svg")
    axes.figure.savefig(tmp_path / "mine.png")
    assert ">b</text>" in (tmp_path / "mine.svg").read_text()
    assert Image.open(tmp_path / "mine.png").width == 300 * SINGLE
    assert axes._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("count", [10, 40])
@pytest.mark.parametrize("form", FORMS)
def test_names_and_support_are_clear_at_a_columns_width(form, count):
    structure = supported(form, count)
    axes = structure.plot()
    assert axes.figure.get_figwidth() in (SINGLE, DOUBLE)
    assert_clear(axes, axes.texts)
    written = [text.get_text() for text in axes.texts]
    assert set(structure.objects) <= set(written)
    if form in ("chain", "ring", "tree", "hierarchy"):
        assert written.count("100") == len(structure.support)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("clumps", [40, 4])
def test_a_map_names_forty_objects_clearly(dimensions, clumps):
    rng = np.random.default_rng(clumps)
    centres = rng.normal(size=(clumps, dimensions))[np.arange(40) % clumps]
    figure = draw_map(NAMES, centres + 0.03 * rng.normal(size=centres.shape)).figure
    assert figure.get_figwidth() == DOUBLE and len(figure.axes) == dimensions - 1
    for axes in figure.axes:
        assert [text.get_text() for text in axes.texts] == NAMES
        assert_clear(axes, axes.texts)


def test_a_matrix_names_forty_objects_clearly():
    axes = draw_sorted(np.eye(40), tuple(NAMES), np.arange(40) % 4)
    assert_clear(axes, [*axes.get_xticklabels(), *axes.get_yticklabels()])


def test_a_maps_ellipse_is_its_region():
    region = np.array([[2.0, 0.6], [0.6, 1.0]])
    points = np.array([(0.0, 0), (3, 1), (1, 4)])
    axes = draw_map("abc", points, regions=np.array([region] * 3))
    outline = axes.collections[0].get_paths()[1].vertices - points[1]
    assert np.einsum("ni,ij,nj->n", outline, np.linalg.inv(region), outline) == pytest.approx(1)


def test_a_ring_and_a_chain_are_spaced_by_their_coordinates():
    angles = np.array([0.0, 0.1, 0.3, 0.9, 1.2, 2.5, 4.0])
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    drawn = ring(Subject(planted("ring", 7, 4), coordinates=points - points.mean(axis=0))).nodes
    arcs = np.diff(np.arctan2(*np.transpose(drawn)) % (2 * np.pi))
    assert arcs == pytest.approx(np.diff(angles)[::-1])
    line = chain(Subject(planted("chain", 7, 4), coordinates=angles[:, None]))
    assert -np.diff(line.nodes, axis=0)[:, 1] / line.scale == pytest.approx(np.diff(angles))


def test_words_go_to_the_caption_and_a_second_scale_gets_its_own_bar():
    structure = planted("tree", 8, 5, names=list("abcdefgh"))
    lengths = structure.lengths * np.where(np.arange(len(structure.lengths)) < 8, 50, 1)
    picture = structure_picture(replace(structure, lengths=lengths), caption="A tree.")
    assert picture.caption.startswith("A tree. Branches that lead to one object")
    others = [text.get_text() for text in picture.axes.texts if len(text.get_text()) > 1]
    assert [text.endswith("at tips") for text in others] == [False, True]


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: supported("ring", 40).plot(ax=ax),
        lambda ax: draw_map(NAMES, np.random.default_rng(0).normal(size=(40, 2)), ax=ax),
    ],
)
def test_names_stay_clear_when_the_callers_axes_shrink(draw):
    figure = Figure(figsize=(8, 8))
    axes = figure.subplots()
    assert draw(axes) is axes
    figure.draw_without_rendering()
    figure.set_size_inches(4.5, 4.5)
    assert_clear(axes, axes.texts, least_size=2)


def test_panels_divide_axes_that_are_in_no_grid():
    axes = Figure().add_axes((0.5, 0.1, 0.4, 0.3))
    left, right = panels(axes, 1, 1, columns=2)
    assert left is axes
    assert [*left.get_position().p0, *right.get_position().p1] == pytest.approx(
        [0.5, 0.1, 0.9, 0.4]
    )


def test_only_axes_are_drawn_on():
    with pytest.raises(InputError, match="one Matplotlib Axes"):
        planted("chain", 3, 3).plot(ax=Figure().subplots(2))


@pytest.mark.printed
def test_the_answer_is_printed_and_the_rest_of_the_ranking_is_only_drawn(cli, tmp_path):
    cli("forms", "--form", "tree", "--form", "chain", "--form", "grid", "--out", tmp_path)
    assert {path.stem for path in tmp_path.glob("*.pdf")} == {"tree", "comparison", "fit"}
    assert {"chain", "grid", "tree-by-score"} <= {path.stem for path in tmp_path.glob("*.svg")}
