"""Names for learners and priors in the keys of stored tasks."""

import inspect
import uuid
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib

from priorscope.learners.imported import Imported
from priorscope.tasks.user_code import UserCode, is_ours


def learner_identity(learner: object) -> str:
    """A short text that is the same in every process, and changes with the settings or the code.

    For a user's code it is a `UserCode`, whose work is reused only on request. It then tells apart
    what can be seen to differ: a function counts with its defaults, closure and globals.
    """
    digest = str(joblib.hash(_hashable_parts(learner, set()), hash_name="sha1"))[:16]
    return digest if _is_built_in(learner) else UserCode(digest)


def _is_built_in(learner: object) -> bool:
    """Whether its class is ours, and so is all that it can call."""
    if not is_ours(type(learner).__module__):
        return False
    called = filter(callable, vars(learner).values())
    return all(isinstance(own, FunctionType) and is_ours(str(own.__module__)) for own in called)


def _hashable_parts(value: Any, visited: set[int]) -> Any:
    """`value` as nested lists of text, free of addresses, paths and line numbers."""

    def of(*parts: Any) -> list[Any]:
        return [_hashable_parts(part, visited) for part in parts]

    if isinstance(value, FunctionType | type):
        if id(value) in visited:
            return value.__qualname__
        visited.add(id(value))
    match value:
        case None | str() | bytes() | int() | float():
            # Pickles tell equal strings from identical ones, and digests don't.
            return joblib.hash(value)
        case Imported(source=None):
            return of(value.module, value.attribute, value.load())
        case Imported():
            return of(value.source, value.attribute)
        case list() | tuple():
            return of(*value)
        case set() | frozenset():
            return sorted(of(*value), key=str)
        case dict():
            return sorted(of(*value.items()), key=str)
        case ModuleType():
            return of(value.__name__)
        case CodeType():
            return of(value.co_code, value.co_consts, value.co_names)
        case FunctionType():
            return of(value.__code__, value.__defaults__, value.__kwdefaults__, _context(value))
        case MethodType():
            return of(value.__func__, value.__self__)
        case partial():
            return of(value.func, value.args, value.keywords)
        case type():
            return of(value.__qualname__, _methods(value))
    if is_dataclass(value):
        return of(type(value), {part.name: getattr(value, part.name) for part in fields(value)})
    if hasattr(value, "state_dict"):  # The pickle of a PyTorch module holds addresses.
        state = {name: _hashable_parts(item, visited) for name, item in value.state_dict().items()}
        return of(type(value), repr(value), state)
    if hasattr(value, "detach"):
        return of(value.detach().cpu().numpy())
    try:
        return [of(type(value)), joblib.hash(value)]
    except Exception:
        # What can't be fingerprinted must never be taken for something else.
        return of(type(value), getattr(value, "__dict__", None) or uuid.uuid4().hex)


def _context(function: FunctionType) -> dict[str, Any]:
    """The variables that a function takes from outside itself."""
    found = {
        name: function.__globals__[name]
        for name in _names(function.__code__)
        if name in function.__globals__
    }
    for name, value in found.items():
        if isinstance(value, FunctionType | type) and value.__module__ != function.__module__:
            found[name] = f"{value.__module__}.{value.__qualname__}"
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable has no value yet.
            found[name] = cell.cell_contents
    return found


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _methods(kind: type) -> dict[str, Any]:
    """A user's class counts with its code. The store itself watches ours."""
    if is_ours(kind.__module__):
        return {}
    return {
        name: member.__code__ if name.startswith("__") and name != "__call__" else member
        for name, member in vars(kind).items()
        if inspect.isfunction(member)
    }
