"""JSON: a list of rows, an object of columns, or one object on each line."""

import json
import re
from typing import Any

import pandas as pd

from priorscope.errors import InputError
from priorscope.io.text import File
from priorscope.tables.choices import Choices
from priorscope.tables.sheet import Sheet, as_sheet


def recognises(file: File) -> bool:
    opens = re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\[\s*[-\d]', file.opening)
    return bool(opens) or file.suffix in (".json", ".jsonl", ".ndjson")


def parse(file: File, choices: Choices) -> Sheet:
    try:
        content = json.loads(file.text)
    except (ValueError, RecursionError):
        lines = enumerate(file.text.split("\n"), 1)
        content = [_row(line, f"Line {at} of {file.name}") for at, line in lines if line.strip()]
    if isinstance(content, dict) and not any(isinstance(v, list | dict) for v in content.values()):
        content = [content]
    try:
        # This is what pandas writes with orient="split".
        split = isinstance(content, dict) and content.keys() - {"index"} == {"columns", "data"}
        frame = pd.DataFrame(**content) if split else pd.DataFrame(content)
    except (ValueError, TypeError) as error:
        raise InputError(f"{file.name} does not hold a list of rows ({error}).") from None
    return as_sheet(frame, file.name, first=1)


def _row(line: str, place: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        raise InputError(f"{place} is not valid JSON.") from None
