"""Columns of dates as numbers."""

import re

import numpy as np
import pandas as pd

from priorscope.arrays import Floats

_TIME = r"([ T]\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"\d{{4}}([-/.])\d\d?\1\d\d?{_TIME}")
_YEAR_LAST = re.compile(rf"\d\d?([-/.])\d\d?\1\d{{4}}{_TIME}")
_MONTH_NAME = re.compile(
    rf"(\d\d?[ -][A-Za-z]{{3,9}}\.?[ -]|[A-Za-z]{{3,9}}\.? \d\d?,? )\d{{4}}{_TIME}"
)


class UnclearDatesError(Exception):
    """Every date reads with the day first and with the month first."""


def days_since_1970(texts: list[str]) -> Floats | None:
    """The dates as days, with times in UTC; None unless all the texts are dates."""
    if all(map(_YEAR_FIRST.fullmatch, texts)):
        return _days([re.sub(r"^(\d+).(\d+).", r"\1-\2-", text) for text in texts], "ISO8601")
    if all(map(_MONTH_NAME.fullmatch, texts)):
        return _days(texts, "mixed")
    if not all(map(_YEAR_LAST.fullmatch, texts)):
        return None
    day_first, month_first = (
        _days([re.sub(r"^(\d+).(\d+).(\d+)", order, text) for text in texts], "ISO8601")
        for order in (r"\3-\2-\1", r"\3-\1-\2")
    )
    # Dates with points put the day first everywhere.
    if day_first is None or month_first is None or "." in texts[0][:3]:
        return month_first if day_first is None else day_first
    if (day_first != month_first).any():
        raise UnclearDatesError
    return day_first


def _days(texts: list[str], layout: str) -> Floats | None:
    times = pd.to_datetime(texts, format=layout, errors="coerce", utc=True)
    if times.isna().any():
        return None
    return np.asarray((times - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1), dtype=np.float64)
