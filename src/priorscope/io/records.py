"""Reading a table of cases."""

from collections.abc import Sequence
from typing import Any

from priorscope.errors import InputError
from priorscope.io.sources import open_sheets
from priorscope.tables.options import Options
from priorscope.tables.records import Records, records_of


def read_records(
    source: Any,
    *,
    transpose: bool = False,
    sheet: str | None = None,
    names: str | None = None,
    drop: Sequence[str] = (),
    labels: Sequence[str] = (),
    missing: Sequence[str] = (),
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
) -> Records:
    """Read one case per row, with columns of numbers or of text.

    `source` is a file, a DataFrame or an array. Yes and no become 1 and 0, and dates become days
    since 1970. `labels` are columns to keep as text whatever they hold. The other keywords are
    those of `read_objects`.
    """
    options = Options(
        transpose=transpose,
        sheet=sheet,
        names=names,
        drop=drop,
        labels=labels,
        missing=missing,
        decimal=decimal,
        header=header,
        encoding=encoding,
    )
    table, *others = open_sheets(source, options)
    if others:
        raise InputError(
            f"{source} holds a stack of matrices. Save one table, with a row per case."
        )
    return records_of(table, options)
