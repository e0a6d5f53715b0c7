"""Names of rows and columns: tidying them, and matching the ones that users type."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches

from priorscope.errors import InputError

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\u200b\u200e\u200f\u2060\ufeff]")
_MAX_SUGGESTED = 10


def tidy(name: object) -> str:
    """A name with composed accents, single spaces and no invisible marks."""
    text = str(name)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def fold(name: object) -> str:
    """What is left of a name when letter case, spacing and Unicode form are set aside."""
    text = unicodedata.normalize("NFKC", tidy(name)).casefold()
    return text.replace(" ", "").replace("_", "").replace("’", "'")


def locate(typed: Iterable[str], known: Sequence[str], what: str = "object") -> list[int]:
    """The position of each typed name: its exact match, or else its only match by `fold`.

    Unknown names are listed together in one error, with suggestions.
    """
    names = [typed] if isinstance(typed, str) else [str(name) for name in typed]
    found = matches(names, known)
    if unknown := [name for name, places in zip(names, found, strict=True) if not places]:
        raise InputError(_unknown(list(dict.fromkeys(unknown)), known, what))
    for name, places in zip(names, found, strict=True):
        if len(places) > 1:
            options = listing(known[place] for place in places)
            raise InputError(f"The {what} {name!r} could be any of {options}. Type it exactly.")
    return [places[0] for places in found]


def matches(typed: Sequence[str], known: Sequence[str]) -> list[list[int]]:
    """For each typed name, the positions of all its closest matches; none if it is unknown."""
    found: list[list[int]] = [[] for _ in typed]
    keys: tuple[Callable[[str], str], ...] = (str, tidy, lambda name: tidy(name).casefold(), fold)
    for key in keys:
        if all(found):
            break
        positions = defaultdict(list)
        for position, name in enumerate(known):
            positions[key(name)].append(position)
        found = [places or positions[key(name)] for name, places in zip(typed, found, strict=True)]
    return found


def split_lists(typed: Sequence[str], known: Sequence[str]) -> list[str]:
    """Read "a,b" as two names, unless it is one."""
    return [
        part
        for name, places in zip(typed, matches(typed, known), strict=True)
        for part in ([name] if places else name.split(","))
        if part.strip()
    ]


def distinct(names: Sequence[str]) -> tuple[str, ...]:
    """The names, with later uses of one numbered: "seal", "seal (2)"."""
    taken = set(names)
    if len(taken) == len(names):
        return tuple(names)
    uses: dict[str, int] = {}
    numbered = []
    for name in names:
        label = name
        while name in uses and label in taken:
            uses[name] += 1
            label = f"{name} ({uses[name]})"
        uses.setdefault(name, 1)
        taken.add(label)
        numbered.append(label)
    return tuple(numbered)


def listing(names: Iterable[object], most: int = 6) -> str:
    """The first few names in quotes, for a message: "'a', 'b' and 3 more"."""
    every = [str(name) for name in names]
    shown = ", ".join(repr(name if len(name) <= 60 else f"{name[:57]}...") for name in every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def with_and(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 row" and "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _unknown(names: list[str], known: Sequence[str], what: str) -> str:
    folded = {fold(name): name for name in known}
    parts = [repr(name) for name in names]
    for index, name in enumerate(names[:_MAX_SUGGESTED]):
        key = fold(name)
        near = get_close_matches(key, folded, n=2, cutoff=0.7)
        near = near or [other for other in folded if len(key) > 2 and key in other][:3]
        if near:
            parts[index] += f" (did you mean {' or '.join(repr(folded[k]) for k in near)}?)"
    return f"Unknown {what}: {', '.join(parts)}. Choose from: {listing(known, most=20)}."
