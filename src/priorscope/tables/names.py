"""Matching the names that users type to the names in their tables."""

from collections.abc import Iterable, Sequence

from priorscope.errors import InputError


def locate(typed: Iterable[str], known: Sequence[str], what: str = "object") -> list[int]:
    """The position of each typed name, in any letter case. Unknown names are listed together."""
    positions = {name.casefold(): index for index, name in enumerate(known)}
    names = [str(name).strip().casefold() for name in typed]
    if unknown := [name for name in names if name not in positions]:
        raise InputError(f"Unknown {what}: {', '.join(unknown)}.")
    return [positions[name] for name in names]
