"""Finding the two or three objects that each row of a list compares."""

import re
from collections import Counter
from itertools import combinations, pairwise

import numpy as np

from priorscope.errors import Option
from priorscope.names import fold, listing
from priorscope.tables import titles
from priorscope.tables.cells import MISSING_ANYWHERE
from priorscope.tables.choices import Choices, ask
from priorscope.tables.lists.roles import LINKS, NOT_A_LIST, Roles, names_each_row
from priorscope.tables.sheet import Sheet
from priorscope.tables.titles import is_bookkeeping, mentioning, titled

# What stands between the names in one cell: JSON, Python, HTML, and people's own marks.
_MARKS = [r'", ?"|[\[\]"]', r"', ?'|[\[\]()']", r"<[^>]*>", r" (?:vs\.?|and|-) |[|;+&]"]
_JOINTS = [re.compile(mark) for mark in [*_MARKS, r"[\[\](),]", "-", "/", "_", "[ ?]"]]
_MOST_UNTITLED = 6  # Columns, among which two of numbers are looked for as objects.


def find_compared(sheet: Sheet, roles: Roles, choices: Choices) -> list[str]:
    """Two or three columns that name the objects which a row compares; or none."""
    if choices.kind == "features":
        return []
    free = roles.unused(sheet)
    announced = titles.announced_objects(free)
    sharing = _sharing_names(sheet, free, loosely=bool(choices.kind or announced))
    # A questionnaire has numbers under item1 to item3 too.
    chooses = choices.kind == "triplets" or mentioning(free, *titles.CHOICE)
    if len(announced) == 3 and announced[0] in sheet.numbers and not chooses:
        return []
    found = titles.titled_ends(sharing) or _without_choice(sheet, roles, sharing)
    found = found or announced or _unannounced(sheet, roles, choices)
    rated = found and found[0] not in sheet.numbers and mentioning(free, titles.RATING[0])
    if not found or (not choices.kind and not rated and names_each_row(sheet, roles, found)):
        return _unpacked(sheet, roles, choices)
    if len(found) > (3 if choices.kind in (None, "triplets") else 2):
        raise ask(
            f"The columns {listing(found)} of {sheet.name} all name the objects.",
            {Option("roles", f"objects={found[0]},{found[1]}"): "or the like to choose"},
        )
    return found


def _without_choice(sheet: Sheet, roles: Roles, columns: list[str]) -> list[str]:
    """A column that says which object was chosen draws on the same names as the objects do."""
    answers = titled(columns, titles.WINNER) or mentioning(columns, *titles.CHOICE)
    if len(columns) > 2 and answers:
        return [column for column in columns if column != answers[0]]
    *objects, last = columns or [""]
    chosen = [sheet.cells[side] == sheet.cells[last] for side in objects]
    if len(objects) > 1 and np.any(chosen, axis=0).all():
        roles.choice = roles.choice or last
        return objects
    return columns


def _sharing_names(sheet: Sheet, free: list[str], loosely: bool) -> list[str]:
    """The columns of text that draw on the largest stock of names."""
    texts = [column for column in free if column not in sheet.numbers]
    if len(texts) < 2:
        return []
    names = {c: set(map(fold, set(sheet.text(c)) - MISSING_ANYWHERE)) for c in texts}

    def share(first: str, second: str) -> bool:
        both, either = names[first] & names[second], names[first] | names[second]
        recur = max(len(names[first]), len(names[second])) < sheet.height
        plainly = recur and len(either) > 2 and len(both) >= (len(either) - 2) / 2
        return bool(both) and (loosely or plainly)

    pairs = [pair for pair in combinations(names, 2) if share(*pair)]
    if not pairs:
        return []
    best = max(pairs, key=lambda pair: len(names[pair[0]] | names[pair[1]]))
    stock = names[best[0]] | names[best[1]]
    return [c for c in names if c in best or len(names[c] & stock) > 0.5 * len(names[c])]


def _unannounced(sheet: Sheet, roles: Roles, choices: Choices) -> list[str]:
    """Columns with no telling titles, if the kind or the numbers show them to be objects."""
    free = [c for c in roles.unused(sheet) if not is_bookkeeping(c) and c not in sheet.untitled]
    free = [c for c in free if not titled([c], titles.RATER)]
    counted = choices.kind in (*LINKS, "confusion")
    if 2 < len(free) <= _MOST_UNTITLED:
        apart = [pair for pair in pairwise(free) if _never_tie(sheet, [*pair])]
        if len(apart) == 1:
            return [*apart[0]]
    if len(free) not in ((2, 3) if counted or roles.choice else (3,)):
        return []
    if not any(column in sheet.numbers for column in free[:2]):
        return free[:2] if choices.kind in LINKS else []
    if sheet.height < (4 if counted else 6) or not _are_whole(sheet, free[:2]):
        return []
    ends = np.sort([sheet.numbers[column] for column in free[:2]], axis=0).T
    if choices.kind in (None, "triplets") and _never_tie(sheet, free):
        return free
    # Unless the user says so, the rows must be one triangle, which features are not by chance.
    count, pairs = len(np.unique(ends)), len(np.unique(ends[ends[:, 0] != ends[:, 1]], axis=0))
    rated = bool(mentioning(free, titles.RATING[0]))
    triangle = pairs == count * (count - 1) // 2 > 3 and (rated or len(ends) <= pairs + count)
    are_pairs = triangle or (choices.kind and count > 2)
    return free[:2] if are_pairs else []


def _are_whole(sheet: Sheet, columns: list[str]) -> bool:
    numbers = (sheet.numbers.get(column, np.nan) for column in columns)
    return all((np.isfinite(own) & (np.floor(own) == own)).all() for own in numbers)


def _never_tie(sheet: Sheet, columns: list[str]) -> bool:
    """Whether columns draw on the same numbers and yet never agree, as features would by chance."""
    cells = [sheet.numbers[column] for column in columns] if _are_whole(sheet, columns) else []
    if len(np.unique(cells)) < 6:
        return False
    for first, second in combinations(cells, 2):
        uses = Counter(second.tolist())
        expected = sum(uses[number] for number in first.tolist()) / sheet.height
        shared = len(uses.keys() & set(first)) > 0.6 * len({*first, *second})
        if (first == second).any() or expected < 6 or not shared:
            return False
    return True


def _unpacked(sheet: Sheet, roles: Roles, choices: Choices) -> list[str]:
    """Split a column whose cells each name two or three objects, as in ["cat", "dog"]."""
    free = roles.unused(sheet)
    measures = [column for column in free if column in sheet.numbers and not is_bookkeeping(column)]
    valued = choices.kind or len(measures) < 2 or mentioning(measures, *titles.RATING)
    for column in (c for c in free if c not in sheet.numbers and not is_bookkeeping(c)):
        cells = sheet.text(column)
        parts = names_in_cells(list(dict.fromkeys(cells)))
        if parts and (valued or are_plainly_pairs(parts)):
            blank = [""] * max(map(len, parts.values()))
            sides = np.array([parts.get(cell, blank) for cell in cells], object).T
            names = {f"{column} {number}": side for number, side in enumerate(sides, 1)}
            sheet.drop_columns([column])
            sheet.cells |= names
            return list(names)
    return []


def names_in_cells(cells: list[str]) -> dict[str, list[str]]:
    """The two or three names in each cell, if the cells combine a few names in many ways."""
    last = cells[-50:]
    joints = (joint for joint in _JOINTS if joint.search("\n".join(last)))
    joints = (joint for joint in joints if len([*filter(joint.search, last)]) > 5)
    return next(filter(None, (_split(cells, joint) for joint in joints)), {})


def are_plainly_pairs(parts: dict[str, list[str]], repeats: bool = False) -> bool:
    """Labels such as "pixel_3_4" are no pairs. Nor is "a_a", unless `repeats` are allowed."""
    worded = not any(name.isdecimal() for names in parts.values() for name in names)
    sizes = {len(names if repeats else set(names)) for names in parts.values()}
    return worded and sizes == {2}


def _split(cells: list[str], joint: re.Pattern[str]) -> dict[str, list[str]]:
    parts = {cell: [*filter(None, map(str.strip, joint.split(cell)))] for cell in cells}
    [(usual, _)] = Counter(map(len, parts.values())).most_common(1)
    full = {cell: own for cell, own in parts.items() if len(own) == usual}
    stocks = [Counter(side) for side in zip(*full.values(), strict=True)]
    # What is the same in nearly every cell is wording, as in "How alike are".
    places = [at for at, stock in enumerate(stocks) if max(stock.values()) < 0.8 * len(full)]
    if len(places) not in (2, 3):
        return {}
    names = set().union(*(stocks[place] for place in places))
    shared = stocks[places[0]].keys() & stocks[places[1]].keys()
    broken = any(names.intersection(own) for cell, own in parts.items() if cell not in full)
    if broken or len(full) < 1.5 * len(names) or len(shared) < (len(names) - 2) / 2:
        return {}
    return {cell: [own[place] for place in places] for cell, own in full.items()}


def find_choice(sheet: Sheet, roles: Roles) -> None:
    """The column that says which of three objects was chosen."""
    answers = mentioning([c for c in roles.unused(sheet) if not is_bookkeeping(c)], *titles.CHOICE)
    answers = answers or mentioning(roles.objects, titles.CHOICE[0])
    roles.choice = roles.choice or (answers[0] if len(answers) == 1 else None)
    if not roles.choice:
        raise ask(
            f"Each row of {sheet.name} names three objects, in {listing(roles.objects)}.",
            {Option("roles", "choice=COLUMN"): "to say which was the odd one out", **NOT_A_LIST},
        )
