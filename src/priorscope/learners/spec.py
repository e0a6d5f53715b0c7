"""Reading `name,setting=value`, as learners are written on the command line."""

from ast import literal_eval
from typing import Any, NamedTuple

from priorscope.errors import InputError

_CONSTANTS = {"true": True, "false": False, "none": None}


class Spec(NamedTuple):
    """What comes before the first comma, the settings after it, and a tidy spelling of both."""

    head: str
    settings: dict[str, Any]
    name: str


def parse_spec(text: str) -> Spec:
    """A value is a Python literal, such as `0.1` or `(20, 20)`. Any other word is text."""
    head, *pairs = (part.strip() for part in _split(text))
    head = head if ":" in head else head.lower()
    written = {}
    for pair in filter(None, pairs):
        key, _, value = (part.strip() for part in pair.partition("="))
        if not key or not value or _is_open(value):
            raise InputError(
                f"Can't read {pair!r} in the learner {text!r}. Write settings as in "
                "'tanh,hidden=20,weight_decay=0.01', and give each learner separately."
            )
        written[key.replace("-", "_")] = value
    name = ",".join([head, *(f"{key}={value}" for key, value in written.items())])
    return Spec(head, {key: _literal(value) for key, value in written.items()}, name)


def _split(text: str) -> list[str]:
    """At commas, other than those inside the brackets of a value."""
    parts: list[str] = []
    for piece in text.split(","):
        if len(parts) > 1 and _is_open(parts[-1]):
            parts[-1] += f",{piece}"
        else:
            parts.append(piece)
    return parts


def _is_open(text: str) -> bool:
    return sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))


def _literal(text: str) -> Any:
    try:
        return literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return _CONSTANTS.get(text.lower(), text)
