"""Lists that were saved wide, with a column for each rater or each pair, made long."""

from dataclasses import replace

import pandas as pd

from priorscope.errors import Option
from priorscope.names import matches, split_lists
from priorscope.tables import titles
from priorscope.tables.cells import cell_type
from priorscope.tables.choices import Choices, ask
from priorscope.tables.columns import type_columns
from priorscope.tables.lists.compared import are_plainly_pairs, find_compared, names_in_cells
from priorscope.tables.lists.roles import NOT_A_LIST, Roles, levels_of
from priorscope.tables.naming import columns_named, name_objects
from priorscope.tables.panel import MOST_GROUPS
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


def long_triplets(sheet: Sheet, choices: Choices) -> tuple[Sheet, Choices]:
    """Choices with one to a row. Any other sheet is returned as it is."""
    if choices.kind not in (None, "triplets") or choices.roles or not sheet.headed:
        return sheet, choices
    rows = _from_columns_of_triplets(sheet, choices)
    if rows is None:
        rows = _from_columns_of_choosers(sheet)
    if rows is None:
        return sheet, choices
    # A column's title doesn't say what was asked, so the choices must show it.
    return _listed(rows, sheet, choices), replace(choices, roles={"rater": "rater"})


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
    described = pd.DataFrame()
    if titled([sheet.title], titles.RATER):
        described = piles[_not_cards(piles, choices)]
        piles = piles.drop(columns=described.columns).T
    rows = piles.unstack().rename_axis(["rater", "object"]).reset_index(name="pile")
    about = {c: rows["rater"].map(described[c]) for c in described if c not in rows}
    listed = _listed(rows.assign(**about), sheet, choices)
    group = columns_named([choices.group_by], listed.columns)[0] if choices.group_by else None
    return listed, Roles(objects=["object"], rater="rater", pile="pile", group=group)


def _not_cards(piles: pd.DataFrame, choices: Choices) -> list[str]:
    """In a row for each sorter, the columns that say so, or that never share anybody's pile."""
    named = [*piles.columns[matches([choices.group_by or ""], [*piles])[0]]]
    named += titled(piles, f"{titles.GROUP}|age|sex|gender")
    shared = piles.where(piles != "").apply(lambda row: row.duplicated(keep=False), axis=1)
    shared &= piles != ""
    return [column for column in piles if column in named or not shared[column].any()]


def _from_columns_of_choosers(sheet: Sheet) -> pd.DataFrame | None:
    """A row for each triplet, and columns titled as "P1" is."""
    people = titled(sheet.columns[:_MOST_PAIRS], titles.PERSON)
    if len(people) < 3 or len(sheet.columns) - len(people) not in range(1, 8):
        return None
    names = sheet.copy()
    names.drop_columns(people)
    if len(find_compared(names, Roles(), Choices())) != 3:
        return None
    cells = pd.DataFrame(names.cells | {person: sheet.text(person) for person in people})
    return cells.melt(names.columns, people, "rater", "response")


def _from_columns_of_triplets(sheet: Sheet, choices: Choices) -> pd.DataFrame | None:
    """A row for each person, and titles that each name three objects, one of which is below."""
    columns = (sheet.columns if choices.kind else sheet.text_columns)[:_MOST_PAIRS]
    triplets = _asked(sheet, columns)
    if {len(names) for names in triplets.values()} != {3}:
        return None
    rows = _one_to_a_row(sheet, triplets, "response", choices)
    chose_one = rows.filter(like="object").eq(rows["response"], axis=0).any(axis=1)
    return rows if choices.kind or chose_one.any() else None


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
    pairs = _asked(sheet, list(sheet.numbers)[:_MOST_PAIRS])
    raters = titled(sheet.columns[:20], titles.RATER)
    if not are_plainly_pairs(pairs, repeats=bool(raters or choices.kind)):
        return None
    if not (raters or choices.kind):
        raise ask(
            f"Each column of {sheet.name} seems to be a pair, as {next(iter(pairs))!r} is.",
            {Option("kind", "similarity"): "or distance if each row is a rater", **NOT_A_LIST},
        )
    return _one_to_a_row(sheet, pairs, "rating", choices)


def _asked(sheet: Sheet, columns: list[str]) -> dict[str, list[str]]:
    """The objects that each of these columns names, in its title or in its question."""
    named = names_in_cells(columns)
    if named or not sheet.captions:
        return named
    questions = {column: sheet.captions.get(column, column) for column in columns}
    asked = names_in_cells([*questions.values()])
    return {column: asked[own] for column, own in questions.items() if own in asked}


def _one_to_a_row(
    sheet: Sheet, asked: dict[str, list[str]], title: str, choices: Choices
) -> pd.DataFrame:
    """The answers in the columns that were `asked`, with any column that may group the raters."""
    raters = titled(sheet.columns[:20], titles.RATER)
    people = sheet.text(raters[0]) if raters else sheet.row_names()
    others = [c for c in sheet.columns if c not in asked and c not in raters[:1]]
    grouping = {c for c in others if 1 < levels_of(sheet, c) <= min(MOST_GROUPS, sheet.height / 2)}
    grouping |= {others[place] for place in matches([choices.group_by or ""], others)[0]}
    kept = {c: sheet.cells[c] for c in others if c in grouping - {"rater", "asked", title}}
    answers = pd.DataFrame({column: sheet.cells[column] for column in asked} | kept)
    rows = answers.assign(rater=people).melt(["rater", *kept], None, "asked", title)
    sides = zip(*rows.pop("asked").map(asked), strict=True)
    return rows.assign(**{f"object{number}": side for number, side in enumerate(sides, 1)})


def _listed(rows: pd.DataFrame, sheet: Sheet, choices: Choices) -> Sheet:
    listed = as_sheet(rows, sheet.name, first=1)
    listed.notes, listed.decimal, listed.separator = sheet.notes, sheet.decimal, sheet.separator
    listed.folder = sheet.folder
    listed.labels = [column for column in ("object", "pile") if column in rows]
    type_columns(listed, choices)
    return listed
