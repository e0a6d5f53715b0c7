"""What each row of a list of links or contests counts: who won, how often, and which way."""

import re

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers, Texts
from priorscope.errors import InputError, Option
from priorscope.names import counted, fold, listing
from priorscope.tables import titles
from priorscope.tables.cells import MISSING
from priorscope.tables.choices import Choices, ask
from priorscope.tables.lists.roles import Roles, is_unique
from priorscope.tables.sheet import Sheet, is_among
from priorscope.tables.titles import is_bookkeeping, mentioning, titled

DRAWN = re.compile(r"(draws?|drawn|tied?)( .*)?|undecided|unclear|neither|none|d", re.IGNORECASE)


def find_outcome(sheet: Sheet, roles: Roles) -> None:
    """The columns that say who won, whether anyone did, and whether a link has a direction."""
    if not titles.titled_ends(roles.objects, titles.DIRECTED):
        roles.choice = roles.choice or next(iter(titled(roles.unused(sheet), titles.WINNER)), None)
    contest = roles.choice or titles.titled_ends(roles.objects, titles.CONTESTS)
    for column in roles.unused(sheet):
        said = set() if column in sheet.numbers else set(map(fold, set(sheet.text(column))))
        drawn = set(filter(DRAWN.fullmatch, said))
        outcome = mentioning([column], titles.OUTCOME) and drawn and len(said - drawn) == 1
        if contest and (titled([column], titles.DRAW) or outcome):
            roles.draw = roles.draw or column
        if said and said <= {"directed", "undirected", "mutual"}:
            roles.direction = roles.direction or column


def wins_each_way(roles: Roles, numeric: list[str]) -> list[str]:
    """Two columns such as "win1" and "win2", in the order of the two sides; or none."""
    wins = mentioning(numeric, titles.WINS)
    if len(wins) != 2 or roles.choice:
        return []
    sides = titles.own_words(roles.objects)
    for first, second in (wins, wins[::-1]):
        own = titles.own_words([first, second])
        lost = titled([first], "wins?|won") and titled([second], "loss(es)?|lost")
        if lost or (own[0] & sides[0] and own[1] & sides[1]):
            return [first, second]
    return []


def count_columns(sheet: Sheet, roles: Roles, numeric: list[str]) -> list[str]:
    """Where pairs come up again, the rows are events, and another number may be no count."""
    contest = roles.choice or titles.titled_ends(roles.objects, titles.CONTESTS)
    outcomes = [c for c in mentioning(roles.unused(sheet), titles.OUTCOME) if not is_bookkeeping(c)]
    counts, unique = titles.counting(numeric), is_unique(sheet, roles)
    if outcomes and not contest and (outcomes != numeric or len(outcomes) > 1 or not unique):
        raise ask(
            f"{sheet.name} seems to list contests, with their outcome in {listing(outcomes)}.",
            {
                Option("roles", "choice=COLUMN"): "for a column that names the winner",
                Option("roles", "value=A,B"): "for two that count each side's wins",
                Option("weight"): "for one that counts links from the first name to the second",
            },
        )
    # A column of 0 and 1 with no telling title may mark the links, or only some kind of them.
    flags = [c for c in numeric if c in sheet.numbers and set(sheet.numbers[c]) == {0, 1}]
    if counts:
        likely, sure = counts, True
    elif contest:
        # Where no pair stands both ways, each may have met once, and the number be the margin.
        pairs = set(zip(*(sheet.cells[side] for side in roles.objects), strict=True))
        likely = numeric if unique and len(numeric) == 1 and not flags else []
        sure = any((second, first) in pairs for first, second in pairs)
    else:
        likely, sure = numeric, unique and not (flags and sheet.headed)
    if len(likely) > 1 or (likely and not sure):
        raise _which_count(sheet, likely)
    return likely


def _which_count(sheet: Sheet, columns: list[str]) -> InputError:
    answers = {
        Option("weight", columns[0]): "or the like",
        Option("weight", "none"): "to count rows",
    }
    if len(columns) == 2:
        both = Option("roles", f"value={','.join(columns)}")
        answers = {both: "if they count from the first name to the second and back", **answers}
    return ask(f"{sheet.name} lists links, and {listing(columns)} could be their count.", answers)


def chosen_sides(sheet: Sheet, roles: Roles, choices: Choices) -> Integers:
    """Which object each row chose, by its name, its column's title or its position; or −1."""
    column, count = str(roles.choice), len(roles.objects)
    said = _folded(sheet, column)
    sides = zip(roles.objects, titles.own_words(roles.objects), strict=True)
    by_name = np.array([said == _folded(sheet, side) for side in roles.objects])
    by_title = np.array([is_among(said, {fold(side), *words}) for side, words in sides])
    readings = [by_name, by_title, np.where(by_name.any(axis=0), by_name, by_title)]
    # Between two sides, 0 and 1 may be no and yes.
    for positions in ("012", "123") if count == 3 else ("12",):
        if set(said) == set(positions):
            readings.insert(0, np.array([said == position for position in positions]))
    best = max(readings, key=lambda own: own.any(axis=0).sum())
    chosen = np.where(best.any(axis=0), best.argmax(axis=0), -1)
    drawn = is_among(said, MISSING.union(map(fold, choices.missing))) | _says(sheet, column, DRAWN)
    stray = (chosen < 0) & ~(drawn & (count == 2))
    if stray.any():
        row = stray.argmax()
        word = sheet.text(column)[row]
        raise ask(
            f"{word!r} in {sheet.place(row, column)} is neither side. Give an object's name, or "
            f"the title of its column: {listing(roles.objects)}.",
            {Option("missing", word): "if it means that none was chosen"},
        )
    return chosen


def _folded(sheet: Sheet, column: str) -> Texts:
    codes, names = pd.factorize(sheet.text(column))
    return np.array([*map(fold, names)], object)[codes]


def _says(sheet: Sheet, column: str, words: re.Pattern[str]) -> Flags:
    cells = sheet.text(column)
    return is_among(cells, set(filter(words.fullmatch, set(cells))))


def link_counts(sheet: Sheet, roles: Roles, choices: Choices) -> tuple[Floats, Floats]:
    """What each row counts from its first object to its second, and back; −1 where it is silent."""
    for column in roles.value:
        odd = is_no_count(sheet.numbers[column])
        if odd.any():
            row = odd.argmax()
            raise not_a_count(sheet.numbers[column][row], sheet.place(row, column), listed=True)
    silent = np.full(sheet.height, -1.0)
    counts = [sheet.numbers[column] for column in roles.value] or [-silent]
    forth, back = counts[0], counts[1] if counts[1:] else silent
    drawn = np.zeros(len(forth), bool)
    if roles.choice:
        winners = chosen_sides(sheet, roles, choices)
        forth, back = np.where(winners == 1, (back, forth), (forth, back))
        drawn = winners < 0
    if roles.draw and not counts[1:]:
        drawn |= _flags(sheet, roles.draw, DRAWN)
    if drawn.any():
        sheet.notes.append(
            f"Left out {counted(int(drawn.sum()), 'contest')} that neither side won."
        )
    if roles.direction:
        back = np.where(_flags(sheet, roles.direction, re.compile("(?i)directed")), back, forth)
    return np.where(drawn, silent, forth), np.where(drawn, silent, back)


def _flags(sheet: Sheet, column: str, yes: re.Pattern[str]) -> Flags:
    """The rows that say yes, 1 or the word `yes`."""
    if column not in sheet.numbers:
        return _says(sheet, column, yes)
    numbers = np.nan_to_num(sheet.numbers[column])
    if column in sheet.unread or not set(numbers) <= {0, 1}:
        raise ask(
            f"Column {column!r} of {sheet.name} is not yes or no.",
            {Option("drop", column): "to ignore it"},
        )
    return numbers == 1


def is_no_count(values: Floats) -> Flags:
    """Which values are negative, fractional or infinite."""
    return (values < 0) | (np.ceil(values) > values) | np.isinf(values)


def not_a_count(value: float, place: str, listed: bool = False) -> InputError:
    fault = (
        f"{place[0].upper()}{place[1:]} is {value:g}, but links and counts can't be negative or "
        "fractional."
    )
    if value < 0:
        return ask(fault, {Option("missing", f"{value:g}"): "if it marks a missing cell"})
    if listed:
        return ask(fault, {Option("weight", "none"): "to count each row once"})
    return InputError(f"{fault} For similarities or distances, use `forms`.")
