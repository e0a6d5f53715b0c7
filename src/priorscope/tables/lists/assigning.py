"""Giving each column of a list its role, from the user's word, the titles and the names."""

from priorscope.errors import InputError, Option
from priorscope.names import fold, listing, split_lists
from priorscope.tables import titles
from priorscope.tables.cells import is_filled
from priorscope.tables.choices import Choices, ask
from priorscope.tables.lists.compared import find_choice, find_compared
from priorscope.tables.lists.described import find_single_object, require_unlisted
from priorscope.tables.lists.outcomes import count_columns, find_outcome, wins_each_way
from priorscope.tables.lists.roles import (
    LINKS,
    NOT_A_LIST,
    Roles,
    determines,
    is_unique,
    levels_of,
    repeats,
)
from priorscope.tables.naming import columns_named, mirrors_header
from priorscope.tables.panel import FOLDER
from priorscope.tables.sheet import Sheet
from priorscope.tables.titles import is_bookkeeping, mentioning, titled

_MOST_COLUMNS = 200


def find_roles(sheet: Sheet, choices: Choices) -> Roles | None:
    """The columns that say what each row is about, or None if the sheet is no list."""
    if not choices.roles and not _could_be_list(sheet, choices):
        return None
    roles = _given(sheet, choices)
    if not (roles.objects or roles.feature or roles.pile or choices.kind == "sorts"):
        roles.objects = find_compared(sheet, roles, choices)
    if not roles.rater and choices.kind not in LINKS:
        raters = [c for c in titled(roles.unused(sheet), titles.RATER) if repeats(sheet, c)]
        roles.rater = max(raters, key=lambda column: levels_of(sheet, column) > 1, default=None)
    if len(roles.objects) == 2 and roles.choice and choices.kind not in LINKS:
        # The odd one may have a column of its own, beside the two that were left together.
        chosen = sheet.text(roles.choice)
        if not any((chosen == sheet.text(side)).any() for side in roles.objects):
            roles.objects.append(roles.choice)

    if len(roles.objects) == 3:
        find_choice(sheet, roles)
    elif len(roles.objects) == 2:
        find_outcome(sheet, roles)
    elif not find_single_object(sheet, roles, choices):
        require_unlisted(sheet, roles, choices)
        return None
    return roles


def find_value(sheet: Sheet, roles: Roles, choices: Choices) -> list[str]:
    """The column of ratings or counts, if there is one, among the rows that are data."""
    if "value" in choices.roles or roles.pile or len(roles.objects) == 3:
        return roles.value
    numeric = [c for c in roles.unused(sheet) if c in sheet.numbers or c in sheet.unread]
    numeric = [c for c in numeric if c not in sheet.labels and any(map(is_filled, sheet.cells[c]))]
    likely = [c for c in numeric if not is_bookkeeping(c) and c not in sheet.untitled]
    if choices.kind in LINKS:
        return wins_each_way(roles, likely) or count_columns(sheet, roles, likely)
    if choices.kind == "confusion":
        likely = titles.counting(likely) or (likely if is_unique(sheet, roles) else [])
    else:
        spare = numeric if len(roles.unused(sheet)) == 1 else []
        # A number that is the same for all of a rater's rows, such as a frame rate, is no answer.
        varied = [c for c in likely if not (roles.rater and determines(sheet, [roles.rater], c))]
        likely = mentioning(likely, *titles.RATING) or varied or spare
    if len(likely) > 1:
        raise ask(
            f"{sheet.name} is a list, and any of {listing(likely)} could hold its values.",
            {Option("roles", f"value={likely[0]}"): "or the like to choose", **NOT_A_LIST},
            "If each is a rater of pairs, name them all." * (len(roles.objects) == 2),
        )
    return likely


def _could_be_list(sheet: Sheet, choices: Choices) -> bool:
    if not 0 < len(sheet.columns) <= _MOST_COLUMNS or sheet.kind or sheet.is_network:
        return False
    if sheet.is_array and (choices.kind in (None, "features") or len(sheet.columns) > 3):
        return False
    first = sheet.columns[0]
    if sheet.text_columns == [first] and len(sheet.columns) > 12 and not choices.kind:
        # A name for each row, and then only numbers, is the plainest table of all.
        return levels_of(sheet, first) < sheet.height
    if sheet.names is not None and sheet.height <= len(sheet.columns) + 1:
        return set(sheet.columns).isdisjoint(sheet.names)
    return not any(mirrors_header(sheet, column) for column in {first, *sheet.text_columns})


def _given(sheet: Sheet, choices: Choices) -> Roles:
    roles = Roles()
    if choices.group_by and not (sheet.folder and fold(choices.group_by) == FOLDER):
        [roles.group] = columns_named([choices.group_by], sheet.columns)
    for role, typed in choices.roles.items():
        names = [name for name in split_lists(typed, sheet.columns) if fold(name) != "none"]
        columns = columns_named(names, sheet.columns)
        most = {"objects": 3, "value": 2 if choices.kind in LINKS else 1}.get(role, 1)
        if len(columns) > most:
            raise InputError("In ", Option("roles"), f", {role} has too many columns.")
        setattr(roles, role, columns if role in ("objects", "value") else next(iter(columns), None))
    return roles
