"""Attention checks, which an experiment saves as it does any other trial."""

import re

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from priorscope.arrays import Flags, Integers
from priorscope.errors import Option
from priorscope.names import counted, listing, matches
from priorscope.tables.choices import Choices, ask
from priorscope.tables.sheet import Sheet

_INSTRUCTION = re.compile(
    r"(attention|catch)[\W_]?(check|trial)|\bplease\b.|paying attention"
    r"|^(press|select|choose|click|move|drag|rate|answer|respond) (\S+ \S|\d)",
    re.IGNORECASE,
)


def attention_checks(sheet: Sheet, columns: list[str], choices: Choices) -> Flags:
    """The rows that read as instructions and share no object with the rest. One sign is refused."""
    codes, names = pd.factorize(np.concatenate([sheet.text(column) for column in columns]))
    sides = codes.reshape(len(columns), -1)
    worded = np.array([bool(_INSTRUCTION.search(name)) for name in names])
    # Sentences may be what is rated.
    worded &= worded.mean() < 0.5
    apart = _are_apart(sides, len(names))
    for at in np.flatnonzero(worded | apart):
        if choices.keeps(names[at]) or any(matches(choices.drop, [names[at]])):
            worded[at] = False
            apart[sides[:, (sides == at).any(axis=0)]] = False
    checks = worded[sides].any(axis=0) & (apart[sides] | worded[sides]).all(axis=0)
    checks &= len(columns) > 1
    others = np.unique(sides[:, ~checks])
    doubtful = names[others[(worded | apart)[others]]]
    if len(doubtful):
        raise ask(
            f"In {sheet.name}, {listing(doubtful)} may be an attention check, and no object.",
            {
                Option("missing", doubtful[0]): "to leave out its rows",
                Option("keep", doubtful[0]): "if it is one",
            },
        )
    if checks.any():
        example = listing(names[sides[:, checks.argmax()]])
        sheet.notes.append(f"Skipped {counted(int(checks.sum()), 'attention check')}: {example}.")
    return checks


def _are_apart(sides: Integers, count: int) -> Flags:
    """The names of a lone pair or triplet, where nearly all the others meet many times."""
    ends = (sides[:-1].ravel(), sides[1:].ravel())
    met = sparse.csr_array((np.ones(len(ends[0])), ends), shape=(count, count))
    _, component = connected_components(met, directed=False)
    sizes = np.bincount(component)[component]
    is_dense = sizes.max() > count / 2 and met.nnz > 2 * count
    return (sizes > 1) & (sizes <= 3) & is_dense
