"""Workbooks, MATLAB and NumPy files."""

from datetime import datetime

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from openpyxl import Workbook
from scipy import sparse
from scipy.io import savemat
from table_files import FEATURES, OBJECTS, VALUES, assert_clean, said, write

from priorscope import InputError, read_objects, read_records

NUMBERED = ("f1", "f2", "f3", "f4")
CELLS = [
    ["animal", *FEATURES],
    *(
        [name, *(None if np.isnan(value) else value for value in row)]
        for name, row in zip(OBJECTS, VALUES.tolist(), strict=True)
    ),
]


def workbook(folder, merge=(), **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cells in merge:
        sheet.merge_cells(cells)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def with_gap(value):
    return [[value if cell is None else cell for cell in row] for row in CELLS]


@pytest.mark.parametrize(
    "rows",
    [
        CELLS,
        [[], [None, "Ratings"], [], *([None, *row] for row in CELLS), [], [None, "Source: us"]],
        with_gap("#DIV/0!"),
        [[None if cell is None else str(cell).replace(".", ",") for cell in row] for row in CELLS],
        [CELLS[0], *([*row[:3], bool(row[3]), bool(row[4])] for row in CELLS[1:])],
    ],
    ids=["clean", "offset", "error cell", "numbers as text", "booleans"],
)
def test_workbooks(tmp_path, rows):
    assert_clean(read_objects(workbook(tmp_path, data=rows)))


def test_a_formula_without_a_value_is_reported(tmp_path):
    table = read_objects(workbook(tmp_path, data=with_gap("=B2*2")))
    assert_clean(table)
    assert "in C4 have no saved value" in said(table)


def test_merged_cells(tmp_path):
    kinds = ["kind", "land", None, None, "water", None]
    rows = [[kind, *row] for kind, row in zip(kinds, CELLS, strict=True)]
    rows[0][1] = None
    merge = ["A1:F1", "B2:B3", "C2:D2", "E2:F2", "A4:A6", "A7:A8"]
    groups = [None, "animal", "body", None, "habits"]
    table = read_objects(workbook(tmp_path, merge, data=[["Ratings"], groups, *rows]))
    assert_clean(table)
    assert table.text == {"kind": ("land", "land", "land", "water", "water")}


def test_choice_of_sheet(tmp_path):
    other = [["name", "x"], ["a", 1], ["b", 2], ["c", 4]]
    path = workbook(tmp_path, Notes=[["About"], ["Version", 2]], Ratings=CELLS, Other=other)
    assert_clean(table := read_objects(path))
    assert "Read sheet 'Ratings', not 'Notes', 'Other'." in said(table)
    for sheet in ("other", 3):
        assert read_objects(path, sheet=sheet).objects == ("a", "b", "c")
    with pytest.raises(InputError, match="did you mean 'Ratings'"):
        read_objects(path, sheet="Rating")


def test_a_stored_number_is_never_read_as_thousands(tmp_path):
    rows = [["x", "day"], [1.234, datetime(1970, 1, 2)], ["2,5", datetime(1970, 1, 3, 12)]]
    frame = read_records(workbook(tmp_path, data=rows)).frame
    assert frame.to_dict("list") == {"x": [1.234, 2.5], "day": [1, 2.5]}


def cell_array(items):
    return np.array(items, dtype=object)


KEMP = np.where(np.isnan(VALUES), np.inf, VALUES)


@pytest.mark.parametrize(
    ("variables", "features"),
    [
        ({"data": KEMP, "names": cell_array(OBJECTS), "dim": 1000}, NUMBERED),
        ({"data": KEMP, "names": cell_array(OBJECTS)[:, None], "features": FEATURES}, FEATURES),
        ({"ratings": VALUES, "names": np.array(OBJECTS)}, NUMBERED),
        ({"data": sparse.csc_matrix(VALUES), "names": cell_array(OBJECTS)}, NUMBERED),
        ({"study": {"data": KEMP, "names": cell_array(OBJECTS)}}, NUMBERED),
        ({"data": KEMP.T, "names": cell_array(OBJECTS), "features": FEATURES}, FEATURES),
        ({"raw": cell_array(with_gap(np.nan))}, FEATURES),
    ],
    ids=["Kemp's", "features", "char matrix", "sparse", "struct", "transposed", "cell array"],
)
def test_matlab(tmp_path, variables, features):
    savemat(tmp_path / "x.mat", variables)
    assert_clean(read_objects(tmp_path / "x.mat"), features=features)


def test_matlab_7_3(tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "x.mat", "w", userblock_size=512) as file:
        file["data"] = KEMP.T
        names = file.create_dataset("names", (1, 5), dtype=h5py.ref_dtype)
        names.attrs["MATLAB_class"] = np.bytes_("cell")
        for index, name in enumerate(OBJECTS):
            letters = np.frombuffer(name.encode("utf-16-le"), "<u2")[:, None]
            stored = file.create_dataset(f"#refs#/{index}", data=letters)
            stored.attrs.update(MATLAB_class=np.bytes_("char"), MATLAB_int_decode=2)
            names[0, index] = stored.ref
    with (tmp_path / "x.mat").open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    assert_clean(read_objects(tmp_path / "x.mat"), features=NUMBERED)


def test_names_of_the_wrong_length(tmp_path):
    savemat(tmp_path / "x.mat", {"data": KEMP, "names": cell_array(OBJECTS[:3])})
    with pytest.raises(InputError, match="3 names, but 'data' has 5 rows"):
        read_objects(tmp_path / "x.mat")


def test_numpy(tmp_path):
    np.save(tmp_path / "x.npy", VALUES)
    assert_clean(read_objects(tmp_path / "x.npy"), tuple("12345"), NUMBERED)
    np.savez_compressed(
        tmp_path / "x.npz", X=VALUES, names=OBJECTS, features=FEATURES, y=[1, 1, 2, 1, 3]
    )
    assert_clean(table := read_objects(tmp_path / "x.npz"))
    assert table.text == {"y": tuple("11213")}
    assert read_records(tmp_path / "x.npz").frame["y"].tolist() == [1, 1, 2, 1, 3]


def test_several_arrays_need_a_choice(tmp_path):
    np.savez(tmp_path / "x.npz", early=VALUES, late=2 * VALUES)
    with pytest.raises(InputError, match=r"'early', 'late'.*`sheet`"):
        read_objects(tmp_path / "x.npz")
    assert_array_equal(read_objects(tmp_path / "x.npz", sheet="LATE").values, 2 * VALUES)


def test_pickled_arrays_are_never_loaded(tmp_path):
    np.savez(tmp_path / "x.npz", data=VALUES, names=cell_array(OBJECTS))
    assert_clean(table := read_objects(tmp_path / "x.npz"), tuple("12345"), NUMBERED)
    assert ".astype(str)" in said(table)
    np.save(tmp_path / "x.npy", VALUES.astype(object))
    with pytest.raises(InputError, match=r"\.astype\(float\)"):
        read_objects(tmp_path / "x.npy")


def test_a_huge_array_is_refused_by_its_header(tmp_path):
    with (tmp_path / "x.npy").open("wb") as stream:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(stream, header)
    with pytest.raises(InputError, match="limit"):
        read_objects(tmp_path / "x.npy")


@pytest.mark.parametrize("name", ["book.xlsx", "x.mat", "x.npy", "x.npz"])
def test_files_cut_short(tmp_path, name):
    workbook(tmp_path, data=CELLS)
    savemat(tmp_path / "x.mat", {"data": VALUES})
    np.save(tmp_path / "x.npy", VALUES)
    np.savez(tmp_path / "x.npz", VALUES)
    with pytest.raises(InputError, match=f"{name} is damaged"):
        read_objects(write(tmp_path, (tmp_path / name).read_bytes()[:-40], name))


def test_the_content_decides_the_format(tmp_path):
    assert_clean(read_objects(workbook(tmp_path, data=CELLS).rename(tmp_path / "book.csv")))
