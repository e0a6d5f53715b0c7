"""A structure as a model. One that the data don't support is used only if it is named."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from priorscope.errors import InputError, Option, choose
from priorscope.forms.result import Discovery
from priorscope.forms.structure import Structure
from priorscope.forms.verdict.candidates import PLANE, SPACE
from priorscope.forms.verdict.findings import Findings
from priorscope.forms.verdict.wording import description
from priorscope.induction.model import Model
from priorscope.numerics.statistics import ALPHA

_UNSUPPORTED = " (which the data don’t support)"
_UNCHECKED = " (whose fit was not checked)"


def of_structure(structure: Structure, *, named: bool, checked: bool) -> Model:
    """The model of one structure. If `checked`, the verdict of its own result applies."""
    supported = structure.supported_forms
    if not checked or supported is None or structure.form in supported:
        return _model(structure)
    if not supported and not named:
        raise InputError(
            f"The data don't support this {structure.form} or any other form that was tried, so it "
            "would give unfounded predictions. Give the table itself, or assume it anyway with ",
            Option("model", structure.form),
            ".",
        )
    return _model(structure, _UNSUPPORTED)


def of_result(result: Discovery, name: str | None, *, checked: bool) -> Model:
    """The model of a form or hypothesis in a result, or with no name of the result's answer."""
    if name is not None and name in result.tests:
        refuted = checked and result.tests[name].p_value >= ALPHA
        return _model(result.hypotheses[name], _UNSUPPORTED if refuted else "")
    if name is not None and name != result.answer:
        options = {**result.structures, **result.hypotheses}
        structure = options.get(name) or choose("structure in this result:", name, options)
    elif (checked or name) and result.findings and result.answer in (PLANE, SPACE):
        return _of_space(result.findings)
    elif (checked or name) and result.supported:
        structure = result.supported_structure or result[result.supported[0]]
    else:
        structure = result.best
    if checked and result.verdict is None:
        return _model(structure, _UNCHECKED)
    return of_structure(structure, named=name is not None, checked=checked)


def _of_space(findings: Findings) -> Model:
    """Covariance decays with distance (Kemp and Tenenbaum, 2009). What the space leaves
    unexplained is each object's own."""
    distances = pdist(findings.coordinates)
    between = (findings.explained or 0.0) * squareform(np.exp(-distances / distances.mean()))
    return Model(
        name=findings.answer or SPACE,
        description=description(findings),
        covariance=between + np.eye(len(between)),
    )


def _model(structure: Structure, remark: str = "") -> Model:
    return Model(
        name=structure.form,
        description=structure.description + remark,
        covariance=structure.covariance,
        structure=structure,
    )
