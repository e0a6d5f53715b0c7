"""New rows are read as the training file was, or are refused by name."""

import json
from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from table_files import lines, write

from priorscope import InputError, TopicHierarchy, load, read_documents, read_records

QUICKLY = ("--hidden", 0, "--committee", 1, "--jobs", 1, "--json")


def new_rows(training, new, **options):
    choices = read_records(StringIO(training), **options).choices
    saved = json.loads(json.dumps(choices.to_dict()))
    first, second = (read_records(StringIO(new), like=like).frame for like in (choices, saved))
    assert first.equals(second)
    return first


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        ("x;y\n1.500;0,5\n700;2\n", "x;y\n2.250;1\n", [2250]),
        ("x;y\n1,5;1\n7;2\n", "x\n2.250\n", [2250]),
        ("x;y\n1,5;1\n7;2\n", "x,y\n2.250,0.5\n", [2.25]),
        ("x;y\n1.25;1\n7;2\n", "x;y\n2,250;1\n", [2250]),
        ("x,y\n3 kg,1\n4 kg,2\n", "x,y\n5 kg,1\n6,2\n", [5, 6]),
        ("x,y\n30%,1\n4%,2\n", "x,y\n50%,1\n", [0.5]),
        ("x,y\n13/01/1970,1\n02/01/1970,2\n", "x,y\n01/02/1970,1\n1970-01-03,1\n", [31, 2]),
        ("x,y\n01/13/1970,1\n02/01/1970,2\n", "x,y\n01/02/1970,1\n", [1]),
        ("y,x\n1,x\n2,\n3,x\n", "y,x\n1,\n2,\n", [0, 0]),
        ("x,y\nyes,1\nno,2\n", "x,y\nNO,1\n1,2\n", [0, 1]),
        ("x,y\n007,1\nabc,2\nxyz,3\n", "x,y\n007,1\n", ["007"]),
        ("x,y\nred,1\nblue,2\n", "x,y\nRed,1\nRED,1\n", ["red", "red"]),
    ],
)
def test_the_training_file_settles_what_new_rows_leave_open(training, new, expected):
    assert new_rows(training, new)["x"].tolist() == expected


def test_a_named_separator_carries_over_without_a_header():
    assert new_rows("5~1\n3~4\n", "2~7\n", separator="~").to_numpy().tolist() == [[2, 7]]


def test_flags_carry_over():
    options = {"missing": ["-5", "lost"], "drop": "junk", "separator": "~", "names": "tag"}
    training = "tag~x~junk\nu~1~2\nv~-5~3\n"
    frame = new_rows(training, "tag~junk~x\n7~big~lost\n8~2~-5\n9~3~4\n", **options)
    assert list(frame) == ["x"] and frame.index.tolist() == ["7", "8", "9"]
    assert_array_equal(frame["x"], [np.nan, np.nan, 4])


@pytest.mark.parametrize(
    ("training", "cell", "message"),
    [
        (["3 km", "4 km"], "500 m", "'500 m' in line 2, column 'x' .* numbers in km"),
        (["3", "4"], "500 m", "'500 m' .* numbers with no unit"),
        (["3%", "4%"], "45", "'45' .* numbers in %"),
        (["13/01/2020", "14/01/2020"], "01/25/2020", "'01/25/2020' .* dates with the day first"),
        (["2020-01-13", "2020-01-14"], "01/02/2020", "'01/02/2020' .* dates"),
        (["2020-01-13", "2020-01-14"], "43843", "'43843' .* dates"),
        (["yes", "no"], "maybe", "'maybe' .* yes or no"),
        (['"1,5"', '"2,5"'], '1.200,1\n"0.5"', "'1.200' .* training file .*decimal="),
    ],
)
def test_rows_that_do_not_fit_are_refused(training, cell, message):
    with pytest.raises(InputError, match=message):
        new_rows(lines([["x", "y"], *([own, 1] for own in training)]), f"x,y\n{cell},1\n")


@pytest.fixture
def german(tmp_path):
    """y is a hundredth of x, which has points between thousands, and 77777 for missing."""
    rng = np.random.default_rng(0)
    rows = [[f"{x:,}", f"{x / 100 + rng.normal(0, 0.1):.2f}"] for x in range(500, 3500, 100)]
    text = lines([["x", "y"], *rows, [77777, "19.5"]], ";").translate(str.maketrans(",.", ".,"))
    return write(tmp_path, text, "train.csv"), write(tmp_path, "x\n1.200\n77777\n", "new.csv")


def test_evidence_saves_its_choices(cli, tmp_path, german):
    train, new = german
    fit = ("evidence", train, "--target", "y", "--missing", 77777, *QUICKLY)
    assert cli(*fit, "--test", new, "--out", tmp_path / "fit").code == 0
    assert cli("evidence", new, "--model", tmp_path / "fit", "--out", tmp_path / "new").code == 0
    for folder in ("fit", "new"):
        assert_allclose(load(tmp_path / folder).predictions["prediction"], [12, 19.5], atol=0.5)


def test_a_model_saved_without_choices_keeps_its_missing_codes(cli, tmp_path, german):
    cli(
        "evidence",
        german[0],
        "--target",
        "y",
        "--missing",
        77777,
        *QUICKLY,
        "--out",
        tmp_path / "a",
    )
    result = load(tmp_path / "a")
    settings = {name: value for name, value in result.settings.items() if name != "reading"}
    replace(result, settings=settings).save(tmp_path / "b")
    new = write(tmp_path, "x\n1200\n77777\n")
    assert cli("evidence", new, "--model", tmp_path / "b", "--out", tmp_path / "c").code == 0
    assert_allclose(load(tmp_path / "c").predictions["prediction"], [12, 19.5], atol=0.5)


def test_a_target_of_yes_and_no_is_scored_in_its_own_words(cli, tmp_path):
    path = write(
        tmp_path, lines([["x", "y"], *([x, "Ja" if x > 9 else "Nein"] for x in range(20))])
    )
    new = write(tmp_path, "x,y\n18,ja\n19,Ja\n", "new.csv")
    cli("evidence", path, "--target", "y", *QUICKLY, "--test", new, "--out", tmp_path / "fit")
    assert load(tmp_path / "fit").predictions["observed"].tolist() == ["Ja", "Ja"]


def test_cluster_reads_new_rows_alike(cli, tmp_path, german):
    train, _ = german
    new = write(tmp_path, "x;y\n1.200;12\n", "more.csv")
    quickly = ("--sweeps", 5, "--chains", 1, "--no-sensitivity", "--jobs", 1)
    cli("cluster", train, "--missing", 77777, "--predict", new, *quickly, "--out", tmp_path / "fit")
    result = load(tmp_path / "fit")
    assert result.new_rows.tolist() == [[1200, 12]]
    assert result.settings["reading"]["decimal"] == ","


def test_topics_reads_new_documents_alike(cli, tmp_path):
    rows = [["owl hawk wren", "pike carp eel"], ["hawk wren jay", "carp eel trout"]] * 4
    path = write(tmp_path, lines([["birds", "fish"], *rows], "~"))
    quickly = ("--depth", 2, "--sweeps", 2, "--chains", 1, "--jobs", 1)
    cli("topics", path, "--column", "fish", "--separator", "~", *quickly, "--out", tmp_path / "fit")
    placed = cli("topics", path, "--model", tmp_path / "fit", "--json")
    assert placed.code == 0 and "The documents are in column 'fish'" in placed.err


@pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")
def test_counts_of_the_wrong_width_are_refused():
    counts = np.random.default_rng(0).poisson(2, (12, 8))
    model = TopicHierarchy(depth=2, n_chains=1, n_sweeps=2, random_state=0).fit(counts)
    assert model.predict(counts).shape == (12, 2)
    for width in (7, 9):
        with pytest.raises(InputError, match=f"{width} unnamed columns"):
            model.predict(np.ones((2, width), int))


@pytest.mark.parametrize("new", ["case,c\nx,5\ny,6\n", "x,y\n5,6\n"])
def test_new_rows_are_turned_if_they_need_it(new):
    frame = new_rows("case,a,b\nx,1,2\ny,3,4\n", new, transpose=True)
    assert frame.to_dict("list") == {"x": [5], "y": [6]}


def test_having_no_header_carries_over():
    frame = new_rows("ant,red\nbee,tan\n", "cow,dun\nelk,grey\n", header=0)
    assert frame["1"].tolist() == ["cow", "elk"]


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8", "utf-16"])
def test_a_named_encoding_carries_over_unless_new_rows_are_unicode(tmp_path, encoding):
    training = write(tmp_path, "город,x\nТула,1\nОмск,2\n".encode("cp1251"))
    like = read_records(training, encoding="cp1251").choices.to_dict()
    new = write(tmp_path, "город,x\nОмск,3\n".encode(encoding))
    assert read_records(new, like=like).frame["город"].tolist() == ["Омск"]


def test_a_named_sheet_carries_over_where_there_is_one(tmp_path):
    np.savez(path := tmp_path / "x.npz", data=np.zeros((3, 2)), late=np.ones((3, 2)))
    with pd.ExcelWriter(book := tmp_path / "x.xlsx") as writer:
        for title, value in (("data", 0), ("late", 1)):
            pd.DataFrame({"f1": [value] * 3}).to_excel(writer, sheet_name=title, index=False)
    like = read_records(path, sheet="late").choices.to_dict()
    for new in (path, book, StringIO("f1,f2\n1,1\n")):
        assert (read_records(new, like=like).frame["f1"] == 1).all()


def test_new_counts_are_turned_as_in_training(tmp_path):
    path = write(tmp_path, "word,d1,d2\nowl,3,0\neel,1,2\njay,0,4\n")
    like = read_documents(path, transpose=True).choices.to_dict()
    corpus = read_documents(path, like=like)
    assert (corpus.names, corpus.words) == (("d1", "d2"), ("owl", "eel", "jay"))
