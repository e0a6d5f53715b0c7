import pytest

from priorscope.errors import InputError
from priorscope.io.hypotheses import read_hypothesis


@pytest.mark.parametrize(
    "text",
    [
        "a,b\nb,c\n",
        "a b 0.5\nb c 2\n",
        "# mine\nFrom;To\na;b\n;\nb;c\n",
        "sep=,\nMy chain,\n\nsource,target\na,b\nb,c\n",
    ],
)
def test_an_edge_list_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "edges.csv").write_text(text)
    assert read_hypothesis(tmp_path / "edges.csv") == [["a", "b"], ["b", "c"]]


@pytest.mark.parametrize(
    ("text", "words"),
    [("a,\nb,c\n", "two nodes"), ("from,to\na,b\nb\n", "two nodes"), ("from,to\n", "no edges")],
)
def test_half_an_edge_or_none_is_refused(tmp_path, text, words):
    (tmp_path / "edges.csv").write_text(text)
    with pytest.raises(InputError, match=words):
        read_hypothesis(tmp_path / "edges.csv")
