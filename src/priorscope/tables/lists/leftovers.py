"""The rows of a list that are not data, and the columns that are left without a role."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from priorscope.arrays import Flags
from priorscope.errors import Option
from priorscope.names import counted, listing
from priorscope.tables import titles
from priorscope.tables.cells import MISSING, MISSING_ANYWHERE, keyword
from priorscope.tables.choices import DIRECTED, Choices, ask
from priorscope.tables.columns import drop_rows, not_numbers
from priorscope.tables.lists.assigning import find_value
from priorscope.tables.lists.checks import attention_checks
from priorscope.tables.lists.outcomes import DRAWN
from priorscope.tables.lists.roles import LINKS, Roles, determines, levels_of, repeats
from priorscope.tables.naming import to_drop
from priorscope.tables.sheet import Sheet, is_among

_MOST_CATEGORIES = 12
_NOT_COUNTED = re.compile(r"practi[cs]e|training|warm.?up|catch|attention|filler|exclu", re.I)


def keep_rows_of_data(sheet: Sheet, roles: Roles, choices: Choices, drop: list[str]) -> list[str]:
    """Leave out the rows that the user drops, and those with no question or no answer."""
    dropped, drop = _dropped_rows(sheet, roles, drop)
    blanks = MISSING_ANYWHERE if len(roles.objects) > 1 else [""]
    names = [sheet.text(column) for column in roles.objects]
    idle = np.all([is_among(own, blanks) for own in names], axis=0)
    if choices.missing:
        idle |= np.any([is_among(own, choices.missing) for own in names], axis=0)
    drop_rows(sheet, dropped | idle, choices)
    if choices.kind not in DIRECTED:
        drop_rows(sheet, attention_checks(sheet, roles.objects, choices), choices)

    roles.value = find_value(sheet, roles, choices)
    for column in roles.value:
        if column not in sheet.numbers:
            words = sheet.unread.get(column, np.ones(sheet.height, bool))
            raise not_numbers(sheet, {column: words}, choices)
    asked = roles.pile or (roles.choice if len(roles.objects) == 3 else None)
    unanswered = np.zeros(sheet.height, bool)
    if asked:
        missing = MISSING.union(map(keyword, choices.missing))
        unanswered = is_among(map(str.casefold, sheet.text(asked)), missing)
    elif roles.value and not roles.feature and choices.kind not in LINKS:
        value = roles.value[0]
        unanswered = np.isnan(sheet.numbers[value]) & ~sheet.unread.get(value, unanswered)
    drop_rows(sheet, unanswered, choices)
    skipped = int(idle.sum() + unanswered.sum())
    if skipped:
        sheet.notes.append(f"Skipped {counted(skipped, 'row')} with no object or no answer.")
    return drop


def _dropped_rows(sheet: Sheet, roles: Roles, drop: list[str]) -> tuple[Flags, list[str]]:
    """The rows with a cell that `drop` names, as "practice" or "block=0", and the other names."""
    dropped = np.zeros(sheet.height, bool)
    for column in filter(None, [*roles.unused(sheet), roles.rater, roles.group] if drop else ()):
        cells = sheet.text(column)
        levels = list(dict.fromkeys(cells))
        # A bare number may as well be an object's name.
        bare = levels if column not in sheet.numbers or column == roles.rater else []
        for names in ([f"{column}={level}" for level in levels], bare):
            places, drop = to_drop(drop, names, sheet.notes)
            dropped |= is_among(cells, {levels[place] for place in places})
    return dropped, drop


def require_no_meaning_left(sheet: Sheet, roles: Roles, choices: Choices) -> None:
    """Refuse a column with no role if it sorts the rows into kinds that may not belong together."""
    doubtful = [c for c in roles.unused(sheet) if _could_matter(sheet, roles, c, choices)]
    if doubtful:
        levels = [level for level, _ in Counter(sheet.text(doubtful[0])).most_common()]
        raise ask(
            f"{sheet.name} is a list, and {listing(doubtful, 20)} could change what a row means: "
            f"{doubtful[0]!r} holds {listing(levels, most=4)}.",
            {
                Option("drop", tuple(doubtful)): "to count all rows alike",
                Option("drop", f"{doubtful[0]}={levels[-1]}"): "to leave out such rows",
                Option("group_by", doubtful[0]): "for `forms` to compare them",
                Option("roles", "ROLE=COLUMN"): "if one is the rater, choice, draw or direction",
            },
        )


def _could_matter(sheet: Sheet, roles: Roles, column: str, choices: Choices) -> bool:
    levels = set(map(keyword, pd.unique(sheet.cells[column])[: _MOST_CATEGORIES + 1]))
    # Between two sides with no telling titles, a column such as "3:1" may say who won.
    is_open = choices.kind in LINKS and not (roles.choice or titles.titled_ends(roles.objects))
    if len(levels) < 2 or (len(levels) > _MOST_CATEGORIES and not is_open):
        return False
    if any(_NOT_COUNTED.match(level) for level in levels):
        return True
    if titles.is_bookkeeping(column) or column in sheet.untitled or column in sheet.labels:
        return False
    # A column may describe the rater, an object or the feature.
    keys = [key for key in (roles.rater, roles.group, roles.feature, *roles.objects) if key]
    if any(repeats(sheet, key) and determines(sheet, [key], column) for key in keys):
        return False
    is_text = column not in sheet.numbers
    is_flag = not is_text and set(np.nan_to_num(sheet.numbers[column])) <= {-1, 0, 1}
    if choices.kind == "confusion":
        # "correct" follows from the stimulus and the response.
        return (is_text or is_flag) and not determines(sheet, roles.objects, column)
    if choices.kind not in LINKS:
        # A condition tells apart the ratings that one rater gave to one pair.
        is_condition = levels_of(sheet, *keys) < levels_of(sheet, *keys, column) == sheet.height
        # Where raters get different questions, only its title shows one.
        is_condition |= bool(titles.titled([column], titles.CONDITION)) and not (
            levels_of(sheet, *roles.objects) <= sheet.height / 2
            and determines(sheet, roles.objects, column)
        )
        is_measure = is_text and titles.mentioning([column], "scale|measure|task")
        return bool(is_flag or is_condition or is_measure)
    if titles.titled([column], titles.DRAW) and len(roles.value) == 2:
        return False
    if roles.choice or titles.titled_ends(roles.objects, titles.CONTESTS):
        # Whatever kind of contest it was, somebody won. Other words may mark a draw.
        unexplained = is_text and not titles.mentioning([column], titles.SETTING)
        outcome = titles.titled([column], "result|outcome")
        return is_flag or unexplained or bool(outcome) or any(map(DRAWN.fullmatch, levels))
    return is_flag or is_text
