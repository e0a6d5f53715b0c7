"""The records that are saved, as this folder's TOML files declare them.

docs/saved-format.md explains their notation.
"""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Record:
    """The `types` of a record's fields, and the class and `attributes` that hold them in Python."""

    types: dict[str, str]
    attributes: dict[str, str]
    class_path: str

    @property
    def python_class(self) -> Any:
        module, _, name = self.class_path.rpartition(".")
        return resolve_name(f"priorscope.{module}:{name}")


def _read_tables() -> dict[str, dict[str, Any]]:
    tables: dict[str, dict[str, Any]] = {}
    for path in sorted(files(__name__).iterdir(), key=str):
        if path.name.endswith(".toml"):
            tables |= tomllib.loads(path.read_text("utf-8"))
    return tables


def _record(table: dict[str, Any]) -> Record:
    inherited = _TABLES[table["_extends"]] if "_extends" in table else {}
    types = {name: own for name, own in (inherited | table).items() if not name.startswith("_")}
    attributes = {name: name for name in types} | table.get("_attributes", {})
    return Record(types, attributes, table["_class"])


_TABLES = _read_tables()

# Their classes are the only ones that a saved file can make us build.
RECORDS = {name: _record(table) for name, table in _TABLES.items() if "_class" in table}
KINDS = tuple(name for name, table in _TABLES.items() if table.get("_extends") == "result")


def map_records(value: Any, type_name: str, convert: Callable[[Any, str], Any]) -> Any:
    """`value`, with `convert(record, name)` in place of each outermost record that it holds."""
    if value is None:
        return None
    match type_name.split(maxsplit=1):
        case ["optional", inner]:
            return map_records(value, inner, convert)
        case ["list", rest]:
            inner = rest.removeprefix("of ")
            return tuple(map_records(item, inner, convert) for item in value)
        case ["map", rest]:
            inner = rest.removeprefix("of ")
            return {str(key): map_records(item, inner, convert) for key, item in value.items()}
    return convert(value, type_name) if type_name in RECORDS else value
