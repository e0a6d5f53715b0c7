"""Collapsed clades, the outline that holds every name, and long tips."""

from dataclasses import replace

import numpy as np
import pytest
from planted_structures import planted

from priorscope.forms.result import Discovery
from priorscope.report.clades import collapsed, outline
from priorscope.report.layouts.sketch import Subject
from priorscope.report.layouts.trees import tree

SPARSE = ("partition", "chain", "ring", "hierarchy", "tree")


def lines_and_depth(fold):
    below = [lines_and_depth(child) for child in fold.children]
    lines = [*fold.lines, *(line for found, _ in below for line in found)]
    return lines, 1 + max((depth for _, depth in below), default=0)


@pytest.mark.parametrize("form", SPARSE)
def test_every_object_is_in_one_clade_and_on_one_line(form):
    structure = planted(form, 900, 60 if form == "partition" else 400)
    overview, parts = collapsed(structure)
    assert sorted(index for part in parts for index in part) == list(range(900))
    assert 48 <= len(overview.objects) <= 70
    lines, depth = lines_and_depth(outline(structure))
    assert sorted(name for line in lines for name in line.split(", ")) == sorted(structure.objects)
    assert len(lines) == len(set(structure.clusters.values())) and depth < 10
    assert max(structure.plot().figure.get_size_inches()) < 16


def test_a_collapsed_ring_keeps_its_length():
    structure = planted("ring", 400, 200)
    overview, parts = collapsed(structure)
    assert overview.lengths[len(parts) :].sum() == pytest.approx(structure.lengths[400:].sum())


def test_a_graph_with_many_cycles_is_not_collapsed():
    assert collapsed(planted("grid", 40, 12)) is None and outline(planted("graph", 40, 12)) is None


def test_the_report_can_be_searched_and_names_stay_text(tmp_path):
    names = [f"<script>{index}" for index in range(80)]
    Discovery(structures={"tree": planted("tree", 80, 40, names=names)}).save(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert 'type="search"' in page and page.count("<script>") == 1


def test_long_tips_leave_room_for_the_branching():
    structure = planted("tree", 30, 15)
    lengths = structure.lengths * np.where(np.arange(len(structure.lengths)) < 30, 50, 1)
    sketch = tree(Subject(replace(structure, lengths=lengths)))
    assert max(x for x, _ in sketch.nodes) > 0.6 * max(tag.x for tag in sketch.tags.values())
    assert "drawn at 1/" in sketch.key and not tree(Subject(structure)).key
