"""The report of `discover`."""

import re
from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes

from priorscope.arrays import Floats
from priorscope.forms.bootstrap import Bootstrap
from priorscope.forms.regions import LEVEL
from priorscope.forms.result import Discovery
from priorscope.forms.structure import Structure
from priorscope.forms.verdict.wording import description
from priorscope.report import verdict
from priorscope.report.clades import outline
from priorscope.report.layouts.sketch import CROWDED
from priorscope.report.maps import coordinates_frame
from priorscope.report.methods import with_methods
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.structure import structure_picture

_BY_SCORE = (
    "Kemp and Tenenbaum's log score is the probability of the data and the structure together, "
    "with all lengths integrated out. Even noise has a highest score, so it is not the verdict. A "
    "grid or cylinder with a single row or column is only a chain or a ring."
)


def plot(result: Discovery, ax: Axes | None = None) -> Axes:
    findings = result.findings
    if findings and (findings.structure or findings.comparison):
        regions = result.bootstrap.regions if result.bootstrap else None
        return verdict.answer_picture(
            findings, result.objects, labels=result.labels, regions=regions, ax=ax
        ).axes
    return result.best.plot(result.labels, ax=ax)


def page(result: Discovery) -> Page:
    return with_methods(findings_page(result), result)


def findings_page(result: Discovery, *, by_score: bool = True) -> Page:
    """Without the ranking `by_score`, unless there is nothing else."""
    # File names come from our own words, never from the user's.
    own = {f"hypothesis-{i}": item for i, item in enumerate(result.hypotheses.items(), 1)}
    answer = result.supported_structure
    # The answer has its form's name, so the highest score of that form takes another.
    ranked = {
        f"{found.form}-by-score" if answer and found.form == answer.form else found.form: found
        for found in result
        if by_score or not result.findings
    }
    sections = _answer(result)
    if result.findings:
        loss = verdict.TASK_LOSSES.get(result.settings.get("kind", ""), verdict.LOSS)
        sections += verdict.sections(result.findings, loss)
    if result.bootstrap:
        sections.append(_support(result.bootstrap))
    if own:
        pictures = [
            _picture(stem, found, result, f"{name}: ") for stem, (name, found) in own.items()
        ]
        sections.append(Section("Your hypotheses", pictures))
    if ranked:
        sections += _by_score(result, ranked)

    exported = ranked | {stem: found for stem, (_, found) in own.items()}
    if answer:
        exported |= {answer.form: answer, "supported": answer}
    files: dict[str, str] = {}
    for stem, found in exported.items():
        files |= verdict.exports(stem, found)
    return Page("Which form do these data have?", sections, files)


def _answer(result: Discovery) -> list[Section]:
    structure, coordinates = result.supported_structure, result.coordinates
    blocks: list[str | Picture | Table] = []
    if structure:
        blocks.append(_picture(structure.form, structure, result, coordinates=coordinates))
    elif result.findings and coordinates is not None:
        caption = f"The objects as {description(result.findings)}, on principal axes."
        if result.bootstrap and result.bootstrap.regions is not None:
            caption += (
                f" Each ellipse is a {LEVEL:.0%} region for one object, from "
                f"{result.bootstrap.resamples:,} resamples of the {result.bootstrap.unit}."
            )
        blocks.append(Picture("map", plot(result), caption))
    if coordinates is not None:
        frame = coordinates_frame(result.objects, coordinates)
        blocks.append(Table("coordinates", frame, "Nearer objects are more alike."))
    if structure:
        blocks.append(_clusters("clusters", [structure]))
    sections = [Section("The answer", blocks)] if blocks else []
    return sections + (_every_object(structure) if structure else [])


def _by_score(result: Discovery, ranked: dict[str, Structure]) -> list[Section]:
    blocks: list[str | Picture | Table] = [_BY_SCORE, Table("forms", result.ranking())]
    # A grid or a cylinder is often only the chain again.
    drawn: dict[tuple, Picture] = {}
    for stem, found in ranked.items():
        key = found.edges.tobytes(), found.lengths.round(3).tobytes()
        if key not in drawn:
            drawn[key] = structure_picture(found, labels=result.labels)
        caption = f"{_caption(found)} {drawn[key].caption}".strip()
        blocks.append(replace(drawn[key], name=stem, caption=caption, aside=bool(result.findings)))
    blocks.append(_clusters("clusters-by-score" if result.findings else "clusters", list(result)))
    listed = [] if result.supported_structure else _every_object(result.best)
    return [Section("The forms, ranked by log score", blocks), *listed]


def _every_object(structure: Structure) -> list[Section]:
    folds = outline(structure) if len(structure.objects) > CROWDED else None
    words = "Open a group to see its parts. The objects on one line share a cluster."
    return [Section(f"Every object in the {structure.form}", [words, folds])] if folds else []


def _picture(
    stem: str,
    found: Structure,
    result: Discovery,
    prefix: str = "",
    coordinates: Floats | None = None,
) -> Picture:
    caption = _caption(found, prefix)
    return structure_picture(found, stem, caption, labels=result.labels, coordinates=coordinates)


def _caption(found: Structure, prefix: str = "") -> str:
    words = re.sub("^a", "a" if prefix else "A", found.description)
    return f"{prefix}{words}, with log score {found.log_score:,.2f} and σ = {found.sigma:.3g}."


def _support(bootstrap: Bootstrap) -> Section:
    shares = pd.Series(bootstrap.forms, name="share of resamples").rename_axis("answer")
    blocks: list[str | Table] = [
        f"The {bootstrap.unit} were resampled {bootstrap.resamples} times.",
        Table("bootstrap", shares.sort_values(ascending=False, kind="stable").to_frame()),
    ]
    if bootstrap.groups:
        rows = [(own.support, own.kind, ", ".join(own.objects)) for own in bootstrap.groups]
        frame = pd.DataFrame(rows, columns=["support", "kind", "group"])
        caption = (
            "The answer's model was fitted to each resample. Support is the share of those fits "
            "that keep a group together: on one side of a branch, or with no other object between."
        )
        blocks.append(Table("support", frame, caption))
    return Section("Bootstrap support", blocks)


def _clusters(name: str, structures: list[Structure]) -> Table:
    first = len(structures[0].objects) - 1
    frame = pd.DataFrame({found.form: pd.Series(found.clusters) - first for found in structures})
    return Table(name, frame.rename_axis("object"), "The cluster node of each object.")
