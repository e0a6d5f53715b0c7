"""Bringing the tree of a result in format 1 up to the current format, before any class is built.

Each record that has changed has one entry in `_UPGRADES`: a function from its old fields to its
new ones. A record is upgraded before those inside it, so it sees them as they were saved.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from priorscope.numerics.statistics import Mean
from priorscope.storage.records import Tree
from priorscope.storage.schema import RECORDS, map_records


def migrate(tree: Tree, name: str) -> Tree:
    """The record called `name` in the current format. The tree that is given is left unchanged."""
    upgraded = _UPGRADES[name](tree) if name in _UPGRADES else tree
    types = RECORDS[name].types
    return {
        field: map_records(value, types.get(field, "any"), migrate)
        for field, value in upgraded.items()
    }


def _adding(**defaults: Any) -> Callable[[Tree], Tree]:
    """For a record whose only change is fields that the earliest files lack."""
    return lambda old: defaults | old


# Learners


def _learner_bias(old: Tree) -> Tree:
    """The verdict was not saved, but worked out from the excess alone."""
    new, excess = dict(old), Mean.of(old["rotated"] - old["repeated"])
    favoured = new.pop("favoured")
    structured = excess.value > 0.02 and excess.p_value < 0.01
    hinted = excess.value > max(2 * excess.error, 0.02) or excess.value + 2 * excess.error > 0.5
    return new | {
        "structured": None if old["failure"] else structured,
        "inconclusive": hinted and not structured,
        "p_value": excess.p_value,
        "comparison": None,
        "generations": 1,
        "uncompared_forms": favoured if structured else [],
    }


def _layer(old: Tree) -> Tree:
    unchecked: Tree = {"verdict": None, "findings": None, "hypotheses": {}, "tests": {}}
    added = {"same_as_best": [], "margin": 3.0, "counterpart": None, "num_features": None}
    return unchecked | added | old


# Forms


def _forms(old: Tree) -> Tree:
    new: Tree = {"disagreement": {}, "findings": None, "tests": {}, "pooled": {}} | old
    held_out = new.pop("held_out")
    new["retired"] = {"held_out": held_out, "too_close": _too_close(new)}
    if held_out and not new["findings"]:
        new["retired"]["verdict"] = held_out["verdict"]
    return new


def _findings(old: Tree) -> Tree:
    """Rules gave the verdict, perhaps on a sample. Their evidence is kept only as JSON."""
    gone = ("source", "p_value", "rival", "explainable", "behind", "captured", "weights")
    retired = {key: old[key] for key in gone}
    retired["sample"] = old["objects"] if old["sampled"] else None
    structure = old["structure"]
    if structure and (old["sampled"] or not old["supported"]):
        keys = ("form", "log_score", "log_evidence", "size", "shape", "sigma")
        edges = zip(structure["edges"].tolist(), structure["lengths"].tolist(), strict=True)
        retired["structure"] = {key: structure[key] for key in keys}
        retired["structure"]["edges"] = [[*ends, length] for ends, length in edges]
        structure = None
    kept = {key: old[key] for key in ("verdict", "supported", "explained", "raters")}
    absent = dict.fromkeys(("comparison", "coordinates", "observed", "fitted", "accuracy"))
    return kept | absent | {"structure": structure, "retired": retired}


def _graph_check(old: Tree) -> Tree:
    retired = dict(old)
    kept = {key: retired.pop(key) for key in ("structured", "explained")}
    return kept | {"comparison": None, "retired": retired}


def _too_close(forms: Tree) -> list[str]:
    """The forms with other graphs that trail by under 3 nats, or by the search's own error."""
    distinct: list[Tree] = []
    for found in forms["structures"].values():
        if not any(_same_graph(found, other) for other in distinct):
            distinct.append(found)
    best, *rivals = distinct
    close = []
    for rival in rivals:
        errors = (forms["disagreement"].get(own["form"], 0.0) for own in (best, rival))
        if best["log_score"] - rival["log_score"] < max(3.0, *errors):
            close.append(rival["form"])
    return close


def _same_graph(first: Tree, second: Tree) -> bool:
    alike = abs(first["covariance"] - second["covariance"]).max() <= 1e-4
    return bool(alike) and len(first["edges"]) == len(second["edges"])


def _relations(old: Tree) -> Tree:
    fitted = old["structures"][old["supported"][0]] if old["supported"] else None
    absent = dict.fromkeys(["comparison", "coordinates", "blocks", "predicted"])
    return old | absent | {"contests": False, "fitted": fitted}


def _relational_structure(old: Tree) -> Tree:
    new = dict(old)
    new["parents"] = new.pop("parent")
    new["retired"] = {key: new.pop(key) for key in ("explained", "gain_over_activity")}
    return new


# Induction


def _induction(old: Tree) -> Tree:
    return {"label": old["model"], "others": {}} | old


def _arguments(old: Tree) -> Tree:
    ungrouped = {"groups": [], "group_of": [], "premise_counts": [], "general": "every"}
    alone = {"label": old["model"], "others": {}, "comparisons": []}
    return ungrouped | alone | old


# Evidence and bounds


def _evidence(old: Tree) -> Tree:
    seen: Tree = {"kinds": [], "unit": None, "units": np.zeros(0, dtype=np.int64)}
    return {"log_bayes_factor": None, "hmc": None, "num_cases": old["num_rows"], "seen": seen} | old


def _committee(old: Tree) -> Tree:
    added = {"sharpening": 1.0, "training_range": None, "wide_limit": None, "linear": None}
    return added | _with_design(old)


def _with_design(old: Tree) -> Tree:
    """One record of columns held both what each is and how it is scaled."""
    new, design = dict(old), dict(old["encoder"])
    del new["encoder"]
    columns = design.pop("columns")
    design["encoder"] = _encoder([(own["name"], own["levels"]) for own in columns])
    design["terms"] = [
        {key: own[key] for key in ("centre", "scale", "power")} | {"marks_missing": own["gaps"]}
        for own in columns
    ]
    return new | {"design": design}


def _encoder(columns: list[tuple[str, Any]]) -> Tree:
    """With a variable for each column, from its name and any levels."""
    variables = [
        {"name": name, "columns": [place], "levels": levels, "marks": []}
        for place, (name, levels) in enumerate(columns)
    ]
    return {"names": [name for name, _ in columns], "variables": variables, "repeats": []}


# Mixtures


def _cluster(old: Tree) -> Tree:
    new = {"separated": None, "num_strays": 0, "components": None, "drawn_counts": None} | old
    new |= {"comparison": None, "touching": []}
    # Until components were merged into clusters, the two were the same.
    if new["components"] is None:
        new["components"] = old["labels"][old["data"]["complete"]]
    if new["drawn_counts"] is None:
        new["drawn_counts"] = old["posterior"]["cluster_counts"].ravel()
    return new


def _finite_mixture(old: Tree) -> Tree:
    """Each component was a cluster, and there was no verdict."""
    shares = old["membership"][old["data"]["complete"]]
    unmerged = {"responsibilities": shares, "cluster_of": np.arange(shares.shape[1])}
    return {"comparison": None, "separated": None, "touching": []} | unmerged | old


def _mixture_data(old: Tree) -> Tree:
    numbers_only: Tree = {"kinds": [], "categories": {}, "background": []}
    new: Tree = numbers_only | {"projection": None, "transform": None} | old
    categories = new.pop("categories")
    new["encoder"] = _encoder([(name, categories.get(name)) for name in new.pop("column_names")])
    new["fitted"] = new.pop("complete")
    return new | {"originals": np.arange(len(new["fitted"]))}


# Topics


def _placed_documents(old: Tree) -> Tree:
    return old | {"copied": np.zeros(len(old["documents"]), dtype=bool)}


_UPGRADES: dict[str, Callable[[Tree], Tree]] = {
    # Learners
    "outcome": _adding(bias=None),
    "learner_bias": _learner_bias,
    "compare": _adding(baselines={}),
    "compared_learner": _adding(bias=None),
    "layers": _adding(control=None),
    "layer": _layer,
    # Forms
    "forms": _forms,
    "findings": _findings,
    "graph_check": _graph_check,
    "bootstrap": _adding(unit="features", regions=None),
    "group_support": _adding(kind="group", link=None),
    "relations": _relations,
    "relational_structure": _relational_structure,
    # Induction
    "induction": _induction,
    "arguments": _arguments,
    # Evidence and bounds
    "evidence": _evidence,
    "committee": _committee,
    "rivals": _adding(baseline=None, predictive=None),
    "bounds": _adding(holdout=None),
    "stochastic_classifier": _with_design,
    "predicted_rows": _adding(notes=[]),
    # Mixtures
    "cluster": _cluster,
    "finite_mixture": _finite_mixture,
    "mixture_comparison": _adding(p_value=None),
    "mixture_data": _mixture_data,
    "mixture_posterior": _adding(shapes=None),
    # Topics
    "topics": _adding(comparison=None, digests=np.zeros(0, dtype=np.int64)),
    "placed_documents": _placed_documents,
}
