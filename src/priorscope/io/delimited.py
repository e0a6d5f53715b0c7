"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from priorscope.errors import InputError, Option
from priorscope.io.bulk import ends_of, read_in_bulk
from priorscope.io.header import extent
from priorscope.io.layout import Grid, Layout, find_layout
from priorscope.io.lines import find_separator, split_rows
from priorscope.io.text import File, require_lines
from priorscope.names import counted
from priorscope.tables.choices import SPACES, Choices, ask
from priorscope.tables.sheet import Sheet, require_cells

_BULK_FROM = 4_000  # Bytes.


def recognises(file: File) -> bool:
    """Any text that no other format claims."""
    return True


def parse(file: File, choices: Choices) -> "Text":
    require_lines(file.line_count, file.name)
    return Text(file, find_separator(file.opening, choices))


@dataclass
class Text:
    """A text with its separator. Its lines are split only as far as finding the table needs."""

    file: File
    separator: str

    def table(self, choices: Choices) -> Sheet:
        """A long text's two ends show its layout. What they don't explain is read line by line."""
        if len(self.file.content) >= _BULK_FROM:
            layout = None
            with suppress(InputError):
                layout = find_layout(self._grid(ends_of(self.file), choices), choices)
            if layout:
                lines = max(layout.body) - min(layout.body) + 1
                require_cells(lines * len(layout.titles()), self.file.name)
                sheet = read_in_bulk(self.file, layout, choices)
                if sheet:
                    return sheet
        layout = find_layout(self._grid({1: self.file.text}, choices), choices)
        _require_even(layout)
        return layout.sheet()

    def _grid(self, pieces: dict[int, str], choices: Choices) -> Grid:
        """The rows in pieces of the text, which are keyed by the numbers of their first lines."""
        name = self.file.name
        rows, notes = split_rows(pieces.pop(1), self.separator, name, header=choices.header)
        for first, text in pieces.items():
            rows |= split_rows(text, self.separator, name, first, header=0)[0]
        return Grid(name, rows, notes, self.separator)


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
