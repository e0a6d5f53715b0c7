"""Codes, identifiers and margins stay out of a result, and honest numbers stay in."""

import gzip
import runpy
from datetime import time, timedelta
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from openpyxl import Workbook
from table_files import write

from priorscope import InputError, read_documents, read_objects, read_records
from priorscope.forms.newick import newick_edges
from priorscope.io import unpacking

RNG = np.random.default_rng(0)
NAMES = [f"o{row}" for row in range(30)]
RATINGS = pd.DataFrame(RNG.integers(1, 6, (30, 8)), NAMES, list("abcdefgh"))


def read(reader, frame, **options):
    return reader(StringIO(frame.to_csv()), **options)


@pytest.mark.parametrize("reader", [read_objects, read_records])
@pytest.mark.parametrize("code", [-1, -9, 9, 99, -999])
@pytest.mark.parametrize("clean", [RATINGS, RATINGS % 2], ids=["ratings", "bits"])
def test_a_code_is_refused_until_it_is_settled(reader, code, clean):
    frame = clean.copy()
    frame.iloc[:4, 2] = code
    with pytest.raises(InputError, match=f"{code} is in 4 cells of 'c'") as refusal:
        read(reader, frame)
    assert refusal.value.options == ("missing", "keep")
    assert "4 missing cells" in read(reader, frame, missing=code).notes[0]
    assert "0 missing cells" in read(reader, frame, keep=[code, "c"]).notes[0]


@pytest.mark.parametrize("reader", [read_objects, read_records])
def test_honest_numbers_are_not(reader):
    for values in (
        RATINGS % 2 * 2 - 1,
        (RATINGS - 3).clip(-1, 1),
        RATINGS - 3,
        RATINGS**2 * (RATINGS > 3),
    ):
        assert "0 missing cells" in read(reader, values).notes[0]


def test_new_rows_are_screened_as_the_training_rows_were():
    like = read(read_records, (RATINGS - 3).clip(-1, 1)).choices.to_dict()
    new = pd.DataFrame({"a": [-1, 1, 1, 1, 0], "b": [0, 1, 999, 1, 0]})
    with pytest.raises(InputError, match="999 is in 1 cell"):
        read(read_records, new, like=like)
    del like["keep"]
    assert read(read_records, new, like=like).frame["b"].max() == 999


@pytest.mark.parametrize("title", ["year", "freq", "KF"])
def test_a_column_on_a_scale_of_its_own_is_refused(title):
    frame = RATINGS.assign(**{title: RNG.integers(1900, 1920, 30)})
    with pytest.raises(InputError, match=f"Column '{title}' holds") as refusal:
        read(read_objects, frame)
    assert refusal.value.options == ("drop", "standardize", "keep")
    for options in ({"keep": title}, {"standardize": True}):
        assert title in read(read_objects, frame, **options).features


def test_identifiers_that_repeat_are_text_and_labels_stay_columns():
    frame = RATINGS.assign(subject=np.repeat(range(10), 3), id=range(100, 130))
    records = read(read_records, frame.reset_index(drop=True).set_index("id"))
    assert records.frame["subject"].tolist()[2:4] == ["0", "1"] and "id" not in records.frame
    assert read(read_records, frame, keep="subject").frame["subject"].dtype == float
    for source in (StringIO(frame.to_csv(index=False)), frame.set_index("id")):
        assert read_records(source, labels="id").frame["id"].tolist()[:2] == ["100", "101"]
    repeated = read(read_records, frame, names="subject")
    assert repeated.frame.index.is_unique and repeated.names.tolist()[:3] == ["0"] * 3


def test_no_and_si_may_be_countries():
    codes = ["NO", "SI", "SI"] * 10
    for title in ("country", "origin"):
        assert read(read_records, RATINGS.assign(**{title: codes})).frame[title].tolist() == codes
    with pytest.raises(InputError, match="answers or countries"):
        read(read_objects, RATINGS.assign(vuela=codes))
    for frame, keep in (
        (RATINGS.assign(vuela=codes), "vuela"),
        (RATINGS.assign(nada=codes, vuela=codes), ()),
    ):
        assert read(read_objects, frame, keep=keep).values[:3, -1].tolist() == [0, 1, 1]


@pytest.mark.parametrize("label", ["-SUM-", "Errors"])
@pytest.mark.parametrize("diagonal", [0, 1])
def test_margins_of_confusions_under_any_name(label, diagonal):
    counts = RATINGS[:8].set_axis(list("abcdefgh")) + 40 * np.eye(8, dtype=int)
    summed = counts * (1 - np.eye(8, dtype=int) * (1 - diagonal))
    printed = counts.assign(**{label: summed.sum(axis=1)})
    printed.loc[label] = [*summed.sum(), summed.sum().sum()]
    assert_array_equal(read(read_objects, printed, kind="confusion").directed, counts)


def test_cluster_refuses_distances(cli, tmp_path):
    places = RATINGS["a"].to_numpy() + RNG.random(30)
    square = pd.DataFrame(abs(places[:, None] - places), NAMES, NAMES)
    pairs = square.stack().rename_axis(["a", "b"]).rename("distance")
    for table in (square, square.where(np.tri(30, dtype=bool)), pairs):
        refused = cli("cluster", write(tmp_path, table.to_csv()))
        assert refused.code == 2 and "priorscope forms" in refused.err


def test_times_are_seconds(tmp_path):
    book = Workbook()
    for row in (["lap", "race"], [time(0, 1, 10), timedelta(hours=26)], [time(1), timedelta(0)]):
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    for source in (tmp_path / "book.xlsx", StringIO("lap,race\n0:01:10,26:00:00\n1:00:00,0:00:00")):
        assert read_records(source).frame.to_dict("list") == {"lap": [70, 3600], "race": [93600, 0]}


def test_matrix_market_numbers_are_read_whole_or_refused(tmp_path):
    head = "%%MatrixMarket matrix array real general\n2 2\n"
    table = read_records(write(tmp_path, head + "1.5D+02\n2d-1\n3\n4\n"))
    assert table.frame.to_numpy().tolist() == [[150, 3], [0.2, 4]]
    for content in (head + "1,5\n2\n3\n4\n", head.replace("real", "integer") + "1.5\n2\n3\n4\n"):
        with pytest.raises(InputError, match="not the plain"):
            read_records(write(tmp_path, content))


def test_input_past_a_limit_is_refused_before_it_is_built(tmp_path, monkeypatch):
    huge = "%%MatrixMarket matrix coordinate integer general\n2000000000 5 1\n1 1 1\n"
    with pytest.raises(InputError, match="documents are over the limit"):
        read_documents(write(tmp_path, huge))
    with pytest.raises(InputError, match="nested past the limit"):
        newick_edges("(" * 10_000 + "a" + ")" * 10_000)
    book = Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="the limit is"):
        read_records(tmp_path / "book.xlsx")
    monkeypatch.setattr(unpacking, "MAX_LINES", 20)
    for content in (b"1,2\n" * 30, gzip.compress(b"1,2\n" * 30)):
        with pytest.raises(InputError, match="limit of 20 lines"):
            read_records(write(tmp_path, content))


def test_awkward_layouts_are_read_or_refused(tmp_path):
    script = Path(__file__).parents[2] / "benchmarks" / "awkward_layouts.py"
    outcome = runpy.run_path(str(script))["outcome"]
    outcomes = [outcome(seed, tmp_path) for seed in range(100)]
    assert [details for verdict, details in outcomes if verdict == "misread"] == []
    assert sum(verdict == "read" for verdict, _ in outcomes) > 85


def test_a_lone_negative_among_a_few_numbers_is_no_code():
    assert read_records(pd.DataFrame({"x": [8.5, -1, 9]})).frame["x"].tolist() == [8.5, -1, 9]
