"""Trees and graphs as other programs save them."""

import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from planted_structures import planted
from table_files import write

from priorscope import InputError, discover
from priorscope.io.hypotheses import read_hypothesis

NAMES = ["sea cow", "elk", "yak", "owl", "jay", "tit"]
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal(size=(3, 60)).repeat(2, 0) + RNG.normal(0, 0.3, (6, 60)), NAMES)
TREE = "((sea_cow,elk),(yak,owl),(jay,tit));"


def scored(**hypotheses):
    return discover(TABLE, forms="partition", holdout=False, hypotheses=hypotheses, jobs=1)


@pytest.mark.parametrize(
    "larger",
    [
        "(((sea_cow,x),(elk,y)),((yak,(z,w)),owl),(jay,tit));",
        "(x,((sea_cow,(elk,y,z)),(yak,owl,w),(jay,tit)));",
    ],
)
def test_tips_that_are_not_objects_are_pruned(larger):
    result = scored(plain=TREE, larger=larger)
    assert result.hypotheses["larger"].log_score == pytest.approx(
        result.hypotheses["plain"].log_score
    )
    [note] = (note for note in result.notes if "pruned" in note)
    assert all(f"'{name}'" in note for name in ("larger", "x", "y", "z", "w"))


def test_a_repeated_tip_is_named():
    with pytest.raises(InputError, match="more than one tip called 'owl'"):
        scored(twice=TREE.replace("tit", "tit,owl"))


@pytest.mark.parametrize(
    "blocks",
    [
        "BEGIN TREES; TRANSLATE 1 'sea cow', 2 elk, 3 yak, 4 owl, 5 jay, 6 tit;\n"
        "TREE * one = [&R] ((1:1,2:2)[&p=1]:3,(3,4)95,(5,6)); END;",
        "begin taxa; taxlabels sea_cow elk yak owl jay tit; end;\n"
        "begin trees; tree one=((1,2),(3,4),(5,6)); end;",
        f"[a remark; with a semicolon] begin trees; tree one = {TREE} end;",
    ],
)
def test_nexus_trees(tmp_path, blocks):
    found = scored(plain=TREE, nexus=read_hypothesis(write(tmp_path, f"#NEXUS\n{blocks}")))
    assert found.hypotheses["nexus"].log_score == pytest.approx(found.hypotheses["plain"].log_score)


def test_several_nexus_trees(tmp_path):
    with pytest.raises(InputError, match="holds 2 NEXUS trees"):
        read_hypothesis(write(tmp_path, f"#NEXUS begin trees; tree a={TREE} tree b={TREE} end;"))


@pytest.mark.parametrize("key", ["name", "label"])
def test_graphml_nodes_go_by_their_names(tmp_path, key):
    ring = nx.cycle_graph([f"n{number}" for number in range(6)])
    nx.set_node_attributes(ring, dict(zip(ring, NAMES, strict=True)), key)
    nx.write_graphml(ring, tmp_path / "ring.xml")
    found = scored(saved=read_hypothesis(tmp_path / "ring.xml"), plain=nx.cycle_graph(NAMES))
    assert found.hypotheses["saved"].form == "ring"
    assert found.hypotheses["saved"].log_score == pytest.approx(found.hypotheses["plain"].log_score)


def test_our_graphml_has_legal_ids_and_can_be_read_back(tmp_path):
    names = ["a b", "a_b", "a+b", "cluster_1", "é猫"]
    graph = nx.parse_graphml(planted("chain", 5, 3, names=names).to_graphml())
    assert all(re.fullmatch(r"[-.:\w]+", node) for node in graph)
    assert [name for _, name in graph.nodes(data="name")][:5] == names
    own = scored(tree=TREE).hypotheses["tree"]
    again = scored(tree=read_hypothesis(write(tmp_path, own.to_graphml()))).hypotheses["tree"]
    assert again.log_score == pytest.approx(own.log_score)


def test_a_header_finds_the_ends_of_an_edge_among_other_columns(tmp_path):
    path = write(tmp_path, ",,Ends,\n,weight,Source,Target\n0,1.5,a,b\n1,2,b,c\n")
    assert read_hypothesis(path) == [["a", "b"], ["b", "c"]]


def test_edges_in_a_workbook(tmp_path):
    pd.DataFrame({"from": ["a", 7], "to": [7, "c"]}).to_excel(tmp_path / "x.xlsx", index=False)
    assert read_hypothesis(tmp_path / "x.xlsx") == [["a", "7"], ["7", "c"]]
