"""The bootstrap's support for the parts of an answer, and its regions on a map."""

import re

import networkx as nx
import numpy as np
import pytest
from planted_structures import planted, structure_of
from scipy.spatial.distance import pdist, squareform
from scipy.stats import chi2

import priorscope as ps
from priorscope.forms.bootstrap import group_support, map_regions
from priorscope.forms.data import prepare
from priorscope.forms.parts import kept_by, parts_of
from priorscope.forms.regions import aligned, regions_from
from priorscope.forms.tours import cycle_links
from priorscope.forms.verdict.judge import judge
from priorscope.graphs.skeleton import Skeleton
from priorscope.tasks.runner import Runner


def rated(distances, noise=0.15, count=10, seed=0):
    cells = squareform(distances)
    errors = noise * np.random.default_rng(seed).normal(size=(count, len(cells)))
    return np.array([squareform(abs(1 + cells + own)) for own in errors])


def judged(sheets, forms):
    data = prepare(ps.read_objects(sheets, kind="distance"), scale=None, for_search=True)
    return data, judge(data, forms, 0, Runner(jobs=1))


def skeleton(structure):
    count = len(structure.objects)
    links = list(map(tuple, structure.edges[count:].tolist()))
    return Skeleton(structure.edges[:count, 1].tolist(), links)


@pytest.mark.parametrize("form", ["partition", "chain", "ring", "tree", "hierarchy", "grid"])
def test_a_structure_keeps_its_own_parts_and_another_does_not(form):
    structure = planted(form, 24, 12)
    parts = parts_of(structure, np.arange(24))
    assert parts and kept_by(skeleton(structure), parts).all()
    others = (skeleton(planted(form, 24, 12, seed=seed)) for seed in range(1, 6))
    assert np.mean([kept_by(other, parts) for other in others]) < 0.2


def test_a_branch_is_what_cutting_its_link_parts():
    structure = planted("tree", 12, 12)
    graph = nx.Graph(structure.edges.tolist())
    parts = parts_of(structure, np.arange(12))
    assert len(parts) == 12 - 3
    for part in parts:
        pieces = nx.connected_components(nx.restricted_view(graph, [], [part.link]))
        assert part.rows in [piece & set(range(12)) for piece in pieces]


def test_a_swap_on_a_ring_parts_only_the_outer_neighbours():
    nodes = list(range(6, 12))
    ring = structure_of("ring", "abcdef", [*enumerate(nodes), *cycle_links(nodes)], [1] * 12)
    parts = parts_of(ring, np.arange(6))
    kept = kept_by(Skeleton([6, 8, 7, 9, 10, 11], cycle_links(nodes)), parts)
    lost = {part.rows for part, own in zip(parts, kept, strict=True) if not own}
    assert lost == {frozenset({0, 1}), frozenset({2, 3})}


def test_a_ring_has_support_between_all_its_neighbours(tmp_path):
    angles = 2 * np.pi * np.arange(8) / 8
    sheets = rated(squareform(pdist(np.column_stack([np.cos(angles), np.sin(angles)]))))
    options = {"kind": "distance", "effort": "quick", "jobs": 1}
    result = ps.discover(sheets, forms=["ring"], bootstrap=2, holdout=False, **options)
    groups = result.bootstrap.groups
    assert result.answer == "ring" and {(g.kind, g.support) for g in groups} == {("neighbours", 1)}
    pairs = {frozenset(map(result.objects.index, group.objects)) for group in groups}
    assert pairs == {frozenset({i, (i + 1) % 8}) for i in range(8)}
    opened = ps.load(result.save(tmp_path))
    assert [text.get_text() for text in opened.plot().texts].count("100") == 8
    shares = nx.get_edge_attributes(nx.read_graphml(tmp_path / "ring.graphml"), "support")
    assert list(shares.values()) == [1] * 8 and not opened["ring"].support


def test_planted_branches_have_support_and_chance_ones_have_little():
    under = np.arange(16)[:, None] // np.array([8, 4])
    sheets = rated(squareform(pdist(under, "hamming")), noise=0.3)
    data, findings = judged(sheets, ["tree"])
    place = {name: index for index, name in enumerate(data.objects)}
    found = group_support(data, findings, 30, 0, Runner(jobs=1))
    support = {frozenset(map(place.get, group.objects)): group.support for group in found}
    assert all(support[frozenset(range(first, first + 4))] == 1 for first in range(0, 16, 4))

    noise = rated(np.zeros((16, 16)), noise=0.3, seed=1)
    unrelated = prepare(ps.read_objects(noise, kind="distance"), scale=None, for_search=True)
    assert max(g.support for g in group_support(unrelated, findings, 30, 0, Runner(jobs=1))) < 0.2


def test_newick_labels_the_node_below_each_branch():
    edges = [(0, 6), (1, 6), (2, 7), (3, 7), (4, 8), (5, 8), (6, 7), (7, 8)]
    tree = structure_of("tree", "abcdef", edges, [1] * 8)
    plain = tree.to_newick()
    tree.record_support({(6, 7): 0.29, (8, 7): 0.999})
    assert tree.to_newick() == "(c:1,d:1,(a:1,b:1)29:1,(e:1,f:1)99:1);\n"
    assert re.sub(r"\)\d+", ")", tree.to_newick()) == plain


def test_alignment_undoes_a_shift_a_mirror_and_a_scale():
    rng = np.random.default_rng(0)
    points, turn = rng.normal(size=(9, 3)), np.linalg.qr(rng.normal(size=(3, 3)))[0]
    assert aligned(4 + 2.5 * points @ turn * (1, 1, -1), points) == pytest.approx(points)


def test_many_resamples_of_many_units_give_the_normal_ellipse():
    shifts = np.random.default_rng(0).normal(size=(20_000, 1, 2)) * (1, 2)
    expected = chi2.ppf(0.95, 2) * np.diag([1, 4])
    assert regions_from(shifts, 10_000)[0] == pytest.approx(expected, rel=0.03, abs=0.2)


def test_regions_hold_the_planted_map_and_shrink_with_the_noise():
    points, areas = np.random.default_rng(1).uniform(size=(16, 2)), []
    for noise in (0.1, 0.3):
        data, findings = judged(rated(squareform(pdist(points)), noise), ["chain"])
        regions = map_regions(data, findings, 30, 0, Runner(jobs=1))
        errors = aligned(points, findings.coordinates) - findings.coordinates
        assert (np.einsum("ni,nij,nj->n", errors, np.linalg.inv(regions), errors) <= 1).sum() >= 14
        areas.append(np.median(np.sqrt(np.linalg.det(regions))))
    assert 4 * areas[0] < areas[1] < 0.1 * findings.coordinates.var(axis=0).sum()
