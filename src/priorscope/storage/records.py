"""Results to and from plain trees of dicts, sequences and arrays, as the schema lays them out."""

from dataclasses import fields
from typing import Any

from priorscope.storage.schema import RECORDS, map_records

Tree = dict[str, Any]


def to_tree(instance: Any, name: str) -> Tree:
    """The fields of the record called `name`, taken from an instance of its class."""
    record = RECORDS[name]
    require_matching_fields(name)
    return {
        field: map_records(getattr(instance, record.attributes[field]), type_name, to_tree)
        for field, type_name in record.types.items()
    }


def from_tree(tree: Tree, name: str) -> Any:
    """An instance of the record's class, from a tree in the current format."""
    record = RECORDS[name]
    odd = tree.keys() ^ record.types.keys()
    if odd:
        raise ValueError(f"The record {name!r} lacks, or should not have: {sorted(odd)}.")
    arguments = {
        record.attributes[field]: map_records(tree[field], type_name, from_tree)
        for field, type_name in record.types.items()
    }
    return record.python_class(**arguments)


def require_matching_fields(name: str) -> None:
    """A field that a class has gained must not be dropped from saved results unnoticed."""
    record = RECORDS[name]
    held = {field.name for field in fields(record.python_class) if field.init}
    odd = held ^ set(record.attributes.values())
    if odd:
        raise TypeError(
            f"{record.class_path} and the record {name!r} in storage/schema differ in "
            f"{sorted(odd)}. See docs/saved-format.md."
        )
