"""What a learner assumes, from its predictions alone."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import pandas as pd

from priorscope.errors import InputError, require_count
from priorscope.implied.asking import ask
from priorscope.implied.predictors import Predictor, is_predictor
from priorscope.implied.result import ImpliedPriors
from priorscope.implied.sheet import AnswerSheet
from priorscope.implied.verdict import judge_answers
from priorscope.names import distinct
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.runner import Runner


def implied_prior(
    learner: Any,
    objects: Any = None,
    *,
    questions: int | None = None,
    yes_or_no: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    client: Any = None,
    progress: Progress = silent,
) -> ImpliedPriors:
    """Find the prior over objects that best accounts for a learner's predictions, and its form.

    A question shows a new property's values yₒ for a few objects. A Gaussian prior Σ predicts
    Σᵤₒ Σₒₒ⁻¹ yₒ for the others. The implied prior is the simplest Σ that predicts the learner's
    answers to held-out questions about as well as any.

    Parameters
    ----------
    learner
        A scikit-learn regressor or classifier, or "module:Class,setting=value"; a function
        f(shown), from a dict of the shown objects' values to predictions for the others; or
        answers from `read_answers`. For several side by side, a list or dict of these.
    objects : table, or sequence of str
        For an estimator, the objects by the features that are its inputs. A function needs only
        their names, and answers bring their own.
    questions : int, optional
        How many to ask: by default 25 for each object, from 300 to 1,000.
    yes_or_no : bool
        Show values of 1 and 0, as a classifier always gets, in place of real numbers.
    seed, jobs, client, progress
        As in `run_study`.

    Returns
    -------
    ImpliedPriors
        With `structured`, `answer`, `supported`, `explained` and `covariance`.

    Examples
    --------
    >>> import priorscope as ps
    >>> def by_initial(shown, others):
    ...     return [sum(v for name, v in shown.items() if name[0] == own[0]) for own in others]
    >>> names = ["ant", "ape", "asp", "bat", "bee", "boa"]
    >>> ps.implied_prior(by_initial, names, questions=100, jobs=1).answer
    'partition'
    """
    seed = require_count("seed", seed, 0)
    runner = Runner(jobs=jobs, client=client, progress=progress)
    priors, notes = {}, list[str]()
    for name, source in _line_up(learner).items():
        if isinstance(source, Predictor):
            source = ask(source, objects, questions, yes_or_no, seed, runner)
        answers, pooling = source.pooled()
        priors[name] = judge_answers(name, source.objects, answers, seed, runner)
        notes += [*source.notes, *(f"{name}: {note}" for note in pooling)]
    return ImpliedPriors(
        learners=priors,
        seed=seed,
        settings={"learners": list(priors), "questions": questions, "yes_or_no": yes_or_no},
        notes=tuple(dict.fromkeys(notes)),
    )


def all_predict(asked: Any) -> bool:
    """Whether these learners make predictions, or else learn covariances."""
    kinds = {isinstance(spec, AnswerSheet) or is_predictor(spec) for spec in _listed(asked)}
    if len(kinds) > 1:
        raise InputError(
            "Some of these learners make predictions, and others learn a covariance. They are "
            "measured in different ways, so give each kind a run of its own."
        )
    return kinds == {True}


def _listed(asked: Any) -> list[Any]:
    """One learner, or those of a list or dict."""
    if isinstance(asked, Mapping):
        return list(asked.values())
    return list(asked) if isinstance(asked, list | tuple) else [asked]


def _line_up(asked: Any) -> dict[str, AnswerSheet | Predictor]:
    sources = [_source(spec) for spec in _listed(asked)]
    if not sources:
        raise InputError("Give at least one learner.")
    names = [*map(str, asked)] if isinstance(asked, Mapping) else [own.name for own in sources]
    return dict(zip(distinct(names), sources, strict=True))


def _source(spec: Any) -> AnswerSheet | Predictor:
    if isinstance(spec, PathLike | pd.DataFrame) or (isinstance(spec, str) and ":" not in spec):
        raise InputError(
            "A learner is a function, an estimator or 'module:name'. Read a table of answers "
            "first, with priorscope.read_answers."
        )
    return spec if isinstance(spec, AnswerSheet) else Predictor.of(spec)
