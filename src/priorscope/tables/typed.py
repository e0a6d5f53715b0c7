"""The reader's fourth step: a sheet the right way round, with its columns typed and no totals."""

from dataclasses import replace

from priorscope.names import listing
from priorscope.tables.cells import cell_type
from priorscope.tables.choices import Choices
from priorscope.tables.columns import drop_rows, type_columns
from priorscope.tables.naming import name_objects, take_named_columns
from priorscope.tables.sheet import Sheet
from priorscope.tables.totals import total_rows


def typed(sheet: Sheet, choices: Choices) -> Sheet:
    """The sheet, with its `numbers` and `types` filled in."""
    if sheet.sparse is not None:
        return sheet
    # New rows are turned as the training file was, unless its columns' names head them already.
    as_trained = choices.like and choices.like.transpose and not choices.heads(sheet.columns)
    if choices.transpose or sheet.objects_in_columns or as_trained:
        sheet = _turned(sheet, Choices(names=choices.names, decimal=choices.decimal))
        choices = replace(choices, names=None)
    take_named_columns(sheet, choices)
    type_columns(sheet, choices)
    drop_rows(sheet, total_rows(sheet, choices), choices)
    return sheet


def _turned(sheet: Sheet, choices: Choices) -> Sheet:
    """One column gives the new header. Beside numbers, another column of words is no object."""
    take_named_columns(sheet, choices)
    type_columns(sheet, choices)
    name_objects(sheet, choices)
    if any(column not in sheet.unread for column in sheet.numbers):
        texts = sheet.text_columns
        words = [
            c for c in texts if c in sheet.labels or "number" not in map(cell_type, sheet.cells[c])
        ]
        if words:
            sheet.notes.append(f"Not read as data, being text or labels: {listing(words)}.")
        sheet.drop_columns(words)
    return sheet.transposed()
