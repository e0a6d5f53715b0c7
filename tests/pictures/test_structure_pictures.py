from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted_structures import FORMS, planted, structure_of

from priorscope import InputError
from priorscope.report.layouts.cells import lattice
from priorscope.report.layouts.paths import chain, ring
from priorscope.report.layouts.sketch import ROW, Subject
from priorscope.report.layouts.trees import tree
from priorscope.report.style import render


def assert_legible(axes):
    figure = axes.figure
    figure.draw_without_rendering()
    legend = axes.get_legend()
    texts = [*axes.texts, *(legend.get_texts() if legend else ())]
    boxes = [text.get_window_extent() for text in texts]
    assert not [pair for pair in combinations(boxes, 2) if pair[0].overlaps(pair[1])]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def shown(axes):
    return [text.get_text() for text in axes.texts]


@pytest.mark.parametrize("size", [4, 48])
@pytest.mark.parametrize("form", FORMS)
def test_fifty_names_never_overlap(form, size):
    structure = planted(form, 50, size)
    axes = structure.plot(labels=[f"kind {index % 11}" for index in range(50)])
    assert set(structure.objects) <= set(shown(axes))
    assert_legible(axes)


@pytest.mark.parametrize("form", ["chain", "ring", "tree", "grid"])
def test_two_hundred_objects_fit_a_poster(form):
    axes = planted(form, 200, 60).plot()
    assert len(shown(axes)) >= 200
    assert max(axes.figure.get_size_inches()) < 22


@given(st.sampled_from(FORMS), st.integers(3, 9), st.integers(1, 9), st.integers(0, 99))
def test_small_structures_are_legible(form, count, size, seed):
    assert_legible(planted(form, count, min(size, count), seed).plot())


def test_a_ring_is_round_and_to_scale():
    structure = planted("ring", 20, 9)
    nodes = np.array(ring(Subject(structure)).nodes)
    assert np.ptp(np.hypot(*nodes.T)) < 1e-9
    angles = np.arctan2(*nodes.T) % (2 * np.pi)
    arcs, lengths = np.diff(angles, append=angles[0] + 2 * np.pi), structure.lengths[20:]
    assert np.sort(arcs) / (2 * np.pi) == pytest.approx(np.sort(lengths) / lengths.sum())


def test_a_chain_is_a_line_to_scale():
    structure = planted("chain", 20, 9)
    sketch = chain(Subject(structure))
    x, y = np.transpose(sketch.nodes)
    assert not x.any()
    assert -np.diff(y) / sketch.scale == pytest.approx(structure.lengths[20:])


@pytest.mark.parametrize("form", ["grid", "cylinder"])
def test_a_lattice_has_even_rows_and_columns(form):
    sketch = lattice(Subject(planted(form, 15, 15)))
    lines = [np.unique(axis) for axis in np.transpose([(t.x, t.y) for t in sketch.tags.values()])]
    assert sorted(map(len, lines)) == [3, 5]
    assert all(np.ptp(np.diff(places)) < 1e-9 for places in lines)
    assert sum(stroke.dashed for stroke in sketch.strokes) == (3 if form == "cylinder" else 0)


@pytest.mark.parametrize("count", [40, 90])
@pytest.mark.parametrize("form", ["tree", "hierarchy"])
def test_branches_never_cross(form, count):
    strokes = tree(Subject(planted(form, count, 25))).strokes
    lines = [stroke.points @ [1, 1j] for stroke in strokes]
    starts = np.concatenate([line[:-1] for line in lines])
    steps = np.concatenate([np.diff(line) for line in lines])
    # Siblings share the arc at their fork, so only what leaves it is checked against the rest.
    last = np.cumsum([len(line) - 1 for line in lines]) - 1

    def straddles(origins, directions, others, other_steps):
        near = (directions.conj() * (others - origins)).imag
        far = (directions.conj() * (others + other_steps - origins)).imag
        return near * far < -1e-6

    branches = starts[last, None] + 0.05 * steps[last, None], 0.9 * steps[last, None]
    assert not (straddles(*branches, starts, steps) & straddles(starts, steps, *branches)).any()


@pytest.mark.parametrize("form", FORMS)
def test_identical_objects_stand_together(form):
    axes = planted(form, 12, 6, names=list("abcdefghijkl"), twins=2).plot()
    heights = {text.get_text(): text.get_position()[1] for text in axes.texts}
    assert heights["a"] - heights["= k"] == pytest.approx(ROW)
    assert heights["= k"] - heights["= l"] == pytest.approx(ROW)


def test_a_graph_with_no_edges_is_drawn():
    assert_legible(structure_of("graph", "abc", np.zeros((0, 2), int), []).plot())


def test_odd_names_stay_text():
    names = ["<b>", "$x^$", "=1+1", "two\nlines", "long " * 40, "猫"]
    axes = planted("ring", 6, 4, names=names).plot(labels=["_a", "$b^$"] * 3)
    assert {"<b>", "$x^$", "=1+1", "two lines"} <= set(shown(axes))
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["$b^$", "_a"]
    assert render(axes.figure)["svg"].startswith(b"<?xml")
    assert_legible(axes)


@pytest.mark.parametrize("container", [dict, pd.Series])
def test_labels_are_matched_by_name(container):
    labels = container({"C": "x", "a": "x", "b": "y", "elsewhere": "z"})
    axes = planted("chain", 4, 2, names=list("abcd")).plot(labels=labels).axes
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["x", "y", "(no label)"]
    assert [len(dots.get_offsets()) for dots in axes.collections[-3:]] == [2, 1, 1]


def test_many_numbers_get_a_colour_scale():
    axes = planted("chain", 21, 5).plot(labels=np.arange(21.0)).axes
    assert [t.get_text() for t in axes.get_legend().get_texts()] == ["0", "5", "10", "15", "20"]


@pytest.mark.parametrize("labels", [["x"], "abcd", {"nobody": "x"}])
def test_labels_that_do_not_fit_are_refused(labels):
    with pytest.raises(InputError, match="label"):
        planted("chain", 4, 2).plot(labels=labels)
