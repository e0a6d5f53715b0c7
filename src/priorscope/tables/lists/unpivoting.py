"""Lists that were saved wide, with a column for each rater or each pair, made long."""

from dataclasses import replace

import pandas as pd

from priorscope.errors import Option
from priorscope.names import split_lists
from priorscope.tables import titles
from priorscope.tables.cells import cell_type
from priorscope.tables.choices import Choices, ask
from priorscope.tables.columns import type_columns
from priorscope.tables.lists.compared import are_plainly_pairs, find_compared, names_in_cells
from priorscope.tables.lists.roles import NOT_A_LIST, Roles
from priorscope.tables.naming import columns_named, name_objects
from priorscope.tables.sheet import Sheet, as_sheet, numbered_apart
from priorscope.tables.titles import titled

_MOST_PAIRS = 5_000


def long_ratings(sheet: Sheet, choices: Choices) -> tuple[Sheet, Choices]:
    """Ratings of pairs with one to a row. Any other sheet is returned as it is."""
    if choices.kind not in (None, "similarity", "distance") or "rating" in sheet.cells:
        return sheet, choices
    given = split_lists(choices.roles.get("value", ()), sheet.columns)
    if len(given) > 1:
        raters = columns_named(given, sheet.columns)
    elif choices.roles or not sheet.headed:
        return sheet, choices
    else:
        raters = _columns_of_raters(sheet)
    if raters:
        others = [column for column in sheet.columns if column not in raters]
        rows = pd.DataFrame(sheet.cells).melt(others, raters, "rater", "rating")
    else:
        rows = _from_columns_of_pairs(sheet, choices)
    if rows is None:
        return sheet, choices
    choices = replace(choices, roles=choices.roles | {"rater": "rater", "value": "rating"})
    return _listed(rows, sheet, choices), choices


def long_sorts(sheet: Sheet, choices: Choices) -> tuple[Sheet, Roles]:
    """From a table with a row for each card and a column for each sorter, or the reverse."""
    if (
        sheet.names is None
        and not choices.names
        and cell_type(sheet.cells[sheet.columns[0]][0]) == "word"
    ):
        sheet.name_rows_by(sheet.columns[0])
    name_objects(sheet, replace(choices, names="settled" if sheet.names is not None else None))
    if len(set(sheet.row_names())) <= sheet.height / 2:
        raise ask(
            f"{sheet.name} seems to list cards and their piles.",
            {Option("roles", "rater=A objects=B pile=C"): "to name its columns"},
        )
    piles = pd.DataFrame({c: sheet.text(c) for c in sheet.columns if c not in sheet.labels})
    piles.index = numbered_apart(sheet.row_names(), sheet.notes)
    piles = piles.T if titled([sheet.title], titles.RATER) else piles
    rows = piles.unstack().rename_axis(["rater", "object"]).reset_index(name="pile")
    return _listed(rows, sheet, choices), Roles(objects=["object"], rater="rater", pile="pile")


def _columns_of_raters(sheet: Sheet) -> list[str]:
    """Columns titled as "P1" is, if the columns of text name a pair on each row."""
    numeric = list(sheet.numbers)
    if len(titled(numeric[:5], titles.PERSON)) < 2 or not sheet.text_columns:
        return []
    names = sheet.copy()
    names.drop_columns(numeric)
    return titled(numeric, titles.PERSON) if find_compared(names, Roles(), Choices()) else []


def _from_columns_of_pairs(sheet: Sheet, choices: Choices) -> pd.DataFrame | None:
    """A survey has a row for each rater, and names each pair in a title or in its question."""
    numeric = list(sheet.numbers)[:_MOST_PAIRS]
    pairs = names_in_cells(numeric)
    if not pairs and sheet.captions:
        questions = {column: sheet.captions.get(column, column) for column in numeric}
        asked = names_in_cells([*questions.values()])
        pairs = {column: asked[own] for column, own in questions.items() if own in asked}
    raters = titled(sheet.columns[:20], titles.RATER)
    if not are_plainly_pairs(pairs, repeats=bool(raters or choices.kind)):
        return None
    if not (raters or choices.kind):
        raise ask(
            f"Each column of {sheet.name} seems to be a pair, as {next(iter(pairs))!r} is.",
            {Option("kind", "similarity"): "or distance if each row is a rater", **NOT_A_LIST},
        )
    people = sheet.text(raters[0]) if raters else sheet.row_names()
    ratings = pd.DataFrame({column: sheet.cells[column] for column in pairs})
    rows = ratings.assign(rater=people).melt("rater", None, "pair", "rating")
    first, second = zip(*rows.pop("pair").map(pairs), strict=True)
    return rows.assign(object1=first, object2=second)


def _listed(rows: pd.DataFrame, sheet: Sheet, choices: Choices) -> Sheet:
    listed = as_sheet(rows, sheet.name, first=1)
    listed.notes, listed.decimal, listed.separator = sheet.notes, sheet.decimal, sheet.separator
    listed.labels = [column for column in ("object", "pile") if column in rows]
    type_columns(listed, choices)
    return listed
