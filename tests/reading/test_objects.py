"""Choosing and cleaning objects and features, from files, DataFrames and arrays."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from table_files import CLEAN, FEATURES, OBJECTS, ROWS, VALUES, assert_clean, lines, said, write

from priorscope import InputError, read_objects
from priorscope.names import distinct, locate
from priorscope.tables.objects import as_objects

FRAME = pd.DataFrame(VALUES, OBJECTS, FEATURES)
KINDS = ("mammal", "mammal", "bird", "mammal", "amphibian")


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        pd.read_csv(StringIO(CLEAN)),
        pd.read_csv(StringIO(CLEAN), dtype=str),
        FRAME.convert_dtypes(),
        FRAME.astype({"fur": bool, "swims": "category"}),
        FRAME.fillna(np.inf),
        FRAME.assign(empty=np.nan).reindex([*OBJECTS, "Yeti"]),
        FRAME.assign(kind=KINDS),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("read", [as_objects, read_objects])
def test_frames(read, frame):
    before = frame.copy()
    assert_clean(read(frame))
    assert frame.equals(before)


@pytest.mark.parametrize(
    "array",
    [
        VALUES,
        VALUES.tolist(),
        np.ma.masked_invalid(VALUES),
        sparse.csr_array(VALUES),
        VALUES.astype(object),
    ],
    ids=range(5),
)
def test_arrays(array):
    assert_clean(as_objects(array), tuple("01234"), tuple("0123"))


def test_every_column_of_an_array_is_data_and_the_array_is_untouched():
    array = np.column_stack([np.arange(9.0), np.ones(9), np.r_[np.inf, np.zeros(8)]])
    assert as_objects(array).values.shape == (9, 3)
    assert np.isinf(array[0, 2])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.zeros((2, 3, 4)), "shape"),
        (np.zeros((0, 3)), "shape"),
        ([[1, 2], [3]], "differ in length"),
        (np.ones((3, 2)) * 1j, "complex"),
        (np.full((3, 2), np.nan), "no numbers"),
        (None, "not NoneType"),
        ("animals.csv", "read_objects"),
    ],
)
def test_what_is_no_table(data, message):
    with pytest.raises(InputError, match=message):
        as_objects(data)


def test_what_is_left_out_is_named():
    table = as_objects(FRAME.assign(empty=np.nan, kind=KINDS).reindex([*OBJECTS, "Yeti"]))
    assert all(name in said(table) for name in ("'Yeti'", "'empty'", "'kind'"))
    assert table.text == {"kind": KINDS}
    assert as_objects(table) is table


def test_objects_in_columns(tmp_path):
    assert_clean(read_objects(write(tmp_path, FRAME.T.to_csv()), transpose=True))
    path = write(tmp_path, FRAME.assign(kind=KINDS, code=[1, 1, 2, 1, 3]).T.to_csv())
    assert_clean(table := read_objects(path, transpose=True, labels="code"))
    assert table.text == {"kind": KINDS, "code": tuple("11213")}


def test_one_row_per_object_and_feature(tmp_path):
    long = FRAME.rename_axis("animal").reset_index().melt("animal")
    assert_clean(read_objects(write(tmp_path, long.to_csv(index=False))))


def test_repeated_names_are_kept_apart(tmp_path):
    table = read_objects(write(tmp_path, CLEAN.replace("Newt", "Seal").replace("fur", "size")))
    assert_clean(table, (*OBJECTS[:4], "Seal (2)"), ("size", "speed", "size (2)", "swims"))
    assert "Repeated names" in said(table)
    assert distinct(["a", "a", "a (2)"]) == ("a", "a (3)", "a (2)")


def test_drop_objects_and_names(tmp_path):
    path = write(tmp_path, FRAME.assign(code=list("vwxyz")).to_csv())
    table = read_objects(path, drop=["SPEED", "grizzly_bear"])
    assert_array_equal(table.values, np.delete(np.delete(VALUES, 1, 0), 1, 1))
    assert read_objects(path, drop="size,fur").features == ("speed", "swims")
    assert read_objects(path, objects=["newt", "éMEU"]).objects == ("Newt", "Émeu")
    assert_clean(read_objects(path, names="Code"), objects=tuple("vwxyz"))
    with pytest.raises(InputError, match=r"drop: 'sped' \(did you mean 'speed'"):
        read_objects(path, drop=["sped"])


def test_dropping_removes_what_could_not_be_read(tmp_path):
    path = write(tmp_path, CLEAN + "Yeti,big,2,1,0\n")
    assert_clean(read_objects(path, drop=["yeti"]))
    assert read_objects(path, drop=["size"]).values.shape == (6, 3)
    assert np.isnan(read_objects(path, missing=["BIG"]).values[5, 0])


@pytest.mark.parametrize("code", ["-1", "999"])
def test_a_code_for_missing_is_refused(tmp_path, code):
    path = write(tmp_path, CLEAN.replace("-", "").replace(",,", f",{code}.0,"))
    with pytest.raises(InputError, match=f"missing='{code}'.*keep='{code}'"):
        read_objects(path)
    assert read_objects(path, keep=code).values[2, 1] == int(code)
    assert_array_equal(read_objects(path, missing=[int(code)]).values, np.abs(VALUES))


def test_plus_and_minus_one_are_data():
    assert len(as_objects([[1, -1, 1, 1], [-1, 1, 1, -1], [1, 1, -1, 1]]).notes) == 1


def test_ones_and_blanks(tmp_path):
    table = read_objects(write(tmp_path, "name,a,b\nant,1,\nbee,,1\ncow,1,1\n"))
    assert table.values.tolist() == [[1, 0], [0, 1], [1, 1]]


def test_standardize():
    values = read_objects(
        FRAME.assign(same=0.1, huge=VALUES[:, 0] * 1e300), standardize=True
    ).values
    assert_allclose(np.nanmean(values, axis=0), 0, atol=1e-14)
    assert_allclose(np.nanstd(values, axis=0), [1, 1, 1, 1, 0, 1])


@pytest.fixture
def zoo():
    """Like the UCI zoo table: no header, two frogs, and a count and a class among the bits."""
    rng = np.random.default_rng(1)
    names = ["frog", "frog", *(f"beast{index}" for index in range(38))]
    bits = rng.integers(2, size=(40, 15))
    return names, np.column_stack([bits, 2 * rng.integers(5, size=40), rng.integers(1, 8, 40)])


def test_a_class_code_is_named_and_can_be_set_aside(tmp_path, zoo):
    names, values = zoo
    path = write(
        tmp_path, lines([n, *row] for n, row in zip(names, values, strict=True)), "zoo.data"
    )
    with pytest.raises(InputError, match="Columns '17', '18' hold"):
        read_objects(path)
    table = read_objects(path, drop=["17"], labels=["18"])
    assert_array_equal(table.values, values[:, :15])
    assert table.objects[:2] == ("frog", "frog (2)")
    assert table.text == {"18": tuple(map(str, values[:, -1]))}
    assert "variance" not in said(table)


def test_a_dominant_row_or_offset_is_named(zoo):
    bits = pd.DataFrame(zoo[1][:, :15]).add_prefix("f")
    with pytest.raises(InputError, match=r"Column 'year' holds.*options of read_objects"):
        as_objects(bits.assign(year=2020))
    bits.loc[7] = 40
    assert "Row '7' holds" in said(as_objects(bits))


def test_bad_options(tmp_path):
    path = write(tmp_path, lines(ROWS))
    for option in (
        {"kind": "x"},
        {"decimal": ";"},
        {"header": -1},
        {"encoding": "x"},
        {"sheet": "x"},
    ):
        with pytest.raises(InputError) as refusal:
            read_objects(path, **option)
        assert refusal.value.options == tuple(option)


def test_locate():
    known = ["a", "A", "Grizzly Bear", "Émeu", "ab", "AB"]
    assert locate(["A", "a", " grizzly  bear", "e\u0301meu"], known) == [1, 0, 2, 3]
    with pytest.raises(InputError, match="could be any of 'ab', 'AB'"):
        locate(["Ab"], known)
    with pytest.raises(InputError, match=r"'bear' \(did you mean 'Grizzly Bear'\?\), 'yeti'"):
        locate(["bear", "a", "yeti"], known)


@pytest.mark.parametrize("kind", [None, "features", "distance"])
def test_a_numeric_array_gives_what_its_lists_give(kind):
    square = np.abs(np.subtract.outer([0, 1, 3, 7, 8.5, 12], [0, 1, 3, 7, 8.5, 12]))
    arrays = [square, np.triu(square), square.astype(np.float32)]
    for array in arrays + ([] if kind == "distance" else [np.nan_to_num(VALUES, nan=np.inf)]):
        quick, plain = (as_objects(data, kind=kind) for data in (array, array.tolist()))
        assert (quick.kind, quick.notes) == (plain.kind, plain.notes)
        assert quick.to_frame().equals(plain.to_frame())
        assert not np.shares_memory(quick.values, array)
