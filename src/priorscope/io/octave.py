"""The text that Octave's `save` writes by default."""

import re
from io import StringIO

import numpy as np

from priorscope.errors import InputError
from priorscope.io.arrays import Arrays
from priorscope.io.text import File
from priorscope.tables.choices import Choices

_VARIABLE = re.compile(r"^# name: (?!<cell-element>)(.*)\n# type: (?:global )?(.*)\n", re.MULTILINE)
_WORD = re.compile(r"^# length: \d+\n(.*)", re.MULTILINE)


def recognises(file: File) -> bool:
    return bool(re.match(r"(# Created by .*\n)?# name: .*\n# type: ", file.opening))


def parse(file: File, choices: Choices) -> Arrays:
    parts = _VARIABLE.split(file.text)[1:]
    variables: Arrays = {}
    for key, kind, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if kind in ("matrix", "bool matrix", "float matrix") and text.startswith("# rows"):
            variables[key] = np.loadtxt(StringIO(text.replace("NA", "NaN")), ndmin=2)
        elif kind in ("cell", "string", "sq_string") and _WORD.search(text):
            variables[key] = np.array(_WORD.findall(text))
        elif kind not in ("scalar", "bool"):
            raise InputError(
                f"{file.name} is in Octave's text format, and {key!r} is of the type {kind!r}, "
                "which is not read from it. Save it with `save -v7`."
            )
    return variables
