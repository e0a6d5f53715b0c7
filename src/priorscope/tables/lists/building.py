"""From a list with roles to each rater's matrix."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from priorscope.arrays import Floats, Integers, Texts
from priorscope.errors import InputError, Option
from priorscope.names import counted, listing
from priorscope.tables import titles
from priorscope.tables.cells import MISSING_ANYWHERE, usual_spellings
from priorscope.tables.choices import DIRECTED, USE_RELATIONS, Choices, ask, ask_absent
from priorscope.tables.codes import require_no_codes
from priorscope.tables.columns import require_numbers
from priorscope.tables.kinds import shown_kind
from priorscope.tables.lists.leftovers import keep_rows_of_data, require_no_meaning_left
from priorscope.tables.lists.outcomes import chosen_sides, link_counts
from priorscope.tables.lists.roles import LINKS, Roles, determines, levels_of
from priorscope.tables.lists.tallies import (
    Answers,
    Shape,
    by_rater,
    of_links,
    of_norms,
    of_ratings,
    of_sorts,
    of_triplets,
    of_values,
)
from priorscope.tables.panel import panel_of, respell_levels
from priorscope.tables.raters import FEWEST_RATINGS, Matrix, to_one_scale
from priorscope.tables.sheet import MAX_CELLS, Sheet, is_among, require_cells
from priorscope.tables.squares import require_pairable
from priorscope.tables.triplets import SIDES

_UNLISTED = {"zero": 0.0, "missing": np.nan}


def of_list(sheet: Sheet, roles: Roles, choices: Choices, drop: list[str]) -> list[Matrix]:
    """A matrix for each rater. `drop` may name a rater, or any other cell of the rows to go."""
    drop = keep_rows_of_data(sheet, roles, choices, drop)
    respell_levels(sheet, [*filter(None, [roles.group]), *roles.unused(sheet)])
    require_no_meaning_left(sheet, roles, choices)
    roles.rater = roles.rater or _untitled_rater(sheet, roles, choices)
    answers, objects = _answers(sheet, roles, choices)
    people = answers["rater"]
    if roles.group and not determines(sheet, [*filter(None, [roles.rater])], roles.group):
        levels = _names(sheet, roles.group, choices)
        answers["rater"] = people + " (" + levels + ")" if roles.rater else levels
    describing = [*filter(None, [roles.group]), *roles.unused(sheet)]
    panel = panel_of(sheet, people, answers["rater"], describing)
    if roles.feature:
        answers["feature"], columns = numbered(_names(sheet, roles.feature, choices))
        require_cells(len(objects) * len(columns), sheet.name)
    else:
        columns = objects
        require_pairable(len(objects), sheet.name)
    what, gather = _kind_of_list(sheet, roles, choices, answers)
    sheet.notes.append(f"Read {counted(sheet.height, 'row')} as {what}: {_described(roles)}.")
    if roles.unused(sheet):
        sheet.notes.append(f"Left out of the list: {listing(roles.unused(sheet))}.")
    sheet.drop_columns([column for column in sheet.columns if column not in roles.value])
    require_numbers(sheet, choices)
    require_no_codes(sheet.values, roles.value, choices, alike=False)

    shape, raters = (len(objects), len(columns)), by_rater(answers)
    # Triplets are analysed as trials, so they need no matrix for each rater.
    pooled = "odd" in answers or len(raters) * shape[0] * shape[1] > MAX_CELLS / 2
    if pooled:
        raters = {"": _on_one_scale(answers, raters, sheet, choices)}
    return [
        Matrix(
            values=gather(own, shape),
            rows=objects,
            columns=columns,
            sheet=sheet,
            paired=not roles.feature,
            rater=rater if len(raters) > 1 else "",
            drop=drop,
            roles=roles.to_dict(),
            answers=_with_names(own, objects, columns),
            panel=panel if pooled else {rater: panel[rater]},
        )
        for rater, own in raters.items()
    ]


def _untitled_rater(sheet: Sheet, roles: Roles, choices: Choices) -> str | None:
    """The column with the fewest levels that tells apart the ratings of one question."""
    keys, rows = [*roles.objects, *filter(None, [roles.feature, roles.group])], sheet.height
    if not roles.value or choices.kind in DIRECTED or levels_of(sheet, *keys) > 0.6 * rows:
        return None
    columns = sorted(roles.unused(sheet), key=lambda column: levels_of(sheet, column))
    columns = [column for column in columns if levels_of(sheet, column) <= rows / FEWEST_RATINGS]
    return next((c for c in columns if levels_of(sheet, *keys, c) >= 0.9 * rows), None)


def _on_one_scale(
    answers: Answers, raters: dict[str, Answers], sheet: Sheet, choices: Choices
) -> Answers:
    if "value" not in answers or choices.kind in DIRECTED:
        return answers
    names, values = list(raters), answers["value"].copy()
    ratings = [own["value"] for own in raters.values()]
    for at, (slope, shift) in to_one_scale(ratings, names, choices, sheet.notes).items():
        values[answers["rater"] == names[at]] = ratings[at] * slope + shift
    return answers | {"value": values}


def numbered(names: Texts) -> tuple[Integers, list[str]]:
    """A number for each name, however it is spelled, and the name for each number."""
    codes, spellings = pd.factorize(names)
    usual = usual_spellings(spellings.tolist(), np.bincount(codes).tolist())
    merged, kept = pd.factorize(np.array(usual, object))
    return merged[codes], kept.tolist()


def _described(roles: Roles) -> str:
    return "; ".join(f"{role} in {listing(own)}" for role, own in roles.to_dict().items())


def _with_names(answers: Answers, objects: list[str], features: list[str]) -> pd.DataFrame:
    sides = dict.fromkeys([*SIDES, "odd", "reference"], objects) | {"feature": features}
    names = {c: np.array(own, object)[answers[c]] for c, own in sides.items() if c in answers}
    titles = {} if "second" in answers else {"first": "object"}
    return pd.DataFrame({titles.get(role, role): own for role, own in (answers | names).items()})


def _answers(sheet: Sheet, roles: Roles, choices: Choices) -> tuple[Answers, list[str]]:
    """The list with its objects as numbers, and their names."""
    names = np.array([_names(sheet, column, choices) for column in roles.objects])
    if choices.kind in LINKS or len(names) != 2:
        codes, objects = numbered(names.T.ravel())
        places = codes.reshape(-1, len(names)).T
    else:
        places, objects = _in_triangle_order(names)
    raters = sheet.text(roles.rater) if roles.rater else np.full(sheet.height, "", object)
    answers: Answers = {"rater": raters, **dict(zip(SIDES, places, strict=False))}
    if roles.pile:
        answers["pile"] = sheet.text(roles.pile)
    if roles.value:
        answers["value"] = sheet.numbers[roles.value[0]]
    return answers, objects


def _names(sheet: Sheet, column: str, choices: Choices) -> Texts:
    """Refuse a blank or a mark such as "?" for a name."""
    names = sheet.text(column)
    marks = {mark for mark in MISSING_ANYWHERE & set(names) if not mark or not choices.keeps(mark)}
    if marks:
        row = is_among(names, marks).argmax()
        answers = {Option("missing", names[row]): "to leave out such rows"}
        answers |= {Option("keep", names[row]): "if that is a name"} if names[row] else {}
        raise ask(f"A row lacks a name in {sheet.place(row, column)}.", answers)
    return names


def _in_triangle_order(names: Texts) -> tuple[Integers, list[str]]:
    """Number objects down the first column, or down the second if that gives a lower triangle."""
    codes, objects = numbered(names.ravel())
    places = codes.reshape(2, -1)
    order = pd.unique(places[::-1].ravel())
    options = [(places, objects), (np.argsort(order)[places], [objects[code] for code in order])]
    triangles = (own for own in options if np.ptp(np.sign(own[0][1] - own[0][0])) < 2)
    return next(triangles, options[0])


def _kind_of_list(
    sheet: Sheet, roles: Roles, choices: Choices, answers: Answers
) -> tuple[str, Callable[[Answers, Shape], Floats]]:
    """What the list is, and the function that gives a rater's matrix. Completes the `answers`."""
    if roles.feature:
        unlisted = _unlisted_features(sheet, roles, choices, answers)
        return "objects and features", lambda own, shape: of_norms(own, shape, unlisted)
    if roles.pile:
        _require_one_pile(sheet, answers)
        numbers = pd.to_numeric(answers["pile"], errors="coerce").astype(float)
        require_no_codes(numbers[:, None], [roles.pile], choices, alike=False)
        sheet.title = "similarity"
        return "card sorts", of_sorts
    if len(roles.objects) == 3:
        answers |= _triplet_choices(sheet, roles, choices, answers)
        sheet.title = "similarity"
        _note_repeated_objects(sheet, answers)
        anchored = "reference" in answers
        return "choices of the closer" if anchored else "odd-one-out choices", of_triplets
    if choices.kind in LINKS:
        answers["value"], answers["back"] = link_counts(sheet, roles, choices)
        unlisted = _UNLISTED[choices.absent or "zero"]
        return "links", lambda own, shape: of_links(own, shape, unlisted)
    if choices.kind == "confusion":
        answers["value"] = answers.get("value", np.ones(sheet.height))
        return "responses to stimuli", lambda own, shape: of_values(own, shape, 0.0, summed=True)
    if not roles.value or roles.choice or choices.kind in ("sorts", "triplets"):
        raise ask(
            f"{sheet.name} lists pairs, in {listing(roles.objects)}, but no ratings of them.",
            {
                Option("roles", "value=COLUMN"): "if a column has them",
                Option("kind", "confusion"): "for responses to stimuli",
            },
            USE_RELATIONS,
        )
    sheet.title = roles.value[0]
    unlisted = _UNLISTED[choices.absent or "missing"]
    return "pairs", lambda own, shape: of_ratings(own, shape, unlisted)


def _unlisted_features(sheet: Sheet, roles: Roles, choices: Choices, answers: Answers) -> float:
    """Norms list only what an object has, whereas a list of ratings has gaps."""
    answers["value"] = values = answers.get("value", np.ones(sheet.height))
    objects, features = answers["first"], answers["feature"]
    width = features.max() + 1
    complete = len(np.unique(objects * width + features)) == (objects.max() + 1) * width
    rated = titles.mentioning(roles.value, "rating|response|score|judge?ment")
    if choices.absent:
        meaning = choices.absent
    elif (values == 1).all() or (titles.mentioning(roles.value, titles.COUNT[0]) and values.all()):
        meaning = "zero"
    elif (
        complete
        or rated
        or not (values > 0).all()
        or titles.titled([str(roles.feature)], titles.RATER)
    ):
        meaning = "missing"
    else:
        raise ask_absent(f"{sheet.name} lists only some features of each object, and none as 0.")
    if not complete:
        sheet.notes.append(f"A feature that is not listed for an object is {meaning}.")
    return _UNLISTED[meaning]


def _require_one_pile(sheet: Sheet, answers: Answers) -> None:
    rows = pd.DataFrame(answers)
    placed = rows.drop_duplicates(["rater", "first", "pile"])
    again = placed.duplicated(["rater", "first"])
    if again.any():
        raise ask(
            f"The card in {sheet.row_word} {sheet.lines[again.idxmax()]} of {sheet.name} is "
            "already in another pile.",
            {Option("roles", "rater=COLUMN"): "to say whose sort each row belongs to"},
        )
    if not rows.duplicated(["rater", "pile"]).any():
        raise InputError(f"Each pile in {sheet.name} has one row. Give each card a row of its own.")


def _note_repeated_objects(sheet: Sheet, answers: Answers) -> None:
    sides = np.array([answers[side] for side in SIDES])
    repeats = int((sides == np.roll(sides, 1, axis=0)).any(axis=0).sum())
    if repeats:
        sheet.notes.append(f"Left out {counted(repeats, 'triplet')} with an object shown twice.")


def _triplet_choices(sheet: Sheet, roles: Roles, choices: Choices, answers: Answers) -> Answers:
    """The odd one. If the choice is of the closer to a reference, that is the one not chosen."""
    chosen, sides = chosen_sides(sheet, roles, choices), [answers[side] for side in SIDES]
    odd, never = np.choose(chosen, sides), [side for side in range(3) if side not in chosen]
    if titles.mentioning([str(roles.choice)], titles.CHOICE[0]):
        return {"odd": odd}
    anchors = titles.mentioning(roles.objects, titles.ANCHOR)
    if len(never) == 1 and [roles.objects[never[0]]] == anchors:
        return {"odd": np.choose(3 - never[0] - chosen, sides), "reference": sides[never[0]]}
    if len(never) == 1 and len(chosen) >= 20:
        raise InputError(
            f"No one chose from column {roles.objects[never[0]]!r} of {sheet.name}. If the "
            "choice is of the object closer to it, title that column 'reference'."
        )
    if choices.kind == "triplets" or "choice" in choices.roles:
        return {"odd": odd}
    # Had people chosen the most typical of the three, the other two would be far apart.
    count = int(np.max(sides)) + 1
    together = of_triplets(answers | {"odd": odd}, (count, count))
    are_few = len(odd) < count * (count - 1) / 2
    if anchors or are_few or shown_kind(together) != "similarity":
        raise ask(
            f"The choices in column {roles.choice!r} of {sheet.name} don't show what was asked.",
            {Option("kind", "triplets"): "if each is the odd one out"},
            "If each is the closer to one object, put that in a column titled 'reference'.",
        )
    return {"odd": odd}
