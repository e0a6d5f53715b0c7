"""Tables of cases, with columns of numbers and of text."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest
from table_files import lines, said, write

from priorscope import InputError, read_records

CLEAN = "x,group,y\n1.5,red,10\n2.25,blue,20\n-3,red,1500\n4,blue,7\n"
COLUMNS = {"x": [1.5, 2.25, -3, 4], "group": ["red", "blue", "red", "blue"], "y": [10, 20, 1500, 7]}


def read(content, **options):
    return read_records(StringIO(content), **options)


def column(cells, separator=";", **options):
    rows = [["k", "x"], *(["abc"[index % 3], cell] for index, cell in enumerate(cells))]
    return read(lines(rows, separator), **options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ",").replace("1500", "1.500"),
        CLEAN.replace("1500", '"1,500"'),
        CLEAN.replace("1500", "1 500"),
        CLEAN.replace("1500", "1'500"),
        CLEAN.replace("-3,red", "-3, RED."),
        "Trial 2\n\n" + CLEAN + "Total,,1537\n",
        "Inputs,,Output\n" + CLEAN,
        CLEAN.replace("y\n", "y\n,,-\n"),
        pd.DataFrame(COLUMNS).to_csv(),
        pd.DataFrame(COLUMNS).assign(ID=[4, 9, 2, 5]).to_csv(index=False),
    ],
    ids=range(11),
)
def test_gives_the_clean_records(content):
    frame = read(content).frame
    assert frame.to_dict("list") == COLUMNS
    assert list(frame) == list(COLUMNS) and frame["y"].dtype == np.float64


def test_frames_and_json(tmp_path):
    frame = pd.DataFrame(COLUMNS)
    json_lines = write(tmp_path, frame.to_json(orient="records", lines=True), "x.jsonl")
    for source in (frame, json_lines, write(tmp_path, frame.to_json(orient="records"), "x.json")):
        assert read_records(source).frame.to_dict("list") == COLUMNS


@pytest.mark.parametrize("header", [True, False])
def test_cases_in_columns(header):
    content = pd.DataFrame(COLUMNS, list("pqrs")).T.to_csv(header=header)
    assert read(content, transpose=True).frame.to_dict("list") == COLUMNS


def test_says_what_it_read():
    records = read(CLEAN.replace("20", "NA"))
    assert records.notes == ("Read the file: 4 rows, 3 columns (text in 'group'), 1 missing cell.",)
    assert records.frame.index.tolist() == [1, 2, 3, 4]


def test_names():
    content = "name,x\nant,1\nbee,2\ncow,2\n"
    assert read(content).frame["x"].to_dict() == {"ant": 1, "bee": 2, "cow": 2}
    assert list(read(content, names="none").frame) == ["name", "x"]
    assert list(read(content, labels=["name"]).frame) == ["name", "x"]
    assert read(content, drop=["BEE"]).frame.index.tolist() == ["ant", "cow"]
    assert read(CLEAN, names="y").frame.index.tolist() == ["10", "20", "1500", "7"]


def test_no_named_column_is_lost():
    content = (
        "t,premises,same,empty,total\n1,cow+ant,5,,6\n2,cow;bee,5,,7\n3,ant,5,,8\n4,bee,5,,9\n"
    )
    assert list(read(content).frame) == ["t", "premises", "same", "empty", "total"]


def test_no_header():
    frame = read("5.1,3.5,setosa\n4.9,3,setosa\n7,3.2,versicolor\n").frame
    assert frame.to_dict("list") == {
        "1": [5.1, 4.9, 7],
        "2": [3.5, 3, 3.2],
        "3": ["setosa", "setosa", "versicolor"],
    }
    assert read("p,x,s\ne,x,y\np,b,s\ne,b,y\n").frame.shape == (4, 3)


@pytest.mark.parametrize(
    "content",
    ["x\n1.5\n2\n", "x\nkm\n1.5\n2\n", "x\n1,5\n2\n\nSource: us\n", "Speeds\n\nx\n1.5 km\n2 km\n"],
)
def test_one_column(content):
    assert read(content).frame.to_dict("list") == {"x": [1.5, 2]}


def test_documents_keep_their_commas_and_lines():
    texts = [
        "One, two.",
        'She said "no".\n\n# A heading\n' + "word " * 40_000 + "end",
        "12",
        "Last",
    ]
    for frame in (
        pd.DataFrame({"text": texts}),
        pd.DataFrame({"year": [1, 2, 2, 3], "text": texts}),
    ):
        assert read(frame.to_csv(index=False)).frame["text"].tolist() == texts


def test_yes_and_no_become_numbers_and_keep_their_words():
    records = column(["Yes", "No", "", "yes"])
    assert records.frame["x"].fillna(-1).tolist() == [1, 0, -1, 1]
    assert records.answers == {"x": ("No", "Yes")}


@pytest.mark.parametrize(
    "cells",
    [
        ["yes", "no", "maybe"],
        ["F", "M", "F"],
        ["none", "mild", "-"],
        ["AA", "Aa", "aa"],
        ["1st", "2nd", "1st"],
        ["2", "4", "more"] * 5,
    ],
)
def test_categories_stay_as_written(cells):
    assert column(cells).frame["x"].tolist() == cells


def test_labels_stay_text():
    cells = ["007", "yes", "1,234"]
    assert column(cells, labels="x").frame["x"].tolist() == cells


def test_a_word_among_numbers_is_refused():
    with pytest.raises(InputError, match=r"'broken' in line 4, column 'x'.*missing='broken'"):
        column(["1.5", "2", "broken", "4"])


@pytest.mark.parametrize(
    ("cells", "separator", "point", "comma"),
    [
        (["1,234", "5,678"], "\t", [1234, 5678], [1.234, 5.678]),
        (["1.500", "7"], ";", [1.5, 7], [1500, 7]),
    ],
)
def test_an_unclear_mark_needs_the_flag(cells, separator, point, comma):
    with pytest.raises(InputError, match=r"line 2, column 'x'.*decimal="):
        column(cells, separator)
    assert column(cells, separator, decimal=".").frame["x"].tolist() == point
    assert column(cells, separator, decimal=",").frame["x"].tolist() == comma


def test_semicolons_imply_a_decimal_comma():
    assert column(["1,234", "5,678"], ";").frame["x"].tolist() == [1.234, 5.678]


@pytest.mark.parametrize(
    "cells",
    [
        ["1970-01-02", "1970-02-13"],
        ["1970/1/2", "1970/2/13"],
        ["02/01/1970", "13/02/1970"],
        ["1/2/1970", "2/13/1970"],
        ["02.01.1970", "13.02.1970"],
        ["2 Jan 1970", "February 13, 1970"],
        ["1970-01-02T01:00+01:00", "1970-02-13 00:00:00"],
    ],
)
def test_dates_become_days(cells):
    assert column(cells).frame["x"].tolist() == [1, 43]


def test_unclear_dates_stay_text():
    records = column(["01/02/2024", "03/04/2024"])
    assert records.frame["x"].tolist() == ["01/02/2024", "03/04/2024"]
    assert "day or the month first" in said(records)


def test_a_long_file_is_read_exactly_and_keeps_its_text():
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=12_000)})
    frame["code"] = ["007", "none", "1.50"] * 4_000
    records = read(frame.to_csv(index=False), labels="code")
    assert records.frame.to_dict("list") == frame.to_dict("list")


def test_missing_codes():
    with pytest.raises(InputError, match="missing='-999'"):
        column([1, 2, -999, 4])
    assert column([1, 2, -999, 4], missing=["-999"]).frame["x"].isna().tolist() == [0, 0, 1, 0]


@pytest.mark.parametrize("late", ["", "NA", "2,5", "oops"])
def test_a_late_surprise_in_a_long_file(late):
    cells = [f"{index / 4}" for index in range(12_000)]
    cells[7_000] = f'"{late}"'
    if late == "oops":
        with pytest.raises(InputError, match="'oops' in line 7002"):
            column(cells, ",")
    else:
        expected = np.arange(12_000) / 4
        expected[7_000] = 2.5 if late == "2,5" else np.nan
        np.testing.assert_array_equal(column(cells, ",").frame["x"], expected)


@pytest.mark.parametrize("count", [4, 1_000])
def test_pandas_own_types_in_short_and_long_frames(count):
    frame = pd.DataFrame(
        {
            "day": pd.to_datetime(["1970-01-02", None] * count),
            "n": pd.array([3, None] * count, "Int64"),
            "kind": pd.Categorical(["a", "b"] * count),
        }
    )
    read = read_records(frame).frame
    assert read.iloc[0].tolist() == [1, 3, "a"] and read.iloc[1].isna().tolist() == [1, 1, 0]
