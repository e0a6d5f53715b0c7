"""What a typed sheet holds: a list, objects by objects, or objects by features."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from priorscope.errors import InputError, Option
from priorscope.names import listing, matches, split_lists
from priorscope.tables import titles
from priorscope.tables.choices import DIRECTED, USE_RELATIONS, Choices, ask
from priorscope.tables.codes import require_no_codes
from priorscope.tables.columns import not_numbers, require_numbers
from priorscope.tables.lists.assigning import find_roles
from priorscope.tables.lists.building import of_list
from priorscope.tables.lists.unpivoting import long_ratings, long_sorts, long_triplets
from priorscope.tables.naming import drop_named_columns, drop_named_rows, name_objects
from priorscope.tables.not_features import require_no_piles, require_one_table
from priorscope.tables.raters import Matrix
from priorscope.tables.sheet import Sheet, numbered_apart
from priorscope.tables.squares import as_square, name_keys
from priorscope.tables.totals import drop_total_columns


def matrices_of(sheet: Sheet, choices: Choices) -> list[Matrix]:
    """The sheet's one matrix, or one for each rater that it names."""
    if choices.drop and abs(sheet.height - len(sheet.columns)) <= 2:
        # Dropping a row or a column first could hide that the table is a square or a triangle.
        with suppress(InputError):
            whole = _of_wide(sheet.copy(), replace(choices, drop=()), [])
            drop = split_lists(choices.drop, whole.rows)
            if whole.paired and all(matches(drop, whole.rows)):
                return [replace(whole, drop=drop)]
    drop = drop_named_columns(sheet, choices)
    sheet, choices = long_ratings(*long_triplets(sheet, choices))
    roles = find_roles(sheet, choices)
    if roles is None and choices.kind == "sorts":
        sheet, roles = long_sorts(sheet, choices)
    if roles is not None:
        matrices = of_list(sheet, roles, choices, drop)
        untitled = roles.feature and not titles.titled([roles.feature], titles.FEATURE)
        if untitled and not choices.kind and not choices.roles:
            # Nothing says which of a list's two columns of names has the cards.
            first = matrices[0]
            require_no_piles(first.values, first.columns, sheet)
            require_no_piles(first.values.T, first.rows, sheet)
        return matrices
    if choices.kind == "triplets":
        raise ask(
            f"{sheet.name} has no three columns of objects.",
            {Option("roles", "objects=A,B,C choice=D"): "to name them, and the odd one out"},
        )
    return [_of_wide(sheet, choices, drop)]


def _of_wide(sheet: Sheet, choices: Choices, drop: list[str]) -> Matrix:
    """A table with a row for each object."""
    name_objects(sheet, choices)
    # A name on both sides leaves both.
    both_sides = sheet.names is not None and sheet.headed
    absent = drop_named_rows(sheet, choices.drop if both_sides else drop, choices)
    drop = [name for name in drop if name in absent or name not in choices.drop]
    drop_total_columns(sheet, choices)
    _forgive_diagonal_marks(sheet)
    text = _set_text_aside(sheet, choices)
    require_numbers(sheet, choices)
    names = numbered_apart(sheet.row_names(), sheet.notes)
    values, columns = sheet.values, list(sheet.numbers)
    described = {column: dict(zip(names, own, strict=True)) for column, own in text.items()}
    matrix = Matrix(
        values=values, rows=names, columns=columns, sheet=sheet, drop=drop, text=described
    )
    square = as_square(values, names, sheet, choices)
    if square:
        values, names = square
        if (choices.kind or sheet.kind) not in DIRECTED:
            require_no_codes(values.reshape(-1, 1), [sheet.name], choices, alike=False)
        return replace(matrix, values=values, rows=names, columns=names, paired=True)
    require_no_codes(values, columns, choices, alike=True)
    if not choices.kind and not sheet.is_array:
        require_one_table(sheet, text)
        require_no_piles(values, columns, sheet)
    return matrix


def _forgive_diagonal_marks(sheet: Sheet) -> None:
    """A mark such as X or * may stand wherever a row meets the column of its own name."""
    if sheet.names is None or len(sheet.unread) < 3:
        return
    rows = np.array(name_keys(sheet.names.tolist()))
    marks = zip(name_keys([*sheet.unread]), sheet.unread.values(), strict=True)
    if all(rows[unread].tolist() == [key] for key, unread in marks):
        sheet.unread = {}


def _set_text_aside(sheet: Sheet, choices: Choices) -> dict[str, list[str]]:
    """Columns of words and dates describe the objects. One that is mostly numbers is a feature."""
    sheet.drop_numbers([name for name, own in sheet.types.items() if own.kind == "date"])
    texts = sheet.text_columns
    for name in (name for name in texts if name not in sheet.labels):
        if name in sheet.unread and len(set(sheet.cells[name][sheet.unread[name]])) < 5:
            raise not_numbers(sheet, {name: sheet.unread[name]}, choices)
        if set(sheet.text(name)) - {""} == {"NO", "SI"}:
            raise ask(
                f"NO and SI in column {name!r} of {sheet.name} could be answers or countries.",
                {Option("keep", name): "for no and yes", Option("drop", name): "for countries"},
            )
    if not sheet.columns:
        raise InputError(f"{sheet.name} has no column of numbers beside its names.")
    if texts == sheet.columns and choices.kind in DIRECTED:
        raise ask(
            f"{sheet.name} has no numbers, and no two columns that draw on the same names.",
            {Option("roles", "objects=A,B"): "to name the two ends of a link"},
        )
    if texts == sheet.columns:
        raise ask(
            f"There is no column of numbers: {sheet.place(0, texts[0])} holds "
            f"{listing(sheet.cells[texts[0]][:1])}. Features must be numbers, or yes and no.",
            {Option("kind", "sorts"): "if the cells name piles of cards"},
            USE_RELATIONS,
        )
    if texts:
        sheet.notes.append(f"Not read as data, being text or labels: {listing(texts)}.")
    return {name: sheet.text(name).tolist() for name in texts}
