"""Finding a user's code, and taking it to workers that can't import it."""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, partial, reduce
from importlib import import_module
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from priorscope.errors import InputError
from priorscope.learners.custom import describe, printing_to_stderr
from priorscope.learners.spec import parse_spec
from priorscope.tasks.user_code import users_file


def imported_object(text: str) -> Any:
    """What `module:name,setting=value` stands for. A class is called with the settings."""
    head, settings, name = parse_spec(text)
    return with_settings(Imported.find(head).load(), settings, name)


def with_settings(target: Any, settings: dict[str, Any], name: str) -> Any:
    """An instance of a class, or else an estimator or function with these settings in place."""
    try:
        if isinstance(target, type):
            with printing_to_stderr():
                return target(**settings)
        if not settings:
            return target
        if hasattr(target, "set_params"):
            return deepcopy(target).set_params(**settings)
        return partial(target, **settings)
    except (Exception, SystemExit) as error:
        raise InputError(f"Can't set up the learner {name!r}: {describe(error)}.") from error


@dataclass(frozen=True, kw_only=True)
class Imported:
    """A function, or an object with `train`, in a module of the user's.

    A module that is one file in `folder` travels as its `source`. Workers then need no shared
    disk, and can't run an older version of it.
    """

    module: str
    attribute: str
    folder: str
    source: str | None = None

    @classmethod
    def find(cls, text: str, what: str = "learner") -> "Imported":
        """From `module:function` or `path/to/file.py:function`."""
        module, _, attribute = (part.strip() for part in text.rpartition(":"))
        path = Path(module if module.endswith(".py") else f"{module}.py").absolute()
        try:
            if module.endswith(".py") or path.is_file():
                source = decode_source(path.read_bytes())
                found = cls(
                    module=path.stem, attribute=attribute, folder=str(path.parent), source=source
                )
            else:
                found = cls(module=module, attribute=attribute, folder=str(Path.cwd()))
            with printing_to_stderr():
                found.load()
        except (Exception, SystemExit) as error:
            raise InputError(
                f"Can't load the {what} {text!r}: {describe(error)}. Write it as module:function "
                "or module:object, for a module that is installed or in the current folder."
            ) from error
        return found

    def load(self) -> Any:
        if self.folder not in sys.path:
            sys.path.append(self.folder)
        if self.source is None:
            module = import_module(self.module)
        else:
            module = _run_module(self.module, self.folder, self.source)
        return reduce(getattr, self.attribute.split("."), module)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        target = self.load()
        return getattr(target, "train", target)(*arguments, **options)


@dataclass(frozen=True)
class Portable:
    """A function or object that is pickled whole, unless it comes from an installed package."""

    function: Callable[..., Any]

    def load(self) -> Any:
        return self.function

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.function(*arguments, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        inner = self.function.func if isinstance(self.function, partial) else self.function
        module = sys.modules.get(getattr(inner, "__module__", None) or "")
        if module is not None and _is_users_own(module):
            cloudpickle.register_pickle_by_value(module)
            try:
                # If one of its globals can't be pickled, importing it by name may still work.
                with suppress(TypeError, pickle.PicklingError):
                    return _unpack, (cloudpickle.dumps(self.function),)
            finally:
                cloudpickle.unregister_pickle_by_value(module)
        return Portable, (self.function,)


def _unpack(pickled: bytes) -> Portable:
    return Portable(pickle.loads(pickled))


def _is_users_own(module: ModuleType) -> bool:
    already_whole = module.__name__ in {"__main__", *cloudpickle.list_registry_pickle_by_value()}
    return users_file(module) is not None and not already_whole


@cache
def _run_module(name: str, folder: str, source: str) -> ModuleType:
    # A name of its own, so that a file called `test.py` or `code.py` displaces nothing.
    module = ModuleType(f"{name}_{hashlib.sha256(source.encode()).hexdigest()[:8]}")
    module.__file__ = str(Path(folder, f"{name}.py"))
    sys.modules[module.__name__] = module
    exec(compile(source, module.__file__, "exec"), vars(module))
    return module
