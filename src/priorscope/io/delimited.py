"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

from collections import Counter
from contextlib import suppress

import numpy as np

from priorscope.errors import InputError, Option
from priorscope.io.bulk import ends_of, read_in_bulk
from priorscope.io.header import extent
from priorscope.io.layout import Layout, find_layout
from priorscope.io.lines import find_separator, split_rows
from priorscope.io.text import File
from priorscope.io.unpacking import require_lines
from priorscope.names import counted
from priorscope.tables.choices import SPACES, Choices, ask
from priorscope.tables.sheet import Sheet

# Below both of these, pandas takes longer to start than Python takes to finish.
_BULK_FROM, _MOST_BYTES = 1_000, 2**22  # Lines, and bytes.


def recognises(file: File) -> bool:
    """Any text that no other format claims."""
    return True


def parse(file: File, choices: Choices) -> Sheet:
    """A long text's two ends show its layout. What they don't explain is read line by line."""
    require_lines(file.line_count, file.name)
    separator, sheet = find_separator(file.opening, choices), None
    if file.line_count >= _BULK_FROM or len(file.content) > _MOST_BYTES:
        pieces, ends = ends_of(file), None
        with suppress(InputError):
            ends = _layout(pieces, file.name, separator, choices)
        # If the last piece holds only remarks, the table ends somewhere before it.
        if ends and max(ends.body) >= max(pieces):
            sheet = read_in_bulk(file, ends, choices)
    if sheet:
        return sheet
    layout = _layout({1: file.text}, file.name, separator, choices)
    _require_even(layout)
    return layout.sheet()


def _layout(pieces: dict[int, str], name: str, separator: str, choices: Choices) -> Layout:
    """The table in pieces of a text, which are keyed by the numbers of their first lines."""
    rows, notes = split_rows(pieces[1], separator, name, header=choices.header)
    for first, text in list(pieces.items())[1:]:
        rows |= split_rows(text, separator, name, first, header=0)[0]
    return find_layout(rows, name, choices, notes, separator)


def _require_even(layout: Layout) -> None:
    """Refuse a row with a cell too many or too few, whose values may have shifted."""
    lengths = list(map(len, layout.body.values()))
    if len(lengths) > 2 and set(np.diff(lengths)) in ({1}, {-1}):
        return
    usual = Counter(lengths).most_common(1)[0][0]
    expected = len(layout.header) or usual
    for line, row in layout.body.items():
        # Editors strip tabs from line ends, and a column of remarks is often left off.
        trimmed = layout.separator == "\t" or (layout.separator != SPACES and len(row) >= usual)
        long = len(row) > expected and extent(row) > expected
        if long or (len(row) < expected and not trimmed and extent(row) > 1):
            cure = "Quote a cell that holds the separator" if long else "Write NA in empty cells"
            raise ask(
                f"Line {line} of {layout.name} has {counted(len(row), 'cell')}, but "
                f"{'the header has' if layout.header else 'most lines have'} {expected:,}. {cure}.",
                {
                    Option("header"): "if the table starts on another line",
                    Option("separator"): "if the cells are split wrongly",
                },
            )
