"""Documents from a typed sheet: a column of texts, a table of counts, or a list of counts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from priorscope.errors import Option
from priorscope.names import matches
from priorscope.tables import titles
from priorscope.tables.choices import Choices, ask
from priorscope.tables.columns import require_numbers
from priorscope.tables.corpus import Corpus, from_counts, from_table
from priorscope.tables.lists.assigning import find_roles, find_value
from priorscope.tables.lists.building import numbered
from priorscope.tables.lists.roles import Roles
from priorscope.tables.records import records_of
from priorscope.tables.sheet import Sheet


def corpus_of(sheets: Sequence[Sheet], choices: Choices) -> Corpus:
    """The documents in a sheet. The first of `choices.labels` is the column of texts."""
    sheet = sheets[0]
    if sheet.sparse is not None:
        return from_counts(sheet.sparse, range(1, sheet.sparse.shape[0] + 1))
    trained = choices.like.labels if choices.like else ()
    column = next(
        iter([*choices.labels, *(c for c in trained if matches([c], sheet.columns)[0])]), None
    )
    roles = _list_roles(sheet, choices) if column is None else None
    if roles is not None:
        return _of_list(sheet, roles, choices)
    records = records_of(sheets, choices, screen=False)
    corpus = from_table(records.frame, column)
    # Words that are counted need no types of their own, and there may be 100,000.
    types = {name: own for name, own in records.choices.columns.items() if own.kind != "number"}
    made = replace(records.choices, labels=[column] if column else (), columns=types)
    return replace(corpus, notes=(*records.notes, *corpus.notes), choices=made)


def _list_roles(sheet: Sheet, choices: Choices) -> Roles | None:
    """The roles, if each row has a document, a word and perhaps a count."""
    given = choices.roles or (choices.like.roles if choices.like else {})
    if given:
        return find_roles(sheet, replace(choices, kind="features", roles=given))
    if len(sheet.columns) > 4 or titles.titled(sheet.columns, "text"):
        return None
    if any(
        "".join(sheet.text(c)[:50]).count(" ") > min(sheet.height, 50) for c in sheet.text_columns
    ):
        return None
    words = titles.titled(sheet.columns, "(word|term|token)(id)?")
    documents = titles.titled(sheet.columns, "(doc|document|file|book)(id|name)?|id")
    if words and documents:
        return Roles(objects=documents[:1], feature=words[0])
    roles = find_roles(sheet.copy(), choices)
    if roles is not None and not roles.feature:
        raise ask(
            f"{sheet.name} seems to be a list, and not a table of counts.",
            {Option("roles", "objects=DOCUMENT feature=WORD"): "to name its columns"},
        )
    return roles


def _of_list(sheet: Sheet, roles: Roles, choices: Choices) -> Corpus:
    roles.value = find_value(sheet, roles, choices)
    rows, names = numbered(sheet.text(roles.objects[0]))
    columns, words = numbered(sheet.text(str(roles.feature)))
    sheet.drop_columns([column for column in sheet.columns if column not in roles.value])
    require_numbers(sheet, choices)
    counts = sheet.numbers[roles.value[0]] if roles.value else np.ones(len(rows))
    corpus = from_counts(sparse.coo_array((counts, (rows, columns))), names, words)
    note = f"Each row counts a {roles.feature!r} in a {roles.objects[0]!r}."
    made = replace(choices, roles=roles.to_dict(), like=None)
    return replace(corpus, notes=(*sheet.notes, note), choices=made)
