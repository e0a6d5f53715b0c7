"""A model's layers, and the data beside them, as tables over the same objects in the same order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from priorscope.covariance.checks import require_covariances
from priorscope.errors import InputError, choose, naming
from priorscope.measure.training_table import FEWER_OBJECTS, MOST_OBJECTS
from priorscope.names import counted, distinct, locate
from priorscope.tables.objects import ObjectTable, as_objects

MOST_LAYERS = 500

TABLE_KINDS = {
    "embeddings": "features",
    "features": "features",
    "covariance": "similarity",
    "similarity": "similarity",
    "distance": "distance",
    "confusion": "confusion",
}


def with_control(layers: Any, control: Any) -> tuple[dict[str, Any], list[str]]:
    """The model's layers and then their counterparts, by name, and the counterparts' own names.

    Layers are paired by name if the two models have the same names, and otherwise in order.
    """
    named = _by_name(layers)
    if not 1 <= len(named) <= MOST_LAYERS:
        raise InputError(f"Give from 1 to {MOST_LAYERS} layers, not {len(named):,}.")
    if control is None:
        return named, []
    others = _by_name(control)
    if len(others) != len(named):
        raise InputError(
            f"The model has {counted(len(named), 'layer')}, but the control has {len(others):,}. "
            "Give the control one layer for each of the model's."
        )
    paired = list(named if set(others) == set(named) else others)
    labels = distinct([*named, *(f"control {name}" for name in paired)])
    return dict(zip(labels, [*named.values(), *map(others.get, paired)], strict=True)), paired


def gather(
    named: dict[str, Any], data: Any, kind: str | None, objects: Sequence[str]
) -> tuple[dict[str, ObjectTable], ObjectTable | None, list[str]]:
    """The layers' tables, the data if any, and notes on what was read and left out."""
    tables = {}
    for name, source in named.items():
        with naming(f"Layer {name!r}"):
            tables[name] = _layer_table(source, kind)
    with naming("The data"):
        reference = None if data is None else as_objects(data)

    every = [*([] if reference is None else [reference]), *tables.values()]
    notes = list(dict.fromkeys(note for table in every for note in table.notes))
    names = next((table for table in every if not _only_numbered(table)), every[0]).objects
    keep = list(dict.fromkeys(locate(objects, names))) if len(objects) else list(range(len(names)))
    if len(keep) > MOST_OBJECTS:
        raise InputError(
            f"There are {len(keep):,} objects, and the limit is {MOST_OBJECTS}. ", *FEWER_OBJECTS
        )
    for name, table in tables.items():
        extra = len(table.objects) - len(names)
        if extra > 0:
            notes.append(f"Left out {counted(extra, 'object')} that only layer {name!r} has.")
        with naming(f"Layer {name!r}"):
            tables[name] = _aligned(table, names, keep)
    with naming("The data"):
        return tables, reference and without_units(_aligned(reference, names, keep)), notes


def _by_name(layers: Any) -> dict[str, Any]:
    if isinstance(layers, Mapping):
        return {str(name): layer for name, layer in layers.items()}
    listed = isinstance(layers, list | tuple) and all(map(_is_table, layers))
    several = listed or getattr(layers, "ndim", None) == 3
    return {f"layer {i}": layer for i, layer in enumerate(layers if several else [layers], 1)}


def _is_table(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return bool(item) and np.ndim(item[0]) == 1
    return isinstance(item, ObjectTable) or len(getattr(item, "shape", ())) >= 2


def _layer_table(source: Any, kind: str | None) -> ObjectTable:
    if hasattr(source, "detach"):  # A PyTorch tensor.
        source = source.detach().cpu().double().numpy()
    table = as_objects(source, kind=kind and choose("kind", kind, TABLE_KINDS))
    if kind is not None and kind.strip().lower() == "covariance":
        require_covariances(table.values, "It")
    return table


def _aligned(table: ObjectTable, names: tuple[str, ...], keep: list[int]) -> ObjectTable:
    if set(names) == set(table.objects) or not _only_numbered(table):
        rows = locate(names, table.objects)
    elif len(table.objects) == len(names):
        rows = list(range(len(names)))
    else:
        raise InputError(
            f"It has {counted(len(table.objects), 'unnamed row')}, but there are {len(names)} "
            "objects. Give each table one row for each object, or name the rows."
        )
    table, kept = table.take([rows[index] for index in keep]), tuple(names[index] for index in keep)
    return replace(
        table, objects=kept, features=table.features if table.kind == "features" else kept, notes=()
    )


def without_units(table: ObjectTable) -> ObjectTable:
    """Scores take similarities as they stand, so a matrix is divided by its largest entry."""
    if table.kind == "features":
        return table
    largest = np.nanmax(np.abs(table.values)) or 1
    raters = table.raters and {name: own / largest for name, own in table.raters.items()}
    return replace(table, values=table.values / largest, raters=raters)


def _only_numbered(table: ObjectTable) -> bool:
    count = len(table.objects)
    return table.objects in (tuple(map(str, range(start, start + count))) for start in (0, 1))
