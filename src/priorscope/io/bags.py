"""Bags of words, as UCI's `docword` files, LDA-C or SVMlight write them."""

import re
from io import BytesIO

import numpy as np
import pandas as pd
from scipy import sparse

from priorscope.errors import InputError
from priorscope.io.arrays import Arrays
from priorscope.io.text import File
from priorscope.tables.choices import Choices
from priorscope.tables.sheet import require_cells

# The numbers of documents, words and entries, and then a document, a word and a count on each line.
_DOCWORD = re.compile(r"(\d+) *\n(\d+) *\n(\d+) *\n(\d+[ \t]\d+[ \t]\d+ *\n){2}")
# A length or a class, and then word:count for each word.
_PAIRS = re.compile(r"(\S+( \d+:\d+)+ *\n){2}")


def recognises(file: File) -> bool:
    return bool(_DOCWORD.match(file.opening) or _PAIRS.match(file.opening))


def parse(file: File, choices: Choices) -> Arrays:
    sizes = _DOCWORD.match(file.opening)
    if not sizes:
        require_cells(file.utf8.count(b":"), file.name)
        bags = [line.split()[1:] for line in file.text.split("\n") if line.strip()]
        rows = np.repeat(range(len(bags)), list(map(len, bags)))
        words, counts = np.array([pair.split(":") for bag in bags for pair in bag], float).T
        return {"data": sparse.coo_array((counts, (rows, words.astype(int))))}
    *shape, entries = map(int, sizes.groups()[:3])
    require_cells(entries, file.name)
    listed = pd.read_csv(BytesIO(file.utf8), sep=r"\s+", header=None, skiprows=3, dtype=np.int64)
    if len(listed) != entries:
        raise InputError(f"{file.name} declares {entries:,} counts, but lists {len(listed):,}.")
    return {"data": sparse.coo_array((listed[2], (listed[0] - 1, listed[1] - 1)), shape=shape)}
