"""Each way of saving a table as text gives the clean table, or a message with the cure."""

import gzip
import unicodedata
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from table_files import CLEAN, FEATURES, OBJECTS, ROWS, VALUES, assert_clean, lines, said, write

from priorscope import InputError, read_objects, read_records
from priorscope.io import delimited, text, unpacking
from priorscope.tables import sheet

HEADER, BODY = CLEAN.split("\n", 1)
FILLED = [[cell or "NA" for cell in row] for row in ROWS]
QUOTED = [[f'"{row[0]}"', *row[1:]] for row in FILLED]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def answers(yes, no):
    return lines([ROWS[0], *([*r[:3], *({"1": yes, "0": no}[c] for c in r[3:])] for r in ROWS[1:])])


SAME = {
    "clean": CLEAN,
    "tabs": lines(ROWS, "\t"),
    "semicolons": lines(ROWS, ";"),
    "bars": lines(ROWS, "|"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "decimal commas in quotes": lines([f'"{c.replace(".", ",")}"' for c in row] for row in ROWS),
    "spaces": lines(QUOTED, " "),
    "spaces and sentences": "What we saw at the zoo today\n"
    + lines(QUOTED, " ")
    + "\nAll checked by two of us\n",
    "spaces and decimal commas": lines(QUOTED, " ").replace(".", ","),
    "aligned": lines([cell.ljust(16) for cell in row] for row in QUOTED).replace(",", ""),
    "markdown": lines(["", *row, ""] for row in [ROWS[0], ["---"] * 5, *ROWS[1:]]).replace(
        ",", "|"
    ),
    "sep line": "sep=;\n" + EUROPEAN,
    "all quoted": lines([f'"{cell}"' for cell in row] for row in ROWS),
    "stray spaces": lines(ROWS, " , "),
    "space before quotes": lines([[f'"{cell}"' for cell in row] for row in ROWS], ", "),
    "no-break spaces": CLEAN.replace(" ", "\xa0").replace("Seal", "Seal\u200b\xa0"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "UTF-8 with a mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": lines(ROWS, "\t").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "Windows": CLEAN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Ratings of animals\n" + CLEAN,
    "padded titles": "Table 1,,,,\nRatings,,,,\n,,,,\n" + CLEAN,
    "title with a comma": "Ratings, spring 2024\n\n" + CLEAN,
    "details": "Raters,30\nDate,2024-01-31\n" + CLEAN,
    "comments": f"# it's \"raw, unchecked\n% more\n{HEADER}\n# first, a, few, big, ones\n{BODY}",
    "code fence": f"```csv\n{CLEAN}```\n",
    "group names": f",body,,habits,\n{CLEAN}",
    "repeated group names": f"kind,body,body,habits,habits\n{CLEAN}",
    "units": f"{HEADER}\n,(m),(m/s),(y/n),(y/n)\n{BODY}",
    "dashes for units": f"{HEADER}\n,-,-,-,-\n{BODY}",
    "questions under names": f"{HEADER}\nWhich?,How big?,How fast?,Furry?,Does it swim?\n{BODY}",
    "header in a comment": "# " + lines(QUOTED, " ").replace('"animal"', "animal"),
    "repeated header": CLEAN.replace("Seal", HEADER + "\nSeal"),
    "empty rows": "\n\n" + CLEAN.replace("\nSeal", "\n\n,,,,\n  \nSeal") + ",,,,\n\n",
    "double spaced": CLEAN.replace("\n", "\n\n"),
    "empty columns": lines(["", *row[:2], "", *row[2:], ""] for row in ROWS),
    "separator after each row": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "section headings": CLEAN.replace("Horse", "Large,,,,\nHorse").replace("Newt", "Small\nNewt"),
    "footer": CLEAN + "\nChecked by two raters\nSource: Smith, 2020\n",
    "source line": CLEAN + "Source: Smith, 2020\n",
    "total": CLEAN + "Total,9,-0.625,3,3\n",
    "total without a name": CLEAN + ",9,-0.625,3,3\n",
    "mean and sd": CLEAN + "Mean,1.8,-0.156,0.6,0.6\nSD,1.05,1.15,0.55,0.55\n",
    "total column": lines(
        [*row, total]
        for row, total in zip(ROWS, ["Sum", 4.75, 4.5, 1.5, 3.875, -0.25], strict=True)
    ),
    "R's write.table": lines([[f'"{name}"' for name in FEATURES], *QUOTED[1:]], " "),
    "R's write.table with commas": lines([FEATURES, *ROWS[1:]]),
    "R's write.csv": lines([['""', *FEATURES], *QUOTED[1:]]),
    "R's numbered rows": lines([ROWS[0], *([f'"{n}"', *r] for n, r in enumerate(ROWS[1:], 1))]),
    "pandas' unnamed index": pd.read_csv(StringIO(CLEAN)).to_csv(),
    "pandas' index saved twice": pd.read_csv(
        StringIO(pd.read_csv(StringIO(CLEAN)).to_csv())
    ).to_csv(),
    "pandas' two header rows": f",a,a,b,b\n,{','.join(FEATURES)}\nanimal,,,,\n{BODY}",
    "id column": lines([n, *row] for n, row in zip(["ID", 7, 12, 13, 40, 2], ROWS, strict=True)),
    "names last": lines([*row[1:], row[0]] for row in ROWS),
    "category first": lines([c, *row] for c, row in zip("kaabab", ROWS, strict=True)),
    "yes and no": answers("Yes", "no"),
    "true and false": answers("TRUE", "FALSE"),
    "Y and N": answers("Y", "N"),
    "ja and nein": answers("ja", "nein"),
    "ticks": answers("x", ""),
    "typographic minus": CLEAN.replace("-", "−"),
    "accountants' negatives": CLEAN.replace("-0.5", "(0.5)").replace("-1.5", "1.5-"),
    "exponents": CLEAN.replace("2.5", "2.5E+00").replace("0.125", "1.25D-1"),
    "full-width digits": CLEAN.replace("1.75", "１．７５"),
    "units in cells": lines([ROWS[0], *([r[0], f"{r[1]} m", *r[2:]] for r in ROWS[1:])]),
    "percentages": lines([ROWS[0], *([r[0], f"{float(r[1]):.0%}", *r[2:]] for r in ROWS[1:])]),
    **{
        f"missing as {word}": CLEAN.replace(",,", f",{word},")
        for word in ("NA", "n/a", "NaN", "null", "None", "?", ".", "-", "#N/A", "#DIV/0!", "Inf")
    },
}


@pytest.mark.parametrize("form", SAME)
def test_gives_the_clean_table(tmp_path, form):
    assert_clean(read_objects(write(tmp_path, SAME[form])))


@pytest.mark.parametrize("form", SAME)
def test_bulk_reading_agrees_with_plain_reading(tmp_path, monkeypatch, form):
    monkeypatch.setattr(delimited, "_BULK_FROM", 0)
    assert_clean(read_objects(write(tmp_path, SAME[form])))


@pytest.mark.parametrize(
    ("form", "note"),
    [
        ("clean", "Read table.csv: 5 objects, 4 features, 1 missing cell."),
        ("title", "Skipped line 1 ('Ratings of animals')"),
        ("footer", "Skipped lines 8 to 9"),
        ("total", "line 7 ('Total')"),
        ("total column", "column 'Sum'"),
        ("comments", "3 comment lines"),
        ("Windows", "cp1252, which gives 'Émeu'"),
        ("decimal commas", "decimal mark"),
        ("section headings", "no data: 'Large', 'Small'"),
        ("id column", "'ID'"),
        ("category first", "text or labels: 'k'"),
        ("missing as Inf", "Infinity was read as missing in 1 cell"),
    ],
)
def test_says_what_it_did(tmp_path, form, note):
    assert note in said(read_objects(write(tmp_path, SAME[form])))


def test_a_clean_file_gets_one_note(tmp_path):
    assert len(read_objects(write(tmp_path, CLEAN)).notes) == 1


def test_no_header(tmp_path):
    table = read_objects(write(tmp_path, BODY))
    assert_clean(table, features=("2", "3", "4", "5"))
    assert "no header" in said(table)


@pytest.mark.parametrize("separator", [",", " ", "\t"])
def test_numbers_alone(tmp_path, separator):
    np.savetxt(tmp_path / "x.txt", VALUES, delimiter=separator)
    assert_clean(read_objects(tmp_path / "x.txt"), tuple("12345"), tuple("1234"))


def test_pandas_default_labels_are_not_data(tmp_path):
    frame = pd.DataFrame(VALUES)
    assert_clean(read_objects(write(tmp_path, frame.to_csv())), tuple("01234"), tuple("0123"))
    table = read_objects(write(tmp_path, frame.to_csv(index=False)))
    assert_clean(table, tuple("12345"), tuple("0123"))


@pytest.mark.parametrize("corner", ["object", "", "animal"])
def test_numbers_as_feature_names(tmp_path, corner):
    years = ("1990", "2000", "2010", "2020")
    assert_clean(
        read_objects(write(tmp_path, lines([[corner, *years], *ROWS[1:]]))), features=years
    )


@pytest.mark.parametrize("corner", ["object", "", "wavelength"])
def test_numbers_as_object_names(tmp_path, corner):
    names = ("434", "445", "465", "472", "490")
    rows = [[name, *row[1:]] for name, row in zip((corner, *names), ROWS, strict=True)]
    assert_clean(read_objects(write(tmp_path, lines(rows))), objects=names)


def test_flags_settle_a_header_and_names_that_look_like_data(tmp_path):
    rows = [[n, *row[1:]] for n, row in zip([2, 1, 3, 0.5, 7], ROWS[1:], strict=True)]
    path = write(tmp_path, lines([[0, 1, 0, 2, 1], *rows]))
    assert read_objects(path).values.shape == (6, 5)
    assert_array_equal(read_objects(path, header=1, names="0").values, VALUES)


def test_header_flag_counts_lines(tmp_path):
    path = write(tmp_path, "a,b,c,d,e\n1,2,3,4,5\n\n" + CLEAN)
    assert_clean(read_objects(path, header=4))
    with pytest.raises(InputError, match="header=3 points to no row"):
        read_objects(path, header=3)


def test_group_names_tell_repeated_names_apart(tmp_path):
    table = read_objects(write(tmp_path, f",before,,after,\nanimal,a,b,a,b\n{BODY}"))
    assert_clean(table, features=("before a", "before b", "after a", "after b"))


@pytest.mark.parametrize("name", ["Дали", "博哆", "<b>", "=1+1", "NA", "None", "#1", "007", "Mean"])
def test_any_name_stays_as_written(tmp_path, name):
    table = read_objects(write(tmp_path, CLEAN.replace("Newt", name)))
    assert_clean(table, objects=(*OBJECTS[:4], name))


def test_quoted_cells_may_hold_separators_and_line_ends(tmp_path):
    content = CLEAN.replace("Horse", '"Horse,\n""wild"""').replace("Seal", '5" seal')
    objects = ('Horse, "wild"', "Grizzly bear", "Émeu", '5" seal', "Newt")
    assert_clean(read_objects(write(tmp_path, content)), objects=objects)


def test_a_mac_file(tmp_path):
    names = ("Chèvre", "Bête à cornes", "Éléphant", "Araignée", "Hérisson")
    rows = [ROWS[0], *([name, *row[1:]] for name, row in zip(names, ROWS[1:], strict=True))]
    table = read_objects(write(tmp_path, lines(rows).replace("\n", "\r").encode("mac_roman")))
    assert_clean(table, objects=names)
    assert "mac-roman, which gives 'Chèvre'" in said(table)


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1251", "Лошадь"), ("cp932", "アザラシ"), ("mac_roman", "Émeu")]
)
def test_an_unclear_encoding_shows_a_word_and_can_be_named(tmp_path, encoding, name):
    path = write(tmp_path, CLEAN.replace("Émeu", name).encode(encoding))
    table = read_objects(path)
    assert_array_equal(table.values, VALUES)
    assert f"which gives '{table.objects[2][:2]}" in said(table)
    assert read_objects(path, encoding=encoding).objects[2] == name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            CLEAN.replace("1.75", "about 2"),
            r"'about 2' in line 5 \('Seal'\), column 'size'.*missing=",
        ),
        (CLEAN.replace("1.75", "2 kg"), "'2 kg' in line 5"),
        (CLEAN.replace("1.75", "1_75"), "'1_75' in line 5"),
        (CLEAN.replace("Seal", "Seal, grey"), "Line 5 .* 6 cells, but the header has 5"),
        (CLEAN.replace("1.75,", ""), "Line 5 .* 4 cells, but the header has 5"),
        (lines(FILLED, " "), "Line 3 .* 6 cells.* Quote"),
        (CLEAN[:-5], "Line 6 .* 3 cells"),
        (lines(QUOTED, " ").replace(" NA", ""), "Line 4 .* 4 cells"),
        (CLEAN.replace("Seal", '"Seal'), "quotation mark opens a cell on line 5"),
        ("", "is empty"),
        ("\n,,\n", "is empty"),
        (HEADER, "no rows of data"),
        ("name,colour\nant,red\nbee,gold\n", "no column of numbers"),
        (bytes(range(256)) * 4, "not a text file"),
        (b"\xd0\xcf\x11\xe0" + bytes(50), "Excel.*Save the table as"),
        (b"\x80\x04N.", "pickle"),
        (gzip.compress(CLEAN.encode())[:30], "damaged"),
    ],
    ids=range(17),
)
def test_refusals_name_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_objects(write(tmp_path, content))


def test_a_mistyped_path_gets_a_suggestion(tmp_path):
    write(tmp_path, CLEAN)
    with pytest.raises(InputError, match=r"no file .* Did you mean .*table\.csv"):
        read_objects(tmp_path / "tabel.csv")


def test_read_text_gives_plain_lines(tmp_path):
    assert text.read_text(write(tmp_path, "é\r\nb\rc".encode("utf-16"))) == "é\nb\nc"


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_CELLS", 20)
    with pytest.raises(InputError, match="25 cells, and the limit is 20"):
        read_objects(write(tmp_path, CLEAN))
    monkeypatch.setattr(unpacking, "MAX_BYTES", 200)
    for content in (CLEAN * 9, gzip.compress(bytes(9999))):
        with pytest.raises(InputError, match="more than the limit"):
            read_objects(write(tmp_path, content))


@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(2, 9),
    columns=st.integers(1, 9),
    separator=st.sampled_from(",;\t "),
    comma=st.booleans(),
)
def test_what_pandas_writes_is_read_exactly(seed, rows, columns, separator, comma):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        rng.normal(size=(rows, columns)) * 10.0 ** rng.integers(-20, 20),
        pd.Index([f"o{row}" for row in range(rows)], name="animal"),
        [f"f{column}" for column in range(columns)],
    )
    content = frame.to_csv(sep=separator, decimal="," if comma else ".")
    assert read_objects(StringIO(content)).to_frame().equals(frame)


@given(st.text('ab1.,;\t "\n#-é', max_size=40))
def test_any_text_is_read_or_refused(content):
    for read in (read_objects, read_records):
        try:
            assert read(StringIO(content)).notes[0].startswith("Read the file: ")
        except InputError as error:
            assert "the file" in str(error)
