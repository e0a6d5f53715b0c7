"""Reading a trained model's layers: one for each file, or for each matrix in a NumPy file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from priorscope.errors import InputError
from priorscope.io import npy
from priorscope.io.arrays import sheets_among
from priorscope.io.formats import undamaged
from priorscope.io.objects import read_objects
from priorscope.io.reader import read
from priorscope.io.text import open_file
from priorscope.names import distinct, locate
from priorscope.tables.choices import Choices
from priorscope.tables.objects import ObjectTable, objects_of


def read_layers(files: Sequence[Path], **options: Any) -> dict[str, ObjectTable]:
    """The layers in order, named after their files or arrays. `options` are `read_objects`'s."""
    names, tables = list[str](), list[ObjectTable]()
    for file in files:
        repeated = sum(other.stem == file.stem for other in files) > 1
        title = f"{file.resolve().parent.name}/{file.stem}" if repeated else file.stem
        if file.is_dir():
            found = {"": read_objects(file, **options)}
        else:
            found = dict(_layers(file, Choices(**options)))
        prefix = f"{title} " if len(files) > 1 else ""
        names += [title] if len(found) == 1 else [prefix + part for part in found]
        tables += found.values()
    return dict(zip(distinct(names), tables, strict=True))


def model_name(files: Sequence[Path]) -> str:
    """What to call a model that its user has not named."""
    if len(files) <= 2:
        return f"the model in {' and '.join(file.name for file in files)}"
    return f"the model in {files[0].name} to {files[-1].name}"


def _layers(path: Path, choices: Choices) -> Iterator[tuple[str, ObjectTable]]:
    """Each matrix of a NumPy file, or the one table in any other."""
    file = open_file(path, choices)
    with undamaged(file.name):
        arrays = npy.parse(file, choices) if npy.recognises(file) else {}
    stacks = {
        key: a for key, a in arrays.items() if a is not None and sum(n > 1 for n in a.shape) > 1
    }
    labels = {key: array for key, array in arrays.items() if key not in stacks}
    if not stacks:
        yield "", read([file], choices, objects_of)
    elif choices.sheet is not None:
        key = [*stacks][locate([choices.sheet], [*stacks], "array")[0]]
        stacks = {key: stacks[key]}
    for key, stack in stacks.items():
        if stack.ndim > 3:
            raise InputError(
                f"{key!r} in {file.name} has the shape {stack.shape}. Flatten it to objects by "
                "units, as with .reshape(len(array), -1)."
            )
        for number, matrix in enumerate(stack if stack.ndim == 3 else [stack], 1):
            part = key if stack.ndim == 2 else f"{key if len(stacks) > 1 else 'layer'} {number}"
            own = replace(choices, sheet=key)
            sheets = sheets_among({key: matrix, **labels}, f"{part} in {file.name}", own)
            yield part, read(sheets, own, objects_of)
