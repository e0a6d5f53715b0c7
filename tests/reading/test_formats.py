"""The formats that other programs write, and stacks of raters."""

import re
import sys
from zipfile import ZipFile

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from openpyxl import Workbook
from scipy import sparse
from scipy.io import mmwrite, savemat
from scipy.spatial.distance import squareform
from table_files import FEATURES, OBJECTS, VALUES, assert_clean, lines, said, write

from priorscope import InputError, discover, read_documents, read_objects, read_records
from priorscope.tables.objects import as_objects

NAMES = ("lynx", "Pop 2", "ibex", "orca", "tern", "asp")
PLACES = np.array([0, 0.5, 1.75, 2, 3.25, 6])
DISTANCES = np.abs(PLACES[:, None] - PLACES)
RATERS = np.array([DISTANCES * scale for scale in (0.75, 1, 1.25)])
COUNTS = np.array([[3, 0, 1, 0], [0, 2, 2, 0], [5, 1, 0, 7]])
PARTS = {
    "square": lambda row: slice(None),
    "lower": lambda row: slice(row + 1),
    "lower, no diagonal": lambda row: slice(row),
    "upper": lambda row: slice(row, None),
    "upper, no diagonal": lambda row: slice(row + 1, None),
}


def assert_distances(table, names=NAMES):
    assert (table.kind, table.objects) == ("distance", names)
    assert_allclose(np.nan_to_num(table.values), DISTANCES)


@pytest.mark.parametrize("names", [NAMES, tuple(f"Pop {n}" for n in range(6)), tuple("915372")])
@pytest.mark.parametrize("wrap", [99, 4])
@pytest.mark.parametrize("part", PARTS)
def test_phylip(tmp_path, part, wrap, names):
    text = "    6\n"
    for row, name in enumerate(names):
        cells = [f"{value:.4f}" for value in DISTANCES[row, PARTS[part](row)]]
        pieces = [" ".join(cells[at : at + wrap]) for at in range(0, len(cells), wrap)]
        text += name.ljust(11) + "\n  ".join(pieces) + "\n"
    assert_distances(read_objects(write(tmp_path, text, "infile")), names)


def test_phylip_with_too_few_rows(tmp_path):
    with pytest.raises(InputError, match=r"PHYLIP.* 4 objects"):
        read_objects(write(tmp_path, "4\na 0\nb 1 0\nc 2 1 0\n", "x.phy"))


@pytest.mark.parametrize(
    ("rows", "shape"),
    [
        ("ant 1 0 4 2 1/bee 2 1 0 0 3/cow 5 1 1 2 2/elk 1 1 3 2 0", (4, 5)),
        ("ant 1 0 4/bee 2 1 0/cow 5 1 1/elk 1 1 3", (4, 3)),
        ("1 7 4 4/2 1 3 6/5 1 1 2/3 1 3 2", (4, 4)),
    ],
)
def test_a_count_above_features_is_not_phylip(tmp_path, rows, shape):
    table = read_objects(write(tmp_path, "4\n" + rows.replace("/", "\n")))
    assert (table.kind, table.values.shape) == ("features", shape)


def test_a_count_above_a_triangle_with_no_names(tmp_path):
    text = "6\n" + lines((row[: at + 1] for at, row in enumerate(DISTANCES)), " ")
    assert_distances(read_objects(write(tmp_path, text)), tuple("123456"))


@pytest.mark.parametrize(
    ("form", "part"),
    [
        ("", "lower"),
        ("triangle=both", "square"),
        ("TRIANGLE = UPPER nodiagonal", "upper, no diagonal"),
        ("labels=no diagonal triangle=lower", "lower"),
    ],
)
def test_nexus_distances(tmp_path, form, part):
    quoted = [repr(name) for name in NAMES]
    rows = (
        [f"[{row}]", *([] if "labels=no" in form else [name]), *DISTANCES[row, PARTS[part](row)]]
        for row, name in enumerate(quoted)
    )
    text = (
        f"#nexus\nBEGIN Taxa; DIMENSIONS ntax=6; TAXLABELS {' '.join(quoted)}; END;\n"
        f"begin distances; format {form}; matrix\n{lines(rows, ' ')};\nend;\n"
    )
    assert_distances(read_objects(write(tmp_path, text)))


def test_nexus_without_distances(tmp_path):
    with pytest.raises(InputError, match=r"NEXUS .*`hypothesis`"):
        read_objects(write(tmp_path, "#NEXUS\nbegin trees; tree t = (a,b); end;"))


@pytest.mark.parametrize("save", [mmwrite, sparse.save_npz])
def test_sparse_matrices_under_any_name(tmp_path, save):
    with (path := tmp_path / "counts.dat").open("wb") as stream:
        save(stream, sparse.csr_array(COUNTS))
    assert_array_equal(read_objects(path).values, COUNTS)
    assert_array_equal(read_records(path).frame, COUNTS)
    assert_array_equal(read_documents(path).counts.toarray(), COUNTS)


def test_octave_text(tmp_path):
    text = "# Created by Octave 9.1.0\n"
    for name, values in (("other", 2 * COUNTS), ("data", COUNTS)):
        text += f"# name: {name}\n# type: matrix\n# rows: 3\n# columns: 4\n{lines(values, ' ')}\n\n"
    text += "# name: names\n# type: cell\n# rows: 1\n# columns: 3\n"
    for name in NAMES[:3]:
        text += f"# name: <cell-element>\n# type: sq_string\n# elements: 1\n# length: 4\n{name}\n\n"
    table = read_objects(path := write(tmp_path, text, "x.mat"))
    assert table.objects == NAMES[:3]
    assert_array_equal(table.values, COUNTS)
    assert_array_equal(read_objects(path, sheet="other").values, 2 * COUNTS)
    with pytest.raises(InputError, match=r"Octave's text format.*save -v7"):
        read_objects(write(tmp_path, "# name: s\n# type: scalar struct\n# ndims: 2\n"))


def test_parquet(tmp_path, monkeypatch):
    pd.DataFrame(VALUES, OBJECTS, FEATURES).to_parquet(path := tmp_path / "table.bin")
    assert_clean(read_objects(path))
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"priorscope\[parquet\]"):
        read_objects(path)


@pytest.mark.parametrize("shape", [lambda square: square, squareform], ids=["squares", "vectors"])
def test_a_struct_array_of_raters(tmp_path, shape):
    fields = [("RDM", object), ("name", object), ("color", object)]
    rows = [
        (shape(own), who, [0, 0, 1]) for own, who in zip(RATERS, ("al", "bo", "cy"), strict=True)
    ]
    savemat(tmp_path / "x.mat", {"subjects": np.array(rows, fields)})
    assert_distances(table := read_objects(tmp_path / "x.mat"), tuple("123456"))
    assert list(table.raters) == ["al", "bo", "cy"]
    assert_allclose(np.nan_to_num(table.raters["cy"]), RATERS[2])


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_condensed_raters(tmp_path, turn):
    vectors = turn([squareform(own) for own in RATERS])
    savemat(tmp_path / "x.mat", {"judged": vectors, "stimuli": NAMES})
    assert_distances(table := read_objects(tmp_path / "x.mat", kind="distance"))
    assert len(table.raters) == 3


@pytest.mark.parametrize(
    "stack", [RATERS, list(RATERS), np.moveaxis(RATERS, 0, 2), [squareform(own) for own in RATERS]]
)
def test_a_stack_in_python(stack):
    assert_distances(table := read_objects(stack, kind="distance"), tuple("012345"))
    assert_allclose(np.nan_to_num(list(table.raters.values())), RATERS)


def test_raters_survive_a_change_of_kind():
    table = as_objects(read_objects(RATERS), kind="similarity")
    assert table.kind == "similarity"
    assert_allclose(list(table.raters.values()), RATERS)


def test_raters_follow_the_objects_that_are_kept():
    frames = [pd.DataFrame(own, NAMES, NAMES) for own in RATERS]
    table = read_objects(frames, objects=["asp", "lynx"], drop="rater 2")
    assert {name: own[0, 1] for name, own in table.raters.items()} == {
        "rater 1": 4.5,
        "rater 3": 7.5,
    }


def test_a_list_of_pairs_keeps_raters_and_directions(tmp_path):
    rows = [["al", "a", "b", 1], ["al", "b", "c", 2], ["al", "c", "a", 6], ["bo", "a", "b", 3]]
    table = read_objects(write(tmp_path, lines([["rater", "from", "to", "distance"], *rows])))
    assert_array_equal(np.nan_to_num(table.directed), [[0, 2, 0], [0, 0, 2], [6, 0, 0]])
    assert_array_equal(np.nan_to_num(table.values), [[0, 2, 6], [2, 0, 2], [6, 2, 0]])
    assert (table.raters["al"][1, 0], table.raters["bo"][1, 0]) == (1, 3)


def test_zero_filled_triangles_named_in_two_languages(tmp_path):
    ratings = np.triu(20 - 3 * DISTANCES, 1)
    others = [f"dier{number}" for number in range(6)]
    for rater in "ab":
        rows = (
            [other, name, *row] for other, name, row in zip(others, NAMES, ratings, strict=True)
        )
        write(tmp_path, lines([["", "en", *NAMES], ["nl", "", *others], *rows]), f"{rater}.CSV")
    with pytest.raises(InputError, match="kind='similarity'"):
        read_objects(tmp_path)
    table = read_objects(tmp_path, kind="similarity")
    assert table.objects == NAMES
    assert_array_equal(table.values, ratings + ratings.T)
    assert_array_equal(table.directed, ratings)


@pytest.mark.parametrize("source", ["typed struct", "bare matrix", "frame"])
def test_counts_between_objects(tmp_path, source):
    wins = np.triu(np.arange(36).reshape(6, 6) % 7 + 2, 1)
    wins += np.eye(6, k=-1, dtype=int) + np.eye(6, k=-3, dtype=int)
    stored = {"R": wins, "type": "relfreq"} if source == "typed struct" else wins
    savemat(tmp_path / "x.mat", {"data": stored, "names": NAMES})
    data = pd.DataFrame(wins, NAMES, NAMES) if source == "frame" else tmp_path / "x.mat"
    table = read_objects(data)
    assert (table.kind, table.objects, table.features) == ("counts", NAMES, NAMES)
    assert_array_equal(table.values, wins)
    with pytest.raises(InputError, match=r"counts between objects.*kind='similarity'"):
        discover(table)


def test_a_sparse_matrix_inside_a_struct(tmp_path):
    savemat(tmp_path / "x.mat", {"study": {"data": sparse.csc_matrix(COUNTS), "n": 3}})
    assert_array_equal(read_objects(tmp_path / "x.mat").values, COUNTS)


def test_matlab_7_3_with_a_cell_of_structs_and_a_sparse_matrix(tmp_path):
    with h5py.File(tmp_path / "x.mat", "w", userblock_size=512) as file:
        stored, group = sparse.csc_array(COUNTS), file.create_group("data")
        group.attrs["MATLAB_sparse"] = 3
        group.update(data=stored.data, ir=stored.indices, jc=stored.indptr)
        log = file.create_dataset("log", (1, 2), dtype=h5py.ref_dtype)
        log.attrs["MATLAB_class"] = np.bytes_("cell")
        for place in range(2):
            file[f"#refs#/{place}/seed"] = [[place]]
            log[0, place] = file[f"#refs#/{place}"].ref
    with (tmp_path / "x.mat").open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    assert_array_equal(read_objects(tmp_path / "x.mat").values, COUNTS)


def with_formulas(folder, saved, computed=False):
    """A workbook whose column z is of formulas, with these values saved for them."""
    book = Workbook()
    for row in [["x", "z"], [2, "=A2-2"], [5, "=A3-2"]]:
        book.active.append(row)
    book.save(folder / "plain.xlsx")
    values = iter(saved)
    with ZipFile(folder / "plain.xlsx") as plain, ZipFile(folder / "book.xlsx", "w") as copy:
        for name in plain.namelist():
            text = plain.read(name).decode()
            text = text.replace('fullCalcOnLoad="1"', "") if computed else text
            copy.writestr(name, re.sub(r"<v ?/>|<v></v>", lambda _: f"<v>{next(values)}</v>", text))
    return read_records(folder / "book.xlsx")


def test_zeros_saved_in_place_of_formulas_are_refused(tmp_path):
    with pytest.raises(InputError, match="never computed"):
        with_formulas(tmp_path, [0, 0])
    assert with_formulas(tmp_path, [0, 0], computed=True).frame["z"].tolist() == [0, 0]
    assert with_formulas(tmp_path, [0, 3]).frame["z"].tolist() == [0, 3]


def test_hidden_rows_and_columns_are_mentioned(tmp_path):
    book = Workbook()
    for row in [["x", "y"], [2, 1], [5, 3], [4, 4]]:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["B"].hidden = True
    book.save(tmp_path / "book.xlsx")
    table = read_records(tmp_path / "book.xlsx")
    assert table.frame.shape == (3, 2)
    assert "hidden rows and columns were read" in said(table)


def test_strict_phylip_names_touch_their_distances(tmp_path):
    names = ("Salamander", *NAMES[1:5], "Rattlesna2")
    rows = (n.ljust(10) + " ".join(map(str, d)) for n, d in zip(names, DISTANCES, strict=True))
    text = "6\n" + "\n".join(rows) + "\n"
    assert_distances(read_objects(write(tmp_path, text)), names)
    with pytest.raises(InputError, match="several PHYLIP matrices"):
        read_objects(write(tmp_path, text * 2))


def test_the_parts_of_a_sparse_matrix_saved_by_hand(tmp_path):
    own = sparse.csr_array(COUNTS)
    parts = {part: getattr(own, part) for part in ("data", "indices", "indptr", "shape")}
    np.savez(tmp_path / "x.npz", **parts)
    assert_array_equal(read_objects(tmp_path / "x.npz").values, COUNTS)


def test_descriptors_name_conditions_and_raters(tmp_path):
    stored = {
        "dissimilarities": [squareform(own) for own in RATERS],
        "pattern_descriptors": {"index": range(6), "conds": NAMES},
        "rdm_descriptors": {"index": range(3), "subj": ["al", "bo", "cy"]},
    }
    savemat(tmp_path / "x.mat", stored)
    assert_distances(table := read_objects(tmp_path / "x.mat"))
    assert list(table.raters) == ["al", "bo", "cy"]


def test_the_split_json_of_pandas(tmp_path):
    text = pd.DataFrame(VALUES, OBJECTS, FEATURES).to_json(orient="split")
    assert_clean(read_objects(write(tmp_path, text, "x.json")))
