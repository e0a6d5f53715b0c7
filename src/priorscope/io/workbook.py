"""One sheet of an Excel workbook."""

import re
import warnings
from io import BytesIO
from itertools import islice
from typing import Any
from zipfile import ZipFile

from priorscope.errors import InputError
from priorscope.io.grid import Grid, extent
from priorscope.io.text import require_small
from priorscope.names import listing, locate, matches
from priorscope.tables.cells import sort_of, written
from priorscope.tables.sheet import require_cells

MAX_WORKBOOK_CELLS = 20_000_000

_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCOMPUTED = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(content: bytes, name: str, sheet: str | None) -> Grid:
    """The sheet asked for, or else the first with a table. Formulas give their saved values."""
    from openpyxl import load_workbook

    with ZipFile(BytesIO(content)) as archive, warnings.catch_warnings():
        require_small(sum(member.file_size for member in archive.infolist()), name)
        # openpyxl warns of styles and extensions, which don't bear on values.
        warnings.simplefilter("ignore")
        book = load_workbook(BytesIO(content), read_only=True, data_only=True)
        chosen, notes = _choose(book.worksheets, sheet, name)
        markup = archive.read(chosen._worksheet_path)
        require_cells(markup.count(b"<c "), name, MAX_WORKBOOK_CELLS)
        rows = _rows(chosen, name)
    if not rows:
        raise InputError(f"Sheet {chosen.title!r} of {name} is empty.")
    if formula := _UNCOMPUTED.search(markup):
        notes.append(
            f"Formulas such as the one in {formula[1].decode()} have no saved value, and were read "
            "as missing. Open the workbook in a spreadsheet program and save it to compute them."
        )
    _fill_merged(rows, _MERGED.findall(markup))
    width = max(map(len, rows.values()))
    require_cells(len(rows) * width, name, MAX_WORKBOOK_CELLS)
    cells = [row + [""] * (width - len(row)) for row in rows.values()]
    return Grid(name=name, rows=cells, lines=list(rows), notes=notes)


def _rows(worksheet: Any, name: str, most: int | None = None) -> dict[int, list[str]]:
    """The rows that hold anything, by number. The size that a sheet declares is often wrong."""
    worksheet.reset_dimensions()
    rows, count = {}, 0
    for number, values in enumerate(islice(worksheet.iter_rows(values_only=True), most), 1):
        cells = list(map(written, values))
        if length := extent(cells):
            rows[number] = cells[:length]
            require_cells(count := count + length, name, MAX_WORKBOOK_CELLS)
    return rows


def _choose(worksheets: list[Any], wanted: str | None, name: str) -> tuple[Any, list[str]]:
    titles = [worksheet.title for worksheet in worksheets]
    if wanted is not None:
        if (
            not matches([wanted], titles)[0]
            and wanted.isdecimal()
            and 0 < int(wanted) <= len(titles)
        ):
            return worksheets[int(wanted) - 1], []
        return worksheets[locate([wanted], titles, "sheet")[0]], []
    if len(worksheets) == 1:
        return worksheets[0], []
    visible = [sheet for sheet in worksheets if sheet.sheet_state == "visible"] or worksheets
    sizes = [_table_size(_rows(sheet, name, most=40)) for sheet in visible]
    chosen = next(
        sheet for sheet, size in zip(visible, sizes, strict=True) if size >= max(sizes) / 4
    )
    others = listing(title for title in titles if title != chosen.title)
    return chosen, [f"Read sheet {chosen.title!r}, not {others}; --sheet chooses another."]


def _table_size(rows: dict[int, list[str]]) -> float:
    """Numbers count for far more than words, which a sheet of notes has too."""
    weights = {"blank": 0.0, "word": 0.02}
    return sum(weights.get(sort_of(cell), 1.0) for row in rows.values() for cell in row[:20])


def _fill_merged(rows: dict[int, list[str]], ranges: list[bytes]) -> None:
    """A merged cell's value holds for every row that it covers; a number also for every column."""
    from openpyxl.utils import range_boundaries

    width = max(map(len, rows.values()))
    for reference in ranges:
        left, top, right, bottom = range_boundaries(reference.decode())
        if top not in rows or left > len(rows[top]):
            continue
        value = rows[top][left - 1]
        right = min(right, width) if sort_of(value) == "number" and left > 1 else left
        for number in filter(rows.__contains__, range(top, bottom + 1)):
            rows[number] += [""] * (right - len(rows[number]))
            rows[number][left - 1 : right] = [value] * (right - left + 1)
