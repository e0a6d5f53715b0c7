"""Small tables, and ways of writing them to files, for the reader's tests."""

import numpy as np
from numpy.testing import assert_allclose

OBJECTS = ("Horse", "Grizzly bear", "Émeu", "Seal", "Newt")
FEATURES = ("size", "speed", "fur", "swims")
VALUES = np.array(
    [
        [2.5, 1.25, 1, 0],
        [3.0, -0.5, 1, 1],
        [1.5, np.nan, 0, 0],
        [1.75, 0.125, 1, 1],
        [0.25, -1.5, 0, 1],
    ]
)
CLEAN = """\
animal,size,speed,fur,swims
Horse,2.5,1.25,1,0
Grizzly bear,3,-0.5,1,1
Émeu,1.5,,0,0
Seal,1.75,0.125,1,1
Newt,0.25,-1.5,0,1
"""
ROWS = [line.split(",") for line in CLEAN.splitlines()]


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def write(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def said(table):
    return " ".join(table.notes)


def assert_clean(table, objects=OBJECTS, features=FEATURES):
    assert (table.kind, table.objects, table.features) == ("features", objects, features)
    assert_allclose(table.values, VALUES, rtol=1e-14)
