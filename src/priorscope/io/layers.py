"""Reading a trained model's layers: one for each file, or for each matrix in a NumPy file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

from priorscope.errors import InputError
from priorscope.io.objects import read_objects
from priorscope.io.text import read_bytes
from priorscope.io.variables import read_numpy, sheets_of
from priorscope.names import distinct, locate
from priorscope.tables.arranging import arranged
from priorscope.tables.objects import ObjectTable, finished
from priorscope.tables.options import Options


def read_layers(files: Sequence[Path], **options: Any) -> dict[str, ObjectTable]:
    """The layers in order, named after their files or arrays. `options` are `read_objects`'s."""
    names, tables = [], []
    for file in files:
        repeated = sum(other.stem == file.stem for other in files) > 1
        title = f"{file.resolve().parent.name}/{file.stem}" if repeated else file.stem
        found = dict(_numpy_layers(file, Options(**options))) or {"": read_objects(file, **options)}
        for part, table in found.items():
            names.append(
                title if len(found) == 1 else part if len(files) == 1 else f"{title} {part}"
            )
            tables.append(table)
    return dict(zip(distinct(names), tables, strict=True))


def model_name(files: Sequence[Path]) -> str:
    """What to call a model that its user has not named."""
    if len(files) <= 2:
        return f"the model in {' and '.join(file.name for file in files)}"
    return f"the model in {files[0].name} to {files[-1].name}"


def _numpy_layers(file: Path, options: Options) -> Iterator[tuple[str, ObjectTable]]:
    """The matrices of a sound NumPy file. Any other file is left for `read_objects`."""
    if file.suffix.lower() not in (".npy", ".npz"):
        return
    content = read_bytes(file)
    try:
        arrays = read_numpy(content, file.name)
    except (ValueError, EOFError, BadZipFile, ZlibError):
        return
    stacks = {
        key: a for key, a in arrays.items() if a is not None and sum(n > 1 for n in a.shape) > 1
    }
    labels = {key: array for key, array in arrays.items() if key not in stacks}
    if stacks and options.sheet is not None:
        key = [*stacks][locate([options.sheet], [*stacks], "array in --sheet")[0]]
        stacks = {key: stacks[key]}
    for key, stack in stacks.items():
        if stack.ndim > 3:
            raise InputError(
                f"{key!r} in {file.name} has the shape {stack.shape}. Flatten it to objects by "
                "units, as with .reshape(len(array), -1)."
            )
        for number, matrix in enumerate(stack.reshape(-1, *stack.shape[-2:]), 1):
            part = key if stack.ndim == 2 else f"{key if len(stacks) > 1 else 'layer'} {number}"
            [sheet] = sheets_of({key: matrix, **labels}, f"{part} in {file.name}", options)
            yield part, finished(*arranged(sheet, options), options)
