"""Writes reference.md from the docstrings: python docs/write_reference.py"""

import dataclasses
import inspect
import re
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Protocol

from priorscope.forms.groups.difference import Difference
from priorscope.forms.structure import Structure
from priorscope.forms.verdict.findings import Accuracy, Findings
from priorscope.forms.verdict.permutation import HypothesisTest
from priorscope.implied.prior import ImpliedPrior
from priorscope.measure.layers_result import Layer
from priorscope.measure.verdict import Bias
from priorscope.results import Result
from priorscope.storage.schema import KINDS, RECORDS

PAGE = Path(__file__).with_name("reference.md")
SUBPACKAGES = (
    "bounds covariance evidence graphs induction learners mixtures priors relations topics"
)
PACKAGES = ["priorscope", *(f"priorscope.{name}" for name in SUBPACKAGES.split())]
PARTS_OF_RESULTS = [
    Structure,
    Findings,
    Accuracy,
    Difference,
    HypothesisTest,
    Layer,
    Bias,
    ImpliedPrior,
]

OPENING = """# Reference

Every public name, written from its docstring by `python docs/write_reference.py`.
[The API](api.md) says what is promised, and what every result can do.
"""
# A class's member is public if a page shows it, or if its docstring says what it returns.
_PAGES = (path.read_text(encoding="utf-8") for path in PAGE.parent.glob("*.md") if path != PAGE)
MANUAL = set(re.findall(r"[.`](\w+)", " ".join(_PAGES)))
_SECTION = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)


def public_names():
    """Each package's names and objects. One that has two homes is listed under the first."""
    seen = []
    for package in PACKAGES:
        module = import_module(package)
        for name in sorted(module.__all__, key=str.lower):
            if callable(item := getattr(module, name)) and item not in seen:
                seen.append(item)
                yield package, name, item


def call(name, function):
    """The signature without annotations, whose spelling varies with Python's version."""
    parameters = [
        own.replace(annotation=own.empty, default=... if callable(own.default) else own.default)
        if own.default is not own.empty
        else own.replace(annotation=own.empty)
        for own in inspect.signature(function).parameters.values()
        if own.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}".replace("=Ellipsis", "=...")


def as_markdown(docstring):
    opening, *sections = _SECTION.split(docstring)
    blocks = [opening.strip()]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            blocks.append(f"```pycon\n{body.strip()}\n```")
            continue
        blocks.append(f"*{title}*")
        entries = []
        for entry in re.split(r"\n(?=\S)", body.strip()):
            heading, _, text = entry.partition("\n")
            name, _, kind = heading.partition(" : ")
            words = " ".join(text.split())
            entries.append(f"- `{name}`{f' ({kind})' * bool(kind)}{f': {words}' * bool(words)}")
        blocks.append("\n".join(entries))
    return "\n\n".join(blocks)


def members(kind):
    """A class's own fields, properties and methods, without those that every result has."""
    common = {*dir(Result), "settings"} if Result in kind.__mro__[1:] else set()
    lines = []
    if dataclasses.is_dataclass(kind) and "Attributes\n" not in inspect.getdoc(kind):
        names = [own.name for own in dataclasses.fields(kind)]
        names = [f"`{name}`" for name in names if name not in common and name[0] != "_"]
        lines.append(f"- Fields: {', '.join(names)}")
    for name in sorted(set(dir(kind)) - common):
        member = inspect.getattr_static(kind, name)
        member = member.func if isinstance(member, cached_property) else member
        function = getattr(member, "fget", None) or getattr(member, "__func__", member)
        ours = inspect.isfunction(function) and function.__module__.startswith("priorscope")
        if ours and name[0] != "_" and (name in MANUAL or "Returns\n" in (function.__doc__ or "")):
            is_method = inspect.isroutine(getattr(kind, name)) and callable(getattr(kind, name))
            title = call(name, getattr(kind, name)) if is_method else name
            words = " ".join((function.__doc__ or "").split("\n\n")[0].split())
            lines.append(f"- `{title}`{f': {words}' * bool(words)}")
    return ["*Members*", "\n".join(lines)] if lines else []


def entry(name, item):
    blocks = [f"### {name}"]
    bases = set(getattr(item, "__mro__", ()))
    if not bases or not (dataclasses.is_dataclass(item) or bases & {Exception, Protocol}):
        blocks.append(f"`{call(name, item)}`")
    blocks.append(as_markdown(inspect.getdoc(item)))
    return blocks + (members(item) if inspect.isclass(item) else [])


def page():
    blocks, listed, last = [OPENING.strip()], [], None
    for package, name, item in public_names():
        blocks += [f"## {package}"] * (package != last) + entry(name, item)
        listed, last = [*listed, item], package
    blocks.append("## Results and their parts")
    for kind in [Result, *(RECORDS[name].python_class for name in KINDS), *PARTS_OF_RESULTS]:
        blocks += entry(kind.__name__, kind) if kind not in listed else []
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
