"""The reference data need no options."""

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from priorscope import read_objects, read_records
from priorscope.covariance.similarity import as_moments

SAVED_TWICE = ["animals", "judges", "colors"]


def test_tables_of_objects(reference_data):
    paths = [*reference_data.glob("forms/*.csv"), *reference_data.glob("induction/mammals*.csv")]
    assert len(paths) > 10
    for path in paths:
        table, plain = read_objects(path), pd.read_csv(path, index_col=0, dtype=str)
        assert (table.objects, table.features) == (tuple(plain.index), tuple(plain.columns))
        assert_array_equal(table.values, plain.to_numpy(object).astype(float))
        assert table.kind == ("similarity" if path.stem in ("colors", "faces") else "features")
        assert len(table.notes) == 1 + (table.kind == "similarity")


def test_tables_of_cases(reference_data):
    patterns = ("regression/*.csv", "mixtures/*.csv", "induction/osherson*.csv")
    paths = [path for pattern in patterns for path in reference_data.glob(pattern)]
    assert len(paths) > 5
    for path in paths:
        records = read_records(path)
        frame = records.frame.reset_index(drop=True)
        pd.testing.assert_frame_equal(frame, pd.read_csv(path), check_dtype=False)
        assert len(records.notes) == 1


@pytest.mark.parametrize("name", ["colors", "faces"])
def test_similarities_are_taken_as_they_stand(reference_data, name):
    table = read_objects(reference_data / "forms" / f"{name}.csv")
    moments, notes = as_moments(table)
    assert_array_equal(moments, table.values)
    assert not notes


@pytest.mark.parametrize("name", SAVED_TWICE)
def test_matlab_files_equal_their_csvs(reference_data, name):
    mat, csv = (read_objects(reference_data / "forms" / f"{name}.{end}") for end in ("mat", "csv"))
    assert (mat.kind, mat.objects, mat.features) == (csv.kind, csv.objects, csv.features)
    assert_array_equal(mat.values, csv.values)


@pytest.mark.parametrize("name", SAVED_TWICE)
def test_matlab_files_score_as_their_csvs(reference_data, cli, name):
    cheaply = ("--form", "partition", "--no-holdout", "--jobs", 1, "--json")
    mat, csv = (
        cli("forms", reference_data / "forms" / f"{name}.{end}", *cheaply).json
        for end in ("mat", "csv")
    )
    assert mat["objects"] == csv["objects"]
    assert mat["forms"]["partition"]["log_score"] == csv["forms"]["partition"]["log_score"]
