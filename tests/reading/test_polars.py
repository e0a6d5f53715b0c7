"""A polars frame gives what the pandas one does."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import priorscope as ps
from priorscope.bounds import certify
from priorscope.induction import score_arguments

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

RNG = np.random.default_rng(0)
NUMBERS = {"a": RNG.normal(size=24).tolist(), "b": [None, *RNG.normal(size=23).tolist()]}
MIXED = NUMBERS | {"kind": ["red", "blue", None] * 8}
LABELS = ["low" if value < 0 else "high" for value in NUMBERS["a"]]


def assert_alike(run):
    assert_array_equal(run(pl), run(pd))


def test_readers():
    named = {"name": [f"o{row}" for row in range(24)], **NUMBERS}
    for table in (pl.DataFrame(named), pl.LazyFrame(named)):
        assert ps.read_objects(table).to_frame().equals(ps.read_objects(named).to_frame())
    assert ps.read_records(pl.DataFrame(MIXED)).frame.equals(ps.read_records(MIXED).frame)


@pytest.mark.parametrize(
    ("estimator", "target"), [(ps.EvidenceRegressor, NUMBERS["a"]), (ps.EvidenceClassifier, LABELS)]
)
def test_evidence(estimator, target):
    def run(library):
        model = estimator(hidden=0, committee=1, random_state=0)
        model.fit(library.DataFrame(MIXED), library.Series(target))
        assert model.relevance_.index.tolist() == list(MIXED)
        assert len(model.result_.predicting(library.DataFrame(MIXED)).predictions) == 24
        return model.predict(library.DataFrame(MIXED))

    assert_alike(run)


@pytest.mark.parametrize(
    "model",
    [
        ps.InfiniteMixture(n_chains=1, n_sweeps=3, sensitivity=False, random_state=0),
        ps.FiniteMixture(max_clusters=2, n_restarts=1, random_state=0),
    ],
)
def test_mixtures(model):
    assert_alike(
        lambda own: model.fit(own.DataFrame(NUMBERS)).score_samples(own.DataFrame(NUMBERS))
    )
    assert_alike(lambda own: model.fit(own.DataFrame(MIXED)).score_samples(own.DataFrame(MIXED)))
    with pytest.raises(ps.InputError, match="not numbers: 'kind'"):
        model.set_params(component="gaussian").fit(pl.DataFrame(MIXED))


def test_topics():
    texts = {"year": [1, 2] * 4, "text": ["owl hawk wren", "pike carp eel"] * 4}
    model = ps.TopicHierarchy(depth=2, n_chains=1, n_sweeps=2, random_state=0)
    assert_alike(lambda own: model.fit(own.DataFrame(texts)).transform(own.Series(texts["text"])))


def test_bounds():
    def run(library):
        classifier = certify(library.DataFrame(MIXED | {"y": LABELS}), "y", hidden=0).classifier
        return classifier.probability(library.DataFrame(dict(reversed(MIXED.items()))))

    assert_alike(run)


def test_arguments():
    table = {"premises": ["Dog", "Cow + Cat"], "conclusion": ["Cat", "Dog"]}
    example = ps.example_objects()
    assert_alike(
        lambda own: (
            score_arguments(example, own.DataFrame(table), model="raw").to_frame().iloc[:, 2]
        )
    )
