"""What a program can depend on, in a form that can be saved and compared between releases."""

import dataclasses
import inspect
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import typer

import priorscope as ps
from priorscope.cli.app import COMMANDS, build

SAMPLES = Path(__file__).parent / "saved" / "v1"
SUBPACKAGES = "bounds covariance evidence graphs induction learners mixtures priors topics"


def arguments(function):
    """Each argument's name → its position if it has one, and whether it is required."""
    return {
        own.name: [
            place if own.kind is own.POSITIONAL_OR_KEYWORD else None,
            own.default is own.empty and own.kind not in (own.VAR_KEYWORD, own.VAR_POSITIONAL),
        ]
        for place, own in enumerate(inspect.signature(function).parameters.values())
    }


def class_surface(name, kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    found = {f"{name}.{own.name}": {} for own in fields}
    for member in dir(kind):
        value = inspect.getattr_static(kind, member)
        owner = next(base for base in kind.__mro__ if member in vars(base))
        if member[0] != "_" and owner.__module__.startswith("priorscope"):
            ours = inspect.isfunction(value) and value.__module__.startswith("priorscope")
            found[f"{name}.{member}"] = arguments(value) if ours else {}
    return found


def names():
    """Public names, and the members of public classes and of results, with their arguments."""
    found = {}
    for package in ["priorscope", *(f"priorscope.{name}" for name in SUBPACKAGES.split())]:
        module = import_module(package)
        for name in module.__all__:
            item = getattr(module, name)
            is_error = inspect.isclass(item) and issubclass(item, Exception)
            found[f"{package}.{name}"] = arguments(item) if callable(item) and not is_error else {}
            found |= class_surface(f"{package}.{name}", item) if inspect.isclass(item) else {}
    for sample in sorted(path for path in SAMPLES.iterdir() if "-" not in path.name):
        found |= class_surface(sample.name, type(ps.load(sample)))
    found |= class_surface("structure", type(ps.load(SAMPLES / "forms").best))
    return found | class_surface("table", type(ps.example_objects()))


def flags():
    commands = typer.main.get_command(build(COMMANDS)).commands
    return {
        name: sorted(flag for own in command.params for flag in (*own.opts, *own.secondary_opts))
        for name, command in commands.items()
    }


def predictions():
    """What the saved models say of new rows."""
    rng, found = np.random.default_rng(0), {}
    model = ps.EvidenceRegressor.load(SAMPLES / "evidence")
    rows = _rows(model, rng)
    found["evidence"] = model.predict(rows, return_std=True)
    for name, kind in (("cluster", ps.InfiniteMixture), ("finite_mixture", ps.FiniteMixture)):
        model = kind.load(SAMPLES / name)
        rows = _rows(model, rng)
        found[name] = np.column_stack([model.predict_proba(rows), model.score_samples(rows)])
    model = ps.TopicHierarchy.load(SAMPLES / "topics")
    found["topics"] = model.transform(rng.poisson(2, (3, len(model.vocabulary_))))
    tree = ps.load(SAMPLES / "forms").best
    found["forms"] = ps.induce(tree, values={tree.objects[0]: 1.0}).mean
    return {name: np.asarray(values, float).tolist() for name, values in found.items()}


def _rows(model, rng):
    rows = rng.random((3, model.n_features_in_))
    columns = getattr(model, "feature_names_in_", None)
    return rows if columns is None else pd.DataFrame(rows, columns=columns)
