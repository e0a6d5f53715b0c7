"""A guess drops or rewrites data only when the data prove it."""

import subprocess
import sys
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from table_files import CLEAN, assert_clean, lines, said, write

from priorscope import InputError, read_documents, read_objects, read_records


def objects(content, **options):
    return read_objects(StringIO(content), **options)


def records(content, **options):
    return read_records(StringIO(content), **options)


def column(cells):
    return records(lines([["k", "x"], *(["abc"[at % 3], cell] for at, cell in enumerate(cells))]))


@pytest.mark.parametrize("label", ["total", "Sum", "mean", "All", "Max"])
@pytest.mark.parametrize("uses", [1, 3])
def test_a_label_alone_drops_no_row(label, uses):
    rows = [["half", 4, 1.5], ["half", 9, 0.5], ["none", 2, 3], ["half", 1, 2]]
    rows += [[label, 3 + use, 0.25] for use in range(uses)]
    assert records(lines([["eclipse", "x", "y"], *rows])).frame.to_numpy().tolist() == rows


def test_a_total_that_does_not_add_up_is_refused():
    content = CLEAN + "Total,5,2,1,0\n"
    with pytest.raises(InputError, match=r"not the sum.*drop='Total'.*keep='Total'"):
        objects(content)
    assert objects(content, keep="Total").objects[-1] == "Total"
    assert_clean(objects(content, drop="Total"))


def test_someone_called_max_may_have_the_top_score():
    assert len(records("who,score\nAnn,3\nBo,7\nCy,5\nMax,7\n").frame) == 4


@pytest.mark.parametrize("place", [0, 3])
def test_a_total_that_adds_up_is_left_out(place):
    rows = [["ant", 1, 2.5], ["bee", 4, 1], ["cow", 2, 2]]
    rows.insert(place, ["Total", 7, 5.5])
    assert objects(lines([["name", "a", "b"], *rows])).objects == ("ant", "bee", "cow")


def test_a_total_under_a_list_of_pairs_is_left_out():
    table = objects("a,b,distance\nant,bee,2\nant,cow,5\nbee,cow,4\nTotal,,11\n")
    assert table.objects == ("ant", "bee", "cow")


@pytest.mark.parametrize(("totals", "kept"), [([3, 9, 8], 2), ([2, 1, 7], 3)])
def test_a_column_called_total_must_be_the_sum(totals, kept):
    frame = pd.DataFrame({"a": [1, 4, 6], "b": [2, 5, 2], "Total": totals}, list("xyz"))
    assert len(objects(frame.to_csv()).features) == kept


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_an_empty_document_keeps_its_place(tmp_path, suffix):
    frame = pd.DataFrame({"text": ["red fox", "grey owl", None, "old toad"]})
    path = tmp_path / f"texts.{suffix}"
    (frame.to_csv if suffix == "csv" else frame.to_excel)(path, index=False)
    corpus = read_documents(path)
    assert (corpus.names, corpus.texts) == (tuple("1234"), ("red fox", "grey owl", "", "old toad"))


def test_empty_lines_in_one_column_are_pointed_out():
    assert "Empty lines are not rows" in said(records("x\n1\n\n2\n3\n"))


@pytest.mark.parametrize("heads", [(1, 2, 3), (1, 2, 3, 4), (2, 4, 6, 8)])
def test_a_numbered_header_like_the_data_needs_the_flag(heads):
    rows = [["wren", 7, 2, 5, 8], ["toad", 3, 8, 1, 2], ["pike", 4, 4, 2, 6]]
    content = lines([["beast", *heads], *(row[: len(heads) + 1] for row in rows)])
    with pytest.raises(InputError, match=r"header=1 .* header=0"):
        objects(content)
    assert objects(content, header=1).objects == ("wren", "toad", "pike")
    assert objects(content, header=0).objects == ("beast", "wren", "toad", "pike")


@pytest.mark.parametrize("title", ["bird_id", "BirdID", "ring no", "id_bird"])
def test_identifiers_are_not_measurements(title):
    content = f"{title},bird,a,b\n17,wren,1,5\n4,tit,2,2\n9,jay,4,1\n30,owl,4,3\n"
    assert objects(content).features == ("a", "b") and repr(title) in said(objects(content))
    assert records(content).frame.index.tolist() == ["17", "4", "9", "30"]
    assert title in records(content, names="none").frame


def test_a_column_that_counts_the_rows_is_kept():
    table = objects("bird,rank,a\nwren,1,5\ntit,2,2\njay,3,1\nowl,4,3\n")
    assert table.features == ("rank", "a")


def test_names_with_points_stay_as_written():
    names = ("88.0510", "88.0020", "90.1", "88.0700")
    places = np.array([0, 1.5, 2.25, 7])
    content = pd.DataFrame(abs(places[:, None] - places), names, names).to_csv(sep="\t")
    assert objects(content, kind="distance").objects == names


@pytest.mark.parametrize(
    "cells",
    [
        ["RrYy", "RRYY", "rryy", "Rryy", "rrYY"],
        ["TTGG", "ttgg", "CCAA"],
        ["TP53", "Tp53", "MYC"],
        ["3D7", "3D7", "4D2"],
        ["1b", "2b", "3b"],
        ["4-", "2-", "3-"],
        ["1", "2", "2a", "3"] * 5,
        ["2D4", "2a", "5-"],
        ["5 kg", "300 g", "2 kg"],
    ],
)
def test_codes_stay_as_written(cells):
    assert column(cells).frame["x"].tolist() == cells


@pytest.mark.parametrize("cells", [["5kg", "2kg"], ["5m", "2m"], ["5 eggs", "2 eggs"]])
def test_units_are_left_off_and_named(cells):
    table = column(cells)
    assert table.frame["x"].tolist() == [5, 2] and repr(cells[0][1:].strip()) in said(table)


def test_a_missing_code_is_found_beside_a_wider_column():
    content = "who,q1,q2,age\na,1,99,80\nb,99,2,34\nc,5,3,99\nd,2,4,61\n"
    for read in (objects, records):
        with pytest.raises(InputError, match="99 is in 2 cells of 'q1', 'q2', where"):
            read(content)


@pytest.mark.parametrize(
    ("cells", "fault"),
    [
        (["3/4/21", "25/4/21"], "'3/4/21' is not a full date"),
        (["2021-02-03", "2021-02-30"], "'2021-02-30' is not a full date"),
        (["13/01/2021", "01/14/2021"], "'01/14/2021' is not a full date"),
    ],
)
def test_dates_that_are_left_as_text_say_why(cells, fault):
    table = column(cells)
    assert table.frame["x"].tolist() == cells and fault in said(table)


def test_the_error_names_dates_that_were_left_as_text(cli, tmp_path):
    rows = ([f"{day}/3/21", day**0.5] for day in range(1, 21))
    refused = cli("evidence", write(tmp_path, lines([["when", "y"], *rows])), "--target", "y")
    assert refused.code == 2 and "'when' were left as text" in refused.err.replace("\n", " ")


def test_a_time_without_an_offset_takes_none_from_its_neighbour():
    cells = ["1970-01-02T06:00+06:00", "1970-01-03 00:00", "1970-01-03T18:00-06:00", "1970-01-05"]
    assert column(cells).frame["x"].tolist() == [1, 2, 3, 4]


def test_a_first_answer_of_no_is_not_the_title_of_a_column_of_numbers():
    assert len(records("ok,a,b\nno,2,5\nyes,3,1\nno,4,4\n").frame) == 3


@pytest.mark.parametrize("header", ["day;place;cost\n", "Costs, 2021\nday;place;cost\n", ""])
def test_a_decimal_comma_is_no_separator(header):
    frame = records(header + "2021-03-01;Bonn;10,5\n2021-03-02;Ulm;7,25\n2021-03-09;Bonn;1,5").frame
    assert frame.iloc[:, 2].tolist() == [10.5, 7.25, 1.5]


@pytest.mark.parametrize(("flag", "mark"), [(":", ":"), ("tab", "\t"), ("\\t", "\t")])
def test_the_separator_can_be_named(flag, mark):
    assert_clean(objects(CLEAN.replace(",", mark), separator=flag))


def test_the_separator_flag(cli, tmp_path):
    path = write(tmp_path, CLEAN.replace(",", "~"))
    command = ("induce", path, "--model", "raw", "--has", "horse", "--json", "--separator")
    assert len(cli(*command, "~").json["probabilities"]) == 5
    assert "--separator" in cli(*command, "commas").err


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("first", ["BMI", "MZ", "PAR1", "ID3"])
def test_a_header_that_looks_like_a_signature(tmp_path, first, encoding):
    path = write(tmp_path, f"{first};Größe\n21,5;170\n24;182\n".encode(encoding))
    assert read_records(path).frame.to_dict("list") == {first: [21.5, 24], "Größe": [170, 182]}


def test_an_accent_far_into_a_windows_file(tmp_path):
    content = "town,x\n" + "Bonn,1\nUlm,2\n" * 30_000 + "München,3\nKöln,4\n"
    table = read_records(write(tmp_path, content.encode("cp1252")))
    assert table.frame["town"].tolist()[-2:] == ["München", "Köln"]
    assert "cp1252, which gives 'München'" in said(table)


def test_records_are_the_users_own_to_change():
    array = np.ones((3, 2))
    frame = read_records(array).frame
    frame.iloc[0, 0] = 5
    assert frame.iloc[0, 0] == 5 and (array == 1).all()


def test_reading_leaves_the_csv_limit_alone():
    script = (
        "import csv, io; before = csv.field_size_limit(); import priorscope as ps;"
        "ps.read_records(io.StringIO('text,n\\n\"' + 'a b ' * 50000 + '\",1'));"
        "print(csv.field_size_limit() == before)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "True"


@pytest.mark.parametrize(
    ("late", "message"),
    [("o5000,1", "Line 5002 .* 2 cells"), ("o5000,1,2,3", "Line 5002 .* 4 cells")],
)
def test_an_uneven_row_deep_in_a_long_file(late, message):
    rows = [f"o{row},{row % 7},{row / 8}" for row in range(20_000)]
    rows[5_000] = late
    with pytest.raises(InputError, match=message):
        records("name,a,b\n" + "\n".join(rows))


@pytest.mark.parametrize("extra", ["", ",,", "# a, b, c", "name,a,b"])
@pytest.mark.parametrize("count", [9_000, 20_000])
def test_what_is_not_data_deep_in_a_long_file(extra, count):
    names = ["NA", "007", *(f"o{row}" for row in range(2, count))]
    rows = [f"{name},{row % 7},{row / 8}" for row, name in enumerate(names)]
    rows.insert(5_000, extra)
    frame = records("Title\n\nname,a,b\n" + "\n".join(rows) + "\n\nSource: us\n").frame
    assert frame.index.tolist() == names
    assert_array_equal(frame["b"], np.arange(count) / 8)


def test_long_remarks_below_a_long_file_cut_off_no_rows():
    rows = "".join(f"o{row},{row % 7},{row / 8}\n" for row in range(3_000))
    assert (
        len(records("name,a,b\n" + rows + "\n" + f"Note: {'a remark ' * 100}\n" * 12).frame)
        == 3_000
    )


def test_a_mark_between_thousands_deep_in_a_long_file():
    rows = [f"{row % 9};{row % 900},5" for row in range(20_000)]
    rows[7_000] = "1.200;2.500,5"
    assert records("a;b\n" + "\n".join(rows)).frame.iloc[7_000].tolist() == [1200, 2500.5]


def test_symbols_that_look_like_powers_of_ten_name_the_rows():
    table = objects("gene,a,b\n1E5,1,2\n2E3,3,1\nSEPT2,2,2\n")
    assert (table.objects, table.features) == (("1E5", "2E3", "SEPT2"), ("a", "b"))


@pytest.mark.parametrize("header", [[], [["", 1990, 2000, 2010]]])
def test_details_above_numbers_are_no_header(header):
    rows = [["wren", 7, 2, 5], ["toad", 3, 8, 1], ["pike", 4, 4, 2], ["newt", 1, 6, 2]]
    table = objects(lines([["Site:", "North"], ["Date:", "2024-03-01"], *header, *rows]))
    assert table.values.tolist() == [row[1:] for row in rows]


def test_the_first_row_of_a_chains_upper_triangle_is_no_header():
    table = objects(lines(range(9 - row) for row in range(9)))
    assert_array_equal(table.values, abs(np.subtract.outer(range(9), range(9))))


def test_a_category_called_total_stays_even_if_it_adds_up():
    like = records("part,x,y\nTotal,4,1\nsome,1,2\nTotal,9,9\n").choices
    assert len(records("part,x,y\nsome,1,1\nsome,1,2\nTotal,2,3\n", like=like).frame) == 3
    rows = [["some", 1, 1], ["Total", 2, 2], *[["some", 1, 2]] * 7, ["Total", 10, 17]]
    assert len(records(lines([["part", "x", "y"], *rows])).frame) == 10


def test_alleles_with_a_slash_stay_apart():
    cells = ["A/a", "A/A", "a/a", "B/b"]
    assert column(cells).frame["x"].tolist() == cells


def test_one_missing_code_does_not_hide_another():
    with pytest.raises(InputError, match="missing='99'"):
        column([1, 98, 5, 2, 99])


def test_shuffled_item_numbers_above_answers_are_a_header():
    table = objects("bird,12,7,31\nwren,1,0,1\ntit,0,0,1\njay,1,1,0\nowl,0,1,1\n")
    assert table.features == ("12", "7", "31")


def test_the_sizes_above_word_vectors_are_skipped():
    table = objects("2 4\nwren 0.1 0.2 0.3 0.1\ntit 0.5 0.1 0.2 0.9\n")
    assert table.objects == ("wren", "tit") and table.values.shape == (2, 4)


def test_a_second_table_does_not_make_the_first_a_title():
    with pytest.raises(InputError, match="'c' in line 6"):
        records("a,b\n1,2\n3,4\n5,7\n\nc,d\n10,20\n30,40\n")


def test_a_column_of_texts_keeps_empty_lines_and_marked_ones(tmp_path):
    texts = ("red fox", "", "# of owls", "% of toads", "old newt")
    path = write(tmp_path, "\n".join(["# Saved in May", "text", *texts]))
    assert read_documents(path).texts == texts


def test_a_unit_does_not_make_a_column_the_names():
    table = objects("mass,legs,eggs\n5 kg,4,9\n2 kg,2,1\n8 kg,4,3\n3 kg,6,2\n")
    assert table.features == ("mass", "legs", "eggs")
