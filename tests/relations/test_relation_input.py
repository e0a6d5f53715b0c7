import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import priorscope as ps
from priorscope.io.hypotheses import read_structure
from priorscope.relations.hypotheses import readings
from priorscope.tables.relations import MOST_OBJECTS

NAN = np.nan
NAMES = ("ann", "bob", "cy", "di")
WINS = np.array([[NAN, 2, 1, 0], [0, NAN, 1, 0], [1, 0, NAN, 3], [0, 0, 0, NAN]])
EVENTS = [
    (NAMES[i], NAMES[j]) for (i, j), n in np.ndenumerate(np.nan_to_num(WINS)) for _ in range(int(n))
]
LINES = "".join(f"{a},{b}\n" for a, b in EVENTS)
SQUARE = ",ann,bob,cy,di\nann,0,2,1,0\nbob,0,0,1,0\ncy,1,0,0,3\ndi,0,0,0,0\n"


@pytest.fixture
def write(tmp_path):
    def written(text, name="data.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return written


def assert_wins(table, expected=WINS):
    frame = table.to_frame().loc[list(NAMES), list(NAMES)]
    np.testing.assert_array_equal(frame, expected)


@pytest.mark.parametrize(
    "text",
    [
        SQUARE,
        SQUARE.replace("ann,0", "ann,9"),
        "winner,loser\n" + LINES,
        LINES,
        LINES.replace(",", " "),
        "year,Loser,Winner\n" + "".join(f"2020,{b},{a}\n" for a, b in EVENTS),
        "site,a,b\n" + "".join(f"north,{a},{b}\n" for a, b in EVENTS),
        "from;to;n\nann;bob;1\nann;bob;1\nann;cy;1\nbob;cy;1\ncy;ann;1\ncy;di;3\n",
        "from,to,Number of times\nann,bob,2\nann,cy,1\nbob,cy,1\ncy,ann,1\ncy,di,3\n",
        "losing_team,winning_team,minutes,draw\n" + "".join(f"{b},{a},7,no\n" for a, b in EVENTS),
        "x,y,winner\nann,di,tie\ndi,cy,cy\n"
        + "".join(f"{b},{a},y\n" for a, b in EVENTS[:-2])
        + "cy,di,x\n",
        ",ann,bob,cy,di\nann,X,2,1,0\nbob,0,X,1,0\ncy,1,0,X,3\ndi,0,0,0,X\n",
        ",ann,bob,cy,di,W\nann,,2,1,0,3\nbob,0,,1,0,1\ncy,1,0,,3,4\ndi,0,0,0,,0\nL,1,2,2,3,8\n",
        pd.crosstab(*np.transpose(EVENTS)).to_csv(),
        "ann bob 2\nann cy 1\nbob cy 1\ncy ann 1\ncy di 3\n",
    ],
)
def test_each_layout_of_a_file_gives_the_same_counts(write, text):
    table = ps.read_relations(write(text))
    assert_wins(table)
    assert table.kind == "counts"
    assert any("diagonal" in note for note in table.notes) == ("9" in text)


@pytest.mark.parametrize("syntax", ["graphml", "gexf", "gml", "pajek", "edgelist"])
def test_each_format_of_a_network_gives_the_same_counts(tmp_path, syntax):
    frame = pd.DataFrame(np.nan_to_num(WINS), NAMES, NAMES)
    getattr(nx, f"write_{syntax}")(nx.DiGraph(frame), tmp_path / "network")
    assert_wins(ps.read_relations(tmp_path / "network"))


def test_each_python_object_gives_the_same_counts():
    graph = nx.MultiDiGraph(EVENTS)
    frames = pd.DataFrame(WINS, NAMES, NAMES), pd.DataFrame(EVENTS, columns=["winner", "loser"])
    for source in (EVENTS, graph, *frames):
        assert_wins(ps.read_relations(source))
    assert_wins(ps.read_relations(nx.Graph(EVENTS)), np.minimum(WINS + WINS.T, 1))


def test_a_mat_file_says_its_kind(tmp_path):
    links = np.minimum(np.nan_to_num(WINS), 1)
    data = {"data": {"R": links, "type": "relfreq", "nobj": 4}, "names": np.array(NAMES, object)}
    savemat(tmp_path / "kemp.mat", data)
    table = ps.read_relations(tmp_path / "kemp.mat")
    assert (table.kind, table.objects) == ("counts", NAMES)


def test_numbered_objects_in_a_list_are_names(write):
    table = ps.read_relations(write("1 2\n2 3\n3 10\n10 1\n1 3\n"), directed=True)
    assert table.objects == ("1", "2", "3", "10") and np.nansum(table.values) == 5


def test_objects_may_be_named_as_the_ends_of_a_link_are(write):
    table = ps.read_relations(write(SQUARE.replace("ann", "parent").replace("bob", "child")))
    np.testing.assert_array_equal(table.values, WINS)


@pytest.mark.parametrize(
    "text",
    [
        "winner,loser\n" + LINES,
        "from,to,n\nann,bob,2\nann,cy,1\nbob,cy,1\ncy,ann,1\ncy,di,3\n",
        pd.DataFrame(4 * np.tri(6, k=-1) + np.eye(6, k=1), [*"abcdef"], [*"abcdef"]).to_csv(),
        nx.to_pandas_adjacency(nx.cycle_graph("abcdefgh")).to_csv(),
        "\n".join(nx.generate_graphml(nx.DiGraph(EVENTS))),
    ],
    ids=["events", "edges", "square", "undirected", "graphml"],
)
def test_forms_points_to_relations(cli, write, text):
    ran = cli("forms", write(text))
    assert ran.code == 2 and "priorscope relations" in ran.err


def test_a_table_that_could_be_either_gets_a_note_about_relations():
    table = ps.read_objects(pd.DataFrame(np.tril(np.subtract.outer(range(8), range(8)))))
    assert "priorscope relations" in " ".join(table.notes)
    with pytest.raises(ps.InputError, match="priorscope relations"):
        ps.read_objects(pd.DataFrame(np.argwhere(WINS > 0), columns=["winner", "loser"]))


def test_options_change_the_reading(write):
    path = write("winner,loser\n" + LINES)
    assert_wins(ps.read_relations(path, transpose=True), WINS.T)
    assert_wins(ps.read_relations(write(SQUARE, "square.csv"), transpose=True), WINS.T)
    assert_wins(ps.read_relations(path, undirected=True), WINS + WINS.T)
    assert_wins(ps.read_relations(path, kind="links"), np.minimum(WINS, 1))
    assert_wins(ps.read_relations(path, absent="missing"), np.where(WINS, WINS, NAN))
    assert ps.read_relations(path, drop=["di"]).objects == NAMES[:3]
    timed = write("winner,loser,minutes\n" + LINES.replace("\n", ",7\n"), "timed.csv")
    assert_wins(ps.read_relations(timed, weight="minutes"), 7 * WINS)
    assert_wins(ps.read_relations(write(LINES.replace("\n", ",7\n")), weight="none"))


def test_blank_cells_are_missing_unless_they_must_be_zero(write):
    blanks = write(SQUARE.replace("0", ""))
    with pytest.raises(ps.InputError, match="absent='zero'"):
        ps.read_relations(blanks)
    assert_wins(ps.read_relations(blanks, absent="missing"), np.where(WINS, WINS, NAN))
    assert_wins(ps.read_relations(blanks, absent="zero"))
    ticks = pd.DataFrame(np.where(WINS > 0, 1, NAN), NAMES, NAMES)
    assert_wins(ps.read_relations(ticks), np.minimum(WINS, 1))
    unknown = ps.read_relations(write("from,to,n\nann,bob,2\nbob,cy,\ncy,ann,1\n"))
    assert np.isnan(unknown.values[1, 2]) and unknown.values[2, 1] == 0


@pytest.mark.parametrize(
    "text, words",
    [
        (SQUARE.replace("2", "-2"), "from 'ann' to 'bob' in data.csv is -2"),
        (SQUARE.replace("2", "2.5"), "negative or fractional"),
        ("from,to,n\na,b,3\na,b,-1\nb,c,1\n", "Line 3, column 'n'"),
        ("from,to,n\na,b,3\nb,,1\nb,c,1\n", "lacks a name"),
        ("from,to,x,y\na,b,3,1\nb,c,1,1\n", "could be their count"),
        ("home,away,home_win\n" + LINES.replace("\n", ",1\n"), "seems to list contests"),
        ("x,y,winner\n" + LINES.replace("\n", ",first\n"), "is neither side"),
        (SQUARE.replace("\ndi,", "\nDianne,"), "only the rows or only the columns have"),
        ("<graphml><graph>", "damaged"),
        (SQUARE.replace("2", "2e9"), "the limit is"),
        ("from,to\na,b\nb,a\n", "three objects"),
        (",a,b,c\na,1,0,0\nb,0,1,0\nc,0,0,1\n", "no links"),
        ("name,legs\n" + "".join(f"x{i},{i % 3}\n" for i in range(9)), "neither a square"),
        pytest.param(
            "from,to\n" + "".join(f"x{i},x{i + 1}\n" for i in range(MOST_OBJECTS)),
            "limit for relations",
            id="too many",
        ),
    ],
)
def test_bad_data_get_one_clear_error(cli, write, text, words):
    ran = cli("relations", write(text))
    assert ran.code == 2 and words in ran.err and ran.err.count("Error") == 1


@pytest.mark.parametrize(
    "text",
    [
        "cy\nann\ndi\nbob\n",
        "name\ncy\nann\ndi\nbob\n",
        "cy,ann,di,bob\n",
        "animal,rank\nann,2\nbob,10\ncy,1\ndi,3\n",
        "cy,ann\ndi,bob\nann,di\n",
        "loser,winner\nann,cy\nbob,di\ndi,ann\n",
        json.dumps({"labels": [0, 1, 2, 3], "links": [[2, 0], [0, 3], [3, 1]]}),
    ],
)
def test_each_hypothesis_file_gives_the_same_order(write, text):
    found = {form.name: own for form, own in readings(read_structure(write(text), NAMES), NAMES)}
    assert found["order"].labels.tolist() == [1, 3, 0, 2]


def test_the_command_writes_a_result_in_which_names_stay_text(cli, write, tmp_path):
    odd = "=<b>$x$ & 'y'"
    data = write(SQUARE.replace("ann", odd).replace("cy,1,0", "cy,1,"))
    mine, out = write(f"{odd}\nbob\ncy\ndi\n", "mine.txt"), tmp_path / "out"
    options = "--form", "order", "--hypothesis", mine, "--out", out, "--jobs", 1, "--json"
    saved = cli("relations", data, *options).json
    assert saved["kind"] == "counts" and saved["objects"][0] == odd
    assert {"log_score", "labels", "links"} <= set(saved["forms"]["order"])
    assert [(own["from"], own["to"]) for own in saved["missing_links"]] == [("cy", "bob")]
    assert 0 < saved["hypotheses"][str(mine)]["p_value"] <= 1
    assert "<b>" not in (out / "report.html").read_text(encoding="utf-8")
    assert f"'{odd}" in (out / "clusters.csv").read_text(encoding="utf-8")
    assert odd in nx.get_node_attributes(nx.read_graphml(out / "order.graphml"), "name").values()
    assert ps.load(out).summary() == saved["summary"]
