"""Writing a result's report, figures and tables to its folder."""

import json
from base64 import b64encode
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from priorscope.report.cells import flat, show, to_csv
from priorscope.report.page import Picture, Table
from priorscope.report.style import house_style, render
from priorscope.results import Result
from priorscope.storage.atomic import write_atomically
from priorscope.storage.codec import plain
from priorscope.version import __version__

_LEDGER = ".priorscope-files"


def drawing_module(result: Result) -> ModuleType:
    """The module with `page(result)` and `plot(result)` for this kind of result."""
    return import_module(f"priorscope.report.{result.kind}")


def write_report(result: Result, folder: Path) -> Path:
    """Write a self-contained `report.html`, with each figure and table also in its own file."""
    with house_style():
        page = drawing_module(result).page(result)
    images = {}
    files: dict[str, bytes | str] = dict(page.files)
    for block in (block for section in page.sections for block in section.blocks):
        if isinstance(block, Picture):
            png = render(block.figure, "png")
            images[block.name] = b64encode(png).decode()
            files[f"{block.name}.png"] = png
            files[f"{block.name}.svg"] = render(block.figure, "svg")
        elif isinstance(block, Table):
            files[f"{block.name}.csv"] = to_csv(block.frame)
    _write_beside(files, folder)

    settings = plain({"seed": result.seed, **result.settings})
    html = (
        _templates()
        .get_template("page.html")
        .render(page=page, result=result, images=images, settings=settings, version=__version__)
    )
    write_atomically(folder / "report.html", html)
    return folder / "report.html"


def _write_beside(files: dict[str, bytes | str], folder: Path) -> None:
    """Replace only what an earlier report wrote: `tree.nwk` may be the user's own input."""
    ledger = folder / _LEDGER
    ours = set(ledger.read_text(errors="replace").splitlines()) if ledger.is_file() else set()
    free = {name: name in ours or not (folder / name).exists() for name in files}
    names = {name: name if free[name] else f"priorscope-{name}" for name in files}
    write_atomically(ledger, "\n".join(sorted(ours.union(names.values()))) + "\n")
    for name, content in files.items():
        write_atomically(folder / names[name], content)


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("priorscope.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        show=show,
        flat=flat,
        block_type=lambda block: type(block).__name__,
        numeric_columns=lambda frame: list(map(pd.api.types.is_numeric_dtype, frame.dtypes)),
        setting=lambda value: json.dumps(value, ensure_ascii=False),
    )
    return templates
