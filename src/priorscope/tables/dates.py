"""Columns of dates as numbers."""

import re

import numpy as np
import pandas as pd

from priorscope.arrays import Floats

_TIME = r"(?:[ T]\d\d?:\d\d[\d:.]* ?(?:[AP]M|Z|UTC|[-+]\d\d:?\d*)?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_NAMED = rf"(?:\d\d?[ -]{_MONTH}[ -]|{_MONTH} \d\d?,? )"
_YEAR_FIRST = re.compile(rf"\d{{4}}([-/.])\d\d?\1\d\d?{_TIME}", re.IGNORECASE)
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}){_TIME}", re.IGNORECASE)
_MONTH_NAME = re.compile(rf"{_NAMED}\d{{4}}{_TIME}", re.IGNORECASE)
_OFFSET = re.compile(r":[\d.]+ ?(Z|UTC|[-+]\d\d:?\d*)$", re.IGNORECASE)

# Anything written like a date, whether or not it can be read as one.
DATE = re.compile(rf"(?:\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|{_NAMED}\d{{2,4}}){_TIME}", re.IGNORECASE)


def day_comes_first(texts: list[str]) -> bool | None:
    """The order that dates such as 13/01/2024 prove; None if they prove none."""
    found = [parts for parts in map(_YEAR_LAST.fullmatch, texts) if parts]
    day, month = (any(int(parts[place]) > 12 for parts in found) for place in (1, 3))
    if day or month:
        return day
    # Dates with points put the day first everywhere.
    return True if any(parts[2] == "." for parts in found) else None


def days_since_1970(texts: list[str], day_first: bool | None) -> Floats:
    """The dates as days, with times in UTC; NaN for a text that is not one certain date."""
    dates = pd.Series([_unambiguous(text, day_first) for text in texts], dtype=object)
    days = np.full(len(texts), np.nan)
    # pandas 2 lends a time with no offset the offset of the time before it.
    for _, group in dates.groupby(np.array([bool(_OFFSET.search(text)) for text in texts])):
        times = pd.to_datetime(group, format="ISO8601", errors="coerce", utc=True)
        if times.isna().any():
            times = pd.to_datetime(group, format="mixed", errors="coerce", utc=True)
        days[group.index] = (times - pd.Timestamp(0, tz="UTC").as_unit("s")) / pd.Timedelta(days=1)
    return days


def _unambiguous(text: str, day_first: bool | None) -> str | None:
    parts = _YEAR_LAST.fullmatch(text)
    if parts:
        day, month = (int(parts[place]) for place in ((1, 3) if day_first else (3, 1)))
        settled = month <= 12 and (day_first is not None or day == month)
        return f"{parts[4]}-{month:02}-{day:02}{text[parts.end(4) :]}" if settled else None
    parts = _YEAR_FIRST.fullmatch(text)
    if parts:
        return text.replace(parts[1], "-", 2) if int(text.split(parts[1])[1]) <= 12 else None
    return text if _MONTH_NAME.fullmatch(text) else None
