"""Whether a learner assumes structure among the objects, and of which form."""

from functools import partial
from os import PathLike
from typing import Any

from priorscope.errors import InputError, require_count, warn
from priorscope.implied.measure import all_predict, implied_prior
from priorscope.implied.result import ImpliedPriors
from priorscope.learners.controls import CONTROLS
from priorscope.learners.custom import FixedLearner
from priorscope.learners.learner import Learner
from priorscope.learners.lineup import describe_learner, line_up
from priorscope.learners.table import for_objects, make_learner
from priorscope.measure.bias_result import BiasResult
from priorscope.measure.probes import FEATURES_PER_OBJECT, PROBE_OBJECTS, Probes
from priorscope.measure.probing import assess
from priorscope.measure.training_table import MOST_OBJECTS, missing_cell_notes, training_values
from priorscope.tables.objects import as_objects
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.resuming import opened
from priorscope.tasks.runner import Runner, Store

_MOST_FEATURES = 100_000


def measure_bias(
    learner: Any = "linear",
    data: Any = None,
    *,
    controls: bool = False,
    probes: int | None = None,
    num_objects: int | None = None,
    num_features: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    client: Any = None,
    store: Store | str | PathLike[str] | None = None,
    resume: bool = False,
    progress: Progress = silent,
    **network: Any,
) -> BiasResult | ImpliedPriors:
    """Say whether a learner assumes structure among the objects, and which form it pulls toward.

    Parameters
    ----------
    learner
        A name such as "tanh,hidden=20", a function f(X, rng) that returns an (N, N) covariance,
        a scikit-learn covariance estimator, anything else that `make_learner` takes, or a list or
        dict of these.
        One that makes predictions, such as a scikit-learn regressor, is passed to `implied_prior`.
    data : table of objects by features, optional
        The probes are resamples of its features, standardised. Without it they are generated.
    controls
        Also measure every control learner, whose bias is known.
    probes
        How many tables to train on, three times each. By default 16, which are doubled up to 128
        while the answer is unclear.
    num_objects, num_features
        The size of generated probes: by default 16 objects, and three features for each.
    seed, jobs, client, store, resume, progress
        As in `run_study`.
    **network
        Settings for named networks, such as `hidden=5`.

    Returns
    -------
    BiasResult
        With `structured`, `answer`, `supported`, `comparison`, `excess`, `excess_se` and `pull`.

    Raises
    ------
    InputError
        If a learner raises on a probe. The probes that were finished stay in `store`.

    Examples
    --------
    >>> import priorscope as ps
    >>> ps.measure_bias("control-tree", jobs=1).supported
    ('tree',)
    """
    seed = require_count("seed", seed, 0)
    if all_predict(learner):
        if controls or network or (probes, num_objects, num_features) != (None, None, None):
            raise InputError("Probes, controls and networks' settings are not for predictors.")
        return implied_prior(learner, data, seed=seed, jobs=jobs, client=client, progress=progress)
    learners = line_up(learner, partial(make_learner, **network))
    checks = [name for name in CONTROLS if controls and name not in learners]
    learners |= {name: make_learner(name) for name in checks}
    objects: tuple[str, ...] = ()
    notes: list[str] = []
    if data is None:
        size = _own_size(learners) if num_objects is None else num_objects
        tables = _generated(size, num_features, probes)
    elif (num_objects, num_features) != (None, None):
        raise InputError("A table sets the size of the probes: give a table or a size, not both.")
    else:
        table = as_objects(data)
        values, notes = training_values(table, "bias")
        tables, objects = Probes.of_table(values, probes), table.objects
        learners = {name: for_objects(one, objects) for name, one in learners.items()}
        notes = [*table.notes, *notes, *missing_cell_notes(values)]

    with opened(store, resume) as kept:
        runner = Runner(jobs=jobs, client=client, store=kept, progress=progress)
        biases = {
            name: assess(describe_learner(name, one), one, tables, seed, runner)
            for name, one in learners.items()
        }
    for bias in biases.values():
        notes += bias.cautions()
        if bias.failure:
            warn(notes[-1])
    return BiasResult(
        seed=seed,
        settings={"learners": list(learners), "probes": probes, **network},
        notes=tuple(dict.fromkeys(notes)),
        objects=objects,
        learners=biases,
        controls={name: biases[name].agrees_with(CONTROLS[name]) for name in checks},
    )


def _own_size(learners: dict[str, Learner]) -> int:
    """A fixed covariance can take only its own number of objects."""
    fixed = (one for one in learners.values() if isinstance(one, FixedLearner))
    return next((one.covariances.shape[1] for one in fixed), PROBE_OBJECTS)


def _generated(num_objects: int, num_features: int | None, count: int | None) -> Probes:
    size = require_count("num_objects", num_objects, 3, MOST_OBJECTS)
    features = FEATURES_PER_OBJECT * size if num_features is None else num_features
    features = require_count("num_features", features, 2, _MOST_FEATURES)
    return Probes(num_objects=size, num_features=features, count=count)
