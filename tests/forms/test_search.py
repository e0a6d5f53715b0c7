import json

import numpy as np
import pytest
from every_structure import best_score
from plain_graphs import features_of, planted

import priorscope as ps
from priorscope.covariance.scatter import Scatter
from priorscope.covariance.standardize import standardize
from priorscope.forms.data import prepare
from priorscope.forms.scoring import Scorer
from priorscope.forms.search import EFFORTS, search
from priorscope.forms.table import FORMS
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.skeleton import Skeleton
from priorscope.priors.grammar import GrammarPrior


def found(form, data, effort="default", model=None):
    rng = np.random.default_rng(0)
    return search(FORMS[form], data, model or GraphModel(), EFFORTS[effort], rng)


@pytest.mark.parametrize("form", FORMS)
def test_five_objects_reach_the_enumerated_optimum(form):
    product = form in ("grid", "cylinder")
    model = GraphModel(sigma=1.0, latent_leak=True)
    for seed in range(2 if product else 8):
        rng = np.random.default_rng(seed)
        source = GrammarPrior(list(FORMS)[(seed + 1) % 7], sigma_squared=1.0)
        root = np.linalg.cholesky(source.sample(5, 1, rng)[0])
        data = Scatter.of_features(root @ rng.normal(size=(5, 100)))
        optimum = best_score(form, data, model, most_nodes=6)
        assert found(form, data, model=model).log_score > optimum - 0.01


@pytest.mark.parametrize("missing", [0.0, 0.05])
@pytest.mark.parametrize("form", FORMS)
def test_a_planted_structure_is_matched_or_beaten(form, missing):
    truth = planted(form, 16)
    data = Scatter.of_features(standardize(features_of(truth, 300, missing=missing)))
    target = Scorer(FORMS[form], data, GraphModel()).score(truth).log_score
    assert found(form, data).log_score > target - 0.01


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("num_objects", [1, 2, 3])
def test_the_fewest_objects_work(form, num_objects):
    data = Scatter.of_features(np.random.default_rng(0).normal(size=(num_objects, 20)))
    optimum = best_score(form, data, GraphModel())
    assert found(form, data, "quick").log_score == pytest.approx(optimum, abs=0.01)


def references(reference_data):
    folder = reference_data / "forms"
    for line in (folder / "reference_structures.jsonl").read_text().splitlines():
        entry = json.loads(line)
        yield entry, prepare(ps.read_objects(folder / entry["data"])).distinct


def test_reference_structures_get_their_published_scores(reference_data):
    for entry, data in references(reference_data):
        pairs = sorted((a, b) for a, b, _ in entry["edges"])
        skeleton = Skeleton([b for _, b in pairs[: data.num_objects]], pairs[data.num_objects :])
        scored = Scorer(FORMS[entry["form"]], data, GraphModel()).score(skeleton)
        assert scored.log_score == pytest.approx(entry["log_score"], abs=0.01)


def test_the_search_reaches_the_reference_structures(reference_data):
    for entry, data in references(reference_data):
        effort = "quick" if data.num_objects > 20 else "default"
        assert found(entry["form"], data, effort).log_score > entry["log_score"] - 0.05
