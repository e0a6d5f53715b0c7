"""Who gave each set of answers, and the columns that divide those raters into groups."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from priorscope.arrays import Texts
from priorscope.tables.cells import usual_spellings
from priorscope.tables.sheet import Sheet

# Rater → column → level. Someone who answered in two conditions is two raters, and one person.
Panel = dict[str, dict[str, str]]
# No column has this title.
PERSON = ""
FOLDER = "folder"
MOST_GROUPS = 12


def respell_levels(sheet: Sheet, columns: list[str]) -> None:
    """So that a slip such as "Young." in one row makes no group of its own."""
    for column in set(columns) & set(sheet.text_columns):
        if len(pd.unique(sheet.cells[column])) <= MOST_GROUPS**2:
            codes, levels = pd.factorize(sheet.text(column))
            usual = usual_spellings(levels.tolist(), np.bincount(codes).tolist())
            sheet.cells = sheet.cells | {column: np.array(usual, object)[codes]}


def panel_of(sheet: Sheet, people: Texts, raters: Texts, columns: list[str]) -> Panel:
    """From each row's person and rater, with those `columns` that never vary for one rater."""
    codes, names = pd.factorize(raters)
    firsts = pd.Series(codes).drop_duplicates().index.to_numpy()
    described = {PERSON: people[firsts]}
    for column in columns:
        levels = pd.factorize(sheet.cells[column], use_na_sentinel=False)[0]
        if (levels == levels[firsts][codes]).all():
            described[column] = sheet.text(column)[firsts]
    return {
        name: {column: own[place] for column, own in described.items()}
        for place, name in enumerate(names)
    }


def members(panel: Mapping[str, Mapping[str, str]], column: str) -> dict[str, list[str]]:
    """The raters at each level of a column, in order of first use. A blank is no level."""
    groups: dict[str, list[str]] = {}
    spelling: dict[str, str] = {}
    for rater, described in panel.items():
        if level := described.get(column):
            groups.setdefault(spelling.setdefault(level.casefold(), level), []).append(rater)
    return groups


def columns_of(panel: Panel) -> list[str]:
    return [*dict.fromkeys(c for described in panel.values() for c in described if c != PERSON)]


def dividing_columns(panel: Panel) -> list[str]:
    """Those with a few levels, at least two of which have several raters."""
    sizes = {c: [len(own) for own in members(panel, c).values()] for c in columns_of(panel)}
    return [
        c for c, own in sizes.items() if len(own) <= MOST_GROUPS and sum(n > 1 for n in own) > 1
    ]
