import networkx as nx
import numpy as np
import pytest
from planted_structures import FORMS, planted, structure_of

from priorscope import InputError
from priorscope.io.example import example_objects

ODD = ["cluster 1", "_cluster 2", "7", "<b>&", "it's (a):b,c;", "=1+1", "é猫"]


@pytest.mark.parametrize("form", FORMS)
def test_graphml_rebuilds_the_covariance(form):
    structure = planted(form, 7, 6, names=ODD)
    graph = nx.parse_graphml(structure.to_graphml())
    objects = [own["name"] for own in graph.nodes.values() if own["kind"] == "object"]
    assert objects == ODD
    precision = nx.laplacian_matrix(graph).toarray()
    precision[range(7), range(7)] += graph.graph["sigma"] ** -2
    assert np.linalg.inv(precision)[:7, :7] == pytest.approx(structure.covariance)


def test_identical_objects_are_marked():
    graph = planted("tree", 5, 3, names=list("abcde"), twins=1).to_networkx()
    assert nx.get_node_attributes(graph, "identical_to") == {"e": "a"}


def test_graphml_spells_out_what_xml_forbids():
    assert "a\\x07" in nx.parse_graphml(
        planted("chain", 3, 2, names=["a\a", "b", "c"]).to_graphml()
    )


def test_newick_quotes_odd_names():
    edges = [(0, 4), (1, 4), (2, 5), (3, 5), (4, 5)]
    structure = structure_of("tree", ["a", "b_c", "it's", "(x)"], edges, [3, 2, 1, 1, 0.5])
    assert structure.to_newick() == "(a:3,'b_c':2,('it''s':1,'(x)':1):0.5);\n"


def test_newick_names_an_inner_object():
    assert structure_of("graph", "abc", [(0, 1), (1, 2)], [1, 2]).to_newick() == "(a:1,c:2)b;\n"


@pytest.mark.parametrize(("form", "fault"), [("ring", "cycle"), ("partition", "pieces")])
def test_newick_needs_one_tree(form, fault):
    with pytest.raises(InputError, match=fault):
        planted(form, 8, 4).to_newick()


def test_the_example_says_where_it_came_from():
    table = example_objects()
    assert table.values.shape == (len(table.objects), len(table.features))
    assert len(np.unique(table.values, axis=0)) == len(table.text["category"]) == 14
    assert "model-labelled" in table.notes[0]
