"""Writing a result's report, figures and tables to its folder."""

import json
from base64 import b64encode
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from priorscope.report.cells import flat, show, to_csv
from priorscope.report.page import Picture, Table
from priorscope.report.style import house_style, render
from priorscope.results import Result
from priorscope.storage.codec import plain
from priorscope.storage.ledger import PAGE, replace_own_files
from priorscope.storage.lock import saving_in
from priorscope.storage.saved import save
from priorscope.version import __version__


def drawing_module(result: Result) -> ModuleType:
    """The module with `page(result)` and `plot(result, ax)` for this kind of result."""
    return import_module(f"priorscope.report.{result.kind}")


def write_folder(result: Result, folder: Path) -> Path:
    """Save a result and then its report, which may fail without losing it. Returns the page."""
    with saving_in(folder):
        save(result, folder)
        return write_report(result, folder)


def write_report(result: Result, folder: Path) -> Path:
    """Write a self-contained page, with each figure and table also in its own file.

    They take the place of any earlier report's files. Returns the page's path.
    """
    with house_style():
        page = drawing_module(result).page(result)
    images, render_once = {}, cache(render)
    files: dict[str, bytes | str] = dict(page.files)
    for block in (block for section in page.sections for block in section.blocks):
        if isinstance(block, Picture):
            drawn = render_once(block.figure, for_print=not block.aside)
            images[block.name] = b64encode(drawn["png"]).decode()
            files |= {f"{block.name}.{suffix}": image for suffix, image in drawn.items()}
        elif isinstance(block, Table):
            files[f"{block.name}.csv"] = to_csv(block.frame)

    settings = plain({"seed": result.seed, **result.settings})
    files[PAGE] = (
        _templates()
        .get_template("page.html")
        .render(page=page, result=result, images=images, settings=settings, version=__version__)
    )
    encoded = {name: c.encode() if isinstance(c, str) else c for name, c in files.items()}
    return replace_own_files(folder, encoded)[PAGE]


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
