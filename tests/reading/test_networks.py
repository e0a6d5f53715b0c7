"""What NetworkX alone would misread is read rightly, or refused for the true reason."""

import numpy as np
import pytest
from table_files import write

from priorscope import InputError, read_relations

VERTICES = '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n'
NODES = '<node id="a"/><node id="b"/><node id="c"/>'
GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{}</graphml>'
GRAPH = f'<graph edgedefault="directed">{NODES}{{}}</graph>'
EXPECTED = [[0, 2, 0], [0, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    "text",
    [
        VERTICES + "*Edges\n2 3\n*Arcs\n1 2 2\n",
        VERTICES + '*Arcs :1 "May"\n1 2\n2 3 c Red\n% more\n*Arcs :2 "June"\n1 2\n3 2\n',
        "*Vertices 3\n*Arcslist\n1 2 2\n*Edgeslist\n2 3\n",
        f"*Network x\n{VERTICES}*Matrix\n0 2 0\n0 0 1\n0 1 0\n*Partition y\n*Vertices 3\n1\n2\n1\n",
        GRAPHML.format(
            '<key id="w" for="edge" attr.name="weight" attr.type="int"><default>2</default></key>'
            + GRAPH.format(
                '<edge source="a" target="b"/>'
                '<edge source="b" target="c"><data key="w">1</data></edge>'
                '<edge source="c" target="b"><data key="w">1</data></edge>'
            )
        ),
        "graph [\n directed 1 node [ id 1 ] node [ id 2 ] node [ id 3 ]"
        + "".join(f" edge [ source {a} target {b} ]" for a, b in ("12", "12", "23", "32"))
        + " ]",
    ],
    ids=range(6),
)
def test_the_whole_format_is_read(tmp_path, text):
    assert np.nan_to_num(read_relations(write(tmp_path, text)).values).tolist() == EXPECTED


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (GRAPHML.format(GRAPH.format("") * 2), "several graphs"),
        (GRAPHML.format(GRAPH.format('<edge source="a" target="b" directed="false"/>')), "mixes"),
        (f"*Network x\n{VERTICES}*Arcs\n1 2\n" * 2, "several networks"),
        (VERTICES + "*Arcs\n1 4\n", "none of its 3 vertices"),
        ("*Vertices 2000000000\n*Arcs\n1 2\n", "limit"),
        ("DL N=3\nDATA:\n0 1 0\n0 0 1\n1 0 0\n", "UCINET"),
        ("a b {}\nb c {}\na c {}\n", "its order may mean nothing"),
    ],
    ids=range(7),
)
def test_the_rest_is_refused(tmp_path, text, reason):
    with pytest.raises(InputError, match=reason):
        read_relations(write(tmp_path, text))
