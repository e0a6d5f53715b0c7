"""The report of `discover`."""

import re
from contextlib import suppress

import pandas as pd
from matplotlib.figure import Figure

from priorscope.errors import InputError
from priorscope.forms.bootstrap import Bootstrap
from priorscope.forms.result import Discovery
from priorscope.forms.structure import Structure
from priorscope.report import verdict
from priorscope.report.clades import outline
from priorscope.report.layouts.sketch import CROWDED
from priorscope.report.page import Page, Picture, Section, Table

_SUPPORTED = (
    "This is not the structure with the highest log score, because that score allows neither for a "
    "similarity that all objects share nor for a smooth covariance."
)


def plot(result: Discovery) -> Figure:
    return (result.supported_structure or result.best).plot(result.labels)


def page(result: Discovery) -> Page:
    # File names come from our own words, never from the user's.
    own = {f"hypothesis-{i}": item for i, item in enumerate(result.hypotheses.items(), 1)}
    best, *others = result
    supported = result.supported_structure
    sections = [Section("The highest-scoring structure", [_picture(best.form, best, result)])]
    folds = outline(best) if len(best.objects) > CROWDED else None
    if folds:
        words = "Open a group to see its parts. The objects on one line share a cluster."
        sections.append(Section(f"Every object in the {best.form}", [words, folds]))
    if result.findings:
        evidence = verdict.sections(result.findings)
        # A structure that the verdict does not support must not lead the page.
        agrees = result.supported and (supported is None or supported.is_same_graph(best))
        sections = sections + evidence if agrees else evidence + sections
    if supported and not supported.is_same_graph(best):
        own_picture = _picture("supported", supported, result)
        sections.insert(0, Section("The supported structure", [_SUPPORTED, own_picture]))
    sections.append(_ranking(result))
    if result.bootstrap:
        sections.append(_support(result.bootstrap, best))
    if own:
        pictures = [
            _picture(stem, found, result, f"{name}: ") for stem, (name, found) in own.items()
        ]
        sections.append(Section("Your hypotheses", pictures))
    if others:
        pictures = [_picture(found.form, found, result) for found in others]
        sections.append(Section("The best of each other form", pictures))
    sections.append(Section("Clusters", [_clusters(result)]))

    files = {}
    exported = result.structures | {stem: found for stem, (_, found) in own.items()}
    for stem, found in (exported | ({"supported": supported} if supported else {})).items():
        files[f"{stem}.graphml"] = found.to_graphml()
        with suppress(InputError):  # Only a connected graph with no cycle has Newick text.
            files[f"{stem}.nwk"] = found.to_newick()
    return Page("Which form do these data have?", sections, files)


def _picture(stem: str, found: Structure, result: Discovery, prefix: str = "") -> Picture:
    words = re.sub("^a", "a" if prefix else "A", found.description)
    caption = f"{prefix}{words}, with log score {found.log_score:,.2f} and σ = {found.sigma:.3g}."
    return Picture(stem, found.plot(result.labels), caption)


def _ranking(result: Discovery) -> Section:
    words = (
        "A log score is the probability of the data and the structure together, with all lengths "
        "integrated out. Even noise has a highest score, so it is not the verdict. A grid or "
        "cylinder with a single row or column is only a chain or a ring."
    )
    return Section("The forms, ranked", [words, Table("forms", result.to_frame())])


def _support(bootstrap: Bootstrap, best: Structure) -> Section:
    rows = [(group.support, ", ".join(group.objects)) for group in bootstrap.groups]
    words = (
        f"The {bootstrap.unit} were resampled {bootstrap.resamples} times. A group is a cluster, "
        "or the smaller side of a link. Its support is the share of resamples whose best "
        f"{best.form} has it too."
    )
    table = Table("support", pd.DataFrame(rows, columns=["support", "group"]))
    return Section("Bootstrap support", [words, table])


def _clusters(result: Discovery) -> Table:
    first = len(result.objects) - 1
    frame = pd.DataFrame({found.form: pd.Series(found.clusters) - first for found in result})
    return Table("clusters", frame.rename_axis("object"), "The cluster node of each object.")
