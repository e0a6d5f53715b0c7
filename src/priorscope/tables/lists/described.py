"""Finding the one object that each row of a list describes, with its feature or its pile."""

from priorscope.errors import Option
from priorscope.tables import titles
from priorscope.tables.choices import USE_RELATIONS, Choices, ask
from priorscope.tables.lists.roles import (
    NOT_A_LIST,
    Roles,
    determines,
    levels_of,
    names_each_row,
    repeats,
)
from priorscope.tables.sheet import Sheet
from priorscope.tables.titles import is_bookkeeping, mentioning, titled


def find_single_object(sheet: Sheet, roles: Roles, choices: Choices) -> bool:
    """Fill in the object, and its feature or pile. False if each row is an object of its own."""
    if choices.kind not in (None, "features", "sorts"):
        return False
    if not choices.roles and (choices.names or names_each_row(sheet, Roles(), [])):
        return False
    free = [column for column in roles.unused(sheet) if column not in sheet.labels]
    piles = titled(free, titles.PILE)
    if roles.rater or choices.kind == "sorts":
        piles += titled(free, titles.GROUP)
    features = titled(free, titles.FEATURE)
    keys = [c for c in free if c not in sheet.numbers and not is_bookkeeping(c)]
    keys = [c for c in [*titled(free, titles.OBJECT), *keys] if c not in (*piles, *features)]
    keys = [column for column in dict.fromkeys(keys) if levels_of(sheet, column) > 1]
    roles.objects = roles.objects or keys[:1]
    if not roles.objects:
        return False
    [name] = roles.objects
    if not roles.feature and not roles.pile and choices.kind != "features":
        sorted_into = [c for c in piles if titled([c], titles.PILE) or _is_pile(sheet, roles, c)]
        spare = [c for c in roles.unused(sheet) if not is_bookkeeping(c)]
        sorted_into += spare if choices.kind == "sorts" and len(spare) == 1 else []
        roles.pile = next(iter(sorted_into), None)
    if roles.pile or roles.feature or choices.kind == "sorts":
        return bool(roles.pile or roles.feature)
    rater = [roles.rater] if roles.rater else []
    crossed = [c for c in [*features, *keys, *rater] if c != name and _cross(sheet, name, c, rater)]
    measures = [c for c in free if c in sheet.numbers and not is_bookkeeping(c) and c != name]
    if _are_of_pairs(measures) and not choices.kind and not choices.roles:
        return False
    # Stimuli may be described by two crossed factors, and measured in many ways.
    many = len(measures) > (1 if choices.kind else 3) and not mentioning(measures, *titles.RATING)
    if many and not features and not choices.roles and (choices.kind or not rater):
        return False
    roles.feature = next(iter(crossed), None)
    if roles.feature == roles.rater:
        roles.rater = None
    return bool(roles.feature)


def _are_of_pairs(measures: list[str]) -> bool:
    return len(measures) == 1 and bool(mentioning(measures, "(dis)?sim(ilarity)?"))


def _is_pile(sheet: Sheet, roles: Roles, column: str) -> bool:
    """A "group" may as well be the rater's, or a category that was given to the object."""
    if not roles.rater:
        return True
    rated = mentioning(roles.unused(sheet), *titles.RATING)
    return not rated and not determines(sheet, [roles.rater], column)


def _cross(sheet: Sheet, first: str, second: str, rater: list[str]) -> bool:
    """Whether each of two columns recurs with several of the other, and a row is such a pair."""
    pairs, rows = levels_of(sheet, first, second), sheet.height
    recur = pairs >= 1.5 * levels_of(sheet, first) and pairs >= 1.1 * levels_of(sheet, second)
    listed = levels_of(sheet, first, second, *rater) >= 0.9 * rows or len(sheet.columns) <= 3
    return recur and (listed or bool(titled([second], f"{titles.FEATURE}|{titles.RATER}")))


def require_unlisted(sheet: Sheet, roles: Roles, choices: Choices) -> None:
    """Refuse what is plainly a list, though its roles can't be told."""
    if choices.kind and not choices.roles:
        return
    first, *others = sheet.columns
    measures = [c for c in sheet.numbers if not is_bookkeeping(c) and c != roles.rater]
    of_pairs = _are_of_pairs(measures) and others
    numbered = False
    if len(others) == 2 and others[0] in sheet.numbers and sheet.height >= 12:
        in_runs = 1 + (sheet.cells[first][1:] != sheet.cells[first][:-1]).sum() == levels_of(
            sheet, first
        )
        once = levels_of(sheet, first, others[0]) == sheet.height
        numbered = in_runs and once and repeats(sheet, others[0]) and repeats(sheet, first)
    several = roles.rater and levels_of(sheet, roles.rater) > 1
    if choices.roles or of_pairs or several or numbered:
        raise ask(
            f"{sheet.name} seems to be a list, but it is unclear what each row is about.",
            {
                Option("roles", "objects=A feature=B"): "for objects and their features",
                Option("roles", "objects=A,B"): "for pairs",
                **NOT_A_LIST,
            },
            USE_RELATIONS,
        )
