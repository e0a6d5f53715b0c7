"""Reading a table of cases."""

from collections.abc import Sequence
from typing import Any

from priorscope.io.reader import read
from priorscope.tables.choices import Choices
from priorscope.tables.records import Records, records_of


def read_records(
    source: Any,
    *,
    transpose: bool = False,
    sheet: str | None = None,
    names: str | None = None,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    labels: Sequence[str] = (),
    missing: Sequence[str] = (),
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    like: Any = None,
) -> Records:
    """Read one case per row, with columns of numbers or of text.

    Yes and no become 1 and 0, and dates become days since 1970.

    Parameters
    ----------
    source : path, DataFrame or array
    labels : sequence of str
        Columns to keep as text, whatever they hold.
    like : optional
        To read new rows as a training table was read: that table's `choices`, or a model's
        ``settings["reading"]``.
    transpose, sheet, names, drop, keep, missing, separator, decimal, header, encoding
        As in `read_objects`.

    Returns
    -------
    Records
        With a `frame` of float and text columns, `answers`, `names`, `choices` and `notes`.
    """
    choices = Choices(
        transpose=transpose,
        sheet=sheet,
        names=names,
        drop=drop,
        keep=keep,
        labels=labels,
        missing=missing,
        separator=separator,
        decimal=decimal,
        header=header,
        encoding=encoding,
        like=like,
    )
    return read([source], choices, records_of)
