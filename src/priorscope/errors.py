"""The one error that users' input can cause, and checks that raise it."""

import inspect
import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from numbers import Integral, Real
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Option:
    """An option that a message names, by its Python keyword, with any value that it should take."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return f"`{self.name}`" if self.value is None else f"{self.name}={self.value!r}"


class InputError(ValueError):
    """A file, table or setting that can't be used. The message names the cause and the cure.

    It is given in parts, each text or an option, so that Python can show ``drop='year'`` where the
    command line shows a flag.

    Attributes
    ----------
    options : tuple of str
        The keywords of the options that the message names.
    """

    @property
    def options(self) -> tuple[str, ...]:
        return tuple(part.name for part in self.args if isinstance(part, Option))

    def worded(self, spell: Callable[[Option], str]) -> str:
        """The message, with each option as `spell` writes it."""
        return "".join(spell(part) if isinstance(part, Option) else str(part) for part in self.args)

    def __str__(self) -> str:
        return self.worded(str)


class PriorscopeWarning(UserWarning):
    """A result that should not be trusted as it stands."""


def warn(caution: str) -> None:
    """Issue a `PriorscopeWarning` from the user's own line, however deep the call."""
    frame, level = inspect.currentframe(), 1
    while frame and str(frame.f_globals.get("__package__")).partition(".")[0] == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(caution, PriorscopeWarning, stacklevel=level)


@contextmanager
def naming(subject: str) -> Iterator[None]:
    """Say which of several inputs an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: ", *error.args) from None


def choose(what: str | Option, name: object, options: Mapping[str, T]) -> T:
    """Look `name` up in a table of options, in any letter case."""
    key = str(name).strip().lower()
    if key in options:
        return options[key]
    hint = "".join(f" Did you mean {near!r}?" for near in get_close_matches(key, options, n=1))
    raise InputError("Unknown ", what, f" {name!r}.{hint} Choose from: {', '.join(options)}.")


def require_count(
    what: str | Option, value: object, least: int = 1, most: int | None = None
) -> int:
    """Return `value` if it is a whole number in range."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        count = int(value)
        if count >= least and (most is None or count <= most):
            return count
    span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    raise InputError(what, f" must be a whole number {span}, not {value!r}.")


def require_positive(what: str | Option, value: object, below: float = math.inf) -> float:
    """Return `value` if it is a finite number above zero and under `below`."""
    if isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) < below:
        return float(value)
    span = "a positive number" if below == math.inf else f"above 0 and below {below:g}"
    raise InputError(what, f" must be {span}, not {value!r}.")
