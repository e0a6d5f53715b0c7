"""Random tables, written in each dialect, are read back equal."""

import csv
from dataclasses import dataclass, replace
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from table_files import write

from priorscope import read_objects, read_records
from priorscope.io import delimited

WORDS = ["grey seal", "owl, barn", "Bär", 'the "asp"', "newt; old", "elk", "o'possum", "Pop 3"]
WORDS += ["wren", "sea cow", "yak", "ibex"]


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    decimal: str = "."
    thousands: str = ""
    date: str = "%Y-%m-%d"
    missing: str = ""
    quoting: int = csv.QUOTE_MINIMAL
    ending: str = "\n"
    encoding: str = "utf-8"
    above: str = ""
    below: str = ""


DIALECTS = {
    "plain": Dialect(),
    "R": Dialect(missing="NA", quoting=csv.QUOTE_ALL),
    "R's table": Dialect(" ", missing="NA", quoting=csv.QUOTE_ALL),
    "American Excel": Dialect(thousands=",", date="%m/%d/%Y", ending="\r\n", encoding="utf-8-sig"),
    "British": Dialect(date="%d/%m/%Y", missing="#N/A", ending="\r\n"),
    "German Excel": Dialect(";", ",", ".", "%d.%m.%Y", ending="\r\n", encoding="cp1252"),
    "French": Dialect(";", ",", "\u202f", "%d/%m/%Y"),
    "Swiss": Dialect(";", ".", "'", "%d.%m.%Y"),
    "quoted decimal commas": Dialect(decimal=","),
    "Unicode text": Dialect("\t", ",", ending="\r\n", encoding="utf-16"),
    "bars": Dialect("|", date="%d %b %Y", ending="\r"),
}
SURROUNDINGS = [
    {},
    {"above": "Field notes, spring term\n\n"},
    {"above": "# exported; unchecked\n", "below": "\n\n"},
    {"above": "Survey\n", "below": "\nSource: our own counts\n"},
]


def saved(frame, dialect, folder):
    def spelled(value):
        if isinstance(value, str):
            return value
        if pd.isna(value):
            return dialect.missing
        if isinstance(value, pd.Timestamp):
            return value.strftime(dialect.date)
        marks = {ord(","): dialect.thousands, ord("."): dialect.decimal}
        return f"{value:,}".translate(marks)

    text = StringIO()
    writer = csv.writer(
        text, delimiter=dialect.separator, quoting=dialect.quoting, lineterminator="\n"
    )
    writer.writerows([frame.columns, *(map(spelled, row) for row in frame.astype(object).values)])
    whole = dialect.above + text.getvalue() + dialect.below
    return write(folder, whole.replace("\n", dialect.ending).encode(dialect.encoding))


@pytest.fixture(params=[(name, seed) for name in DIALECTS for seed in range(8)], ids=str)
def trial(request, tmp_path, monkeypatch):
    """A generator, and a way to save a frame. Every other seed is read as a long file is."""
    name, seed = request.param
    monkeypatch.setattr(delimited, "_BULK_FROM", 0 if seed % 2 else 10**9)
    dialect = replace(DIALECTS[name], **SURROUNDINGS[seed // 2 % 4])
    rng = np.random.default_rng([seed, list(DIALECTS).index(name)])
    return rng, lambda frame: saved(frame, dialect, tmp_path)


def test_objects(trial):
    rng, save = trial
    count, width = rng.integers(4, 12), rng.integers(2, 8)
    values = (rng.normal(size=(count, width)) * 10.0 ** rng.integers(0, 5, width)).round(2)
    values[rng.integers(count), rng.integers(width)] = np.nan
    names = rng.permutation(WORDS)[:count].tolist()
    frame = pd.DataFrame(values, names, [f"trait {column}" for column in range(width)])
    table = read_objects(save(frame.reset_index(names="animal")))
    assert table.kind == "features" and table.to_frame().equals(frame)


def test_similarities(trial):
    rng, save = trial
    places = rng.normal(size=rng.integers(4, 12))
    values = np.exp(-np.abs(places[:, None] - places)).round(rng.integers(2, 5))
    names = rng.permutation(WORDS)[: len(places)].tolist()
    frame = pd.DataFrame(values, names, names)
    given = frame.where(np.tri(len(names), dtype=bool)) if rng.random() < 0.5 else frame
    table = read_objects(save(given.reset_index(names="")))
    assert table.kind == "similarity" and table.to_frame().equals(frame)


def test_records(trial):
    rng, save = trial
    count = rng.integers(3, 40)
    # The last day is past the twelfth, which shows the order of day and month.
    days = np.append(rng.integers(15_000, 20_000, count - 1), 19_750)
    frame = pd.DataFrame(
        {
            "when": pd.to_datetime(days, unit="D"),
            "group": rng.choice(WORDS[:5], count),
            "size": rng.integers(1, 3000, count),
            "price": rng.lognormal(5, 2, count).round(2),
        }
    )
    frame = frame[rng.permutation(frame.columns)]
    read = read_records(save(frame)).frame
    assert list(read) == list(frame) and read["group"].tolist() == frame["group"].tolist()
    assert_allclose(read[["when", "size", "price"]], np.c_[days, frame["size"], frame["price"]])
